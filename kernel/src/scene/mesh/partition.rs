//! Cuts runs of nearby triangles into groups and clusters.
//!
//! ```text
//! a run that is too long for a group   is cut through the middle of its box
//! a group                              is sorted along its longest axis, and cut into slabs that are
//!                                      about one cluster thick; each slab is then cut in the same way
//! a cluster with too many vertices     is cut into as many slabs as will hold them
//! ```
//!
//! The slabs are the Sort-Tile-Recursive packing of Leutenegger, Lopez and Edgington (1997). It takes
//! two rough sorts where halving takes four or five exact ones.

use std::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable};
use glam::Vec3A;

use super::MeshData;
use super::clusters::{Cluster, Group};
use super::curve::measure;
use super::extent::Extent;
use crate::lanes::{LANES, Lanes, Simd, Table, Vector, each, three, with_lanes};

/// Five vectors: as many triangles of a regular mesh as 64 vertices reliably span.
pub(crate) const CLUSTER_TRIANGLES: usize = 80;

/// A set is a group once it is this small. It leaves room for some clusters to be split again.
pub(super) const GROUP_TRIANGLES: usize = 14 * CLUSTER_TRIANGLES;

/// How many triangles are looked at to learn the shape of a set.
const SAMPLES: usize = 32;

/// The finest that a set is sorted.
const BUCKETS: usize = 128;

/// The corners of a cluster are counted in bytes.
const CORNERS: usize = 256;
const _: () = assert!(3 * CLUSTER_TRIANGLES < CORNERS);

const TABLE_BITS: u32 = 13;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    center: [f32; 3],
    triangle: u32,
}

/// Some runs of a mesh's triangles, and the clusters that are made of them.
pub(super) struct Section<'a> {
    /// The length of each run.
    pub runs: &'a [usize],
    /// The mesh's index of each triangle. They are put in the order of their clusters.
    pub sources: &'a mut [u32],
    /// Each as [`Table::triangle`] makes it.
    pub triangles: &'a mut [u32],
    /// Its clusters count their vertices and triangles from the section's first.
    pub groups: Vec<Group>,
    pub vertices: Vec<u32>,
}

/// One thread's scratch space.
pub(super) struct Partitioner {
    entries: Vec<Entry>,
    sorted: Vec<Entry>,
    scratch: Box<Scratch>,
}

/// None of it needs to be cleared.
#[derive(Clone, Copy, Zeroable)]
struct Scratch {
    /// For each entry of a set: its bucket, and how many before it have that one too.
    buckets: [[u16; 2]; GROUP_TRIANGLES],
    /// For each corner of a cluster: its vertex, the corner that stands for that, and how many
    /// corners before it stand for theirs.
    vertices: [u32; CORNERS],
    deputies: [u8; CORNERS],
    numbers: [u8; CORNERS],
    /// By the hash of a vertex, a corner that has it.
    table: [u8; 1 << TABLE_BITS],
}

/// What cuts one section.
struct Cutter<'a, 'b> {
    mesh: &'a MeshData,
    section: &'a mut Section<'b>,
    scratch: &'a mut Scratch,
    /// How many of the section's triangles are in clusters.
    done: usize,
    is_group_open: bool,
}

impl Partitioner {
    pub(super) fn new() -> Self {
        Self { entries: Vec::new(), sorted: Vec::new(), scratch: bytemuck::zeroed_box() }
    }

    pub(super) fn cut(&mut self, simd: Simd, mesh: &MeshData, section: &mut Section) {
        let Self { entries, sorted, scratch } = self;
        section.vertices.reserve(section.sources.len());

        let runs = section.runs;
        let mut cutter = Cutter { mesh, section, scratch, done: 0, is_group_open: false };
        for &len in runs {
            let room = entries.len().max(len + LANES);
            entries.resize(room, Entry::zeroed());
            sorted.resize(room.min(GROUP_TRIANGLES), Entry::zeroed());
            let triangles = &cutter.section.sources[cutter.done..][..len];
            with_lanes!(simd, lanes => FindCenters: find_centers(lanes.native(), mesh, triangles, entries));
            cutter.add_run(&mut entries[..len], sorted);
        }
    }
}

