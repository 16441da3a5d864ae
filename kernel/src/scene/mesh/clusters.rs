//! A mesh as the SIMD stages read it: clusters of nearby triangles, in groups of 16.
//!
//! A cluster has its own copy of at most 64 vertices, as a structure of arrays, so that it is
//! transformed in four vectors and its triangles find their corners without touching memory.
//! Clusters and groups have boxes, which are culled 16 at a time.
//!
//! There are no normal cones. One can be trusted only where snapping cannot flip a face, and the
//! back of an object is mostly hidden by its front, which the tiles find out anyway. Even cones that
//! were trusted everywhere measured at most 3% faster.

use std::slice::ChunksExact;
use std::sync::{Mutex, PoisonError};

use glam::Vec3A;

use super::extent::Extent;
use super::partition::{CLUSTER_TRIANGLES, Partitioner};
use super::refit::Stretch;
use super::sections::{Joined, sections};
use super::{MeshData, curve, pages};
use crate::Bounds;
use crate::lanes::{LANES, Line, Simd, Table, Vector, each, prefetch, three};
use crate::pool::Pool;

/// Sixteen boxes: the least and then the greatest x, y and z.
/// A box with a vertex that is not finite is infinite.
#[derive(Clone, Copy, Default)]
pub(crate) struct Boxes(pub [[Line; 3]; 2]);

#[derive(Clone, Copy, Default)]
pub(crate) struct Cluster {
    pub(super) first_vertex: u32,
    pub(super) first_triangle: u32,
    pub vertices: u8,
    pub triangles: u8,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Group {
    pub boxes: Boxes,
    pub clusters: [Cluster; LANES],
    pub len: usize,
}

/// The arrays that are read in vectors end in one of padding, so the last can be read whole.
#[derive(Clone, Default)]
pub(crate) struct Clusters {
    pub groups: Vec<Group>,
    /// The boxes of the groups.
    pub boxes: Vec<Boxes>,
    /// For each cluster, its x, then its y, then its z.
    positions: Vec<f32>,
    /// For each of a cluster's vertices, the mesh's index of it.
    vertices: Vec<u32>,
    /// Made by [`Table::triangle`].
    triangles: Vec<u32>,
    /// For each of a cluster's triangles, the mesh's index of it.
    sources: Vec<u32>,
}

impl Clusters {
    /// Cuts a mesh into clusters. The threads of `pool` change nothing but the speed.
    pub(super) fn new(simd: Simd, pool: &mut Pool, mesh: &MeshData) -> Self {
        let count = mesh.triangles.len();
        let [mut sources, mut triangles] =
            each!(len in [count + LANES, curve::room(count) + LANES] => pages::zeroed(pool, len));
        // Until the clusters are cut, their triangles' words are spare.
        let runs = curve::sort(simd, pool, mesh, &mut sources, &mut triangles);
        triangles.truncate(count + LANES);
        triangles[count..].fill(0);
        let mut partitioners = Vec::from_iter((0..pool.threads()).map(|_| Partitioner::new()));
        let sections = sections(&runs, &mut sources, &mut triangles).into_iter().enumerate();
        let joined = Mutex::new(Joined::for_triangles(count));
        pool.for_each_with(&mut partitioners, sections, |it, (index, mut section)| {
            it.cut(simd, mesh, &mut section);
            joined.lock().unwrap_or_else(PoisonError::into_inner).add(index, section);
        });

        let Joined { mut groups, mut vertices, .. } =
            joined.into_inner().unwrap_or_else(PoisonError::into_inner);
        groups.shrink_to_fit();
        vertices.shrink_to_fit();
        let positions = pages::zeroed(pool, 3 * vertices.len() + LANES);
        let boxes = vec![Boxes::default(); groups.len().div_ceil(LANES)];
        let mut clusters = Self { groups, boxes, positions, vertices, triangles, sources };
        pool.for_each(clusters.stretches(), |stretch| stretch.refit(simd, &mesh.positions));
        clusters
    }

    /// Copies `positions` into the clusters, and fits the boxes.
    pub(super) fn refit(&mut self, simd: Simd, positions: &[[f32; 3]]) {
        self.stretches().for_each(|stretch| stretch.refit(simd, positions));
    }

