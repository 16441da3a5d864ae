//! What can be read of a PLY body that disagrees with its header.

use super::body::Body;
use super::header::Element;
use super::{IndexList, finish_element, read_faces, read_vertices, skip_all};
use crate::model::surface::Surface;

/// How far from its declared place the end of the vertices is looked for.
const MOST_MISCOUNTED: u64 = 100;
/// So many faces in a row do not come about by chance.
const FACES_TO_CONFIRM: u64 = 4;

pub(super) fn read(mut body: impl Body, elements: &[Element], mut vertex_count: u64) -> Surface {
    let mut surface = Surface::default();
    let elements: Vec<_> = elements.iter().filter(|e| !e.properties.is_empty()).collect();
    for (i, &element) in elements.iter().enumerate() {
        let is_whole = match element.name.as_str() {
            "vertex" => {
                let faces = elements.get(i + 1).filter(|next| next.name == "face");
                let found = faces.and_then(|faces| vertices_before(body, element, faces));
                let held =
                    found.unwrap_or_else(|| skip_records(&mut { body }, element, element.count));
                vertex_count = vertex_count.max(held);
                read_vertices(&mut body, element, held, &mut surface).is_ok()
                    && (found.is_some() || held == element.count)
            }
            "face" => {
                // With the vertices in hand, nothing that follows is needed.
                let is_last = !surface.positions.is_empty();
                faces(&mut body, element, vertex_count, is_last, &mut surface) && !is_last
            }
            "tristrips" => read_faces(&mut body, element, vertex_count, &mut surface).is_ok(),
            _ => skip_records(&mut body, element, element.count) == element.count,
        };
        if !is_whole {
            break;
        }
    }
    let held = surface.positions.len();
    surface.retain_faces(|_, vertex| (vertex as usize) < held);
    surface
}

/// The true number of vertices, if faces follow them.
pub(super) fn vertices_held(mut body: impl Body, elements: &[Element]) -> Option<u64> {
    let elements: Vec<_> = elements.iter().filter(|e| !e.properties.is_empty()).collect();
    for &[element, next] in elements.array_windows() {
        if element.name == "vertex" && next.name == "face" {
            return vertices_before(body, element, next);
        }
        skip_records(&mut body, element, element.count);
    }
    None
}

/// Steps over as many as `most` whole records, and returns their number.
fn skip_records(body: &mut impl Body, element: &Element, most: u64) -> u64 {
    (0..most).take_while(|_| finish_element(body, &element.properties).is_ok()).count() as u64
}

/// The true number of vertices: the least, near the declared one, after which faces follow.
fn vertices_before(mut body: impl Body, vertices: &Element, faces: &Element) -> Option<u64> {
    let least = vertices.count.saturating_sub(MOST_MISCOUNTED);
    if skip_records(&mut body, vertices, least) < least {
        return None;
    }
    let (list, mut corners) = (IndexList::of(faces).ok()?, Vec::new());
    for count in least..=vertices.count + MOST_MISCOUNTED {
        let (mut ahead, bound) = (body, count.max(vertices.count));
        let confirmed = (0..faces.count.min(FACES_TO_CONFIRM)).all(|i| {
            i > 0 && !ahead.has_more()
                || next_face(&mut ahead, faces, list, &mut corners).is_some()
                    && is_plausible(&corners, bound)
        });
        if confirmed {
            return Some(count);
        }
        finish_element(&mut body, &vertices.properties).ok()?;
    }
    None
}

/// Reads the declared faces, and with `is_last` any that follow. Tells whether all were there.
fn faces(
    body: &mut impl Body,
    element: &Element,
    vertex_count: u64,
    is_last: bool,
    surface: &mut Surface,
) -> bool {
    let Ok(list) = IndexList::of(element) else { return false };
    let (mut corners, mut held) = (Vec::new(), 0);
    while (held < element.count || is_last)
        && next_face(body, element, list, &mut corners).is_some()
    {
        // A face may name a vertex that was lost, but bytes that are read out of step go far beyond.
        let is_face = match held < element.count {
            true => {
                corners.iter().all(|&i| u64::from(i) < vertex_count.saturating_add(MOST_MISCOUNTED))
            }
            false => is_plausible(&corners, vertex_count),
        };
        if !is_face {
            break;
        }
        surface.add_face(&corners);
        held += 1;
    }
    held >= element.count
}

fn next_face(
    body: &mut impl Body,
    element: &Element,
    list: IndexList,
    corners: &mut Vec<u32>,
) -> Option<()> {
    skip_all(body, &element.properties[..list.at]).ok()?;
    corners.clear();
    for _ in 0..body.whole(list.length).ok()?.ok()? {
        corners.push(body.whole(list.scalar).ok()?.ok()?);
    }
    finish_element(body, &element.properties[list.at + 1..]).ok()
}

fn is_plausible(corners: &[u32], vertex_count: u64) -> bool {
    corners.len() >= 3
        && corners.iter().all(|&corner| u64::from(corner) < vertex_count)
        && corners.iter().any(|&corner| corner != corners[0])
}
