// Turns radiance into a colour that a display can show. Colours stay linear, because the attachment encodes sRGB
// itself.
//
// build.rs joins this file to light.wgsl.

// Applies the exposure and the Khronos PBR Neutral tone mapper, which keeps base colours as they were authored.
fn tone_map(radiance: vec3f) -> vec3f {
    let color = radiance * light.exposure;
    // The curve first subtracts the 4% that a dielectric reflects, easing that amount to zero for the darkest colours.
    let darkest = min(color.r, min(color.g, color.b));
    let fresnel_offset = select(0.04, darkest - 6.25 * darkest * darkest, darkest < 0.08);
    return compress_highlights(color - fresnel_offset);
}

// The second half of PBR Neutral, which rolls bright colours off towards white. Toon shading uses this half alone,
// because it has no Fresnel reflection to subtract.
fn compress_highlights(color: vec3f) -> vec3f {
    // A colour is unchanged until its brightest channel passes the knee.
    const KNEE = 0.76;
    const HEADROOM = 1.0 - KNEE;
    // A greater value makes highlights turn white sooner.
    const DESATURATION = 0.15;
    let peak = max(max(color.r, color.g), max(color.b, KNEE));
    let compressed_peak = 1.0 - HEADROOM * HEADROOM / (peak + HEADROOM - KNEE);
    let compressed = color * compressed_peak / peak;
    let saturation = 1.0 / (DESATURATION * (peak - compressed_peak) + 1.0);
    return mix(vec3f(compressed_peak), compressed, saturation);
}

// Adds noise of about one step of an 8-bit sRGB picture, which breaks up banding in a sky or on a plain wall.
fn dither(color: vec3f, pixel: vec2f) -> vec3f {
    // This is interleaved gradient noise, moved to the range -0.5 to 0.5.
    let noise = fract(52.9829189 * fract(dot(pixel, vec2f(0.06711056, 0.00583715)))) - 0.5;
    // Treating sRGB as a square root, one step is 2 * sqrt(color) / 255 in linear light.
    return color + sqrt(max(color, vec3f())) * (noise * 2.0 / 255.0);
}
