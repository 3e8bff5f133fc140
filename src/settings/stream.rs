//! The `[stream]` table of a scene.

use std::fmt;
use std::net::{SocketAddr, ToSocketAddrs};

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StreamSettings {
    /// Where to send the body and face, such as "127.0.0.1:39539".
    pub vmc: Option<Address>,
    /// The port to take trackers and face weights on, such as 39540.
    pub vmc_listen: Option<Address>,
}

/// "host:port", or a port alone for this computer only.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "toml::Value")]
#[schemars(!try_from, with = "serde_json::Value", extend("type" = ["string", "integer"]))]
pub struct Address {
    host: String,
    port: u16,
}

impl Address {
    /// IPv4 if the host has it, as that is all that most VMC programs listen on.
    pub fn resolve(&self) -> std::io::Result<SocketAddr> {
        let found = (self.host.trim_matches(['[', ']']), self.port).to_socket_addrs()?;
        found.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| std::io::ErrorKind::NotFound.into())
    }
}

impl TryFrom<toml::Value> for Address {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let (host, port) = text.trim().rsplit_once(':').unwrap_or(("", text.trim()));
        let port = port.parse().ok().filter(|&port| port != 0 && !host.contains(['/', ' ']));
        let port = port.ok_or("expected a port from 1 to 65535, or a host and a port such as \"127.0.0.1:39539\"")?;
        Ok(Self { host: if host.is_empty() { "127.0.0.1" } else { host }.to_owned(), port })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}", self.host, self.port)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_port_alone_is_on_loopback_and_nonsense_is_refused() {
        let read = |value: toml::Value| Address::try_from(value).map(|address| address.resolve().unwrap().to_string());
        for value in [39540.into(), "39540".into(), ":39540".into(), "127.0.0.1:39540".into()] {
            assert_eq!(read(value).unwrap(), "127.0.0.1:39540");
        }
        assert_eq!(read("[::1]:9".into()).unwrap(), "[::1]:9");
        for value in [0.into(), 70000.into(), true.into(), "127.0.0.1".into(), "udp://127.0.0.1:9".into()] {
            assert!(read(value).is_err());
        }
    }
}
