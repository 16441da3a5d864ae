//! Triangle meshes, prepared once for any number of frames.

mod appearance;
mod clusters;
mod convex;
mod curve;
mod derived;
mod extent;
mod faces;
pub(crate) mod gather;
mod normals;
mod numbering;
mod packet;
mod pages;
mod partition;
mod refit;
mod seams;
mod sections;
mod winding;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

pub(crate) use self::appearance::Needs;
use self::appearance::Prepared;
pub use self::appearance::{Appearance, Attribute};
pub(crate) use self::clusters::{Boxes, Cluster, Clusters};
use self::derived::Derived;
pub use self::normals::Normals;
pub(crate) use self::partition::CLUSTER_TRIANGLES;
use super::material::Opacity;
use crate::error::{require_length, require_triangles};
use crate::lanes::Simd;
use crate::pool::{Pool, all_cores};
use crate::{Bounds, Error, MAX_THREADS, Material, Result, with_default_float_mode};

/// A thread is worth starting for this many triangles.
const TRIANGLES_PER_THREAD: usize = sections::SECTION_TRIANGLES;

/// What a [`Mesh`] is made from.
#[derive(Clone, Debug, Default)]
pub struct MeshData {
    /// The vertices. Equal ones are kept apart, so that they can be moved apart later.
    pub positions: Vec<[f32; 3]>,
    /// Three indices into `positions` for each triangle.
    pub triangles: Vec<[u32; 3]>,
    /// The face id of each triangle: the same for the run of triangles that one polygon was cut
    /// into. By default each triangle is a face, numbered in order.
    pub faces: Option<Vec<u32>>,
    /// The normals for smooth shading.
    pub normals: Normals,
}

/// Triangles, cut into small clusters that can be culled whole.
///
/// Prepare a mesh once, then share it between objects, scenes and threads in an `Arc`. Triangles
/// with a vertex that is not finite are never drawn.
///
/// ```
/// let mut positions = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
/// let mut mesh = trilane::Mesh::new(&positions, &[[0, 1, 2]])?;
///
/// positions[2][1] = 3.0;
/// mesh.set_positions(&positions)?;
/// assert_eq!(mesh.bounds().unwrap().max.y, 3.0);
/// # Ok::<(), trilane::Error>(())
/// ```
#[derive(Clone)]
pub struct Mesh {
    data: MeshData,
    /// Copies that are moved share it.
    appearance: Arc<Prepared>,
    clusters: Clusters,
    bounds: Option<Bounds>,
    /// The revision that it was prepared as, which its copies share however they move.
    origin: u64,
    revision: u64,
    derived: Derived,
}

