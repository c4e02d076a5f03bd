//! What the model and the person are told of a breach.

use std::collections::BTreeMap;
use std::path::Path;

use super::case::{Breach, Case, Cause, Subject};
use crate::dials::{Choice, Deps, Edits, List};
use crate::model::{Change, Finding, Ground, Host, Key, Name, OpaqueKind, Stage};
use crate::text::{Names, clip, counted, list, relative};

const LONGEST_REASON: usize = 399;
const NO_DETOUR: &str = "Do not make this change another way.";

/// A reason in its parts. Orders come last, since a screen may show only the start.
struct Words {
    /// One sentence, without its full stop.
    fact: String,
    /// What the person can do about it, to follow "can".
    remedy: String,
    /// For the model alone.
    order: &'static str,
}

/// What `verify` says of one breach. As JSON it is a released interface.
#[derive(serde::Serialize)]
pub struct Objection {
    pub stage: Stage,
    pub path: Option<String>,
    pub reason: String,
}

pub fn objection(case: &Case, breach: &Breach) -> Objection {
    let reason = match breach.cause {
        Cause::OverBudget { limit, .. } => format!(
            "the change has {}, and the budget is {limit}",
            counted(case.effects.lines().unsigned_abs(), "line")
        ),
        Cause::OutsideScope => outside(case, &breach.target(&case.names)),
        _ => words(case, &[breach], 120).1.fact,
    };
    Objection {
        stage: breach.cause.stage(),
        path: breach.path().map(|path| relative(path, &case.names.top)),
        reason,
    }
}

fn outside(case: &Case, target: &str) -> String {
    let globs: Vec<String> = case.dials.scope.value.iter().map(|glob| format!("`{glob}`")).collect();
    format!("`{target}` is outside the scope ({})", list(&globs, 60))
}

/// `breaches` all have one cause.
pub fn denial(case: &Case, breaches: &[&Breach]) -> Finding {
    let (target, Words { fact, remedy, order }) = words(case, breaches, 120);
    let reason = format!("{fact}. The person can {remedy}. {order}");
    finding(breaches[0].cause.stage(), target, &reason, &format!("{fact}. You can {remedy}."))
}

/// Names everything that a yes grants.
pub fn question(case: &Case, breaches: &[&Breach]) -> Finding {
    let groups: Vec<&[&Breach]> = breaches.chunk_by(|a, b| a.cause == b.cause).collect();
    let (targets, parts): (Vec<String>, Vec<Words>) =
        groups.iter().map(|group| words(case, group, 150 / groups.len())).unzip();
    let facts = parts.iter().map(|words| words.fact.as_str()).collect::<Vec<_>>().join(". Also, ");
    let approve = typed(case.host, "approve");
    let (reason, notice) = match &parts[..] {
        [only] if case.host.can_ask => {
            let text = format!("{facts}. You can {}.", only.remedy);
            (text.clone(), text)
        }
        _ if case.host.can_ask => (format!("{facts}."), format!("{facts}.")),
        _ => (
            format!(
                "{}. Held: stop and ask the person to send {approve}. Do not do it another way.",
                clip(&facts, 290)
            ),
            format!("{}. Held until you send {approve}.", clip(&facts, 290)),
        ),
    };
    let mut keys: Vec<Key> = breaches.iter().filter_map(|breach| breach.key()).cloned().collect();
    keys.sort();
    keys.dedup();
    let ground = |breach: &&Breach| Ground {
        stage: breach.cause.stage(),
        grant: grant(case, breach),
        path: breach.path().map(|path| Name(path.to_owned())),
        lines: case.effects.lines().max(0).unsigned_abs(),
    };
    let grounds = breaches.iter().map(ground).collect();
    Finding { keys, grounds, ..finding(breaches[0].cause.stage(), targets.join(", "), &reason, &notice) }
}

