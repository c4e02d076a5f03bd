//! The person's `reads` and `runs`: whether they name a command, and the words by which they could.

use super::programs::{self, about, queries, runners};
use super::state::{Shell, Vouch};
use super::value::Arg;
use crate::dials::{Edits, List};
use crate::model::OpaqueKind;
use crate::packages;
use crate::text::{listed, masked, words_in_name};

/// The word after one of these, or after its options, is the script, task or tool that runs.
const HAND_ON: &str = "python python3 node tsx ts-node ruby php perl bash sh zsh source . git npx bunx pnpx uvx \
    run run-script exec x dlx tool task xtask workspace";
/// Options whose value may stand before a task.
const VALUED: &str = "-C -f -F -j -n -w -W -X --cwd --dir --directory --file --filter --from --namespace --package --prefix --with --workspace";
const INLINE_CODE: &str = "-c -e -p -r -s --eval --print";
/// A word after one of these may be a secret.
const BEFORE_SECRET: &str = "auth key login pass passwd password secret set token";
/// To list such a command would only turn its denial into strays.
const CHANGES: &str = "add cherry-pick clean clone close create delete fmt format generate init merge prune pull remove reset restart \
    revert rm send-keys stop tidy uninstall upgrade";

impl Shell<'_> {
    /// Does `work` as a part of the command with these words.
    pub fn as_command<T>(&mut self, words: &[Arg], work: impl FnOnce(&mut Self) -> T) -> T {
        let mut vouch = Vouch { kind: self.vouch.kind, ..Vouch::default() };
        for (list, kind) in [(List::RUNS, OpaqueKind::Runner), (List::READS, OpaqueKind::Vouched)] {
            if vouch.kind != Some(OpaqueKind::Vouched)
                && self.dials.list(list).iter().any(|item| names(item, words))
            {
                vouch.kind = Some(kind);
            }
        }
        if self.dials.get::<Edits>() >= Edits::Review {
            vouch.name = self.leading_words(words);
            let changes =
                |word: &str| !word.contains(['.', '/']) && (runners::says_fix(word) || listed(CHANGES, word));
            vouch.may_be_listed =
                vouch.name.as_ref().is_some_and(|name| !name.split([' ', ':']).any(changes)) && !fixes(words);
        }
        let outer = std::mem::replace(&mut self.vouch, vouch);
        let result = work(self);
        self.vouch = outer;
        result
    }

    /// `None` where those words would stand for much more than this command, as `python` does.
    fn leading_words(&self, words: &[Arg]) -> Option<String> {
        let words: Vec<&str> = words.iter().take(12).map_while(Arg::known).collect();
        let program = super::invoke::plain_name(words.first()?.rsplit('/').next()?);
        let row = programs::named(self, program);
        let is_known = |row: &programs::Program| row.has_verbs || row.anywhere;
        let mut wants_task =
            listed(HAND_ON, program) || listed(about::HAND_ON, program) || row.is_some_and(is_known);
        wants_task |= packages::of_program(program).is_some() || queries::knows(program);
        if row.is_some() && !wants_task && !words[0].contains('/') {
            return None;
        }
        let mut end = 1;
        while wants_task {
            let word = *words.get(end)?;
            let is_option = word.starts_with(['-', '+']);
            let may_be_secret = match is_option {
                true => {
                    listed(INLINE_CODE, word) && row.is_some()
                        || word.len() > 2 && !word.starts_with("--") && !word.starts_with('+')
                }
                false => words[end - 1].starts_with('-') && !is_verb(word) && !word.contains(['.', '/']),
            };
            if word == "-" || may_be_secret {
                return None;
            }
            end += 1 + usize::from(listed(VALUED, word));
            wants_task = is_option || listed(HAND_ON, word) && word != ".";
        }
        let is_safe = |at: &usize| {
            !words_in_name(words[at - 1]).iter().any(|word| listed(BEFORE_SECRET, word))
                || listed("list status", words[*at])
        };
        end += (end..words.len()).take(2).take_while(|at| is_verb(words[*at]) && is_safe(at)).count();
        let name = words[..end].join(" ");
        let is_plain = |word: &&str| {
            !word.is_empty()
                && word.chars().all(|letter| letter.is_alphanumeric() || "-_+:./@".contains(letter))
        };
        (words[..end].iter().all(is_plain) && name.len() <= 70 && masked(&name) == name).then_some(name)
    }
}

fn is_verb(word: &str) -> bool {
    word.len() <= 24
        && word.starts_with(|first: char| first.is_ascii_lowercase())
        && word.chars().all(|letter| letter.is_ascii_lowercase() || "-_:".contains(letter))
}

/// An item names the commands that start with its words, unless an option after them fixes or updates.
fn names(item: &str, words: &[Arg]) -> bool {
    let mut given = words.iter();
    !item.trim().is_empty()
        && item.split_whitespace().all(|word| given.next().and_then(Arg::known) == Some(word))
        && !fixes(given.as_slice())
}

fn fixes(words: &[Arg]) -> bool {
    words.iter().any(|word| runners::is_fixing_option(&word.text))
}
