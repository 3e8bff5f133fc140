//! Declares the parameter struct of a stage together with its values, so that each value stands beside its meaning.

/// `parameters! { const NAME: Type { field: f32 = 1.0, } }` defines the struct `Type`, and the constant `NAME` of that
/// type. A parameter that no code reads is reported by the compiler, as any unused field is.
macro_rules! parameters {
    (
        $(#[$doc:meta])*
        $visibility:vis const $name:ident: $type:ident {
            $($(#[$field_doc:meta])* $field:ident: $field_type:ty = $value:expr,)*
        }
    ) => {
        $(#[$doc])*
        $visibility struct $type {
            $($(#[$field_doc])* pub $field: $field_type,)*
        }

        $visibility const $name: $type = $type { $($field: $value,)* };
    };
}

pub(crate) use parameters;