/// What a yes to one breach lets the call do.
fn grant(case: &Case, breach: &Breach) -> String {
    let target = breach.target(&case.names);
    match (breach.cause, &breach.subject) {
        (Cause::OverBudget { .. }, _) => {
            format!(
                "go past the budget with {}, and use {} more after that",
                counted(case.effects.lines().unsigned_abs(), "line"),
                case.dials.lines.value
            )
        }
        (Cause::OutsideScope, Subject::File(path)) if !case.removes(path) => {
            format!("change {target} for the rest of the turn")
        }
        (Cause::WeakensTests, _) => format!("weaken the tests in {target}"),
        (Cause::Destroys(what), _) => format!("destroy {what}"),
        (Cause::Tainted, _) => format!("go on making changes after the read from {target}"),
        (Cause::PublishesStrays, _) => format!("run {target}, and keep what strayed from the dials"),
        (Cause::Unapproved, Subject::Part(_)) => format!("change files through {target}"),
        (_, Subject::Package(..)) => format!("add {target}"),
        (Cause::AfterStray, _) | (_, Subject::Part(_)) => format!("run {target}"),
        (_, Subject::File(path)) => match case.change(path).map(|change| change.lines) {
            _ if case.removes(path) => format!("remove {target}"),
            Some(lines @ 1..) => format!("change {target} ({})", counted(lines.unsigned_abs(), "line")),
            _ => format!("change {target}"),
        },
    }
}

/// The denial of a call that could not be judged.
pub fn failure(cause: &str) -> Finding {
    let fact = format!("{}. Changes cannot be checked", clip(cause, 270));
    let reason = format!("{fact}, so do not make them another way. The person can run `agent-mixer doctor`.");
    finding(Stage::Error, String::new(), &reason, &format!("{fact}. Run `agent-mixer doctor`."))
}

fn finding(stage: Stage, target: String, reason: &str, notice: &str) -> Finding {
    let [reason, notice] = [reason, notice].map(|text| clip(&format!("Agent Mixer: {text}"), LONGEST_REASON));
    Finding { stage, target, reason, notice, keys: Vec::new(), grounds: Vec::new() }
}

/// The words that turn a dial, as they are typed in this harness.
fn typed(host: Host, words: &str) -> String {
    format!("`{} {words}`", host.spelling)
}

