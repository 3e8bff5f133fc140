//! The threads that share the work of a frame.

use std::sync::LazyLock;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::character::Character;
use crate::render_scene::Instance;

/// Fewer characters than this take less time than it takes to hand a frame to other threads.
const MIN_SHARED_CHARACTERS: usize = 4;

/// The pool that all simulations share. Rayon's global pool is left to loading, where a frame would have to wait behind
/// textures and light baking. It is `None` if the system has no threads to spare.
static FRAME_POOL: LazyLock<Option<ThreadPool>> =
    LazyLock::new(|| ThreadPoolBuilder::new().thread_name(|_| "simulation".to_owned()).build().ok());

/// Where a frame runs. The choice never changes the result.
#[derive(Clone, Copy)]
pub enum FrameThreads {
    /// The thread that steps the simulation does everything.
    Caller,
    Pool(&'static ThreadPool),
}

impl FrameThreads {
    /// The quickest choice for a scene that may have this many characters.
    pub fn for_crowd(character_count: usize) -> Self {
        if character_count < MIN_SHARED_CHARACTERS {
            return Self::Caller;
        }
        FRAME_POOL.as_ref().map_or(Self::Caller, Self::Pool)
    }

    /// Runs `frame`. Calling the other methods within it wakes a pool once in a frame, and not once for each call.
    pub(super) fn run(self, frame: impl FnOnce() + Send) {
        match self {
            Self::Caller => frame(),
            Self::Pool(pool) => pool.install(frame),
        }
    }

    /// Runs two jobs, side by side if there is a thread for each. The longer job should be `first`.
    pub(super) fn join(self, first: impl FnOnce() + Send, second: impl FnOnce() + Send) {
        match self {
            Self::Caller => {
                first();
                second();
            }
            Self::Pool(pool) => {
                pool.join(first, second);
            }
        }
    }

    /// Calls `job` with each character and the instance that shows it, in any order.
    pub(super) fn for_each(
        self,
        characters: &mut [Character],
        instances: &mut [Instance],
        job: impl Fn((&mut Character, &mut Instance)) + Send + Sync,
    ) {
        match self {
            Self::Caller => characters.iter_mut().zip(instances).for_each(job),
            Self::Pool(pool) => pool.install(|| characters.par_iter_mut().zip(instances).for_each(job)),
        }
    }
}
