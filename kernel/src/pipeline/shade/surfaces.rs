//! The triangles that a tile's pixels show, each set up once for the pixels near each other.
//!
//! Set-ups go round a ring, in the order in which they are first needed, and a small hash table says
//! where a triangle's is. The ring holds those of the last row of blocks or two, which is as long as
//! most triangles are seen for. One that has dropped out is just set up again.
//!
//! Finding a place and filling it are apart. So the first has no branch on whether a triangle is new,
//! and the second is a plain loop, whose reads of the mesh overlap.

use std::hint::{black_box, select_unpredictable};

use bytemuck::Zeroable;

use crate::lanes::{Floats, Ints, LANES, Lanes, Line, each};
use crate::pipeline::frame::Frame;
use crate::rule::{PlacedMesh, Surface};

const RING: usize = 512;

/// The most triangles that may be given places before they are set up and used.
pub(super) const MOST_WAITING: usize = RING / 2;

const TABLE_BITS: u32 = 10;

#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Surfaces {
    ring: [Surface; RING],
    /// The id of the triangle at each place of the ring.
    triangles: [u32; RING],
    /// By the hash of an id: that id, and how many places had been given before its own.
    table: [(u32, u64); 1 << TABLE_BITS],
    /// How many places have ever been given, and how many of those have been set up.
    given: u64,
    ready: u64,
    /// The address of the frame that they were set up for.
    frame: usize,
}

/// The surface of each of 16 pixels.
#[derive(Clone, Copy)]
pub(crate) enum Seen<'a> {
    One(&'a Surface),
    Many(&'a [&'a Surface; LANES]),
}

impl Surfaces {
    /// Forgets every triangle, since the next frame may lie where the last one did.
    #[inline(always)]
    pub(crate) fn clear(&mut self) {
        self.frame = 0;
    }

    /// Forgets the triangles of any other plane.
    #[inline(always)]
    pub(crate) fn turn_to(&mut self, frame: &Frame) {
        let address = std::ptr::from_ref(frame).addr();
        if std::mem::replace(&mut self.frame, address) != address {
            self.given += RING as u64;
            self.ready = self.given;
        }
    }

    /// The place of the triangle of each of the `covered` lanes. The others get the first one's.
    #[inline(always)]
    pub(super) fn find<L: Lanes>(&mut self, triangles: Ints<L>, covered: u16) -> Ints<L> {
        let ids: [u32; LANES] = triangles.store();
        let first = |lanes: u16| ids[lanes.trailing_zeros() as usize % LANES];
        let mut places = triangles.lanes.splat_int(self.place(first(covered)) as i32);
        let mut left = covered & !triangles.eq(first(covered) as i32).bits();
        while left != 0 {
            let is_same = triangles.eq(first(left) as i32);
            places =
                triangles.lanes.splat_int(self.place(first(left)) as i32).when(is_same, places);
            left &= !is_same.bits();
        }
        places
    }

    /// The surface of one triangle.
    #[inline(always)]
    pub(crate) fn get(&mut self, frame: &Frame, triangle: u32) -> &Surface {
        let place = self.place(triangle);
        if self.ready != self.given {
            self.set_up(frame);
        }
        &self.ring[place]
    }

    #[inline(always)]
    fn place(&mut self, triangle: u32) -> usize {
        let hash = triangle.wrapping_mul(0x9e37_79b9) >> (u32::BITS - TABLE_BITS);
        let entry = &mut self.table[hash as usize];
        // An older place could be given again before it is used.
        let is_known =
            (entry.0 == triangle) & (self.given - entry.1 < (RING - MOST_WAITING) as u64);
        *entry = (triangle, select_unpredictable(is_known, entry.1, self.given));
        self.triangles[self.given as usize % RING] = triangle;
        self.given += u64::from(!is_known);
        entry.1 as usize % RING
    }

    /// Sets up the triangles that were given places.
    #[inline(always)]
    pub(super) fn set_up(&mut self, frame: &Frame) {
        debug_assert!(self.given - self.ready <= MOST_WAITING as u64);
        while self.ready < self.given {
            let first = self.triangles[self.ready as usize % RING] as usize;
            let instance = frame.instance(frame.placed.triangles.owner(first));
            let (mesh, screen) = (instance.mesh, &frame.uniforms.screen);
            let placed = PlacedMesh::new(screen, instance.index, mesh, instance.placement);
            while self.ready < self.given {
                let place = self.ready as usize % RING;
                let triangle =
                    (self.triangles[place] as usize).wrapping_sub(instance.first_triangle);
                if triangle >= mesh.triangles().len() {
                    break;
                }
                self.ring[place].set_up(&placed, triangle);
                self.ready += 1;
            }
        }
    }

    /// What is at the `places` that [`Surfaces::find`] gave. If they differ, it is listed in `room`.
    #[inline(always)]
    pub(super) fn at<'a: 'b, 'b, L: Lanes>(
        &'a self,
        lanes: L,
        places: &Line,
        room: &'b mut [&'a Surface; LANES],
    ) -> Seen<'b> {
        if lanes.load_ints(places).eq(places.0[0]).bits() == u16::MAX {
            return Seen::One(&self.ring[places.0[0] as usize % RING]);
        }
        for (surface, &place) in room.iter_mut().zip(&places.0) {
            *surface = &self.ring[place as usize % RING];
        }
        // The compiler would keep the addresses in vectors, and pick them out again for every row.
        Seen::Many(black_box(room))
    }

    /// Room for [`Surfaces::at`].
    #[inline(always)]
    pub(super) fn room(&self) -> [&Surface; LANES] {
        [&self.ring[0]; LANES]
    }
}

impl<'a> Seen<'a> {
    #[inline(always)]
    pub(super) fn in_lane(self, lane: usize) -> &'a Surface {
        match self {
            Self::One(surface) => surface,
            Self::Many(surfaces) => surfaces[lane % LANES],
        }
    }

    /// One row of each lane's surface, as four vectors.
    #[inline(always)]
    pub(super) fn load<L: Lanes>(
        self,
        lanes: L,
        row: impl Fn(&Surface) -> [f32; 4],
    ) -> [Floats<L>; 4] {
        match self {
            Self::One(surface) => each!(k in [0, 1, 2, 3] => lanes.splat(row(surface)[k])),
            Self::Many(..) => lanes.rows_to_columns(
                #[inline(always)]
                |lane| bytemuck::cast(row(self.in_lane(lane))),
            ),
        }
    }
}
