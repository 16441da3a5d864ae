//! Accessors: typed, strided and perhaps sparse arrays in a buffer, read in place.
//!
//! Every range is checked when an accessor is opened, so reading an element cannot fail. One that
//! was lost with the end of a buffer is NaN, and the file is marked as damaged.

use super::Gltf;
use super::schema::{self, Whole};
use crate::error::{Error, Result, bail, quoted};

/// A file that is cut short may declare this many elements for each byte that is left of it.
const MOST_LOST: usize = 16;

#[derive(Clone, Copy)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn from_code(code: Whole) -> Result<Self> {
        Ok(match code.get() {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            other => bail!("unknown componentType {other}"),
        })
    }

    fn bytes(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// The stored value that stands for 1 in a normalized accessor.
    fn full_scale(self) -> Option<f64> {
        match self {
            Self::I8 => Some(i8::MAX.into()),
            Self::U8 => Some(u8::MAX.into()),
            Self::I16 => Some(i16::MAX.into()),
            Self::U16 => Some(u16::MAX.into()),
            Self::U32 | Self::F32 => None,
        }
    }

    /// The `N` components at the start of `bytes`.
    #[inline]
    fn read<const N: usize>(self, bytes: &[u8]) -> [f64; N] {
        fn each<const N: usize, const BYTES: usize, T: Into<f64>>(
            bytes: &[u8],
            decode: impl Fn([u8; BYTES]) -> T,
        ) -> [f64; N] {
            let components = &bytes.as_chunks().0[..N];
            std::array::from_fn(|i| decode(components[i]).into())
        }
        match self {
            Self::I8 => each(bytes, i8::from_le_bytes),
            Self::U8 => each(bytes, u8::from_le_bytes),
            Self::I16 => each(bytes, i16::from_le_bytes),
            Self::U16 => each(bytes, u16::from_le_bytes),
            Self::U32 => each(bytes, u32::from_le_bytes),
            Self::F32 => each(bytes, f32::from_le_bytes),
        }
    }
}

/// Elements that start `stride` bytes apart.
struct Array<'a> {
    bytes: &'a [u8],
    stride: usize,
    /// The number of elements that the buffer has whole.
    held: usize,
}

impl<'a> Array<'a> {
    fn open(gltf: &'a Gltf, view: Whole, offset: Whole, count: Whole, size: usize) -> Result<Self> {
        let (index, view) = (view.get(), view.pick(&gltf.document.buffer_views, "buffer view")?);
        let buffer = gltf.buffers.get(view.buffer)?;
        let start = view.byte_offset.get();
        if start.saturating_add(view.byte_length.get()) > buffer.len() {
            let (buffer, length) = (view.buffer.get(), buffer.len());
            gltf.damage.get_or_init(|| {
                Error::new(format!(
                    "buffer {buffer} is cut short: view {index} reaches past its {length} bytes"
                ))
            });
        }
        let stride = match view.byte_stride.get() {
            0 => size,
            stride if stride >= size => stride,
            stride => bail!("elements of {size} bytes overlap at a stride of {stride}"),
        };
        let needed = match count.get() {
            0 => 0,
            count => (count - 1).saturating_mul(stride).saturating_add(size),
        };
        if offset.get().saturating_add(needed) > view.byte_length.get() {
            bail!("{} elements reach past the end of buffer view {index}", count.get());
        }
        let bytes = buffer.get(start.saturating_add(offset.get())..).unwrap_or_default();
        let held = bytes.len().checked_sub(size).map_or(0, |spare| spare / stride + 1);
        Ok(Self { bytes, stride, held })
    }

    #[inline]
    fn read<const N: usize>(&self, i: usize, component: Component) -> [f64; N] {
        if i < self.held { component.read(&self.bytes[i * self.stride..]) } else { [f64::NAN; N] }
    }
}

/// An accessor whose elements have `N` components.
pub(super) struct Accessor<'a, const N: usize> {
    count: usize,
    component: Component,
    full_scale: Option<f64>,
    /// Without it, the elements are zero.
    dense: Option<Array<'a>>,
    /// The elements that are replaced, in rising order, and their values.
    sparse: Option<(Vec<u32>, Array<'a>)>,
}

