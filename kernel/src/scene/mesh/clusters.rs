//! A mesh as the SIMD stages read it: clusters of nearby triangles, in groups of 16.
//!
//! A cluster has its own copy of at most 64 vertices, as a structure of arrays, so that it is
//! transformed in four vectors and its triangles find their corners without touching memory.
//! Clusters and groups have boxes, which are culled 16 at a time.
//!
//! There are no normal cones. One can be trusted only where snapping cannot flip a face, and the
//! back of an object is mostly hidden by its front, which the tiles find out anyway.

use std::slice::ChunksExact;

use glam::Vec3A;

use super::extent::Extent;
use super::partition::{CLUSTER_TRIANGLES, Entry, Triangles, halve};
use crate::Bounds;
use crate::lanes::{LANES, Line, Table, Vector, each, prefetch, three};

/// Sixteen boxes: the least and then the greatest x, y and z.
/// A box with a vertex that is not finite is infinite.
#[derive(Clone, Copy, Default)]
pub(crate) struct Boxes(pub [[Line; 3]; 2]);

#[derive(Clone, Copy, Default)]
pub(crate) struct Cluster {
    first_vertex: u32,
    first_triangle: u32,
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
    /// Cuts a mesh into clusters, which have no positions until [`Clusters::refit`].
    pub(super) fn new(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Self {
        let mut builder = Builder {
            clusters: Self {
                vertices: Vec::with_capacity(triangles.len()),
                triangles: Vec::with_capacity(triangles.len() + LANES),
                ..Self::default()
            },
            triangles,
            places: vec![0; positions.len()],
            open_group: false,
        };
        let sources = Triangles { positions, triangles }.partition(|entries| {
            builder.open_group = false;
            builder.add(entries);
        });

        let mut clusters = Self { sources, ..builder.clusters };
        clusters.groups.shrink_to_fit();
        clusters.vertices.shrink_to_fit();
        clusters.triangles.extend([0; LANES]);
        clusters.sources.extend([0; LANES]);
        clusters.positions = vec![0.0; 3 * clusters.vertices.len() + LANES];
        clusters.boxes = vec![Boxes::default(); clusters.groups.len().div_ceil(LANES)];
        clusters
    }

    /// Copies `positions` into the clusters, fits the boxes, and returns the mesh's bounds.
    pub(super) fn refit(&mut self, positions: &[[f32; 3]]) -> Option<Bounds> {
        for (index, group) in self.groups.iter_mut().enumerate() {
            let mut group_box = Extent::EMPTY;
            for (lane, cluster) in group.clusters[..group.len].iter().enumerate() {
                let (first, count) = (cluster.first_vertex as usize, usize::from(cluster.vertices));
                let vertices = &self.vertices[first..][..count];
                let columns = &mut self.positions[3 * first..][..3 * count];
                let cluster_box = copy_positions(positions, vertices, columns);
                group.boxes.set(lane, cluster_box);
                group_box = group_box.union(cluster_box);
            }
            self.boxes[index / LANES].set(index % LANES, group_box);
        }
        let Extent { min, max } = self.drawable_extent();
        min.is_finite().then(|| Bounds { min: min.as_dvec3(), max: max.as_dvec3() })
    }

    /// The box around the triangles that can be drawn. Only the clusters that reach past the box so
    /// far are read, and an order that jumps about the mesh makes those few.
    fn drawable_extent(&self) -> Extent {
        const STRIDE: usize = 7;
        let groups = (0..STRIDE).flat_map(|first| self.groups.iter().skip(first).step_by(STRIDE));
        let mut whole = Extent::EMPTY;
        for group in groups {
            for (lane, &cluster) in group.clusters[..group.len].iter().enumerate() {
                if !whole.contains(group.boxes.get(lane)) {
                    whole = self.corners(cluster).fold(whole, Extent::with_drawable);
                }
            }
        }
        whole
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

/// Fills `columns` with the x, y and z of `vertices`, and returns their box.
fn copy_positions(positions: &[[f32; 3]], vertices: &[u32], columns: &mut [f32]) -> Extent {
    let (xs, rest) = columns.split_at_mut(vertices.len());
    let (ys, zs) = rest.split_at_mut(vertices.len());
    let (mut extent, mut zero) = (Extent::EMPTY, Vec3A::ZERO);
    for (((&vertex, x), y), z) in vertices.iter().zip(xs).zip(ys).zip(zs) {
        let position = positions[vertex as usize];
        [*x, *y, *z] = position;
        extent = extent.with(position.into());
        // It stays zero only if every vertex is finite.
        zero += Vec3A::from(position) * 0.0;
    }
    if zero == Vec3A::ZERO { extent } else { Extent::INFINITE }
}

impl Boxes {
    fn get(&self, lane: usize) -> Extent {
        let [min, max] = each!(side in [0, 1] => three!(axis => self.0[side][axis].float(lane)));
        Extent { min: min.into(), max: max.into() }
    }

    fn set(&mut self, lane: usize, extent: Extent) {
        for (lines, corner) in self.0.iter_mut().zip([extent.min, extent.max]) {
            for (line, value) in lines.iter_mut().zip(corner.to_array()) {
                line.0[lane] = bytemuck::cast(value);
            }
        }
    }
}

struct Builder<'a> {
    clusters: Clusters,
    triangles: &'a [[u32; 3]],
    /// Where each of the mesh's vertices is in the last cluster that used it.
    places: Vec<u8>,
    open_group: bool,
}

impl Builder<'_> {
    /// Adds `entries` as one cluster, or else splits them until they fit.
    fn add(&mut self, entries: &mut [Entry]) {
        if entries.len() > CLUSTER_TRIANGLES || !self.try_cluster(entries) {
            let unit = [CLUSTER_TRIANGLES, LANES].into_iter().find(|&unit| entries.len() > unit);
            for half in halve(entries, unit.unwrap_or(1)) {
                self.add(half);
            }
        }
    }

    fn try_cluster(&mut self, entries: &[Entry]) -> bool {
        let first_vertex = self.clusters.vertices.len() as u32;
        let mut vertices = [0; 256];
        let mut triangles = [0; CLUSTER_TRIANGLES];
        let mut count = 0_u8;
        for (packed, entry) in triangles.iter_mut().zip(entries) {
            let corners = self.triangles[entry.triangle as usize].map(|vertex| {
                let place = &mut self.places[vertex as usize];
                // Whether a vertex is new is a coin's toss, so nothing here branches on it.
                let known = *place;
                let is_new = (known >= count) | (vertices[usize::from(known)] != vertex);
                let local = std::hint::select_unpredictable(is_new, count, known);
                vertices[usize::from(count)] = vertex;
                count += u8::from(is_new);
                *place = local;
                local
            });
            if usize::from(count) > Table::VERTICES {
                return false;
            }
            *packed = Table::triangle(corners);
        }

        let groups = &mut self.clusters.groups;
        if !self.open_group || groups.last().is_some_and(|group| group.len == LANES) {
            groups.push(Group::default());
            self.open_group = true;
        }
        let last = groups.len() - 1;
        let group = &mut groups[last];
        group.clusters[group.len] = Cluster {
            first_vertex,
            first_triangle: self.clusters.triangles.len() as u32,
            vertices: count,
            triangles: entries.len() as u8,
        };
        group.len += 1;
        self.clusters.vertices.extend_from_slice(&vertices[..count.into()]);
        self.clusters.triangles.extend_from_slice(&triangles[..entries.len()]);
        true
    }
}
