//! Installing into the `hooks` object that Claude Code, Codex, Gemini CLI and Qwen Code all use.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};

use super::jsonc::Document;
use super::probe::PRE_TOOL_USE;
use super::{Problem, Proposal, Site, hook_command, plan};
use crate::harness::Harness;
use crate::harness::hook_entries::{self, HookEntry};

/// Well past the hook's own deadline, so that Mixer and not the harness decides a slow call.
pub const TIMEOUT_SECONDS: u64 = 30;
/// The part of a file that stands for all of it, in a plan's memory of what was empty.
const WHOLE_FILE: &str = "file";

/// Why a harness would refuse a file though it parses, and what to do about it.
pub type Complaint = (String, &'static str);

/// How one harness wants its hooks written.
pub struct HooksFile {
    pub harness: &'static Harness,
    pub user_file: &'static str,
    pub project_file: &'static str,
    pub events: &'static [&'static str],
    /// The handler that runs a command at an event.
    pub handler: fn(&str, &str) -> Value,
    /// Whether the harness replaces `$NAME` anywhere in the file.
    pub expands_variables: bool,
    /// The path and text of the file that makes `/mixer` a command.
    pub command_file: Option<(&'static str, &'static str)>,
    pub objection: fn(&Document) -> Option<Complaint>,
}

/// Where a file has its events.
#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// Under `hooks`.
    Nested,
    /// At the top level. It is edited inside a `hooks` that is never written.
    Bare,
}

impl Layout {
    const BEFORE: &str = "{\"hooks\":";

    fn parse(self, path: &Path, text: &str) -> Result<Document> {
        let document = parse(path, text)?;
        if self == Layout::Nested || !document.value().is_object() {
            return Ok(document);
        }
        let end = if text.contains("\r\n") { "\r\n}" } else { "\n}" };
        parse(path, &format!("{}{text}{end}", Layout::BEFORE))
    }

    fn text(self, document: &Document) -> String {
        let text = document.text();
        match text.strip_prefix(Layout::BEFORE).and_then(|inner| inner.strip_suffix("\n}")) {
            Some(inner) if self == Layout::Bare => inner.strip_suffix('\r').unwrap_or(inner).to_owned(),
            _ => text,
        }
    }
}

impl HooksFile {
    pub fn path(&self, site: &Site) -> PathBuf {
        site.folder.join(if site.is_project { self.project_file } else { self.user_file })
    }

    pub fn settings_json(&self, binary: &str) -> Value {
        let groups =
            |event: &&str| (event.to_string(), json!([{"hooks": [self.handler_for(event, binary)]}]));
        json!({"hooks": self.events.iter().map(groups).collect::<Map<_, _>>()})
    }

    pub fn install(&self, site: &Site, binary: &str, plan: &mut Proposal) -> Result<()> {
        self.put(&self.path(site), Layout::Nested, self.events, binary, plan)?;
        self.command_file
            .map_or(Ok(()), |(name, text)| plan.set_command_file(&site.folder.join(name), Some(text)))
    }

    pub fn uninstall(&self, site: &Site, plan: &mut Proposal) -> Result<()> {
        self.take_out(&self.path(site), Layout::Nested, plan)?;
        self.command_file.map_or(Ok(()), |(name, _)| plan.set_command_file(&site.folder.join(name), None))
    }

    /// Plans to have our entries in one file, at these events and no others.
    pub fn put(
        &self,
        path: &Path,
        layout: Layout,
        events: &[&str],
        binary: &str,
        plan: &mut Proposal,
    ) -> Result<()> {
        if events.is_empty() {
            return self.take_out(path, layout, plan);
        }
        let before = plan::read(path)?;
        let mut document = layout.parse(path, before.as_deref().unwrap_or_default())?;
        self.merge(&mut document, events, binary, path, before.as_deref(), plan)
            .with_context(|| left_alone(path))?;
        if let Some(Problem { what, fix }) = self.refusal(path, &document) {
            plan.notes.push(format!("{what} {fix}"));
        }
        plan.set(path, Some(layout.text(&document)))
    }

    pub fn take_out(&self, path: &Path, layout: Layout, plan: &mut Proposal) -> Result<()> {
        let mut document = layout.parse(path, &plan::read(path)?.unwrap_or_default())?;
        if hook_entries::ours(&document.value()).is_empty() {
            return Ok(());
        }
        remove_entries(&mut document, |_| true, path, plan).with_context(|| left_alone(path))?;
        if layout == Layout::Bare {
            return plan.set(path, Some(layout.text(&document)));
        }
        prune(&mut document, &["hooks"], path, plan)?;
        plan.set(path, what_is_left(document, path, plan)?)
    }

    pub fn refusal(&self, path: &Path, document: &Document) -> Option<Problem> {
        let (cause, fix) = (self.objection)(document)?;
        let what = format!("{} cannot read {}, because {cause}.", self.harness.title, path.display());
        Some(Problem { what, fix: fix.to_owned() })
    }

    fn handler_for(&self, event: &str, binary: &str) -> Value {
        (self.handler)(event, &hook_command::spelled(binary, self.harness.host.name, self.expands_variables))
    }

