//! The verbs with which programs that can do much only answer a question.

use crate::effects::shell::options::{self, Syntax};
use crate::effects::shell::state::Shell;
use crate::effects::shell::value::{Arg, Shape, Stream};
use crate::model::Content;
use crate::text::listed;

struct Queries {
    names: &'static str,
    /// Options that take a value, as far as they may stand before a verb.
    valued: &'static str,
    /// Phrases, separated by commas.
    verbs: &'static str,
    /// Options with which a query writes or runs something.
    risky: &'static str,
    /// The same, where they stand before the verb.
    risky_first: &'static str,
    /// What the answer is made of.
    prints: Shape,
}

const QUERIES: Queries =
    Queries { names: "", valued: "", verbs: "", risky: "", risky_first: "", prints: Shape::Any };

const TABLE: &[Queries] = &[
    Queries {
        names: "docker podman",
        valued: "-H --host -c --context -l --log-level --tlscacert --tlscert --tlskey -f --file -p --project-name --profile --env-file \
            --project-directory --ansi --progress --parallel",
        verbs: "ps,images,logs,inspect,info,version,top,port,stats,history,diff,container ls,container inspect,container logs,image ls,\
            image inspect,image history,volume ls,volume inspect,network ls,network inspect,context ls,context show,system df,\
            system info,manifest inspect,compose ps,compose logs,compose config,compose ls,compose images,compose top,compose version",
        risky: "-o --output --config --lock-image-digests --runtime --conmon --cpu-profile --memory-profile",
        ..QUERIES
    },
    Queries {
        names: "docker-compose",
        valued: "-f --file -p --project-name --profile --env-file --project-directory --ansi --progress --parallel --log-level",
        verbs: "ps,logs,config,ls,images,top,version",
        risky: "-o --output --lock-image-digests",
        ..QUERIES
    },
    Queries {
        names: "kubectl",
        valued: "-n --namespace --context --cluster --user --username --password --token --as --as-group --as-uid -s --server -v --v \
            --request-timeout --certificate-authority --client-certificate --client-key --tls-server-name",
        verbs: "get,describe,logs,top,explain,version,events,api-resources,api-versions,auth can-i,auth whoami,config view,\
            config current-context,config get-contexts,rollout status,rollout history",
        risky: "--kubeconfig --cache-dir --profile --profile-output --log-file --log-dir",
        ..QUERIES
    },
    Queries {
        names: "helm",
        valued: "-n --namespace --kube-context",
        verbs: "list,ls,status,history,get,version",
        risky: "--kubeconfig",
        ..QUERIES
    },
    Queries {
        names: "go",
        valued: "-C",
        verbs: "env,list",
        risky: "-w -u -mod -modfile -toolexec -export -compiled",
        prints: Shape::Names,
        ..QUERIES
    },
    Queries {
        names: "go",
        valued: "-C",
        verbs: "doc,version,help,mod graph,mod why",
        risky: "-http -mod -modfile",
        ..QUERIES
    },
    Queries {
        names: "cargo",
        valued: "--color --manifest-path -C",
        verbs: "tree,metadata,info,search,pkgid,version,locate-project,verify-project,read-manifest",
        risky: "--config -Z --lockfile-path",
        ..QUERIES
    },
    Queries { names: "rustup", verbs: "show,which,toolchain list,target list,component list", ..QUERIES },
    Queries {
        names: "tmux",
        valued: "-L -S -T",
        verbs: "ls,list-sessions,list-windows,lsw,list-panes,lsp,list-clients,list-buffers,list-keys,has-session,has,capture-pane,\
            capturep,display-message,display,show-options,show,show-environment,show-buffer",
        risky: "-I",
        risky_first: "-f -c -C -D -v",
        ..QUERIES
    },
    Queries {
        names: "mise",
        valued: "-C --cd",
        verbs: "ls,list,current,which,where,version,registry,settings get,tasks ls,task ls,task info,tasks info",
        ..QUERIES
    },
    Queries { names: "brew", verbs: "list,ls,info,deps,config,services list", risky: "--github", ..QUERIES },
    Queries {
        names: "systemctl",
        valued: "-H --host -M --machine -t --type --state -p --property -P -n --lines -o --output -s --signal --root",
        verbs: "status,show,cat,is-active,is-enabled,is-failed,list-units,list-timers",
        ..QUERIES
    },
    Queries { names: "launchctl", verbs: "list,print", ..QUERIES },
    Queries { names: "hdiutil diskutil", verbs: "info,list", ..QUERIES },
    Queries { names: "defaults", verbs: "read,read-type", ..QUERIES },
    Queries {
        names: "bd",
        verbs: "show,list,ready,blocked,search,stats",
        risky: "--db --profile",
        ..QUERIES
    },
    Queries { names: "workmux", verbs: "list,ls,status,capture,path", ..QUERIES },
    Queries { names: "entire", verbs: "status", ..QUERIES },
];

