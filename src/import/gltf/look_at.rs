//! Reading how a VRM's eyes follow a gaze. VRM 0.x and 1.0 hold the same data under different keys.

use serde_json::Value;

use super::LenientJson;
use crate::import::{LookAt, RangeMap};

/// The keys that one version of VRM uses.
struct LookAtKeys {
    /// The key that says whether bones or expressions move the eyes.
    kind: &'static str,
    /// The start of each range map's key. A direction such as "VerticalUp" follows it.
    map_prefix: &'static str,
    /// The keys within a range map.
    map_input: &'static str,
    map_output: &'static str,
}

const VRM_0_KEYS: LookAtKeys =
    LookAtKeys { kind: "lookAtTypeName", map_prefix: "lookAt", map_input: "xRange", map_output: "yRange" };
const VRM_1_KEYS: LookAtKeys =
    LookAtKeys { kind: "type", map_prefix: "rangeMap", map_input: "inputMaxValue", map_output: "outputScale" };

/// The look-at settings in a file's `json`, if it has any.
pub fn read(json: &Value) -> Option<LookAt> {
    match json["extensions"].get("VRMC_vrm") {
        Some(vrm_1) => Some(read_with_keys(vrm_1.get("lookAt")?, &VRM_1_KEYS)),
        None => Some(read_with_keys(json["extensions"]["VRM"].get("firstPerson")?, &VRM_0_KEYS)),
    }
}

fn read_with_keys(look_at: &Value, keys: &LookAtKeys) -> LookAt {
    let by_expression = matches!(look_at[keys.kind].text(), "expression" | "BlendShape");
    // By default a gaze of 90° gives an expression its full weight, or turns an eye's bone by 10°.
    let default_output = if by_expression { 1.0 } else { 10.0 };
    let range_map = |direction: &str| {
        let map = &look_at[format!("{}{direction}", keys.map_prefix)];
        RangeMap {
            input_degrees: map[keys.map_input].number_or(90.0),
            output: map[keys.map_output].number_or(default_output).max(0.0),
        }
    };
    LookAt {
        by_expression,
        inner: range_map("HorizontalInner"),
        outer: range_map("HorizontalOuter"),
        down: range_map("VerticalDown"),
        up: range_map("VerticalUp"),
    }
}
