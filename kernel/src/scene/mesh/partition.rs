//! Cuts runs of nearby packets into groups and clusters.
//!
//! ```text
//! a run that is too long for a group   is cut through the middle of its box
//! a group                              is sorted along its longest axis, and cut into slabs that are
//!                                      about one cluster thick; each slab is then cut in the same way
//! a row, which is one cluster thick    is dealt out to clusters triangle by triangle, in its order
//! ```
//!
//! The slabs are the Sort-Tile-Recursive packing of Leutenegger, Lopez and Edgington (1997). It takes
//! two rough sorts where halving takes four or five exact ones.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::Vec3A;

use super::MeshData;
use super::clusters::{Cluster, Group};
use super::extent::{Extent, Extents};
use super::gather::prefetch_vertices;
use super::numbering::Numbering;
use super::packet::Packet;
use super::sections::Section;
use crate::lanes::{
    LANES, Lanes, Simd, Table, Vector, gather_points, prefetch, round, three, with_lanes,
};

/// Five vectors: as many triangles of a regular mesh as 64 vertices reliably span.
pub(crate) const CLUSTER_TRIANGLES: usize = 80;

/// A set is a group once it is this small. It leaves room for some clusters to be split again.
pub(super) const GROUP_TRIANGLES: usize = 14 * CLUSTER_TRIANGLES;

/// A row is crowded if it has more vertices than this to a full cluster's triangles: a little under the
/// most, since its clusters vary. With 56, frames were up to 1% slower.
const CROWDED_VERTICES: usize = 60;

/// So many triangles fit a cluster even if they share no vertex.
const FEW_TRIANGLES: usize = Table::VERTICES / 3;

/// How many packets are looked at to learn the shape of a set.
const SAMPLES: usize = 32;

/// The finest that a set is sorted.
const BUCKETS: usize = 128;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    center: [f32; 3],
    packet: Packet,
}

/// One thread's scratch space.
pub(super) struct Partitioner {
    packets: Vec<Packet>,
    entries: Vec<Entry>,
    sorted: Vec<Entry>,
    scratch: Box<Scratch>,
}

/// It starts as zeros, and need not be cleared between sections.
#[derive(Clone, Copy, Zeroable)]
struct Scratch {
    /// For each entry of a set: its bucket, and where it goes.
    buckets: [u8; GROUP_TRIANGLES],
    places: [u32; GROUP_TRIANGLES],
    /// The triangles of a row, and room for a whole packet after the last.
    row: [u32; GROUP_TRIANGLES + Packet::TRIANGLES],
    numbering: Numbering,
}

/// What cuts one section.
struct Cutter<'a, 'b> {
    mesh: &'a MeshData,
    section: &'a mut Section<'b>,
    scratch: &'a mut Scratch,
    /// How many of the section's triangles are in clusters.
    done: usize,
    is_group_open: bool,
    /// Whether the last row had too many vertices for full clusters, as where seams are not welded.
    is_crowded: bool,
}

impl Partitioner {
    pub(super) fn new() -> Self {
        Self {
            packets: Vec::new(),
            entries: Vec::new(),
            sorted: Vec::new(),
            scratch: bytemuck::zeroed_box(),
        }
    }

    pub(super) fn cut(&mut self, simd: Simd, mesh: &MeshData, section: &mut Section) {
        let Self { packets, entries, sorted, scratch } = self;
        section.vertices.reserve(section.sources.len());

        let runs = section.runs;
        let (is_group_open, is_crowded) = (false, false);
        let mut cutter = Cutter { mesh, section, scratch, done: 0, is_group_open, is_crowded };
        for &len in runs {
            let room = entries.len().max(len + LANES);
            packets.resize(room, Packet::zeroed());
            entries.resize(room, Entry::zeroed());
            sorted.resize(room.min(GROUP_TRIANGLES), Entry::zeroed());
            let places = &cutter.section.sources[cutter.done..][..len];
            let count = with_lanes!(simd, lanes => FindCenters: {
                let count = collect_packets(lanes.native(), places, packets);
                find_centers(lanes.native(), mesh, packets, count, entries);
                count
            });
            cutter.add_run(&mut entries[..count], len, sorted);
        }
    }
}

