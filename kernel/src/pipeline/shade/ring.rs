//! The triangles that a tile's pixels show, each set up once for the pixels near each other.
//!
//! Set-ups go round a ring, in the order in which they are first needed, and a small hash table says
//! where a triangle's is. The ring holds those of the last row of blocks or two, which is as long as
//! most triangles are seen for. One that has dropped out is just set up again.
//!
//! Finding a place and filling it are apart. So the first has no branch on whether a triangle is new,
//! and the second is a plain loop, whose reads of the mesh overlap.

use std::hint::select_unpredictable;

use bytemuck::Zeroable;

use crate::lanes::{Floats, Lanes, Line, each};
use crate::pipeline::frame::Frame;
use crate::rule::{PlacedMesh, Surface};

const PLACES: usize = 512;

/// The most triangles that may be given places before they are set up and used.
pub(super) const MOST_WAITING: usize = PLACES / 2;

const TABLE_BITS: u32 = 9;

/// A ring of `T`s, each of which is what some pass needs of one triangle.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Ring<T> {
    set_ups: [T; PLACES],
    /// The id of the triangle at each place that waits to be set up.
    triangles: [u32; PLACES],
    /// By the hash of an id: that id, and how many places had been given before its own.
    table: [(u32, u64); 1 << TABLE_BITS],
    /// How many places have ever been given, and how many of those have been set up.
    given: u64,
    ready: u64,
    /// The address of the frame that they were set up for.
    frame: usize,
}

/// The set-up of each lane's triangle.
#[derive(Clone, Copy)]
pub(super) enum Seen<'a, T> {
    One(&'a T),
    /// The ring, and each lane's place.
    Many(&'a [T; PLACES], &'a Line),
}

impl<T> Ring<T> {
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
            self.given += PLACES as u64;
            self.ready = self.given;
        }
    }

    /// Replaces each of some triangles by its place. New ones then wait to be set up.
    #[inline(always)]
    pub(crate) fn give_places(&mut self, triangles: &mut [u32]) {
        debug_assert!(self.given == self.ready && triangles.len() <= MOST_WAITING);
        // An older place could be given again before it is used.
        let (mut given, oldest) = (self.given, self.given - (PLACES - MOST_WAITING) as u64);
        for triangle in triangles {
            let hash = triangle.wrapping_mul(0x9e37_79b9) >> (u32::BITS - TABLE_BITS);
            let (id, last) = self.table[hash as usize];
            let is_known = (id == *triangle) & (last > oldest);
            let number = select_unpredictable(is_known, last, given);
            self.table[hash as usize] = (*triangle, number);
            self.triangles[given as usize % PLACES] =
                std::mem::replace(triangle, number as u32 % PLACES as u32);
            given += u64::from(!is_known);
        }
        self.given = given;
    }

    /// Takes up to `most` of the triangles that wait, with the set-ups to fill in for them.
    #[inline(always)]
    pub(super) fn take_waiting(&mut self, most: usize) -> Option<(&[u32], &mut [T])> {
        let (first, waiting) = (self.ready as usize % PLACES, (self.given - self.ready) as usize);
        let places = first..(first + waiting.min(most)).min(PLACES);
        self.ready += places.len() as u64;
        (!places.is_empty()).then(|| (&self.triangles[places.clone()], &mut self.set_ups[places]))
    }

    #[inline(always)]
    pub(crate) fn at(&self, place: u32) -> &T {
        &self.set_ups[place as usize % PLACES]
    }

    /// What is at each lane's place. Any number at all leads to some place.
    #[inline(always)]
    pub(super) fn at_each<'a>(&'a self, places: &'a Line) -> Seen<'a, T> {
        Seen::Many(&self.set_ups, places)
    }
}

impl Ring<Surface> {
    /// Sets up the triangles that wait.
    #[inline(always)]
    pub(crate) fn set_up(&mut self, frame: &Frame) {
        while let Some((triangles, surfaces)) = self.take_waiting(PLACES) {
            let mut waiting = triangles.iter().zip(surfaces).peekable();
            while let Some(&(&first, _)) = waiting.peek() {
                let instance = frame.instance(frame.placed.triangles.owner(first as usize));
                let (mesh, screen) = (instance.mesh, &frame.uniforms.screen);
                let placed = PlacedMesh::new(screen, instance.index, mesh, instance.placement);
                let index = |id: u32| (id as usize).wrapping_sub(instance.first_triangle);
                while let Some((&id, surface)) =
                    waiting.next_if(|it| index(*it.0) < mesh.triangles().len())
                {
                    surface.set_up(&placed, index(id));
                }
            }
        }
    }
}

impl<T: Copy> Seen<'_, T> {
    /// One row of each lane's set-up, as four vectors.
    #[inline(always)]
    pub(super) fn load<L: Lanes>(self, lanes: L, row: impl Fn(&T) -> [f32; 4]) -> [Floats<L>; 4] {
        match self {
            Self::One(set_up) => each!(k in [0, 1, 2, 3] => lanes.splat(row(set_up)[k])),
            Self::Many(set_ups, places) => lanes.rows_to_columns(
                #[inline(always)]
                |lane| bytemuck::cast(row(&set_ups[places.0[lane] as usize % PLACES])),
            ),
        }
    }
}
