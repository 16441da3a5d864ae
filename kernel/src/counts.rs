//! Counts and times of the kernel's work, which show where a frame's time goes.
//!
//! They are kept only with the feature `counts`, and are shared by all renderers of a process.
//!
//! ```
//! use trilane::counts::{Count, take};
//! use trilane::{Buffers, Camera, Object, Outputs, Projection, Renderer, Scene, Size, primitives};
//!
//! let scene = Scene::new([Object::new(primitives::torus(2.0, 0.7, 24, 12)?)]);
//! let lens = Projection::Perspective { fov_y: 1.0 };
//! let camera = Camera::look_at_rh([0.0, 4.0, 5.0], [0.0; 3], [0.0, 1.0, 0.0], lens)?;
//! let mut buffers = Buffers::new(Size::new(64, 64), Outputs::DEPTH)?;
//! Renderer::new().render(&scene, &camera, &mut buffers)?;
//!
//! let counts = take();
//! assert!(counts[&Count::Projected] >= counts[&Count::Queued] && counts[&Count::Queued] > 0);
//! # Ok::<(), trilane::Error>(())
//! ```

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// Something that is counted. Whatever touches several tiles counts in each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Count {
    /// Tiles that are drawn again, because two triangles tied.
    TilesRedrawn,
    /// Boxes that are tried against Hi-Z.
    BoxesTried,
    /// Clusters that Hi-Z does not hide.
    Clusters,
    /// Those of them that queue no triangle.
    IdleClusters,
    /// The triangles of all those clusters.
    Projected,
    /// Triangles that are set up, since they may face the camera and have a pixel in their box.
    Queued,
    /// Triangles that are drawn pixel by pixel.
    Tiny,
    /// Triangles that are drawn line by line. They count as large too.
    Thin,
    /// The pixels that tiny and thin triangles cover.
    SinglePixels,
    /// Triangles that are drawn block by block.
    Small,
    /// The blocks that those are drawn in.
    SmallBlocks,
    /// Triangles that are drawn cell by cell.
    Large,
    /// The cells that those cover wholly.
    CoveredCells,
    /// The cells that their edges cross.
    CrossedCells,
    /// Blocks that go through the depth test.
    Blocks,
    /// The pixels that are covered in those.
    CoveredLanes,
    /// Those blocks in which a pixel wins.
    WinningBlocks,
}

static COUNTS: Mutex<BTreeMap<Count, u64>> = Mutex::new(BTreeMap::new());

/// What has been counted since the last call.
pub fn take() -> BTreeMap<Count, u64> {
    std::mem::take(&mut COUNTS.lock().unwrap_or_else(PoisonError::into_inner))
}

pub(crate) fn add(count: Count, amount: u64) {
    *COUNTS.lock().unwrap_or_else(PoisonError::into_inner).entry(count).or_default() += amount;
}

/// How long some work would take if each of a renderer's threads had a core of its own.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Rehearsal {
    /// The time outside the parallel loops.
    pub serial: Duration,
    /// The time of all their items, one after another.
    pub items: Duration,
    /// The time of the loops, if each item went to the first thread that is free.
    pub shared: Duration,
}

static IS_REHEARSING: AtomicBool = AtomicBool::new(false);
static REHEARSAL: Mutex<Option<Rehearsal>> = Mutex::new(None);

/// Calls `work`, in which renderers cut their work as usual, but do it all on the calling thread, time
/// each item, and count nothing. So it shows how evenly work is shared among more threads than there
/// are cores. It cannot show what waking them costs, or that they compete for memory.
pub fn rehearse(work: impl FnOnce()) -> Rehearsal {
    let start = Instant::now();
    IS_REHEARSING.store(true, Relaxed);
    work();
    IS_REHEARSING.store(false, Relaxed);
    let loops = REHEARSAL.lock().unwrap_or_else(PoisonError::into_inner).take().unwrap_or_default();
    Rehearsal { serial: start.elapsed().saturating_sub(loops.items), ..loops }
}

#[inline]
pub(crate) fn is_rehearsing() -> bool {
    IS_REHEARSING.load(Relaxed)
}

pub(crate) fn rehearse_loop<T>(
    threads: usize,
    items: impl Iterator<Item = T>,
    mut work: impl FnMut(T),
) {
    let (start, mut times) = (Instant::now(), Vec::with_capacity(items.size_hint().0));
    for item in items {
        work(item);
        times.push(start.elapsed());
    }
    let (mut ends, mut last) =
        (BinaryHeap::from(vec![Reverse(Duration::ZERO); threads]), Duration::ZERO);
    for time in times {
        if let Some(mut first_free) = ends.peek_mut() {
            first_free.0 += time - std::mem::replace(&mut last, time);
        }
    }
    let mut rehearsal = REHEARSAL.lock().unwrap_or_else(PoisonError::into_inner);
    let rehearsal = rehearsal.get_or_insert_default();
    rehearsal.shared += ends.into_iter().map(|end| end.0).max().unwrap_or_default();
    rehearsal.items += start.elapsed();
}
