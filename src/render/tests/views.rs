//! Tests of what each kind of view shows: mirrors, the wearer's head, lines, the vignette, the sky and the hidden area.
//! Preloading is tested here too, because it needs the same frame-by-frame drawing.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::Quat;
use image::Rgb32FImage;

use super::*;
use crate::gpu::{FrameQueue, Gpu, NativeVulkan};
use crate::import::{AlphaMode, EncodedImage, FirstPerson, Influences, Texture};
use crate::math::Rigid;
use crate::render::{OffscreenTarget, Renderer, Shot, StagedModel};
use crate::render_scene::{Line, Mirror};

/// Drives a [`Renderer`] one frame at a time, for tests that need more control than `OffscreenRenderer` gives.
struct FrameHarness {
    renderer: Renderer,
    frames: FrameQueue,
    target: OffscreenTarget,
}

impl FrameHarness {
    fn new(gpu: &Arc<Gpu>) -> Self {
        let renderer = Renderer::new(gpu).unwrap();
        let frames = FrameQueue::new(gpu).unwrap();
        let target = OffscreenTarget::new(&renderer, SIZE, 1, 4).unwrap();
        Self { renderer, frames, target }
    }

    /// Draws one frame from the front, and reads it back.
    fn draw(&mut self, scene: &RenderScene, viewer: Viewer, hidden_area: &[Vec3]) -> RgbaImage {
        let Self { renderer, frames, target } = self;
        let views = [front()];
        let submitted = frames.submit(|commands| {
            target.prepare(commands, SIZE)?;
            let shot = Shot { hidden_area, ..target.shot("", &views, viewer) };
            renderer.draw(commands, scene, shot)?;
            target.finish(commands);
            Ok(())
        });
        submitted.unwrap();
        RgbaImage::from_raw(SIZE.x, SIZE.y, frames.download(&target.picture).unwrap()).unwrap()
    }
}

fn two_sided(color: Vec3) -> Material {
    Material { double_sided: true, ..unlit(color) }
}

#[test]
fn each_eye_sees_the_reflection_where_geometry_puts_it() {
    let Some(mut offscreen) = offscreen() else { return };
    // The red square is behind the viewer and faces the mirror. So only its reflection can show, and only if the
    // reflection reverses its winding.
    let mut behind_viewer = instance(vec![(square(Vec3::ZERO, 0.3), unlit(RED))], 0);
    let place = Vec3::new(0.3, 0.2, 1.2);
    behind_viewer.nodes[0] = Rigid::upright(place, PI).affine();
    let behind_glass = instance(vec![(square(Vec3::new(-0.3, 0.0, -0.3), 0.3), two_sided(GREEN))], 0);
    let before_glass = instance(vec![(square(Vec3::new(0.0, -0.3, 0.2), 0.2), unlit(BLUE))], 0);
    let mut scene = scene_of([behind_viewer, behind_glass, before_glass]);
    scene.mirrors.push(Mirror { world_from_mirror: Rigid::IDENTITY, size: Vec2::splat(1.4) });

    // The eyes are far apart and canted, with asymmetric fields of view, so that symmetry cannot hide a mistake.
    let eyes = [
        View::new(Rigid::upright(Vec3::new(-0.2, 0.0, 1.0), 0.1), Fov { left: -1.2, up: 0.9, right: 0.8, down: -1.1 }),
        View::new(Rigid::upright(Vec3::new(0.2, 0.0, 1.0), -0.1), Fov { left: -0.8, up: 0.9, right: 1.2, down: -1.1 }),
    ];
    let picture = offscreen.picture(&scene, &eyes, Viewer::Wearer, SIZE).unwrap();
    for (index, eye) in (0..).zip(&eyes) {
        assert_near(find_color(&picture, index, RED), pixel_of(eye, place.with_z(-place.z)));
        assert_near(find_color(&picture, index, BLUE), pixel_of(eye, Vec3::new(0.0, -0.3, 0.2)));
        assert_eq!(find_color(&picture, index, GREEN), None);
    }
}

