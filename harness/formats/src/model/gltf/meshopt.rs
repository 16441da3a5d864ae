//! `EXT_meshopt_compression` and `KHR_meshopt_compression`: buffer views that are compressed.
//!
//! Each is decoded into a buffer of its own, so that nothing else need know of them.

use meshoptimizer_rs::codec::{self, Filter, Mode};
use meshoptimizer_rs::{Limits, Workspace};

use super::Gltf;
use super::schema::{Meshopt, Whole};
use crate::error::{Error, Result, bail, quoted};
use crate::model::guard::{most_unpacked, without_panic};

pub(super) fn unpack(gltf: &mut Gltf) -> Result<()> {
    let mut streams = Vec::new();
    for (i, view) in gltf.document.buffer_views.iter_mut().enumerate() {
        let stream = view.extensions.take().and_then(|extensions| extensions.meshopt);
        // A file may have the plain data too.
        streams.extend(stream.filter(|_| gltf.buffers.get(view.buffer).is_err()).map(|s| (i, s)));
    }
    let claim = |stream: &Meshopt| stream.count.get() as u64 * stream.byte_stride.get() as u64;
    let claimed = streams.iter().map(|(_, stream)| claim(stream)).fold(0, u64::saturating_add);
    let limit = most_unpacked(gltf.stored_bytes);
    if claimed > limit {
        bail!("the meshopt streams claim {claimed} bytes, past this file's limit of {limit}");
    }
    for (i, stream) in streams {
        let place = |error: Error| error.at(format_args!("buffer view {i}"));
        let bytes = match gltf.buffers.range(stream.buffer, stream.byte_offset, stream.byte_length)
        {
            Ok(source) => without_panic(|| decode(&stream, source)).map_err(place)?,
            Err(error) => {
                gltf.damage.get_or_init(|| place(error));
                Vec::new()
            }
        };
        let buffer = gltf.add_buffer(bytes);
        let view = &mut gltf.document.buffer_views[i];
        (view.buffer, view.byte_offset) = (buffer, Whole::default());
    }
    Ok(())
}

fn decode(stream: &Meshopt, source: &[u8]) -> Result<Vec<u8>> {
    let (count, stride) = (stream.count.get(), stream.byte_stride.get());
    let Ok(mode) = Mode::parse(&stream.mode) else {
        bail!("unknown meshopt mode {}", quoted(&stream.mode))
    };
    let name = stream.filter.as_deref().unwrap_or("NONE");
    let Ok(filter) = Filter::parse(if name == "COLOR" { "NONE" } else { name }) else {
        bail!("unknown meshopt filter {}", quoted(name))
    };
    let broken = |error| Error::new(format_args!("the meshopt stream is broken: {error}"));
    let workspace = &mut Workspace::new(Limits { max_bytes: usize::MAX, max_work: u64::MAX });
    // The library's call for a whole view refuses the newer codec that the KHR extension allows.
    let decode = match mode {
        Mode::Attributes => codec::decode_vertex_buffer,
        Mode::Triangles => codec::decode_index_buffer,
        Mode::Indices => codec::decode_index_sequence,
    };
    let mut bytes = decode(count, stride, source, workspace).map_err(broken)?;
    let unfilter = match filter {
        Filter::None if name == "COLOR" => codec::decode_filter_color,
        Filter::None => return Ok(bytes),
        Filter::Octahedral => codec::decode_filter_oct,
        Filter::Quaternion => codec::decode_filter_quat,
        Filter::Exponential => codec::decode_filter_exp,
    };
    unfilter(&mut bytes, count, stride, workspace).map_err(broken)?;
    Ok(bytes)
}
