//! What each route answers. The page's files are a fixed list, so a route is never a path on disk.

use serde::Deserialize;

use super::ask::Ask;
use super::gate::Gate;
use super::http::{Connection, Response};
use super::{Console, Refusal, run};
use crate::commands::board::Board;
use crate::context::Caller;
use crate::panel;
use crate::text::clip;

/// The same for everyone, so they need no token.
const FILES: [(&str, &str, &str); 4] = [
    ("/", "text/html", include_str!("page/index.html")),
    ("/page.css", "text/css", include_str!("page/page.css")),
    ("/icon.svg", "image/svg+xml", include_str!("page/icon.svg")),
    ("/panel.js", "text/javascript", panel::FOR_CONSOLE),
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Order {
    command: String,
}

pub fn answer(console: &Console, gate: &Gate, connection: &mut Connection) -> Result<Response, Refusal> {
    let head = connection.head()?;
    gate.check_place(&head)?;
    if let Some((_, kind, text)) =
        FILES.iter().find(|(route, ..)| *route == head.route && head.method == "GET")
    {
        return Ok(Response { status: 200, kind, body: (*text).to_owned() });
    }
    if (head.method.as_str(), head.route.as_str()) == ("POST", "/ticket") {
        let token = gate.redeem(&connection.body(&head)?, connection.is_of_another_user())?;
        return Ok(Response::json(&serde_json::json!({ "token": token })));
    }
    gate.check_token(&head)?;
    match (head.method.as_str(), head.route.as_str()) {
        ("GET", "/api/board") => Ok(Response::json(&Board::of(&caller(console, &head.query)?))),
        ("POST", "/api/command") => {
            let Order { command } = serde_json::from_slice(&connection.body(&head)?).map_err(|error| {
                Refusal::new(400, format!(r#"Send a body like {{"command": "edits plan"}}: {error}."#))
            })?;
            Ok(Response::json(&run(&caller(console, &head.query)?, &command)?))
        }
        ("POST", "/api/panel") => {
            let ask: Ask = serde_json::from_slice(&connection.body(&head)?)
                .map_err(|error| Refusal::new(400, format!("The panel asks for no such thing: {error}.")))?;
            let caller =
                if head.query.is_empty() { console.first_caller()? } else { caller(console, &head.query)? };
            Ok(Response { status: 200, kind: "application/json", body: ask.answer(&caller)? })
        }
        _ => Err(Refusal::new(404, "The routes are GET /api/board and POST /api/command.")),
    }
}

/// A misspelt parameter is refused, or the command would turn some other session's dials.
fn caller(console: &Console, query: &str) -> Result<Caller, Refusal> {
    let mut session = None;
    let mut saved = false;
    for (name, value) in form_urlencoded::parse(query.as_bytes()) {
        match (&*name, &*value) {
            ("session", id) if session.is_none() => session = Some(id.to_owned()),
            ("saved", "" | "true") => saved = true,
            _ => {
                let mistake = format!("`{}` is no target. Use `session=ID` or `saved`.", clip(query, 60));
                return Err(Refusal::new(400, mistake));
            }
        }
    }
    console.caller_for(session, saved)
}
