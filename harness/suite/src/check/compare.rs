//! Finds the first difference between two pictures or lists, and describes it.

use std::fmt::Debug;

use bytemuck::cast_slice;
use trilane::{Buffers, DrawList, EMPTY_DEPTH, NO_ID};
use trilane_support::png::{self, Channels};

use super::Mismatch;

/// A comparison's result, made for `?`.
pub(super) type Agreement = Result<(), Mismatch>;

/// Compares every buffer that was `found`, bit for bit.
pub(super) fn buffers(expected: &Buffers, found: &Buffers) -> Agreement {
    found.matches(expected).map_err(|difference| {
        let size = expected.size();
        let mut wrong = vec![false; size.width as usize * size.height as usize];
        difference.pixels().iter().for_each(|&pixel| wrong[pixel] = true);
        Mismatch { text: difference.to_string(), png: difference_png(expected, &wrong) }
    })
}

/// Fails if more than `allowed` pixels have a fault. `reference` tells which face the first shows.
pub(super) fn pixels_within<Fault>(
    reference: &Buffers,
    allowed: usize,
    fault: impl Fn(usize) -> Option<Fault>,
    describe: impl FnOnce(Fault) -> String,
) -> Agreement {
    let width = reference.size().width as usize;
    let pixels = 0..width * reference.size().height as usize;
    let wrong: Vec<bool> = pixels.clone().map(|pixel| fault(pixel).is_some()).collect();
    let count = wrong.iter().filter(|&&wrong| wrong).count();
    let first = pixels.filter(|&pixel| wrong[pixel]).find_map(|pixel| Some((pixel, fault(pixel)?)));
    let Some((first, fault)) = first.filter(|_| count > allowed) else {
        return Ok(());
    };
    let surface = match (reference.face_ids().get(first), reference.object_ids().get(first)) {
        (Some(&NO_ID), _) => ", the background".to_owned(),
        (Some(face), Some(object)) => format!(", face {face} of object {object}"),
        _ => String::new(),
    };
    let allowance = if allowed > 0 { format!(", and {allowed} may") } else { String::new() };
    let text = format!(
        "pixel ({}, {}){surface}: {} ({count} of {} pixels differ{allowance})",
        first % width,
        first / width,
        describe(fault),
        wrong.len()
    );
    Err(Mismatch { text, png: difference_png(reference, &wrong) })
}

/// Both values of a quantity. Floats get enough digits to tell any two apart.
pub(super) fn values<T: Debug>(name: &str, expected: T, found: T) -> String {
    format!("{name} is {found:?}, and the reference has {expected:?}")
}

fn difference_png(reference: &Buffers, wrong: &[bool]) -> Option<Vec<u8>> {
    let colour = |(pixel, &wrong): (usize, &bool)| {
        let covered = reference.depth().get(pixel).is_some_and(|&depth| depth < EMPTY_DEPTH);
        let luma = reference.luma().get(pixel).map_or(0.0, |luma| luma.clamp(0.0, 1.0));
        if wrong { [255, 0, 0] } else { [(luma * 120.0) as u8 + if covered { 40 } else { 0 }; 3] }
    };
    let rgb: Vec<u8> = wrong.iter().enumerate().flat_map(colour).collect();
    let (mut file, size) = (Vec::new(), reference.size());
    png::write(&mut file, size.width, size.height, Channels::Rgb, &rgb).ok()?;
    Some(file)
}

/// Compares two draw lists, bit for bit.
pub(super) fn lists(expected: &DrawList, found: &DrawList) -> Agreement {
    let mismatch = |text| Err(Mismatch { text, png: None });
    let header = |list: &DrawList| (list.size(), list.kind(), list.shading());
    if header(expected) != header(found) {
        return mismatch(values("its kind", header(expected), header(found)));
    }
    let first_difference = |(a, b): (&[u32], &[u32])| {
        (a != b).then(|| a.iter().zip(b).take_while(|(a, b)| a == b).count())
    };
    let Some(index) = columns(expected).zip(columns(found)).filter_map(first_difference).min()
    else {
        return Ok(());
    };
    mismatch(values(&format!("triangle {index}"), expected.get(index), found.get(index)))
}

/// Every column of a list, as words.
pub(super) fn columns(list: &DrawList) -> impl Iterator<Item = &[u32]> {
    let floats = [list.x(), list.y(), list.depth(), list.luma()].into_iter().flatten();
    floats.map(cast_slice).chain([list.object_ids(), list.face_ids()])
}

#[cfg(test)]
mod tests {
    use trilane::{Outputs, Size, reference};

    use super::*;
    use crate::Demo;

    fn cube(time: f64) -> (Buffers, DrawList) {
        let (scene, camera) = Demo::Cube.stage().unwrap().at(time).unwrap();
        let outputs = Outputs::DEPTH | Outputs::LUMA | Outputs::FACE_IDS | Outputs::OBJECT_IDS;
        let mut buffers = Buffers::new(Size::new(16, 12), outputs).unwrap();
        let mut list = DrawList::default();
        reference::render(&scene, &camera, &mut buffers).unwrap();
        reference::draw_list(&scene, &camera, buffers.size(), &mut list).unwrap();
        (buffers, list)
    }

    #[test]
    fn one_wrong_bit_is_named_with_its_pixel_face_and_values() {
        let ((expected, _), (mut found, _)) = (cube(0.0), cube(0.0));
        assert_eq!(buffers(&expected, &found), Ok(()));
        found.target().depth.unwrap()[6 * 16 + 7] = 3.5;
        found.target().luma.unwrap()[11 * 16] = -0.0;
        let mismatch = buffers(&expected, &found).unwrap_err();
        assert_eq!(
            mismatch.text,
            "pixel (7, 6), face 0 of object 0: depth is 3.5, and the reference has 3.4999998 \
             (2 of 192 pixels differ)"
        );
        assert!(mismatch.png.unwrap().starts_with(b"\x89PNG"));
    }

    #[test]
    fn lists_that_differ_name_the_first_triangle() {
        let ((_, expected), (_, mut longer)) = (cube(0.0), cube(0.0));
        assert_eq!(lists(&expected, &longer), Ok(()));
        longer.push(expected.get(0).unwrap()).unwrap();
        let text = lists(&expected, &longer).unwrap_err().text;
        assert!(
            text.starts_with("triangle 2 is Some(DrawTriangle") && text.ends_with("has None"),
            "{text}"
        );
        assert!(lists(&expected, &cube(0.01).1).unwrap_err().text.starts_with("triangle 0 is"));
    }
}
