//! Tools that Mixer knows only by name and arguments.

use super::fields::Fields;
use crate::model::Action;

/// A tool that Mixer does not know. `verb` is its own name, if it comes from an MCP server.
pub fn foreign(verb: Option<&str>, input: &Fields) -> Action {
    let paths = ["path", "file_path", "filename", "target"].into_iter().filter_map(|key| input.path(key));
    Action::Foreign { verb: verb.map(str::to_owned), paths: paths.collect(), arguments: input.digest() }
}

/// The tool's own name in `mcp__server__tool`.
pub fn mcp_verb(tool: &str) -> Option<&str> {
    tool.strip_prefix("mcp__").map(|rest| rest.split_once("__").map_or(rest, |(_, verb)| verb))
}
