//! The exact forms in which a program that can do much only answers a question.

use super::runners;
use crate::effects::shell::state::Shell;
use crate::effects::shell::value::{Arg, Stream};
use crate::text::listed;

/// Programs, their forms, and the options that may stand anywhere in one. An option with `=` takes a value.
///
/// Forms are separated by commas. `_` is an operand, a last `…` any number of them, and `@` a known runner.
type Row = (&'static str, &'static str, &'static str);

const QUESTIONS: &[Row] = &[
    // In other programs, such as lerna, `version` makes one, or is a file's name.
    (
        "asdf bazel bd brew buf bundle cargo-nextest conda direnv docker entire fly flyctl gcloud golangci-lint goreleaser hatch helm \
            hugo jj k9s kind kubectl kustomize minikube mise npm oh-my-posh openssl packer pip podman poetry pulumi rclone ruff \
            rustup sqlc terraform tofu uv vault workmux zig",
        "version,help …",
        "--short --client --json -json",
    ),
    ("npx bunx pnpx pnpm yarn", "@ --version,exec @ --version", "--no-install"),
    (
        "mise",
        "tasks,task,settings,config,config ls,plugins,plugins ls,doctor,bin-paths,outdated,ls-remote _",
        "--json -J --all",
    ),
    (
        "asdf pyenv rbenv nodenv fnm nvm",
        "current …,list …,ls,versions,version,which _,where …,root,prefix",
        "--bare",
    ),
    ("nvm", "use,use _", "--silent --lts"),
    ("conda mamba micromamba", "activate,activate _,deactivate", ""),
    ("brew", "--prefix …,--cellar …,--repository …,--repo …,--cache …,--caskroom …,leaves,tap", ""),
    ("cargo rustc", "-V,-Vv,-vV", ""),
    ("fish", "-n …,--no-execute …", "-N --no-config"),
    ("ruby", "-c _,-wc _,-cw _", ""),
    ("php", "-l _", ""),
    ("ssh", "-G _,-Q _", "-p= -l= -T"),
    ("ssh-add", "-l,-L", "-E="),
    ("print", "…", "-- -r -l -n -rl -rn"),
    (
        "ffprobe",
        "…",
        "-v= -loglevel= -hide_banner -i= -of= -print_format= -select_streams= -show_entries= -show_format -show_streams -show_chapters \
            -count_frames -pretty",
    ),
    ("supabase", "status,migration list,projects list,functions list", "-o= --output= --local"),
    ("colima minikube tailscale", "status", "--json"),
    ("plutil", "-lint …,-p …,-type …,-extract _ raw …,-extract _ _ -o - _,-convert _ -o - _", "-s -r -n"),
    ("sips", "…", "-g= --getProperty= -1 --oneLine"),
    ("xcode-select", "-p,--print-path,-print-path,-v", ""),
    (
        "xcrun",
        "-f _,--find _,--show-sdk-path,--show-sdk-version,--show-sdk-platform-path,simctl list …",
        "--sdk= -j --json",
    ),
    ("xcodebuild", "-version,-showsdks", "-json"),
    ("mdls mdfind", "…", "-name= -raw -onlyin= -count -0"),
    ("otool", "-L …,-l …,-h …,-D …", "-v"),
    ("lipo", "-info …,-archs _", ""),
    ("codesign", "-d …,-dv …,-dvv …,-dvvv …,--display …,--verify …", "-v --verbose --deep --strict"),
    ("xattr", "_,-l …,-p …", ""),
    ("sysctl system_profiler vm_stat", "…", "-n -a -json -xml -detailLevel="),
    ("scutil", "--get _,--dns,--proxy", ""),
    ("pmset", "-g,-g _", ""),
];

/// These print what `eval` needs to put a version manager's tools on the PATH.
const ACTIVATIONS: &[Row] = &[
    ("mise", "activate,activate _,env,hook-env", "--shims -q --quiet -s= --shell="),
    ("pyenv rbenv nodenv", "init -,init - _,init --path", "--no-rehash"),
    ("fnm", "env", "--use-on-cd --shell="),
    ("brew", "shellenv,shellenv _", ""),
    ("conda mamba micromamba", "shell.bash hook,shell.zsh hook,shell hook", "-s= --shell="),
];
/// Stands in for what one of those prints.
pub const ACTIVATION: &str = ": activation";

/// What the command prints, if it has one of the forms.
pub fn answer(shell: &mut Shell, name: &str, words: &[Arg]) -> Option<Stream> {
    let fits = |row: &Row| row.0.contains(name) && listed(row.0, name) && has_form(shell, row, words);
    if ACTIVATIONS.iter().any(fits) {
        shell.view.doubt();
        return Some(Stream::Known(ACTIVATION.into()));
    }
    QUESTIONS.iter().find(|row| fits(row))?;
    shell.open_all(words);
    Some(Stream::ANY)
}

fn has_form(shell: &Shell, (_, forms, options): &Row, words: &[Arg]) -> bool {
    // `sysctl a=b` sets a value.
    let is_operand =
        |word: &Arg| !word.text.starts_with('-') && !word.text.contains('=') && !shell.may_be_option(word);
    let mut rest: Vec<&Arg> = Vec::new();
    let mut words = words.iter();
    while let Some(word) = words.next() {
        if listed(options, &format!("{}=", word.text)) {
            rest.extend(words.next().filter(|value| value.splits));
        } else if !listed(options, &word.text) {
            rest.push(word);
        }
    }
    forms.split(',').any(|form| {
        let mut rest = rest.iter().copied();
        let matches = form.split(' ').all(|wanted| match wanted {
            "…" => rest.all(is_operand),
            "_" => rest.next().is_some_and(|word| is_operand(word) && !word.splits),
            "@" => rest.next().is_some_and(|word| runners::is_checker(&word.text)),
            _ => rest.next().is_some_and(|word| word.text == wanted),
        });
        matches && rest.next().is_none()
    })
}
