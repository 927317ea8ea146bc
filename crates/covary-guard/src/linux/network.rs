//! Lets guarded code reach the sockets that it has opened itself, and the servers that the user has named.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::path::Path;

use super::Answer;
use super::files::resolve;
use super::request::{Address, Caller};
use crate::{Activity, Policy, Refusal, Server};

/// The C library asks these for the names of users.
const USER_DIRECTORIES: [&str; 3] = ["/run/nscd", "/run/systemd/userdb", "/var/lib/sss"];
/// Code goes on as usual when it cannot reach the system's log.
const LOGS: [&str; 2] = ["/dev/log", "/run/systemd/journal"];
const NAME_SERVER_PORT: u16 = 53;
const NAME_SERVER_SOCKETS: &str = "/run/systemd/resolve";
/// A socket's state in the kernel's tables.
const LISTENING: &str = "0A";

#[derive(Default)]
pub struct Network {
    /// By inode.
    own: HashSet<u64>,
    abstract_names: HashSet<Vec<u8>>,
    /// A port that is named after that is most likely the one that the kernel chose.
    has_asked_for_a_port: bool,
}

impl Network {
    fn adopt(&mut self, caller: Caller, socket: i32) {
        self.own.extend(rustix::fs::stat(caller.descriptor(socket)).map(|about| about.st_ino));
    }

    pub fn listen(&mut self, caller: Caller, socket: i32, address: Address, activity: &mut Activity) {
        self.adopt(caller, socket);
        match address {
            Address::Internet(address) if address.port() == 0 => self.has_asked_for_a_port = true,
            Address::Internet(address) => {
                activity.used_fixed_port |= !(self.has_asked_for_a_port && is_ephemeral(address.port()));
            }
            Address::Abstract(name) => _ = self.abstract_names.insert(name),
            _ => {}
        }
    }

    pub fn connect(&mut self, caller: Caller, socket: i32, address: &Address, policy: &Policy) -> Answer {
        let refuse = |server: String| Answer::Refuse(Refusal::Connect(server));
        match address {
            Address::Harmless => Answer::Allow,
            Address::Abstract(name) if self.abstract_names.contains(name) => Answer::Allow,
            Address::Abstract(_) | Address::Unknown => Answer::Refuse(Refusal::Unseen),
            Address::Path(path) => match resolve(caller, path, true) {
                Ok(real) if real.exists() => to_local_socket(&real, policy),
                _ => Answer::Fail(libc::ENOENT),
            },
            Address::Internet(address) => {
                self.adopt(caller, socket);
                let allowed = &policy.permissions.network;
                if allowed.iter().any(|server| server.is_at(*address)) {
                    return Answer::Share;
                }
                if address.port() == NAME_SERVER_PORT {
                    return to_name_server(policy);
                }
                let is_stream = is_stream(caller, socket);
                match is_this_machine(address.ip()).then(|| receivers(caller, *address, is_stream)) {
                    Some(Ok(sockets)) if sockets.is_empty() && is_stream => Answer::Fail(libc::ECONNREFUSED),
                    Some(Ok(sockets)) if sockets.iter().all(|inode| self.own.contains(inode)) => {
                        Answer::Allow
                    }
                    _ => refuse(address.to_string()),
                }
            }
        }
    }
}

fn to_name_server(policy: &Policy) -> Answer {
    if policy.permissions.network.iter().any(Server::needs_name_server) {
        Answer::Allow
    } else {
        Answer::Refuse(Refusal::LookUpHost)
    }
}

fn to_local_socket(path: &Path, policy: &Policy) -> Answer {
    let lies_in = |folders: &[&str]| folders.iter().any(|folder| path.starts_with(folder));
    let permissions = &policy.permissions;
    let is_named = |server: &Server| matches!(server, Server::Socket(allowed) if path.starts_with(allowed));
    if policy.own.iter().any(|own| path.starts_with(own)) || lies_in(&USER_DIRECTORIES) {
        Answer::Allow
    } else if permissions.network.iter().any(is_named) {
        Answer::Share
    } else if lies_in(&[NAME_SERVER_SOCKETS]) {
        to_name_server(policy)
    } else if lies_in(&LOGS) {
        Answer::Fail(libc::ECONNREFUSED)
    } else {
        Answer::Refuse(Refusal::Connect(path.display().to_string()))
    }
}

fn is_ephemeral(port: u16) -> bool {
    let range = std::fs::read_to_string("/proc/sys/net/ipv4/ip_local_port_range").unwrap_or_default();
    range
        .split_whitespace()
        .next()
        .and_then(|lowest| lowest.parse().ok())
        .is_some_and(|lowest| port >= lowest)
}

fn is_stream(caller: Caller, socket: i32) -> bool {
    let mut protocol = [0; 32];
    let length = rustix::fs::getxattr(caller.descriptor(socket), "system.sockprotoname", &mut protocol[..]);
    length.is_err() || !protocol.starts_with(b"UDP")
}

fn is_this_machine(host: IpAddr) -> bool {
    let is_for_many = host.is_multicast() || matches!(host, IpAddr::V4(host) if host.octets()[3] == 255);
    host.is_loopback() || (!is_for_many && UdpSocket::bind((host, 0)).is_ok())
}

/// The inodes of the sockets that would take what is sent to this address.
fn receivers(caller: Caller, address: SocketAddr, is_stream: bool) -> io::Result<Vec<u64>> {
    let mut inodes = Vec::new();
    for table in if is_stream { ["net/tcp", "net/tcp6"] } else { ["net/udp", "net/udp6"] } {
        let table = match File::open(caller.folder().join(table)) {
            Err(_) if table.ends_with('6') => continue,
            table => BufReader::new(table?),
        };
        for line in table.lines().skip(1) {
            let line = line?;
            let [_, local, _, state, _, _, _, _, _, inode, ..] =
                line.split_whitespace().collect::<Vec<_>>()[..]
            else {
                continue;
            };
            // The listening sockets come first.
            if is_stream && state != LISTENING {
                break;
            }
            let takes_it = |local: SocketAddr| {
                let is_any = local.ip().is_unspecified() || address.ip().is_unspecified();
                local.port() == address.port() && (is_any || local.ip() == address.ip())
            };
            if table_address(local).is_some_and(takes_it) {
                inodes.push(inode.parse().map_err(io::Error::other)?);
            }
        }
    }
    Ok(inodes)
}

/// The tables write an address as words in the machine's own byte order.
fn table_address(text: &str) -> Option<SocketAddr> {
    let (host, port) = text.split_once(':')?;
    let words = (0..host.len() / 8).map(|place| u32::from_str_radix(&host[8 * place..][..8], 16));
    let bytes: Vec<u8> = words.flatten().flat_map(u32::to_ne_bytes).collect();
    let host = match <[u8; 4]>::try_from(&bytes[..]) {
        Ok(short) => IpAddr::from(short),
        Err(_) => IpAddr::from(<[u8; 16]>::try_from(bytes).ok()?),
    };
    Some(SocketAddr::new(host.to_canonical(), u16::from_str_radix(port, 16).ok()?))
}
