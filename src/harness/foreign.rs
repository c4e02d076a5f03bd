//! Tools that Mixer knows only by name and arguments.

use super::fields::Fields;
use crate::model::{Action, Arguments};
use crate::text::{listed, words_in_name};

/// The last word of an argument's name says that its value is a path.
const PATHS: &str = "path paths file files filename filenames filepath dir directory folder";
/// Unless this word stands before it.
const OTHER_PATHS: &str = "name json key url api remote field property import module symbol node";
/// These hold a path if it looks like one.
const PLACES: &str = "target destination dest dst to output out uri location";
/// What these name is read, unless the tool moves it.
const SOURCES: &str =
    "source src from input template attachment attachments cwd workdir working project repo workspace root";
/// These hold prose or code, which may happen to spell a file's name.
const PROSE: &str = "content contents body text string query pattern regex needle repl message title description prompt code \
    command cmd old new value comment glob include exclude";
/// These hold something that a tool may run or apply.
const CODE: &str = "command commands cmd cmdline argv script code patch diff stdin keystrokes";
/// With one of these the paths lie in a repository or a store elsewhere.
const REMOTE: &str = "owner repo repository repo_id repo_name repo_slug repoName repositoryId repo_url project_id projectId bucket";
const LONGEST_PATH: usize = 4096;
const DEEPEST: usize = 3;

/// A tool that Mixer does not know. `verb` is its own name, if it comes from an MCP server.
pub fn foreign(verb: Option<&str>, input: &Fields) -> Action {
    let is_remote = REMOTE.split(' ').any(|key| input.raw(key).is_some_and(|raw| !raw.starts_with("\"/")));
    let is_shell = input.word("language").is_none_or(|language| listed("shell sh bash zsh", &language));
    let script = input.word("language").and_then(|_| input.word("code"));
    let mut named = Arguments {
        command: if is_shell { input.word("command").or_else(|| input.word("cmd")).or(script) } else { None },
        ..Arguments::default()
    };
    gather(input, is_remote, DEEPEST, &mut named);
    Action::Foreign { verb: verb.map(str::to_owned), named: Box::new(named), arguments: input.digest() }
}

/// A harness's own tool that fetches a page or searches the web.
pub fn fetch(input: &Fields) -> Action {
    let listed_first = input.texts("urls").into_iter().next();
    // Gemini CLI takes its addresses from a sentence.
    let in_prompt =
        || input.word("prompt")?.split_whitespace().find(|word| word.contains("://")).map(str::to_owned);
    Action::Fetch(input.word("url").or(listed_first).or_else(in_prompt))
}

/// The tool's own name in `mcp__server__tool`.
pub fn mcp_verb(tool: &str) -> Option<&str> {
    tool.strip_prefix("mcp__").map(|rest| rest.split_once("__").map_or(rest, |(_, verb)| verb))
}

fn gather(input: &Fields, is_remote: bool, depth: usize, named: &mut Arguments) {
    for key in input.keys() {
        let words = words_in_name(key);
        let first = words.first().map_or("", |word| word);
        let last = words.last().map_or("", |word| word);
        let is_path = listed(PATHS, last) && (words.len() == 1 || !listed(OTHER_PATHS, first));
        let has_words = input.raw(key).is_some_and(|raw| raw.len() > 2 && raw.starts_with(['"', '[']));
        named.has_code |= has_words && (listed(CODE, last) || key == "data" && input.text(key).is_some());
        if listed(PROSE, last) {
            continue;
        }
        for text in input.texts(key) {
            let text = text.strip_prefix("file://").unwrap_or(&text);
            if text.is_empty() || text.len() > LONGEST_PATH || text.contains('\n') || text.contains("://") {
                continue;
            }
            let looks_like_path = text.contains(['/', '.']) && !text.contains([' ', '@']);
            if is_remote {
                named.sources.extend(text.starts_with(['/', '~']).then(|| text.into()));
            } else if listed(SOURCES, first) {
                named.sources.push(text.into());
            } else if is_path || listed(PLACES, last) && looks_like_path {
                named.paths.push(text.into());
            } else {
                named.texts.push(text.into());
            }
        }
        if depth > 1 {
            for inner in input.objects(key).iter().chain([&input.object(key)]) {
                gather(inner, is_remote, depth - 1, named);
            }
        }
    }
}
