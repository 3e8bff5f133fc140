//! The ranges that numbers in settings must lie in. Each is checked as it is read, so a mistake is shown at its line.
//!
//! A field names its range once, as in `#[serde(with = "Share::<f32>")]`, for both the check and the JSON Schema. The
//! type in angle brackets is the field's own: a number, a vector, an `Option` of either, or a table of them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::marker::PhantomData;

use glam::{Vec2, Vec3};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// An inclusive range of numbers, given as a type so that a serde attribute can name it.
pub trait NumberRange {
    const LOW: f32;
    const HIGH: f32;

    /// Fails if any of `numbers` is outside the range or is NaN.
    fn check<E: Error>(numbers: &[f32]) -> Result<(), E> {
        if numbers.iter().all(|number| (Self::LOW..=Self::HIGH).contains(number)) {
            Ok(())
        } else {
            Err(E::custom(format_args!("expected a number from {} to {}", Self::LOW, Self::HIGH)))
        }
    }
}

/// A field type that is made of numbers, each of which can be held to a range.
pub trait Numbers: Sized {
    /// Reads a value whose numbers are all in the range `R`.
    fn read_within<'de, R: NumberRange, D: Deserializer<'de>>(input: D) -> Result<Self, D::Error>;

    /// The type's schema, given the schema of each `number` in it.
    fn schema(number: Schema, generator: &mut SchemaGenerator) -> Schema;
}

/// A `T` that is checked against the range `R` as it is read. A container of these blames the entry that is wrong,
/// whereas a check after reading the container could only blame the whole of it.
struct InRange<T, R> {
    value: T,
    range: PhantomData<R>,
}

impl<'de, T: Numbers, R: NumberRange> Deserialize<'de> for InRange<T, R> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Ok(Self { value: T::read_within::<R, D>(input)?, range: PhantomData })
    }
}

impl Numbers for f32 {
    fn read_within<'de, R: NumberRange, D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let number = Self::deserialize(input)?;
        R::check(&[number])?;
        Ok(number)
    }

    fn schema(number: Schema, _: &mut SchemaGenerator) -> Schema {
        number
    }
}

/// Implements [`Numbers`] for glam's vectors, each given with its length.
macro_rules! vectors {
    ($($vector:ty: $length:literal),*) => {$(
        impl Numbers for $vector {
            fn read_within<'de, R: NumberRange, D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                let vector = Self::deserialize(input)?;
                R::check(&vector.to_array())?;
                Ok(vector)
            }

            fn schema(number: Schema, _: &mut SchemaGenerator) -> Schema {
                json_schema!({ "type": "array", "items": number, "minItems": $length, "maxItems": $length })
            }
        }
    )*};
}

vectors!(Vec2: 2, Vec3: 3);

impl<T: Numbers> Numbers for Option<T> {
    fn read_within<'de, R: NumberRange, D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Ok(Option::<InRange<T, R>>::deserialize(input)?.map(|checked| checked.value))
    }

    fn schema(number: Schema, generator: &mut SchemaGenerator) -> Schema {
        T::schema(number, generator)
    }
}

impl<K: DeserializeOwned + Ord + JsonSchema, T: Numbers> Numbers for BTreeMap<K, T> {
    fn read_within<'de, R: NumberRange, D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let entries = BTreeMap::<K, InRange<T, R>>::deserialize(input)?;
        Ok(entries.into_iter().map(|(key, checked)| (key, checked.value)).collect())
    }

    fn schema(number: Schema, generator: &mut SchemaGenerator) -> Schema {
        let names = generator.subschema_for::<K>();
        let values = T::schema(number, generator);
        json_schema!({ "type": "object", "propertyNames": names, "additionalProperties": values })
    }
}

/// Defines a type for each named range, with what `#[serde(with)]` needs: `deserialize`, `serialize` and a schema.
macro_rules! ranges {
    ($($(#[$doc:meta])* $name:ident: $low:literal ..= $high:literal,)*) => {$(
        $(#[$doc])*
        pub struct $name<T>(PhantomData<T>);

        impl<T> NumberRange for $name<T> {
            const LOW: f32 = $low;
            const HIGH: f32 = $high;
        }

        #[allow(dead_code, reason = "some ranges belong only to settings that are never serialized")]
        impl<T: Numbers> $name<T> {
            pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<T, D::Error> {
                T::read_within::<Self, D>(input)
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
    /// A blend weight, or a component of a colour.
    Share: 0.0..=1.0,
    /// A multiplier, such as the one on a bone's length.
    Factor: 0.1..=10.0,
    /// A small correction, in metres.
    Offset: -2.0..=2.0,
    /// A person's height or arm span, in metres.
    Stature: 0.5..=2.8,
    /// A size in metres, or another amount that must be above zero.
    Extent: 0.001..=10000.0,
    /// A speed, time or brightness.
    Amount: 0.0..=1000.0,
    /// A position, or any other number that may be negative.
    Signed: -100000.0..=100000.0,
    /// An angle, in degrees.
    Degrees: -360.0..=360.0,
    /// A sound level in decibels, where 0 is full scale.
    Decibels: -100.0..=0.0,
}
