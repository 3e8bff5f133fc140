//! Works out the light at each probe: casts its rays once, and then lets light bounce between the probes.

use std::f32::consts::PI;
use std::sync::LazyLock;

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::grid::ProbeGrid;
use super::surfaces::SceneSurfaces;
use super::{AmbientCube, FACES, OPEN};
use crate::render_scene::{Lamp, Light};

const RAY_COUNT: usize = 32;
const BOUNCES: usize = 8;
/// Only the first so many lamps bounce, so that each has a bit beside the sun's.
const MAX_BOUNCING_LAMPS: usize = 63;
const SUN_BIT: u64 = 1 << MAX_BOUNCING_LAMPS;
/// A ray that meets nothing within this many metres has reached the sky.
const SKY_METRES: f32 = 1000.0;
/// Rays that end within this distance darken a probe further, which draws out the corners that the grid would blur.
const CORNER_METRES: f32 = 0.7;
/// The darkest that a corner makes the light, as a factor.
const DARKEST_CORNER: f32 = 0.45;
/// One probe is indoors beside another if it sees less than this share of the other's sky.
const INDOOR_SKY_SHARE: f32 = 0.4;
/// Light is spread this many probes deep into solid objects.
const FILL_DEPTH: usize = 3;

/// A ray's unit direction, and the share of each face's light that it carries.
struct ProbeRay {
    direction: Vec3,
    weights: [f32; FACES.len()],
}

/// The rays of every probe. They lie on a Fibonacci spiral, which spreads them evenly over the sphere.
static RAYS: LazyLock<[ProbeRay; RAY_COUNT]> = LazyLock::new(|| {
    let golden_angle = PI * (3.0 - 5.0_f32.sqrt());
    let directions: [Vec3; RAY_COUNT] = std::array::from_fn(|index| {
        let y = 1.0 - (2 * index + 1) as f32 / RAY_COUNT as f32;
        (crate::math::heading(golden_angle * index as f32) * (1.0 - y * y).sqrt()).with_y(y)
    });
    let cosine = |direction: Vec3, face: Vec3| direction.dot(face).max(0.0);
    let total = |face: Vec3| directions.iter().map(|&direction| cosine(direction, face)).sum::<f32>();
    directions.map(|direction| ProbeRay { direction, weights: FACES.map(|face| cosine(direction, face) / total(face)) })
});

/// What one ray has met.
#[derive(Clone, Copy)]
struct RayEnd {
    /// The light that comes back along the ray without bouncing twice.
    direct: Vec4,
    /// The factor on the ambient light at the surface.
    reflectance: Vec4,
    /// Where that ambient light is held, or `None` if the surface is outside the grid.
    source: Option<ProbeFace>,
}

/// One face of one probe's ambient cube. The indices are small, since every ray has a pair.
#[derive(Clone, Copy)]
struct ProbeFace {
    probe: u32,
    face: u8,
}

impl ProbeFace {
    /// The face of `probe` whose direction in [`FACES`] is nearest to `normal`.
    fn towards(probe: usize, normal: Vec3) -> Self {
        let axis = normal.abs().max_position();
        Self { probe: probe as u32, face: (2 * axis + usize::from(normal[axis] < 0.0)) as u8 }
    }
}

/// All that the rays of one probe have found.
struct Probe {
    ends: [RayEnd; RAY_COUNT],
    /// Whether the probe is inside a solid object, where what it sees means nothing.
    is_buried: bool,
    /// Whether a surface lies between the probe and its neighbour towards each face.
    is_walled: [bool; FACES.len()],
    /// The factor by which nearby surfaces darken each face.
    openness: [f32; FACES.len()],
}

/// The scene that is being baked.
struct ProbeScene<'a> {
    grid: &'a ProbeGrid,
    surfaces: &'a SceneSurfaces,
    light: &'a Light,
    lamps: &'a [Lamp],
}

/// Returns the light at each probe of `grid`.
pub fn light_probes(grid: &ProbeGrid, surfaces: &SceneSurfaces, light: &Light, lamps: &[Lamp]) -> Vec<AmbientCube> {
    let scene = ProbeScene { grid, surfaces, light, lamps: &lamps[..lamps.len().min(MAX_BOUNCING_LAMPS)] };
    let visible_lights: Vec<u64> =
        (0..grid.len()).into_par_iter().map(|probe| scene.visible_lights(grid.position(probe))).collect();
    let probes: Vec<Probe> =
        (0..grid.len()).into_par_iter().map(|probe| scene.cast_rays(probe, &visible_lights)).collect();

    let mut cubes = vec![[Vec4::ZERO; FACES.len()]; grid.len()];
    for _ in 0..BOUNCES {
        cubes = probes.par_iter().map(|probe| gather(probe, &cubes)).collect();
    }
    for _ in 0..2 {
        cubes = (0..grid.len()).into_par_iter().map(|probe| blur(grid, &probes, &cubes, probe)).collect();
    }
    for lamp in lamps.iter().filter(|lamp| grid.bakes(lamp)) {
        cubes.par_iter_mut().enumerate().for_each(|(probe, cube)| scene.add_baked_lamp(lamp, probe, cube));
    }
    cubes = (0..grid.len()).map(|probe| scene.stop_leaks(&probes, &cubes, probe)).collect();
    fill_buried(grid, &probes, &mut cubes);
    for (cube, probe) in cubes.iter_mut().zip(&probes) {
        for (light, openness) in cube.iter_mut().zip(probe.openness) {
            *light *= openness;
        }
    }
    cubes
}

