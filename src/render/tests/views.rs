use std::f32::consts::{FRAC_PI_2, PI};

use glam::Quat;
use image::Rgb32FImage;

use super::*;
use crate::gpu::{Commands, Frames, Gpu, Native};
use crate::import::EncodedImage;
use crate::import::{Influences, Texture};
use crate::math::Rigid;
use crate::render::{OffscreenTarget, Renderer, Shot, StagedModel};
use crate::render_scene::{Line, Mirror};

fn two_sided(color: Vec3) -> Material {
    Material { double_sided: true, ..unlit(color) }
}

#[test]
fn each_eye_sees_the_reflection_where_geometry_puts_it() {
    let Some(mut offscreen) = offscreen() else { return };
    // Behind the viewer and facing the mirror, so that only its reflection can show, and only if wound rightly.
    let mut behind_viewer = instance(vec![(square(Vec3::ZERO, 0.3), unlit(RED))], 0);
    let place = Vec3::new(0.3, 0.2, 1.2);
    behind_viewer.nodes[0] = Rigid::upright(place, PI).affine();
    let behind_glass = instance(vec![(square(Vec3::new(-0.3, 0.0, -0.3), 0.3), two_sided(GREEN))], 0);
    let before_glass = instance(vec![(square(Vec3::new(0.0, -0.3, 0.2), 0.2), unlit(BLUE))], 0);
    let mut content = showing([behind_viewer, behind_glass, before_glass]);
    content.mirrors.push(Mirror { place: Rigid::IDENTITY, size: Vec2::splat(1.4) });

    // Wide apart, canted and lopsided, so that nothing is right by symmetry.
    let eyes = [(-0.2, 0.1, -1.2, 0.8), (0.2, -0.1, -0.8, 1.2)].map(|(x, yaw, left, right)| {
        View::new(Rigid::upright(Vec3::new(x, 0.0, 1.0), yaw), Fov { left, up: 0.9, right, down: -1.1 })
    });
    let picture = offscreen.picture(&content, &eyes, Viewer::Wearer, SIZE).unwrap();
    for (index, eye) in (0..).zip(&eyes) {
        assert_near(find(&picture, index, RED), pixel_of(eye, place.with_z(-place.z)));
        assert_near(find(&picture, index, BLUE), pixel_of(eye, Vec3::new(0.0, -0.3, 0.2)));
        assert_eq!(find(&picture, index, GREEN), None);
    }
}

#[test]
fn the_head_is_hidden_from_its_wearer_but_not_from_mirror_sun_or_onlooker() {
    let Some(mut offscreen) = offscreen() else { return };
    let on = |joint, centre, color| {
        let influences = vec![Influences::new(&mut [(joint, 1.0)]); 4];
        (Primitive { influences, ..square(centre, 0.2) }, two_sided(color))
    };
    let (head, body) = (Vec3::new(0.3, 0.1, 0.4), Vec3::new(-0.3, 0.1, 0.4));
    let mut wearer = instance(vec![on(0, body, GREEN), on(1, head, RED)], 2);
    wearer.head_nodes = vec![false, true];
    let wall = instance(vec![(square(Vec3::Z * -0.01, 4.0), Material::default())], 0);
    let mut content = showing([wearer, wall]);
    content.light.towards_sun = Vec3::new(0.0, 1.0, 1.0).normalize();

    let own = offscreen.picture(&content, &[front()], Viewer::Wearer, SIZE).unwrap();
    assert_eq!(find(&own, 0, RED), None);
    assert_near(find(&own, 0, GREEN), pixel_of(&front(), body));
    let [shaded, sunny] = [0.3, 0.0].map(|x| color_at(&own, pixel_of(&front(), Vec3::new(x, -0.3, 0.0))));
    assert!(shaded.x + 30 < sunny.x, "{shaded} in the head's shadow, {sunny} beside it");

    assert_near(find(&from_front(&mut offscreen, &content), 0, RED), pixel_of(&front(), head));

    content.mirrors.push(Mirror { place: Rigid::IDENTITY, size: Vec2::ONE });
    let own = offscreen.picture(&content, &[front()], Viewer::Wearer, SIZE).unwrap();
    assert_near(find(&own, 0, RED), pixel_of(&front(), head.with_z(-head.z)));
}

