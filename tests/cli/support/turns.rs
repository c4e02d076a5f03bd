//! Setting up and reading a timeline.

use serde_json::{Value, json};

use super::{Desk, feed};

/// A repository with `f`, whose lines are 1 to 40.
pub fn numbered() -> Desk {
    let desk = Desk::new();
    desk.sh("git init -q -b main; seq 40 > f; git add -A; git commit -qm a");
    desk
}

pub fn column(rows: &Value, key: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

pub fn clear(desk: &Desk, next: &str) {
    let as_one_process = |event, fields| {
        let payload = desk.payload(event, fields).to_string();
        feed(desk.hook_command("claude").env("CLAUDE_PID", "77"), payload.as_bytes());
    };
    as_one_process("SessionEnd", json!({"reason": "clear"}));
    desk.session.replace(next.into());
    as_one_process("SessionStart", json!({"source": "clear"}));
}

pub fn strays(desk: &Desk) -> Vec<String> {
    desk.board()["strays"]
        .as_array()
        .unwrap()
        .iter()
        .map(|stray| stray["path"].as_str().unwrap().to_owned())
        .collect()
}

pub fn files(desk: &Desk) -> Vec<String> {
    let diff: Value = serde_json::from_str(&desk.dial("diff --json")).unwrap();
    let row = |file: &Value| {
        let flags: String = ["stray", "doubtful"]
            .iter()
            .filter(|flag| file[flag] == true)
            .map(|flag| format!(" {flag}"))
            .collect();
        format!(
            "{} {} +{} -{}{flags}",
            file["action"].as_str().unwrap(),
            file["path"].as_str().unwrap(),
            file["added"],
            file["removed"]
        )
    };
    diff["files"].as_array().unwrap().iter().map(row).collect()
}

/// A repository with `src/a.py` and `docs/d.md`, which ignores env files, databases, logs, `data` and `dist`.
pub fn small_project() -> Desk {
    let desk = Desk::new();
    desk.write(".gitignore", ".env\n*.db\n*.db-*\n*.log\n.coverage\ndata/\ndist/\nnode_modules/\n");
    desk.sh("mkdir src docs; echo a > src/a.py; seq -f 'line %g' 30 > docs/d.md
        git config --global protocol.file.allow always; git init -q -b main; git add -A; git commit -qm first");
    desk
}

/// The kinds of the latest turn's alerts.
pub fn alerts(desk: &Desk) -> Vec<String> {
    let alerts = desk.json("turns")[0]["alerts"].as_array().cloned().unwrap_or_default();
    alerts.iter().map(|alert| alert["kind"].as_str().unwrap().to_owned()).collect()
}

/// A turn in which the agent offers one command, and `really` is what that does.
#[track_caller]
pub fn turn_as_if(desk: &Desk, command: &str, really: &str) -> String {
    let call = desk.bash_call(command);
    desk.prompt("Go on.");
    desk.before(&call).is("silent");
    desk.sh(really);
    desk.after(&call);
    desk.stop()
}
