//! The `[stream]` table of a scene, which sets up VMC (the Virtual Motion Capture protocol).
//!
//! These settings live here so that `scene` need not import `vmc`.

use std::fmt;
use std::net::{SocketAddr, ToSocketAddrs};

use schemars::JsonSchema;
use serde::Deserialize;

/// The host of an address that gives only a port.
const LOOPBACK: &str = "127.0.0.1";

// The doc comments on these two types are also their descriptions in the scene's JSON Schema.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StreamSettings {
    /// Where to send the body and face, such as "127.0.0.1:39539".
    #[serde(deserialize_with = "address_unless_empty")]
    pub vmc: Option<StreamAddress>,
    /// The port to take trackers and face weights on, such as 39540.
    #[serde(deserialize_with = "address_unless_empty")]
    pub vmc_listen: Option<StreamAddress>,
    /// Sends a VRM's bones as rotations from the T-pose, for a receiver that does not take the file's own (raw) bones.
    pub vmc_normalised: bool,
}

/// An empty address is how the panel switches off one that the scene gives.
fn address_unless_empty<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Option<StreamAddress>, D::Error> {
    match toml::Value::deserialize(input)? {
        toml::Value::String(text) if text.trim().is_empty() => Ok(None),
        value => StreamAddress::try_from(value).map(Some).map_err(serde::de::Error::custom),
    }
}

/// "host:port", or a port alone for this computer only.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "toml::Value")]
#[schemars(rename = "Address", !try_from, with = "serde_json::Value", extend("type" = ["string", "integer"]))]
pub struct StreamAddress {
    host: String,
    port: u16,
}

impl StreamAddress {
    /// Looks the host up. An IPv4 address is preferred, because most VMC programs listen only on IPv4.
    pub fn resolve(&self) -> std::io::Result<SocketAddr> {
        let host_without_brackets = self.host.trim_matches(['[', ']']);
        let found = (host_without_brackets, self.port).to_socket_addrs()?;
        // `false` sorts before `true`, so the minimum is the first IPv4 address if there is one.
        found.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| std::io::ErrorKind::NotFound.into())
    }
}

impl TryFrom<toml::Value> for StreamAddress {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let (host, port) = text.trim().rsplit_once(':').unwrap_or(("", text.trim()));
        let host = if host.is_empty() { LOOPBACK } else { host };
        match port.parse() {
            Ok(port) if port != 0 && !host.contains(['/', ' ']) => Ok(Self { host: host.to_owned(), port }),
            _ => Err("expected a port from 1 to 65535, or a host and a port such as \"127.0.0.1:39539\""),
        }
    }
}

impl fmt::Display for StreamAddress {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}", self.host, self.port)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_port_alone_is_on_loopback_and_nonsense_is_refused() {
        let read =
            |value: toml::Value| StreamAddress::try_from(value).map(|address| address.resolve().unwrap().to_string());
        for value in [39540.into(), "39540".into(), ":39540".into(), "127.0.0.1:39540".into()] {
            assert_eq!(read(value).unwrap(), "127.0.0.1:39540");
        }
        assert_eq!(read("[::1]:9".into()).unwrap(), "[::1]:9");
        for value in [0.into(), 70000.into(), true.into(), "127.0.0.1".into(), "udp://127.0.0.1:9".into()] {
            assert!(read(value).is_err());
        }
    }
}