#[test]
fn a_wall_hides_guides_but_not_overlays() {
    let Some(mut offscreen) = offscreen() else { return };
    let line = |y, z, color| Line { from: Vec3::new(-0.3, y, z), to: Vec3::new(0.3, y, z), color };
    let mut content = showing([instance(vec![(square(Vec3::ZERO, 4.0), unlit(Vec3::ZERO))], 0)]);
    content.guides = vec![line(0.3, -0.5, RED), line(0.0, 0.5, GREEN)];
    content.overlays = vec![line(-0.6, -0.5, BLUE)];
    let picture = from_front(&mut offscreen, &content);
    assert_eq!(find(&picture, 0, RED), None);
    assert_near(find(&picture, 0, GREEN), pixel_of(&front(), Vec3::Z * 0.5));
    assert_near(find(&picture, 0, BLUE), pixel_of(&front(), Vec3::new(0.0, -0.6, -0.5)));
}

#[test]
fn the_vignette_darkens_only_the_edge_of_the_wearers_view() {
    let Some(mut offscreen) = offscreen() else { return };
    let content = RenderScene { vignette: 1.0, ..RenderScene::default() };
    let own = offscreen.picture(&content, &[front()], Viewer::Wearer, SIZE).unwrap();
    let (other, middle) = (from_front(&mut offscreen, &content), SIZE.as_vec2() / 2.0);
    assert_eq!(color_at(&own, Vec2::ZERO), IVec3::ZERO);
    assert_ne!(color_at(&other, Vec2::ZERO), IVec3::ZERO);
    assert_eq!(color_at(&own, middle), color_at(&other, middle));
}

#[test]
fn an_environment_is_the_background_and_lights_what_faces_it() {
    let Some(mut offscreen) = offscreen() else { return };
    // The right half of the picture is towards +X.
    let halves = Rgb32FImage::from_fn(64, 32, |x, _| (if x < 32 { BLUE } else { RED } * 0.7).to_array().into());
    let mut card = instance(vec![(square(Vec3::ZERO, 0.5), Material::default())], 0);
    card.nodes[0] = Affine3A::from_quat(Quat::from_rotation_y(-FRAC_PI_2 * 0.6));
    let mut content = showing([card]);
    let mut hdr = std::io::Cursor::new(Vec::new());
    halves.write_to(&mut hdr, image::ImageFormat::Hdr).unwrap();
    content.light.environment = Some(Arc::new(EncodedImage::new("halves".into(), hdr.get_ref()).unwrap()));
    content.light.sun = Vec3::ZERO;
    let picture = from_front(&mut offscreen, &content);
    let [left, card, right] = [0.05, 0.5, 0.95].map(|x| color_at(&picture, Vec2::new(x, 0.5) * SIZE.as_vec2()));
    assert!(left.z > 200 && left.x < 10 && right.x > 200 && right.z < 10, "{left} and {right}");
    assert!(card.z > card.x + 80, "{card}");
}

#[test]
fn nothing_is_drawn_where_the_lenses_hide_the_picture() {
    let Some(gpu) = crate::gpu::unless_skipped(Gpu::new(&Native, None)) else { return };
    let (mut renderer, mut frames) = (Renderer::new(&gpu).unwrap(), Frames::new(&gpu).unwrap());
    let mut easel = OffscreenTarget::new(&renderer, SIZE, 1).unwrap();
    let content = showing([instance(vec![(square(Vec3::ZERO, 4.0), unlit(RED))], 0)]);
    // The top left corner of this view, and the bottom right of another.
    let corners =
        [[-1.0, 1.0, 0.0], [0.0, 1.0, 0.0], [-1.0, 0.0, 0.0], [1.0, -1.0, 1.0], [0.0, -1.0, 1.0], [1.0, 0.0, 1.0]];
    let (views, hidden_area) = (&[front()], &corners.map(Vec3::from));
    let draw = |commands: &mut Commands| {
        easel.prepare(commands, SIZE)?;
        renderer.draw(
            commands,
            &content,
            [Shot { hidden_area, ..easel.shot("", views, Viewer::Wearer) }].into_iter(),
        )?;
        easel.finish(commands);
        Ok(())
    };
    frames.submit(draw).unwrap();
    let picture = RgbaImage::from_raw(SIZE.x, SIZE.y, frames.download(&easel.picture).unwrap()).unwrap();
    assert_eq!([0.1, 0.5, 0.9].map(|at| color_at(&picture, SIZE.as_vec2() * at).x), [0, 255, 255]);
}

