//! What the user has allowed by name.

use std::fmt;
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::{Arc, OnceLock};

use crate::PrivateFiles;

/// Paths are full, and free of links.
#[derive(Clone)]
pub struct Permissions {
    pub unconfined: bool,
    pub write: Vec<PathBuf>,
    pub read: Vec<PathBuf>,
    pub network: Vec<Server>,
    pub private: Arc<PrivateFiles>,
}

impl Permissions {
    /// Nothing is allowed.
    pub fn new(project: &Path) -> Self {
        let private = PrivateFiles::new(project).into();
        Self { unconfined: false, write: vec![], read: vec![], network: vec![], private }
    }

    /// Whether the user has named a folder or a server, which all runs of the tests would share.
    pub fn shares_anything(&self) -> bool {
        !self.write.is_empty() || !self.network.is_empty()
    }

    /// Changes when they do.
    pub fn key(&self) -> String {
        let servers: Vec<String> = self.network.iter().map(Server::to_string).collect();
        format!("{:?}", (self.unconfined, &self.write, &self.read, servers))
    }
}

#[derive(Clone, Debug)]
pub enum Server {
    /// Its name is looked up when code first connects to its port.
    Host {
        name: String,
        port: u16,
        addresses: OnceLock<Vec<SocketAddr>>,
    },
    Socket(PathBuf),
}

impl Server {
    pub(crate) fn is_at(&self, address: SocketAddr) -> bool {
        let Self::Host { name, port, addresses } = self else { return false };
        let look_up = || (name.as_str(), *port).to_socket_addrs().into_iter().flatten().collect();
        // A client that is given `localhost` tries the loopback address of each family.
        let is_same = |own: &SocketAddr| {
            own.ip() == address.ip() || (name == "localhost" && address.ip().is_loopback())
        };
        *port == address.port() && addresses.get_or_init(look_up).iter().any(is_same)
    }

    pub(crate) fn needs_name_server(&self) -> bool {
        matches!(self, Self::Host { name, .. } if name != "localhost" && name.parse::<std::net::IpAddr>().is_err())
    }
}

impl FromStr for Server {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.starts_with('/') {
            return Ok(Self::Socket(Path::new(text).canonicalize().unwrap_or(text.into())));
        }
        let parts = text.trim().rsplit_once(':').and_then(|(name, port)| Some((name, port.parse().ok()?)));
        match parts {
            Some((name, port)) if !name.is_empty() && !name.contains('/') => Ok(Self::Host {
                name: name.trim_matches(['[', ']']).to_lowercase(),
                port,
                addresses: OnceLock::new(),
            }),
            _ => {
                Err(format!("`{text}` is neither HOST:PORT, as in localhost:5432, nor a socket's full path"))
            }
        }
    }
}

impl fmt::Display for Server {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Host { name, port, .. } => write!(out, "{name}:{port}"),
            Self::Socket(path) => path.display().fmt(out),
        }
    }
}
