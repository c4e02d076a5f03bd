//! The allow-list. A name that is not here makes the code opaque.
//!
//! A method is allowed by its name alone, on any value that is not known. So no object that an
//! allowed function can return may have a method of a listed name that writes or runs anything.

use std::path::Path;

use super::Runtime;
use crate::effects::view::View;
use crate::model::Content;
use crate::text::listed;

/// Each list is separated by spaces.
pub struct Library {
    /// Names that can be imported, or that hold other names.
    pub modules: &'static str,
    /// Of those, the ones that are there without an import.
    pub preloaded: &'static str,
    /// Functions and values that change nothing, whoever calls them. `x.*` is every member of `x`.
    pure: &'static str,
    /// Functions that neither keep nor change their arguments, and give a plain value.
    pub observers: &'static str,
    /// Functions that are followed, and must be called by name.
    operations: &'static [(&'static str, Operation)],
    pub methods: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    Open,
    OpenEncoded,
    Read,
    Write,
    Append,
    Remove,
    RemoveTree,
    Rename,
    Move,
    Copy,
    MakeFolder,
    MakeFolders,
    Touch,
    ChangeFolder,
    MakePath,
    Require,
    /// Python's `type`, whose result could make another open file.
    Type,
    /// Its result has a `write` that takes a path, which `print` could be made to call.
    ParseXml,
}

use Operation::*;

const PYTHON: Library = Library {
    modules: "sys os os.path io pathlib shutil glob fnmatch json re csv tomllib yaml ast collections itertools functools math \
        statistics string textwrap difflib html unicodedata datetime time base64 binascii hashlib struct zlib gzip codecs copy pprint \
        platform plistlib decimal shlex urllib urllib.parse xml xml.etree xml.etree.ElementTree",
    preloaded: "",
    pure: "abs all any ascii bin bool bytearray bytes chr dict divmod enumerate filter float format frozenset hash hex int iter list map \
        max min next oct ord pow range reversed round set slice sorted str sum tuple zip input exit quit __name__ \
        Exception BaseException SystemExit ValueError KeyError IndexError TypeError AttributeError RuntimeError AssertionError OSError \
        IOError FileNotFoundError PermissionError IsADirectoryError UnicodeDecodeError UnicodeEncodeError UnicodeError StopIteration \
        SyntaxError ImportError ZeroDivisionError \
        sys.argv sys.exit sys.stdin sys.stdout sys.stderr sys.stdout.buffer sys.stdout.buffer.write sys.stdout.reconfigure \
        sys.stdin.reconfigure sys.version sys.version_info sys.platform sys.executable sys.prefix sys.maxsize \
        os.environ os.getenv os.getcwd os.listdir os.scandir os.walk os.stat os.lstat os.readlink os.access os.cpu_count os.sep \
        os.linesep os.name os.urandom os.fspath os.path.join os.path.basename os.path.dirname os.path.split os.path.splitext \
        os.path.exists os.path.isfile os.path.isdir os.path.islink os.path.isabs os.path.getsize os.path.getmtime os.path.abspath \
        os.path.realpath os.path.relpath os.path.normpath os.path.expanduser os.path.expandvars os.path.commonpath \
        pathlib.Path.cwd pathlib.Path.home shutil.which shutil.disk_usage io.StringIO io.BytesIO io.TextIOWrapper \
        glob.glob glob.iglob glob.escape fnmatch.fnmatch fnmatch.filter json.load json.loads json.dump json.dumps json.JSONDecodeError \
        json.JSONDecoder re.compile re.search re.match re.fullmatch re.findall re.finditer re.sub re.subn re.split re.escape re.error \
        re.I re.M re.S re.X re.A re.IGNORECASE re.MULTILINE re.DOTALL re.VERBOSE re.ASCII re.UNICODE \
        csv.reader csv.writer csv.DictReader csv.DictWriter tomllib.load tomllib.loads tomllib.TOMLDecodeError \
        yaml.safe_load yaml.safe_load_all yaml.safe_dump yaml.dump yaml.YAMLError ast.parse ast.dump ast.literal_eval ast.walk \
        ast.unparse ast.FunctionDef ast.AsyncFunctionDef ast.ClassDef ast.Import ast.ImportFrom \
        collections.Counter collections.defaultdict collections.OrderedDict collections.deque itertools.* functools.reduce math.* \
        statistics.mean statistics.median statistics.stdev statistics.pstdev statistics.variance statistics.quantiles \
        string.ascii_letters string.ascii_lowercase string.ascii_uppercase string.digits string.punctuation string.printable \
        textwrap.dedent textwrap.indent textwrap.fill textwrap.wrap textwrap.shorten difflib.unified_diff difflib.ndiff \
        difflib.SequenceMatcher difflib.get_close_matches html.escape html.unescape unicodedata.* datetime.datetime datetime.date \
        datetime.timedelta datetime.timezone datetime.UTC time.time time.sleep time.strftime time.gmtime time.localtime \
        time.perf_counter time.monotonic base64.b64decode base64.b64encode base64.urlsafe_b64decode base64.urlsafe_b64encode \
        binascii.hexlify binascii.unhexlify hashlib.md5 hashlib.sha1 hashlib.sha256 hashlib.sha512 struct.pack struct.unpack \
        struct.unpack_from struct.calcsize zlib.compress zlib.decompress zlib.crc32 gzip.compress gzip.decompress copy.copy \
        copy.deepcopy pprint.pprint pprint.pformat platform.system platform.machine platform.python_version decimal.Decimal \
        plistlib.load plistlib.loads plistlib.dumps \
        shlex.split shlex.quote urllib.parse.quote urllib.parse.unquote urllib.parse.urlparse urllib.parse.urlencode \
        urllib.parse.parse_qs tree.getroot tree.find tree.findall tree.findtext tree.iter xml.etree.ElementTree.fromstring xml.etree.ElementTree.tostring \
        xml.etree.ElementTree.ParseError",
    observers: "print len repr isinstance sys.stdout.write sys.stderr.write",
    operations: &[
        ("open io.open", Open),
        ("codecs.open gzip.open", OpenEncoded),
        ("os.remove os.unlink os.rmdir", Remove),
        ("shutil.rmtree", RemoveTree),
        ("os.rename os.replace", Rename),
        ("shutil.move", Move),
        ("shutil.copy shutil.copy2 shutil.copyfile", Copy),
        ("os.mkdir", MakeFolder),
        ("os.makedirs", MakeFolders),
        ("os.chdir", ChangeFolder),
        ("pathlib.Path", MakePath),
        ("type", Type),
        ("xml.etree.ElementTree.parse", ParseXml),
    ],
    // `replace`, `copy` and `open` are missing since a path has them too. They go by their arguments.
    methods: "capitalize casefold center count decode encode endswith expandtabs find format hex fromhex index isalnum isalpha isascii \
        isdigit islower isnumeric isprintable isspace isupper isidentifier join ljust lower lstrip partition removeprefix removesuffix \
        rfind rindex rjust rpartition rsplit rstrip split splitlines startswith strip title translate maketrans upper zfill \
        append extend insert pop remove reverse sort clear get items keys values setdefault update fromkeys popitem move_to_end add \
        discard union intersection difference symmetric_difference issubset issuperset isdisjoint most_common elements total \
        popleft appendleft bit_length to_bytes from_bytes read readline readlines close flush tell seek buffer getvalue \
        group groups groupdict start end span search match fullmatch findall finditer sub subn pattern \
        name stem suffix suffixes parent parents parts exists is_file is_dir is_symlink is_absolute iterdir glob rglob stat resolve \
        absolute relative_to with_name with_suffix joinpath as_posix expanduser read_text read_bytes path st_size st_mtime st_mode \
        now utcnow today fromtimestamp fromisoformat strptime strftime isoformat timestamp total_seconds astimezone date utc year \
        month day days seconds hexdigest digest writerow writerows writeheader fieldnames raw_decode ratio get_opcodes \
        iter itertext findtext tag attrib text tail body lineno end_lineno colno pos msg args names module major minor \
        scheme netloc hostname query __name__",
};

