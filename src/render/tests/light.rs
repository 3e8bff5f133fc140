//! Tests of lamps, their shadows, and ambient occlusion.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Quat, Vec4};

use super::*;
use crate::import::Toon;
use crate::math::Rigid;
use crate::render::material::ShadingProgram;
use crate::render_scene::{BodyOccluder, Lamp, OccludingCapsule, Scenery};

fn lamp(position: Vec3, color: Vec3) -> Lamp {
    Lamp { position, direction: Vec3::NEG_Z, color, range: 20.0, cone: None, casts_shadow: true, is_baked: false }
}

/// A scene that only `lamps` light.
fn lit_by(lamps: Vec<Lamp>, instances: impl IntoIterator<Item = Instance>) -> RenderScene {
    RenderScene { lamps, light: Light { sun: Vec3::ZERO, ambient: 0.0, ..Light::default() }, ..scene_of(instances) }
}

fn wall(material: Material) -> Instance {
    instance(vec![(square(Vec3::ZERO, 4.0), material)], 0)
}

fn color_of(picture: &RgbaImage, x: f32, y: f32) -> IVec3 {
    color_at(picture, pixel_of(&front(), Vec3::new(x, y, 0.0)))
}

#[test]
fn each_of_twenty_lamps_lights_its_own_patch_of_a_physical_or_a_toon_wall() {
    let Some(mut offscreen) = offscreen() else { return };
    let places: Vec<Vec3> =
        (0..20).map(|index| Vec3::new((index % 5) as f32 * 0.4 - 0.8, (index / 5) as f32 * 0.4 - 0.6, 0.2)).collect();
    let lamps: Vec<Lamp> =
        places.iter().map(|&place| Lamp { cone: Some([0.3, 0.5]), ..lamp(place, GREEN * 0.02) }).collect();
    for shading in [Material::default().shading, Shading::Toon(Toon::default())] {
        let picture = draw_from_front(
            &mut offscreen,
            &lit_by(lamps.clone(), [wall(Material { shading, ..Material::default() })]),
        );
        for place in &places {
            // Half of white is 188 in sRGB.
            let lit = color_of(&picture, place.x, place.y);
            assert!((170..200).contains(&lit.y) && lit.x < 5, "{lit} under {place}");
            assert!(color_of(&picture, place.x, place.y + 0.2).y < 5);
        }
    }
}

#[test]
fn a_point_light_and_a_spot_light_each_cast_a_shadow_where_geometry_puts_it() {
    let Some(mut offscreen) = offscreen() else { return };
    let card = instance(vec![(square(Vec3::Z * 0.25, 0.2), Material::default())], 0);
    let spot_place = Vec3::new(0.0, 0.6, 0.5);
    let spot =
        Lamp { cone: Some([0.9, 1.0]), direction: Vec3::new(0.0, -1.0, -0.8).normalize(), ..lamp(spot_place, GREEN) };
    let scene = lit_by(vec![lamp(Vec3::new(0.6, 0.0, 0.5), RED), spot], [wall(Material::default()), card]);
    let picture = draw_from_front(&mut offscreen, &scene);
    let is_lit = |x, y| color_of(&picture, x, y).truncate().cmpgt(glam::IVec2::splat(60));
    assert_eq!(
        [is_lit(-0.6, 0.0), is_lit(0.0, -0.6), is_lit(0.4, -0.3)].map(<[bool; 2]>::from),
        [[false, true], [true, false], [true, true]]
    );
}

#[test]
fn every_face_of_a_point_lights_cube_casts_its_shadow_where_geometry_puts_it() {
    let Some(mut offscreen) = offscreen() else { return };
    let card_centre = Vec3::new(0.15, 0.1, 0.4);
    let card = instance(vec![(square(card_centre, 0.2), Material::default())], 0);
    let turns = [0.0, FRAC_PI_2, PI, -FRAC_PI_2].map(Quat::from_rotation_y);
    for turn in turns.into_iter().chain([FRAC_PI_2, -FRAC_PI_2].map(Quat::from_rotation_x)) {
        // The whole scene is turned, camera and all, so every picture should be the same.
        let turn = Rigid::new(Vec3::ZERO, turn);
        let mut scene =
            lit_by(vec![lamp(turn * Vec3::new(0.0, 0.0, 0.6), GREEN)], [wall(Material::default()), card.clone()]);
        for instance in &mut scene.instances {
            instance.nodes[0] = turn.affine();
        }
        let view = View { world_from_eye: turn * front().world_from_eye, ..front() };
        let picture = offscreen.picture(&scene, &[view], Viewer::Onlooker, SIZE).unwrap();
        let is_lit = |x, y| color_of(&picture, x, y).y > 60;
        let corners = [(0.45, 0.3), (-0.45, 0.3), (0.45, -0.3), (0.3, 0.7)];
        assert_eq!(corners.map(|(x, y)| is_lit(x, y)), [false, true, true, true], "{:?}", turn.rotation);
    }
}