impl<'a, const N: usize> Accessor<'a, N> {
    /// Opens an accessor that must have at least `least_count` elements.
    pub(super) fn open(gltf: &'a Gltf, index: Whole, least_count: usize) -> Result<Self> {
        let json = index.pick(&gltf.document.accessors, "accessor")?;
        Self::check_and_open(gltf, json, least_count)
            .map_err(|error| error.at(format_args!("accessor {}", index.get())))
    }

    fn check_and_open(gltf: &'a Gltf, json: &schema::Accessor, least_count: usize) -> Result<Self> {
        let shape = match N {
            1 => "SCALAR",
            2 => "VEC2",
            3 => "VEC3",
            4 => "VEC4",
            _ => "MAT4",
        };
        if !json.shape.eq_ignore_ascii_case(shape) {
            bail!("expected the type {shape}, found {}", quoted(&json.shape));
        }
        let (count, component) = (json.count.get(), Component::from_code(json.component_type)?);
        if count < least_count {
            bail!("it has {count} elements, where {least_count} are needed");
        }
        let size = N * component.bytes();
        let open_dense = |view| Array::open(gltf, view, json.byte_offset, json.count, size);
        let dense = json.buffer_view.map(open_dense).transpose()?;
        let most_per_byte = if dense.is_some() { MOST_LOST } else { 1 };
        let most = gltf.bytes.saturating_mul(most_per_byte).saturating_add(gltf.unpacked_bytes);
        if count > most {
            bail!("it declares {count} elements, more than the file could hold");
        }
        let sparse = json.sparse.as_ref().map(|sparse| open_sparse(gltf, sparse, count, size));
        let full_scale = component.full_scale().filter(|_| json.normalized);
        Ok(Self { count, component, full_scale, dense, sparse: sparse.transpose()? })
    }

    pub(super) fn count(&self) -> usize {
        self.count
    }

    /// Element `i`, which must be below the count.
    #[inline]
    pub(super) fn get(&self, i: usize) -> [f64; N] {
        let replaced = self.sparse.as_ref().and_then(|(indices, values)| {
            indices.binary_search(&(i as u32)).ok().map(|at| (values, at))
        });
        let stored = replaced.or_else(|| Some((self.dense.as_ref()?, i)));
        let values = stored.map_or([0.0; N], |(array, at)| array.read(at, self.component));
        // Unlike `max`, `clamp` keeps a NaN.
        self.full_scale.map_or(values, |one| values.map(|value| (value / one).clamp(-1.0, 1.0)))
    }
}

impl Accessor<'_, 1> {
    /// Adds the elements to `indices`, if they are stored as nearly all indices are.
    pub(super) fn add_if_plain(&self, indices: &mut Vec<u32>) {
        let (Some(array), None, None) = (&self.dense, &self.sparse, self.full_scale) else {
            return;
        };
        let bytes = &array.bytes[..self.count.min(array.held) * self.component.bytes()];
        match (self.component, array.stride) {
            (Component::U16, 2) => {
                indices.extend(
                    bytes.as_chunks().0.iter().map(|&it| u32::from(u16::from_le_bytes(it))),
                );
            }
            (Component::U32, 4) => {
                indices.extend(bytes.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it)));
            }
            _ => {}
        }
    }
}

fn open_sparse<'a>(
    gltf: &'a Gltf,
    sparse: &schema::Sparse,
    count: usize,
    size: usize,
) -> Result<(Vec<u32>, Array<'a>)> {
    let open = |array: &schema::SparseArray, size| {
        Array::open(gltf, array.buffer_view, array.byte_offset, sparse.count, size)
    };
    let component = Component::from_code(sparse.indices.component_type)?;
    let stored = open(&sparse.indices, component.bytes())?;
    if stored.held < sparse.count.get() {
        bail!("the sparse indices are cut short");
    }
    let index = |i| stored.read::<1>(i, component)[0] as u32;
    let indices: Vec<u32> = (0..sparse.count.get()).map(index).collect();
    if !indices.is_sorted_by(|a, b| a < b) || indices.last().is_some_and(|&i| i as usize >= count) {
        bail!("the sparse indices must rise, and stay below {count}");
    }
    Ok((indices, open(&sparse.values, size)?))
}
