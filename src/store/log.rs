//! The record of denials, asks, strays and dial changes. It never holds a file's content.

use std::io::Write;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Store, now, read_if_present};
use crate::model::Finding;
use crate::platform::files;
use crate::text::clip;

/// At this size the log becomes the previous log, and the one before that goes.
const LARGEST_LOG: u64 = 512 << 10;

#[derive(Debug, Default, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct LogEntry {
    /// UTC, as RFC 3339.
    pub time: String,
    /// Empty for a change to a settings file from a shell.
    pub session: String,
    /// `deny`, `ask`, `observe`, `stray` or `change`.
    pub decision: String,
    pub tool: String,
    pub target: String,
    pub stage: String,
    pub reason: String,
}

impl LogEntry {
    pub fn of_finding(session: &str, decision: &str, tool: &str, finding: &Finding) -> LogEntry {
        LogEntry {
            time: String::new(),
            session: session.to_owned(),
            decision: decision.to_owned(),
            tool: tool.to_owned(),
            target: finding.target.clone(),
            stage: finding.stage.name().to_owned(),
            reason: finding.reason.clone(),
        }
    }
}

impl Store {
    fn log_files(&self) -> [PathBuf; 2] {
        ["log.1.jsonl", "log.jsonl"].map(|name| self.state_folder.join(name))
    }

    /// A log that cannot be written must not change a verdict, so this reports nothing.
    pub fn log(&self, entry: LogEntry) {
        let [previous, current] = self.log_files();
        let entry = LogEntry {
            time: timestamp(now() / 1000),
            session: entry.session.chars().take(256).collect(),
            tool: clip(&entry.tool, 100),
            target: clip(&entry.target, 400),
            reason: clip(&entry.reason, 600),
            ..entry
        };
        let Ok(line) = serde_json::to_string(&entry) else { return };
        let Ok(mut file) = files::open_making_folder(&current, files::private().read(true).append(true))
        else {
            return;
        };
        let _ = file.write_all(format!("{line}\n").as_bytes());
        let is_full = |size: std::io::Result<std::fs::Metadata>| {
            size.is_ok_and(|metadata| metadata.len() > LARGEST_LOG)
        };
        // Checked again under the lock, so that two hooks do not both rotate.
        if is_full(file.metadata())
            && let Ok(_lock) = self.lock()
            && is_full(current.metadata())
        {
            let _ = std::fs::rename(&current, previous);
        }
    }

    /// The latest `most` entries, oldest first: everyone's, or those that concern one session.
    pub fn recent(&self, session: Option<&str>, most: usize) -> Vec<LogEntry> {
        let texts = self
            .log_files()
            .map(|path| read_if_present(&path, 64 * LARGEST_LOG).ok().flatten().unwrap_or_default());
        let lines = texts.iter().rev().flat_map(|text| text.rsplit(|byte| *byte == b'\n'));
        let entries = lines.filter_map(|line| serde_json::from_slice::<LogEntry>(line).ok());
        let mut recent: Vec<LogEntry> = entries
            .filter(|entry| session.is_none_or(|id| entry.session == id || entry.session.is_empty()))
            .take(most)
            .collect();
        recent.reverse();
        recent
    }
}

/// Seconds since 1970 as RFC 3339, in UTC.
pub fn timestamp(seconds: u64) -> String {
    let is_leap =
        |year: u64| year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
    let mut days = seconds / 86_400;
    let mut year = 1970;
    let mut month = 1;
    while let Some(left) = days.checked_sub(365 + u64::from(is_leap(year))) {
        (days, year) = (left, year + 1);
    }
    for length in [31, 28 + u64::from(is_leap(year)), 31, 30, 31, 30, 31, 31, 30, 31, 30] {
        let Some(left) = days.checked_sub(length) else { break };
        (days, month) = (left, month + 1);
    }
    let hour = seconds / 3600 % 24;
    let minute = seconds / 60 % 60;
    let second = seconds % 60;
    format!("{year}-{month:02}-{:02}T{hour:02}:{minute:02}:{second:02}Z", days + 1)
}

#[test]
fn timestamps_know_leap_days() {
    assert_eq!(timestamp(0), "1970-01-01T00:00:00Z");
    assert_eq!(timestamp(1_709_251_199), "2024-02-29T23:59:59Z");
    assert_eq!(timestamp(1_798_761_599), "2026-12-31T23:59:59Z");
}
