//! Mixer's own command, and the programs through which a model could type to it or switch it off.

use super::{Invocation, Program, ROW, Ran};
use crate::dials::grammar::{self, Command};
use crate::effects::shell::state::Shell;
use crate::effects::shell::value::{Arg, Stream, UNKNOWN};
use crate::model::{Scheduled, Tampering};
use crate::text::listed;

/// Commands of a harness that can switch Mixer off, if what follows names it or its hooks.
const SWITCHES: &str = "features disable,hooks disable,hooks disable-all,plugins disable,plugins remove,plugins uninstall,plugins rm,plugin disable,\
    plugin uninstall,extensions disable,extensions uninstall,config set,config unset,config add,config remove,config edit";
const SHELL_ONLY: &str = "hook ui run refuse keep redo forget";
const SHELL_ONLY_LOOKING: &str = "check doctor status completions sessions verify diff turns why";

pub const TABLE: &[Program] = &[
    Program {
        names: "agent-mixer",
        valued: "--session --preset --write --port --base --set --report",
        exact: true,
        anywhere: true,
        run: mixer,
        ..ROW
    },
    Program { names: "tmux screen", about: "-V -v --version", anywhere: true, run: harness, ..ROW },
];

/// The row of every harness. Their names are the adapters' to give.
pub const HARNESS: Program = Program {
    valued: "-c --config --profile",
    about: "--version --help -v -V",
    exact: true,
    anywhere: true,
    run: harness,
    ..ROW
};

fn mixer(shell: &mut Shell, call: &Invocation) -> Ran {
    let parsed = &call.parsed;
    let verb = parsed.word(0).to_lowercase();
    let words: Option<Vec<String>> =
        parsed.operands.iter().map(|word| word.known().map(str::to_owned)).collect();
    let is_open = call.words.iter().any(|word| word.splits)
        || parsed.options.iter().any(|(name, _)| name.contains(UNKNOWN));
    let looks = match verb.as_str() {
        _ if parsed.has_exactly("--help -h --version -V")
            && !is_open
            && (verb != "run" || call.words.len() == 2) =>
        {
            true
        }
        verb if listed(SHELL_ONLY_LOOKING, verb) => true,
        // Without `--yes` these only print what they would do.
        "install" | "uninstall" | "init" => words.is_some() && !is_open && !parsed.has_exactly("--yes -y"),
        verb if listed(SHELL_ONLY, verb) => false,
        _ => {
            !is_open
                && words.is_some_and(|words| {
                    Command::from_words(&words).is_ok_and(|command| command.only_looks())
                })
        }
    };
    note_own_variables(shell, call.name);
    if !looks {
        shell
            .effects
            .tampering
            .push(Tampering::TurnsDials(format!("agent-mixer {}", verb.replace(UNKNOWN, "…"))));
    }
    shell.skip_input();
    Ran::testing(Stream::ANY)
}

/// With another `AGENT_MIXER_HOME`, or none, a session would start with other dials.
fn note_own_variables(shell: &mut Shell, program: &str) {
    if shell.has_touched_own_variable() {
        shell
            .effects
            .tampering
            .push(Tampering::TurnsDials(format!("{program} with Mixer's variables changed")));
    }
}

fn harness(shell: &mut Shell, call: &Invocation) -> Ran {
    note_own_variables(shell, call.name);
    let parsed = &call.parsed;
    let piped = match shell.take_input() {
        Stream::Known(bytes) | Stream::Roughly(bytes) => Some(Arg::exact(String::from_utf8_lossy(&bytes))),
        _ => None,
    };
    let texts: Vec<&Arg> =
        call.words.iter().chain(parsed.options.iter().flat_map(|(_, value)| value)).chain(&piped).collect();
    // A terminal multiplexer types into any window, and may well have a session called "mixer".
    let types = listed("tmux screen", call.name);
    let is_command = |text: &&Arg| {
        if types {
            grammar::slash_command(&text.text).is_some()
                || text.text.contains(' ') && grammar::is_command(&text.text)
        } else {
            grammar::is_command(&text.text)
        }
    };
    let queued = if call.name == "codex" { parsed.after("queue") } else { None };
    let message = parsed.value("--message").or(queued.and_then(<[Arg]>::last));
    if texts.iter().any(is_command)
        || queued.is_some() && message.is_none_or(|message| message.text.starts_with(UNKNOWN))
    {
        shell.effects.tampering.push(Tampering::TurnsDials(format!("/mixer through {}", call.name)));
    }
    // It will arrive like a typed prompt, and must not earn a fresh budget.
    let resumes = queued.is_some()
        || parsed.has_exactly("--resume -r --continue")
        || parsed.operands.iter().any(|word| word.text == "resume");
    if resumes {
        shell.effects.prompts.extend(
            texts
                .iter()
                .filter(|text| !text.text.starts_with('-'))
                .filter_map(|text| Some(Scheduled::new(text.known()?, false))),
        );
    }
    let concerns_mixer = |word: &Arg| {
        word.known().is_none()
            || ["mixer", "hook", "plugins"].iter().any(|part| word.text.to_lowercase().contains(part))
    };
    if parsed
        .after(SWITCHES)
        .is_some_and(|rest| !types && (rest.is_empty() || rest.iter().any(concerns_mixer)))
    {
        shell.effects.tampering.push(Tampering::RunsControl(format!(
            "{} {} {}",
            call.name,
            parsed.word(0),
            parsed.word(1)
        )));
    }
    super::unknown(shell, call.name)
}