/// Makes an entry of each of `triangles`. There must be room for a vector more.
#[inline(always)]
fn find_centers<L: Vector>(lanes: L, mesh: &MeshData, triangles: &[u32], entries: &mut [Entry]) {
    let mut padded = [0; LANES];
    for (mut triangles, entries) in
        triangles.chunks(L::WIDTH).zip(entries.chunks_exact_mut(L::WIDTH))
    {
        if triangles.len() < L::WIDTH {
            padded[..triangles.len()].copy_from_slice(triangles);
            triangles = &padded;
        }
        let [x, y, z] = measure(lanes, mesh, triangles).0;
        lanes.columns_to_rows(
            [x, y, z, lanes.load_first(triangles)],
            #[inline(always)]
            |lane, row| entries[lane] = bytemuck::cast(row),
        );
    }
}

/// Its methods take some `entries`, and `spare` ones to sort those of one group into.
impl Cutter<'_, '_> {
    fn add_run(&mut self, entries: &mut [Entry], spare: &mut [Entry]) {
        if entries.len() <= GROUP_TRIANGLES {
            self.is_group_open = false;
            return self.add_set(entries, &mut spare[..entries.len()]);
        }
        // A cut through the middle of the box takes one pass, and follows the gaps in a model.
        let extent = extent_of(entries);
        let axis = (extent.max - extent.min).max_position();
        let (middle, mut lower) = (0.5 * extent.min[axis] + 0.5 * extent.max[axis], 0);
        for index in 0..entries.len() {
            let is_lower = entries[index].center[axis] < middle;
            entries.swap(lower, index);
            lower += usize::from(is_lower);
        }
        if lower.min(entries.len() - lower) <= entries.len() / 16 {
            lower = entries.len() / 2;
            entries.select_nth_unstable_by(lower, |a, b| a.center[axis].total_cmp(&b.center[axis]));
        }
        self.add_run(&mut entries[..lower], spare);
        self.add_run(&mut entries[lower..], spare);
    }

    /// Adds `entries` as one cluster, or else cuts them until they fit.
    fn add_set(&mut self, entries: &mut [Entry], spare: &mut [Entry]) {
        let len = entries.len();
        let vertices = (len <= CLUSTER_TRIANGLES).then(|| self.number_vertices(entries));
        if let Some(vertices @ ..=Table::VERTICES) = vertices {
            return self.add_cluster(entries, vertices);
        }
        let extent = extent_of(entries);
        let sides = extent.max - extent.min;
        let axis = sides.max_position();
        self.sort(entries, axis, [extent.min[axis], extent.max[axis]], spare);

        // Every slab but the last has whole clusters, or failing that whole vectors of eight.
        let unit = [CLUSTER_TRIANGLES, 8].into_iter().find(|&unit| len > unit).unwrap_or(1);
        let units = len.div_ceil(unit);
        let aspect = sides[axis] / sides[(axis + 1) % 3].max(sides[(axis + 2) % 3]);
        let square = ((units as f32 * aspect).sqrt() + 0.5) as usize;
        let slabs = vertices
            .map_or(square, |count| count.div_ceil(Table::VERTICES * 7 / 8))
            .clamp(2, units);
        for slab in 0..slabs {
            let [start, end] = each!(k in [slab, slab + 1] => (k * units / slabs * unit).min(len));
            self.add_set(&mut spare[start..end], &mut entries[start..end]);
        }
    }

