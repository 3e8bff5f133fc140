//! A custom mutator for the fuzzers that read glTF. Randomly changed bytes seldom get past the JSON parser, so half of
//! the time this changes one value of the JSON and keeps the text well formed.

use fastrand::Rng;
use serde_json::Value;

/// Numbers that tend to break arithmetic: zero, negative, tiny, huge, and at or beyond the limits of `f32`.
const EXTREME_NUMBERS: [f64; 10] = [0.0, -1.0, 0.5, 1e-30, 1e-7, 1e7, 1e19, 3e38, -3e38, 1e300];

// The input is the first `size` bytes of `data`. The mutator changes it in place, and returns its new size.
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut random = Rng::with_seed(seed.into());
    if random.bool()
        && let Ok(mut root) = serde_json::from_slice::<Value>(&data[..size])
    {
        mutate_document(&mut root, &mut random);
        let text = root.to_string();
        if text.len() <= max_size {
            data[..text.len()].copy_from_slice(text.as_bytes());
            return text.len();
        }
    }
    // Otherwise libFuzzer's own mutator changes the bytes.
    libfuzzer_sys::fuzzer_mutate(data, size, max_size)
});

/// Mutates one value, picked at random from anywhere in `root`.
fn mutate_document(root: &mut Value, random: &mut Rng) {
    let mut pointers = Vec::new();
    collect_pointers(root, String::new(), &mut pointers);
    let target_pointer = &pointers[random.usize(..pointers.len())];
    let donor_pointer = &pointers[random.usize(..pointers.len())];
    let donor = root.pointer(donor_pointer).cloned().unwrap_or_default();
    if let Some(target) = root.pointer_mut(target_pointer) {
        mutate_value(target, donor, random);
    }
}

/// Appends to `pointers` the JSON Pointer, such as `/nodes/0/name`, of everything within `value`, and then `pointer`,
/// which is that of `value` itself.
fn collect_pointers(value: &Value, pointer: String, pointers: &mut Vec<String>) {
    match value {
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                collect_pointers(item, format!("{pointer}/{index}"), pointers);
            }
        }
        Value::Object(entries) => {
            for (key, item) in entries {
                collect_pointers(item, format!("{pointer}/{key}"), pointers);
            }
        }
        _ => {}
    }
    pointers.push(pointer);
}

/// Changes `value` in a way that is chosen by its type and by a roll from 0 to 3. If no other way applies, `value` is
/// replaced by `donor`, a copy of another value of the same document.
fn mutate_value(value: &mut Value, donor: Value, random: &mut Rng) {
    let roll = random.u8(..4);
    match (value, roll) {
        (Value::Array(items), 0) if !items.is_empty() => {
            items.remove(random.usize(..items.len()));
        }
        (Value::Array(items), 1) if !items.is_empty() => {
            let duplicate = items[random.usize(..items.len())].clone();
            items.push(duplicate);
        }
        (Value::Array(items), 2) if items.iter().all(Value::is_f64) => items.fill(extreme_number(random)),
        (Value::Object(entries), 0..3) if !entries.is_empty() => {
            let key = entries.keys().nth(random.usize(..entries.len())).cloned().unwrap_or_default();
            entries.remove(&key);
        }
        // An integer is usually an index or a count, so it mostly becomes another small one, and sometimes 2^n - 1.
        (value, 0..3) if value.is_u64() => *value = random.u64(..32).into(),
        (value, _) if value.is_u64() => *value = (u64::MAX >> random.u32(..64)).into(),
        (value, _) if value.is_f64() => *value = extreme_number(random),
        (value, _) => *value = donor,
    }
}

fn extreme_number(random: &mut Rng) -> Value {
    EXTREME_NUMBERS[random.usize(..EXTREME_NUMBERS.len())].into()
}