/// Starts `packets` with those of `places` that are not 0, and returns how many they are.
#[inline(always)]
fn collect_packets<L: Vector>(lanes: L, places: &[u32], packets: &mut [Packet]) -> usize {
    let (mut count, batches) = (0, places.chunks_exact(L::WIDTH));
    for words in batches.clone() {
        let words = lanes.load_first(words).bits();
        let are_packets = (!words.eq(0)).bits();
        words.compress(are_packets, &mut packets[count..]);
        count += are_packets.count_ones() as usize;
    }
    for &word in batches.remainder() {
        packets[count] = Packet(word);
        count += usize::from(word != 0);
    }
    count
}

/// Makes an entry of each of the first `count` of `packets`. Both must have room for a vector more.
#[inline(always)]
fn find_centers<L: Vector>(
    lanes: L,
    mesh: &MeshData,
    packets: &mut [Packet],
    count: usize,
    entries: &mut [Entry],
) {
    for packet in &packets[..count] {
        prefetch::<2, _>(&mesh.triangles, packet.first() + 1);
    }
    for packet in &packets[..count] {
        prefetch_vertices(&mesh.positions, &mesh.triangles[packet.first()][..2]);
    }
    packets[count..][..LANES].fill(Packet::single(0));
    let batches = packets[..count.next_multiple_of(L::WIDTH)].chunks_exact(L::WIDTH);
    for (packets, entries) in batches.zip(entries.chunks_exact_mut(L::WIDTH)) {
        // A corner each of the first, the middle and the last triangle stands for them all.
        let corners = three!(corner => gather_points(
            lanes,
            &mesh.positions,
            #[inline(always)]
            |lane| {
                let triangle = packets[lane].first() + (packets[lane].len() - 1) * corner / 2;
                mesh.triangles[triangle][corner] as usize
            },
        ));
        let [x, y, z] = Extents::around(corners).center();
        lanes.columns_to_rows(
            [x, y, z, lanes.load_first(packets)],
            #[inline(always)]
            |lane, row| entries[lane] = bytemuck::cast(row),
        );
    }
}

