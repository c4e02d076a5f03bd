//! What a script does to files.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::datum::{Datum, Given, OpenFile};
use super::library::Operation;
use super::machine::{BYTES_PER_STEP, CWD, Machine};
use crate::effects::UNKNOWN;
use crate::model::{Certainty, Content};
use crate::platform::paths::is_sink;
use crate::text::{listed, wildcard};

/// Each looks at the disk, which costs as much as this many steps.
const STEPS_PER_PATH: usize = 20;
const LONGEST_PATH: usize = 4096;
/// The named arguments whose meaning is followed. `opener` and `dir_fd` change where a write goes.
const KNOWN_NAMES: &str = "file mode encoding errors newline buffering data path name src dst target exist_ok parents missing_ok ignore_errors";

impl Machine<'_> {
    pub fn operate(&mut self, operation: Operation, given: &Given) -> Datum {
        if given.is_spread
            || given.named.iter().any(|(name, _)| !listed(KNOWN_NAMES, name))
            || given.positional.len() > 6 && operation != Operation::MakePath
        {
            self.lose_sight_of(given.all());
            return self.opaque();
        }
        let argument = |index, names: &str| {
            let named = || names.split(' ').find_map(|name| given.by_name(name));
            given.positional.get(index).or_else(named).cloned().unwrap_or(Datum::Nothing)
        };
        let (first, second) = (argument(0, "file path name src"), argument(1, "dst target data"));
        match operation {
            Operation::Open => {
                let is_plain = is_utf8(given.get(3, "encoding")) && given.get(4, "errors").is_none();
                return self.open(&first, given.get(1, "mode"), given.get(5, "newline"), is_plain);
            }
            Operation::OpenEncoded => return self.open(&first, given.get(1, "mode"), None, false),
            Operation::Read => {
                let (mode, encoding) = self.node_options(&second, "r");
                let is_plain = !matches!(encoding, Datum::Nothing) && is_utf8(Some(&encoding));
                let file = self.open(&first, Some(&mode), Some(&Datum::text("")), is_plain);
                return self.file_method(&file, "read", &Given::default()).unwrap_or(Datum::Unknown);
            }
            Operation::Write | Operation::Append => {
                let (mode, encoding) = self
                    .node_options(&argument(2, ""), if operation == Operation::Write { "w" } else { "a" });
                let file = self.open(&first, Some(&mode), Some(&Datum::text("")), is_utf8(Some(&encoding)));
                self.file_method(&file, "write", &Given::of(vec![second]));
            }
            Operation::Remove | Operation::RemoveTree => {
                let is_recursive = self.is_python()
                    || matches!(self.entry(&second, "recursive"), None | Some(Datum::Truth(true)));
                self.remove(&first, operation == Operation::RemoveTree && is_recursive)
            }
            Operation::Rename | Operation::Move | Operation::Copy => {
                self.transfer(operation, &first, &second)
            }
            Operation::MakeFolder | Operation::MakeFolders => {
                if let Some(path) = self.target(&first) {
                    let real = self.view.locate(&path, true);
                    let is_lenient = matches!(
                        given.by_name("exist_ok").cloned().or_else(|| self.entry(&second, "recursive")),
                        Some(Datum::Truth(true))
                    );
                    let makes_parents = operation == Operation::MakeFolders
                        || given.by_name("parents").is_some()
                        || is_lenient && !self.is_python();
                    let found = self.view.at(&real);
                    let has_place =
                        makes_parents || real.parent().is_some_and(|parent| self.view.is_folder(parent));
                    if !(found == Content::Absent && has_place || found == Content::Folder && is_lenient) {
                        self.view.doubt();
                    }
                    self.view.make_folder(&real);
                }
            }
            Operation::Touch => _ = self.open(&first, Some(&Datum::text("a")), None, true),
            Operation::ChangeFolder => {
                let folder = self.absolute(&first).map(|folder| self.view.locate(&folder, true));
                if !folder.as_ref().is_some_and(|folder| self.view.is_folder(folder)) {
                    self.unknown();
                }
                self.set(CWD, folder.map_or(Datum::Unknown, |folder| Datum::path(&folder)));
            }
            Operation::MakePath => {
                let parts: Option<PathBuf> = given
                    .positional
                    .iter()
                    .map(|part| part.as_path().filter(|part| part.len() <= LONGEST_PATH))
                    .collect();
                return parts.map_or_else(|| self.lose_sight_of(given.all()), |path| Datum::path(&path));
            }
            Operation::ParseXml => {
                self.lose_sight_of(given.all());
                return Datum::Library("tree".into());
            }
            Operation::Require => return self.require(&first),
            Operation::Type if given.positional.len() == 1 => return Datum::Library("a type".into()),
            Operation::Type => return self.opaque(),
        }
        Datum::Nothing
    }

    /// The flag and the encoding, from the last argument of one of Node's file functions.
    fn node_options(&mut self, options: &Datum, usual_flag: &str) -> (Datum, Datum) {
        match options {
            Datum::Nothing | Datum::Plain | Datum::Text(_) => (Datum::text(usual_flag), options.clone()),
            _ => {
                let [flag, encoding] =
                    ["flag", "encoding"].map(|key| self.entry(options, key).unwrap_or(Datum::Unknown));
                (if matches!(flag, Datum::Nothing) { Datum::text(usual_flag) } else { flag }, encoding)
            }
        }
    }

    /// JSON is data. Where no such file is, Node goes on to look for code of that name.
    fn require(&mut self, module: &Datum) -> Datum {
        let Some(name) = module.as_text() else { return self.opaque() };
        if !name.ends_with(".json") || !name.starts_with(['.', '/']) {
            return self.import(name);
        }
        let Some(path) = self.absolute(module) else { return self.opaque() };
        let is_code = |ending| self.view.behind(&path.with_added_extension(ending)) != Content::Absent;
        let real = self.view.locate(&path, true);
        if self.view.is_folder(&real)
            || real.extension().is_none_or(|ending| ending != "json")
            || is_code("js")
            || is_code("node")
        {
            return self.opaque();
        }
        self.reading.opened.push(path);
        self.unknown()
    }

    /// The methods of open files and of paths. `None` for any other.
    pub fn file_method(&mut self, object: &Datum, name: &str, given: &Given) -> Option<Datum> {
        let with_path = |more: &[Datum]| Given {
            positional: [std::slice::from_ref(object), more].concat(),
            named: given.named.clone(),
            is_spread: given.is_spread,
        };
        let text = |text: Option<Rc<str>>| text.map_or(Datum::Unknown, Datum::Text);
        Some(match (object, name, given.in_order()) {
            (Datum::File(file), "read", Some([])) => text(self.read_file(file)),
            (Datum::File(_), "readlines", Some([])) => {
                self.elements(object).map_or(Datum::Unknown, |lines| self.list(lines.to_vec()))
            }
            (Datum::File(file), "write", Some([more])) => self.write_file(file, more),
            (Datum::File(file), "writelines", Some([lines])) => {
                let more = self.join(lines, "").unwrap_or_else(|| self.lose_sight_of([lines]));
                self.write_file(file, &more)
            }
            (Datum::File(file), "close", _) => {
                file.is_closed.set(file.is_closed.get() || !self.is_dead);
                Datum::Nothing
            }
            (Datum::File(_), "truncate", _) => self.lose_sight_of([object]),
            (Datum::File(_) | Datum::Library(_), ..) => return None,
            (_, "open", _) => self.operate(Operation::Open, &with_path(&given.positional)),
            (Datum::Path(_), "read_text" | "read_bytes", _) => {
                let is_plain = name == "read_text"
                    && is_utf8(given.get(0, "encoding"))
                    && given.get(1, "errors").is_none();
                let file = self.open(object, None, given.get(2, "newline"), is_plain && !given.is_spread);
                self.file_method(&file, "read", &Given::default())?
            }
            (_, "write_text" | "write_bytes", _) => {
                let is_plain = name == "write_text" && is_utf8(given.get(1, "encoding")) && !given.is_spread;
                let file = self.open(object, Some(&Datum::text("w")), given.get(3, "newline"), is_plain);
                self.file_method(
                    &file,
                    "write",
                    &Given::of(vec![given.get(0, "data").cloned().unwrap_or(Datum::Unknown)]),
                )?
            }
            (_, "unlink" | "rmdir", _) => self.operate(Operation::Remove, &with_path(&[])),
            (_, "mkdir", _) => self.operate(Operation::MakeFolder, &with_path(&[])),
            (_, "touch", _) => self.operate(Operation::Touch, &with_path(&[])),
            (_, "rename", _) | (Datum::Path(_), "replace", _) => {
                self.operate(Operation::Rename, &with_path(&given.positional));
                Datum::Unknown
            }
            (Datum::Path(_), "joinpath", Some(parts)) => self.operate(Operation::MakePath, &with_path(parts)),
            (Datum::Path(path), "with_name", Some([Datum::Text(name)])) => {
                Datum::path(&Path::new(&**path).with_file_name(&**name))
            }
            (Datum::Path(path), "expanduser", Some([])) => {
                Datum::path(&self.script.home?.join(path.strip_prefix("~/")?))
            }
            (Datum::Path(folder), "glob", Some([Datum::Text(glob)])) => self.glob(folder, glob)?,
            (Datum::Path(folder), "rglob", Some([Datum::Text(glob)])) => {
                self.glob(folder, &format!("**/{glob}"))?
            }
            (Datum::Path(folder), "iterdir", Some([])) => self.glob(folder, "*")?,
            (Datum::Path(_), "is_file" | "is_dir", Some([])) => {
                let path = self.absolute(object).filter(|path| self.swept.contains(path))?;
                let found = self.view.behind(&path);
                Datum::Truth(found != Content::Absent && (found == Content::Folder) == (name == "is_dir"))
            }
            (Datum::Path(_), "resolve", Some([])) => {
                let path = self.absolute(object)?;
                Datum::path(&self.view.locate(&path, true))
            }
            _ => return None,
        })
    }

    /// What `pathlib` finds below a folder. `None` if that cannot be told, or is not worth working out.
    fn glob(&mut self, folder: &str, glob: &str) -> Option<Datum> {
        if !self.script.reads_files
            || self.is_dead
            || glob.contains('[')
            || glob.ends_with("**")
            || glob.split('/').any(|part| ["", ".", ".."].contains(&part))
        {
            return None;
        }
        let top = self.absolute(&Datum::text(folder))?;
        let mut found = vec![PathBuf::new()];
        for part in glob.split('/') {
            let mut deeper = if part == "**" { found.clone() } else { Vec::new() };
            while let Some(inside) = found.pop() {
                let real = self.view.locate(&top.join(&inside), true);
                let names = self.view.names(&real);
                if !self.affords_text((names.len() + 1) * STEPS_PER_PATH * BYTES_PER_STEP) {
                    return None;
                }
                for name in names {
                    if part == "**" && self.view.at(&real.join(&name)) == Content::Folder {
                        found.push(inside.join(&name));
                        deeper.push(inside.join(&name));
                    } else if part != "**" && wildcard(part, name.to_str()?) {
                        deeper.push(inside.join(&name));
                    }
                }
            }
            found = deeper;
        }
        found.sort();
        self.swept.extend(found.iter().map(|inside| top.join(inside)));
        // Their order is the file system's, so what is worked out from them is an estimate.
        self.unknown();
        Some(self.list(found.iter().map(|inside| Datum::path(&Path::new(folder).join(inside))).collect()))
    }

    pub fn absolute(&mut self, path: &Datum) -> Option<PathBuf> {
        let is_path =
            |text: &&str| !text.is_empty() && text.len() <= LONGEST_PATH && !text.contains(['\0', UNKNOWN]);
        let path = Path::new(path.as_path().filter(is_path)?);
        if !self.affords(STEPS_PER_PATH) {
            return None;
        }
        if path.is_absolute() {
            Some(path.to_owned())
        } else {
            Some(Path::new(self.get(CWD).as_path()?).join(path))
        }
    }

    /// The path that is about to be written. `None` if it cannot be told, or the branch is not taken.
    fn target(&mut self, path: &Datum) -> Option<PathBuf> {
        self.reading.writes = true;
        if self.is_dead {
            return None;
        }
        if self.reading.may_fail {
            self.view.doubt();
        }
        // A test that cannot be decided picks some of a glob's files, and to judge all would deny by mistake.
        let path = self
            .absolute(path)
            .filter(|path| self.view.certainty != Certainty::Possible || !self.swept.contains(path));
        self.reading.writes_blindly |= path.is_none();
        path
    }

    fn open(&mut self, path: &Datum, mode: Option<&Datum>, newline: Option<&Datum>, is_plain: bool) -> Datum {
        let mode = mode.map_or(Some("r"), Datum::as_text);
        let writes = mode.is_none_or(|mode| !mode.chars().all(|letter| "rbt".contains(letter)));
        let newline = newline.filter(|newline| !matches!(newline, Datum::Nothing)).map(Datum::as_text);
        let is_plain = is_plain
            && mode.is_some_and(|mode| listed("r rt w wt a at", mode))
            && matches!(newline, None | Some(Some("" | "\n")))
            // There, text that is written gets other line ends.
            && (newline.is_some() || !cfg!(windows));
        let path = if writes { self.target(path) } else { self.absolute(path) };
        let is_unflushed =
            |file: &Rc<OpenFile>| file.path == path && file.is_held.get() && !file.is_closed.get();
        if self.written_files.iter().any(is_unflushed) {
            self.view.doubt();
        }
        let file = Rc::new(OpenFile {
            path,
            writes,
            is_plain,
            keeps_line_ends: newline.is_some(),
            ..OpenFile::default()
        });
        match &file.path {
            Some(path) if writes => {
                let content = match self.view.behind(path) {
                    _ if !is_plain => Content::Unknown,
                    existing
                        if existing != Content::Absent && mode.is_some_and(|mode| mode.starts_with('a')) =>
                    {
                        existing
                    }
                    _ => Content::text(""),
                };
                self.view.create(path, content);
                self.written_files.retain(|file| Rc::strong_count(file) > 1 && !file.is_closed.get());
                self.written_files.push(file.clone());
            }
            Some(path) if !self.is_dead => {
                if self.view.behind(path) == Content::Absent {
                    self.unknown();
                }
                self.reading.opened.push(path.clone());
            }
            _ => _ = self.unknown(),
        }
        Datum::File(file)
    }

    /// All of a file's text, the first time that it is asked for.
    pub fn read_file(&mut self, file: &OpenFile) -> Option<Rc<str>> {
        let text = self.text_of(file);
        if text.is_none() {
            self.unknown();
        }
        text
    }

    fn text_of(&mut self, file: &OpenFile) -> Option<Rc<str>> {
        if self.is_dead || file.is_used.replace(true) || file.is_closed.get() || file.writes || !file.is_plain
        {
            return None;
        }
        let path = file
            .path
            .as_ref()
            .filter(|path| self.script.reads_files && !is_sink(path) && !path.starts_with("/proc"))?;
        let bytes = self.view.text(path).filter(|bytes| self.affords_text(bytes.len()))?;
        let text = std::str::from_utf8(&bytes).ok()?;
        match text.contains('\r') {
            true if !file.keeps_line_ends => Some(text.replace("\r\n", "\n").replace('\r', "\n").into()),
            // Where a line ends then depends on the `newline` that was given.
            true if self.is_python() && text.replace("\r\n", "").contains('\r') => None,
            _ => Some(text.into()),
        }
    }

    fn write_file(&mut self, file: &OpenFile, more: &Datum) -> Datum {
        let more = more
            .as_text()
            .filter(|more| file.is_plain && !more.contains(UNKNOWN) && self.affords_text(more.len()));
        if more.is_none() || !file.writes || file.is_closed.get() {
            self.unknown();
        }
        if let Some(path) = &file.path
            && file.writes
            && !self.is_dead
            && self.affords(STEPS_PER_PATH)
        {
            if self.reading.may_fail {
                self.view.doubt();
            }
            self.view.append(path, more.map(str::as_bytes));
        }
        Datum::Plain
    }

    /// An open file is handed to something that is not followed.
    pub fn lose_track_of(&mut self, file: &OpenFile) {
        file.is_used.set(true);
        if file.writes && !file.is_closed.get() {
            self.write_file(file, &Datum::Unknown);
        }
    }

    fn remove(&mut self, path: &Datum, is_recursive: bool) {
        let Some(real) = self.target(path).map(|path| self.view.locate(&path, false)) else { return };
        let found = self.view.at(&real);
        let is_folder = found == Content::Folder;
        if found == Content::Absent || is_folder != is_recursive {
            self.view.doubt();
        }
        if is_recursive || !is_folder || self.view.names(&real).is_empty() {
            self.view.remove(&real);
        }
    }

    fn transfer(&mut self, operation: Operation, source: &Datum, destination: &Datum) {
        let copies = operation == Operation::Copy;
        let from = if copies { self.absolute(source) } else { self.target(source) };
        let Some(mut to) = self.target(destination) else {
            if let Some(from) = from
                && !copies
                && !self.is_dead
            {
                self.view.put(&self.view.locate(&from, false), Content::Unknown);
            }
            return;
        };
        self.reading.opened.extend(from.clone());
        if self.view.is_folder(&to) {
            // Some of these calls put the file into the folder, and the others fail.
            self.view.doubt();
            match from.as_ref().and_then(|from| from.file_name()) {
                Some(name) if operation != Operation::Rename => to.push(name),
                Some(_) => {}
                None => self.reading.writes_blindly = true,
            }
        }
        let (from, real) = (from.map(|from| self.view.locate(&from, copies)), self.view.locate(&to, copies));
        let content = from.as_ref().map_or(Content::Absent, |from| self.view.at(from));
        let is_file = matches!(content, Content::Text(_) | Content::Unread(_));
        if !is_file
            || from.as_ref() == Some(&real)
            || !real.parent().is_some_and(|folder| self.view.is_folder(folder))
        {
            self.view.doubt();
        }
        match from {
            Some(from) if !copies => self.view.rename(&from, &real),
            _ => self.view.create(&to, if is_file { content } else { Content::Unknown }),
        }
    }
}

fn is_utf8(encoding: Option<&Datum>) -> bool {
    match encoding {
        None | Some(Datum::Nothing) => true,
        Some(name) => name.as_text().is_some_and(|name| listed("utf-8 utf8 UTF-8 UTF8 utf_8", name)),
    }
}