const JAVASCRIPT: Library = Library {
    modules: "fs path os zlib crypto util assert console process process.stdout process.stderr JSON Object Math Array Buffer",
    preloaded: "fs path os zlib util assert console process JSON Object Math Array Buffer",
    pure: "undefined NaN Infinity String Number Boolean BigInt Date RegExp Map Set Error TypeError RangeError URL URLSearchParams \
        Uint8Array TextDecoder TextEncoder parseInt parseFloat isNaN isFinite encodeURIComponent decodeURIComponent encodeURI decodeURI \
        atob btoa structuredClone JSON.parse JSON.stringify Object.keys Object.values Object.entries Object.fromEntries Object.hasOwn \
        Object.freeze Array.isArray Array.from Math.* Buffer.from Buffer.concat Buffer.byteLength Buffer.alloc Buffer.compare \
        process.argv process.env process.exit process.exitCode process.cwd process.stdin process.version process.versions \
        process.platform process.arch require.resolve fs.existsSync fs.readdirSync fs.statSync fs.lstatSync fs.realpathSync \
        fs.readlinkSync fs.accessSync path.join path.resolve path.basename path.dirname path.extname path.relative path.normalize \
        path.parse path.isAbsolute path.sep os.homedir os.tmpdir os.platform os.arch os.cpus os.totalmem os.EOL zlib.gzipSync \
        zlib.gunzipSync zlib.deflateSync zlib.inflateSync zlib.brotliCompressSync zlib.brotliDecompressSync zlib.constants \
        crypto.createHash crypto.randomUUID crypto.randomBytes util.inspect util.isDeepStrictEqual assert.ok assert.equal \
        assert.strictEqual assert.deepEqual assert.deepStrictEqual assert.match",
    observers: "console.log console.error console.warn console.info console.table console.dir process.stdout.write process.stderr.write",
    operations: &[
        ("fs.readFileSync", Read),
        ("fs.writeFileSync", Write),
        ("fs.appendFileSync", Append),
        ("fs.unlinkSync", Remove),
        ("fs.rmSync fs.rmdirSync", RemoveTree),
        ("fs.renameSync", Rename),
        ("fs.copyFileSync", Copy),
        ("fs.mkdirSync", MakeFolder),
        ("process.chdir", ChangeFolder),
        ("require", Require),
    ],
    methods: "at charAt charCodeAt codePointAt concat endsWith includes indexOf lastIndexOf localeCompare match matchAll normalize padEnd \
        padStart repeat replace replaceAll search slice split startsWith substr substring toLowerCase toUpperCase trim trimEnd trimStart \
        toString toFixed toPrecision toLocaleString fromCharCode fromCodePoint isInteger isFinite isNaN test exec join flat push pop \
        shift unshift splice reverse fill entries keys values get set has add delete clear hasOwnProperty now getTime toISOString \
        isDirectory isFile isSymbolicLink subarray equals readUInt8 readUInt16BE readUInt16LE readUInt32BE readUInt32LE update digest \
        encode decode setEncoding resume map flatMap filter forEach find findIndex findLast findLastIndex some every reduce sort \
        toSorted on once",
};

