//! The console's routes, and everything that it has to refuse.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::support::{BINARY, Desk, feed};

const LOOSEN: &str = r#"{"command": "edits auto"}"#;

struct Console {
    process: Child,
    authority: String,
    token: String,
}

#[derive(Debug)]
struct Answer {
    status: u16,
    head: String,
    body: String,
}

impl Console {
    fn start(desk: &Desk, options: &[&str]) -> Console {
        Console::from(desk.program(BINARY).args(["ui", "--no-open", "--port", "0"]).args(options))
    }

    fn from(command: &mut Command) -> Console {
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let address = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (authority, token) = address.strip_prefix("http://").unwrap().split_once("/?token=").unwrap();
        Console { process, authority: authority.into(), token: token.into() }
    }

    fn connect(&self) -> TcpStream {
        TcpStream::connect(&self.authority).unwrap()
    }

    fn exchange(&self, request: &str) -> Answer {
        let (mut stream, mut response) = (self.connect(), String::new());
        stream.write_all(request.as_bytes()).unwrap();
        stream.shutdown(Shutdown::Write).unwrap();
        stream.read_to_string(&mut response).unwrap();
        let (head, body) = response.split_once("\r\n\r\n").unwrap();
        Answer { status: head[9..12].parse().unwrap(), head: head.into(), body: body.into() }
    }