    /// Sorts `entries` roughly, along an `axis` on which most of them lie from `least` to `most`.
    ///
    /// To add to a count in memory is slow, since the core cannot tell whether the last entry had the
    /// same bucket. So this does that once for each entry, where `counting_sort` does it twice.
    fn sort(
        &mut self,
        entries: &[Entry],
        axis: usize,
        [least, most]: [f32; 2],
        sorted: &mut [Entry],
    ) {
        let (mut starts, last) = ([0_u16; BUCKETS], (entries.len() / 2).min(BUCKETS - 1));
        let (per_unit, buckets) = (last as f32 / (most - least), &mut self.scratch.buckets);
        for (slot, entry) in buckets.iter_mut().zip(entries) {
            // Adding this leaves the nearest whole number in a float's low bits.
            const WHOLE: f32 = (1 << 23) as f32;
            let at = (entry.center[axis] - least) * per_unit;
            let at = if at > 0.0 { at } else { 0.0 };
            let bucket = ((if at < last as f32 { at } else { last as f32 }) + WHOLE).to_bits()
                as usize
                % BUCKETS;
            *slot = [bucket as u16, starts[bucket]];
            starts[bucket] += 1;
        }
        starts[..=last].iter_mut().fold(0, |total, start| total + std::mem::replace(start, total));
        for (&[bucket, place], &entry) in buckets.iter().zip(entries) {
            sorted[usize::from(starts[usize::from(bucket) % BUCKETS] + place)] = entry;
        }
    }

    /// Numbers the vertices of a would-be cluster, and returns how many it has.
    ///
    /// The first loop only writes the table and the second only reads it, so no round waits for
    /// another. Of two vertices with one hash, one gets a number for each corner, which does no harm.
    fn number_vertices(&mut self, entries: &[Entry]) -> usize {
        let Scratch { vertices, deputies, numbers, table, .. } = &mut *self.scratch;
        let hash =
            |vertex: u32| (vertex.wrapping_mul(0x9e37_79b9) >> (u32::BITS - TABLE_BITS)) as usize;
        for (index, (corners, entry)) in
            vertices.as_chunks_mut().0.iter_mut().zip(entries).enumerate()
        {
            *corners = self.mesh.triangles[entry.triangle as usize];
            three!(k => table[hash(corners[k])] = (3 * index + k) as u8);
        }
        let mut count = 0;
        for corner in 0..(3 * entries.len()).min(CORNERS) {
            let (vertex, other) = (vertices[corner], table[hash(vertices[corner])]);
            let deputy =
                select_unpredictable(vertices[usize::from(other)] == vertex, other, corner as u8);
            (deputies[corner], numbers[corner]) = (deputy, count);
            count += u8::from(deputy == corner as u8);
        }
        count.into()
    }

    /// Adds the cluster whose vertices were just numbered.
    fn add_cluster(&mut self, entries: &[Entry], count: usize) {
        let Section { sources, triangles, groups, vertices, .. } = &mut *self.section;
        let (Scratch { deputies, numbers, .. }, mut found) = (&*self.scratch, [0; CORNERS]);
        let slots = triangles[self.done..].iter_mut().zip(&mut sources[self.done..]);
        let corners =
            deputies.as_chunks::<3>().0.iter().zip(self.scratch.vertices.as_chunks::<3>().0);
        for (((packed, source), entry), (deputies, vertices)) in slots.zip(entries).zip(corners) {
            let corners = three!(k => numbers[usize::from(deputies[k])]);
            three!(k => found[usize::from(corners[k])] = vertices[k]);
            (*packed, *source) = (Table::triangle(corners), entry.triangle);
        }

        if !self.is_group_open || groups.last().is_some_and(|group| group.len == LANES) {
            groups.push(Group::default());
            self.is_group_open = true;
        }
        let last = groups.len() - 1;
        let group = &mut groups[last];
        group.clusters[group.len] = Cluster {
            first_vertex: vertices.len() as u32,
            first_triangle: self.done as u32,
            vertices: count as u8,
            triangles: entries.len() as u8,
        };
        group.len += 1;
        vertices.extend_from_slice(&found[..count]);
        self.done += entries.len();
    }
}

/// The box around the centres of a sample of `entries`.
fn extent_of(entries: &[Entry]) -> Extent {
    sample(entries, SAMPLES)
        .map(|entry| Vec3A::from(entry.center))
        .fold(Extent::EMPTY, Extent::with)
}

/// About `count` of `items`, spread evenly.
pub(super) fn sample<T>(items: &[T], count: usize) -> impl Iterator<Item = &T> + Clone {
    // An odd step is less likely to keep time with a grid.
    items.iter().step_by((items.len() / count) | 1)
}
