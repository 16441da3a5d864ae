//! What stands under a model's name in its place: a gzip of it, or some other file altogether.

use std::borrow::Cow;
use std::io::{ErrorKind, Read};

use flate2::bufread::GzDecoder;

use super::Format;
use super::guard::most_unpacked;
use crate::error::{Error, Result, bail};
use crate::text::without_bom;

pub(super) const GZIP_SIGNATURE: &[u8] = b"\x1f\x8b\x08";

/// The model's own bytes. Those of a gzip file that is cut short come with that fault.
pub(super) fn unzip(file: &[u8]) -> Result<(Cow<'_, [u8]>, Option<Error>)> {
    match file.starts_with(GZIP_SIGNATURE) {
        true => inflate(file).map(|(bytes, damage)| (Cow::Owned(bytes), damage)),
        false => Ok((file.into(), None)),
    }
}

/// Fails if the bytes are plainly not a model in this format, or in any.
pub(super) fn refuse_impostor(bytes: &[u8], format: Option<Format>) -> Result<()> {
    match impostor(bytes) {
        Some(_) if format == Some(Format::ThreeMf) && bytes.starts_with(b"PK") => Ok(()),
        Some(what) => bail!("this is {what}"),
        None => Ok(()),
    }
}

fn inflate(mut file: &[u8]) -> Result<(Vec<u8>, Option<Error>)> {
    let limit = most_unpacked(file.len());
    let mut bytes = Vec::new();
    // Parallel compressors write many members, and tapes and archives pad the last.
    while file.iter().any(|&byte| byte > b' ') {
        let room = limit + 1 - bytes.len() as u64;
        match GzDecoder::new(&mut file).take(room).read_to_end(&mut bytes) {
            Ok(_) if bytes.len() as u64 > limit => {
                bail!("the gzip file inflates past its limit of {limit} bytes: unpack it first")
            }
            Ok(_) => {}
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
                return Ok((bytes, Some(Error::new("the gzip file is cut short"))));
            }
            Err(error) => return Err(Error::from(error).at("the gzip file cannot be unpacked")),
        }
    }
    Ok((bytes, None))
}

/// What a download or a checkout left where the model should be.
fn impostor(bytes: &[u8]) -> Option<&'static str> {
    const HTML_STARTS: [&str; 6] =
        ["<!doctype html", "<html", "<head", "<body", "<meta", "<script"];
    let start = without_bom(&bytes[..bytes.len().min(1024)]);
    let text = String::from_utf8_lossy(start.trim_ascii_start()).to_ascii_lowercase();
    // The free text that starts a binary STL file may be markup too.
    let is_markup = text.starts_with('<') && !text.contains('\0');
    Some(match bytes {
        _ if text.starts_with("version https://git-lfs") => {
            "a Git LFS pointer, not the model: fetch it with `git lfs pull`"
        }
        _ if is_markup && HTML_STARTS.iter().any(|tag| text.contains(tag)) => {
            "an HTML page, not the model: download the raw file"
        }
        _ if is_markup && text.starts_with("<?xml") => "an XML document, not the model",
        [b'P', b'K', 3, 4, ..] => "a ZIP archive, not the model: unpack it first",
        [0xfd, b'7', b'z', b'X', b'Z', ..] => "an xz file, not the model: unpack it first",
        [0x28, 0xb5, 0x2f, 0xfd, ..] => "a Zstandard file, not the model: unpack it first",
        [0x1f, 0x8b, 8, ..] => "a gzip file inside another: unpack it first",
        _ => return None,
    })
}
