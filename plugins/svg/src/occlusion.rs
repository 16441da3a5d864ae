//! What to paint, and in which order, so that the nearest triangle shows at every point.
//!
//! 1. Drop the triangles of which nothing shows. This is decided on the polygons, not at pixel
//!    centres, so that a triangle smaller than a pixel is still there when the picture is enlarged.
//! 2. Sort the rest by their farthest corner.
//! 3. No order suits triangles that intersect or overlap in a cycle. So wherever a triangle would
//!    be painted over one that is in front of it, cut that part out of it.
//!
//! Step 3 makes any order right: at each point, the nearest triangle is never cut, and all later
//! ones are. Step 2 only keeps the cuts few. Cutting every triangle down to what shows of it would
//! need no order at all, but would shatter a floor under a detailed object.

use std::str::FromStr;

use trilane_api::DrawList;

use crate::geometry::{Polygon, Rect};
use crate::patches::{self, Member};
use crate::triangle::{Surface, Triangle};

#[derive(Clone, Copy)]
pub(crate) enum Order {
    Exact,
    /// geometry3d's: every triangle, whole, by the mean depth of its corners.
    MeanDepth,
}

impl FromStr for Order {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "exact" => Ok(Self::Exact),
            "mean-depth" => Ok(Self::MeanDepth),
            _ => Err("expected exact or mean-depth"),
        }
    }
}

impl Order {
    /// Calls `paint` back to front, with a triangle and a piece of it, or `None` for all of it.
    pub(crate) fn paint(self, list: &DrawList, mut paint: impl FnMut(&Triangle, Option<Polygon>)) {
        let mut triangles = Triangle::all(list);
        match self {
            Self::Exact => {
                paint_exactly(triangles, Rect::of_pixels(list.width, list.height), paint)
            }
            Self::MeanDepth => {
                let sum = |triangle: &Triangle| triangle.depth.map(f64::from).iter().sum::<f64>();
                triangles.sort_by(|a, b| sum(b).total_cmp(&sum(a)));
                triangles.iter().for_each(|triangle| paint(triangle, None));
            }
        }
    }
}

fn paint_exactly(
    all: Vec<Triangle>,
    target: Rect,
    mut paint: impl FnMut(&Triangle, Option<Polygon>),
) {
    let triangles = farthest_first(&all, &visible(&all, target));
    let cuts = cuts(&triangles, target);
    let mut cuts = cuts.chunk_by(|a, b| a.behind == b.behind).peekable();
    for (triangle, index) in triangles.iter().zip(0..) {
        let Some(cuts) = cuts.next_if(|cuts| cuts[0].behind == index) else {
            paint(triangle, None);
            continue;
        };
        let in_front = cuts.iter().map(|cut| &triangles[cut.in_front as usize]);
        carve(triangle, in_front).into_iter().for_each(|piece| paint(triangle, Some(piece)));
    }
}

fn farthest_first(triangles: &[Triangle], keep: &[bool]) -> Vec<Triangle> {
    let farthest = |triangle: &Triangle| triangle.depth.into_iter().fold(f32::MIN, f32::max);
    let kept = (0..triangles.len()).filter(|&index| keep[index]);
    let mut order: Vec<_> = kept.map(|index| (farthest(&triangles[index]), index as u32)).collect();
    // Of two at one depth the earlier wins, so it is painted later.
    order.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
    order.into_iter().map(|(_, index)| triangles[index as usize]).collect()
}

/// For each triangle, whether any of it shows within the target.
fn visible(triangles: &[Triangle], target: Rect) -> Vec<bool> {
    let mut visible = vec![false; triangles.len()];
    let (mut surfaces, mut pieces) = (Vec::new(), Vec::new());
    patches::for_each(triangles, target, |patch, members| {
        prepare(triangles, members, &mut surfaces);
        for (member, surface) in members.iter().zip(&surfaces) {
            let index = member.index as usize;
            if !visible[index] {
                pieces.clear();
                pieces.extend(triangles[index].polygon().within(&patch.sides()));
                visible[index] = any_shows(&mut pieces, surface, &surfaces);
            }
        }
    });
    visible
}

fn prepare(triangles: &[Triangle], members: &[Member], surfaces: &mut Vec<Surface>) {
    surfaces.clear();
    surfaces.extend(members.iter().map(|member| Surface::new(&triangles[member.index as usize])));
}

/// Looks for an uncovered point in the pieces of `surface`. Whatever covers a piece's middle is cut
/// out of it, and the search goes on in what is left. Most visible triangles take one step.
///
/// It ends because each step takes a middle away, and pieces too small to count are dropped.
fn any_shows(pieces: &mut Vec<Polygon>, surface: &Surface, others: &[Surface]) -> bool {
    while let Some(piece) = pieces.pop() {
        let middle = piece.middle();
        let hides =
            |other: &&Surface| other.contains(middle) && other.lead_over(surface).at(middle) >= 0.0;
        let Some(other) = others.iter().find(hides) else { return true };
        piece.split(&other.cover(surface), |rest| pieces.push(rest));
    }
    false
}

/// Two triangles, by their places in the order, that it paints the wrong way round somewhere.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cut {
    behind: u32,
    in_front: u32,
}

/// All the cuts that painting in this order needs, sorted.
fn cuts(triangles: &[Triangle], target: Rect) -> Vec<Cut> {
    let (mut cuts, mut surfaces) = (Vec::new(), Vec::new());
    patches::for_each(triangles, target, |_, members| {
        prepare(triangles, members, &mut surfaces);
        for (place, (later, surface)) in members.iter().zip(&surfaces).enumerate() {
            let triangle = &triangles[later.index as usize];
            for (earlier, other) in members[..place].iter().zip(&surfaces) {
                if earlier.bounds.overlaps(later.bounds)
                    && !other.excludes(triangle.points())
                    && !surface.excludes(triangles[earlier.index as usize].points())
                    && triangle.polygon().within(&other.cover(surface)).is_some()
                {
                    cuts.push(Cut { behind: later.index, in_front: earlier.index });
                }
            }
        }
    });
    cuts.sort_unstable();
    cuts.dedup();
    cuts
}

/// What is left of a triangle when all that the others hide of it is cut out.
fn carve<'a>(triangle: &Triangle, others: impl Iterator<Item = &'a Triangle>) -> Vec<Polygon> {
    let surface = Surface::new(triangle);
    let mut pieces = vec![triangle.polygon()];
    for other in others {
        let cover = Surface::new(other).cover(&surface);
        let touched = |piece: &mut Polygon| {
            cover.iter().all(|&side| piece.enters(side)) && piece.clone().within(&cover).is_some()
        };
        for piece in pieces.extract_if(.., touched).collect::<Vec<_>>() {
            piece.split(&cover, |rest| pieces.push(rest));
        }
    }
    pieces
}