/// Python's own names for running code and reaching attributes. A variable that may be unset must not hide one.
pub const PYTHON_ESCAPES: &str =
    "exec eval compile open getattr setattr delattr globals locals vars breakpoint help type";
/// JavaScript's ways from any value to the one that compiles code.
pub const JAVASCRIPT_ESCAPES: &str = "constructor prototype __proto__ caller callee arguments call apply bind \
    __defineGetter__ __defineSetter__ __lookupGetter__ __lookupSetter__";
/// JavaScript calls these by itself.
pub const IMPLICIT_METHODS: &str = "toString valueOf toJSON then next return";
/// JavaScript functions that call an argument and keep its result, and the argument's place.
pub const CALLBACKS: [(&str, usize); 2] = [
    ("map flatMap filter forEach find findIndex findLast findLastIndex some every reduce sort toSorted", 0),
    ("on once JSON.parse JSON.stringify Array.from", 1),
];

/// What the allowed modules import in turn, besides names that start with an underscore.
const PYTHON_IMPORTS: &str = "argparse bisect bz2 calendar compression contextlib copyreg dataclasses dis enum fractions gettext grp heapq \
    importlib inspect ipaddress keyword linecache locale lzma ntpath numbers opcode operator pwd pyexpat random reprlib token tokenize \
    types typing warnings weakref annotationlib";
/// Python has these before it looks in any folder.
const PYTHON_STARTS_WITH: &str = "sys os os.path io codecs time";

impl Library {
    pub fn of(language: Runtime) -> &'static Library {
        match language {
            Runtime::Python => &PYTHON,
            Runtime::JavaScript => &JAVASCRIPT,
        }
    }

    pub fn operation(&self, name: &str) -> Option<Operation> {
        self.operations.iter().find(|(names, _)| listed(names, name)).map(|(_, operation)| *operation)
    }

    pub fn is_pure(&self, name: &str) -> bool {
        let is_wildcard = name.split_once('.').is_some_and(|(module, member)| {
            !member.starts_with('_') && !member.contains('.') && listed(self.pure, &format!("{module}.*"))
        });
        listed(self.observers, name) || listed(self.pure, name) || is_wildcard
    }

    pub fn knows(&self, name: &str) -> bool {
        self.operation(name).is_some() || listed(self.modules, name) || self.is_pure(name)
    }
}

/// Whether importing a Python module in this folder could run a file that lies there.
pub fn is_shadowed_in(view: &View, folder: Option<&Path>, module: &str) -> bool {
    if listed(PYTHON_STARTS_WITH, module) {
        return false;
    }
    let Some(folder) = folder.map(|folder| view.locate(folder, true)) else { return true };
    view.names(&folder).iter().any(|entry| {
        let name = entry.to_string_lossy().to_lowercase();
        let stem = name.split('.').next().unwrap_or_default();
        let is_private = stem.starts_with('_') && !stem.starts_with("__");
        if !is_private && !listed(PYTHON.modules, stem) && !listed(PYTHON_IMPORTS, stem) {
            return false;
        }
        let starts = |file| view.behind(&folder.join(entry).join(file)) != Content::Absent;
        [".py", ".pyc", ".so", ".pyd"].iter().any(|ending| name.ends_with(ending))
            || starts("__init__.py")
            || starts("__init__.pyc")
    })
}