#[test]
fn leaving_out_what_the_glass_hides_changes_no_pixel() {
    let Some(mut offscreen) = offscreen() else { return };
    // A floor and a slope run through the glass, and a wall stands behind it. Empty triangles make them too rich to cut.
    let [cut, whole] = [0, 3000].map(|padding| {
        let places = [(Vec3::Y * -0.3, -FRAC_PI_2, RED), (Vec3::X * 0.9, -0.8, GREEN), (Vec3::NEG_Z, 0.0, BLUE)];
        let mut content = showing(places.map(|(position, pitch, color)| {
            let mut shape = square(Vec3::ZERO, if color == BLUE { 2.8 } else { 1.5 });
            shape.indices.resize(6 + padding, 0);
            let mut instance = instance(vec![(shape, two_sided(color))], 0);
            instance.nodes[0] = Rigid::new(position, Quat::from_rotation_x(pitch)).affine();
            instance
        }));
        content.mirrors.push(Mirror { place: Rigid::upright(Vec3::ZERO, 0.2), size: Vec2::ONE });
        from_front(&mut offscreen, &content)
    });
    assert!([RED, GREEN, BLUE].into_iter().all(|color| find(&cut, 0, color).is_some()));
    assert!(cut == whole && cut.pixels().all(|pixel| pixel.0[..3] != [0; 3]));
}

#[test]
fn an_expected_model_is_uploaded_over_several_frames_and_let_go_with_its_source() {
    let Some(gpu) = crate::gpu::unless_skipped(Gpu::new(&Native, None)) else { return };
    let (mut renderer, mut frames) = (Renderer::new(&gpu).unwrap(), Frames::new(&gpu).unwrap());
    let mut easel = OffscreenTarget::new(&renderer, SIZE, 1).unwrap();
    let mut draw = |renderer: &mut Renderer, content: &RenderScene| {
        let record = |commands: &mut Commands| {
            easel.prepare(commands, SIZE)?;
            renderer.draw(commands, content, [easel.shot("", &[front()], Viewer::Onlooker)].into_iter())?;
            easel.finish(commands);
            Ok(())
        };
        frames.submit(record).unwrap();
        RgbaImage::from_raw(SIZE.x, SIZE.y, frames.download(&easel.picture).unwrap()).unwrap()
    };
    let textured = |image: usize| {
        let mut material = unlit(Vec3::ONE);
        material.textures[0] =
            Some(Texture { image, sampler: Default::default(), second_uvs: false, transform: Default::default() });
        (square(Vec3::X * (image as f32 - 1.0) * 0.5, 0.4), material)
    };
    let mut model = Arc::into_inner(instance((0..3).map(textured).collect(), 0).model).unwrap();
    model.images = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]]
        .map(|texel| EncodedImage::from_pixels("plain", &RgbaImage::from_pixel(1024, 1024, texel.into())))
        .into();
    let content = showing([Instance::new(Arc::new(model))]);
    let source = Arc::downgrade(&content.instances[0].model);

    renderer.expect(vec![StagedModel::new(&gpu, &content.instances[0].model).unwrap()]);
    let waits = std::iter::from_fn(|| renderer.is_uploading().then(|| draw(&mut renderer, &RenderScene::default())))
        .take(9)
        .count();
    // A frame for each texture, and one for the blank that fills the other slots.
    assert_eq!(waits, 4);
    let picture = draw(&mut renderer, &content);
    assert!([RED, GREEN, BLUE].into_iter().all(|color| find(&picture, 0, color).is_some()));
    drop(content);
    draw(&mut renderer, &RenderScene::default());
    assert!(source.upgrade().is_none());
}