#[test]
fn the_head_is_hidden_from_its_wearer_but_not_from_mirror_sun_or_onlooker() {
    let Some(mut offscreen) = offscreen() else { return };
    let on_joint = |joint, centre, color| {
        let influences = vec![Influences::new(&mut [(joint, 1.0)]); 4];
        (Primitive { influences, ..square(centre, 0.2) }, two_sided(color))
    };
    let head = Vec3::new(0.3, 0.1, 0.4);
    let body = Vec3::new(-0.3, 0.1, 0.4);
    let mut wearer = instance(vec![on_joint(0, body, GREEN), on_joint(1, head, RED)], 2);
    wearer.head_nodes = vec![false, true];
    let wall = instance(vec![(square(Vec3::Z * -0.01, 4.0), Material::default())], 0);
    let mut scene = scene_of([wearer, wall]);
    scene.light.towards_sun = Vec3::new(0.0, 1.0, 1.0).normalize();

    let own = offscreen.picture(&scene, &[front()], Viewer::Wearer, SIZE).unwrap();
    assert_eq!(find_color(&own, 0, RED), None);
    assert_near(find_color(&own, 0, GREEN), pixel_of(&front(), body));
    let [shaded, sunny] = [0.3, 0.0].map(|x| color_at(&own, pixel_of(&front(), Vec3::new(x, -0.3, 0.0))));
    assert!(shaded.x + 30 < sunny.x, "{shaded} in the head's shadow, {sunny} beside it");

    assert_near(find_color(&draw_from_front(&mut offscreen, &scene), 0, RED), pixel_of(&front(), head));

    scene.mirrors.push(Mirror { world_from_mirror: Rigid::IDENTITY, size: Vec2::ONE });
    let own = offscreen.picture(&scene, &[front()], Viewer::Wearer, SIZE).unwrap();
    assert_near(find_color(&own, 0, RED), pixel_of(&front(), head.with_z(-head.z)));
}

#[test]
fn a_wall_hides_guides_but_not_overlays() {
    let Some(mut offscreen) = offscreen() else { return };
    let line = |y, z, color| Line { from: Vec3::new(-0.3, y, z), to: Vec3::new(0.3, y, z), color };
    let mut scene = scene_of([instance(vec![(square(Vec3::ZERO, 4.0), unlit(Vec3::ZERO))], 0)]);
    scene.guides = vec![line(0.3, -0.5, RED), line(0.0, 0.5, GREEN)];
    scene.overlays = vec![line(-0.6, -0.5, BLUE)];
    let picture = draw_from_front(&mut offscreen, &scene);
    assert_eq!(find_color(&picture, 0, RED), None);
    assert_near(find_color(&picture, 0, GREEN), pixel_of(&front(), Vec3::Z * 0.5));
    assert_near(find_color(&picture, 0, BLUE), pixel_of(&front(), Vec3::new(0.0, -0.6, -0.5)));
}

#[test]
fn the_vignette_darkens_only_the_edge_of_the_wearers_view() {
    let Some(mut offscreen) = offscreen() else { return };
    let scene = RenderScene { vignette: 1.0, ..RenderScene::default() };
    let own = offscreen.picture(&scene, &[front()], Viewer::Wearer, SIZE).unwrap();
    let other = draw_from_front(&mut offscreen, &scene);
    let middle = SIZE.as_vec2() / 2.0;
    assert_eq!(color_at(&own, Vec2::ZERO), IVec3::ZERO);
    assert_ne!(color_at(&other, Vec2::ZERO), IVec3::ZERO);
    assert_eq!(color_at(&own, middle), color_at(&other, middle));
}

