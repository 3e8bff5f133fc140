//! Reading optional JSON, where anything missing or of the wrong type means "use the default".

use serde_json::Value;

pub trait Lenient {
    fn text(&self) -> &str;
    fn list(&self) -> &[Value];
    fn index(&self) -> Option<usize>;
    fn number(&self, default: f32) -> f32;
    fn numbers<const N: usize>(&self, default: [f32; N]) -> [f32; N];
}

impl Lenient for Value {
    fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn list(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn index(&self) -> Option<usize> {
        self.as_u64().and_then(|index| index.try_into().ok())
    }

    fn number(&self, default: f32) -> f32 {
        self.as_f64().map(|number| number as f32).filter(|number| number.is_finite()).unwrap_or(default)
    }

    fn numbers<const N: usize>(&self, default: [f32; N]) -> [f32; N] {
        std::array::from_fn(|i| self[i].number(default[i]))
    }
}
