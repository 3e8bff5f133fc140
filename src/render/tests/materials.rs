//! Tests of textures, transparency and the shading models.

use glam::{Affine2, Vec4};

use super::*;
use crate::import::{AlphaMode, Clearcoat, ColorBind, MaterialColor, Sampler, Slot, Specular, Texture, Toon};

/// Draws `surfaces` from the front, and returns the colour of the middle pixel.
fn middle(offscreen: &mut OffscreenRenderer, surfaces: Vec<(Primitive, Material)>) -> IVec3 {
    color_at(&draw_from_front(offscreen, &scene_of([instance(surfaces, 0)])), SIZE.as_vec2() / 2.0)
}

#[test]
fn a_texture_follows_its_uv_set_its_own_transform_and_then_the_instances() {
    let Some(mut offscreen) = offscreen() else { return };
    let mut shown = |second_uvs, transform, instance_transform| {
        // The first set of coordinates points at the red texel, and the second set at the green texel.
        let uvs = [0.25, 0.75].map(|u| vec![Vec2::new(u, 0.5); 4]);
        let mut material = unlit(Vec3::ONE);
        let sampler = Sampler { nearest: true, ..Sampler::default() };
        material.textures[Slot::BaseColor as usize] = Some(Texture { image: 0, sampler, second_uvs, transform });
        let mut card = instance(vec![(Primitive { uvs, ..square(Vec3::ZERO, 1.0) }, material)], 0);
        card.uv_transforms[0] = instance_transform;
        color_at(&draw_from_front(&mut offscreen, &scene_of([card])), SIZE.as_vec2() / 2.0).as_vec3() / 255.0
    };
    let none = Affine2::IDENTITY;
    let next_texel = Affine2::from_translation(Vec2::X * 0.5);
    assert_eq!(shown(false, none, none), RED);
    assert_eq!(shown(true, none, none), GREEN);
    assert_eq!(shown(false, next_texel, none), GREEN);
    assert_eq!(shown(false, next_texel, Affine2::from_scale(Vec2::splat(0.5))), RED);
}

#[test]
fn alpha_masks_and_blends_in_queue_order() {
    let Some(mut offscreen) = offscreen() else { return };
    let layer = |z, color: Vec3, opacity, alpha, queue| {
        (square(Vec3::Z * z, 1.0), Material { base_color: color.extend(opacity), alpha, queue, ..unlit(color) })
    };
    let back = || layer(0.0, BLUE, 0.0, AlphaMode::Opaque, 0);
    let mask = AlphaMode::Mask { cutoff: 0.5 };
    let blend = AlphaMode::Blend { writes_depth: false };
    assert_eq!(middle(&mut offscreen, vec![layer(0.1, RED, 0.49, mask, 0), back()]), IVec3::Z * 255);
    assert_eq!(middle(&mut offscreen, vec![layer(0.1, RED, 0.5, mask, 0), back()]), IVec3::X * 255);
    // Half of the light is 188 in sRGB.
    let half = middle(&mut offscreen, vec![layer(0.1, RED, 0.5, blend, 0), back()]);
    assert!((half - IVec3::new(188, 0, 188)).abs().max_element() <= 1, "{half}");
    // The red layer is further away, but has the higher render queue number, so it is drawn last.
    let queued = vec![layer(0.1, RED, 1.0, blend, 1), layer(0.2, GREEN, 1.0, blend, 0)];
    assert_eq!(middle(&mut offscreen, queued), IVec3::X * 255);
}

#[test]
fn specular_glossiness_looks_like_the_same_material_in_metallic_roughness() {
    let Some(mut offscreen) = offscreen() else { return };
    let base_color = Vec4::new(0.6, 0.3, 0.1, 1.0);
    let [metallic, specular] = [
        Shading::MetallicRoughness { metallic: 0.0, roughness: 0.3 },
        Shading::SpecularGlossiness { specular: Vec3::splat(0.04), glossiness: 0.7 },
    ]
    .map(|shading| {
        middle(&mut offscreen, vec![(square(Vec3::ZERO, 1.0), Material { shading, base_color, ..unlit(RED) })])
    });
    assert!((metallic - specular).abs().max_element() <= 4 && metallic.x > metallic.z + 50, "{metallic}, {specular}");
}

#[test]
fn mtoon_shows_its_shade_colour_away_from_the_sun_and_an_outline_beyond_its_edge() {
    let Some(mut offscreen) = offscreen() else { return };
    let toon = Toon { shade: GREEN, toony: 0.9, outline: BLUE, outline_width: 0.2, ..Toon::default() };
    let material = Material { shading: Shading::Toon(toon), ..unlit(RED) };
    // An outline is drawn from back faces, so add a back to the square, with normals that point out towards its edges.
    let mut back = square(Vec3::Z * -0.01, 0.5);
    back.submeshes[0].indices.reverse();
    back.normals = back.positions.clone();
    let mut scene = scene_of([instance(vec![(square(Vec3::ZERO, 0.5), material.clone()), (back, material)], 0)]);
    scene.light.ambient = 0.0;
    // This samples the middle of the square and a point just beyond its edge. Each lit colour channel gives 1.
    let mut colors = |towards_sun| {
        scene.light.towards_sun = towards_sun;
        let picture = draw_from_front(&mut offscreen, &scene);
        [0.0, 0.32].map(|x| color_at(&picture, pixel_of(&front(), Vec3::X * x)).signum())
    };
    assert_eq!(colors(Vec3::Z), [IVec3::X, IVec3::Z]);
    assert_eq!(colors(Vec3::NEG_Z), [IVec3::Y, IVec3::Z]);
}

