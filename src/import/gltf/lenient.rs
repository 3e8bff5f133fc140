//! Reading optional JSON, where anything missing or of the wrong type means "use the default".

use glam::Vec3;
use serde_json::Value;

/// Getters that cannot fail. Indexing a [`Value`] by a missing key gives `null`, so they work at the end of any path,
/// as in `json["asset"]["version"].text()`.
pub trait LenientJson {
    /// The string, or else an empty one.
    fn text(&self) -> &str;

    /// The array's items, or else none.
    fn list(&self) -> &[Value];

    /// The value as an index, count or enum code, if it is a whole number that is not negative.
    fn as_usize(&self) -> Option<usize>;

    /// The number if it is finite, or else `default`.
    fn number_or(&self, default: f32) -> f32;

    /// The array's first `N` numbers. Each one that is missing or not finite is taken from `default`.
    fn numbers_or<const N: usize>(&self, default: [f32; N]) -> [f32; N];

    /// A vector as VRM 0.x writes it: an object with the keys `x`, `y` and `z`, each of which defaults to zero.
    fn xyz(&self) -> Vec3;
}

impl LenientJson for Value {
    fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn list(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn as_usize(&self) -> Option<usize> {
        self.as_u64().and_then(|number| number.try_into().ok())
    }

    fn number_or(&self, default: f32) -> f32 {
        self.as_f64().map(|number| number as f32).filter(|number| number.is_finite()).unwrap_or(default)
    }

    fn numbers_or<const N: usize>(&self, default: [f32; N]) -> [f32; N] {
        std::array::from_fn(|i| self[i].number_or(default[i]))
    }

    fn xyz(&self) -> Vec3 {
        Vec3::new(self["x"].number_or(0.0), self["y"].number_or(0.0), self["z"].number_or(0.0))
    }
}