#[test]
fn a_matte_surface_looks_as_it_would_with_the_full_shader_under_any_set_of_lights() {
    let Some(mut offscreen) = offscreen() else { return };
    let matte = Material { base_color: Vec4::new(0.7, 0.5, 0.3, 1.0), emissive: BLUE * 0.1, ..Material::default() };
    let full = Material { double_sided: true, ..matte.clone() };
    assert_eq!([&matte, &full].map(ShadingProgram::of), [ShadingProgram::Matte, ShadingProgram::Physical]);
    let lamps = [RED, GREEN, BLUE].map(|color| lamp(color * 0.4 + Vec3::Z, color * 0.3));
    for (sun, lamp_count) in [(0.4, 0), (0.0, 2), (0.4, 1), (0.0, 3)] {
        let [matte, full] = [&matte, &full].map(|material| {
            let mut scene = RenderScene { lamps: lamps[..lamp_count].to_vec(), ..scene_of([wall(material.clone())]) };
            scene.light = Light { sun: Vec3::splat(sun), towards_sun: Vec3::Z, ambient: 0.3, ..Light::default() };
            color_of(&draw_from_front(&mut offscreen, &scene), 0.3, 0.2)
        });
        assert!((matte - full).abs().max_element() <= 2, "{matte} and {full}, with {lamp_count} lamps");
    }
}

#[test]
fn a_baked_lamp_is_as_bright_as_any_other_but_does_not_shine_through_walls() {
    let Some(mut offscreen) = offscreen() else { return };
    let black = Material { base_color: Vec4::W, double_sided: true, ..Material::default() };
    let walls = vec![wall(Material::default()), instance(vec![(square(Vec3::Z * 2.4, 4.0), black.clone())], 0)];
    let mut brightness = |position: Vec3, is_baked: bool, walls: &[Instance]| {
        let lamps = vec![Lamp { is_baked, casts_shadow: false, ..lamp(position, GREEN * 0.6) }];
        let mut scene = lit_by(lamps.clone(), [walls[0].clone()]);
        scene.light.scenery = Some(Arc::new(Scenery { instances: walls.to_vec(), lamps, floor_color: None }));
        color_of(&draw_from_front(&mut offscreen, &scene), 0.3, 0.2).y
    };
    let inside = Vec3::Z * 1.5;
    let [live, baked] = [false, true].map(|is_baked| brightness(inside, is_baked, &walls));
    assert!(live > 100 && (0..20).contains(&(live - baked).abs()), "{live} and {baked}");
    assert!(brightness(inside, true, &walls[..1]) >= live - 5, "a lamp that has no probes round it must still shine");
    let level = [walls[0].clone(), instance(vec![(square(Vec3::Z * 30.0, 60.0), black.clone())], 0)];
    assert!(brightness(inside, true, &level) >= live - 5, "so must one among probes that are far apart");
    let screened = [&walls[..], &[instance(vec![(square(Vec3::Z * 1.2, 4.0), black)], 0)]].concat();
    assert!(brightness(inside, true, &screened) < 20);
}

#[test]
fn a_body_darkens_the_ground_beside_it_but_not_itself() {
    let Some(mut offscreen) = offscreen() else { return };
    let mut scene = scene_of([wall(Material::default())]);
    scene.light.sun = Vec3::ZERO;
    let far_away = OccludingCapsule { from: Vec3::Z * 9.0, to: Vec3::Z * 9.0, radius: 0.1 };
    scene.bodies = vec![BodyOccluder { capsules: [far_away; BodyOccluder::CAPSULES] }];
    scene.bodies[0].capsules[0] = OccludingCapsule { from: Vec3::Z * 0.1, to: Vec3::new(0.3, 0.0, 0.1), radius: 0.1 };
    let mut brightness = |scene: &RenderScene| {
        let picture = draw_from_front(&mut offscreen, scene);
        [0.0, 0.15, 0.8].map(|y| color_of(&picture, 0.15, y).y)
    };
    let [under, beside, far] = brightness(&scene);
    assert!(under + 40 < beside && beside + 10 < far, "{under}, {beside}, {far}");
    scene.instances[0].is_body = true;
    assert!(brightness(&scene)[0].abs_diff(far) < 4);
}

#[test]
fn a_closed_room_keeps_out_the_sky_and_bounces_its_lamp_into_all_but_its_corners() {
    let Some(mut offscreen) = offscreen() else { return };
    // The room is a cube of 2.4 m round the camera, and its far wall is at z = 0.
    let turns = [0.0, FRAC_PI_2, PI, -FRAC_PI_2]
        .map(Quat::from_rotation_y)
        .into_iter()
        .chain([FRAC_PI_2, -FRAC_PI_2].map(Quat::from_rotation_x));
    let grey = Material { base_color: Vec3::splat(0.6).extend(1.0), ..Material::default() };
    let walls: Vec<Instance> = turns
        .map(|turn| {
            let mut wall = instance(vec![(square(Vec3::Z * -1.2, 2.4), grey.clone())], 0);
            wall.nodes[0] = Rigid::new(Vec3::Z * 1.2, turn).affine();
            wall
        })
        .collect();
    let mut brightness = |lamps: Vec<Lamp>| {
        let mut scene = RenderScene { lamps: lamps.clone(), ..scene_of(walls.clone()) };
        scene.light.scenery = Some(Arc::new(Scenery { instances: walls.clone(), lamps, floor_color: None }));
        let picture = draw_from_front(&mut offscreen, &scene);
        [0.0, 0.97].map(|at| color_of(&picture, at, at).y)
    };
    assert!(brightness(Vec::new()).iter().all(|&dark| dark < 12));
    // The lamp faces away from the wall that is seen.
    let [middle, corner] =
        brightness(vec![Lamp { direction: Vec3::Z, cone: Some([0.6, 0.9]), ..lamp(Vec3::Z, Vec3::splat(4.0)) }]);
    assert!(middle > 80 && (20..middle - 15).contains(&corner), "{middle}, {corner}");
}