    /// A request that would be accepted, for a test to spoil.
    fn request(&self, line: &str, body: &str) -> String {
        let Console { authority, token, .. } = self;
        format!(
            "{line} HTTP/1.1\r\nHost: {authority}\r\nOrigin: http://{authority}\r\n\
             Authorization: Bearer {token}\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        )
    }

    fn get(&self, route: &str) -> Answer {
        self.exchange(&self.request(&format!("GET {route}"), ""))
    }

    fn ask(&self, ask: Value) -> Answer {
        self.exchange(&self.request("POST /api/panel", &ask.to_string()))
    }

    /// A turn's files, and what a press on the first of them names.
    fn files(&self, turn: u64) -> (Value, Value) {
        let review = self.ask(json!({"files": turn.to_string()})).json();
        let seen = review["files"]
            .as_array()
            .unwrap()
            .iter()
            .find(|row| row["undone"] == false)
            .map(|row| json!({"span": review["span"], "stamp": row["stamp"], "file": row["id"]}));
        (review, seen.unwrap_or_default())
    }

    fn command(&self, query: &str, command: &str) -> Answer {
        let body = json!({"command": command}).to_string();
        self.exchange(&self.request(&format!("POST /api/command{query}"), &body))
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

impl Answer {
    #[track_caller]
    fn json(&self) -> Value {
        assert_eq!(self.status, 200, "{self:?}");
        serde_json::from_str(&self.body).unwrap()
    }

    #[track_caller]
    fn refuses(&self, status: u16, cause: &str) {
        assert!(self.status == status && self.body.contains(cause), "not {status} {cause:?}: {self:?}");
    }
}

#[test]
fn a_command_changes_the_next_verdict_and_the_board_is_the_shells() {
    let desk = Desk::new();
    let console = Console::start(&desk, &[]);
    assert_eq!(console.get("/api/board").json()["target"], "defaults");
    desk.start("");
    assert_eq!(console.command("", "edits plan").json()["edits"]["value"], "plan");
    desk.offer_write("a.txt", "a\n").is("deny");
    assert_eq!(console.get("/api/board").json(), desk.board());
    let notes = &console.command("", "scope add nowhere/**").json()["notes"];
    assert!(notes[0].as_str().unwrap().contains("matches no file"), "{notes}");
}

#[test]
fn the_query_picks_a_session_or_the_saved_defaults() {
    let desk = Desk::new();
    desk.start("lines 5");
    let console = Console::start(&desk, &["--session", "other"]);
    assert_eq!(console.get("/api/board").json()["session"], "other");
    console.command("?saved", "deps block").json();
    assert_eq!(console.command("?session=..%2F..%2Fa+b", "lines 7").json()["session"], "../../a b");
    let view = console.exchange(&console.request("POST /api/panel?session=s1", r#""view""#)).json();
    assert_eq!(view["status"], "auto · anywhere · 5 left · deps block");
    assert_eq!(view["board"]["deps"]["source"], "saved");
    assert_eq!(
        (view["sessions"].as_array().unwrap().len(), &view["log"][0]["target"]),
        (2, &json!("lines 5"))
    );
}

#[test]
fn a_stranger_is_refused_and_changes_nothing() {
    let desk = Desk::new();
    desk.start("edits plan");
    let console = Console::start(&desk, &[]);
    let Console { authority, token, .. } = &console;
    let (host, origin) = (format!("Host: {authority}\r\n"), format!("Origin: http://{authority}\r\n"));
    let bearer = format!("Authorization: Bearer {token}\r\n");
    let spoiled = [
        (&bearer, String::new(), 401),
        (&bearer, "Authorization: Bearer \r\n".into(), 401),
        (&bearer, format!("Authorization: Bearer {}\r\n", &token[1..]), 401),
        (&bearer, format!("Authorization: Bearer {}\r\n", Console::start(&desk, &[]).token), 401),
        (&bearer, format!("Authorization: Basic {token}\r\n"), 401),
        (&bearer, format!("Cookie: token={token}\r\n"), 401),
        (&host, String::new(), 403),
        (&host, host.replace("127.0.0.1", "example.invalid"), 403),
        (&host, host.replace("127.0.0.1", "127.0.0.1.example.invalid"), 403),
        (&host, format!("{host}Host: example.invalid\r\n"), 403),
        (&origin, "Origin: http://example.invalid\r\n".into(), 403),
        (&origin, "Origin: http://127.0.0.1:1\r\n".into(), 403),
        (&origin, "Origin: null\r\n".into(), 403),
    ];
    for (right, wrong, status) in spoiled {
        for line in ["POST /api/command", "GET /api/board", "POST /api/panel"] {
            let answer = console.exchange(&console.request(line, LOOSEN).replace(right, &wrong));
            assert!(answer.status == status && !answer.body.contains("plan"), "{wrong}: {answer:?}");
            assert!(!answer.head.contains("Access-Control"), "{answer:?}");
        }
    }
    desk.offer_write("a.txt", "a\n").is("deny");
    console.exchange(&console.request("POST /api/command", LOOSEN).replace("127.0.0.1", "localhost")).json();
    desk.offer_write("a.txt", "a\n").is("silent");
}

#[test]
fn a_huge_or_broken_request_is_refused_and_changes_nothing() {
    let desk = Desk::new();
    desk.start("edits plan");
    let console = Console::start(&desk, &[]);
    let post = |body: &str| console.request("POST /api/command", body);
    let length = format!("Content-Length: {}", LOOSEN.len());
    let instead = |header: &str| post(LOOSEN).replace(&length, header);
    let cases = [
        (post(&format!("{LOOSEN}{}", " ".repeat(8 << 20))), 413, "64 KiB"),
        (instead("Content-Length: 18446744073709551615"), 413, "64 KiB"),
        (instead("Content-Length: -1"), 411, "Content-Length"),
        (instead("Transfer-Encoding: chunked"), 411, "Content-Length"),
        (instead("Content-Length: 999"), 408, "cut short"),
        (instead(&format!("{length}\r\nX: {}", "x".repeat(4 << 20))), 431, "64 KiB"),
        (instead(&format!("{length}{}", "\r\nX: x".repeat(500))), 431, "100 headers"),
        ("\u{16}\u{3}\u{1}\r\n\r\n".to_owned(), 400, "not an HTTP request"),
        (post("edits auto"), 400, "Send a body like"),
        (post(&"[".repeat(60_000)), 400, "Send a body like"),
    ];
    for (request, status, cause) in cases {
        console.exchange(&request).refuses(status, cause);
    }
    console.command("", "edits sometimes").refuses(400, "auto, ask, review or plan");
    assert_eq!(console.get("/api/board").json()["edits"]["value"], "plan");
}

#[test]
fn idle_and_slow_connections_keep_nobody_out() {
    let desk = Desk::new();
    desk.start("edits plan");
    let console = Console::start(&desk, &[]);
    let request = console.request("POST /api/command", LOOSEN);
    let stall = |index: usize| {
        let mut stream = console.connect();
        stream.write_all(&request.as_bytes()[..[0, 20, request.len() - 1][index % 3]]).unwrap();
        stream
    };
    let mut stalled: Vec<TcpStream> = (0..150).map(stall).collect();
    console.command("", "lines 9").json();
    // Had the command waited for the others to time out, the latest of them would be gone too.
    let (mut latest, mut response) = (stalled.pop().unwrap(), String::new());
    desk.offer_write("a.txt", "a\n").is("deny");
    latest.write_all(b"}").unwrap();
    latest.read_to_string(&mut response).unwrap();
    assert!(response.starts_with("HTTP/1.1 200"), "{response}");
    assert_eq!(stalled[0].read(&mut [0]).unwrap(), 0, "the oldest was let go");
}

#[test]
fn a_request_reaches_no_path_outside_the_journal() {
    let desk = Desk::new();
    desk.start("");
    desk.write("notes.txt", "private");
    let console = Console::start(&desk, &[]);
    for route in ["/notes.txt", "/../project/notes.txt", "/api/command"] {
        console.get(route).refuses(404, "The routes are");
    }
    console.command("", "undo notes.txt").refuses(409, "nothing to undo");
    assert!(!console.command("", "diff notes.txt").body.contains("private"));
    console.ask(json!({"diff": {"span": "1", "file": "notes.txt"}})).refuses(400, "no such");
    console
        .ask(json!({"undo": {"seen": {"span": "1", "file": {"turn": 1, "offset": 7}}}}))
        .refuses(409, "there is no turn 1");
    for command in ["--project edits plan", "edits plan --project", "install --yes", "check -- ls"] {
        assert_eq!(console.command("", command).status, 400, "{command}");
    }
    for query in ["?project", "?cwd=..", "?sesion=s1", "?saved=false", "?session=s1&saved", "?session="] {
        assert_eq!(console.command(query, "edits plan").status, 400, "{query}");
    }
    let with_folder = console.request("POST /api/command", r#"{"command": "edits plan", "cwd": ".."}"#);
    console.exchange(&with_folder).refuses(400, "unknown field");
    assert_eq!(desk.board()["edits"]["source"], "default");
    assert_eq!(desk.sh("ls -A"), "notes.txt\n");
}

#[test]
fn undo_and_redo_are_commands_like_the_others() {
    let desk = Desk::furnished();
    desk.start("").run_write("new.txt", "new\n");
    let console = Console::start(&desk, &[]);
    console.command("", "undo turn").json();
    assert!(!desk.root.join("new.txt").exists());
    console.command("", "redo").json();
    assert_eq!(desk.read("new.txt"), "new\n");
}

#[test]
fn a_press_takes_the_file_that_was_shown_and_nothing_newer() {
    let desk = Desk::furnished();
    desk.start("").run_write("`a`,", "one\n");
    let console = Console::start(&desk, &[]);
    let (_, stale) = console.files(1);
    desk.run_write("`a`,", "two\n");
    for press in [json!({"undo": {"seen": stale}}), json!({"keep": stale})] {
        console.ask(press).refuses(409, "than was shown");
    }
    let (review, seen) = console.files(1);
    desk.run_write("b", "other\n");
    console
        .ask(json!({"undo": {"seen": {"span": "1", "stamp": review["stamp"]}}}))
        .refuses(409, "than was shown");
    console.ask(json!({"undo": {"seen": seen}})).json();
    assert!(!desk.root.join("`a`,").exists() && desk.read("b") == "other\n");
    console.ask(json!({"undo": {"seen": seen}})).refuses(409, "already");

    let redo = || json!({"redo": console.ask(json!("foresee_redo")).json()["number"]});
    let (earlier, seen) = (redo(), console.files(1).1);
    console.ask(json!({"undo": {"seen": seen}})).json();
    console.ask(earlier).refuses(409, "not the one that was shown");
    console.ask(redo()).json();
    assert!(!desk.root.join("`a`,").exists() && desk.read("b") == "other\n");
}

#[test]
fn a_press_reaches_an_earlier_turn_and_leaves_the_later_one() {
    let desk = Desk::furnished();
    desk.start("scope src/**");
    let call = desk.bash_call("make");
    desk.before(&call);
    desk.sh("echo x >outside; echo x >src/inside");
    desk.after(&call);
    desk.hook("claude", "Stop", json!({}));
    desk.prompt("Next.");
    desk.run_write("src/later", "x\n");
    let console = Console::start(&desk, &[]);
    let (review, stray) = console.files(1);
    assert_eq!(review["files"][0]["path"], "outside");
    console
        .ask(json!({"undo": {"seen": {"span": "1", "file": {"turn": 1, "offset": 7}}}}))
        .refuses(409, "no such file");
    console.ask(json!({"undo": {"seen": stray}})).json();
    console.ask(json!({"undo": {"seen": console.files(1).1}})).json();
    assert_eq!(desk.sh("ls outside src/inside src/later 2>/dev/null; true"), "src/later\n");
    assert!(console.command("", "turns").body.contains("(undone) Carry on."));
}

#[test]
fn no_route_shows_a_credential_files_text() {
    let desk = Desk::furnished();
    desk.write(".env", "KEY=hunter2\n");
    desk.turn("Move it.", "mv .env settings.py");
    let console = Console::start(&desk, &[]);
    let (_, seen) = console.files(1);
    assert!(console.ask(json!({"diff": seen})).json()["remark"].as_str().unwrap().contains("credential"));
    assert_eq!(console.ask(json!({"colours": seen})).json(), json!([[], []]));
    let lines = json!([desk.sh("git hash-object settings.py").trim(), 1, 1]);
    console.ask(json!({"comment": {"seen": seen, "lines": lines, "text": "x"}})).refuses(409, "credential");
    assert!(!console.command("", "comment settings.py:1 x").body.contains("hunter2"));
}

#[test]
fn the_poll_does_not_list_a_flood_of_strays() {
    let desk = Desk::furnished();
    desk.start("scope src/**");
    let call = desk.bash_call("make");
    desk.before(&call);
    desk.sh("for n in $(seq 600); do echo x >stray-$n; done");
    desk.after(&call);
    let console = Console::start(&desk, &[]);
    let view = console.ask(json!("view"));
    assert!(!view.body.contains("stray-599") && view.json()["sessions"][0]["strayed"] == true, "{view:?}");
    assert!(view.json()["status"].as_str().unwrap().ends_with("strays"));
    assert_eq!(console.files(1).0["figures"][1], "600 strayed from the dials");
    assert_eq!(console.get("/api/board").json(), desk.board());
}

#[test]
fn the_page_holds_no_token_and_may_load_nothing_from_outside() {
    let console = Console::start(&Desk::new(), &[]);
    let page = console.exchange(&format!("GET / HTTP/1.1\r\nHost: {}\r\n\r\n", console.authority));
    assert!(page.status == 200 && page.head.contains("default-src 'none'"), "{page:?}");
    assert!(console.token.len() == 32 && !page.body.contains(&console.token));
    console.exchange("GET / HTTP/1.1\r\nHost: example.invalid\r\n\r\n").refuses(403, "its own page");
}

#[test]
fn a_busy_port_names_the_way_out() {
    let desk = Desk::new();
    let console = Console::start(&desk, &[]);
    let (_, port) = console.authority.split_once(':').unwrap();
    desk.run(&["ui", "--no-open", "--port", port]).exits(1).says("is in use").says("--port 0");
    desk.run(&["ui", "--port", "70000"]).exits(2);
}

#[test]
fn the_browser_is_given_a_ticket_and_its_absence_is_no_failure() {
    let desk = Desk::new();
    let start = || Console::from(desk.program(BINARY).env("PATH", &desk.root).args(["ui", "--port", "0"]));
    let mut without = start();
    let complaint = BufReader::new(without.process.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(complaint.contains("Open the address above"), "{complaint}");
    without.get("/api/board").json();

    desk.sh(r#"mkfifo opened; printf '#!/bin/sh\necho "$1" >opened' | tee open >xdg-open; chmod +x *open"#);
    let with = start();
    let opened = desk.read("opened");
    let (_, ticket) = opened.trim().split_once("/?ticket=").unwrap();
    assert!(!opened.contains(&with.token));
    let redeem =
        |ticket| with.exchange(&with.request("POST /ticket", ticket).replace("Authorization", "X-None"));
    redeem("guess").refuses(401, "used up");
    assert_eq!(redeem(ticket).json()["token"], with.token);
    redeem(ticket).refuses(401, "used up");
}

#[test]
fn the_relay_for_hermes_keeps_the_same_rules_and_guesses_no_session() {
    let desk = Desk::new();
    desk.start("");
    let relay =
        |request: Value| feed(desk.program(BINARY).args(["ui", "--relay"]), request.to_string().as_bytes());
    relay(json!({"command": "edits ask"})).says("Name a session");
    relay(json!({"session": "s1", "command": "undo"})).says("no strays to undo");
    relay(json!({"saved": true, "project": ".", "command": "edits ask"})).says("unknown field");
    relay(json!({"session": "s1", "command": "lines 3"})).exits(0);
    assert_eq!(relay(json!({"session": "s1"})).json()["status"], "auto · anywhere · 3 left · deps ask");
}
