//! Tests of measuring the wearer, on scripted people.

use glam::{Quat, Vec3};

use super::*;
use crate::humanoid::Side;
use crate::math::smoothstep;
use crate::tracking::{AvatarSize, Fit, FitMode};

const DT: f32 = 1.0 / 90.0;
/// An avatar whose scale is the eye height that it is fitted to.
const AVATAR: AvatarSize = AvatarSize {
    eye_height: 1.0,
    wrist_span: 0.8,
    total_arm_length: 0.6,
    shoulder_width: 0.2,
    clavicles_width: 0.0,
    shoulder_drop: 0.14,
    arm_proportion: 1.0,
};

/// Where a person's eyes and left wrist are. The wrist is relative to the eyes, and the right one mirrors it.
#[derive(Clone, Copy)]
struct Person {
    eyes: f32,
    wrist: Vec3,
    /// Where the left fingers point. If this is `None`, they point away from the eyes.
    fingers: Option<Vec3>,
    /// How far the head is tipped forwards, in radians.
    pitch: f32,
    /// How fast the person walks, in metres a second, and how far their head sways.
    speed: f32,
    sway: f32,
    worn: Option<bool>,
}

/// Someone whose full eye height is `eye_height`, standing at ease with their arms hanging.
fn standing(eye_height: f32) -> Person {
    let wrist = Vec3::new(0.135, -0.465, -0.02) * eye_height;
    Person { eyes: 0.995 * eye_height, wrist, fingers: None, pitch: 0.0, speed: 0.0, sway: 0.01, worn: None }
}

impl Person {
    fn raised(self, metres: f32) -> Self {
        Self { eyes: self.eyes + metres, ..self }
    }

    /// With the hands held out in front, where they say nothing of the wearer's size.
    fn holding_controllers(self) -> Self {
        Self { wrist: Vec3::new(0.18, -0.42, 0.25), ..self }
    }
}

/// A headset and controllers that lie side by side at `height`.
fn shelf(height: f32) -> Person {
    Person { eyes: height, wrist: Vec3::X * 0.2, sway: 0.0, ..standing(height) }
}

/// An estimator, and the person whom it last saw.
struct Watcher {
    estimator: SizeEstimator,
    last: Option<Person>,
    time: f32,
    distance: f32,
    /// Where the trackers on the hips and on each ankle are, if there are any.
    hips: Option<Vec3>,
    ankle: Option<Vec3>,
}

impl Watcher {
    fn new(settings: CalibrationSettings, remembered: Option<f32>) -> Self {
        let remembered = remembered.map(|eye_height| Calibration::new(eye_height, None));
        Self {
            estimator: SizeEstimator::new(settings, remembered),
            last: None,
            time: 0.0,
            distance: 0.0,
            hips: None,
            ankle: None,
        }
    }

    fn first_run() -> Self {
        Self::new(CalibrationSettings::default(), None)
    }

    fn remembering(eye_height: f32) -> Self {
        Self::new(CalibrationSettings::default(), Some(eye_height))
    }

    /// Moves to `person` over a second, and stays until `seconds` have passed.
    fn watch(&mut self, person: Person, seconds: f32) -> &mut Self {
        let from = self.last.unwrap_or(person);
        for frame in 0..(seconds / DT) as u32 {
            let progress = smoothstep(0.0, 1.0, frame as f32 * DT);
            let eyes = from.eyes + (person.eyes - from.eyes) * progress;
            self.step(Person { eyes, wrist: from.wrist.lerp(person.wrist, progress), ..person });
        }
        self
    }

    fn step(&mut self, person: Person) {
        self.last = Some(person);
        self.time += DT;
        self.distance += person.speed * DT;
        let eyes = Vec3::new(person.sway * (4.0 * self.time).sin(), person.eyes, self.distance);
        let wrists = Side::BOTH.map(|side| {
            let direction = person.fingers.unwrap_or(person.wrist.normalize());
            let fingers = Quat::from_rotation_arc(side.mirror(Vec3::X), side.mirror(direction));
            Some(Rigid::new(eyes + side.mirror(person.wrist), fingers))
        });
        let evidence = SizeEvidence {
            eyes: Rigid::new(eyes, Quat::from_rotation_x(person.pitch)),
            wrists,
            hips: self.hips,
            ankles: [self.ankle; 2],
            worn: person.worn,
            recentred: false,
        };
        self.estimator.observe(&evidence, DT);
    }

    /// Asserts the eye height that the avatar is given, and the lift that corrects the floor, both within a centimetre.
    #[track_caller]
    fn expect(&mut self, eye_height: f32, lift: f32) -> &mut Self {
        let fit = Fit::new(FitMode::Height, AVATAR, self.estimator.size());
        let fit = Fit { lift: fit.lift - self.estimator.floor_shift(), ..fit };
        assert!((fit.scale - eye_height).abs() < 0.01 && (fit.lift - lift).abs() < 0.01, "{fit:?}");
        self
    }