#[test]
fn bounced_light_has_the_colour_of_the_surface_that_it_came_from() {
    let Some(mut offscreen) = offscreen() else { return };
    let white = instance(vec![(square(Vec3::ZERO, 2.4), Material::default())], 0);
    let red = Material { base_color: Vec3::X.extend(1.0), double_sided: true, ..Material::default() };
    // The red wall is behind the camera, and the lamp shines on it alone.
    let walls = vec![white, instance(vec![(square(Vec3::Z * 2.4, 2.4), red)], 0)];
    let lamps = vec![Lamp { direction: Vec3::Z, cone: Some([0.6, 0.9]), ..lamp(Vec3::Z, Vec3::splat(4.0)) }];
    let mut scene = RenderScene { lamps: lamps.clone(), ..scene_of(walls.clone()) };
    scene.light.sun = Vec3::ZERO;
    scene.light.ambient = 0.0;
    scene.light.scenery = Some(Arc::new(Scenery { instances: walls, lamps, floor_color: None }));
    let color = color_of(&draw_from_front(&mut offscreen, &scene), 0.0, 0.0);
    assert!(color.x > color.y + 40, "{color}");
}

#[test]
fn the_light_of_the_probes_changes_smoothly_round_a_curved_surface() {
    let Some(mut offscreen) = offscreen() else { return };
    let normals = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[x, y]| Vec3::new(x, y, 1.0).normalize());
    let curved = Primitive { normals: normals.into(), ..square(Vec3::ZERO, 2.4) };
    let mut scene = scene_of([instance(vec![(curved, Material::default())], 0)]);
    scene.light.sun = Vec3::ZERO;
    let instances =
        vec![instance(vec![(square(Vec3::Z * 2.4, 0.1), Material::default())], 0), wall(Material::default())];
    scene.light.scenery = Some(Arc::new(Scenery { instances, ..Scenery::default() }));
    let picture = draw_from_front(&mut offscreen, &scene);
    let green = |x, y| picture.get_pixel(x, y)[1];
    let steps = (1..SIZE.x).flat_map(|x| (1..SIZE.y).map(move |y| (x, y)));
    let largest = steps.map(|(x, y)| green(x, y).abs_diff(green(x - 1, y - 1))).max();
    assert!(green(48, 48) > 80 && largest < Some(6), "{largest:?}");
}

/// A scene whose sky is red, from a panorama that is `width` texels wide.
fn red_sky(width: u32) -> RenderScene {
    let pixels = RgbaImage::from_pixel(width, 1, Rgba([255, 0, 0, 255]));
    let environment = Some(Arc::new(crate::import::EncodedImage::from_pixels("red", &pixels)));
    RenderScene { light: Light { environment, ..Light::default() }, ..scene_of([]) }
}

#[test]
fn a_live_frame_keeps_the_old_ambient_light_until_the_new_is_baked() {
    let Some(mut offscreen) = offscreen() else { return };
    let red_sky = red_sky(2);
    let red_picture = draw_from_front(&mut offscreen, &red_sky);
    let old_picture = draw_from_front(&mut offscreen, &scene_of([]));

    offscreen.renderer.bake_light_in_background();
    assert!(old_picture != red_picture && draw_from_front(&mut offscreen, &red_sky) == old_picture);
    let start = std::time::Instant::now();
    while draw_from_front(&mut offscreen, &red_sky) != red_picture {
        assert!(start.elapsed().as_secs() < 60, "the new light never came");
    }
}

#[test]
fn a_large_sky_is_uploaded_over_several_frames() {
    let Some(mut offscreen) = offscreen() else { return };
    // The sky's six faces have 512 by 512 texels of 8 bytes, which is 12 MB.
    let red_sky = red_sky(2048);
    let red_picture = draw_from_front(&mut offscreen, &red_sky);
    let old_picture = draw_from_front(&mut offscreen, &scene_of([]));

    offscreen.renderer.bake_light_in_background();
    offscreen.renderer.preload_light(crate::render::BakedLight::new(&offscreen.renderer.gpu, &red_sky.light).unwrap());
    for _ in 0..4 {
        assert!(offscreen.renderer.is_uploading() && draw_from_front(&mut offscreen, &scene_of([])) == old_picture);
    }
    assert!(!offscreen.renderer.is_uploading() && draw_from_front(&mut offscreen, &red_sky) == red_picture);
}
