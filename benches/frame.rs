//! `cargo bench`: each stage of a frame, told apart by scenes that leave the others out.

use criterion::{Criterion, criterion_group, criterion_main};
use inhabit::bench::{Blending, Crowd, Wearing};

fn stages(criterion: &mut Criterion) {
    let mut blending = Blending::default();
    criterion.bench_function("animation core", |bencher| bencher.iter(|| blending.frame()));

    let folder = tempfile::tempdir().unwrap();
    let scenes =
        [("graph and IK", Some("body.source = 'clips'")), ("with the body model", Some("")), ("in the studio", None)];
    for (name, text) in scenes {
        let scene = text.map(|text| {
            let path = folder.path().join("scene.toml");
            std::fs::write(&path, text).unwrap();
            path
        });
        let mut wearing = Wearing::new(None, None, scene.as_deref()).unwrap();
        criterion.bench_function(&format!("wearer/{name}"), |bencher| bencher.iter(|| wearing.frame()));
    }
    for (name, ragdolls) in [("walking", 0), ("with ragdolls", 8)] {
        let mut crowd = Crowd::new(ragdolls).unwrap();
        criterion.bench_function(&format!("crowd/{name}"), |bencher| bencher.iter(|| crowd.frame()));
    }
}

criterion_group!(benches, stages);
criterion_main!(benches);
