//! What a backend may ask of the host during one call.

use std::error::Error;
use std::ffi::{c_char, c_void};
use std::io::{self, Write};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::slice;

use trilane::{DrawList, DrawTriangle, ProjectionKind, Renderer, Shading, Size, Target};
use trilane_api::abi::{self, read_record};

use super::float_mode::FloatMode;
use crate::error::printable;

/// Why a call failed.
pub(crate) enum Failure {
    Sink(io::Error),
    Backend(String),
}

/// What the host lends for a call.
pub(crate) struct Services<'a> {
    pub(crate) sink: &'a mut dyn Write,
    pub(crate) renderer: Option<&'a mut Renderer>,
}

struct Call<'a> {
    services: Services<'a>,
    hosts_mode: FloatMode,
    /// The first cause. The call then fails, even if the backend goes on to claim success.
    failure: Option<Failure>,
}

impl Services<'_> {
    /// Makes one call into a backend, with these services behind its `host` argument.
    pub(super) fn call(self, enter: impl FnOnce(&abi::Host) -> i32) -> Result<(), Failure> {
        let mut call = Call { services: self, hosts_mode: FloatMode::current(), failure: None };
        let (size, context) = (abi::record_size::<abi::Host>(), (&raw mut call).cast());
        let host = abi::Host {
            size,
            context,
            write: Some(write),
            fail: Some(fail),
            rasterize: Some(rasterize),
        };
        // Backends round luma to shades and corners to a grid, so the mode decides their bytes too.
        let status = trilane::with_default_float_mode(|| enter(&host));
        call.hosts_mode.restore();
        match call.failure {
            Some(failure) => Err(failure),
            None if status == abi::OK => Ok(()),
            None => Err(Failure::Backend("it failed without saying why".to_owned())),
        }
    }
}

/// Does a service's work, unless the call has failed already.
///
/// # Safety
/// `host` must be the record that `Services::call` lent to the call in progress.
unsafe fn serve(
    host: *const abi::Host,
    work: impl FnOnce(&mut Call) -> Result<(), Failure>,
) -> i32 {
    // SAFETY: the context is that call's `Call`, which nothing else touches until it returns.
    let call = unsafe { &mut *(*host).context.cast::<Call>() };
    if call.failure.is_none() {
        let result = catch_unwind(AssertUnwindSafe(|| work(call)));
        let panicked = |_| Err(Failure::Backend("the host panicked while serving it".to_owned()));
        call.failure = result.unwrap_or_else(panicked).err();
    }
    if call.failure.is_none() { abi::OK } else { abi::FAILED }
}

unsafe extern "C" fn write(host: *const abi::Host, bytes: *const c_void, length: usize) -> i32 {
    // SAFETY: the contract: `host` is ours, and there are `length` bytes.
    unsafe {
        let bytes = abi::array(bytes.cast(), length);
        serve(host, |call| call.services.sink.write_all(bytes).map_err(Failure::Sink))
    }
}

unsafe extern "C" fn fail(host: *const abi::Host, message: *const c_char) -> i32 {
    // SAFETY: the contract: `host` is ours, and the message ends in a zero.
    unsafe { serve(host, |_| Err(Failure::Backend(printable(&abi::string(message))))) }
}

unsafe extern "C" fn rasterize(
    host: *const abi::Host,
    list: *const abi::DrawList,
    depth: *mut f32,
    luma: *mut f32,
) -> i32 {
    let draw = |renderer: Option<&mut Renderer>| -> Result<(), Box<dyn Error>> {
        let renderer = renderer.ok_or("that is only possible in draw and hand_back")?;
        if list.is_null() {
            return Err("the list is null".into());
        }
        // SAFETY: the contract: the list starts with its size, and has `count` values a column.
        let list = unsafe { read_record(list).columns() };
        check_apart([depth, luma], &list)?;
        let list = copy_list(list)?;
        let (mut target, pixels) = (Target::new(list.size()), list.size().pixels()?);
        // SAFETY: the contract: each plane is null, or has a value for each of the list's pixels.
        let plane = |data: *mut f32| unsafe { slice::from_raw_parts_mut(data, pixels) };
        [target.depth, target.luma] = [depth, luma].map(|at| (!at.is_null()).then(|| plane(at)));
        Ok(renderer.rasterize(&list, target)?)
    };
    let work = |call: &mut Call| {
        let result = FloatMode::kept(|| {
            call.hosts_mode.restore();
            draw(call.services.renderer.as_deref_mut())
        });
        result.map_err(|why| Failure::Backend(format!("cannot rasterize its list: {why}")))
    };
    // SAFETY: the contract: `host` is ours.
    unsafe { serve(host, work) }
}

/// Refuses planes that share memory with each other or with the list, before any slice of them is made.
fn check_apart(planes: [*mut f32; 2], list: &trilane_api::DrawList) -> Result<(), Box<dyn Error>> {
    fn bytes<T>(start: *const T, count: usize) -> Range<usize> {
        let count = if start.is_null() { 0 } else { count };
        start.addr()..start.addr().saturating_add(count * size_of::<T>())
    }
    let overlap = |a: &Range<usize>, b: &Range<usize>| a.start.max(b.start) < a.end.min(b.end);
    let pixels = Size::new(list.width, list.height).pixels()?;
    let [depth, luma] = planes.map(|plane| bytes(plane, pixels));
    if overlap(&depth, &luma) {
        return Err("the depth and the luma overlap".into());
    }
    let floats = [list.x, list.y, list.depth, list.luma].into_iter().flatten();
    let ids = [list.object_ids, list.face_ids].map(|ids| bytes(ids.as_ptr(), ids.len()));
    let mut columns = floats.map(|column| bytes(column.as_ptr(), column.len())).chain(ids);
    if columns.any(|column| overlap(&column, &depth) || overlap(&column, &luma)) {
        return Err("a plane overlaps a column of the list".into());
    }
    Ok(())
}

/// A backend's list as the kernel's, which checks every triangle. No plane of ids is drawn from it.
fn copy_list(list: trilane_api::DrawList) -> Result<DrawList, Box<dyn Error>> {
    let quantities = [list.x, list.y, list.depth, list.luma];
    let count = quantities.as_flattened().iter().map(|column| column.len()).max().unwrap_or(0);
    if quantities.as_flattened().iter().any(|column| column.len() != count) {
        return Err("a column is null".into());
    }
    let mut copy = DrawList::new(
        Size::new(list.width, list.height),
        if list.orthographic { ProjectionKind::Orthographic } else { ProjectionKind::Perspective },
        if list.smooth { Shading::Smooth } else { Shading::Flat },
    );
    for index in 0..count {
        let [x, y, depth, luma] = quantities.map(|columns| columns.map(|column| column[index]));
        copy.push(DrawTriangle { x, y, depth, luma, object: 0, face: 0 })?;
    }
    Ok(copy)
}