/// The model's image, which is red where U is below a half and green elsewhere.
fn red_and_green() -> Option<Texture> {
    Some(Texture {
        image: 0,
        sampler: Sampler { nearest: true, ..Sampler::default() },
        second_uvs: false,
        transform: Affine2::IDENTITY,
    })
}

/// A square whose every corner has the texture coordinate `u`.
fn square_at(u: f32) -> Primitive {
    Primitive { uvs: [vec![Vec2::new(u, 0.5); 4], Vec::new()], ..square(Vec3::ZERO, 1.0) }
}

#[test]
fn mtoon_scrolls_and_spins_its_textures_and_shifts_its_shade_by_one() {
    let Some(mut offscreen) = offscreen() else { return };
    let mut shown = |toon: Toon, slot: Slot, u: f32, seconds: f32| {
        let mut material = Material { shading: Shading::Toon(toon), ..unlit(Vec3::ONE) };
        material.textures[slot as usize] = red_and_green();
        let mut scene = RenderScene { seconds, ..scene_of([instance(vec![(square_at(u), material)], 0)]) };
        scene.light = Light { towards_sun: Vec3::Z, ambient: 0.0, ..Light::default() };
        color_at(&draw_from_front(&mut offscreen, &scene), SIZE.as_vec2() / 2.0).signum()
    };
    let scrolling = Toon { uv_scroll: Vec2::X * 0.25, ..Toon::default() };
    let spinning = Toon { uv_spin: std::f32::consts::FRAC_PI_2, ..Toon::default() };
    for toon in [scrolling, spinning] {
        assert_eq!([0.0, 2.0].map(|seconds| shown(toon, Slot::BaseColor, 0.25, seconds)), [IVec3::X, IVec3::Y]);
    }
    // The red texel moves the whole square into the shade.
    let shifted = Toon { shade: BLUE, toony: 1.0, shift_texture_scale: -2.0, ..Toon::default() };
    assert_eq!([0.25, 0.75].map(|u| shown(shifted, Slot::ShadingShift, u, 0.0)), [IVec3::Z, IVec3::ONE]);

    // A quarter turn anticlockwise takes a point that is below the centre, in V, to a greater U.
    let mut below_centre = Material { shading: Shading::Toon(spinning), ..unlit(Vec3::ONE) };
    below_centre.textures[Slot::BaseColor as usize] = red_and_green();
    let card = Primitive { uvs: [vec![Vec2::new(0.5, 0.75); 4], Vec::new()], ..square(Vec3::ZERO, 1.0) };
    let turned = RenderScene { seconds: 1.0, ..scene_of([instance(vec![(card, below_centre)], 0)]) };
    let color = color_at(&draw_from_front(&mut offscreen, &turned), SIZE.as_vec2() / 2.0);
    assert!(color.y > color.x + 50, "{color}");
}

#[test]
fn an_expression_changes_the_colour_of_its_own_instance_alone() {
    let Some(mut offscreen) = offscreen() else { return };
    let plain = instance(vec![(square(Vec3::X * 0.5, 0.4), unlit(RED))], 0);
    let mut blushing = plain.clone();
    blushing.nodes[0].translation.x = -1.0;
    blushing.color_changes.push(ColorBind {
        material: 0,
        color: MaterialColor::Base,
        change: (BLUE - RED).extend(0.0),
    });
    let picture = draw_from_front(&mut offscreen, &scene_of([plain, blushing]));
    assert_near(find_color(&picture, 0, RED), pixel_of(&front(), Vec3::X * 0.5));
    assert_near(find_color(&picture, 0, BLUE), pixel_of(&front(), Vec3::X * -0.5));
}

#[test]
fn specular_tints_or_removes_a_highlight_and_a_clear_coat_adds_one() {
    let Some(mut offscreen) = offscreen() else { return };
    let mut highlight = |material: Material| {
        let mut scene = scene_of([instance(vec![(square_at(0.75), material)], 0)]);
        scene.light = Light { towards_sun: Vec3::Z, ambient: 0.0, ..Light::default() };
        color_at(&draw_from_front(&mut offscreen, &scene), SIZE.as_vec2() / 2.0)
    };
    let black = Material {
        base_color: Vec4::W,
        shading: Shading::MetallicRoughness { metallic: 0.0, roughness: 0.4 },
        ..Material::default()
    };
    assert!(highlight(black.clone()).min_element() > 100);
    let dull = Material { specular: Specular { strength: 0.0, color: Vec3::ONE }, ..black.clone() };
    assert!(highlight(dull.clone()).max_element() < 3);
    let mut tinted = black;
    tinted.textures[Slot::SpecularColor as usize] = red_and_green();
    let green = highlight(tinted);
    assert!(green.y > 100 && green.x < 10, "{green}");
    let mut coated = Material { clearcoat: Clearcoat { strength: 1.0, roughness: 0.4, normal_scale: 1.0 }, ..dull };
    assert!(highlight(coated.clone()).min_element() > 100);
    // The coat's strength is in the red channel, which the green texel lacks.
    coated.textures[Slot::Clearcoat as usize] = red_and_green();
    assert!(highlight(coated).max_element() < 3);
}
