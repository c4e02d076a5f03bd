//! curl and wget. A plain GET to standard output only looks.

use std::net::Ipv4Addr;

use super::writers::WRITER;
use super::{Invocation, Program, Ran};
use crate::effects::shell::state::Shell;
use crate::effects::shell::value::{Arg, Stream, UNKNOWN};
use crate::text::{host, listed};

/// With `-G` these go into the address.
const DATA: &str = "-d --data --data-raw --data-binary --data-urlencode --data-ascii";
const UPLOADS: &str = "--json -F --form --form-string -T --upload-file -Q --quote";

pub const TABLE: &[Program] = &[
    Program {
        names: "curl",
        valued: "-d --data --data-raw --data-binary --data-urlencode --data-ascii --json -F --form --form-string -T --upload-file -Q --quote -X --request \
            -H --header -u --user -A --user-agent -e --referer -b --cookie -m --max-time -w --write-out -x --proxy -r --range -C -E -z -P -U -Y -y -t --url \
            --connect-timeout --max-redirs --retry-max-time --limit-rate --max-filesize --noproxy --unix-socket --cert --key --proto --retry --retry-delay --cacert --resolve -o --output --output-dir",
        risky: "-K --config -J --remote-header-name --remote-name-all --libcurl --hsts --alt-svc --ssl-sessions --engine --variable",
        followed: "-o --output -O --remote-name --output-dir --url -D --dump-header -c --cookie-jar -b --cookie -s --silent -S --show-error -f --fail \
            --fail-with-body -L --location -k --insecure -v --verbose -i --include -I --head -G --get -g -N -4 -6 -# --progress-bar --compressed \
            -H --header -A --user-agent -e --referer -u --user -X --request -d --data --data-raw --data-binary --data-urlencode --json -F --form \
            -m --max-time --connect-timeout --retry --retry-delay --max-redirs -w --write-out -x --proxy --noproxy -r --range --proto --tlsv1.2 \
            --cacert --resolve --limit-rate --max-filesize --http1.1 --http2",
        complete: "--cookie --remote-name",
        outputs: "-D --dump-header -c --cookie-jar --trace --trace-ascii --stderr --etag-save",
        exact: true,
        run: curl,
        ..WRITER
    },
    Program {
        names: "wget",
        valued: "-P --directory-prefix -t --tries -T --timeout -U --user-agent --header --method --post-data -O --output-document",
        risky: "-e --execute --config --use-askpass -b --background --warc-file --hsts-file --no-spider",
        outputs: "-o --output-file -a --append-output --save-cookies --rejected-log",
        inputs: "--post-file --body-file -i --input-file",
        run: wget,
        ..WRITER
    },
];

fn curl(shell: &mut Shell, call: &Invocation) -> Ran {
    let parsed = &call.parsed;
    note_hosts(shell, call);
    let is_get = parsed.values("-X --request").all(|method| listed("GET HEAD", &method.text));
    let sends_data =
        parsed.has_exactly(DATA) && (!parsed.has_exactly("-G --get") || parsed.has_exactly("-: --next"));
    if !is_get || sends_data || parsed.has_exactly(UPLOADS) {
        shell.act("curl");
    }
    // Some versions take abbreviations, and `--expand-` before any option.
    let followed = format!("{DATA} {UPLOADS} --request --output --output-dir --write-out");
    let mut names = parsed.options.iter().map(|(name, _)| name.as_str());
    if let Some(option) =
        parsed.find_abbreviation(&followed, "").or(names.find(|name| name.starts_with("--expand-")))
    {
        shell.opaque(&format!("curl {option}"));
    }
    if parsed
        .values("-w --write-out")
        .any(|format| format.text.contains("%output") || format.text.starts_with('@'))
    {
        shell.opaque("curl -w");
    }
    for (name, value) in
        parsed.options.iter().filter_map(|(name, value)| Some((name.as_str(), value.as_ref()?)))
    {
        let sent = if name == "-T" || name == "--upload-file" {
            Some(value.text.as_str())
        } else {
            value.text.strip_prefix('@').or(value.text.split_once("=@").map(|(_, file)| file))
        };
        if let Some(file) = sent {
            shell.open(&value.part(file));
        }
    }
    for url in &parsed.operands {
        if let Some(file) = url.text.strip_prefix("file://") {
            shell.open(&url.part(file));
        }
    }
    let mut outputs: Vec<Arg> = parsed.values_exactly("-o --output").cloned().collect();
    if parsed.has_exactly("-O --remote-name") {
        outputs.extend(parsed.operands.iter().chain(parsed.values_exactly("--url")).map(remote_name));
    }
    let folder = parsed.values_exactly("--output-dir").next();
    for file in outputs.into_iter().filter(|file| file.text != "-") {
        shell.write_unknown("curl", &within(folder, file));
    }
    Ran::printing(Stream::ANY)
}

fn wget(shell: &mut Shell, call: &Invocation) -> Ran {
    let (parsed, here) = (&call.parsed, Arg::exact("."));
    note_hosts(shell, call);
    if parsed.has("--post-data --post-file --method") {
        shell.act("wget");
    }
    match parsed.value("-O --output-document") {
        Some(file) if file.text == "-" => {}
        Some(file) => shell.write_unknown("wget", file),
        None if parsed.has("--spider") && !parsed.has("-r --recursive -m --mirror -p --page-requisites") => {}
        // It picks another name if the URL's own is taken, and follows links if asked.
        None => {
            let folder = parsed.value("-P --directory-prefix");
            shell.write_somewhere_in("wget", folder.unwrap_or(&here));
            if parsed.has_only("-q --quiet -P --directory-prefix -c -N") {
                for url in &parsed.operands {
                    shell.write_unknown("wget", &within(folder, remote_name(url)));
                }
            }
        }
    }
    Ran::printing(Stream::ANY)
}

/// Notes the first address that is, or may be, on another machine.
fn note_hosts(shell: &mut Shell, call: &Invocation) {
    for address in call.parsed.operands.iter().chain(call.parsed.values_exactly("--url")) {
        let host = host(&address.text).to_lowercase();
        let is_here = address.text.starts_with("file:")
            || listed("localhost 0.0.0.0 [::1]", &host)
            || host.ends_with(".localhost")
            || host.parse::<Ipv4Addr>().is_ok_and(|number| number.is_loopback());
        if !is_here {
            shell.read_outside(
                format!("{} {}", call.name, if host.contains(UNKNOWN) { "" } else { &host }).trim_end(),
            );
        }
    }
    if call.parsed.has_exactly("-K --config --input-file") || call.name == "wget" && call.parsed.has("-i") {
        shell.read_outside(call.name);
    }
}

fn remote_name(url: &Arg) -> Arg {
    url.part(
        url.text
            .split(['?', '#'])
            .next()
            .and_then(|path| path.rsplit('/').next())
            .filter(|name| !name.is_empty())
            .unwrap_or("index.html"),
    )
}

fn within(folder: Option<&Arg>, file: Arg) -> Arg {
    folder.map_or(file.clone(), |folder| Arg::joined(&[folder.clone(), file], "/"))
}
