//! The criterion benchmarks, which `cargo bench` runs. Each one times a frame of a workload from `src/bench`.
//!
//! The wearer is timed in three scenes that each add a stage, so the differences between them give each stage's cost.

use criterion::{Criterion, criterion_group, criterion_main};
use inhabit::bench::{BlendingWorkload, CrowdWorkload, WearerWorkload};

fn animation_core(criterion: &mut Criterion) {
    let mut workload = BlendingWorkload::default();
    criterion.bench_function("animation core", |bencher| bencher.iter(|| workload.frame()));
}

fn wearer(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let clips_only = folder.path().join("clips.toml");
    std::fs::write(&clips_only, "body.source = 'clips'").unwrap();
    // An empty scene has the default settings, which use the body model, and no objects.
    let empty = folder.path().join("empty.toml");
    std::fs::write(&empty, "").unwrap();

    let scenes = [("graph and IK", Some(clips_only)), ("with the body model", Some(empty)), ("in the studio", None)];
    for (name, scene) in scenes {
        let mut workload = WearerWorkload::new(None, None, scene.as_deref()).unwrap();
        criterion.bench_function(&format!("wearer/{name}"), |bencher| bencher.iter(|| workload.frame()));
    }
}

fn crowd(criterion: &mut Criterion) {
    for (name, ragdoll_count) in [("walking", 0), ("with ragdolls", 8)] {
        let mut workload = CrowdWorkload::new(ragdoll_count).unwrap();
        criterion.bench_function(&format!("crowd/{name}"), |bencher| bencher.iter(|| workload.frame()));
    }
}

criterion_group!(benches, animation_core, wearer, crowd);
criterion_main!(benches);
