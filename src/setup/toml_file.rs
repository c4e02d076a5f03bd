//! Installing into a `[[hooks]]` list. Entries go in and out as text, so every other byte stays.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use super::probe::{self, ShellCall};
use super::{Checkup, Proposal, Site, hook_command, hooks_checks, plan};
use crate::harness::toml_hooks::{self, Hook, HookList};

/// An entry's keys and values, in the order in which they are written.
pub type Entry = Vec<(&'static str, Value)>;

pub struct TomlFile {
    pub name: &'static str,
    pub events: &'static [&'static str],
    /// The entry that runs a command at an event.
    pub entry: fn(&str, &str) -> Entry,
    pub shell_call: ShellCall,
}

impl TomlFile {
    pub fn path(&self, site: &Site) -> PathBuf {
        site.folder.join(self.name)
    }

    pub fn install(&self, site: &Site, binary: &str, plan: &mut Proposal) -> Result<()> {
        let path = self.path(site);
        let before = plan::read(&path)?;
        if before.as_deref() == Some("") {
            plan.remember_empty(&path, "", "");
        }
        let text = before.unwrap_or_default();
        let command = hook_command::spelled(binary, site.harness.host.name, false);
        let entries: Vec<Entry> = self.events.iter().map(|event| (self.entry)(event, &command)).collect();
        let ours: Vec<Hook> = parse(&path, &text)?.hooks.into_iter().filter(Hook::is_ours).collect();
        if ours.len() == entries.len()
            && ours.iter().zip(&entries).all(|(hook, entry)| is_written_as(hook, entry))
        {
            return Ok(());
        }
        let text = with_entries(&path, without_ours(&path, text)?, &entries)?;
        toml_hooks::parse(&text)
            .with_context(|| format!("cannot change {}: its `hooks` is not a list", path.display()))?;
        plan.set(&path, Some(text))
    }

    pub fn uninstall(&self, site: &Site, plan: &mut Proposal) -> Result<()> {
        let path = self.path(site);
        let before = plan::read(&path)?.unwrap_or_default();
        let text = without_ours(&path, before.clone())?;
        if text == before {
            return Ok(());
        }
        let is_needless = text.is_empty() && plan.was_empty(&path, "").is_none() && !path.is_symlink();
        plan.set(&path, (!is_needless).then_some(text))
    }

    /// Checks that a site's install, if it has one, can be read, is current and works. Returns all of its hooks.
    pub fn examine(&self, site: &Site, checkup: &mut Checkup) -> Vec<Hook> {
        let path = self.path(site);
        let hooks = match plan::read(&path).and_then(|text| parse(&path, &text.unwrap_or_default())) {
            Ok(list) => list.hooks,
            Err(error) => {
                checkup.problem(format!("{error:#}."), "Mend that file.");
                return Vec::new();
            }
        };
        let Some(hook) = hooks.iter().find(|hook| hook.is_ours()) else { return Vec::new() };
        checkup.found_install(&path);
        let install = |site: &Site, binary: &str, plan: &mut Proposal| self.install(site, binary, plan);
        if let Some(program) =
            hooks_checks::examine_command(hook.text("command"), &path, site, install, checkup)
        {
            probe::prove(site, &program, &self.shell_call, checkup);
        }
        hooks
    }
}

fn parse(path: &Path, text: &str) -> Result<HookList> {
    toml_hooks::parse(text).with_context(|| format!("{} is not valid TOML", path.display()))
}

fn is_written_as(hook: &Hook, entry: &Entry) -> bool {
    hook.fields.len() == entry.len() && entry.iter().all(|(key, value)| hook.fields.get(*key) == Some(value))
}

fn with_entries(path: &Path, mut text: String, entries: &[Entry]) -> Result<String> {
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    // JSON spells these values as TOML does.
    let pairs =
        |entry: &Entry| entry.iter().map(|(key, value)| format!("{key} = {value}")).collect::<Vec<_>>();
    if let Some(start) = parse(path, &text)?.inline_start {
        let items: String =
            entries.iter().map(|entry| format!("{{ {} }}, ", pairs(entry).join(", "))).collect();
        text.insert_str(start, &items);
        return Ok(text);
    }
    for entry in entries {
        let gap = if text.is_empty() { "" } else { newline };
        text += &format!("{gap}[[hooks]]{newline}{}{newline}", pairs(entry).join(newline));
    }
    Ok(text)
}

fn without_ours(path: &Path, mut text: String) -> Result<String> {
    let list = parse(path, &text)?;
    for hook in list.hooks.into_iter().rev().filter(Hook::is_ours) {
        let span = if list.inline_start.is_some() {
            with_comma(&text, hook.span)
        } else {
            with_gap(&text, hook.span)
        };
        text.replace_range(span, "");
    }
    toml_hooks::parse(&text)
        .with_context(|| format!("cannot take the entries out of {}; delete them by hand", path.display()))?;
    Ok(text)
}

fn with_comma(text: &str, span: Range<usize>) -> Range<usize> {
    match text[span.end..].trim_start().strip_prefix(',') {
        Some(rest) => span.start..text.len() - rest.strip_prefix(' ').unwrap_or(rest).len(),
        None => span,
    }
}

/// A table's lines, and the line break that the install put before them.
fn with_gap(text: &str, span: Range<usize>) -> Range<usize> {
    let end = text[span.end..].find('\n').map_or(text.len(), |index| span.end + index + 1);
    let above = &text[..span.start];
    let newline = if text[span.clone()].contains("\r\n") { "\r\n" } else { "\n" };
    match above.strip_suffix(newline) {
        // Otherwise the line above would be joined to the one below.
        Some(rest) if rest.ends_with('\n') || end == text.len() => rest.len()..end,
        _ => span.start..end,
    }
}
