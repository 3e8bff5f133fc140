use glam::Quat;

use super::*;
use crate::import::{Influences, MorphTarget};

fn skinned(primitive: Primitive, pairs: &mut [(u16, f32)]) -> Primitive {
    Primitive { influences: vec![Influences::new(pairs); 4], ..primitive }
}

#[test]
fn eight_weights_blend_among_a_thousand_joints() {
    let Some(mut offscreen) = offscreen() else { return };
    let mut pairs: Vec<_> = (992..1000).map(|joint| (joint, 1.0)).collect();
    let mut skeleton = instance(vec![(skinned(square(Vec3::ZERO, 0.2), &mut pairs), unlit(RED))], 1000);
    for (node, y) in skeleton.nodes[992..].iter_mut().zip([0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 4.0]) {
        *node = Affine3A::from_translation(Vec3::new(-0.25, y, 0.0));
    }
    let picture = from_front(&mut offscreen, &showing([skeleton]));
    assert_near(find(&picture, 0, RED), pixel_of(&front(), Vec3::new(-0.25, 0.5, 0.0)));
}

#[test]
fn morphs_and_joints_bring_a_mesh_in_from_out_of_view_and_each_change_shows() {
    let Some(mut offscreen) = offscreen() else { return };
    let shift = |by: Vec3| MorphTarget((0..4).map(|vertex| (vertex, by, Vec3::ZERO)).collect());
    let targets = (0..300).map(|target| shift(if target == 299 { Vec3::NEG_X * 50.0 } else { Vec3::Y })).collect();
    let primitive = Primitive { targets, ..skinned(square(Vec3::X * 50.0, 0.2), &mut [(0, 1.0)]) };
    let mut content = showing([instance(vec![(primitive, unlit(RED))], 1)]);
    let mut red = |content: &RenderScene| find(&from_front(&mut offscreen, content), 0, RED);
    assert_eq!(red(&content), None);

    content.instances[0].morphs[0][299] = 1.0;
    assert_near(red(&content), pixel_of(&front(), Vec3::ZERO));
    content.instances[0].morphs[0][7] = -0.5;
    assert_near(red(&content), pixel_of(&front(), Vec3::Y * -0.5));
    content.instances[0].nodes[0].translation.x = 0.5;
    assert_near(red(&content), pixel_of(&front(), Vec3::new(0.5, -0.5, 0.0)));
    assert_near(red(&content), pixel_of(&front(), Vec3::new(0.5, -0.5, 0.0)));
}

#[test]
fn uneven_and_negative_scales_shade_like_the_same_shape_made_that_way() {
    let Some(mut offscreen) = offscreen() else { return };
    let matrix = Affine3A::from_scale(Vec3::new(-1.0, 1.0, 3.0)) * Affine3A::from_quat(Quat::from_rotation_x(-0.5));
    let mut baked = square(Vec3::ZERO, 0.5);
    baked.positions.iter_mut().for_each(|position| *position = matrix.transform_point3(*position));
    baked.indices.reverse();
    baked.shade_flat();
    let mut middle = |primitive, joints, matrix| {
        let mut card =
            instance(vec![(primitive, Material { base_color: RED.extend(1.0), ..Material::default() })], joints);
        card.nodes[0] = matrix;
        color_at(&from_front(&mut offscreen, &showing([card])), SIZE.as_vec2() / 2.0)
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
    let mut objects_held = |content: &RenderScene| {
        from_front(&mut offscreen, content);
        offscreen.gpu().holdings()
    };
    let first = showing([avatar()]);
    let (one, model) = (objects_held(&first), Arc::downgrade(&first.instances[0].model));

    // The second instance adds only its skinned vertices: a buffer and its memory.
    let twins = showing([(); 2].map(|()| Instance::new(first.instances[0].model.clone())));
    assert_eq!(objects_held(&twins).0, one.0 + 2);

    drop((first, twins));
    for _ in 0..100 {
        assert_eq!(objects_held(&showing([avatar()])), one);
    }
    assert!(model.upgrade().is_none());
}
