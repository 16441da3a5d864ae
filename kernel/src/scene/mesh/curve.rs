//! Joins a mesh's triangles into packets, and sorts those by size and then along a coarse Z-order curve.
//!
//! Each run of that order is compact and fits the cache, so `partition` can take the runs one by one,
//! on any thread. How well this goes decides how much is culled, but never what is drawn.

use glam::Vec3A;

use super::MeshData;
use super::extent::{Extent, Extents};
use super::packet::Packet;
use super::partition::{CLUSTER_TRIANGLES, GROUP_TRIANGLES, sample};
use crate::lanes::{Ints, LANES, Lanes, Simd, Vector, each, gather_points, three, with_lanes};
use crate::pool::Pool;
use crate::sort::spaced_counting_sort;

/// Triangles that are so many times the typical size are kept apart. One of them among small ones
/// would blow up the box of them all.
const SIZE_CLASSES: [f32; 3] = [4.0, 16.0, 64.0];

/// The most bits of the curve. With the size class they fill a `u16`.
const CURVE_BITS: u32 = 14;

/// The cells of the finest curve along each axis.
const CELLS: f32 = 32.0;

/// How many triangles are looked at to learn the size of the mesh, and the typical one's.
const SAMPLES: usize = 256;

/// A packet is no larger than this share of its mesh. Without such a limit the ragged sides of clusters
/// cost the benchmarks' frames up to 3%, and with half this one they were no faster.
const PACKET_SHARE: f32 = 1.0 / 128.0;

/// A packet that is counted from its job's first triangle shares a word with its key.
const JOB_TRIANGLES: usize = Packet::IN_HALF_A_WORD;

/// A job's packets with their keys above them, by the place of their last triangle among four.
type Lists<'a> = [&'a mut [u32]; Packet::TRIANGLES];

/// What takes a packet to its key: its size class, above so many `bits` of its place on the curve.
struct Curve {
    bits: u32,
    least_sizes: [f32; SIZE_CLASSES.len()],
    most_packet_size: f32,
    origin: [f32; 3],
    cells_per_unit: f32,
}

/// How many spare words it takes to sort so many triangles.
pub(super) fn room(triangles: usize) -> usize {
    triangles.next_multiple_of(LANES * Packet::TRIANGLES)
}

/// Puts the packets in `order`, which must be zeros. Each takes a place for each of its triangles, and
/// is written to the first. Returns how many triangles each run of them has.
pub(super) fn sort(
    simd: Simd,
    pool: &mut Pool,
    mesh: &MeshData,
    order: &mut [u32],
    spare: &mut [u32],
) -> Vec<usize> {
    let count = mesh.triangles.len();
    if count <= CLUSTER_TRIANGLES {
        order[..count].iter_mut().zip(0..).for_each(|(slot, at)| *slot = Packet::single(at).0);
        return Vec::from_iter((count > 0).then_some(count));
    }
    let curve = Curve::new(mesh);
    let mut jobs = Vec::from_iter(spare[..room(count)].chunks_mut(JOB_TRIANGLES).map(|words| {
        let mut lists = words.chunks_mut(words.len() / Packet::TRIANGLES);
        std::array::from_fn(|_| lists.next().unwrap_or_default())
    }));
    pool.for_each(jobs.iter_mut().enumerate(), |(job, lists)| {
        with_lanes!(simd, lanes => FindPackets: curve.find_packets(lanes.native(), mesh, job * JOB_TRIANGLES, lists));
    });
    let entries = jobs.iter().enumerate().flat_map(|(job, lists)| {
        lists.iter().flat_map(|list| list.iter()).map(move |&word| {
            let packet = Packet(Packet::offset(job * JOB_TRIANGLES) + (word & 0xffff));
            (word as usize >> 16, packet.len() as u32, packet.0)
        })
    });
    let mut starts = vec![0; ((SIZE_CLASSES.len() + 1) << curve.bits) + 1];
    spaced_counting_sort(entries, &mut starts, order);

    let mut runs = Vec::new();
    for class in 0..=SIZE_CLASSES.len() {
        find_runs(&starts[class << curve.bits..=(class + 1) << curve.bits], &mut runs);
    }
    runs
}

/// Halves a stretch of the curve, given where each of its cells starts, until its run of triangles
/// is short or it is one cell.
fn find_runs(starts: &[u32], runs: &mut Vec<usize>) {
    let len = (starts[starts.len() - 1] - starts[0]) as usize;
    if len > GROUP_TRIANGLES && starts.len() > 2 {
        find_runs(&starts[..=starts.len() / 2], runs);
        find_runs(&starts[starts.len() / 2..], runs);
    } else if len > 0 {
        runs.push(len);
    }
}

