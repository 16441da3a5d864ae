//! Counts of the kernel's work, which show where a frame's time goes.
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

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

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
    /// The pixels that those cover.
    TinyPixels,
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