    #[track_caller]
    fn expect_remembered(&mut self, eye_height: Option<f32>) -> &mut Self {
        let centimetres = |metres: f32| (100.0 * metres).round();
        assert_eq!(
            self.estimator.calibration().map(|known| centimetres(known.eye_height)),
            eye_height.map(centimetres)
        );
        self
    }
}

#[test]
fn a_desk_or_a_shelf_is_not_measured() {
    for height in [0.75, 1.0, 1.5, 1.85] {
        let mut watcher = Watcher::first_run();
        watcher.watch(shelf(height), 10.0).expect(1.62, 0.0).expect_remembered(None);
        watcher.watch(standing(1.7), 3.0).expect(1.7, 0.0).expect_remembered(Some(1.7));
        watcher.watch(shelf(height), 10.0).expect(1.7, 0.0).expect_remembered(Some(1.7));
    }
}

#[test]
fn the_runtimes_word_on_wearing_is_taken() {
    let carried = Person { worn: Some(false), ..standing(1.9) };
    Watcher::first_run().watch(carried, 10.0).expect(1.62, 0.0).expect_remembered(None);
    let motionless = Person { worn: Some(true), sway: 0.0, ..standing(1.9).holding_controllers() };
    Watcher::first_run().watch(motionless, 1.0).expect(1.9, 0.0);
}

#[test]
fn sitting_crouching_tiptoe_and_a_step_change_nothing() {
    for mut watcher in [Watcher::first_run(), Watcher::remembering(1.8)] {
        watcher.watch(standing(1.8), 4.0);
        for rise in [-0.7, -0.4, -0.12, 0.1, 0.25] {
            watcher.watch(standing(1.8).raised(rise), 20.0).expect(1.8, 0.0).expect_remembered(Some(1.8));
        }
    }
}

#[test]
fn a_high_stool_is_not_taken_for_a_wrong_floor() {
    let on_stool = standing(1.7).raised(-0.15);
    // The wearer is seen at their remembered height, though nothing shows that they are standing there.
    Watcher::remembering(1.7).watch(standing(1.7).holding_controllers(), 1.0).watch(on_stool, 10.0).expect(1.7, 0.0);

    let mut tracked = Watcher { hips: Some(Vec3::Y * 0.89), ankle: Some(Vec3::Y * 0.28), ..Watcher::remembering(1.7) };
    tracked.watch(on_stool, 10.0).expect(1.7, 0.0);

    // With nothing to tell the two apart the floor is moved, but only until the wearer stands up.
    let mut watcher = Watcher::remembering(1.7);
    watcher.watch(on_stool, 5.0).watch(standing(1.7).holding_controllers(), 3.0).expect(1.7, 0.0);
}

#[test]
fn a_bounce_at_the_start_does_not_stick() {
    let mut watcher = Watcher::first_run();
    for frame in 0..360_u16 {
        watcher.step(standing(1.7).raised(0.15 * (f32::from(frame) * DT * 6.0).sin().abs()));
    }
    watcher.watch(standing(1.7), 3.0).expect(1.7, 0.0).expect_remembered(Some(1.7));
}

#[test]
fn a_low_start_is_asked_about_and_one_press_settles_it() {
    let mut watcher = Watcher::first_run();
    watcher.watch(standing(1.25).holding_controllers(), 5.0).expect(1.62, 0.0).expect_remembered(None);
    assert!(watcher.estimator.is_in_doubt());
    watcher.estimator.calibrate();
    watcher.watch(standing(1.25).holding_controllers(), 0.1).expect(1.25, 0.0).expect_remembered(Some(1.25));
    assert!(!watcher.estimator.is_in_doubt());
}

#[test]
fn a_chair_is_never_remembered_and_a_known_wearer_who_sits_is_not_asked() {
    Watcher::first_run().watch(standing(1.9).raised(-0.48).holding_controllers(), 30.0).expect_remembered(None);
    let mut watcher = Watcher::remembering(1.7);
    watcher.watch(standing(1.7), 2.0).watch(standing(1.7).raised(-0.45).holding_controllers(), 8.0).expect(1.7, 0.0);
    assert!(!watcher.estimator.is_in_doubt());
}

#[test]
fn a_walk_measures_a_wearer_whose_arms_never_hang() {
    let walking = Person { speed: 1.0, ..standing(1.3).raised(-0.017).holding_controllers() };
    Watcher::first_run().watch(walking, 4.0).expect(1.3, 0.0).expect_remembered(Some(1.3));
}

#[test]
fn a_second_wearer_is_fitted_and_not_remembered() {
    for second in [1.3, 1.5, 1.9] {
        for mut watcher in [Watcher::first_run(), Watcher::remembering(1.7)] {
            watcher.watch(standing(1.7), 4.0).watch(Person { worn: Some(false), ..shelf(1.2) }, 2.0);
            watcher.watch(standing(second), 5.0).expect(second, 0.0).expect_remembered(Some(1.7));
            watcher.watch(standing(1.7), 5.0).expect(1.7, 0.0);
        }
    }
}

