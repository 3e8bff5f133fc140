//! Reading a model's licence from glTF's `asset.copyright` and `asset.extras`, or from the `meta` of VRM 0.x and 1.0.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::LenientJson;
use crate::import::Licence;

/// The entries of a VRM's `meta` that have a field of their own in [`Licence`], or that name its thumbnail.
const NOT_TERMS: [&str; 7] =
    ["name", "title", "authors", "author", "copyrightInformation", "thumbnailImage", "texture"];

/// The licence in the file's JSON, or `None` if the file says nothing of one.
pub fn read(json: &Value) -> Option<Licence> {
    let extensions = &json["extensions"];
    let mut licence = if let Some(vrm) = extensions.get("VRMC_vrm") {
        vrm_1(&vrm["meta"])
    } else if let Some(vrm) = extensions.get("VRM") {
        vrm_0(&vrm["meta"])
    } else {
        plain_gltf(&json["asset"]["extras"])
    };
    licence.copyright = licence.copyright.or_else(|| non_empty_text(&json["asset"]["copyright"]));
    (licence != Licence::default()).then_some(licence)
}

/// VRM 1.0 forbids whatever it does not expressly allow.
fn vrm_1(meta: &Value) -> Licence {
    let modification = meta["modification"].text();
    Licence {
        title: non_empty_text(&meta["name"]),
        authors: meta["authors"].list().iter().filter_map(non_empty_text).collect(),
        copyright: non_empty_text(&meta["copyrightInformation"]),
        allows_redistribution: Some(meta["allowRedistribution"] == true),
        allows_modification: Some(modification.starts_with("allowModification")),
        allows_modified_redistribution: Some(modification == "allowModificationRedistribution"),
        terms: other_terms(meta),
    }
}

/// VRM 0.x names one of a fixed list of licences. The name "Other" comes with a URL, so its permissions are unknown.
fn vrm_0(meta: &Value) -> Licence {
    let (allows_redistribution, allows_modification) = match meta["licenseName"].text() {
        "Redistribution_Prohibited" => (Some(false), None),
        "CC_BY_ND" | "CC_BY_NC_ND" => (Some(true), Some(false)),
        "CC0" | "CC_BY" | "CC_BY_NC" | "CC_BY_SA" | "CC_BY_NC_SA" => (Some(true), Some(true)),
        _ => (None, None),
    };
    Licence {
        title: non_empty_text(&meta["title"]),
        authors: Vec::from_iter(non_empty_text(&meta["author"])),
        allows_redistribution,
        allows_modification,
        terms: other_terms(meta),
        ..Licence::default()
    }
}

/// Our own exports keep a whole [`Licence`] in `asset.extras.licence`. Sketchfab's downloads have separate keys
/// for the title, author, licence and source directly in `asset.extras`.
fn plain_gltf(extras: &Value) -> Licence {
    if let Ok(licence) = Licence::deserialize(&extras["licence"]) {
        return licence;
    }
    let term = |key: &str| Some((key.to_owned(), non_empty_text(&extras[key])?));
    Licence {
        title: non_empty_text(&extras["title"]),
        authors: Vec::from_iter(non_empty_text(&extras["author"])),
        terms: ["license", "source"].into_iter().filter_map(term).collect(),
        ..Licence::default()
    }
}

/// Every entry of `meta` that [`Licence`] has no field for, as text.
fn other_terms(meta: &Value) -> BTreeMap<String, String> {
    let Some(entries) = meta.as_object() else { return BTreeMap::new() };
    let entries = entries.iter().filter(|(key, _)| !NOT_TERMS.contains(&key.as_str()));
    entries.filter_map(|(key, value)| Some((key.clone(), non_empty_text(value)?))).collect()
}

/// A JSON value as text, or `None` if it is empty. Some exporters write "undefined" for an empty field.
fn non_empty_text(value: &Value) -> Option<String> {
    let text = match value {
        Value::String(text) => text.trim().to_owned(),
        Value::Bool(allowed) => allowed.to_string(),
        Value::Array(items) => items.iter().filter_map(non_empty_text).collect::<Vec<_>>().join(", "),
        _ => String::new(),
    };
    (!text.is_empty() && text != "undefined").then_some(text)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn prohibitions(extension: &str, meta: Value) -> Vec<&'static str> {
        read(&json!({ "extensions": { extension: { "meta": meta } } })).unwrap().prohibitions()
    }

    #[test]
    fn each_version_of_vrm_forbids_what_its_terms_say() {
        assert_eq!(prohibitions("VRMC_vrm", json!({})), ["redistribution", "modification"]);
        let private_changes = json!({ "allowRedistribution": true, "modification": "allowModification" });
        assert_eq!(prohibitions("VRMC_vrm", private_changes), ["redistribution of a modified copy"]);
        let free = json!({ "allowRedistribution": true, "modification": "allowModificationRedistribution" });
        assert!(prohibitions("VRMC_vrm", free).is_empty());
        assert_eq!(prohibitions("VRM", json!({ "licenseName": "Redistribution_Prohibited" })), ["redistribution"]);
        assert_eq!(prohibitions("VRM", json!({ "licenseName": "CC_BY_NC_ND" })), ["modification"]);
        assert!(prohibitions("VRM", json!({ "licenseName": "CC_BY" })).is_empty());
    }

    #[test]
    fn a_plain_gltf_has_a_licence_only_if_it_says_something() {
        assert_eq!(read(&json!({ "asset": { "copyright": "" } })), None);
        let licence = read(&json!({ "asset": { "copyright": "Studio", "extras": { "author": "A" } } })).unwrap();
        assert_eq!((licence.copyright.as_deref(), licence.authors), (Some("Studio"), vec!["A".to_owned()]));
    }
}
