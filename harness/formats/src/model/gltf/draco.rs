//! `KHR_draco_mesh_compression`: primitives that are compressed whole.
//!
//! Each stream is decoded once into new accessors, and its primitives are pointed at those, so that
//! nothing else need know of them. Counts and types are the stream's, since exporters often leave
//! those from before the compression in the JSON.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use draco_core::{
    DataType, DecodeLimits, DecoderBuffer, ErrorKind, Mesh, MeshDecoder, PointAttribute, PointIndex,
};

use super::Gltf;
use super::schema::{Accessor, BufferView, Draco, Primitive, Whole};
use crate::error::{Error, Result, bail, quoted};
use crate::model::guard::without_panic;

/// A file's streams may hold this many triangles, and this many more for each of its bytes. Real
/// models take one to ten bytes for a triangle, but a flat grid takes next to none.
const FREE_TRIANGLES: u64 = 1 << 21;
const TRIANGLES_PER_BYTE: u64 = 8;
/// The attributes may take this many bytes for each triangle that is allowed.
const BYTES_PER_TRIANGLE: u64 = 64;

const U32: usize = 5125;

/// The accessors that a stream became.
struct Unpacked {
    indices: Whole,
    /// By the stream's own ids. Those of types that glTF lacks are left out.
    attributes: HashMap<usize, Whole>,
}

pub(super) fn unpack(gltf: &mut Gltf) -> Result<()> {
    let most = FREE_TRIANGLES + TRIANGLES_PER_BYTE * gltf.stored_bytes as u64;
    let mut room = Room { triangles: most, bytes: BYTES_PER_TRIANGLE * most };
    let mut streams = HashMap::new();
    for mesh in gltf.drawn_meshes() {
        let mut primitives = std::mem::take(&mut gltf.document.meshes[mesh].primitives);
        for primitive in &mut primitives {
            let Some(draco) = take_extension(gltf, primitive) else { continue };
            let place = |error: Error| error.at(format_args!("mesh {mesh}"));
            let stream = match streams.entry(draco.buffer_view) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    new.insert(unpack_stream(gltf, draco.buffer_view, &mut room).map_err(place)?)
                }
            };
            match stream {
                Some(stream) => redirect(gltf, primitive, &draco, stream).map_err(place)?,
                None => primitive.attributes.clear(),
            }
        }
        gltf.document.meshes[mesh].primitives = primitives;
    }
    Ok(())
}

/// A primitive's extension, unless it has no faces, or has the plain data too.
fn take_extension(gltf: &Gltf, primitive: &mut Primitive) -> Option<Draco> {
    let draco = primitive.extensions.take()?.draco?;
    let positions = gltf.document.accessors.get(primitive.attributes.get("POSITION")?.get())?;
    (primitive.has_faces() && positions.buffer_view.is_none()).then_some(draco)
}

fn redirect(
    gltf: &mut Gltf,
    primitive: &mut Primitive,
    draco: &Draco,
    stream: &Unpacked,
) -> Result<()> {
    (primitive.indices, primitive.mode) = (Some(stream.indices), None);
    for (semantic, accessor) in &mut primitive.attributes {
        let Some(id) = draco.attributes.get(semantic) else { continue };
        let Some(&unpacked) = stream.attributes.get(&id.get()) else {
            bail!("the Draco stream has no {} of a type that glTF allows", quoted(semantic))
        };
        let accessors = &mut gltf.document.accessors;
        accessors[unpacked.get()].normalized = accessor.pick(accessors, "accessor")?.normalized;
        *accessor = unpacked;
    }
    Ok(())
}

/// What the streams that are still to come may decode to.
struct Room {
    triangles: u64,
    bytes: u64,
}