impl Mesh {
    /// Prepares a copy of `positions` and of the `triangles` that index them.
    ///
    /// # Errors
    ///
    /// If an index is out of range, or there are too many triangles.
    pub fn new(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Result<Self> {
        require_triangles(triangles.len() as u64)?;
        Self::from_data(MeshData::new(positions, triangles))
    }

    /// Prepares `data`, which can also carry face ids and normals. A large mesh takes all cores.
    ///
    /// # Errors
    ///
    /// As [`Mesh::new`], and if there are too few or too many face ids or normals.
    pub fn from_data(data: MeshData) -> Result<Self> {
        // To ask for the number of cores takes longer than to prepare a small mesh.
        let threads = if data.triangles.len() > TRIANGLES_PER_THREAD { all_cores() } else { 1 };
        Self::from_data_on(data, threads)
    }

    /// Prepares `data` on at most so many `threads`, which change nothing but the speed.
    ///
    /// # Errors
    ///
    /// As [`Mesh::from_data`].
    pub fn from_data_on(mut data: MeshData, threads: usize) -> Result<Self> {
        data.check()?;
        data.positions.shrink_to_fit();
        data.triangles.shrink_to_fit();
        data.faces.take_if(|faces| faces.iter().copied().eq(0..faces.len() as u32));

        let threads =
            threads.min(data.triangles.len() / TRIANGLES_PER_THREAD).clamp(1, MAX_THREADS);
        let (bounds, clusters) = with_default_float_mode(|| {
            let clusters = Clusters::new(Simd::best(), &mut Pool::new(threads), &data);
            (clusters.bounds(), clusters)
        });
        let (appearance, derived, revision) = (Arc::default(), Derived::default(), next_revision());
        Ok(Self { data, appearance, clusters, bounds, origin: revision, revision, derived })
    }

    /// Moves the vertices, far faster than preparing the mesh again.
    ///
    /// The picture is right however far they move, but culling is best while neighbours stay
    /// neighbours. To move a mesh that is in a scene, use `Arc::make_mut(&mut object.mesh)`.
    ///
    /// # Errors
    ///
    /// If the number of positions is not what it was.
    pub fn set_positions(&mut self, positions: &[[f32; 3]]) -> Result<()> {
        require_length(positions.len(), self.data.positions.len(), "positions")?;
        self.data.positions.copy_from_slice(positions);
        self.revision = next_revision();
        self.derived = Derived::default();
        self.bounds = with_default_float_mode(|| {
            self.clusters.refit(Simd::best(), positions);
            self.clusters.bounds()
        });
        Ok(())
    }

    /// Gives the mesh colours, texture coordinates and materials, in place of any that it had.
    ///
    /// # Errors
    ///
    /// If there are too few or too many of anything, a triangle's material does not exist, or a
    /// material holds a number that is not finite.
    pub fn with_appearance(mut self, appearance: Appearance) -> Result<Self> {
        let (vertices, triangles) = (self.positions().len(), self.triangles().len());
        let prepared = with_default_float_mode(|| Prepared::new(appearance, vertices, triangles))?;
        self.appearance = Arc::new(prepared);
        self.revision = next_revision();
        self.origin = self.revision;
        Ok(self)
    }

    /// Its colours, texture coordinates and materials.
    #[inline]
    pub fn appearance(&self) -> &Appearance {
        &self.appearance.given
    }

    /// All that [`Mesh::from_data`] needs to make this mesh again, as in another process.
    #[inline]
    pub fn data(&self) -> &MeshData {
        &self.data
    }

    /// The vertices, as they were given.
    pub fn positions(&self) -> &[[f32; 3]] {
        &self.data.positions
    }

    /// The triangles, as they were given.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.data.triangles
    }

    /// The face id of a triangle, or [`NO_ID`](crate::NO_ID) if there is no such triangle.
    pub fn face(&self, triangle: usize) -> u32 {
        if triangle >= self.triangles().len() {
            return crate::NO_ID;
        }
        self.faces().map_or(triangle as u32, |faces| faces[triangle])
    }

    /// The box around the triangles that have an area and finite corners, if there are any.
    pub fn bounds(&self) -> Option<Bounds> {
        self.bounds
    }

    /// Counts the triangles that are never drawn because a vertex is not finite.
    pub fn non_finite_triangles(&self) -> usize {
        let is_finite =
            |corners: [[f32; 3]; 3]| corners.as_flattened().iter().all(|x| x.is_finite());
        (0..self.triangles().len()).filter(|&triangle| !is_finite(self.corners(triangle))).count()
    }

    /// The heap memory that the mesh holds, in bytes, without the textures that it shares.
    pub fn memory_bytes(&self) -> usize {
        size_of_val(self.positions())
            + size_of_val(self.triangles())
            + self.faces().map_or(0, size_of_val)
            + self.clusters.memory_bytes()
            + self.appearance().memory_bytes()
            + self.data.normals.memory_bytes()
            + self.derived.memory_bytes()
    }

    #[inline]
    pub(crate) fn needs(&self) -> Needs {
        self.appearance.needs
    }

    #[inline]
    pub(crate) fn material_index(&self, triangle: usize) -> u32 {
        self.appearance().triangle_materials.as_ref().map_or(0, |indices| indices[triangle])
    }

