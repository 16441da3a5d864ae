//! Where a glTF file's bytes are: the chunks of a GLB, `data:` URIs, and files beside it.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use percent_encoding::percent_decode_str;

use super::schema::{Buffer, Whole};
use crate::binary::Cursor;
use crate::error::{Error, Result, bail, quoted};
use crate::model::folder::{IN_MEMORY, OUTSIDE, climbs_out, confine};

/// The parts of a file. A `.gltf` is all JSON.
pub(super) struct Container<'a> {
    pub json: &'a [u8],
    pub binary: Option<&'a [u8]>,
    /// Set if the file is cut short, somewhere after its JSON.
    pub damage: Option<Error>,
}

impl<'a> Container<'a> {
    pub(super) fn split(file: &'a [u8]) -> Result<Self> {
        let mut cursor = Cursor::new(file);
        if cursor.array().ok() != Some(*b"glTF") {
            return Ok(Self { json: file, binary: None, damage: None });
        }
        let version = cursor.u32()?;
        if version != 2 {
            bail!("GLB version {version} is not supported, only version 2");
        }
        let (length, held) = (cursor.u32()? as usize, file.len());
        let mut damage = (length > held).then(|| {
            Error::new(format!("the file is cut short: it declares {length} bytes, and has {held}"))
        });
        let (mut json, mut binary) = (None, None);
        let mut read_chunks = || {
            while held - cursor.rest().len() < length && binary.is_none() {
                let (chunk_length, kind) = (cursor.u32()?, cursor.array()?);
                let (rest, chunk) = (cursor.rest(), cursor.take(chunk_length.into()));
                if &kind == b"BIN\0" {
                    binary = Some(*chunk.as_ref().unwrap_or(&rest));
                }
                json = json.or(Some(chunk?).filter(|_| &kind == b"JSON"));
            }
            Ok(())
        };
        damage = damage.or(read_chunks().err());
        match json {
            Some(json) => Ok(Self { json, binary, damage }),
            None => Err(damage.unwrap_or_else(|| cursor.error("the GLB has no JSON chunk"))),
        }
    }
}

/// Where the JSON ends, if these are the first bytes of a GLB.
pub(in crate::model) fn json_end(start: &[u8]) -> Option<u64> {
    let (length, kind) = start.strip_prefix(b"glTF")?.get(8..16)?.split_first_chunk()?;
    (kind == b"JSON").then(|| 20 + u64::from(u32::from_le_bytes(*length)))
}

pub(super) fn is_data(uri: &str) -> bool {
    uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"))
}

/// The bytes of every buffer. A file is read once, however many buffers name it.
#[derive(Default)]
pub(super) struct Buffers<'a> {
    blobs: Vec<Cow<'a, [u8]>>,
    blob_of_buffer: Vec<Option<usize>>,
    blob_of_file: HashMap<PathBuf, usize>,
}

impl<'a> Buffers<'a> {
    pub(super) fn load(
        buffers: &[Buffer],
        mut binary_chunk: Option<&'a [u8]>,
        model: Option<&Path>,
    ) -> Result<Self> {
        let mut this = Self::default();
        for (i, buffer) in buffers.iter().enumerate() {
            let meshopt = buffer.extensions.as_ref().and_then(|all| all.meshopt.as_ref());
            let blob = match &buffer.uri {
                _ if meshopt.is_some_and(|meshopt| meshopt.fallback) => None,
                None => binary_chunk.take().map(|chunk| this.add(chunk.into())),
                Some(uri) => {
                    let place = || format!("buffer {i}, {}", quoted(uri));
                    Some(this.fetch(uri, model).map_err(|error| error.at(place()))?)
                }
            };
            this.blob_of_buffer.push(blob);
        }
        Ok(this)
    }

    fn add(&mut self, blob: Cow<'a, [u8]>) -> usize {
        self.blobs.push(blob);
        self.blobs.len() - 1
    }

    fn fetch(&mut self, uri: &str, model: Option<&Path>) -> Result<usize> {
        if is_data(uri) {
            return Ok(self.add(decode_data_uri(uri)?.into()));
        }
        let Some(model) = model else { bail!("{IN_MEMORY}") };
        let path = resolve(uri, model)?;
        if let Some(&blob) = self.blob_of_file.get(&path) {
            return Ok(blob);
        }
        let blob = self.add(fs::read(&path)?.into());
        self.blob_of_file.insert(path, blob);
        Ok(blob)
    }

    pub(super) fn get(&self, buffer: Whole) -> Result<&[u8]> {
        match buffer.pick(&self.blob_of_buffer, "buffer")? {
            Some(blob) => Ok(&self.blobs[*blob]),
            None => bail!("buffer {} has no data", buffer.get()),
        }
    }

    /// Some of a buffer's bytes, which must all be there.
    pub(super) fn range(&self, buffer: Whole, offset: Whole, length: Whole) -> Result<&[u8]> {
        let bytes = self.get(buffer)?;
        let range = bytes.get(offset.get()..).and_then(|rest| rest.get(..length.get()));
        let (buffer, held) = (buffer.get(), bytes.len());
        range.ok_or_else(|| Error::new(format!("buffer {buffer} is cut short, at {held} bytes")))
    }

    /// Adds a buffer that the JSON does not list, and returns its index.
    pub(super) fn push(&mut self, bytes: Vec<u8>) -> Whole {
        let blob = self.add(bytes.into());
        self.blob_of_buffer.push(Some(blob));
        Whole::new(self.blob_of_buffer.len() - 1)
    }

    pub(super) fn total_bytes(&self) -> usize {
        self.blobs.iter().map(|blob| blob.len()).sum()
    }
}

pub(super) fn decode_data_uri(uri: &str) -> Result<Vec<u8>> {
    let Some((_, encoded)) = uri.split_once(";base64,") else { bail!("the data is not in base64") };
    STANDARD_PAD_INDIFFERENT.decode(encoded).map_err(|error| Error::new(error).at("bad base64"))
}

/// The file that a relative URI names, provided that it lies in the model's folder or below.
fn resolve(uri: &str, model: &Path) -> Result<PathBuf> {
    // Exporters on Windows write backslashes.
    let relative = PathBuf::from(percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/"));
    let has_scheme = uri.split_once(':').is_some_and(|(_, rest)| rest.starts_with(['/', '\\']));
    if has_scheme || climbs_out(&relative) {
        bail!("{OUTSIDE}");
    }
    confine(&model.with_file_name(relative), model)
}
