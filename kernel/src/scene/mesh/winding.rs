//! Finds the faces around a point that are wound against their neighbours.
//!
//! Normals cannot tell: those of a knife's two sides are as opposite as those of a flat sheet with
//! one face turned over. Edges can. Two faces that are wound alike run along the edge that they
//! share in opposite directions.

use crate::lanes::each;

/// Scratch space for one fan of faces after another.
#[derive(Default)]
pub(super) struct FanSigns {
    /// Each edge at the fan's point: its other end, its face, and whether that leaves by it.
    edges: Vec<(u32, usize, bool)>,
    /// For each face and its two edges there: the face across it, and -1 if they disagree, else 1.
    across: Vec<[Option<(usize, f64)>; 2]>,
    signs: Vec<f64>,
}

impl FanSigns {
    /// For each of the corners in `fan`, which meet at one point: 1, or -1 if its face must be
    /// turned over to agree with the others. `points` has the point of every corner of the mesh.
    pub(super) fn signs(&mut self, fan: &[u32], points: &[u32]) -> &[f64] {
        let ends = fan.iter().map(|&corner| {
            let (triangle, own) = (corner as usize / 3 * 3, corner as usize % 3);
            each!(step in [1, 2] => points[triangle + (own + step) % 3])
        });
        self.signs.clear();

        // The usual fan is closed and well wound, so it leaves for the points that it comes from.
        let balance = |sum: u64, [to, from]: [u32; 2]| {
            sum.wrapping_add(scramble(to)).wrapping_sub(scramble(from))
        };
        if ends.clone().fold(0, balance) == 0 {
            self.signs.resize(fan.len(), 1.0);
            return &self.signs;
        }

        self.edges.clear();
        for (face, [to, from]) in ends.enumerate() {
            self.edges.extend([(to, face, true), (from, face, false)]);
        }
        self.link(fan.len());
        self.signs.resize(fan.len(), 0.0);
        (0..fan.len()).for_each(|face| self.spread_from(face));
        &self.signs
    }

    /// Joins faces across the edges that have exactly two. More than two have no one winding.
    fn link(&mut self, faces: usize) {
        self.edges.sort_unstable();
        self.across.clear();
        self.across.resize(faces, [None; 2]);
        for shared in self.edges.chunk_by(|a, b| a.0 == b.0) {
            if let &[(_, a, a_leaves), (_, b, b_leaves)] = shared {
                let sign = if a_leaves == b_leaves { -1.0 } else { 1.0 };
                self.across[a][usize::from(a_leaves)] = Some((b, sign));
                self.across[b][usize::from(b_leaves)] = Some((a, sign));
            }
        }
    }

    /// Keeps a face that has no sign yet as it is, and walks away from it in both directions.
    fn spread_from(&mut self, first: usize) {
        if self.signs[first] != 0.0 {
            return;
        }
        self.signs[first] = 1.0;
        for mut face in [first; 2] {
            while let Some((next, sign)) =
                self.across[face].into_iter().flatten().find(|link| self.signs[link.0] == 0.0)
            {
                self.signs[next] = self.signs[face] * sign;
                face = next;
            }
        }
    }
}

/// Sums of these are equal only for equal sets, but for a chance of 2⁻⁶⁴ or so.
fn scramble(point: u32) -> u64 {
    let mix = |x: u64| (x ^ x >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    mix(mix(mix(u64::from(point) + 1)))
}
