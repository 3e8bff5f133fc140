//! Who made a model, and what they allow.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// A VRM's terms, or a glTF's copyright notice. A field is `None` or empty if the file does not state it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Licence {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub authors: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copyright: Option<String>,
    /// Whether the model may be given to others.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allows_redistribution: Option<bool>,
    /// Whether the model may be changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allows_modification: Option<bool>,
    /// Whether a changed model may be given to others.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allows_modified_redistribution: Option<bool>,
    /// The other terms, under the names and with the values that the file has, such as `commercialUsage`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub terms: BTreeMap<String, String>,
}

impl Licence {
    /// The forbidden uses that bear on exporting the model, as phrases for a message. An export is a modified copy.
    pub fn prohibitions(&self) -> Vec<&'static str> {
        let mut forbidden = Vec::new();
        if self.allows_redistribution == Some(false) {
            forbidden.push("redistribution");
        }
        if self.allows_modification == Some(false) {
            forbidden.push("modification");
        }
        if forbidden.is_empty() && self.allows_modified_redistribution == Some(false) {
            forbidden.push("redistribution of a modified copy");
        }
        forbidden
    }
}
