//! The network's activation functions. They have no calls or branches, so that a loop over them becomes SIMD.

use std::f32::consts::{LN_2, LOG2_E};

/// The logistic function, which maps any number into 0 to 1.
#[inline(always)]
pub fn sigmoid(value: f32) -> f32 {
    /// This keeps `exp` in its range, and keeps denormal numbers, which are slow, out of the next layer.
    const LIMIT: f32 = 30.0;

    1.0 / (1.0 + exp(-value.clamp(-LIMIT, LIMIT)))
}

/// The hyperbolic tangent.
#[inline(always)]
pub fn tanh(value: f32) -> f32 {
    2.0 * sigmoid(2.0 * value) - 1.0
}

/// The SiLU (sigmoid linear unit).
#[inline(always)]
pub fn silu(value: f32) -> f32 {
    value * sigmoid(value)
}

/// SwiGLU: SiLU of the first half of `values`, times the second half.
pub fn swiglu<const UNITS: usize>(values: &[f32]) -> [f32; UNITS] {
    let (gates, inputs) = values.split_at(UNITS);
    let mut outputs = [0.0; UNITS];
    for ((output, &gate), &input) in outputs.iter_mut().zip(gates).zip(inputs) {
        *output = silu(gate) * input;
    }
    outputs
}

/// The exponential of a `value` between -80 and 80, to five significant digits. `f32::exp` is a call into the C library.
///
/// This is range reduction: the result is a whole power of two, times a Taylor series for the small remainder.
#[inline(always)]
fn exp(value: f32) -> f32 {
    const MANTISSA_BITS: u32 = f32::MANTISSA_DIGITS - 1;
    /// Adding this rounds a number to a whole one, which is left in the low bits of the sum.
    const ROUNDER: f32 = 1.5 * (1 << MANTISSA_BITS) as f32;

    let rounded = value * LOG2_E + ROUNDER;
    // The shift moves the whole number into the exponent of a float, and the bits of 1 add the exponent's bias.
    let power_of_two = f32::from_bits((rounded.to_bits() << MANTISSA_BITS).wrapping_add(1.0_f32.to_bits()));
    let x = value - (rounded - ROUNDER) * LN_2;
    power_of_two * (1.0 + x * (1.0 + x * (1.0 / 2.0 + x * (1.0 / 6.0 + x * (1.0 / 24.0 + x * (1.0 / 120.0))))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_exponential_has_five_significant_digits() {
        for value in (-8000..=8000_i16).map(|hundredths| f32::from(hundredths) / 100.0) {
            assert!((exp(value) / value.exp() - 1.0).abs() < 1e-5, "{value}");
        }
        assert!(sigmoid(f32::MAX) == 1.0 && sigmoid(f32::MIN) < 1e-12);
    }
}