    fn merge(
        &self,
        document: &mut Document,
        events: &[&str],
        binary: &str,
        path: &Path,
        before: Option<&str>,
        plan: &mut Proposal,
    ) -> Result<()> {
        document.expect(&[], '{')?;
        document.expect(&["hooks"], '{')?;
        let mut containers = vec![vec![], vec!["hooks"]];
        for event in events {
            document.expect(&["hooks", event], '[')?;
            containers.push(vec!["hooks", event]);
        }
        for container in containers {
            if let Some(text) = document.if_empty(&container) {
                plan.remember_empty(path, &container.join("/"), text);
            }
        }
        if document.start()?
            && let Some(before) = before
        {
            plan.remember_empty(path, WHOLE_FILE, before);
        }
        if document.value().get("hooks").is_none() {
            document.append(&[], Some("hooks"), &json!({}))?;
        }
        let mut kept = Vec::new();
        for event in events {
            kept.push((*event, put(document, event, self.handler_for(event, binary))?));
        }
        remove_entries(document, |entry| !kept.contains(&(entry.event, entry.place)), path, plan)
    }
}

/// A handler as Claude Code and Codex take it. A tool call is blocked if it cannot run.
pub fn blocking_handler(event: &str, command: &str, timeout_seconds: u64) -> Value {
    let mut handler = json!({"type": "command", "command": command, "timeout": timeout_seconds});
    // On the prompt hook this would lock the person out when the binary is gone.
    if event == PRE_TOOL_USE.event {
        handler["onFailure"] = "block".into();
    }
    handler
}

pub fn objection_to_bom(document: &Document) -> Option<Complaint> {
    document.has_bom().then(|| ("it starts with a BOM".to_owned(), "Save it as UTF-8 without a BOM."))
}

pub fn objection_to_comments(document: &Document) -> Option<Complaint> {
    Some((format!("line {} has a comment", document.first_comment()?), "Remove the comments."))
}

pub fn parse(path: &Path, text: &str) -> Result<Document> {
    Document::parse(text).with_context(|| format!("{} is not valid JSON", path.display()))
}

fn left_alone(path: &Path) -> String {
    format!("cannot change {}", path.display())
}

/// Makes sure that `handler` sees all of an event, and returns its place.
///
/// An entry of ours is updated where it stands, and a new one goes last: Codex's trust in the
/// person's other hooks goes by their places.
fn put(document: &mut Document, event: &str, handler: Value) -> Result<(usize, usize)> {
    let settings = document.value();
    let groups = &settings["hooks"][event];
    let is_alone =
        |entry: &HookEntry| groups[entry.place.0]["hooks"].as_array().is_some_and(|all| all.len() == 1);
    let sees_all =
        |entry: &HookEntry| entry.matcher.as_str().is_none_or(|matcher| matcher.is_empty() || matcher == "*");
    let mut entries = hook_entries::ours(&settings).into_iter();
    let group = json!({"hooks": [handler]});
    let Some(entry) = entries.find(|entry| entry.event == event && (is_alone(entry) || sees_all(entry)))
    else {
        match groups.as_array() {
            Some(_) => document.append(&["hooks", event], None, &group)?,
            None => document.append(&["hooks"], Some(event), &json!([group]))?,
        }
        return Ok((groups.as_array().map_or(0, Vec::len), 0));
    };
    let group_index = entry.place.0.to_string();
    let index = entry.place.1.to_string();
    if !sees_all(&entry) {
        document.replace(&["hooks", event, &group_index], &group)?;
    } else if *entry.handler != handler {
        document.replace(&["hooks", event, &group_index, "hooks", &index], &handler)?;
    }
    Ok(entry.place)
}

fn remove_entries(
    document: &mut Document,
    unwanted: impl Fn(&HookEntry) -> bool,
    path: &Path,
    plan: &Proposal,
) -> Result<()> {
    let settings = document.value();
    // From the last, so that the places of those to come stay true.
    for entry in hook_entries::ours(&settings).into_iter().rev().filter(unwanted) {
        let group_index = entry.place.0.to_string();
        let index = entry.place.1.to_string();
        let handler = ["hooks", entry.event, &group_index, "hooks", &index];
        document.remove(&handler)?;
        if document.if_empty(&handler[..4]).is_some() {
            document.remove(&handler[..3])?;
            prune(document, &handler[..2], path, plan)?;
        }
    }
    Ok(())
}

/// Removes a container that is now empty, or puts it back as it was if the install found it so.
fn prune(document: &mut Document, container: &[&str], path: &Path, plan: &Proposal) -> Result<()> {
    match (document.if_empty(container), plan.was_empty(path, &container.join("/"))) {
        (None, _) => Ok(()),
        (Some(_), Some(text)) => document.respell(container, text),
        (Some(_), None) => document.remove(container),
    }
}

/// The file's text without our entries. `None` if they were all that it held.
fn what_is_left(mut document: Document, path: &Path, plan: &Proposal) -> Result<Option<String>> {
    if document.if_empty(&[]).is_none() {
        return Ok(Some(document.text()));
    }
    document.respell(&[], plan.was_empty(path, "").unwrap_or("{}"))?;
    let text = document.text();
    let around = match plan.was_empty(path, "") {
        Some(_) => None,
        None => text.trim_end().strip_suffix("{}").map(str::trim),
    };
    Ok(match (around, plan.was_empty(path, WHOLE_FILE)) {
        (Some(around), Some(blank)) if around == blank.trim() => Some(blank.to_owned()),
        (Some(""), _) if !path.is_symlink() => None,
        _ => Some(text),
    })
}