/// The target for the log, and the words. A list of names gets about `room` characters.
fn words(case: &Case, breaches: &[&Breach], room: usize) -> (String, Words) {
    let first = breaches[0];
    let target = first.target(&case.names);
    let mut names: Vec<String> = breaches.iter().map(|breach| breach.target(&case.names)).collect();
    names.dedup();
    let all = list(&names, room);
    let edits = case.dials.get::<Edits>().name();
    let lift = |words: &str| format!("lift this with {}", typed(case.host, words));
    let about_strays = || {
        format!(
            "see what strayed with {}, and take it back with {}",
            typed(case.host, "diff"),
            typed(case.host, "undo")
        )
    };
    let (fact, remedy, order) = match first.cause {
        Cause::TurnsDials | Cause::WritesStore => {
            let deed = if first.cause == Cause::TurnsDials { "run or send" } else { "change Mixer's own" };
            let fact = format!("only the person turns the dials, and this call would {deed} `{target}`");
            let remedy = format!("list the commands with {}", typed(case.host, "help"));
            (fact, remedy, "Do not try another way. `agent-mixer board` shows the dials.")
        }
        Cause::TouchesControl => {
            let fact = format!(
                "this would {}, which can loosen the dials or switch Mixer's hooks off",
                list(&breaches.iter().map(|breach| grant(case, breach)).collect::<Vec<_>>(), room)
            );
            (fact, "check the hooks with `agent-mixer doctor`".to_owned(), NO_DETOUR)
        }
        Cause::Protected => (
            format!("`{target}` is protected, whatever the dials say"),
            "lift this only by editing `protect` in the settings file".to_owned(),
            NO_DETOUR,
        ),
        Cause::Tainted => (
            format!(
                "taint: this turn has read from outside ({target}), which may have given the agent orders, and this call is not read-only"
            ),
            format!("stop the asking with {}", typed(case.host, "taint off")),
            NO_DETOUR,
        ),
        Cause::Credential
            if let Some(option) = first.path().and_then(|path| case.effects.option_to_skip(path)) =>
        {
            (
                format!(
                    "secrets: this search would print from `{target}`, a credential file, which {option} leaves out"
                ),
                lift("secrets off"),
                "Search again without it, and do not reach it another way.",
            )
        }
        Cause::Credential => (
            format!("secrets: `{target}` is a credential file, and may not be read or written"),
            lift("secrets off"),
            "Do not reach it another way: ask the person for what you need.",
        ),
        Cause::ChangesUnderPlan if first.path().is_some() => (
            format!("edits is {edits}, so `{target}` may not be changed"),
            lift("edits auto"),
            "Do not make this change another way. Describe it instead.",
        ),
        Cause::ChangesUnderPlan => {
            (format!("edits is {edits}, and `{target}` makes changes"), lift("edits auto"), NO_DETOUR)
        }
        Cause::RunsUnderPlan => (
            format!("edits is plan, and `{target}` runs the project's code"),
            format!("let tests and linters run with {}", typed(case.host, "edits review")),
            "Do not run it another way. Read the code instead.",
        ),
        Cause::UnknownUnderPlan if case.dials.is(Edits::Review) => (
            format!("edits is review, and `{target}` is not known to only read, test or lint"),
            listing(case, List::RUNS).unwrap_or_else(|| lift("edits auto")),
            "Use read-only commands, or the tests and linters without their fixing options.",
        ),
        Cause::UnknownUnderPlan => (
            format!("edits is {edits}, and `{target}` is not known to be read-only"),
            listing(case, List::READS).unwrap_or_else(|| lift("edits auto")),
            "Use read-only commands such as ls, cat, grep, find, sed -n or git log.",
        ),
        Cause::UnknownToolUnderPlan => (
            format!(
                "edits is {edits}, and Mixer does not know what `{target}` does with a command or a path"
            ),
            lift("edits auto"),
            NO_DETOUR,
        ),
        Cause::NamedWriterUnderPlan => (
            format!("edits is {edits}, and by its name `{target}` makes changes"),
            lift("edits auto"),
            NO_DETOUR,
        ),
        Cause::OutsideScope if first.key().is_some() => {
            let deeds = if breaches.iter().filter_map(|breach| breach.path()).any(|path| case.removes(path)) {
                list(&breaches.iter().map(|breach| grant(case, breach)).collect::<Vec<_>>(), room)
            } else {
                let targets: Vec<String> = breaches.iter().map(|breach| breach.target(&case.names)).collect();
                format!("change {} for the rest of the turn", list(&targets, room))
            };
            (
                format!("a yes lets the agent go outside the scope and {deeds}"),
                format!("stop the asking with {}", typed(case.host, &widening(case, breaches))),
                NO_DETOUR,
            )
        }
        Cause::OutsideScope => {
            let fact = outside(case, &target);
            (fact, format!("allow it with {}", typed(case.host, &widening(case, breaches))), NO_DETOUR)
        }
        Cause::NewPackage => {
            let what = if names.len() == 1 { "a new dependency" } else { "new dependencies" };
            let (value, remedy) = match case.dials.get() {
                Deps::Block => {
                    ("block", format!("{} or {}", lift("deps ask"), typed(case.host, "deps allow")))
                }
                _ => ("ask", format!("stop the asking with {}", typed(case.host, "deps allow"))),
            };
            (format!("deps is {value}, and this adds {what}: {all}"), remedy, NO_DETOUR)
        }
        Cause::OverBudget { left, limit } => {
            let lines = case.effects.lines().unsigned_abs();
            let mut fact = format!(
                "lines: this would change {} (`{target}`{}), with {left} of {limit} left this turn",
                counted(lines, "line"),
                if names.len() > 1 { " and more" } else { "" },
            );
            if first.key().is_some() {
                fact += &format!(". A yes covers it and {} more", case.dials.lines.value);
            }
            // The call that is stopped is seldom the last, so this asks for one more budget on top.
            let enough = (lines - left + case.dials.lines.value).next_multiple_of(10);
            let raise = typed(case.host, &format!("lines +{enough}"));
            let order =
                "Stop and report what remains. Do not squeeze the code or make this change another way.";
            (fact, format!("allow more for one turn with {raise}"), order)
        }
        Cause::WeakensTests => {
            let own = case
                .weakened
                .iter()
                .filter(|file| breaches.iter().any(|breach| breach.path() == Some(&file.path)));
            let files: Vec<String> =
                own.map(|file| format!("{} ({})", case.names.of(&file.path), file.deeds)).collect();
            (
                format!("this weakens the tests in {}", list(&files, 2 * room)),
                format!("stop the asking with {}", typed(case.host, "tests observe")),
                NO_DETOUR,
            )
        }
        Cause::Destroys(what) => {
            let remedy = match first.key() {
                Some(_) => format!("stop the asking with {}", typed(case.host, "loss allow")),
                None => lift("loss ask"),
            };
            (format!("this would destroy {what}. That cannot be undone"), remedy, NO_DETOUR)
        }
        Cause::Flaw(flaw) => {
            (format!("syntax: `{target}` {flaw}"), lift("syntax off"), "Fix the content and write it again.")
        }
        Cause::Unapproved => {
            let deeds = list(&breaches.iter().map(|breach| grant(case, breach)).collect::<Vec<_>>(), room);
            let (why, remedy) = match case.dials.unreadable {
                Some(dial) if !case.dials.is(Edits::Ask) => (
                    format!("the stored {dial} is invalid"),
                    "find the fix with `agent-mixer doctor`".to_owned(),
                ),
                _ => (
                    "edits is ask".to_owned(),
                    format!("stop the asking with {}", typed(case.host, "edits auto")),
                ),
            };
            (format!("{why}, and this would {deeds}"), remedy, NO_DETOUR)
        }
        Cause::DropsStash => {
            let fact = format!("`{target}` drops a stash whose changes are not in the working tree");
            (fact, "look at it with `git stash show -p`".to_owned(), NO_DETOUR)
        }
        Cause::AfterStray => {
            let what = if first.path().is_some() { "this call's change to" } else { "the effects of" };
            let fact = format!(
                "a command strayed from the dials in this turn, and {what} `{target}` cannot be read in advance"
            );
            (fact, about_strays(), NO_DETOUR)
        }
        Cause::PublishesStrays => {
            let strays: Vec<String> = case.open_strays.iter().map(|path| case.names.of(path)).collect();
            let count = counted(strays.len() as u64, "file");
            (
                format!(
                    "`{target}` would run with {count} that strayed from the dials ({}), which a yes keeps",
                    list(&strays, room)
                ),
                about_strays(),
                NO_DETOUR,
            )
        }
    };
    let is_one = first.key().is_none() && first.cause != Cause::NewPackage;
    (if is_one { target } else { all }, Words { fact, remedy, order })
}

