//! A throwaway home folder and project, and the binary driven in them as a person and a harness would.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Ran, feed, fixture, with};

pub const BINARY: &str = env!("CARGO_BIN_EXE_agent-mixer");

pub struct Desk {
    _temp: TempDir,
    pub home: PathBuf,
    pub root: PathBuf,
    pub session: RefCell<String>,
    turn: Cell<u32>,
    calls: Cell<u32>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Entry {
    Folder,
    Link(PathBuf),
    /// Its bytes and its mode.
    File(Vec<u8>, u32),
}

#[cfg(unix)]
fn mode(file: &fs::Metadata) -> u32 {
    std::os::unix::fs::MetadataExt::mode(file)
}

#[cfg(windows)]
fn mode(file: &fs::Metadata) -> u32 {
    file.permissions().readonly().into()
}

/// With no links in it, and without the `\\?\` that Windows puts before such a path.
fn real(folder: &Path) -> PathBuf {
    folder.canonicalize().unwrap().to_str().unwrap().trim_start_matches(r"\\?\").into()
}

impl Desk {
    pub fn new() -> Desk {
        let temp = TempDir::new().unwrap();
        let [home, root] = ["home", "project"].map(|name| real(temp.path()).join(name));
        [&home, &root].into_iter().for_each(|folder| fs::create_dir(folder).unwrap());
        Desk {
            _temp: temp,
            home,
            root,
            session: RefCell::new("s1".into()),
            turn: Cell::new(0),
            calls: Cell::new(0),
        }
    }

    /// A desk whose project is the small git repository that the shell cases start from.
    pub fn furnished() -> Desk {
        let desk = Desk::new();
        desk.sh(&format!("bash '{}' .", fixture("shell/workspace.sh").display()));
        desk
    }

    /// A program in the project folder, with a clean environment.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        command
            .env("HOME", &self.home)
            .env("AGENT_MIXER_HOME", self.mixer_home())
            .env("TMPDIR", std::env::temp_dir())
            .env("LC_ALL", "C.UTF-8")
            .env("GIT_CONFIG_NOSYSTEM", "1");
        if cfg!(windows) {
            command.env("USERPROFILE", &self.home).env("TMP", real(&std::env::temp_dir()));
            command.envs(std::env::var_os("SystemRoot").map(|folder| ("SystemRoot", folder)));
        }
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "Dev")
                .env(format!("GIT_{role}_EMAIL"), "dev@example.com");
        }
        // rustup's proxies look for their toolchain under HOME.
        let rustup = std::env::var_os("RUSTUP_HOME")
            .map(PathBuf::from)
            .or_else(|| Some(std::env::home_dir()?.join(".rustup")));
        command.envs(rustup.map(|folder| ("RUSTUP_HOME", folder))).env("npm_config_update_notifier", "false");
        command
    }

    pub fn mixer_home(&self) -> PathBuf {
        self.home.join("mixer")
    }

    /// A folder beside the project, which is scratch since both lie in the temp folder.
    pub fn scratch(&self) -> PathBuf {
        let folder = self.home.with_file_name("scratch");
        fs::create_dir_all(&folder).unwrap();
        folder
    }

    /// Runs the binary from a shell in the project.
    pub fn run(&self, arguments: &[&str]) -> Ran {
        feed(self.program(BINARY).args(arguments), b"")
    }

    /// Runs bash in the project, unseen by Mixer. It has to succeed.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        let ran = feed(self.program("bash").args(["-c", script]), b"");
        assert_eq!(ran.code, 0, "{script}: {ran:?}");
        ran.stdout
    }

    /// Writes a file, by its path from the project or an absolute one.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// Everything in the project but `.git`, by its path from there.
    pub fn tree(&self) -> BTreeMap<String, Entry> {
        let (mut tree, mut pending) = (BTreeMap::new(), vec![self.root.clone()]);
        while let Some(folder) = pending.pop() {
            for path in fs::read_dir(folder)
                .unwrap()
                .map(|entry| entry.unwrap().path())
                .filter(|path| !path.ends_with(".git"))
            {
                let entry = match fs::symlink_metadata(&path).unwrap() {
                    link if link.is_symlink() => Entry::Link(fs::read_link(&path).unwrap()),
                    folder if folder.is_dir() => Entry::Folder,
                    file => Entry::File(fs::read(&path).unwrap(), mode(&file)),
                };
                pending.extend((entry == Entry::Folder).then(|| path.clone()));
                tree.insert(path.strip_prefix(&self.root).unwrap().to_string_lossy().into_owned(), entry);
            }
        }
        tree
    }

    /// Runs commands of the grammar on the session, separated by `;`. They have to succeed.
    #[track_caller]
    pub fn dial(&self, commands: &str) -> String {
        let mut printed = String::new();
        for command in commands.split(';').filter(|command| !command.trim().is_empty()) {
            let ran = self.attempt(command);
            assert_eq!(ran.code, 0, "{command}: {ran:?}");
            printed += &ran.stdout;
        }
        printed
    }

    /// Begins a new Claude Code session with these dials, and its first turn.
    #[track_caller]
    pub fn start(&self, dials: &str) -> &Self {
        self.session.replace(format!("s{}", self.turn.get() + 1));
        self.dial(dials);
        self.prompt("Carry on.");
        self
    }

    pub fn board(&self) -> Value {
        self.json("board")
    }

    pub fn used(&self) -> u64 {
        self.board()["lines"]["used"].as_u64().unwrap()
    }

    /// The hook process of a harness, ready to be fed.
    pub fn hook_command(&self, harness: &str) -> Command {
        let mut command = self.program(BINARY);
        command.args(["hook", harness]);
        match harness {
            "claude" => command.env("CLAUDE_PROJECT_DIR", &self.root),
            "gemini" => command.env("GEMINI_PROJECT_DIR", &self.root),
            _ => &mut command,
        };
        command
    }

    /// `fields`, with those that every payload of the session and its turn has.
    pub fn payload(&self, event: &str, fields: Value) -> Value {
        let turn = format!("turn-{}", self.turn.get());
        let transcript = self.home.join(".claude/projects/-project/transcript.jsonl");
        let shared = json!({"hook_event_name": event, "session_id": *self.session.borrow(), "cwd": self.root,
            "transcript_path": transcript, "prompt_id": turn, "turn_id": turn});
        with(shared, fields)
    }

    pub fn hook(&self, harness: &str, event: &str, fields: Value) -> Ran {
        feed(&mut self.hook_command(harness), self.payload(event, fields).to_string().as_bytes())
    }

    /// A recorded payload, moved into this home folder and project.
    pub fn recorded(&self, harness: &str, name: &str) -> Value {
        let text = fs::read_to_string(fixture(&format!("{harness}/payloads/{name}.json"))).unwrap();
        let [root, home] = [&self.root, &self.home].map(|path| path.to_str().unwrap().replace('\\', "/"));
        serde_json::from_str(&text.replace("/home/user/project", &root).replace("/home/user", &home)).unwrap()
    }

    /// Feeds a hook this very payload.
    pub fn send(&self, harness: &str, payload: &Value) -> Ran {
        feed(&mut self.hook_command(harness), payload.to_string().as_bytes())
    }

    pub fn next_turn(&self) {
        self.turn.set(self.turn.get() + 1);
    }

    /// Ends the turn in Claude Code, and returns its receipt.
    pub fn stop(&self) -> String {
        self.hook("claude", "Stop", json!({})).message()
    }

    /// A whole turn, in which the agent runs one command.
    #[track_caller]
    pub fn turn(&self, prompt: &str, command: &str) -> String {
        self.prompt(prompt);
        self.run_bash(command);
        self.stop()
    }

    /// What a command of the grammar prints with `--json`.
    #[track_caller]
    pub fn json(&self, command: &str) -> Value {
        serde_json::from_str(&self.dial(&format!("{command} --json"))).unwrap()
    }

    /// Runs a command of the grammar on the session. It may fail.
    pub fn attempt(&self, command: &str) -> Ran {
        let session = self.session.borrow();
        self.run(&["--session", &session].into_iter().chain(command.split_whitespace()).collect::<Vec<_>>())
    }

    /// The binary, able to write no file past this many KiB, as on a disk that is nearly full.
    pub fn cramped(&self, kibibytes: usize, arguments: &[&str]) -> Command {
        let mut command = self.program("bash");
        let script = format!(r#"ulimit -f {kibibytes}; trap "" XFSZ; exec "$0" "$@""#);
        command.args(["-c", &script, BINARY]).args(arguments).env("CLAUDE_PROJECT_DIR", &self.root);
        command
    }

    /// A prompt typed in Claude Code.
    pub fn prompt(&self, text: &str) -> Ran {
        self.next_turn();
        self.hook("claude", "UserPromptSubmit", json!({"prompt": text}))
    }

    /// The fields of a tool call with an id of its own.
    pub fn call(&self, tool: &str, input: Value) -> Value {
        self.calls.set(self.calls.get() + 1);
        json!({"tool_name": tool, "tool_input": input, "tool_use_id": format!("call-{}", self.calls.get())})
    }

    pub fn write_call(&self, path: impl AsRef<Path>, content: &str) -> Value {
        self.call("Write", json!({"file_path": self.root.join(path), "content": content}))
    }

    pub fn edit_call(&self, path: &str, old: &str, new: &str) -> Value {
        self.call("Edit", json!({"file_path": self.root.join(path), "old_string": old, "new_string": new}))
    }

    pub fn bash_call(&self, command: &str) -> Value {
        self.call("Bash", json!({"command": command}))
    }

    /// Offers a call to Claude Code's hook. Nothing is carried out.
    pub fn before(&self, call: &Value) -> Ran {
        self.hook("claude", "PreToolUse", call.clone())
    }

    pub fn after(&self, call: &Value) -> Ran {
        self.hook("claude", "PostToolUse", call.clone())
    }

    pub fn offer_write(&self, path: impl AsRef<Path>, content: &str) -> Ran {
        self.before(&self.write_call(path, content))
    }

    pub fn offer_bash(&self, command: &str) -> Ran {
        self.before(&self.bash_call(command))
    }

    /// Offers a write, which has to be let through, and carries it out.
    #[track_caller]
    pub fn run_write(&self, path: impl AsRef<Path>, content: &str) {
        let call = self.write_call(&path, content);
        self.before(&call).is("silent");
        self.write(path, content);
        self.after(&call).is_quiet();
    }

    /// Offers a command, which has to be let through, runs it, and returns the reply after it.
    #[track_caller]
    pub fn run_bash(&self, command: &str) -> Ran {
        let call = self.bash_call(command);
        self.before(&call).is("silent");
        let ran = feed(self.program("bash").args(["-c", command]), b"");
        assert!(!ran.stderr.contains("make: command not found"), "this test needs make");
        self.hook("claude", if ran.code == 0 { "PostToolUse" } else { "PostToolUseFailure" }, call)
    }
}
