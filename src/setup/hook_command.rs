//! The command line by which a harness starts the hook.

use crate::platform::paths::HERE;

/// A harness runs it in `sh`, and on Windows in PowerShell or Git Bash, whichever it finds.
/// `expands_variables` is for one that replaces `$NAME` in its settings before any shell sees it.
pub fn spelled(binary: &str, harness: &str, expands_variables: bool) -> String {
    if HERE.drives || expands_variables && binary.contains('$') {
        format!("{} hook {harness}", for_any_shell(binary))
    } else {
        shell_words::join([binary, "hook", harness])
    }
}

/// PowerShell takes curly quotes for straight ones.
pub const SINGLE_QUOTES: [char; 5] = ['\'', '\u{2018}', '\u{2019}', '\u{201a}', '\u{201b}'];

/// An absolute path as a command that `sh` and PowerShell read alike: `C:/Tools' 'Dir/agent-mixer.exe`.
///
/// Only what needs quotes gets them. To PowerShell a word that starts with one is a string and not a
/// command, and the `&` that would make it one is an error in `sh`.
fn for_any_shell(path: &str) -> String {
    let mut word = String::new();
    let mut open = None;
    for letter in path.chars() {
        let quote = match letter {
            _ if letter.is_alphanumeric() || "/:._-~@+".contains(letter) => None,
            _ if SINGLE_QUOTES.contains(&letter) => Some('"'),
            _ => Some('\''),
        };
        if quote != open {
            word.extend(open.into_iter().chain(quote));
            open = quote;
        }
        word.push(letter);
    }
    word.extend(open);
    word
}