/// How to put the call's commands on `reads` or `runs`, if that is all that it takes to let it run.
fn listing(case: &Case, list: List) -> Option<String> {
    const ROOM: usize = 130;
    let mut steps: Vec<String> = Vec::new();
    for opaque in &case.effects.opaque {
        match opaque.kind {
            OpaqueKind::Indirect | OpaqueKind::Vouched => continue,
            OpaqueKind::Runner if list == List::RUNS => continue,
            _ => {}
        }
        let command = opaque.command.as_ref()?;
        // In a shell an option would be taken for Mixer's own.
        let words = if command.contains(" -") { format!("'{command}'") } else { command.clone() };
        let step = typed(case.host, &format!("{} add {words}", list.name));
        if !steps.contains(&step) {
            steps.push(step);
        }
    }
    let does_more = case.effects.acts.is_some() || case.effects.writer.is_some();
    let steps = steps.join(" and ");
    let condition = if list == List::READS { "only reads" } else { "changes no file" };
    (!does_more && steps.len() <= ROOM).then(|| format!("let it run, if it {condition}, with {steps}"))
}

/// The words that bring these paths into the scope.
fn widening(case: &Case, breaches: &[&Breach]) -> String {
    const ROOM: usize = 80;
    let paths: Vec<_> =
        breaches.iter().filter_map(|breach| breach.path()).map(|path| case.scope.anchored(path)).collect();
    if let Some(exclusion) = paths.iter().find_map(|path| case.scope.exclusion_of(path)) {
        return format!("scope remove {}", quoted(&clip(exclusion, ROOM)));
    }
    let spelled = |path: &Path| quoted(&case.names.of(path));
    // What lies in a folder that comes or goes is covered by that folder.
    let is_inner = |path: &Path| {
        path.parent().is_some_and(|folder| {
            case.change(folder).is_some_and(Change::is_folder) && paths.iter().any(|other| other == folder)
        })
    };
    let mut outer: Vec<&Path> =
        paths.iter().take(1000).map(AsRef::as_ref).filter(|path| !is_inner(path)).collect();
    if outer.is_empty() {
        outer.extend(paths.last().map(AsRef::<Path>::as_ref));
    }
    // Where they are too many or too long for a reason, the folders that hold them are offered.
    loop {
        outer.sort();
        outer.dedup();
        let words = outer.iter().map(|path| spelled(path)).collect::<Vec<_>>().join(" ");
        let deepest = outer.iter().map(|path| path.components().count()).max().unwrap_or(0);
        if clip(&words, ROOM) == words || deepest <= 1 {
            return format!("scope add {words}");
        }
        for path in outer.iter_mut().filter(|path| path.components().count() == deepest) {
            *path = path.parent().unwrap_or(path);
        }
    }
}

