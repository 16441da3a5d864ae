//! The `.bin` files of a model: each a count, then that many records.

use std::collections::HashMap;

use super::models::{CameraRecord, Model};
use super::rigs::{FrameRecord, RigRecord, Sensor};
use super::{ImageRecord, Pose};
use crate::binary::Cursor;
use crate::error::Result;

/// The x, the y and the 3D point's id.
const KEYPOINT_BYTES: u64 = 24;
/// The type of a sensor that is a camera.
const CAMERA: u32 = 0;

pub(super) fn cameras(bytes: &[u8]) -> Result<Vec<CameraRecord>> {
    records(bytes, |cursor| {
        let (start, id, model) = (*cursor, cursor.u32()?.into(), cursor.u32()?);
        let Some(model) = Model::with_id(model as usize) else {
            return Err(start.error(format_args!("unknown camera model {model}")));
        };
        let size = [cursor.u64()?, cursor.u64()?];
        let parameters =
            (0..model.parameter_count()).map(|_| cursor.f64()).collect::<Result<_>>()?;
        Ok(CameraRecord { id, model: model.name.to_owned(), size, parameters })
    })
}

pub(super) fn images(bytes: &[u8]) -> Result<Vec<ImageRecord>> {
    records(bytes, |cursor| {
        let (id, pose) = (cursor.u32()?.into(), Pose::read(|| cursor.f64())?);
        let camera = cursor.u32()?.into();
        let name = String::from_utf8_lossy(cursor.c_string()?).into_owned();
        let keypoints = cursor.u64()?;
        cursor.take(keypoints.saturating_mul(KEYPOINT_BYTES))?;
        Ok(ImageRecord { id, pose, camera, name })
    })
}

pub(super) fn rigs(bytes: &[u8]) -> Result<Vec<RigRecord>> {
    records(bytes, |cursor| {
        let (id, mut cameras) = (cursor.u32()?.into(), HashMap::new());
        for index in 0..cursor.u32()? {
            let (kind, id) = (cursor.u32()?, cursor.u32()?.into());
            let sensor = match index {
                0 => Sensor::Reference,
                _ if cursor.array()? == [0] => Sensor::Uncalibrated,
                _ => Sensor::At(Pose::read(|| cursor.f64())?),
            };
            cameras.extend((kind == CAMERA).then_some((id, sensor)));
        }
        Ok(RigRecord { id, cameras })
    })
}

pub(super) fn frames(bytes: &[u8]) -> Result<Vec<FrameRecord>> {
    records(bytes, |cursor| {
        let (_id, rig) = (cursor.u32()?, cursor.u32()?.into());
        let (pose, mut images) = (Pose::read(|| cursor.f64())?, Vec::new());
        for _ in 0..cursor.u32()? {
            let (kind, _sensor, data) = (cursor.u32()?, cursor.u32()?, cursor.u64()?);
            images.extend((kind == CAMERA).then_some(data));
        }
        Ok(FrameRecord { rig, pose, images })
    })
}

fn records<T>(bytes: &[u8], read: impl Fn(&mut Cursor) -> Result<T>) -> Result<Vec<T>> {
    let mut cursor = Cursor::new(bytes);
    let records = (0..cursor.u64()?).map(|_| read(&mut cursor)).collect::<Result<_>>()?;
    if !cursor.rest().is_empty() {
        return Err(cursor.error("the file holds more records than it declares"));
    }
    Ok(records)
}