impl ProbeScene<'_> {
    /// Returns a bit for each lamp that shines on `point`, and [`SUN_BIT`] if the sun does.
    fn visible_lights(&self, point: Vec3) -> u64 {
        let sees_sun =
            self.light.sun != Vec3::ZERO && self.surfaces.cast(point, self.light.towards_sun, SKY_METRES).is_none();
        let mut bits = if sees_sun { SUN_BIT } else { 0 };
        for (index, lamp) in self.lamps.iter().enumerate() {
            bits |= u64::from(self.shines_on(lamp, point)) << index;
        }
        bits
    }

    fn shines_on(&self, lamp: &Lamp, point: Vec3) -> bool {
        let (direction, distance) = (lamp.position - point).normalize_and_length();
        distance < lamp.range && self.surfaces.cast(point, direction, (distance - Lamp::BULB_METRES).max(0.0)).is_none()
    }

    /// The light of `lamp` on a surface, if nothing is in the way.
    fn lamp_light(&self, lamp: &Lamp, point: Vec3, normal: Vec3) -> Vec3 {
        // The bright spot right beside a lamp is too small for so few probes and rays, so the lamp is taken to be
        // further away.
        let (direction, distance) = (lamp.position - point).normalize_and_length();
        lamp.light_at(lamp.position - direction * distance.max(2.0 * self.grid.spacing))
            * normal.dot(direction).max(0.0)
    }

    /// Adds the direct light of `lamp` to the `cube` of `probe`. A surface reads the probes that are a cell in front of
    /// it, so each face gets the light that falls a cell behind the probe.
    fn add_baked_lamp(&self, lamp: &Lamp, probe: usize, cube: &mut AmbientCube) {
        let position = self.grid.position(probe);
        if self.shines_on(lamp, position) {
            for (light, face) in cube.iter_mut().zip(FACES) {
                *light += self.lamp_light(lamp, position - face * self.grid.spacing, face).extend(0.0);
            }
        }
    }

    /// The light of the sun and the lamps in `bits` on a surface.
    fn direct_light(&self, point: Vec3, normal: Vec3, bits: u64) -> Vec3 {
        let sun =
            if bits & SUN_BIT != 0 { self.light.sun * normal.dot(self.light.towards_sun).max(0.0) } else { Vec3::ZERO };
        let lamps = self.lamps.iter().enumerate().filter(|(index, _)| bits & (1 << index) != 0);
        sun + lamps.map(|(_, lamp)| self.lamp_light(lamp, point, normal)).sum::<Vec3>()
    }

    /// Casts the rays of `probe`. The probe in front of each surface tells which lights shine on that surface.
    fn cast_rays(&self, probe: usize, visible_lights: &[u64]) -> Probe {
        let origin = self.grid.position(probe);
        let mut openness = [1.0_f32; FACES.len()];
        let mut back_faces = 0;
        let mut is_near_back_face = false;
        let ends = RAYS.each_ref().map(|ray| {
            let Some((distance, surface)) = self.surfaces.cast(origin, ray.direction, SKY_METRES) else {
                return RayEnd { direct: OPEN, reflectance: Vec4::ZERO, source: None };
            };
            let is_back_face = surface.normal.dot(ray.direction) > 0.0;
            back_faces += usize::from(is_back_face);
            // A room may be a box that is seen from inside, if its walls have two sides.
            is_near_back_face |= is_back_face && (distance < self.grid.spacing || !surface.double_sided);
            for (openness, weight) in openness.iter_mut().zip(ray.weights) {
                *openness -= weight * (1.0 - distance / CORNER_METRES).max(0.0);
            }

            let point = origin + ray.direction * distance;
            let normal = if is_back_face { -surface.normal } else { surface.normal };
            let in_front = self.grid.last_before(point, probe);
            let bits = in_front.map_or(u64::MAX, |probe| visible_lights[probe]);
            // The environment has ground below its horizon, whose colour stands for that of whatever is below.
            let sky_reflectance = if ray.direction.y < 0.0 { 1.0 } else { surface.albedo.element_sum() / 3.0 };
            RayEnd {
                direct: (surface.emission + surface.albedo * self.direct_light(point, normal, bits)).extend(0.0),
                reflectance: surface.albedo.extend(sky_reflectance),
                source: in_front.map(|probe| ProbeFace::towards(probe, normal)),
            }
        });
        Probe {
            ends,
            is_buried: is_near_back_face && back_faces > RAY_COUNT / 2,
            is_walled: FACES.map(|direction| self.surfaces.cast(origin, direction, self.grid.spacing).is_some()),
            openness: openness.map(|openness| openness.max(DARKEST_CORNER)),
        }
    }

    /// A probe just outside a room's wall or edge takes the light of its neighbour inside. The floor beside the wall is
    /// lit by both, and would otherwise shine with daylight.
    fn stop_leaks(&self, probes: &[Probe], cubes: &[AmbientCube], probe: usize) -> AmbientCube {
        let mut cube = cubes[probe];
        // A step across an edge of the cell is the sum of two steps that are at right angles.
        let across_edges =
            FACES.into_iter().flat_map(|a| FACES.map(|b| a + b)).filter(|step| step.length_squared() == 2.0);
        for step in across_edges.chain(FACES) {
            let (direction, distance) = (step * self.grid.spacing).normalize_and_length();
            if let Some(other) = self.grid.beside(probe, step)
                && !probes[other].is_buried
                && sky_share(&cubes[other]) < INDOOR_SKY_SHARE * sky_share(&cubes[probe])
                && self.surfaces.cast(self.grid.position(probe), direction, distance).is_some()
            {
                // The faces that point through the wall light the wall itself, so they stay.
                for face in (0..FACES.len()).filter(|&face| FACES[face].dot(step) == 0.0) {
                    cube[face] = cubes[other][face];
                }
            }
        }
        cube
    }
}