#[test]
fn a_known_height_corrects_the_floor_but_not_a_chair() {
    let unstated = CalibrationSettings::default();
    let stated = CalibrationSettings { height: Some(1.7 / 0.936), ..unstated };
    for (settings, remembered) in [(stated, None), (unstated, Some(1.7))] {
        for (rise, lift) in [(0.15, -0.15), (-0.15, 0.15), (-0.5, 0.0)] {
            Watcher::new(settings, remembered).watch(standing(1.7).raised(rise), 6.0).expect(1.7, lift);
        }
        let seated = CalibrationSettings { seated: true, ..settings };
        Watcher::new(seated, remembered).watch(standing(1.7).raised(-0.5), 6.0).expect(1.7, 0.5);
    }
}

#[test]
fn a_step_of_every_device_is_the_floor_at_once() {
    let mut watcher = Watcher::first_run();
    watcher.watch(standing(1.7), 2.0).step(standing(1.7).raised(-0.3));
    watcher.expect(1.7, 0.3).watch(standing(1.7).raised(-0.3), 10.0).expect(1.7, 0.3);
}

#[test]
fn a_fall_of_every_device_is_not_the_floor() {
    let mut watcher = Watcher::first_run();
    watcher.watch(standing(1.7), 2.0);
    for seconds in (0..40_u8).map(|frame| f32::from(frame) * DT) {
        watcher.step(standing(1.7).raised(-4.9 * seconds * seconds));
    }
    assert_eq!(watcher.estimator.floor_shift(), 0.0);
}

#[test]
fn a_bow_or_a_seat_at_the_start_is_not_measured() {
    let bowing = Person { pitch: 0.9, ..standing(1.45).holding_controllers() };
    let tall_and_seated = standing(1.9).raised(-0.47);
    let hands_on_lap = Person { wrist: Vec3::new(0.12, -0.58, 0.06), ..standing(1.25) };
    let hands_on_armrests = Person { fingers: Some(Vec3::Z), ..standing(1.25) };
    for person in [bowing, tall_and_seated, hands_on_lap, hands_on_armrests] {
        Watcher::first_run().watch(person, 5.0).expect(1.62, 0.0).expect_remembered(None);
    }
}

#[test]
fn tracked_hips_tell_a_short_wearer_who_stands_from_a_tall_one_who_sits() {
    let with_hips_at = |height: f32| Watcher { hips: Some(Vec3::Y * height), ..Watcher::first_run() };
    with_hips_at(0.74).watch(standing(1.25).holding_controllers(), 3.0).expect(1.25, 0.0);
    with_hips_at(0.55).watch(standing(1.43).holding_controllers(), 3.0).expect(1.62, 0.0);
}

#[test]
fn a_wearer_who_began_in_a_crouch_is_measured_again_when_they_straighten() {
    Watcher::first_run().watch(standing(1.75).raised(-0.15), 4.0).watch(standing(1.75), 5.0).expect(1.75, 0.0);
}

#[test]
fn a_headset_that_is_handed_over_unnoticed_fits_the_guest_and_then_its_owner_again() {
    let mut watcher = Watcher::first_run();
    watcher.watch(standing(1.7), 4.0).watch(standing(1.4), 5.0).expect(1.4, 0.0).expect_remembered(Some(1.7));
    // The owner slouches, which must not be taken for a wrong floor.
    watcher.watch(standing(1.7).raised(-0.03), 5.0).expect(1.7, 0.0);
}

#[test]
fn a_taller_wearer_never_dangles_and_is_measured_though_their_arms_never_hang() {
    let taller = standing(1.9).holding_controllers();
    let mut watcher = Watcher::remembering(1.5);
    watcher.watch(taller, 0.2).expect(1.5, 0.0);
    assert!(watcher.estimator.shown_size().eye_height > 1.78);
    watcher.watch(taller, 6.0).expect(1.9, 0.0);
}

#[test]
fn a_jump_does_not_make_the_avatar_grow() {
    let mut watcher = Watcher::first_run();
    watcher.watch(standing(1.7), 2.0);
    for seconds in (0..50_u8).map(|frame| f32::from(frame) * DT) {
        watcher.step(standing(1.7).raised(2.8 * seconds - 4.9 * seconds * seconds));
        assert!(watcher.estimator.shown_size().eye_height < 1.71, "{seconds}");
    }
}

#[test]
fn each_mode_sizes_what_it_names() {
    let mut watcher = Watcher::first_run();
    watcher.watch(Person { wrist: Vec3::new(0.75, -0.22, 0.0), ..standing(1.7) }, 3.0);
    let fit = |mode| {
        let fit = Fit::new(mode, AVATAR, watcher.estimator.size());
        [fit.scale, fit.arm_scale, fit.lift].map(|value| (value * 1000.0).round() / 1000.0)
    };
    assert_eq!(fit(FitMode::Height), [1.7, 1.0, 0.0]);
    assert_eq!(fit(FitMode::Arms), [1.875, 1.0, 0.175]);
    assert_eq!(fit(FitMode::Both), [1.7, 1.137, 0.0]);
    assert_eq!(fit(FitMode::None), [1.0, 1.0, 0.0]);
}
