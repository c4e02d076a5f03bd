//! GitHub's command line.

use super::{Invocation, Program, ROW, Ran};
use crate::effects::shell::state::Shell;
use crate::effects::shell::value::{Arg, Shape, Stream, UNKNOWN};
use crate::text::listed;

/// Any other first word may be an alias or an extension.
const NOUNS: &str = "pr issue repo run release workflow gist label project cache secret variable ruleset org auth config alias extension ssh-key gpg-key";
const LOOKS: &str = "view list ls diff checks status watch get item-list field-list";
/// These change something on GitHub, and no file here.
const REMOTE: &str =
    "create comment edit close reopen review ready lock unlock rerun cancel run enable disable delete";

pub const GH: Program = Program {
    names: "gh",
    valued: "-R --repo -X --method -H --header -f --raw-field -q --jq -t --template --title -b --body --json -L --limit -s --state --hostname \
        -S --search -l --label -A --author -B --base",
    inputs: "--input --body-file -F --field",
    exact: true,
    has_verbs: true,
    run: gh,
    ..ROW
};

fn gh(shell: &mut Shell, call: &Invocation) -> Ran {
    let parsed = &call.parsed;
    let (noun, verb) = (parsed.word(0), parsed.word(1));
    let part = format!("gh {noun} {}", if listed(NOUNS, noun) { verb } else { "" });
    // Whatever an unknown word is, the most that it can make a look do is open a browser.
    let only_looks = listed(NOUNS, noun) && listed(LOOKS, verb) && noun != "auth";
    let spills = |word: &Arg| {
        word.splits && word.shape == Shape::Any || word.text.starts_with('-') && shell.may_be_option(word)
    };
    let is_open =
        parsed.operands.iter().any(|word| shell.may_be_option(word)) || call.words.iter().any(spills);
    let risky = match (noun, verb) {
        ("auth", _) => "-t --show-token --web",
        // There `-w` names a workflow.
        ("run", "list" | "ls") => "",
        (_, "view" | "list" | "ls" | "diff" | "checks") | ("search", _) => "-w --web",
        _ => "--web --editor --clone",
    };
    if let Some(option) = parsed.find(risky) {
        shell.opaque(&format!("gh {option}"));
    } else if !only_looks && is_open {
        shell.curious = true;
        shell.opaque("gh with an argument that is not known");
    }
    let is_discussion = match noun {
        "pr" | "issue" => listed("view list ls diff status", verb),
        "search" => listed("issues prs", verb),
        "api" => {
            verb == "graphql"
                || verb.contains(UNKNOWN)
                || verb.split(['/', '?']).any(|part| listed("issues pulls", part))
        }
        _ => false,
    };
    if is_discussion {
        shell.read_outside(part.trim_end());
    }
    match noun {
        "api" => {
            let method = parsed.value("-X --method").map(|method| method.text.to_uppercase());
            let is_query = verb == "graphql"
                && call.words.iter().all(|word| {
                    word.known().is_some_and(|text| !text.contains("mutation") && !text.contains("=@"))
                });
            let sends =
                parsed.has_exactly("--input") || parsed.has_exactly("-f --raw-field -F --field") && !is_query;
            if method.map_or(sends, |method| method != "GET") {
                shell.act("gh api");
            }
        }
        "search" | "status" | "version" | "help" => {}
        "pr" if verb == "checkout" => super::git_history::bring_history(shell, &part),
        _ if listed(NOUNS, noun) && listed(LOOKS, verb) => {}
        _ if listed("pr issue run release workflow label", noun) && listed(REMOTE, verb) => shell.act(&part),
        _ => shell.opaque(part.trim_end()),
    }
    shell.skip_input();
    Ran::printing(Stream::ANY)
}
