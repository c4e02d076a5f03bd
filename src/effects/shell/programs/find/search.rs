//! Working out which files a `find` expression reaches.

use std::path::PathBuf;

use super::Term;
use crate::effects::shell::state::Shell;
use crate::effects::shell::value::Arg;
use crate::model::Content;
use crate::text::Glob;
use crate::text::listed;

const MOST_VISITED: usize = 50_000;
const MOST_TERMS: usize = 200;

#[derive(Clone)]
pub struct Found {
    pub spelled: String,
    pub real: PathBuf,
    pub content: Content,
}

/// One file's way through the expression.
pub struct Search<'a> {
    shell: &'a Shell<'a>,
    terms: &'a [Term<'a>],
    globs: &'a [Option<Glob>],
    found: &'a Found,
    at: usize,
    /// The actions reached, by index.
    reached: Vec<usize>,
    pruned: bool,
}

impl Search<'_> {
    /// Each action that is reached, with the file. `None` if a test cannot be worked out.
    pub fn run(shell: &Shell, starts: &[Arg], terms: &[Term]) -> Option<Vec<(usize, Found)>> {
        let depth = |option: &str| {
            terms
                .iter()
                .rfind(|(name, _)| *name == option)
                .map(|(_, value)| value.first()?.known()?.parse::<usize>().ok())
        };
        let (least, most) =
            (depth("-mindepth").unwrap_or(Some(0))?, depth("-maxdepth").unwrap_or(Some(usize::MAX))?);
        let glob = |(name, value): &Term| {
            value.first()?.known().map(|text| {
                Glob::new(&if name.starts_with("-i") { text.to_lowercase() } else { text.to_owned() })
            })
        };
        let globs: Vec<Option<Glob>> = terms.iter().map(glob).collect();
        let has = |names: &str| terms.iter().any(|(name, _)| listed(names, name));
        let mut pending = Vec::new();
        for start in starts.iter().rev() {
            pending.push((
                start.text.clone(),
                shell.view.locate(&shell.path(start)?, start.text.ends_with(['/', '.'])),
                0,
            ));
        }
        // What one deletion empties, the same run may delete too.
        let only_files = terms.iter().any(|(name, value)| *name == "-type" && value == &[Arg::exact("f")]);
        if has("-empty") && has("-delete") && !only_files || terms.len() > MOST_TERMS {
            return None;
        }
        let (mut hits, mut visited) = (Vec::new(), 0);
        while let Some((spelled, real, depth)) = pending.pop() {
            visited += 1;
            let found = Found { content: shell.view.at(&real), spelled, real };
            if found.content == Content::Absent || visited > MOST_VISITED {
                return None;
            }
            let mut search = Search {
                shell,
                terms,
                globs: &globs,
                found: &found,
                at: 0,
                reached: Vec::new(),
                pruned: false,
            };
            if depth >= least && search.any_of(true)? && !has("-print -print0 -delete -exec") {
                search.reached.push(terms.len());
            }
            hits.extend(search.reached.iter().map(|index| (*index, found.clone())));
            if found.content == Content::Folder && depth < most && (!search.pruned || has("-delete -depth")) {
                for name in shell.view.names(&found.real).iter().rev() {
                    pending.push((
                        format!(
                            "{}/{}",
                            found.spelled.strip_suffix('/').unwrap_or(&found.spelled),
                            name.to_str()?
                        ),
                        found.real.join(name),
                        depth + 1,
                    ));
                }
            }
        }
        Some(hits)
    }

    fn next_is(&mut self, names: &str) -> bool {
        let is = self.terms.get(self.at).is_some_and(|(name, _)| listed(names, name));
        self.at += usize::from(is);
        is
    }

    /// With `live` false the terms are only stepped over.
    fn any_of(&mut self, live: bool) -> Option<bool> {
        let mut holds = self.all_of(live)?;
        while self.next_is("-o -or") {
            holds |= self.all_of(live && !holds)?;
        }
        Some(holds)
    }

    fn all_of(&mut self, live: bool) -> Option<bool> {
        let mut holds = true;
        while self.terms.get(self.at).is_some_and(|(name, _)| !listed("-o -or )", name)) {
            self.next_is("-a -and");
            holds &= self.one(live && holds)?;
        }
        Some(holds)
    }

    fn one(&mut self, live: bool) -> Option<bool> {
        if self.next_is("! -not") {
            return Some(!self.one(live)?);
        }
        if self.next_is("(") {
            let holds = self.any_of(live)?;
            return self.next_is(")").then_some(holds);
        }
        let (index, (name, arguments), found) = (self.at, self.terms.get(self.at)?, self.found);
        self.at += 1;
        let matches = |text: &str| {
            Some(self.globs[index].as_ref()?.matches(&if name.starts_with("-i") {
                text.to_lowercase()
            } else {
                text.to_owned()
            }))
        };
        let size = || match &found.content {
            Content::Unread(file) => Some(file.metadata().ok()?.len()),
            Content::Text(text) => Some(text.len() as u64),
            _ => None,
        };
        match *name {
            _ if !live => Some(false),
            "-name" | "-iname" => matches(found.spelled.trim_end_matches('/').rsplit('/').next()?),
            "-path" | "-ipath" | "-wholename" => matches(&found.spelled),
            "-type" => Some(arguments.first()?.known()?.contains(match found.content {
                Content::Folder => 'd',
                Content::Link(_) => 'l',
                _ => 'f',
            })),
            "-empty" if found.content == Content::Folder => {
                Some(self.shell.view.names(&found.real).is_empty())
            }
            "-empty" => Some(!matches!(found.content, Content::Link(_)) && size()? == 0),
            "-size" => has_size(size()?, arguments.first()?.known()?),
            "-maxdepth" | "-mindepth" | "-depth" | "-true" => Some(true),
            "-prune" => {
                self.pruned = true;
                Some(true)
            }
            // A command's status decides what follows it, and is not known.
            "-exec"
                if arguments.last()?.text == ";"
                    && self.terms.get(self.at).is_some_and(|(next, _)| !listed(") -print", next)) =>
            {
                None
            }
            "-print" | "-print0" | "-delete" | "-exec" => {
                self.reached.push(index);
                Some(true)
            }
            _ => None,
        }
    }
}

/// `-size +10k`: sizes are rounded up to the unit.
fn has_size(bytes: u64, wanted: &str) -> Option<bool> {
    let (number, unit) = wanted
        .trim_start_matches(['+', '-'])
        .split_at(wanted.trim_start_matches(['+', '-']).trim_end_matches(char::is_alphabetic).len());
    let unit = [("c", 1), ("", 512), ("k", 1 << 10), ("M", 1 << 20), ("G", 1 << 30)]
        .iter()
        .find(|(name, _)| *name == unit)?
        .1;
    let order = bytes.div_ceil(unit).cmp(&number.parse().ok()?);
    Some(if wanted.starts_with('+') {
        order.is_gt()
    } else if wanted.starts_with('-') {
        order.is_lt()
    } else {
        order.is_eq()
    })
}
