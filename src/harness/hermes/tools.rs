//! Hermes's tools as actions.

use std::path::{Path, PathBuf};

use super::v4a;
use crate::dials::grammar;
use crate::harness::Fields;
use crate::harness::foreign::{fetch, foreign, mcp_verb};
use crate::model::{Action, FileAction, Matching, Replacement};
use crate::platform::paths::with_drive;
use crate::text::listed;

/// Tools that touch no file of the person's.
const QUIET: &str = "todo todo_list clarify delegate_task session_search skills_list tool_search tool_describe project_list \
    read_terminal close_terminal read_window_below focus_pane react_to_message gui_tour show_tip annotate_preview \
    browser_snapshot browser_scroll browser_back browser_get_images browser_vision ha_list_entities ha_get_state \
    ha_list_services kanban_show kanban_list kanban_complete kanban_block kanban_request_review kanban_request_changes \
    kanban_heartbeat kanban_comment kanban_link kanban_unblock kanban_attachments";
/// Tools that act elsewhere, and may leave a file behind.
const ELSEWHERE: &str = "browser_click browser_type browser_press browser_dialog desktop_preview drive_preview \
    image_generate video_generate ha_call_service kanban_attach_url";

/// A tool's name in 0.19.0, for one that has been renamed since.
pub fn first_name(tool: &str) -> &str {
    match tool {
        "process_manage" => "process",
        "cronjob_manage" => "cronjob",
        other => other,
    }
}

pub fn action(tool: &str, payload: &Fields) -> Result<Action, String> {
    if payload.raw("files").is_some() {
        return payload.objects("files").iter().map(previewed).collect::<Result<_, _>>().map(Action::Files);
    }
    let input = payload.object("tool_input");
    let path = payload.path("path").or_else(|| input.path("path")).map(with_drive);
    let text = |key| input.text(key).unwrap_or_default();
    let verb = text("action").trim().to_lowercase();
    // Hermes shows hooks a call before it checks the arguments, and then tells the model what is missing.
    let files =
        |action: Option<FileAction>| action.map_or(Action::Nothing, |action| Action::Files(vec![action]));
    Ok(match first_name(tool) {
        "write_file" => files(path.map(|path| match input.text("content") {
            Some(content) => FileAction::Write { path, content, keep_crlf: true },
            None => FileAction::Overwrite(path),
        })),
        "patch" if text("mode") == "patch" => Action::Files(v4a::estimate(&text("patch"))),
        "patch" => {
            let replacement = Replacement {
                old: text("old_string"),
                new: text("new_string"),
                everywhere: input.flag("replace_all"),
            };
            files(path.map(|path| FileAction::Edit { path, replacement, matching: Matching::Indentation }))
        }
        "text_to_speech" => files(input.path("output_path").map(FileAction::Overwrite)),
        // Hermes runs bash on Windows too.
        "terminal" => Action::Bash(text("command")),
        "execute_code" => Action::Python(text("code")),
        "process" if listed("write submit", &verb) => match payload.text("process_command") {
            Some(command) if is_shell(&command) => Action::Typed(text("data")),
            _ => Action::Code(text("data")),
        },
        "computer_use" if !listed("capture wait scroll list_apps list_windows", &verb) => {
            Action::Code(text("text"))
        }
        "browser_console" if input.word("expression").is_some() => Action::Code(text("expression")),
        "browser_exec" => Action::Code(text("code")),
        "browser_cdp" => Action::Code(input.raw("params").unwrap_or_default().to_owned()),
        // Hermes checks one path and may open the other.
        "read_file" => Action::Read(input.path("path").into_iter().chain(payload.path("path")).collect()),
        "search_files" if listed("files find", &text("target")) => Action::Nothing,
        "search_files" => Action::Grep {
            path: input.path("path").unwrap_or_default(),
            glob: input.word("file_glob"),
            pattern: text("pattern"),
        },
        "web_search" | "web_extract" | "web_crawl" | "x_search" | "browser_navigate" => fetch(&input),
        "vision_analyze" | "video_analyze" => {
            let address = ["image_url", "video_url"].into_iter().find_map(|key| input.word(key));
            Action::Read(address.as_deref().and_then(local_file).into_iter().collect())
        }
        "cronjob" if grammar::slash_command(&text("prompt")).is_some() => {
            Action::Schedule { text: text("prompt"), repeats: true }
        }
        "cronjob" if listed("list pause remove", &verb) => Action::Nothing,
        "desktop_project" if verb == "list" => Action::Nothing,
        // These hand work to another session, which has other dials.
        "cronjob" | "kanban_create" => Action::Housekeeping,
        // These move the root, or add tools.
        "project_create" | "project_switch" | "desktop_project" | "setup_mcp" => Action::Housekeeping,
        "kanban_attach" => Action::Read(input.path("path").into_iter().collect()),
        // Their `target` and `file_path` name Hermes's own notes.
        "memory" | "skill_view" => Action::Nothing,
        // A skill is instructions and scripts for later sessions, in a folder that only Hermes can find.
        "skill_manage" => Action::Housekeeping,
        "process" | "computer_use" | "browser_console" => Action::Nothing,
        _ if listed(QUIET, tool) => Action::Nothing,
        _ if listed(ELSEWHERE, tool) => Action::Indirect,
        _ => foreign(mcp_verb(tool), &input),
    })
}

/// One step of what the plugin saw Hermes's own code do in a dry run.
fn previewed(step: &Fields) -> Result<FileAction, String> {
    let path = PathBuf::from(step.required("path")?);
    Ok(match step.required("op")?.as_str() {
        "write" => FileAction::Write { path, content: step.required("content")?, keep_crlf: false },
        "remove" => FileAction::Remove(path),
        "move" => FileAction::Move { from: path, to: step.required("to")?.into() },
        _ => FileAction::Overwrite(path),
    })
}

/// Whether a command starts a shell that waits for input.
fn is_shell(command: &str) -> bool {
    let last = command.rsplit([';', '&', '|']).next().unwrap_or_default();
    let mut words = last
        .split_whitespace()
        .filter(|word| !word.starts_with('-') && !word.contains('=') && !listed("env exec sudo", word));
    let program = words.next().and_then(|word| Path::new(word).file_stem()?.to_str());
    program.is_some_and(|name| listed("sh bash zsh dash ksh fish", name)) && words.next().is_none()
}

fn local_file(address: &str) -> Option<PathBuf> {
    let is_remote = address.contains("://") || address.starts_with("data:");
    address.strip_prefix("file://").or((!is_remote).then_some(address)).map(PathBuf::from)
}