/// Its methods take some `entries` with `len` triangles, and `spare` ones to sort those of one group
/// into.
impl Cutter<'_, '_> {
    fn add_run(&mut self, entries: &mut [Entry], len: usize, spare: &mut [Entry]) {
        if len <= GROUP_TRIANGLES {
            self.is_group_open = false;
            return self.add_set(entries, len, &mut spare[..entries.len()]);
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
        let lower_len = entries[..lower].iter().map(|entry| entry.packet.len()).sum();
        self.add_run(&mut entries[..lower], lower_len, spare);
        self.add_run(&mut entries[lower..], len - lower_len, spare);
    }

    /// Cuts `entries` into slabs until they are rows.
    fn add_set(&mut self, entries: &mut [Entry], mut len: usize, spare: &mut [Entry]) {
        if len <= if self.is_crowded { FEW_TRIANGLES } else { CLUSTER_TRIANGLES } {
            return self.add_row(entries);
        }
        let extent = extent_of(entries);
        let sides = extent.max - extent.min;
        let axis = sides.max_position();
        self.sort(entries, axis, [extent.min[axis], extent.max[axis]], spare);

        let mut clusters = len.div_ceil(CLUSTER_TRIANGLES);
        let aspect = sides[axis] / sides[(axis + 1) % 3].max(sides[(axis + 2) % 3]);
        let slabs = (((clusters as f32 * aspect).sqrt() + 0.5) as usize).max(2).min(clusters);
        // Clusters that must be split again are rounder if each is sorted along its own longest axis.
        if slabs == 1 || slabs == clusters && !self.is_crowded {
            return self.add_row(spare);
        }
        // Every slab but the last has as many packets as fit whole clusters.
        let mut start = 0;
        for left in (1..=slabs).rev() {
            let most = if left > 1 { clusters / left * CLUSTER_TRIANGLES } else { len };
            let (mut end, mut own) = (start, 0);
            while let Some(entry) = spare.get(end)
                && own + entry.packet.len() <= most
            {
                (end, own) = (end + 1, own + entry.packet.len());
            }
            self.add_set(&mut spare[start..end], own, &mut entries[start..end]);
            (start, len, clusters) = (end, len - own, clusters - clusters / left);
        }
    }

    /// Sorts `entries` roughly, along an `axis` on which most of them lie from `least` to `most`.
    ///
    /// To store to a place that was just worked out is slow, since the core cannot tell whether the
    /// next load is from there. So this counts each entry once, where `counting_sort` does it twice,
    /// and works out places in loops of their own.
    fn sort(
        &mut self,
        entries: &[Entry],
        axis: usize,
        [least, most]: [f32; 2],
        sorted: &mut [Entry],
    ) {
        let (mut starts, last) = ([0; BUCKETS], entries.len().min(BUCKETS - 1));
        let per_unit = last as f32 / (most - least);
        let buckets = &mut self.scratch.buckets[..entries.len()];
        let places = &mut self.scratch.places[..entries.len()];
        for (bucket, entry) in buckets.iter_mut().zip(entries) {
            let at = (entry.center[axis] - least) * per_unit;
            let at = if at > 0.0 { at } else { 0.0 };
            *bucket = round(if at < last as f32 { at } else { last as f32 }) as u8;
        }
        let buckets = buckets.iter().map(|&bucket| usize::from(bucket) % BUCKETS);
        for (place, bucket) in places.iter_mut().zip(buckets.clone()) {
            *place = starts[bucket];
            starts[bucket] += 1;
        }
        starts[..=last].iter_mut().fold(0, |total, start| total + std::mem::replace(start, total));
        places.iter_mut().zip(buckets).for_each(|(place, bucket)| *place += starts[bucket]);
        places.iter().zip(entries).for_each(|(&place, &entry)| sorted[place as usize] = entry);
    }

    /// Fills one cluster after another with the triangles of `entries`, in their order.
    fn add_row(&mut self, entries: &[Entry]) {
        let mut len = 0;
        for Entry { packet, .. } in entries {
            let all: [_; Packet::TRIANGLES] = std::array::from_fn(|k| (packet.first() + k) as u32);
            self.scratch.row[len..][..all.len()].copy_from_slice(&all);
            len += packet.len();
        }
        let (mut start, vertices_before) = (0, self.section.vertices.len());
        while start < len {
            let Scratch { row, numbering, .. } = &mut *self.scratch;
            let sources = &row[start..len.min(start + CLUSTER_TRIANGLES)];
            let mut taken = numbering.fit(&self.mesh.triangles, sources);
            if taken < sources.len() {
                // The end of a row is shared out evenly, and every cut leaves whole vectors of eight.
                let is_end = start + sources.len() == len;
                let parts = if is_end { sources.len().div_ceil(taken / 8 * 8) } else { 1 };
                taken = (taken / 8).min(sources.len().div_ceil(8 * parts)) * 8;
            }
            self.add_cluster(start..start + taken);
            start += taken;
        }
        if len > FEW_TRIANGLES {
            let vertices = self.section.vertices.len() - vertices_before;
            self.is_crowded = vertices * CLUSTER_TRIANGLES > len * CROWDED_VERTICES;
        }
    }

    /// Adds a part of the row, whose vertices were just numbered.
    fn add_cluster(&mut self, part: Range<usize>) {
        let Section { sources, triangles, groups, vertices, .. } = &mut *self.section;
        let (len, first_vertex) = (part.len(), vertices.len());
        sources[self.done..][..len].copy_from_slice(&self.scratch.row[part]);
        vertices.extend_from_slice(self.scratch.numbering.pack(&mut triangles[self.done..][..len]));

        if !self.is_group_open || groups.last().is_some_and(|group| group.len == LANES) {
            groups.push(Group::default());
            self.is_group_open = true;
        }
        let last = groups.len() - 1;
        let group = &mut groups[last];
        group.clusters[group.len] = Cluster {
            first_vertex: first_vertex as u32,
            first_triangle: self.done as u32,
            vertices: (vertices.len() - first_vertex) as u8,
            triangles: len as u8,
        };
        group.len += 1;
        self.done += len;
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
