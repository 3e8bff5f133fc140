//! Tests that use the workloads to check that a frame allocates nothing, and does not depend on the number of threads.

use std::hint::black_box;
use std::net::UdpSocket;
use std::sync::{Arc, Barrier};
use std::time::Duration;

use glam::UVec2;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{CrowdWorkload, GpuCounts, WearerWorkload};
use crate::camera::Camera;
use crate::io::Pending;
use crate::render::OffscreenRenderer;
use crate::simulation::FrameThreads;
use crate::vmc::VmcStream;

/// A crowd with eight ragdolls, whose frames run on `threads`.
fn crowd_on(threads: FrameThreads) -> CrowdWorkload {
    let mut crowd = CrowdWorkload::new(8).unwrap();
    crowd.simulation.threads = threads;
    crowd
}

fn pool_of(thread_count: usize) -> &'static ThreadPool {
    Box::leak(Box::new(ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap()))
}

fn repeat(times: usize, mut work: impl FnMut()) {
    for _ in 0..times {
        work();
    }
}

/// Calls `frame` `warm_up_count` times, and then counts the allocations of `frame_count` more calls.
fn count_allocations(warm_up_count: usize, frame_count: usize, mut frame: impl FnMut()) -> u64 {
    repeat(warm_up_count, &mut frame);
    allocation_counter::measure(|| repeat(frame_count, &mut frame)).count_total
}

#[test]
fn a_steady_frame_allocates_nothing_outside_rapier() {
    // This first check shows that the counter works.
    assert_eq!(count_allocations(0, 3, || drop(black_box(vec![0_u8; 8]))), 3);

    // Rapier does allocate, but `physics` turns the counter off while Rapier runs.
    let mut wearer = WearerWorkload::new(None, None, None).unwrap();
    assert_eq!(count_allocations(400, 1500, || wearer.frame()), 0);

    // The counter sees only its own thread, so all the parallel work must run on that one.
    let pool = pool_of(1);
    let mut crowd = crowd_on(FrameThreads::Pool(pool));
    assert_eq!(pool.install(|| count_allocations(100, 100, || crowd.frame())), 0);
}

#[test]
fn drawing_and_streaming_a_steady_frame_allocate_nothing() {
    let Some(mut renderer) = crate::gpu::unless_skipped(OffscreenRenderer::new(4)) else { return };
    let mut wearer = WearerWorkload::new(None, None, None).unwrap();
    let listener = UdpSocket::bind("127.0.0.1:0").unwrap();
    let stream_settings = format!("vmc = {}", listener.local_addr().unwrap().port());
    let mut stream = VmcStream::open(&toml::from_str(&stream_settings).unwrap());
    stream.finish_opening(Duration::MAX);
    let size = UVec2::splat(8);
    let (views, viewer) = Camera::Stereo.aim(wearer.simulation(), &Default::default(), size);
    let frame = || {
        wearer.frame();
        stream.send(wearer.simulation(), 0.0);
        renderer.time(wearer.simulation().render_scene(), &views, viewer, size).unwrap();
    };
    assert_eq!(count_allocations(100, 20, frame), 0);

    let bytes_received = listener.recv(&mut [0; 2000]).unwrap();
    assert!(bytes_received > 100);
}

#[test]
fn a_crowd_moves_alike_on_any_number_of_threads() {
    let nodes_after_sixty_frames = |threads| {
        let mut crowd = crowd_on(threads);
        repeat(60, || crowd.frame());
        let instances = &crowd.simulation.render_scene().instances;
        instances.iter().flat_map(|instance| instance.nodes.clone()).collect::<Vec<_>>()
    };
    assert!(nodes_after_sixty_frames(FrameThreads::Caller) == nodes_after_sixty_frames(FrameThreads::Pool(pool_of(3))));
}

#[test]
fn a_crowd_moves_while_loading_keeps_every_thread_of_the_global_pool() {
    let mut crowd = CrowdWorkload::new(8).unwrap();
    let barrier = Arc::new(Barrier::new(rayon::current_num_threads() + 1));
    let pool_barrier = Arc::clone(&barrier);
    // Each thread is held between the first wait and the second.
    rayon::spawn_broadcast(move |_| {
        pool_barrier.wait();
        pool_barrier.wait();
    });
    barrier.wait();
    let frames = Pending::spawn(move || repeat(3, || crowd.frame())).wait(Duration::from_secs(60));
    barrier.wait();
    assert!(frames.is_some(), "a frame waited for the global pool");
}

#[test]
fn the_studio_is_shaded_little_more_than_once_and_a_crowd_is_instanced() {
    let counts = GpuCounts::measure(&crate::Scene::studio(), UVec2::new(516, 552));
    let Some(counts) = crate::gpu::unless_skipped(counts) else { return };
    assert!((1.0..=1.6).contains(&counts.fragments_per_pixel), "{}", counts.fragments_per_pixel);
    assert!(counts.fragment_invocations_per_pixel >= 1.0, "{}", counts.fragment_invocations_per_pixel);
    assert!((1.0..=1.5).contains(&counts.crowd_draw_calls_ratio), "{}", counts.crowd_draw_calls_ratio);
}
