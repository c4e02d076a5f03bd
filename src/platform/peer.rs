//! Who is at the other end of a connection within this machine.

use std::net::TcpStream;

/// True only if it is known to be another user. Only Linux tells, and root can read everything anyway.
pub fn is_another_user(stream: &TcpStream) -> bool {
    let (Ok(own), Ok(peer)) = (stream.local_addr(), stream.peer_addr()) else { return false };
    let tables =
        ["/proc/net/tcp", "/proc/net/tcp6"].map(|table| std::fs::read_to_string(table).unwrap_or_default());
    let owner = |from: u16, to: u16| {
        let ports = [format!(":{from:04X}"), format!(":{to:04X}")];
        let rows = tables.iter().flat_map(|table| table.lines());
        rows.map(|row| row.split_whitespace().collect::<Vec<_>>()).find_map(|columns| match columns[..] {
            [_, local, remote, _, _, _, _, user, _, inode, ..]
                if local.ends_with(&ports[0]) && remote.ends_with(&ports[1]) =>
            {
                // A socket that its program has closed belongs to nobody, and is listed as root's.
                Some(if inode == "0" { "" } else { user })
            }
            _ => None,
        })
    };
    owner(peer.port(), own.port())
        .is_some_and(|user| user != "0" && Some(user) != owner(own.port(), peer.port()))
}
