//! Claude Code's tools as actions.

use std::path::PathBuf;

use crate::harness::Fields;
use crate::harness::foreign::{fetch, foreign, mcp_verb};
use crate::model::{Action, FileAction, Matching, Replacement};
use crate::platform::paths::with_drive;
use crate::text::listed;

/// Tools that touch no file of the person's. The calls of a subagent or a workflow are judged one by one.
const QUIET: &str = "Glob LSP KillShell KillBash BashOutput Agent Task ListAgents SendMessage Workflow ReportFindings \
    ToolSearch DeferredToolPlaceholder TodoWrite TaskCreate TaskUpdate TaskGet TaskList TaskOutput TaskStop \
    AskUserQuestion EnterPlanMode ExitPlanMode ExitWorktree CronList CronDelete SendUserFile";

pub fn action(tool: &str, input: &Fields) -> Result<Action, String> {
    let file = |key| input.required(key).map(|name| with_drive(PathBuf::from(name)));
    let path = |key| input.path(key).map(with_drive);
    let edit = |fields: &Fields| -> Result<FileAction, String> {
        let old = fields.required("old_string")?;
        let new = fields.required("new_string")?;
        let replacement = Replacement { old, new, everywhere: fields.flag("replace_all") };
        Ok(FileAction::Edit { path: file("file_path")?, replacement, matching: Matching::Quotes })
    };
    Ok(match tool {
        "Write" => {
            let path = file("file_path")?;
            let content = input.required("content")?;
            Action::Files(vec![FileAction::Write { path, content, keep_crlf: false }])
        }
        "Edit" => Action::Files(vec![edit(input)?]),
        "MultiEdit" if input.objects("edits").is_empty() => {
            Action::Files(vec![FileAction::Overwrite(file("file_path")?)])
        }
        "MultiEdit" => Action::Files(input.objects("edits").iter().map(edit).collect::<Result<_, _>>()?),
        "NotebookEdit" => {
            let mode = input.text("edit_mode").unwrap_or_default();
            let replaces = if mode == "insert" { None } else { input.word("cell_id") };
            let source =
                if mode == "delete" { String::new() } else { input.text("new_source").unwrap_or_default() };
            Action::Files(vec![FileAction::Cell { path: file("notebook_path")?, replaces, source }])
        }
        "Bash" => Action::Bash(input.required("command")?),
        "Monitor" => input.text("command").map_or(Action::Nothing, Action::Bash),
        "PowerShell" => Action::PowerShell(input.required("command")?),
        "Read" => Action::Read(path("file_path").into_iter().collect()),
        "Grep" if input.text("output_mode").as_deref() == Some("content") => {
            let case = if input.flag("-i") { "(?i)" } else { "" };
            let pattern = format!("{case}{}", input.text("pattern").unwrap_or_default());
            Action::Grep { path: path("path").unwrap_or_default(), glob: input.word("glob"), pattern }
        }
        "Grep" => Action::Search { path: path("path").unwrap_or_default(), glob: input.word("glob") },
        "WebFetch" | "WebSearch" => fetch(input),
        "Artifact" => match path("out_dir") {
            Some(folder) => Action::Files(vec![FileAction::Overwrite(folder.join("*"))]),
            None => Action::Read(path("file_path").into_iter().collect()),
        },
        "RemoteTrigger" => Action::Housekeeping,
        "CronCreate" | "ScheduleWakeup" => Action::Schedule {
            text: input.text("prompt").unwrap_or_default(),
            repeats: tool == "CronCreate" && input.raw("recurring") != Some("false"),
        },
        "EnterWorktree" => Action::Housekeeping,
        "ExitWorktree" if input.text("action").as_deref() == Some("remove") => Action::Housekeeping,
        "Agent" if input.word("isolation").is_some() => Action::Housekeeping,
        "Skill" => Action::Indirect,
        _ if listed(QUIET, tool) => Action::Nothing,
        _ => foreign(mcp_verb(tool), input),
    })
}
