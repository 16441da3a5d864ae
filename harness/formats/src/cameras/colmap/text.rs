//! `cameras.txt` and `images.txt`.

use super::{CameraRecord, ImageRecord, parameters_of};
use crate::error::Result;
use crate::text::{Scanner, without_bom};

/// Each line is `CAMERA_ID MODEL WIDTH HEIGHT PARAMS...`.
pub(super) fn cameras(bytes: &[u8]) -> Result<Vec<CameraRecord>> {
    let text = without_bom(bytes);
    let mut scanner = Scanner::new(&text);
    let mut cameras = Vec::new();
    while next_record(&mut scanner) {
        let id = scanner.whole_number("a camera's id")?;
        if !scanner.more_on_line() {
            return Err(scanner.expected("a camera model"));
        }
        let model = String::from_utf8_lossy(scanner.word());
        let names = parameters_of(&model).map_err(|error| scanner.error(error))?;
        let size = [side(&mut scanner)?, side(&mut scanner)?];
        let parameters = names.iter().map(|&name| Ok((name, number(&mut scanner)?)));
        cameras.push(CameraRecord { id, size, parameters: parameters.collect::<Result<_>>()? });
        if scanner.more_on_line() && scanner.peek() != Some(b'#') {
            return Err(
                scanner.expected(format_args!("only {} parameters for {model}", names.len()))
            );
        }
    }
    Ok(cameras)
}

/// Each image has a line `IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME`, and a line of keypoints.
/// Scripts leave the second empty, and editors then drop it, so it is known by what it holds.
pub(super) fn images(bytes: &[u8]) -> Result<Vec<ImageRecord>> {
    let text = without_bom(bytes);
    let mut scanner = Scanner::new(&text);
    let mut images = Vec::new();
    while next_record(&mut scanner) {
        scanner.whole_number("an image's id")?;
        let mut pose = [0.0; 7];
        for value in &mut pose {
            *value = number(&mut scanner)?;
        }
        let camera = scanner.whole_number("a camera's id")?;
        if !scanner.more_on_line() {
            return Err(scanner.expected("an image's name"));
        }
        let name = String::from_utf8_lossy(scanner.rest_of_line()).into_owned();
        images.push(ImageRecord { pose, camera, name });
        skip_keypoints(&mut scanner);
    }
    Ok(images)
}

/// Keypoints are triples of x, y and an id. An image's line has ten words, or ends in a name.
fn skip_keypoints(scanner: &mut Scanner) {
    scanner.end_line();
    let is_adjacent = scanner.more_on_line();
    let mut ahead = *scanner;
    next_record(&mut ahead);
    let starts_with_id = ahead.clone().whole_number("").is_ok();
    let (mut words, mut last) = (0, ahead);
    while ahead.more_on_line() {
        (words, last) = (words + 1, ahead);
        ahead.word();
    }
    if words % 3 == 0 && last.number().is_ok() && (is_adjacent || !starts_with_id) {
        *scanner = ahead;
    }
}

/// Moves past blank lines and comments, and tells whether anything follows.
fn next_record(scanner: &mut Scanner) -> bool {
    while scanner.more() && scanner.peek() == Some(b'#') {
        scanner.rest_of_line();
    }
    scanner.more()
}

fn number(scanner: &mut Scanner) -> Result<f64> {
    scanner.more_on_line();
    scanner.number()
}

/// Scripts write sizes such as `1080.0`.
fn side(scanner: &mut Scanner) -> Result<u64> {
    let start = *scanner;
    let side = number(scanner)?;
    match side as u64 as f64 == side {
        true => Ok(side as u64),
        false => Err(start.expected("a whole number of pixels")),
    }
}
