//! `inhabit doctor` and its bug report.

use inhabit::glam::Quat;
use scripted_runtime::{JournalEntry, Pose, Profile, Script};

use super::{command, journal, play, script, standing, step};
use crate::graphics::Sandbox;
use crate::support::succeeds;

#[test]
fn doctor_reports_the_devices_that_are_there_and_not_the_extensions() {
    let Some(sandbox) = Sandbox::new() else { return };
    let well_equipped = step(1000, |world| {
        world.gaze = Some(Quat::IDENTITY);
        world.trackers.extend(["waist", "left_ankle"].map(|role| (role.to_owned(), Pose::default())));
    });
    let cases = [
        (standing(1000), ["eye gaze: no", "body trackers: none"]),
        (well_equipped, ["eye gaze: yes", "body trackers: 2"]),
    ];
    for (step, expected) in cases {
        let Some(mut command) = command(&sandbox, &script(Profile::SteamVrIndex, [step])) else { return };
        let report = succeeds(command.arg("doctor"));
        for words in expected.into_iter().chain(["left valve/index_controller", "Ready for VR"]) {
            assert!(report.contains(words), "{words}: {report}");
        }
        assert!(!journal(&sandbox).iter().any(|entry| matches!(entry, JournalEntry::Violation(_))));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_microphone_that_the_runtime_names_is_preferred() {
    use crate::voice::{SOUND_SOCKET, isolated, start_sound_server};

    let Some(sandbox) = Sandbox::new().filter(|_| crate::support::installed(&["pulseaudio", "pactl"])) else { return };
    let _server = start_sound_server(&sandbox);
    let second_device = "load-module module-null-sink sink_name=quest sink_properties=device.description=Quest";
    succeeds(isolated(&sandbox, "pactl").args(second_device.split(' ')));
    for (microphone, expected) in [("quest.monitor", "Monitor of Quest"), ("unplugged", "Monitor of Null Output")] {
        let script = Script { microphone: microphone.into(), ..script(Profile::MetaLink, [standing(1000)]) };
        let Some(mut command) = command(&sandbox, &script) else { return };
        command.env("PULSE_SERVER", format!("unix:{}", sandbox.path(SOUND_SOCKET).display()));
        let report = succeeds(command.arg("doctor"));
        assert!(report.contains(&format!("would listen to {expected}")), "{report}");
    }
}

#[test]
fn the_bug_report_has_the_last_run_and_no_name_or_folder() {
    const USER: &str = "someuser";

    let Some(sandbox) = Sandbox::new() else { return };
    let Some(_) = play(&sandbox, &script(Profile::MetaLink, [standing(10)]), "") else { return };
    let log = sandbox.read("state/inhabit/inhabit.log");
    sandbox.write(
        "state/inhabit/inhabit.log",
        format!("{log}cannot read {}: {USER} is away\n", sandbox.path("a/me.glb").display()),
    );

    let mut doctor = command(&sandbox, &script(Profile::MetaLink, [standing(1000)])).unwrap();
    succeeds(doctor.env("USER", USER).args(["doctor", "--report"]));
    let report = sandbox.read("inhabit-report.txt");
    for words in [
        "Debian",
        "llvmpipe",
        "Meta Link, imitated",
        "XR_FB_body_tracking",
        "meta/touch_controller_plus",
        "Frame times",
        "me.glb",
    ] {
        assert!(report.contains(words), "{words}: {report}");
    }
    let folder = sandbox.path("").file_name().unwrap().display().to_string();
    assert!(report.len() < 20_000 && !report.contains(USER) && !report.contains(&folder), "{report}");
}
