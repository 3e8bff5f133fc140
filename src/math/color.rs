//! Conversion between colour spaces.

use glam::Vec3;

/// Decodes an sRGB colour, as a screen or a colour picker gives it, into linear light. Components are from 0 to 1.
pub fn linear_from_srgb(srgb: Vec3) -> Vec3 {
    // The constants are those of the standard sRGB transfer function: a short straight part, then a power curve.
    srgb.map(|encoded| if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) })
}