#[test]
fn an_environment_is_the_background_and_lights_what_faces_it() {
    let Some(mut offscreen) = offscreen() else { return };
    // The panorama is blue towards -X and red towards +X. The card, a white square, is turned towards the blue side.
    let halves = Rgb32FImage::from_fn(64, 32, |x, _| (if x < 32 { BLUE } else { RED } * 0.7).to_array().into());
    let mut card = instance(vec![(square(Vec3::ZERO, 0.5), Material::default())], 0);
    card.nodes[0] = Affine3A::from_quat(Quat::from_rotation_y(-FRAC_PI_2 * 0.6));
    let mut scene = scene_of([card]);
    let mut hdr = std::io::Cursor::new(Vec::new());
    halves.write_to(&mut hdr, image::ImageFormat::Hdr).unwrap();
    scene.light.environment = Some(Arc::new(EncodedImage::new("halves".into(), hdr.get_ref()).unwrap()));
    scene.light.sun = Vec3::ZERO;
    let picture = draw_from_front(&mut offscreen, &scene);
    let [left, card, right] = [0.05, 0.5, 0.95].map(|x| color_at(&picture, Vec2::new(x, 0.5) * SIZE.as_vec2()));
    assert!(left.z > 200 && left.x < 10 && right.x > 200 && right.z < 10, "{left} and {right}");
    assert!(card.z > card.x + 80, "{card}");
}

#[test]
fn leaving_out_the_sky_behind_the_floor_changes_no_pixel() {
    let Some(mut offscreen) = offscreen() else { return };
    let document = crate::settings::Document::new("scene.toml", "");
    let simulation = crate::Simulation::new(&crate::Scene::from_document(&document, None).unwrap());
    let clipped = simulation.render_scene();
    let whole = RenderScene { floor_centre: None, ..clipped.clone() };
    assert!(clipped.floor_centre.is_some());
    let places =
        [[0.0, 1.6, 3.0], [0.0, 0.01, 3.0], [0.0, -1.0, 3.0], [0.0, 80.0, 300.0], [495.0, 2.0, 0.0], [600.0, 9.0, 0.0]];
    for eye in places.map(Vec3::from) {
        let view = [View::looking_at(eye, eye + Vec3::new(1.0, -0.3, -1.0), Fov::centred(100.0, SIZE))];
        let [expected, drawn] =
            [&whole, clipped].map(|scene| offscreen.picture(scene, &view, Viewer::Onlooker, SIZE).unwrap());
        assert!(expected.iter().zip(drawn.iter()).all(|(a, b)| a.abs_diff(*b) <= 1), "from {eye}");
    }
}

#[test]
fn nothing_is_drawn_where_the_lenses_hide_the_picture() {
    let Some(gpu) = crate::gpu::unless_skipped(Gpu::new(&NativeVulkan, None)) else { return };
    let mut harness = FrameHarness::new(&gpu);
    let scene = scene_of([instance(vec![(square(Vec3::ZERO, 4.0), unlit(RED))], 0)]);
    // One triangle hides the top left of view 0. The other is for the bottom right of view 1, and must have no effect.
    let corners =
        [[-1.0, 1.0, 0.0], [0.0, 1.0, 0.0], [-1.0, 0.0, 0.0], [1.0, -1.0, 1.0], [0.0, -1.0, 1.0], [1.0, 0.0, 1.0]];
    let picture = harness.draw(&scene, Viewer::Wearer, &corners.map(Vec3::from));
    assert_eq!([0.1, 0.5, 0.9].map(|at| color_at(&picture, SIZE.as_vec2() * at).x), [0, 255, 255]);
}