    /// One of its materials, or the default one if it has none.
    #[inline]
    pub(crate) fn material(&self, index: u32) -> (&Material, Opacity) {
        static WHITE: Material = Material::new([1.0; 4]);
        let Prepared { given, opacities, .. } = &*self.appearance;
        let found = given.materials.get(index as usize).zip(opacities.get(index as usize).copied());
        found.unwrap_or((&WHITE, Opacity::default()))
    }

    /// Whether a triangle's material leaves nothing of it.
    pub(crate) fn is_absent(&self, triangle: usize) -> bool {
        self.material(self.material_index(triangle)).1.is_absent
    }

    pub(crate) fn clusters(&self) -> &Clusters {
        &self.clusters
    }

    pub(crate) fn corners(&self, triangle: usize) -> [[f32; 3]; 3] {
        self.data.triangles[triangle].map(|vertex| self.data.positions[vertex as usize])
    }

    /// Each triangle's face id, unless that is just its index.
    pub(crate) fn faces(&self) -> Option<&[u32]> {
        self.data.faces.as_deref()
    }

    /// A number that no other shape has had, for caches to compare.
    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    /// Whether one can be made from the other by moving its vertices.
    pub(crate) fn is_copy_of(&self, other: &Self) -> bool {
        self.origin == other.origin
    }

    /// Each triangle's three unit normals, on its front side.
    pub(crate) fn corner_normals(&self) -> &[[[f32; 3]; 3]] {
        self.derived.corner_normals.get_or_make(|| normals::by_corner(self, &mut Pool::new(1)))
    }

    /// Makes those now, if they are enough work to share among the threads of `pool`.
    pub(crate) fn prepare_normals(&self, pool: &mut Pool) {
        if self.triangles().len() > pool.grain(normals::TRIANGLES_PER_JOB) {
            self.derived.corner_normals.get_or_make(|| normals::by_corner(self, pool));
        }
    }

    /// How its faces are wound, if it is a convex solid.
    pub(crate) fn convex_winding(&self) -> Option<&convex::Winding> {
        self.derived.convex_winding.get_or_make(|| convex::winding(self)).as_ref()
    }

    /// For each triangle, the four vertices that stand for its face in per-face shadows.
    pub(crate) fn face_quads(&self) -> &[[u32; 4]] {
        self.derived.face_quads.get_or_make(|| faces::quads(self))
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A large mesh would bury the message that it is printed in.
        if self.triangles().len() <= 64 {
            return self.data.fmt(formatter);
        }
        let (vertices, triangles) = (self.positions().len(), self.triangles().len());
        write!(formatter, "Mesh({vertices} vertices, {triangles} triangles)")
    }
}

impl MeshData {
    /// Copies of `positions` and `triangles`, as [`Mesh::new`] makes them. For a large mesh this is
    /// faster than `to_vec`.
    pub fn new(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Self {
        let (positions, triangles) = (pages::copied(positions), pages::copied(triangles));
        Self { positions, triangles, ..Self::default() }
    }

    fn check(&self) -> Result<()> {
        let (vertices, triangles) = (self.positions.len(), self.triangles.len());
        require_triangles(triangles as u64)?;
        let indices = self.triangles.as_flattened();
        // An index past the last sets the top bit. That is found in vectors, and the first is not.
        let last = (vertices.min(1 << 31) as u32).wrapping_sub(1);
        if indices.iter().fold(0, |bits, &index| bits | index | last.wrapping_sub(index)) >= 1 << 31
            && let Some(at) = indices.iter().position(|&index| index as usize >= vertices)
        {
            return Err(Error::Index { triangle: at / 3, index: indices[at], vertices });
        }
        if let Some(faces) = &self.faces {
            require_length(faces.len(), triangles, "face ids")?;
        }
        self.normals.check(vertices, triangles)
    }
}

fn next_revision() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}
