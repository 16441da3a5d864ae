//! The `.txt` files of a model.

use std::collections::HashMap;
use std::fmt::Display;

use super::models::{CameraRecord, Model};
use super::rigs::{FrameRecord, RigRecord, Sensor};
use super::{ImageRecord, Pose};
use crate::error::Result;
use crate::text::{Scanner, before_nuls, without_bom};

/// Each line is `CAMERA_ID MODEL WIDTH HEIGHT PARAMS...`.
pub(super) fn cameras(bytes: &[u8]) -> Result<Vec<CameraRecord>> {
    records(bytes, |scanner| {
        let id = scanner.whole_number("a camera's id")?;
        if !scanner.more_on_line() {
            return Err(scanner.expected("a camera model"));
        }
        let model = String::from_utf8_lossy(scanner.word()).into_owned();
        let size = [side(scanner)?, side(scanner)?];
        let Some(count) = Model::named(&model).map(Model::parameter_count) else {
            scanner.rest_of_line();
            return Ok(CameraRecord { id, model, size, parameters: Vec::new() });
        };
        let parameters = (0..count).map(|_| number(scanner)).collect::<Result<_>>()?;
        end_of_line(scanner, format_args!("only {count} parameters for {model}"))?;
        Ok(CameraRecord { id, model, size, parameters })
    })
}

/// Each image has a line `IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME`, and a line of keypoints.
/// Scripts leave the second empty, and editors then drop it, so it is known by what it holds.
pub(super) fn images(bytes: &[u8]) -> Result<Vec<ImageRecord>> {
    records(bytes, |scanner| {
        let (id, pose) = (scanner.whole_number("an image's id")?, Pose::read(|| number(scanner))?);
        let camera = scanner.whole_number("a camera's id")?;
        if !scanner.more_on_line() {
            return Err(scanner.expected("an image's name"));
        }
        let name = String::from_utf8_lossy(scanner.rest_of_line()).into_owned();
        skip_keypoints(scanner);
        Ok(ImageRecord { id, pose, camera, name })
    })
}

/// Each line is `RIG_ID COUNT`, then `TYPE ID` for each sensor. All but the first go on with 0, or
/// with 1 and a pose.
pub(super) fn rigs(bytes: &[u8]) -> Result<Vec<RigRecord>> {
    records(bytes, |scanner| {
        let (id, mut cameras) = (scanner.whole_number("a rig's id")?, HashMap::new());
        for index in 0..scanner.whole_number("a count of sensors")? {
            let camera = camera_id(scanner)?;
            let sensor = match index {
                0 => Sensor::Reference,
                _ if scanner.whole_number("0 or 1")? == 0 => Sensor::Uncalibrated,
                _ => Sensor::At(Pose::read(|| number(scanner))?),
            };
            cameras.extend(camera.map(|id| (id, sensor)));
        }
        end_of_line(scanner, "no more sensors than were counted")?;
        Ok(RigRecord { id, cameras })
    })
}

/// Each line is `FRAME_ID RIG_ID QW QX QY QZ TX TY TZ COUNT`, then so many `TYPE ID DATA_ID`.
pub(super) fn frames(bytes: &[u8]) -> Result<Vec<FrameRecord>> {
    records(bytes, |scanner| {
        scanner.whole_number("a frame's id")?;
        let rig = scanner.whole_number("a rig's id")?;
        let (pose, mut images) = (Pose::read(|| number(scanner))?, Vec::new());
        for _ in 0..scanner.whole_number("a count of images")? {
            let (camera, data) = (camera_id(scanner)?, scanner.whole_number("an image's id")?);
            images.extend(camera.and(Some(data)));
        }
        end_of_line(scanner, "no more images than were counted")?;
        Ok(FrameRecord { rig, pose, images })
    })
}

fn records<T>(bytes: &[u8], read: impl Fn(&mut Scanner) -> Result<T>) -> Result<Vec<T>> {
    let text = without_bom(bytes);
    let (text, nuls) = before_nuls(&text, |_, _| false);
    nuls.map_or(Ok(()), Err)?;
    let (mut scanner, mut records) = (Scanner::new(text), Vec::new());
    while next_record(&mut scanner) {
        records.push(read(&mut scanner)?);
    }
    Ok(records)
}

/// Reads a sensor's type and id, and gives the id if it is a camera.
fn camera_id(scanner: &mut Scanner) -> Result<Option<u64>> {
    let is_camera = scanner.word().eq_ignore_ascii_case(b"CAMERA");
    Ok(is_camera.then_some(scanner.whole_number("a sensor's id")?))
}

fn end_of_line(scanner: &mut Scanner, expected: impl Display) -> Result<()> {
    match scanner.more_on_line() && scanner.peek() != Some(b'#') {
        true => Err(scanner.expected(expected)),
        false => Ok(()),
    }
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