    fn stretches(&mut self) -> impl Iterator<Item = Stretch<'_>> + Send {
        let (mut vertices, mut columns) = (&self.vertices[..], &mut self.positions[..]);
        self.groups.chunks_mut(LANES).zip(&mut self.boxes).map(move |(groups, boxes)| {
            let clusters = groups.iter().flat_map(|group| &group.clusters);
            let len: usize = clusters.map(|cluster| usize::from(cluster.vertices)).sum();
            let (own, own_columns);
            (own, vertices) = vertices.split_at(len);
            (own_columns, columns) = std::mem::take(&mut columns).split_at_mut(3 * len);
            Stretch { groups, boxes, vertices: own, columns: own_columns }
        })
    }

    /// The box around the triangles that can be drawn, if there are any.
    pub(super) fn bounds(&self) -> Option<Bounds> {
        let Extent { min, max } = self.drawable_extent();
        min.is_finite().then(|| Bounds { min: min.as_dvec3(), max: max.as_dvec3() })
    }

    /// Reads the clusters that reach farthest first. Unless those end in triangles that cannot be
    /// drawn, no other is left that reaches past the box so far.
    fn drawable_extent(&self) -> Extent {
        let all = self.groups_with_boxes().map(|(_, own)| own).fold(Extent::EMPTY, Extent::union);
        let outermost = self.grown(Extent::EMPTY, |whole, own| own.extends_to(whole, all));
        self.grown(outermost, |whole, own| !whole.contains(own))
    }

    /// Grows `whole` around each cluster whose own box, and whose group's, `is_read` beside it.
    fn grown(&self, mut whole: Extent, is_read: impl Fn(Extent, Extent) -> bool) -> Extent {
        for (group, own) in self.groups_with_boxes() {
            for lane in 0..if is_read(whole, own) { group.len } else { 0 } {
                if is_read(whole, group.boxes.get(lane)) {
                    whole = self.corners(group.clusters[lane]).fold(whole, Extent::with_drawable);
                }
            }
        }
        whole
    }

    fn groups_with_boxes(&self) -> impl Iterator<Item = (&Group, Extent)> {
        let boxes = self.boxes.iter().flat_map(|boxes| (0..LANES).map(|lane| boxes.get(lane)));
        self.groups.iter().zip(boxes)
    }

    /// The corners of each of a cluster's triangles.
    fn corners(&self, cluster: Cluster) -> impl Iterator<Item = [Vec3A; 3]> {
        let (first, count) = (3 * cluster.first_vertex as usize, usize::from(cluster.vertices));
        let position = move |vertex| {
            Vec3A::from(three!(axis => self.positions[first + axis * count + vertex]))
        };
        let triangles = &self.triangles[cluster.first_triangle as usize..];
        triangles[..cluster.triangles.into()]
            .iter()
            .map(move |&it| Table::corners(it).map(position))
    }

    /// The x, y and z of a cluster's vertices, a vector at a time. Spare lanes hold anything.
    #[inline(always)]
    pub(crate) fn positions<L: Vector>(
        &self,
        _: L,
        cluster: Cluster,
    ) -> impl Iterator<Item = [&[f32]; 3]> {
        let (first, count) = (3 * cluster.first_vertex as usize, usize::from(cluster.vertices));
        let [x, y, z] =
            three!(axis => vectors::<L, _>(&self.positions, first + axis * count, count));
        x.zip(y).zip(z).map(|((x, y), z)| [x, y, z])
    }

    /// A cluster's triangles and their indices in the mesh, likewise.
    #[inline(always)]
    pub(crate) fn triangles<L: Vector>(
        &self,
        _: L,
        cluster: Cluster,
    ) -> impl Iterator<Item = (&[u32], &[u32])> {
        let (first, count) = (cluster.first_triangle as usize, usize::from(cluster.triangles));
        let [triangles, sources] = each!(words in [&self.triangles, &self.sources] => vectors::<L, _>(words, first, count));
        triangles.zip(sources)
    }

    /// Starts to bring a cluster into the cache.
    #[inline(always)]
    pub(crate) fn prefetch(&self, cluster: Cluster, with_sources: bool) {
        prefetch::<{ 3 * Table::VERTICES }, _>(&self.positions, 3 * cluster.first_vertex as usize);
        prefetch::<CLUSTER_TRIANGLES, _>(&self.triangles, cluster.first_triangle as usize);
        if with_sources {
            prefetch::<CLUSTER_TRIANGLES, _>(&self.sources, cluster.first_triangle as usize);
        }
    }

