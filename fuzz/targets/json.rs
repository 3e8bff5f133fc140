//! A mutator that keeps glTF's JSON well formed half of the time, since changed bytes seldom get past its parser.

use fastrand::Rng;
use serde_json::Value;

const EXTREMES: [f64; 10] = [0.0, -1.0, 0.5, 1e-30, 1e-7, 1e7, 1e19, 3e38, -3e38, 1e300];

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    let mut random = Rng::with_seed(seed.into());
    if random.bool()
        && let Ok(mut root) = serde_json::from_slice::<Value>(&data[..size])
    {
        let mut places = Vec::new();
        list(&root, String::new(), &mut places);
        let [place, other] = [(); 2].map(|()| &places[random.usize(..places.len())]);
        let other = root.pointer(other).cloned().unwrap_or_default();
        root.pointer_mut(place).into_iter().for_each(|value| spoil(value, other.clone(), &mut random));
        let text = root.to_string();
        if text.len() <= most {
            data[..text.len()].copy_from_slice(text.as_bytes());
            return text.len();
        }
    }
    libfuzzer_sys::fuzzer_mutate(data, size, most)
});

/// The JSON pointer of every value.
fn list(value: &Value, place: String, places: &mut Vec<String>) {
    match value {
        Value::Array(items) => (0..).zip(items).for_each(|(at, item)| list(item, format!("{place}/{at}"), places)),
        Value::Object(entries) => entries.iter().for_each(|(key, item)| list(item, format!("{place}/{key}"), places)),
        _ => {}
    }
    places.push(place);
}

fn spoil(value: &mut Value, other: Value, random: &mut Rng) {
    match (value, random.u8(..4)) {
        (Value::Array(items), 0) if !items.is_empty() => drop(items.remove(random.usize(..items.len()))),
        (Value::Array(items), 1) if !items.is_empty() => items.push(items[random.usize(..items.len())].clone()),
        (Value::Array(items), 2) if items.iter().all(Value::is_f64) => items.fill(extreme(random)),
        (Value::Object(entries), 0..3) if !entries.is_empty() => {
            let key = entries.keys().nth(random.usize(..entries.len())).cloned().unwrap_or_default();
            entries.remove(&key);
        }
        (value, 0..3) if value.is_u64() => *value = random.u64(..32).into(),
        (value, _) if value.is_u64() => *value = (u64::MAX >> random.u32(..64)).into(),
        (value, _) if value.is_f64() => *value = extreme(random),
        (value, _) => *value = other,
    }
}

fn extreme(random: &mut Rng) -> Value {
    EXTREMES[random.usize(..EXTREMES.len())].into()
}
