//! A scene's settings by dotted key, such as `tracking.floor_offset`, which is how sliders, takes and remembered
//! settings name them.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use strum::VariantArray;
use toml::{Table, Value};
use toml_edit::Key;

use super::{Scene, WORLD_TABLES};
use crate::tracking::Action;

/// Values by dotted key.
pub type SettingsByKey = BTreeMap<String, Value>;

/// The tables whose keys shape the wearer's body.
const BODY_TABLES: [&str; 9] =
    ["avatar", "calibration", "tracking", "input", "locomotion", "body", "feet", "gaze", "ragdoll"];

/// The keys of `[graph]` that name no file.
const INLINE_GRAPH_KEYS: [&str; 3] = ["parameters", "spaces", "layers"];

/// Each setting that is written in `scene`, leaving out [`WORLD_TABLES`] other than `[graph]`. Each key directly under
/// `[graph]` stays one value, even if it holds tables.
pub fn flatten(scene: &Table) -> SettingsByKey {
    let mut settings = SettingsByKey::new();
    for (name, value) in scene {
        if let ("graph", Some(graph)) = (name.as_str(), value.as_table()) {
            settings.extend(graph.iter().map(|(part, value)| (format!("graph.{}", Key::new(part)), value.clone())));
        } else if !WORLD_TABLES.contains(&name.as_str()) {
            insert_leaves(&mut settings, Key::new(name).to_string(), value);
        }
    }
    settings
}

fn insert_leaves(settings: &mut SettingsByKey, key: String, value: &Value) {
    let Value::Table(table) = value else {
        settings.insert(key, value.clone());
        return;
    };
    for (name, inner) in table {
        insert_leaves(settings, format!("{key}.{}", Key::new(name)), inner);
    }
}

/// The names in a dotted key. As in TOML, a name with a dot or a space in it has quotation marks.
pub fn split_key(key: &str) -> Result<Vec<String>> {
    Ok(Key::parse(key)?.iter().map(|name| name.get().to_owned()).collect())
}

/// The dotted key that sets the avatar's own morph target or expression called `name`.
pub fn morph_key(name: &str) -> String {
    format!("avatar.morphs.{}", Key::new(name))
}

/// Whether a take records this setting. A setting that names a file never counts, so that a take's settings cannot make
/// the program open a file.
pub fn is_carried_by_takes(key: &str) -> bool {
    match split_key(key).as_deref() {
        Ok([table, name]) if table == "graph" => INLINE_GRAPH_KEYS.contains(&name.as_str()),
        Ok([table, name, ..]) => BODY_TABLES.contains(&table.as_str()) && !(table == "avatar" && name == "path"),
        _ => false,
    }
}

impl Scene {
    /// Every setting that shapes the wearer's body. Defaults are spelt out, since a later release may have others.
    pub(crate) fn body_settings(&self) -> Result<SettingsByKey> {
        let checked = &self.settings;
        let mut settings = SettingsByKey::clone(&self.origin.stated);
        insert_all(&mut settings, "avatar.fit", checked.fit)?;
        insert_all(&mut settings, "avatar.proportions", &checked.proportions)?;
        insert_all(&mut settings, "calibration", checked.calibration)?;
        insert_all(&mut settings, "tracking", &checked.tracking)?;
        insert_all(&mut settings, "locomotion", checked.locomotion)?;
        insert_all(&mut settings, "body", checked.body)?;
        insert_all(&mut settings, "feet", checked.feet)?;
        insert_all(&mut settings, "ragdoll", checked.ragdoll)?;
        for (name, weight) in &checked.morphs {
            insert_all(&mut settings, &morph_key(name), weight)?;
        }
        let rig = &checked.description;
        for (name, value) in [
            ("upper_arm_twist", rig.upper_arm_twist),
            ("lower_arm_twist", rig.lower_arm_twist),
            ("upper_leg_twist", rig.upper_leg_twist),
            ("lower_leg_twist", rig.lower_leg_twist),
            ("arm_stretch", rig.arm_stretch),
            ("leg_stretch", rig.leg_stretch),
            ("feet_spacing", rig.feet_spacing),
        ] {
            insert_all(&mut settings, &format!("avatar.rig.{name}"), value)?;
        }
        insert_all(&mut settings, "avatar.rig.translation", rig.translation)?;
        for &action in Action::VARIANTS {
            let sources: Vec<String> = checked.input.sources(action).iter().map(|source| source.name()).collect();
            insert_all(&mut settings, &format!("input.{action}"), sources)?;
        }
        settings.retain(|key, _| is_carried_by_takes(key));
        Ok(settings)
    }
}

/// Inserts `value` at `key`, or each of its fields below that key.
fn insert_all(settings: &mut SettingsByKey, key: &str, value: impl Serialize) -> Result<()> {
    // Going through text keeps an `f32` such as 0.35 short, where a direct conversion gives 0.3499999940395355.
    let text = toml::to_string(&BTreeMap::from([("value", value)]))?;
    insert_leaves(settings, key.to_owned(), &text.parse::<Table>()?["value"]);
    Ok(())
}
