//! Tests of textures, transparency and the shading models.

use glam::{Affine2, Vec4};

use super::*;
use crate::import::{AlphaMode, Sampler, Slot, Texture, Toon};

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
    let toon = Toon {
        shade: GREEN,
        shift: 0.0,
        toony: 0.9,
        matcap: Vec3::ZERO,
        rim: Vec3::ZERO,
        rim_power: 1.0,
        rim_lift: 0.0,
        outline: BLUE,
        outline_width: 0.2,
        outline_on_screen: false,
        outline_lighting: 0.0,
    };
    let material = Material { shading: Shading::Toon(toon), ..unlit(RED) };
    // An outline is drawn from back faces, so add a back to the square, with normals that point out towards its edges.
    let mut back = square(Vec3::Z * -0.01, 0.5);
    back.indices.reverse();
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
