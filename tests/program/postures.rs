//! Tests of the trunk away from a plain stand: looking down, twisting, sitting, kneeling, crawling and lying.

use std::f32::consts::{FRAC_PI_2, TAU};

use inhabit::glam::{Quat, Vec3};
use inhabit::{Bone, Rigid, TrackingFrame};

use crate::motion::*;

/// Moves the head from standing to `head` between 1 s and 2.5 s. The hands are not tracked.
fn lower_head(frame: &mut TrackingFrame, head: Rigid, time: f32) {
    let progress = ease(1.0, 2.5, time);
    let position = (Vec3::Y * EYE_HEIGHT).lerp(head.position, progress);
    frame.head = Some(Rigid::new(position, Quat::IDENTITY.slerp(head.rotation, progress)));
    frame.hands = Default::default();
}

#[test]
fn looking_down_puts_hips_that_had_swayed_forwards_back_over_the_ankles() {
    let bodies = solve(&unscaled_scene("model", ""), 9.0, |time, frame| {
        turn_head(frame, Quat::from_rotation_x(-80_f32.to_radians() * ease(6.5, 7.5, time)));
        move_person(frame, translation(Vec3::NEG_Z * 0.06 * ease(0.5, 5.5, time)));
    });
    let between = |bones: [Bone; 2]| last(&bodies).position(bones[0]).midpoint(last(&bodies).position(bones[1]));
    let lead = between(FEET).z - between([Bone::LeftUpperLeg, Bone::RightUpperLeg]).z;
    assert_within("the lead of the hips", lead, ..0.04);
}

#[test]
fn the_chest_turns_with_the_head_and_hands_before_the_feet_do() {
    for source in BODY_SOURCES {
        let bodies = solve(&unscaled_scene(source, ""), 2.0, |time, frame| {
            move_person(frame, rotation_about(Vec3::Z * 0.09, Quat::from_rotation_y(0.45 * ease(0.5, 1.5, time))));
        });
        let turn = |bone: Bone| last(&bodies).facing(bone).angle_between(bodies[0].facing(bone)).to_degrees();
        assert_within("the chest's turn", turn(Bone::Chest), 15.0..30.0);
        assert_within("the foot's turn", turn(Bone::LeftFoot), ..5.0);
    }
}

#[test]
fn the_body_goes_with_a_chair_that_rolls() {
    let bodies = solve(&unscaled_scene("clips", ""), 9.0, |time, frame| {
        sit_down(time, frame);
        move_person(frame, translation(Vec3::X * ease(4.0, 7.0, time)));
    });
    for bone in [Bone::Hips, Bone::RightFoot] {
        assert_within("the move", last(&bodies).position(bone).x - bodies[350].position(bone).x, 0.8..1.2);
    }
}

#[test]
fn the_hips_of_a_sitter_who_rocks_on_a_high_seat_do_not_swing_round_their_head() {
    let seat = block([1.0, 0.1, 1.4], [0.0, 0.57, 0.5]);
    let bodies = solve(&unscaled_scene("model", &seat), 12.0, |time, frame| {
        sit_down(time, frame);
        move_person(frame, translation(Vec3::Z * 0.08 * (2.0 * time).sin() * ease(4.0, 5.0, time)));
        frame.hands = Default::default();
    });
    let jump = |[before, after]: &[SolvedBody; 2]| before.position(Bone::Hips).distance(after.position(Bone::Hips));
    assert_within("the hips' move in a frame", max_of(bodies[450..].array_windows().map(jump)), ..0.01);
}

#[test]
fn the_legs_follow_a_head_that_crawls() {
    let on_all_fours = Rigid::new(Vec3::new(0.0, 0.6, -0.6), Quat::from_rotation_x(-0.9));
    let bodies = solve(&unscaled_scene("clips", ""), 11.0, |time, frame| {
        lower_head(frame, on_all_fours, time);
        move_person(frame, translation(Vec3::X * 2.0 * ease(5.0, 9.0, time)));
    });
    assert_within("the knee's height", bodies[440].position(Bone::LeftLowerLeg).y, ..0.15);
    assert_within("the hips' height", bodies[440].position(Bone::Hips).y, 0.22..);
    for bone in [Bone::Hips, Bone::LeftFoot] {
        assert_within("the move", last(&bodies).position(bone).x - bodies[440].position(bone).x, 1.8..2.2);
    }
}

#[test]
fn a_kneeler_who_bows_low_keeps_their_hips_on_their_heels() {
    let bodies = solve(&unscaled_scene("clips", ""), 8.0, |time, frame| {
        lower_head(frame, translation(Vec3::new(0.0, 1.2, -0.4)), time);
        turn_head(frame, Quat::from_rotation_x(-0.3 * ease(4.5, 5.5, time)));
        move_person(frame, translation(Vec3::Y * -0.5 * ease(5.0, 6.5, time)));
    });
    assert_within("the hips' height", last(&bodies).position(Bone::Hips).y, 0.22..);
}

#[test]
fn the_body_lies_behind_an_upright_head_near_the_floor() {
    // A nod of a few degrees either way must not swing the body round the head.
    for pitch in [-0.06, 0.06] {
        let head = Rigid::new(Vec3::Y * 0.35, Quat::from_rotation_x(pitch));
        let bodies = solve(&unscaled_scene("clips", ""), 5.0, |time, frame| lower_head(frame, head, time));
        assert_within("the hips' offset", last(&bodies).position(Bone::Hips).z, 0.3..);
    }
}

#[test]
fn a_lying_body_rolls_with_its_head_and_does_not_pop() {
    let on_back = Rigid::new(Vec3::Y * 0.22, Quat::from_rotation_x(FRAC_PI_2));
    let bodies = solve(&unscaled_scene("clips", ""), 13.0, |time, frame| {
        lower_head(frame, on_back, time);
        // The head makes a whole turn in eight seconds, and so is on its side at 7 s.
        turn_head(frame, Quat::from_rotation_z(TAU * ((time - 5.0) / 8.0).max(0.0)));
    });
    let on_side = &bodies[630];
    assert_within("the chest's lag", on_side.facing(Bone::Chest).angle_between(on_side.facing(Bone::Head)), ..0.6);
    let turn = |[before, after]: &[SolvedBody; 2]| {
        let turn = |bone| before.transform(bone).rotation.angle_between(after.transform(bone).rotation);
        max_of([Bone::Hips, Bone::Chest, Bone::Neck].map(turn)).to_degrees()
    };
    assert_within("the largest turn in a frame", max_of(bodies[450..].array_windows().map(turn)), ..10.0);
}
