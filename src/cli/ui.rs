//! `agent-mixer ui`: the web console.

use std::io::Read;
use std::process::ExitCode;

use anyhow::Context;
use clap::{Arg, ArgMatches, Command, value_parser};

use super::args::{self, flag};
use super::{Failure, caller, output};
use crate::console::{Console, Server};
use crate::platform::browser;

const DEFAULT_PORT: u16 = 8377;
const LARGEST_RELAYED: u64 = 64 << 10;

pub fn command() -> Command {
    let port = Arg::new("port").long("port").value_name("N").value_parser(value_parser!(u16));
    Command::new("ui").args([
        port.help(format!("Listen on this port of 127.0.0.1 (default: {DEFAULT_PORT}; 0: any free one)")),
        flag("no-open", "Only print the address"),
        flag("relay", "Answer one request of a Hermes panel on stdin").hide(true),
    ])
}

pub fn run(matches: &ArgMatches) -> Result<ExitCode, Failure> {
    args::refuse(matches, &["json"])?;
    let console = Console {
        caller: caller(matches)?,
        follows_latest: !["saved", "project"].iter().any(|flag| matches.get_flag(flag))
            && !matches.contains_id("session"),
    };
    if matches.get_flag("relay") {
        let mut request = Vec::new();
        std::io::stdin().take(LARGEST_RELAYED).read_to_end(&mut request).context("cannot read stdin")?;
        output::text(&console.relay(&request));
        return Ok(ExitCode::SUCCESS);
    }
    let server = Server::bind(matches.get_one("port").copied().unwrap_or(DEFAULT_PORT))?;
    let address = server.address();
    output::text(&format!(
        "{address}\nWhoever has this address can turn the dials and undo changes. Ctrl-C stops the console."
    ));
    if !matches.get_flag("no-open") {
        let address = server.address_with_ticket()?;
        std::thread::spawn(move || {
            if let Err(error) = browser::open(&address) {
                output::complain(&format!("{error:#}. Open the address above in a browser."));
            }
        });
    }
    server.serve(console)
}