    pub(super) fn memory_bytes(&self) -> usize {
        let words = self.positions.len() + self.vertices.len() + 2 * self.triangles.len();
        4 * words + size_of_val(&self.groups[..]) + size_of_val(&self.boxes[..])
    }
}

/// The vectors that hold `count` words from `first` on.
#[inline(always)]
fn vectors<L: Vector, T>(words: &[T], first: usize, count: usize) -> ChunksExact<'_, T> {
    words[first..first + count.next_multiple_of(L::WIDTH)].chunks_exact(L::WIDTH)
}

impl Boxes {
    pub(super) fn get(&self, lane: usize) -> Extent {
        let [min, max] = each!(side in [0, 1] => three!(axis => self.0[side][axis].float(lane)));
        Extent { min: min.into(), max: max.into() }
    }

    pub(super) fn set(&mut self, lane: usize, extent: Extent) {
        for (lines, corner) in self.0.iter_mut().zip([extent.min, extent.max]) {
            for (line, value) in lines.iter_mut().zip(corner.to_array()) {
                line.0[lane] = bytemuck::cast(value);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::mesh::sections::SECTION_TRIANGLES;
    use crate::{Engine, primitives};

    /// So many triangles of a thin ring, in its own order, in a stride's, and with no shared vertex.
    fn meshes(count: usize) -> [MeshData; 3] {
        let ring = primitives::torus(1.0, 0.002, 2100, 4).unwrap();
        let (positions, triangles) = (ring.positions(), ring.triangles());
        let strided = Vec::from_iter((0..count).map(|at| triangles[at * 101 % triangles.len()]));
        let corners = Vec::from_iter((0..count).flat_map(|at| ring.corners(at)));
        let apart = Vec::from_iter((0..count as u32).map(|at| three!(k => 3 * at + k)));
        [(positions, &triangles[..count]), (positions, &strided), (&corners, &apart)]
            .map(|(positions, triangles)| MeshData::new(positions, triangles))
    }

    /// The counts end in each step of a packet, and on either side of a cluster, a job and a section.
    #[test]
    fn each_triangle_is_in_one_cluster_with_its_own_corners() {
        let counts = [0, 1, 22, 80, 81, 1121, 8191, 8192, 8193, 8194, SECTION_TRIANGLES + 63];
        for mesh in counts.into_iter().flat_map(meshes) {
            let all = Clusters::new(Simd::best(), &mut Pool::new(2), &mesh);
            let mut is_found = vec![false; mesh.triangles.len()];
            for &cluster in all.groups.iter().flat_map(|group| &group.clusters[..group.len]) {
                assert!(usize::from(cluster.vertices) <= Table::VERTICES);
                assert!((1..=CLUSTER_TRIANGLES).contains(&cluster.triangles.into()));
                let sources = &all.sources[cluster.first_triangle as usize..];
                for (corners, &source) in all.corners(cluster).zip(sources) {
                    let expected = mesh.triangles[source as usize];
                    let expected = expected.map(|vertex| mesh.positions[vertex as usize].into());
                    assert_eq!(corners, expected);
                    assert!(!std::mem::replace(&mut is_found[source as usize], true));
                }
            }
            assert!(is_found.iter().all(|&it| it));
        }
    }

    #[test]
    fn only_neighbours_make_packets() {
        const COUNT: usize = 9000;
        let packets = meshes(COUNT).map(|mesh| {
            let [mut order, mut spare] = [COUNT, curve::room(COUNT)].map(|len| vec![0; len]);
            curve::sort(Simd::best(), &mut Pool::new(1), &mesh, &mut order, &mut spare);
            order.iter().filter(|&&word| word != 0).count()
        });
        assert_eq!(packets, [COUNT / 4, COUNT, COUNT / 4]);
    }

    /// Preparation takes the CPU's best engine, whichever draws.
    #[test]
    fn every_engine_cuts_the_same_clusters() {
        let ball = primitives::sphere(1.0, 60, 90).unwrap();
        for mesh in meshes(9001).iter().chain([ball.data()]) {
            let cut = |simd| {
                let it = Clusters::new(simd, &mut Pool::new(1), mesh);
                let boxes = Vec::from_iter(it.groups.iter().map(|group| group.boxes.0));
                (boxes, it.positions, it.vertices, it.triangles, it.sources)
            };
            let expected = cut(Simd::PORTABLE);
            assert!(Engine::available().filter_map(Simd::new).all(|simd| cut(simd) == expected));
        }
    }
}
