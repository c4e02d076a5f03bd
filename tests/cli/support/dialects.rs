//! The same events in the spellings of several harnesses.

use serde_json::{Value, json};

use super::{BINARY, Desk, Ran, feed};

/// One harness's spelling of the events that matter here.
pub struct Dialect {
    pub name: &'static str,
    pub before: &'static str,
    pub prompt: &'static str,
    pub shell: &'static str,
}

pub const DIALECTS: [Dialect; 4] = [
    Dialect { name: "claude", before: "PreToolUse", prompt: "UserPromptSubmit", shell: "Bash" },
    Dialect { name: "codex", before: "PreToolUse", prompt: "UserPromptSubmit", shell: "Bash" },
    Dialect { name: "gemini", before: "BeforeTool", prompt: "BeforeAgent", shell: "run_shell_command" },
    Dialect { name: "hermes", before: "pre_tool_call", prompt: "pre_llm_call", shell: "terminal" },
];

impl Dialect {
    /// With the command last, as harnesses send it.
    pub fn shell_payload(&self, desk: &Desk, command: &str) -> Vec<u8> {
        let mut call = desk.call(self.shell, Value::Null);
        call.as_object_mut().unwrap().remove("tool_input");
        let head = desk.payload(self.before, call).to_string();
        format!("{},\"tool_input\":{}}}", &head[..head.len() - 1], json!({"command": command})).into_bytes()
    }

    /// Runs the hook from a shell that has first run `setup`.
    pub fn hook_after(&self, desk: &Desk, setup: &str, payload: &[u8]) -> Ran {
        feed(
            desk.program("bash").args(["-c", &format!("{setup}; exec \"$0\" hook {}", self.name), BINARY]),
            payload,
        )
    }

    /// Offers a command under a cap on memory, where the system has one.
    pub fn offer(&self, desk: &Desk, command: &str) -> Ran {
        self.hook_after(desk, "ulimit -v 1500000 2>/dev/null", &self.shell_payload(desk, command))
    }

    /// A write is denied with the cause and the way out. Reading and prompting go on.
    #[track_caller]
    pub fn fails_closed(&self, desk: &Desk, setup: &str, cause: &str) {
        self.hook_after(desk, setup, &self.shell_payload(desk, "echo x > a"))
            .is("deny")
            .says(cause)
            .says("agent-mixer doctor");
        self.hook_after(desk, setup, &self.shell_payload(desk, "ls")).is("silent");
        self.hook_after(
            desk,
            setup,
            desk.payload(self.prompt, json!({"prompt": "Go."})).to_string().as_bytes(),
        )
        .is("silent");
    }
}
