//! Tests of morphing and skinning, and of how instances share their GPU resources.

use glam::Quat;

use super::*;
use crate::import::{Influences, MorphTarget, VertexDelta};

/// Gives all four corners of a square the same pairs of joint and weight.
fn skinned(primitive: Primitive, pairs: &mut [(u16, f32)]) -> Primitive {
    Primitive { influences: vec![Influences::new(pairs); 4], ..primitive }
}

#[test]
fn eight_weights_blend_among_a_thousand_joints() {
    let Some(mut offscreen) = offscreen() else { return };
    let mut pairs: Vec<_> = (992..1000).map(|joint| (joint, 1.0)).collect();
    let mut avatar = instance(vec![(skinned(square(Vec3::ZERO, 0.2), &mut pairs), unlit(RED))], 1000);
    // All eight joints move left. The last also rises by 4 m, which lifts the square by an eighth of that.
    avatar.nodes[992..].fill(Affine3A::from_translation(Vec3::new(-0.25, 0.0, 0.0)));
    avatar.nodes[999].translation.y = 4.0;
    let picture = draw_from_front(&mut offscreen, &scene_of([avatar]));
    assert_near(find_color(&picture, 0, RED), pixel_of(&front(), Vec3::new(-0.25, 0.5, 0.0)));
}

#[test]
fn morphs_and_joints_bring_a_mesh_in_from_out_of_view_and_each_change_shows() {
    let Some(mut offscreen) = offscreen() else { return };
    let shift = |by: Vec3| MorphTarget {
        deltas: (0..4).map(|vertex| VertexDelta { vertex, position: by, normal: Vec3::ZERO }).collect(),
    };
    // The square starts 50 m to the right. The last target brings it back, and each of the rest moves it up.
    let targets = (0..300).map(|target| shift(if target == 299 { Vec3::NEG_X * 50.0 } else { Vec3::Y })).collect();
    let primitive = Primitive { targets, ..skinned(square(Vec3::X * 50.0, 0.2), &mut [(0, 1.0)]) };
    let mut scene = scene_of([instance(vec![(primitive, unlit(RED))], 1)]);
    let mut find_red = |scene: &RenderScene| find_color(&draw_from_front(&mut offscreen, scene), 0, RED);
    assert_eq!(find_red(&scene), None);

    scene.instances[0].morphs[0][299] = 1.0;
    assert_near(find_red(&scene), pixel_of(&front(), Vec3::ZERO));
    scene.instances[0].morphs[0][7] = -0.5;
    assert_near(find_red(&scene), pixel_of(&front(), Vec3::Y * -0.5));
    scene.instances[0].nodes[0].translation.x = 0.5;
    assert_near(find_red(&scene), pixel_of(&front(), Vec3::new(0.5, -0.5, 0.0)));
    // A frame in which nothing changes reuses the deformed vertices.
    assert_near(find_red(&scene), pixel_of(&front(), Vec3::new(0.5, -0.5, 0.0)));
}

#[test]
fn uneven_and_negative_scales_shade_like_a_mesh_with_the_scale_baked_in() {
    let Some(mut offscreen) = offscreen() else { return };
    let matrix = Affine3A::from_scale(Vec3::new(-1.0, 1.0, 3.0)) * Affine3A::from_quat(Quat::from_rotation_x(-0.5));
    let mut baked = square(Vec3::ZERO, 0.5);
    for position in &mut baked.positions {
        *position = matrix.transform_point3(*position);
    }
    baked.submeshes[0].indices.reverse();
    baked.shade_flat();
    let mut middle = |primitive, joints, matrix| {
        let mut card =
            instance(vec![(primitive, Material { base_color: RED.extend(1.0), ..Material::default() })], joints);
        card.nodes[0] = matrix;
        color_at(&draw_from_front(&mut offscreen, &scene_of([card])), SIZE.as_vec2() / 2.0)
    };
    let expected = middle(baked, 0, Affine3A::IDENTITY);
    assert!(expected.x > expected.y + 100);
    for (primitive, joints) in [(square(Vec3::ZERO, 0.5), 0), (skinned(square(Vec3::ZERO, 0.5), &mut [(0, 1.0)]), 1)] {
        let found = middle(primitive, joints, matrix);
        assert!((found - expected).abs().max_element() <= 2, "{found}, not {expected}, with {joints} joints");
    }
}

#[test]
fn instances_share_their_model_and_a_hundred_changes_leak_nothing() {
    let Some(mut offscreen) = offscreen() else { return };
    let avatar = || instance(vec![(skinned(square(Vec3::ZERO, 0.2), &mut [(0, 1.0)]), unlit(RED))], 1);
    let mut counts_after_drawing = |scene: &RenderScene| {
        draw_from_front(&mut offscreen, scene);
        offscreen.gpu().resource_counts()
    };
    let first = scene_of([avatar()]);
    let for_one = counts_after_drawing(&first);
    let model = Arc::downgrade(&first.instances[0].model);

    // The second instance shares even the buffer of its skinned vertices.
    let twin = || Instance::new(first.instances[0].model.clone());
    let twins = scene_of([twin(), twin()]);
    assert_eq!(counts_after_drawing(&twins).owned, for_one.owned);

    drop(first);
    drop(twins);
    for _ in 0..100 {
        assert_eq!(counts_after_drawing(&scene_of([avatar()])), for_one);
    }
    assert!(model.upgrade().is_none());
}

#[test]
fn instances_of_one_model_take_no_more_draws_than_one_and_keep_their_own_pose_and_tint() {
    let Some(mut offscreen) = offscreen() else { return };
    let first = instance(vec![(skinned(square(Vec3::ZERO, 0.2), &mut [(0, 1.0)]), unlit(Vec3::ONE))], 1);
    let places = [(Vec3::X * -0.5, RED), (Vec3::Y * 0.5, GREEN), (Vec3::X * 0.5, BLUE)];
    let crowd = scene_of(places.map(|(place, tint)| Instance {
        tint,
        nodes: vec![Affine3A::from_translation(place)],
        ..first.clone()
    }));
    let mut draw_calls =
        |scene: &RenderScene| offscreen.count(scene, &[front()], Viewer::Onlooker, SIZE).unwrap().draw_calls;
    assert_eq!(draw_calls(&scene_of([first])), draw_calls(&crowd));
    let picture = draw_from_front(&mut offscreen, &crowd);
    for (place, tint) in places {
        assert_near(find_color(&picture, 0, tint), pixel_of(&front(), place));
    }
}
