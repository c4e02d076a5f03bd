//! A process that has run, and assertions on what it printed.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

/// What a process printed, and its exit code: -1 if a signal ended it.
#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn feed(command: &mut Command, input: &[u8]) -> Ran {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    });
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Ran { code: output.status.code().unwrap_or(-1), stdout, stderr }
}

impl Ran {
    /// `null` if nothing was printed.
    #[track_caller]
    pub fn json(&self) -> Value {
        if self.stdout.is_empty() {
            Value::Null
        } else {
            serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{self:?}"))
        }
    }

    /// `silent`, `ask`, `deny`, `block` for a prompt, `refused` for exit code 2, or `crashed`.
    pub fn verdict(&self) -> String {
        let json = self.json();
        let decision = json["hookSpecificOutput"]["permissionDecision"]
            .as_str()
            .or(json["permissionDecision"].as_str())
            .or(json["decision"].as_str())
            .or(json["verdict"].as_str());
        match self.code {
            0 => decision.unwrap_or("silent"),
            2 if !self.stderr.is_empty() => "refused",
            _ => "crashed",
        }
        .to_owned()
    }

    pub fn reason(&self) -> String {
        let json = self.json();
        json["hookSpecificOutput"]["permissionDecisionReason"]
            .as_str()
            .or(json["reason"].as_str())
            .unwrap_or_default()
            .to_owned()
    }

    /// What the person is shown besides a verdict.
    pub fn message(&self) -> String {
        self.json()["systemMessage"].as_str().unwrap_or_default().to_owned()
    }

    /// What the model is told besides a verdict.
    pub fn context(&self) -> String {
        self.json()["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().to_owned()
    }

    /// Asserts a hook's verdict, and that the reason for a deny or an ask has the promised form.
    #[track_caller]
    pub fn is(&self, verdict: &str) -> &Self {
        assert_eq!(self.verdict(), verdict, "{self:?}");
        let reason = self.reason();
        if self.json()["hookSpecificOutput"]["permissionDecision"].is_string() {
            assert!(reason.starts_with("Agent Mixer:") && reason.chars().count() < 400, "{reason}");
        }
        self
    }

    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, code, "{self:?}");
        self
    }

    /// Asserts that stdout or stderr holds this text.
    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(self.stdout.contains(text) || self.stderr.contains(text), "no {text:?} in {self:?}");
        self
    }

    /// Asserts that a hook printed nothing at all.
    #[track_caller]
    pub fn is_quiet(&self) {
        assert_eq!((self.code, self.stdout.as_str(), self.stderr.as_str()), (0, "", ""));
    }
}
