//! Conversions to and from OpenXR's C types.

use std::ffi::{CStr, c_char, c_void};

use glam::{Quat, Vec3};
use openxr_sys::{self as xr, Result as Code, SpaceLocationFlags};

use crate::Pose;
use crate::runtime::Outcome;

/// OpenXR's two-call idiom: reports the number of `items`, and if there is room, calls `write` to output each.
pub unsafe fn enumerate<T, Out>(
    items: &[T],
    capacity: u32,
    count: *mut u32,
    out: *mut Out,
    write: impl Fn(&mut Out, &T),
) -> Outcome {
    *count = items.len() as u32;
    if capacity != 0 {
        if (capacity as usize) < items.len() {
            return Err(Code::ERROR_SIZE_INSUFFICIENT);
        }
        for (index, item) in items.iter().enumerate() {
            write(&mut *out.add(index), item);
        }
    }
    Ok(())
}

pub unsafe fn list<T: Copy>(items: &[T], capacity: u32, count: *mut u32, out: *mut T) -> Outcome {
    enumerate(items, capacity, count, out, |out, item| *out = *item)
}

pub unsafe fn slice<'a, T>(first: *const T, count: u32) -> &'a [T] {
    if count == 0 { &[] } else { std::slice::from_raw_parts(first, count as usize) }
}

pub unsafe fn read_text(text: *const c_char) -> String {
    CStr::from_ptr(text).to_string_lossy().into_owned()
}

pub fn write_text(out: &mut [c_char], text: &str) {
    for (out, byte) in out.iter_mut().zip(text.bytes().chain([0])) {
        *out = byte as c_char;
    }
}

/// Finds the structure of type `ty` in a `next` chain.
pub unsafe fn find_in_chain<'a, T>(next: *const c_void, ty: xr::StructureType) -> Option<&'a mut T> {
    let mut link = next as *mut xr::BaseOutStructure;
    while !link.is_null() && (*link).ty != ty {
        link = (*link).next;
    }
    link.cast::<T>().as_mut()
}

/// The flags and the pose that locate something, which is fully tracked unless it is `None`.
pub fn location(pose: Option<Pose>) -> (SpaceLocationFlags, xr::Posef) {
    let valid = SpaceLocationFlags::POSITION_VALID | SpaceLocationFlags::ORIENTATION_VALID;
    let tracked = SpaceLocationFlags::POSITION_TRACKED | SpaceLocationFlags::ORIENTATION_TRACKED;
    pose.map_or((SpaceLocationFlags::EMPTY, xr::Posef::default()), |pose| (valid | tracked, pose.into()))
}

impl From<Pose> for xr::Posef {
    fn from(Pose { position: p, rotation: q }: Pose) -> Self {
        Self {
            position: xr::Vector3f { x: p.x, y: p.y, z: p.z },
            orientation: xr::Quaternionf { x: q.x, y: q.y, z: q.z, w: q.w },
        }
    }
}

impl From<xr::Posef> for Pose {
    fn from(xr::Posef { position: p, orientation: q }: xr::Posef) -> Self {
        Self::new(Vec3::new(p.x, p.y, p.z), Quat::from_xyzw(q.x, q.y, q.z, q.w))
    }
}
