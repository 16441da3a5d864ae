//! Where each pixel of a distorted picture takes its sample.
//!
//! Through a lens, a triangle's edges are curves, which no rasterizer draws. But a lens only decides
//! which ray each pixel sees, and on any plane that the rays cross, triangles are straight. So the
//! lens moves the samples, not the triangles: a table says where each pixel's ray meets a plane,
//! and the raster rule holds as it is. Only for coverage is a sample snapped. This is the irregular
//! Z-buffer (Johnson, Lee, Burns and Mark, 2005).
//!
//! No one plane meets rays that point sideways. The camera's own plane takes all the rays that it
//! can, so that a lens which bends nothing gives the pinhole's picture. The faces of a cube take the
//! rest. Each pixel has one plane, on which the whole scene is drawn, so there are no seams.

mod lattice;
mod pixel_map;
mod planes;
mod samples;

use std::sync::{Arc, Mutex, PoisonError};

pub(crate) use self::pixel_map::PixelMap;
pub(crate) use self::planes::MAX_PLANES;
pub(super) use self::planes::{Frustum, LONGEST_RAY, skewed_axes};
pub(crate) use self::samples::{Rects, TileSamples};
use crate::lanes::{LANES, Simd, with_lanes};
use crate::lens::CameraModel;
use crate::pool::Pool;
use crate::{Camera, DepthKind, Error, Intrinsics, Outputs, Result, Size};

/// The size of the tiles that a distorted picture is drawn in.
pub(crate) const LENS_TILE: Size = Size::new(128, 64);

/// The side of a *superblock*: 4 x 4 blocks of 4 x 4 pixels.
const SUPERBLOCK: usize = 16;

/// A tile's superblocks across, down and in all. They are numbered row by row.
const COLUMNS: usize = LENS_TILE.width as usize / SUPERBLOCK;
const ROWS: usize = LENS_TILE.height as usize / SUPERBLOCK;
pub(crate) const SUPERBLOCKS: usize = COLUMNS * ROWS;

/// The tables that are kept have at most so many pixels, beside the latest. A pixel takes 9 bytes.
const KEPT_PIXELS: usize = 1 << 24;

/// And they are at most so many, which is enough for the cameras of a rig.
const KEPT_TABLES: usize = 8;

/// The samples of every pixel of one lens at one size.
pub(crate) struct LensTable {
    made_for: (CameraModel, Intrinsics, f64),
    /// Those that have any samples.
    pub planes: Vec<LensPlane>,
    has_rays_behind: bool,
}

/// The samples that lie on one plane.
pub(crate) struct LensPlane {
    pub(super) frustum: Frustum,
    /// The left, top, right and bottom of them all.
    pub(super) bounds: [f32; 4],
    /// Row by row. A tile that has no sample here is `None`.
    pub tiles: Vec<Option<Box<TileSamples>>>,
    /// The box around each row of tiles.
    pub rows: Vec<Rects>,
    /// For each row, the box around each of its tiles.
    pub columns: Vec<Vec<Rects>>,
}

impl LensTable {
    /// Whether frames of `camera` are drawn through a table. Limits on range are spheres, which no
    /// clipping plane can stand for, so they too are tested sample by sample.
    pub(crate) fn is_needed(camera: &Camera) -> bool {
        camera.distorts() || (camera.depth_kind() == DepthKind::Range && camera.has_limits())
    }

    /// The table of a camera that has been checked.
    pub(crate) fn new(simd: Simd, pool: &mut Pool, camera: &Camera, size: Size) -> Result<Self> {
        let (projector, frusta) = (camera.projector(size), planes::of(camera, size)?);
        let columns = size.width.div_ceil(LENS_TILE.width) as usize;
        let rows = size.height.div_ceil(LENS_TILE.height) as usize;
        let mut tiles = Vec::from_iter((0..columns * rows).map(|_| samples::Found::default()));
        let lattice = lattice::Lattice::new(pool, &projector, size);
        pool.for_each(tiles.iter_mut().enumerate(), |(tile, found)| {
            let first = [tile % columns * COLUMNS, tile / columns * ROWS];
            with_lanes!(simd, lanes => PlaceSamples: found.fill(lanes, &lattice, first, &frusta));
        });
        if tiles.iter().any(|found| found.is_out_of_memory) {
            return Err(Error::OutOfMemory(size));
        }

        let plane = |(index, frustum): (usize, Frustum)| {
            let own = tiles.iter_mut().map(|found| found.by_plane[index].take());
            LensPlane::new(frustum, own.collect(), columns)
        };
        let planes = frusta.into_iter().enumerate().filter_map(plane).collect();
        let has_rays_behind = tiles.iter().any(|found| found.has_rays_behind);
        Ok(Self { made_for: identity(camera, size), planes, has_rays_behind })
    }

    /// Fails if a frame of these `outputs` would need a z that is not positive.
    pub(crate) fn check(&self, camera: &Camera, outputs: Outputs) -> Result<()> {
        let measures = outputs.contains(Outputs::DEPTH) || camera.has_limits();
        let fails = measures && self.has_rays_behind && camera.depth_kind() == DepthKind::Z;
        if fails { Err(Error::NeedsRange) } else { Ok(()) }
    }
}

/// All that a table depends on.
fn identity(camera: &Camera, size: Size) -> (CameraModel, Intrinsics, f64) {
    (camera.model, camera.intrinsics(size), camera.skew)
}

impl LensPlane {
    /// `None` if there is no sample on it.
    fn new(frustum: Frustum, tiles: Vec<Option<Box<TileSamples>>>, columns: usize) -> Option<Self> {
        let pack = |all: &[[f32; 4]]| Vec::from_iter(all.chunks(LANES).map(Rects::new));
        let of_tiles = tiles.iter().map(|tile| tile.as_ref().map_or(Rects::NONE, |it| it.bounds));
        let of_tiles = Vec::from_iter(of_tiles);
        let of_rows = Vec::from_iter(of_tiles.chunks(columns).map(Rects::union));
        let (bounds, rows) = (Rects::union(&of_rows), pack(&of_rows));
        let columns = of_tiles.chunks(columns).map(pack).collect();
        (bounds != Rects::NONE).then_some(Self { frustum, bounds, tiles, rows, columns })
    }
}

/// The tables that were last used. Its clones share them, so a batch's threads keep one of each.
#[derive(Clone, Default)]
pub(crate) struct LensTables(Arc<Mutex<Vec<Arc<LensTable>>>>);

impl LensTables {
    pub(crate) fn get(
        &self,
        simd: Simd,
        pool: &mut Pool,
        camera: &Camera,
        size: Size,
    ) -> Result<Arc<LensTable>> {
        let wanted = identity(camera, size);
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let find = |tables: &mut Vec<Arc<LensTable>>| {
            let place = tables.iter().position(|table| table.made_for == wanted)?;
            tables[..=place].rotate_right(1);
            Some(Arc::clone(&tables[0]))
        };
        if let Some(table) = find(&mut lock()) {
            return Ok(table);
        }
        // It is made without the lock, since in many datasets each view has a lens of its own.
        let table = Arc::new(LensTable::new(simd, pool, camera, size)?);
        let mut tables = lock();
        if let Some(twin) = find(&mut tables) {
            return Ok(twin);
        }
        let mut pixels = 0;
        tables.truncate(KEPT_TABLES - 1);
        tables.retain(|older| {
            pixels += older.made_for.1.size.pixels().unwrap_or(0);
            pixels <= KEPT_PIXELS
        });
        tables.insert(0, Arc::clone(&table));
        Ok(table)
    }
}