impl Curve {
    fn new(mesh: &MeshData) -> Self {
        let extents = sample(&mesh.triangles, SAMPLES).map(|corners| {
            let corners = corners.iter().map(|&at| Vec3A::from(mesh.positions[at as usize]));
            corners.fold(Extent::EMPTY, Extent::with)
        });
        let mut sizes = Vec::from_iter(extents.clone().map(Extent::size));
        let middle = sizes.len() / 2;
        let typical = *sizes.select_nth_unstable_by(middle, f32::total_cmp).1;
        let space = extents.map(Extent::center).fold(Extent::EMPTY, Extent::with);
        Self {
            bits: (mesh.triangles.len() / CLUSTER_TRIANGLES).ilog2().min(CURVE_BITS),
            least_sizes: SIZE_CLASSES.map(|times| times * typical),
            most_packet_size: (SIZE_CLASSES[0] * typical).min(PACKET_SHARE * space.size()),
            origin: space.min.into(),
            cells_per_unit: CELLS / space.size(),
        }
    }

    /// Fills the `lists` of the job that starts at the `first` triangle, and cuts them to length.
    ///
    /// Each lane walks along four triangles. One that touches the packet so far, and leaves it small
    /// enough, joins it. Any other ends it, and starts the next. The packets that end at each step have
    /// a list of their own, so that their order does not depend on the number of lanes.
    #[inline(always)]
    fn find_packets<L: Vector>(&self, lanes: L, mesh: &MeshData, first: usize, lists: &mut Lists) {
        const STEPS: usize = Packet::TRIANGLES;
        let own = &mesh.triangles[first..mesh.triangles.len().min(first + JOB_TRIANGLES)];
        let (count, mut lens) = (lanes.splat_int(own.len() as i32), [0; STEPS]);
        let mut padded = [own[0]; LANES * STEPS];
        for (batch, mut triangles) in own.chunks(L::WIDTH * STEPS).enumerate() {
            if triangles.len() < L::WIDTH * STEPS {
                padded[..triangles.len()].copy_from_slice(triangles);
                triangles = &padded;
            }
            let triangles = &triangles[..L::WIDTH * STEPS];
            let mut boxes = [Extents::around([[lanes.splat(0.0); 3]; 3]); STEPS];
            for (step, boxes) in boxes.iter_mut().enumerate() {
                *boxes = Extents::around(three!(corner => gather_points(
                    lanes,
                    &mesh.positions,
                    #[inline(always)]
                    |lane| triangles[STEPS * lane + step][corner] as usize,
                )));
            }
            let mut last = (lanes.indices() + (batch * L::WIDTH) as i32) * STEPS as i32;
            let (mut so_far, mut packet) = (boxes[0], Packet::singles(last));
            for step in 0..STEPS {
                let (next, has_next) = (boxes[(step + 1) % STEPS], step + 1 < STEPS);
                let whole = next.union(so_far);
                let joins = count.gt(last + 1)
                    & lanes.first(if has_next { L::WIDTH } else { 0 })
                    & next.touches(so_far)
                    & whole.size().le(self.most_packet_size);
                let ends = (count.gt(last) & !joins).bits();
                if ends != 0 {
                    let words = (self.key(so_far) << 16) | packet;
                    words.compress(ends, &mut lists[step][lens[step]..]);
                    lens[step] += ends.count_ones() as usize;
                }
                last = last + 1;
                so_far = whole.when(joins, next);
                packet = (packet + 1).when(joins, Packet::singles(last));
            }
        }
        for (list, len) in lists.iter_mut().zip(lens) {
            *list = &mut std::mem::take(list)[..len];
        }
    }

    #[inline(always)]
    fn key<L: Vector>(&self, boxes: Extents<L>) -> Ints<L> {
        let (center, size) = (boxes.center(), boxes.size());
        let [x, y, z] = three!(axis => {
            let cell = (center[axis] - self.origin[axis]) * self.cells_per_unit;
            // Each step moves the upper bits of each field up, until two zeros lie between any two.
            let mut bits = cell.max(0.0).min(CELLS - 1.0).truncate();
            each!(step in [(8, 0x100f), (4, 0x10c3), (2, 0x1249)] => bits = (bits | (bits << step.0)) & step.1);
            bits
        });
        let mut key = ((x << 2) | (y << 1) | z) >> (15 - self.bits as i32);
        for least in self.least_sizes {
            key = key + (size.gt(least).to_ints() & (1 << self.bits));
        }
        key
    }
}
