//! The workloads of `inhabit bench` and of the criterion benchmarks. Each frame calls what the frame loop calls.
//!
//! This is public for the benchmarks' sake, and is no part of the library's interface.

mod blending;
mod drawing;

use std::hint::black_box;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use glam::Affine3A;

pub use blending::Blending;
pub(crate) use drawing::drawing;

use crate::humanoid::Description;
use crate::import::Model;
use crate::scene::Scene;
use crate::scene::{Avatar, BUILT_IN_AVATAR};
use crate::settings::Document;
use crate::simulation::Simulation;
use crate::take::TakeReader;
use crate::tracking::TrackingFrame;

const RATE: f64 = 90.0;

/// The whole simulation in the studio, on a take that loops, and the wearer's skinning matrices.
pub struct Wearing {
    simulation: Simulation,
    frames: Vec<TrackingFrame>,
    count: usize,
    matrices: Vec<Affine3A>,
}

impl Wearing {
    /// The demo and the built-in avatar, unless others are given.
    pub fn new(take: Option<&Path>, avatar: Option<&Path>, scene: Option<&Path>) -> Result<Self> {
        let take = take.map_or_else(|| Ok(TakeReader::demo()), TakeReader::open)?;
        let frames: Vec<TrackingFrame> = take.take(20_000).collect::<Result<_>>()?;
        ensure!(!frames.is_empty(), "the take has no rows");
        Ok(Self { simulation: Simulation::new(&Scene::open(scene, avatar)?), frames, count: 0, matrices: Vec::new() })
    }

    pub fn frame(&mut self) {
        let index = self.count % self.frames.len();
        self.count += 1;
        self.simulation.step(&self.frames[index]);
        let instance = self.simulation.worn();
        self.matrices.clear();
        self.matrices.extend(instance.model.skins.iter().flat_map(|skin| skin.matrices(&instance.nodes)));
        black_box(&self.matrices);
    }
}

/// From an avatar's file, or the built-in one's bytes, to a humanoid that is ready for upload.
pub(crate) fn load(path: Option<&Path>) -> Result<Avatar> {
    let model = path.map_or_else(|| Model::parse(BUILT_IN_AVATAR, None), Model::load)?;
    black_box(model.decode_textures());
    Avatar::new(Arc::new(model), &Description::default())
}

/// `config/crowd.toml`, with some of its characters tossed about as ragdolls.
pub struct Crowd {
    simulation: Simulation,
    ragdolls: usize,
    count: usize,
}

impl Crowd {
    pub fn new(ragdolls: usize) -> Result<Self> {
        let scene = Scene::from_document(&Document::new("crowd.toml", include_str!("../../config/crowd.toml")), None)?;
        Ok(Self { simulation: Simulation::new(&scene), ragdolls, count: 0 })
    }

    pub fn frame(&mut self) {
        // Each is tossed once a second, so none comes to rest.
        for nth in (0..self.ragdolls)
            .filter(|nth| self.count == 1 || (self.count > 1 && (self.count + 11 * nth).is_multiple_of(90)))
        {
            self.simulation.toss(4 * nth);
        }
        let mut frame = TrackingFrame::standing(1.62);
        (frame.time, self.count) = (self.count as f64 / RATE, self.count + 1);
        self.simulation.step(&frame);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::camera::Camera;
    use crate::render::Offscreen;
    use crate::vmc::Stream;

    /// The allocations of `frames` more frames, once `frame` has warmed up. The counter sees one thread.
    fn allocations(frames: usize, mut frame: impl FnMut() + Send) -> u64 {
        rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
            (0..100).for_each(|_| frame());
            allocation_counter::measure(|| (0..frames).for_each(|_| frame())).count_total
        })
    }

    #[test]
    fn a_steady_frame_allocates_nothing_outside_rapier() {
        assert_eq!(allocations(3, || drop(black_box(vec![0_u8; 8]))), 3);
        let (mut wearing, mut crowd) = (Wearing::new(None, None, None).unwrap(), Crowd::new(8).unwrap());
        (0..300).for_each(|_| wearing.frame());
        assert_eq!(allocations(1500, || wearing.frame()), 0);
        assert_eq!(allocations(100, || crowd.frame()), 0);
    }

    #[test]
    fn drawing_and_streaming_a_steady_frame_allocate_nothing() {
        let Some(mut offscreen) = crate::gpu::unless_skipped(Offscreen::new()) else { return };
        let (mut wearing, size) = (Wearing::new(None, None, None).unwrap(), glam::UVec2::splat(8));
        let listener = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
        let mut stream =
            Stream::open(&toml::from_str(&format!("vmc = {}", listener.local_addr().unwrap().port())).unwrap());
        let (views, viewer) = Camera::Stereo.aim(&wearing.simulation, size);
        let frame = || {
            wearing.frame();
            stream.send(&wearing.simulation, 0.0);
            offscreen.time(wearing.simulation.content(), &views, viewer, size).unwrap();
        };
        assert_eq!(allocations(20, frame), 0);
        assert!(listener.recv(&mut [0; 2000]).unwrap() > 100);
    }

    #[test]
    fn a_crowd_moves_alike_on_any_number_of_threads() {
        let run = |threads: usize| {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
                let mut crowd = Crowd::new(8).unwrap();
                (0..60).for_each(|_| crowd.frame());
                crowd
                    .simulation
                    .content()
                    .instances
                    .iter()
                    .flat_map(|instance| instance.nodes.clone())
                    .collect::<Vec<_>>()
            })
        };
        assert!(run(1) == run(3));
    }
}
