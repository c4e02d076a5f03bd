//! One request and one response on a connection, bounded in size and in time.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::{Duration, Instant};

use super::{Refusal, to_json};

/// Roomy, because a browser sends the cookies of every other server on 127.0.0.1 along.
const LARGEST_HEAD: usize = 64 << 10;
const MOST_HEADERS: usize = 100;
const LARGEST_BODY: u64 = 64 << 10;
/// For the whole request, so that a trickle of bytes cannot hold a connection.
const PATIENCE: Duration = Duration::from_secs(10);
const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub struct Connection<'a> {
    stream: &'a TcpStream,
    deadline: Instant,
    /// What was read and not yet handed out.
    pending: Vec<u8>,
}

pub struct Head {
    pub method: String,
    pub route: String,
    pub query: String,
    headers: Vec<(String, String)>,
}

pub struct Response {
    pub status: u16,
    pub kind: &'static str,
    pub body: String,
}

impl Head {
    pub fn values(&self, name: &str) -> Vec<&str> {
        let named = self.headers.iter().filter(|(own, _)| own.eq_ignore_ascii_case(name));
        named.map(|(_, value)| value.as_str()).collect()
    }

    /// The head and its length in bytes, once all of it is there.
    fn parse(bytes: &[u8]) -> Result<Option<(Head, usize)>, Refusal> {
        let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
        let mut request = httparse::Request::new(&mut headers);
        let length = match request.parse(bytes) {
            Ok(httparse::Status::Complete(length)) => length,
            Ok(httparse::Status::Partial) if bytes.len() < LARGEST_HEAD => return Ok(None),
            Ok(httparse::Status::Partial) | Err(httparse::Error::TooManyHeaders) => {
                let limit = format!("{MOST_HEADERS} headers and {} KiB", LARGEST_HEAD >> 10);
                return Err(Refusal::new(431, format!("A request's head is limited to {limit}.")));
            }
            Err(error) => return Err(Refusal::new(400, format!("This is not an HTTP request: {error}."))),
        };
        let target = request.path.unwrap_or_default();
        let (route, query) = target.split_once('?').unwrap_or((target, ""));
        let headers = request.headers.iter();
        let head = Head {
            method: request.method.unwrap_or_default().to_owned(),
            route: route.to_owned(),
            query: query.to_owned(),
            headers: headers
                .map(|header| (header.name.to_owned(), String::from_utf8_lossy(header.value).into_owned()))
                .collect(),
        };
        Ok(Some((head, length)))
    }
}

impl Response {
    pub fn json(value: &impl serde::Serialize) -> Response {
        Response { status: 200, kind: "application/json", body: to_json(value) }
    }
}

impl From<Refusal> for Response {
    fn from(refusal: Refusal) -> Response {
        Response { status: refusal.status, ..Response::json(&refusal) }
    }
}

impl<'a> Connection<'a> {
    pub fn new(stream: &'a TcpStream) -> Self {
        Connection { stream, deadline: Instant::now() + PATIENCE, pending: Vec::new() }
    }

    /// Browsers open connections in advance. One that stays silent is owed no answer.
    pub fn is_silent(&mut self) -> bool {
        self.read_more().is_err()
    }

    pub fn is_of_another_user(&self) -> bool {
        crate::platform::peer::is_another_user(self.stream)
    }

    pub fn head(&mut self) -> Result<Head, Refusal> {
        loop {
            if let Some((head, length)) = Head::parse(&self.pending)? {
                self.pending.drain(..length);
                return Ok(head);
            }
            self.read_more().map_err(cut_short)?;
        }
    }

    pub fn body(&mut self, head: &Head) -> Result<Vec<u8>, Refusal> {
        let length = match head.values("content-length")[..] {
            [length] if head.values("transfer-encoding").is_empty() => length.parse::<u64>().ok(),
            _ => None,
        };
        let length = length.ok_or_else(|| Refusal::new(411, "Send the body with one Content-Length."))?;
        if length > LARGEST_BODY {
            return Err(Refusal::new(413, format!("A body is limited to {} KiB.", LARGEST_BODY >> 10)));
        }
        while self.pending.len() < length as usize {
            self.read_more().map_err(cut_short)?;
        }
        Ok(self.pending.drain(..length as usize).collect())
    }

    pub fn finish(mut self, Response { status, kind, body }: Response) -> io::Result<()> {
        let phrase = if status == 200 { "OK" } else { "Refused" };
        let challenge = if status == 401 { "WWW-Authenticate: Bearer\r\n" } else { "" };
        let response = format!(
            "HTTP/1.1 {status} {phrase}\r\nContent-Type: {kind}; charset=utf-8\r\nContent-Length: {}\r\n\
             Content-Security-Policy: {CONTENT_POLICY}\r\nX-Content-Type-Options: nosniff\r\n\
             Referrer-Policy: no-referrer\r\nCache-Control: no-store\r\n{challenge}Connection: close\r\n\r\n{body}",
            body.len()
        );
        self.stream.set_write_timeout(Some(PATIENCE))?;
        self.stream.write_all(response.as_bytes())?;
        self.stream.shutdown(Shutdown::Write)?;
        // Closing on unread bytes resets the connection, and the client would never see why it was refused.
        while self.read_more().is_ok() {
            self.pending.clear();
        }
        Ok(())
    }

    fn read_more(&mut self) -> io::Result<()> {
        let left = self.deadline.checked_duration_since(Instant::now()).ok_or(ErrorKind::TimedOut)?;
        self.stream.set_read_timeout(Some(left))?;
        let mut chunk = [0; 8192];
        let count = self.stream.read(&mut chunk)?;
        self.pending.extend_from_slice(&chunk[..count]);
        if count == 0 { Err(ErrorKind::UnexpectedEof.into()) } else { Ok(()) }
    }
}

fn cut_short(_: io::Error) -> Refusal {
    Refusal::new(408, format!("The request was cut short, or took over {} s.", PATIENCE.as_secs()))
}