impl Queries {
    fn is_asked_by(&self, name: &str, words: &[Arg]) -> bool {
        let syntax = Syntax { valued: &[self.valued], exact: true, ..Syntax::default() };
        let parsed = options::parse(words, syntax);
        let before_verb = options::parse(words, Syntax { leading: true, ..syntax });
        // Go takes a long option with one dash or two, and the others take clusters of short ones.
        let is_risky_to_go = |word: &Arg| {
            listed(self.risky, &word.text.split('=').next().unwrap_or_default().replace("--", "-"))
        };
        let has_risky =
            if name == "go" { words.iter().any(is_risky_to_go) } else { parsed.has_exactly(self.risky) };
        parsed.after(self.verbs).is_some() && !has_risky && !before_verb.has_exactly(self.risky_first)
    }
}

pub fn knows(name: &str) -> bool {
    TABLE.iter().any(|row| listed(row.names, name))
}

/// What the command prints, if it is a query.
pub fn answer(shell: &mut Shell, name: &str, words: &[Arg]) -> Option<Stream> {
    if name == "sqlite3" {
        return only_selects(shell, words).then_some(Stream::ANY);
    }
    if let Some(answer) = super::forms::answer(shell, name, words) {
        return Some(answer);
    }
    let mut rows = TABLE.iter().filter(|row| row.names.contains(name) && listed(row.names, name));
    let row = rows.find(|row| row.is_asked_by(name, words))?;
    if name == "cargo" && may_write_lockfile(shell, words) {
        shell.opaque("cargo with no Cargo.lock");
    }
    // tmux takes more commands after a semicolon, and runs those in a format.
    let holds_command = |word: &Arg| {
        name == "tmux" && (word.known().is_none() || word.text.ends_with(';') || word.text.contains("#("))
    };
    let is_open = |word: &Arg| !row.risky.is_empty() && shell.may_be_option(word);
    let has_format = words.iter().any(|word| word.text.starts_with("-f") || word.text.starts_with("-json"));
    let shape = if has_format || words.len() < 2 { Shape::Any } else { row.prints };
    (!words.iter().any(|word| holds_command(word) || is_open(word))).then_some(Stream::Unknown(shape))
}

/// `cargo tree` and `cargo metadata` resolve the dependencies, and write a lockfile that is missing.
fn may_write_lockfile(shell: &Shell, words: &[Arg]) -> bool {
    let parsed = options::parse(words, Syntax { valued: &["--color --manifest-path"], ..Syntax::default() });
    if !listed("tree metadata", parsed.word(0)) || parsed.has_exactly("--locked --frozen --no-deps") {
        return false;
    }
    let Some(start) = shell.path(parsed.value("--manifest-path").unwrap_or(&Arg::exact("."))) else {
        return true;
    };
    let has = |name| start.ancestors().any(|folder| shell.view.behind(&folder.join(name)) != Content::Absent);
    has("Cargo.toml") && !has("Cargo.lock")
}

/// On a database that is there, since sqlite3 makes one that is not.
fn only_selects(shell: &mut Shell, words: &[Arg]) -> bool {
    const LOOKS: &str =
        "-readonly -header -noheader -column -json -csv -line -list -table -box -markdown -batch";
    const WRITES: [&str; 4] = ["writefile", "edit", "load_extension", "fts3_tokenizer"];
    let operands: Vec<&Arg> = words.iter().filter(|word| !listed(LOOKS, &word.text)).collect();
    let [database, statements @ ..] = &operands[..] else { return false };
    let is_query = |statement: &&Arg| {
        let text = statement.known().unwrap_or_default().to_lowercase();
        let starts_well = |one: &str| one.split_whitespace().next().is_none_or(|first| first == "select");
        let is_listing = !text.contains('\n')
            && text.split(' ').next().is_some_and(|first| listed(".tables .schema .indexes", first));
        is_listing
            || !text.is_empty()
                && text.split(';').all(starts_well)
                && !WRITES.iter().any(|name| text.contains(name))
    };
    let is_there =
        shell.path(database).is_some_and(|path| matches!(shell.view.behind(&path), Content::Unread(_)));
    shell.open(database);
    is_there && !statements.is_empty() && statements.iter().all(is_query)
}