/// The light at `probe` after one more bounce than `cubes` have.
fn gather(probe: &Probe, cubes: &[AmbientCube]) -> AmbientCube {
    let mut cube = [Vec4::ZERO; FACES.len()];
    for (end, ray) in probe.ends.iter().zip(RAYS.iter()) {
        let ambient = end.source.map_or(OPEN, |ProbeFace { probe, face }| cubes[probe as usize][usize::from(face)]);
        let light = end.direct + end.reflectance * ambient;
        for (sum, weight) in cube.iter_mut().zip(ray.weights) {
            *sum += light * weight;
        }
    }
    cube
}

fn mean(cubes: impl Iterator<Item = AmbientCube>) -> Option<AmbientCube> {
    let mut sum = [Vec4::ZERO; FACES.len()];
    let mut count = 0.0;
    for cube in cubes {
        sum = std::array::from_fn(|face| sum[face] + cube[face]);
        count += 1.0;
    }
    (count > 0.0).then(|| sum.map(|light| light / count))
}

/// The share of the environment that a probe sees, over all its faces.
fn sky_share(cube: &AmbientCube) -> f32 {
    cube.iter().map(|light| light.w).sum::<f32>() / FACES.len() as f32
}

/// The mean of `probe` and the neighbours that it can see, which smooths out how few the rays are.
fn blur(grid: &ProbeGrid, probes: &[Probe], cubes: &[AmbientCube], probe: usize) -> AmbientCube {
    let beside = grid.neighbours(probe).into_iter().zip(probes[probe].is_walled);
    let in_sight =
        beside.filter_map(|(other, is_walled)| other.filter(|&other| !is_walled && !probes[other].is_buried));
    mean(in_sight.chain([probe]).map(|probe| cubes[probe])).unwrap_or(cubes[probe])
}

/// Gives each buried probe the light of its neighbours, and of those indoors if it has any.
fn fill_buried(grid: &ProbeGrid, probes: &[Probe], cubes: &mut [AmbientCube]) {
    let mut is_filled: Vec<bool> = probes.iter().map(|probe| !probe.is_buried).collect();
    for _ in 0..FILL_DEPTH {
        let was_filled = is_filled.clone();
        for probe in (0..probes.len()).filter(|&probe| !was_filled[probe]) {
            let beside = grid
                .neighbours(probe)
                .into_iter()
                .flatten()
                .filter(|&other| was_filled[other])
                .map(|other| cubes[other]);
            let least_sky = beside.clone().map(|cube| sky_share(&cube)).fold(1.0, f32::min);
            if let Some(cube) = mean(beside.filter(|cube| INDOOR_SKY_SHARE * sky_share(cube) <= least_sky + 0.01)) {
                cubes[probe] = cube;
                is_filled[probe] = true;
            }
        }
    }
}