/// A stream that is lost with the end of its buffer gives `None`, and marks the file as damaged.
fn unpack_stream(gltf: &mut Gltf, view: Whole, room: &mut Room) -> Result<Option<Unpacked>> {
    let view = view.pick(&gltf.document.buffer_views, "buffer view")?;
    let mesh = match gltf.buffers.range(view.buffer, view.byte_offset, view.byte_length) {
        Ok(stream) => without_panic(|| decode(stream, room))?,
        Err(error) => {
            gltf.damage.get_or_init(|| error);
            return Ok(None);
        }
    };
    let corners = mesh.faces().as_flattened();
    let indices = corners.iter().flat_map(|corner| corner.0.to_le_bytes()).collect();
    let indices = add_accessor(gltf, indices, corners.len(), U32, 1)?;
    let mut attributes = HashMap::new();
    for attribute in (0..mesh.num_attributes()).map(|i| mesh.attribute(i)) {
        let Some(component) = component_type(attribute.data_type()) else { continue };
        let (count, width) = (mesh.num_points(), attribute.num_components());
        let accessor =
            add_accessor(gltf, values(attribute, count, room)?, count, component, width)?;
        attributes.insert(attribute.unique_id() as usize, accessor);
    }
    Ok(Some(Unpacked { indices, attributes }))
}

const TOO_MUCH: &str = "the Draco streams claim far more data than the file could hold";

fn decode(stream: &[u8], room: &mut Room) -> Result<Mesh> {
    let limits = DecodeLimits::default()
        .with_max_faces(room.triangles)
        .with_max_points(3 * room.triangles)
        .with_max_decoded_bytes(room.bytes);
    let (mut mesh, mut buffer) = (Mesh::new(), DecoderBuffer::new(stream).with_limits(limits));
    match MeshDecoder::new().decode(&mut buffer, &mut mesh) {
        Ok(()) => room.triangles = room.triangles.saturating_sub(mesh.num_faces() as u64),
        Err(error) if error.kind() == ErrorKind::LimitExceeded => bail!("{TOO_MUCH}"),
        Err(error) => bail!("the Draco stream is broken: {error}"),
    }
    Ok(mesh)
}

/// The bytes of an attribute for each point in turn. Draco stores equal values once.
fn values(attribute: &PointAttribute, count: usize, room: &mut Room) -> Result<Vec<u8>> {
    let size = usize::from(attribute.num_components()) * attribute.data_type().byte_length();
    let left = room.bytes.checked_sub(count as u64 * size as u64);
    room.bytes = left.ok_or_else(|| Error::new(TOO_MUCH))?;
    let (stored, mut bytes) = (attribute.buffer().data(), Vec::with_capacity(count * size));
    for point in 0..count as u32 {
        let at = attribute.mapped_index(PointIndex(point)).0 as usize;
        let start = at.saturating_mul(attribute.byte_stride() as usize);
        let Some(value) = stored.get(start..start.saturating_add(size)) else {
            bail!("the Draco stream is broken: a point has no value")
        };
        bytes.extend_from_slice(value);
    }
    Ok(bytes)
}

fn component_type(data_type: DataType) -> Option<usize> {
    Some(match data_type {
        DataType::Int8 => 5120,
        DataType::Uint8 => 5121,
        DataType::Int16 => 5122,
        DataType::Uint16 => 5123,
        DataType::Uint32 => U32,
        DataType::Float32 => 5126,
        _ => return None,
    })
}

fn add_accessor(
    gltf: &mut Gltf,
    bytes: Vec<u8>,
    count: usize,
    component_type: usize,
    width: u8,
) -> Result<Whole> {
    let whole = |value: usize| Whole::try_from(value as f64).map_err(|_| Error::new(TOO_MUCH));
    let (byte_length, buffer) = (whole(bytes.len())?, gltf.add_buffer(bytes));
    let document = &mut gltf.document;
    document.accessors.push(Accessor {
        buffer_view: Some(whole(document.buffer_views.len())?),
        component_type: whole(component_type)?,
        count: whole(count)?,
        shape: if width == 1 { "SCALAR".to_owned() } else { format!("VEC{width}") },
        ..Accessor::default()
    });
    document.buffer_views.push(BufferView { buffer, byte_length, ..BufferView::default() });
    whole(document.accessors.len() - 1)
}
