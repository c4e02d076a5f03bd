//! Replays the transcripts of the guides, which are their `console` blocks. `UPDATE_DOCS=1` rewrites the output.
//!
//! `$ ` starts a shell command, `> ` a prompt in Claude Code, and `● ` a command that the agent runs. Every other
//! line is what the person sees.

use std::path::Path;

use crate::support::*;

const OPENING: &str = "```console\n";

struct Replay {
    desk: Desk,
    turn_is_running: bool,
}

impl Replay {
    fn new() -> Replay {
        let mut desk = Desk::new();
        desk.root = desk.home.join("shop");
        std::fs::create_dir(&desk.root).unwrap();
        desk.sh(&format!("bash '{}'", fixture("guides/workspace.sh").display()));
        Replay { desk, turn_is_running: false }
    }

    /// Returns the block as it reads with today's output.
    fn block(&mut self, block: &str) -> String {
        let mut shown = String::new();
        for line in block.lines() {
            if let Some(command) = line.strip_prefix("● ") {
                shown += &format!("{line}\n{}", indented(&self.agent_runs(command)));
            } else if let Some(prompt) = line.strip_prefix("> ") {
                shown += &self.end_turn();
                shown += &format!("{line}\n{}", self.person_prompts(prompt));
            } else if let Some(command) = line.strip_prefix("$ ") {
                shown += &self.end_turn();
                shown += &format!("{line}\n{}", self.person_runs(command));
            }
        }
        shown += &self.end_turn();
        shown.replace(self.desk.home.to_str().unwrap(), "~")
    }

    fn person_runs(&self, command: &str) -> String {
        let bin = Path::new(BINARY).parent().unwrap().display();
        self.desk.sh(&format!("PATH='{bin}':$PATH; exec 2>&1; {command}; true"))
    }

    fn person_prompts(&mut self, prompt: &str) -> String {
        let reply = self.desk.prompt(prompt);
        self.turn_is_running = reply.verdict() != "block";
        let text = if self.turn_is_running { reply.message() } else { reply.reason() };
        text.lines().map(|line| format!("{line}\n")).collect()
    }

    /// A call that is denied or asked about does not run.
    fn agent_runs(&self, command: &str) -> String {
        let call = self.desk.bash_call(command);
        let reply = self.desk.before(&call);
        if reply.verdict() != "silent" {
            self.desk.hook("claude", "PostToolBatch", serde_json::json!({"tool_calls": [call]}));
            return if reply.message().is_empty() { reply.reason() } else { reply.message() };
        }
        let printed = self.desk.sh(command);
        printed + &self.desk.after(&call).message()
    }

    fn end_turn(&mut self) -> String {
        if std::mem::take(&mut self.turn_is_running) { indented(&self.desk.stop()) } else { String::new() }
    }
}

fn indented(text: &str) -> String {
    text.lines().map(|line| format!("  {line}\n")).collect()
}

fn replay(guide: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(guide);
    let page = std::fs::read_to_string(&path).unwrap();
    let mut replay = Replay::new();
    let mut parts = page.split(OPENING);
    let mut wanted = parts.next().unwrap().to_owned();
    assert!(wanted != page, "{guide} has no transcript");
    for part in parts {
        let (block, prose) = part.split_at(part.find("```\n").unwrap());
        wanted += &format!("{OPENING}{}{prose}", replay.block(block));
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, &wanted).unwrap();
    } else {
        assert!(page == wanted, "{guide} is out of date. `UPDATE_DOCS=1 cargo test guide` writes:\n{wanted}");
    }
}

#[test]
fn the_guide_to_starting_is_true() {
    replay("start.md");
}

#[test]
fn the_guide_to_reviewing_is_true() {
    replay("review.md");
}

#[test]
fn the_guide_to_limiting_a_change_is_true() {
    replay("limit.md");
}

#[test]
fn the_guide_to_getting_unblocked_is_true() {
    replay("unblock.md");
}

#[test]
fn the_guide_for_teams_is_true() {
    replay("teams.md");
}
