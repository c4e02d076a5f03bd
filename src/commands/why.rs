//! The `why` command shows which turn wrote each line. As JSON it is a released interface.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use anyhow::{Context as _, Result, bail};
use serde::Serialize;

use super::history::{History, quoted_prompt, title};
use super::turns::table;
use super::{BadValue, Listing};
use crate::context::Caller;
use crate::dials::selector;
use crate::journal::why;
use crate::model::{LARGEST_FILE, Turn};
use crate::platform::{files, paths};
use crate::text::lines;
use crate::text::{clip, counted};

/// This is a run of lines with one author, counted from 1.
#[derive(Serialize)]
struct Run {
    from: usize,
    to: usize,
    turn: Option<u64>,
    prompt: Option<String>,
}

/// `word` is `PATH`, `PATH:LINE` or `PATH:FIRST-LAST`.
pub fn why(caller: &Caller, word: &str) -> Result<Listing> {
    let history = History::here(caller)?;
    let (path, asked) = locate(&history, word)?;
    let name = clip(&history.context.name(&path), 200);
    let text = files::read_regular(&path, LARGEST_FILE).with_context(|| format!("cannot read {name}"))?;
    if lines::is_binary(&text) {
        bail!(
            "{name} is binary, and has no lines. `{} turns {name}` lists the turns that changed it.",
            history.spelling
        );
    }
    let count = lines::count(&text) as usize;
    let (first, last) = asked.unwrap_or((1, count));
    if asked.is_some() && (first == 0 || first > last || last > count) {
        let has = counted(count as u64, "line");
        return Err(BadValue(format!("`{}` is not in {name}, which has {has}.", clip(word, 200))).into());
    }
    let authors = why::authors(&history.turns, &path, text, first - 1..last, &history.texts)?;

    let numbers: BTreeSet<u64> = authors.iter().flatten().copied().collect();
    let turns = history.all(|turn| numbers.contains(&turn.number))?;
    let turns: HashMap<u64, Turn> = turns.into_iter().map(|turn| (turn.number, turn)).collect();
    let mut runs: Vec<Run> = Vec::new();
    for lines in authors.chunk_by(|one, next| one == next) {
        let from = runs.last().map_or(first, |run| run.to + 1);
        let prompt = lines[0].and_then(|number| turns.get(&number)).map(|turn| turn.prompt.clone());
        runs.push(Run { from, to: from + lines.len() - 1, turn: lines[0], prompt });
    }
    let author = |run: &Run| run.turn.and_then(|number| turns.get(&number));
    let cells = |run: &Run| {
        let place =
            if run.from == run.to { run.from.to_string() } else { format!("{}-{}", run.from, run.to) };
        let turn = author(run).map_or("no turn".to_owned(), |turn| format!("turn {}", turn.number));
        vec![place, turn, author(run).map(quoted_prompt).unwrap_or_default().trim_start().to_owned()]
    };
    let place =
        if first == last { format!("{name}:{first}") } else { format!("lines {first}-{last} of {name}") };
    let (rows, summary) = match &runs[..] {
        [] => (Vec::new(), format!("{name} is empty.")),
        [run] if let Some(turn) = author(run) => {
            let shows = format!("`{} diff {}` shows it", history.spelling, turn.number);
            (Vec::new(), format!("{} wrote {place} · {shows}", title(turn)))
        }
        [_] => (Vec::new(), format!("no turn on record wrote {place}.")),
        _ => {
            let written = authors.iter().flatten().count();
            let turns = counted(numbers.len() as u64, "turn");
            (table(runs.iter().map(cells).collect()), format!("{turns} wrote {written} of {place}."))
        }
    };
    Listing::new(rows, summary, &runs)
}

/// Returns the file, and the first and last line if the word names them.
fn locate(history: &History, word: &str) -> Result<(PathBuf, Option<(usize, usize)>)> {
    let find = |name| {
        history.meanings(name).into_iter().find(|path| path.exists()).map(|path| paths::resolve(&path))
    };
    if let Some(path) = find(word) {
        return Ok((path, None));
    }
    let with_lines = selector::with_lines(word);
    if let Some((name, first, last)) = with_lines
        && let Some(path) = find(name)
    {
        return Ok((path, Some((first, last))));
    }
    let name = clip(with_lines.map_or(word, |(name, ..)| name), 200);
    bail!(
        "there is no file {name}. If there was one, `{} turns {name}` lists the turns that changed it.",
        history.spelling
    )
}
