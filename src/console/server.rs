//! The listener, with a thread for each connection and a bound on how many there are.

use std::collections::VecDeque;
use std::io::ErrorKind;
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::Duration;

use anyhow::{Result, anyhow};

use super::gate::Gate;
use super::http::{Connection, Response};
use super::{Console, routes};

const MOST_CONNECTIONS: usize = 64;

pub struct Server {
    listener: TcpListener,
    gate: Gate,
}

impl Server {
    /// Port 0 takes any free one.
    pub fn bind(port: u16) -> Result<Server> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
            let cause = match error.kind() {
                ErrorKind::AddrInUse => format!("port {port} is in use, perhaps by another `agent-mixer ui`"),
                _ => format!("cannot listen on port {port}: {error}"),
            };
            anyhow!("{cause}. Choose another with --port N, or any free one with --port 0.")
        })?;
        let gate = Gate::new(listener.local_addr()?.port())?;
        Ok(Server { listener, gate })
    }

    /// The page's address, with the token.
    pub fn address(&self) -> String {
        self.gate.address()
    }

    /// The same for the browser that the console opens itself. It works once, and not for long.
    pub fn address_with_ticket(&self) -> Result<String> {
        self.gate.address_with_ticket()
    }

    pub fn serve(self, console: Console) -> ! {
        let shared = Arc::new((console, self.gate));
        let mut open: VecDeque<Weak<TcpStream>> = VecDeque::new();
        loop {
            let Ok((stream, _)) = self.listener.accept() else {
                // Out of file descriptors, most likely. They come back as connections end.
                thread::sleep(Duration::from_millis(50));
                continue;
            };
            open.retain(|stream| stream.strong_count() > 0);
            // The oldest gives way, so idle connections cannot keep the page out. It may still be answered.
            if open.len() >= MOST_CONNECTIONS
                && let Some(oldest) = open.pop_front().and_then(|oldest| oldest.upgrade())
            {
                let _ = oldest.shutdown(Shutdown::Read);
            }
            let stream = Arc::new(stream);
            let shared = Arc::clone(&shared);
            open.push_back(Arc::downgrade(&stream));
            // Without a thread the connection closes, and the page asks again.
            let _ = thread::Builder::new().spawn(move || attend(&stream, &shared.0, &shared.1));
        }
    }
}

fn attend(stream: &TcpStream, console: &Console, gate: &Gate) {
    let mut connection = Connection::new(stream);
    if !connection.is_silent() {
        let response = routes::answer(console, gate, &mut connection).unwrap_or_else(Response::from);
        // A client that has left needs no answer.
        let _ = connection.finish(response);
    }
}