#[test]
fn a_nearer_mirror_hides_a_further_one_only_with_its_glass_at_any_number_of_samples() {
    // Each mirror faces a wall behind the viewer. The nearer is turned into a diamond, so its bounds overlap the other.
    let mut wall = instance(vec![(square(Vec3::ZERO, 40.0), unlit(RED))], 0);
    wall.nodes[0] = Rigid::upright(Vec3::Z * 2.0, PI).affine();
    let between = instance(
        vec![(
            square(Vec3::Z * -0.5, 40.0),
            Material { base_color: GREEN.extend(0.0), alpha: AlphaMode::Mask { cutoff: 0.5 }, ..unlit(GREEN) },
        )],
        0,
    );
    let mut facing_far_mirror = instance(vec![(square(Vec3::ZERO, 40.0), unlit(BLUE))], 0);
    facing_far_mirror.nodes[0] = Rigid::upright(Vec3::Z * -0.2, PI).affine();
    let mut scene = scene_of([wall, between, facing_far_mirror]);
    scene.mirrors = vec![
        Mirror { world_from_mirror: Rigid::upright(Vec3::NEG_Z, 0.0), size: Vec2::splat(3.0) },
        Mirror { world_from_mirror: Rigid::new(Vec3::ZERO, Quat::from_rotation_z(PI / 4.0)), size: Vec2::splat(0.8) },
    ];
    for samples in [1, 4] {
        let Some(mut offscreen) = crate::gpu::unless_skipped(OffscreenRenderer::new(samples)) else { return };
        let picture = draw_from_front(&mut offscreen, &scene);
        let [on_near, on_far, beyond] =
            [0.0, 0.45, 0.9].map(|at| color_at(&picture, pixel_of(&front(), Vec3::new(at, at, 0.0))));
        assert_eq!([on_near, on_far], [IVec3::X * 255, IVec3::Z * 255]);
        assert!(beyond.min_element() > 50, "{beyond} is not the sky");
    }
}

#[test]
fn a_part_may_be_for_its_wearer_alone_or_for_all_but_its_wearer() {
    let Some(mut offscreen) = offscreen() else { return };
    for (first_person, expected) in [
        (FirstPerson::Auto, [false, true]),
        (FirstPerson::Both, [true, true]),
        (FirstPerson::OnlyWearer, [true, false]),
        (FirstPerson::OnlyOthers, [false, true]),
    ] {
        let mut model = Arc::into_inner(instance(vec![(square(Vec3::ZERO, 0.5), unlit(RED))], 0).model).unwrap();
        model.parts[0].first_person = first_person;
        let scene = scene_of([Instance { head_nodes: vec![true], ..Instance::new(Arc::new(model)) }]);
        let is_seen =
            |viewer| find_color(&offscreen.picture(&scene, &[front()], viewer, SIZE).unwrap(), 0, RED).is_some();
        assert_eq!([Viewer::Wearer, Viewer::Onlooker].map(is_seen), expected, "{first_person:?}");
    }
}

#[test]
fn a_preloaded_model_is_uploaded_over_several_frames_and_freed_with_its_source() {
    let Some(gpu) = crate::gpu::unless_skipped(Gpu::new(&NativeVulkan, None)) else { return };
    let mut harness = FrameHarness::new(&gpu);
    let textured = |image: usize| {
        let mut material = unlit(Vec3::ONE);
        material.textures[0] =
            Some(Texture { image, sampler: Default::default(), second_uvs: false, transform: Default::default() });
        (square(Vec3::X * (image as f32 - 1.0) * 0.5, 0.4), material)
    };
    let mut model = Arc::into_inner(instance((0..3).map(textured).collect(), 0).model).unwrap();
    // Each image is 8 MiB, which is twice a frame's budget for preloading.
    model.images = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]]
        .map(|texel| EncodedImage::from_pixels("plain", &RgbaImage::from_pixel(1024, 2048, texel.into())))
        .into();
    let scene = scene_of([Instance::new(Arc::new(model))]);
    let source = Arc::downgrade(&scene.instances[0].model);

    harness.renderer.preload(vec![StagedModel::new(&gpu, &scene.instances[0].model).unwrap()]);
    let mut frame_count = 0;
    // The limit ends the loop if the upload never finishes.
    while harness.renderer.is_uploading() && frame_count < 9 {
        harness.draw(&RenderScene::default(), Viewer::Onlooker, &[]);
        frame_count += 1;
    }
    // Each texture takes two frames, and the buffers push the last rows into one more.
    assert_eq!(frame_count, 7);
    let picture = harness.draw(&scene, Viewer::Onlooker, &[]);
    assert!([RED, GREEN, BLUE].into_iter().all(|color| find_color(&picture, 0, color).is_some()));
    drop(scene);
    harness.draw(&RenderScene::default(), Viewer::Onlooker, &[]);
    assert!(source.upgrade().is_none());
}
