//! `cameras.bin` and `images.bin`: each a count, then that many records.

use super::{CameraRecord, ImageRecord, MODELS, parameters_of};
use crate::binary::Cursor;
use crate::error::Result;

/// The x, the y and the 3D point's id.
const KEYPOINT_BYTES: u64 = 24;

pub(super) fn cameras(bytes: &[u8]) -> Result<Vec<CameraRecord>> {
    records(bytes, |cursor| {
        let (start, id, model) = (*cursor, cursor.u32()?.into(), cursor.u32()?);
        let Some((model, _)) = MODELS.get(model as usize) else {
            return Err(start.error(format_args!("unknown camera model {model}")));
        };
        let names = parameters_of(model).map_err(|error| start.error(error))?;
        let size = [cursor.u64()?, cursor.u64()?];
        let parameters = names.iter().map(|&name| Ok((name, cursor.f64()?)));
        Ok(CameraRecord { id, size, parameters: parameters.collect::<Result<_>>()? })
    })
}

pub(super) fn images(bytes: &[u8]) -> Result<Vec<ImageRecord>> {
    records(bytes, |cursor| {
        let _id = cursor.u32()?;
        let mut pose = [0.0; 7];
        for value in &mut pose {
            *value = cursor.f64()?;
        }
        let camera = cursor.u32()?.into();
        let name = String::from_utf8_lossy(cursor.c_string()?).into_owned();
        let keypoints = cursor.u64()?;
        cursor.take(keypoints.saturating_mul(KEYPOINT_BYTES))?;
        Ok(ImageRecord { pose, camera, name })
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
