//! Who may ask. Any web page can send requests to 127.0.0.1, and so can any user of the machine.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};

use super::Refusal;
use super::http::Head;
use crate::model::Digest;

/// Long enough for a browser to start.
const TICKET_LASTS: Duration = Duration::from_secs(120);

pub struct Gate {
    port: u16,
    token: String,
    /// What the browser is given in the token's place, and when it was made.
    ticket: Mutex<Option<(String, Instant)>>,
}

fn random_word() -> Result<String> {
    let mut random = [0; 16];
    getrandom::fill(&mut random).map_err(|error| anyhow!("cannot make a random token: {error}"))?;
    Ok(format!("{:032x}", u128::from_be_bytes(random)))
}

impl Gate {
    pub fn new(port: u16) -> Result<Gate> {
        Ok(Gate { port, token: random_word()?, ticket: Mutex::default() })
    }

    /// An address that is fit for a command line, which other users may read.
    pub fn address_with_ticket(&self) -> Result<String> {
        let ticket = random_word()?;
        let address = format!("http://127.0.0.1:{}/?ticket={ticket}", self.port);
        *self.ticket.lock().unwrap_or_else(std::sync::PoisonError::into_inner) =
            Some((ticket, Instant::now()));
        Ok(address)
    }

    /// The token for a ticket, once.
    pub fn redeem(&self, given: &[u8], is_another_user: bool) -> Result<&str, Refusal> {
        let mut ticket = self.ticket.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let is_good = |(word, made): &mut (String, Instant)| {
            !is_another_user && Digest::of(&*word) == Digest::of(given) && made.elapsed() < TICKET_LASTS
        };
        match ticket.take_if(is_good) {
            Some(_) => Ok(&self.token),
            None => Err(Refusal::new(
                401,
                "This link is used up. Open the address that `agent-mixer ui` printed.",
            )),
        }
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/?token={}", self.port, self.token)
    }

    /// A foreign `Host` is a name rebound to this machine, and a foreign `Origin` is another site's page.
    pub fn check_place(&self, head: &Head) -> Result<(), Refusal> {
        let is_own = |authority: &str| {
            let (name, port) = authority.split_once(':').unwrap_or((authority, "80"));
            (name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost")) && port == self.port.to_string()
        };
        let own_host = matches!(head.values("host")[..], [host] if is_own(host));
        let own_origin =
            head.values("origin").iter().all(|origin| origin.strip_prefix("http://").is_some_and(is_own));
        if own_host && own_origin {
            return Ok(());
        }
        Err(Refusal::new(403, format!("The console answers only its own page, at 127.0.0.1:{}.", self.port)))
    }

    pub fn check_token(&self, head: &Head) -> Result<(), Refusal> {
        // Comparing digests takes no longer for a token that is nearly right.
        let is_ours = |(scheme, token): (&str, &str)| {
            scheme.eq_ignore_ascii_case("bearer") && Digest::of(token.trim()) == Digest::of(&self.token)
        };
        match head.values("authorization")[..] {
            [value] if value.split_once(' ').is_some_and(is_ours) => Ok(()),
            _ => Err(Refusal::new(
                401,
                "The token is missing or wrong. Open the address that `agent-mixer ui` printed when it last started.",
            )),
        }
    }
}