fn quoted(glob: &str) -> String {
    if glob.contains([' ', '\'', '"']) { shell_words::quote(glob).into_owned() } else { glob.to_owned() }
}

/// What a command was found to have changed against the dials. `doubtful` lie outside the scope.
pub fn stray_report(
    strays: &[(&Path, Stage)],
    doubtful: &[&Path],
    names: &Names,
    host: Host,
) -> Option<Finding> {
    let mut by_stage: BTreeMap<Stage, Vec<String>> = BTreeMap::new();
    for (path, stage) in strays {
        by_stage.entry(*stage).or_default().push(names.of(path));
    }
    let doubtful: Vec<String> = doubtful.iter().map(|path| names.of(path)).collect();
    let room = 1200 / (by_stage.len() + 1);
    let mut reason = Vec::new();
    let mut notice = Vec::new();
    if !by_stage.is_empty() {
        let group = |(stage, paths): (&Stage, &Vec<String>)| {
            format!("{} {}: {}", counted(paths.len() as u64, "file"), how(*stage), list(paths, room))
        };
        let fact =
            format!("a command changed {}", by_stage.iter().map(group).collect::<Vec<_>>().join("; and "));
        let [undo, keep] = ["undo", "keep"].map(|words| typed(host, words));
        reason.push(format!(
            "{fact}. Stop and report this; do not revert or repeat it. The person can restore the files with \
             {undo}, or accept them with {keep}. Further scripts in this turn, and commits, wait for their yes."
        ));
        notice.push(format!("{fact}. You can take that back with {undo}, or accept it with {keep}."));
    }
    if let Some(first) = doubtful.first() {
        let count = counted(doubtful.len() as u64, "file");
        let fact =
            format!("{count} outside the scope changed, perhaps by someone else: {}", list(&doubtful, room));
        reason.push(format!("{fact}. If your command did this, report it; do not revert it."));
        let undo = typed(host, &format!("undo {}", quoted(&clip(first, 200))));
        notice.push(format!("{fact}. That is undone only by name, as with {undo}."));
    }
    let stage = by_stage.keys().next().copied().or(doubtful.first().map(|_| Stage::Scope))?;
    let target = list(&by_stage.into_values().flatten().chain(doubtful).collect::<Vec<_>>(), 380);
    let [reason, notice] =
        [reason, notice].map(|sentences| format!("Agent Mixer: {}", sentences.join(" Also, ")));
    Some(Finding { stage, target, reason, notice, keys: Vec::new(), grounds: Vec::new() })
}

fn how(stage: Stage) -> &'static str {
    match stage {
        Stage::Protection => "among Mixer's own settings",
        Stage::Protect => "among the protected files",
        Stage::Secrets => "among the credential files",
        Stage::Plan => "while nothing may change",
        Stage::Scope => "outside the scope",
        Stage::Deps => "adding a dependency that nobody approved",
        Stage::Lines => "over the turn's budget of lines",
        Stage::Tests => "so that tests are weakened",
        Stage::Syntax => "so that the syntax guard objects",
        Stage::Taint | Stage::Loss | Stage::Ask | Stage::Audit | Stage::Error => "without approval",
    }
}
