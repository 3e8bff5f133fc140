//! Checks that settings pass as they are read, so that a mistake is reported at its line.
//!
//! A field names its range once, as in `#[serde(with = "Share::<f32>")]`, for both the check and the JSON Schema.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::marker::PhantomData;

use glam::{Vec2, Vec3};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Something made of numbers that can each be checked.
pub trait Numbers {
    fn all(&self, test: &dyn Fn(f32) -> bool) -> bool;

    /// Its schema, given that of each number.
    fn schema(number: Schema, generator: &mut SchemaGenerator) -> Schema;
}

impl Numbers for f32 {
    fn all(&self, test: &dyn Fn(f32) -> bool) -> bool {
        test(*self)
    }

    fn schema(number: Schema, _: &mut SchemaGenerator) -> Schema {
        number
    }
}

macro_rules! vectors {
    ($($vector:ty: $length:literal),*) => {$(
        impl Numbers for $vector {
            fn all(&self, test: &dyn Fn(f32) -> bool) -> bool {
                self.to_array().into_iter().all(test)
            }

            fn schema(number: Schema, _: &mut SchemaGenerator) -> Schema {
                json_schema!({ "type": "array", "items": number, "minItems": $length, "maxItems": $length })
            }
        }
    )*};
}

vectors!(Vec2: 2, Vec3: 3);

impl<T: Numbers> Numbers for Option<T> {
    fn all(&self, test: &dyn Fn(f32) -> bool) -> bool {
        self.iter().all(|value| value.all(test))
    }

    fn schema(number: Schema, generator: &mut SchemaGenerator) -> Schema {
        T::schema(number, generator)
    }
}

impl<K: JsonSchema, T: Numbers> Numbers for BTreeMap<K, T> {
    fn all(&self, test: &dyn Fn(f32) -> bool) -> bool {
        self.values().all(|value| value.all(test))
    }

    fn schema(number: Schema, generator: &mut SchemaGenerator) -> Schema {
        let (names, values) = (generator.subschema_for::<K>(), T::schema(number, generator));
        json_schema!({ "type": "object", "propertyNames": names, "additionalProperties": values })
    }
}

macro_rules! ranges {
    ($($(#[$doc:meta])* $name:ident: $low:literal ..= $high:literal,)*) => {$(
        $(#[$doc])*
        pub struct $name<T>(PhantomData<T>);

        #[allow(dead_code, reason = "only a field with a default is ever written")]
        impl<T: Numbers> $name<T> {
            pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<T, D::Error>
            where
                T: Deserialize<'de>,
            {
                let value = T::deserialize(input)?;
                if value.all(&|number| ($low..=$high).contains(&number)) {
                    Ok(value)
                } else {
                    Err(D::Error::custom(format_args!("expected a number from {} to {}", $low, $high)))
                }
            }

            pub fn serialize<S: Serializer>(value: &impl Serialize, output: S) -> Result<S::Ok, S::Error> {
                value.serialize(output)
            }
        }

        impl<T: Numbers> JsonSchema for $name<T> {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(generator: &mut SchemaGenerator) -> Schema {
                T::schema(json_schema!({ "type": "number", "minimum": $low, "maximum": $high }), generator)
            }
        }
    )*};
}

ranges! {
    /// A weight, or a part of a colour.
    Share: 0.0..=1.0,
    /// What a length is multiplied by.
    Factor: 0.1..=10.0,
    /// A small correction, in metres.
    Offset: -2.0..=2.0,
    /// A person's height or arm span, in metres.
    Stature: 0.5..=2.8,
    /// The size of a thing, in metres.
    Extent: 0.001..=10000.0,
    /// A speed, time or brightness.
    Amount: 0.0..=1000.0,
    /// A position, or any other number that may be negative.
    Signed: -100000.0..=100000.0,
    Degrees: -360.0..=360.0,
    /// A sound's level, from that of the loudest.
    Decibels: -100.0..=0.0,
}

/// What a picture's width and height are multiplied by, or `None` for `"auto"`.
pub fn resolution<'de, D: Deserializer<'de>>(input: D) -> Result<Option<f32>, D::Error> {
    let value = toml::Value::deserialize(input)?;
    match value.as_float().or(value.as_integer().map(|whole| whole as f64)) {
        Some(scale) if (0.1..=2.0).contains(&scale) => Ok(Some(scale as f32)),
        None if value.as_str() == Some("auto") => Ok(None),
        _ => Err(D::Error::custom("expected a number from 0.1 to 2, or \"auto\"")),
    }
}

pub fn resolution_schema(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "anyOf": [{ "type": "number", "minimum": 0.1, "maximum": 2.0 }, { "const": "auto" }] })
}
