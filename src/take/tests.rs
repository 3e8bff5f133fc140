//! Takes written and read whole.

use anyhow::Result;
use glam::{Quat, Vec3};

use super::{FORMAT, Notes, TakeReader, TakeWriter};
use crate::math::Rigid;
use crate::tracking::{Calibration, Controller, TouchSensors, TrackingFrame};

const PLAIN: &str = "time,head_x,head_y,head_z,head_qx,head_qy,head_qz,head_qw\n0.5,0,1.5,0,0,0,0,1\n1,,,,,,,\n";

fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<TrackingFrame>> {
    TakeReader::from_bytes("take", bytes.as_ref())?.collect()
}

fn fault(bytes: impl AsRef<[u8]>) -> String {
    format!("{:#}", read(bytes).unwrap_err())
}

#[test]
fn a_recording_reads_back_exactly() {
    let odd = Rigid::new(Vec3::new(0.1, 1.0 / 3.0, -1e-9), Quat::from_rotation_x(0.123));
    let mut frame = TrackingFrame {
        time: 1.0 / 90.0,
        recentre: true,
        gaze: Some(odd.position),
        mouse: Some(odd),
        keys: "w+space".parse().unwrap(),
        ..TrackingFrame::standing(1.7)
    };
    frame.trackers[7] = Some(odd);
    frame.vowels[4] = 0.3;
    let hand = &mut frame.hands[1];
    hand.controller = Controller::MixedReality;
    hand.touches = Some(TouchSensors { trigger: true, thumb: false });
    hand.joints = Some([odd; 26]);
    hand.stick.y = -0.7;
    hand.menu = true;
    hand.palm = Some(odd);
    let frames = [frame, TrackingFrame::default()];

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("take.csv");
    let calibration = Some(Calibration::new(1.7, Some(1.4)));
    let mut writer = TakeWriter::create(&path, Notes { calibration, ..Notes::default() }).unwrap();
    for frame in &frames {
        writer.write(frame).unwrap();
    }
    let reader = TakeReader::open(&path).unwrap();
    assert_eq!(reader.calibration(), calibration);
    assert_eq!(reader.collect::<Result<Vec<_>>>().unwrap(), frames);
    assert!(TakeWriter::create(&path, Notes::default()).is_err());
}

#[test]
fn changed_notes_come_back_at_their_own_rows() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("take.csv");
    let with = |key: &str| Notes { format: FORMAT, settings: [(key.into(), 1.into())].into(), ..Notes::default() };
    let restarted = Notes { start: Some(Rigid::IDENTITY), ..with("b") };
    let mut writer = TakeWriter::create(&path, with("a")).unwrap();
    for row in 0..5 {
        match row {
            1 => writer.change_notes(with("b"), false).unwrap(),
            2 => writer.change_notes(with("b"), false).unwrap(),
            3 => writer.change_notes(restarted.clone(), true).unwrap(),
            _ => {}
        }
        writer.write(&TrackingFrame { time: f64::from(row), ..TrackingFrame::standing(1.7) }).unwrap();
    }

    let mut reader = TakeReader::open(&path).unwrap();
    let changes: Vec<_> = reader.changes().iter().map(|it| (it.seconds, it.notes.clone(), it.restarts)).collect();
    assert_eq!(changes, [(1.0, with("b"), false), (3.0, restarted, true)]);
    let marks: Vec<_> = std::iter::from_fn(|| reader.next_row().unwrap()).map(|row| row.change).collect();
    assert_eq!(marks, [None, Some(0), None, Some(1), None]);
}

#[test]
fn spreadsheets_and_windows_change_nothing() {
    let plain = read(PLAIN).unwrap();
    assert_eq!((plain[0].head.unwrap().position.y, plain[1].head), (1.5, None));
    let utf16 = format!("\u{feff}{PLAIN}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    assert_eq!(read(utf16).unwrap(), plain);
    for text in [
        format!("\u{feff}{}", PLAIN.replace('\n', "\r\n")),
        PLAIN.replace('\n', "\r"),
        PLAIN.replace(',', ";").replace('.', ","),
        PLAIN.replace(',', "\t").to_uppercase(),
        format!("My take\n\n{PLAIN},,,\n# the end"),
        PLAIN.replace("1\n1", "1\n# a,\"b\n#0.7,0,9,0,0,0,0,1\n#TODO,,,,,,,\n1"),
        PLAIN.replace("qw\n", "qw,remark\n").replace("1\n", "1,\"two\n\nlines\"\n"),
        PLAIN.trim_end().to_owned(),
    ] {
        assert_eq!(read(&text).unwrap(), plain, "{text}");
    }
}

#[test]
fn buttons_may_be_true_or_false_and_positions_may_not() {
    let header = "time,head_x,head_y,head_z,head_qx,head_qy,head_qz,head_qw,left_trigger,left_primary,recentre";
    let take = |cells: &str| format!("{header}\n0,0,1.5,0,0,0,0,1,{cells}\n");
    assert_eq!(read(take("TRUE,true,FALSE")).unwrap(), read(take("1,1,0")).unwrap());
    assert!(fault(take("1,1,0").replace("1.5", "TRUE")).contains("head_y"));
}

#[test]
fn a_row_cut_short_by_a_crash_is_left_out() {
    assert_eq!(read(format!("{PLAIN}2,0,1.")).unwrap(), read(PLAIN).unwrap());
}

#[test]
fn faults_name_the_line_and_the_column() {
    let message = fault(PLAIN.replace("1.5", "tall").replace('\n', "\r\n"));
    assert!(message.contains("line 2") && message.contains("head_y"), "{message}");
    assert!(fault(PLAIN.replace("head_qw", "w")).contains("`head_qw` is missing"));
    assert!(fault(format!("# inhabit take 3\n{PLAIN}")).contains("newer release"));
    for ending in ["\n", ""] {
        let unclosed = format!("{}{ending}", PLAIN.replace("1.5", "\"1.5").trim_end());
        assert!(fault(unclosed).contains("line 2 of the take take: it has a quotation mark"));
    }
}
