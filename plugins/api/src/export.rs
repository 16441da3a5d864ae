//! From the [`Backend`] trait to the C table.
//!
//! Each function here relies on the host keeping the header's contract: its records are valid for
//! the call, `instance` came from `open` and is not closed, and calls on it do not overlap. The host
//! may be older or newer than this crate, so its records are only ever copied, by their stated size.

use std::any::Any;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::abi::{self, change_record, read_record};
use crate::{
    Backend, ColorDrawing, Drawing, Frame, Host, Intrinsics, Request, Result, Sequence, Target,
    Wants,
};

/// Makes this `cdylib` crate a loadable library of the given [`Backend`].
#[macro_export]
macro_rules! export_backend {
    ($backend:ty) => {
        const _: () = {
            #[unsafe(export_name = "trilane_backend")]
            static TABLE: $crate::abi::Backend = $crate::table::<$backend>();
        };
    };
}

/// The C table of a backend, which is how a host sees it whether loaded or linked in.
pub const fn table<B: Backend>() -> abi::Backend {
    abi::Backend {
        size: abi::record_size::<abi::Backend>(),
        abi_version: abi::ABI_VERSION,
        name: B::NAME.as_ptr(),
        description: B::DESCRIPTION.as_ptr(),
        extensions: B::EXTENSIONS.as_ptr(),
        options: B::OPTIONS.as_ptr().cast(),
        option_count: B::OPTIONS.len(),
        default_width: B::DEFAULT_SIZE.0,
        default_height: B::DEFAULT_SIZE.1,
        open: Some(open::<B>),
        close: Some(close::<B>),
        draw: Some(draw::<B>),
        finish: Some(finish::<B>),
        hand_back: Some(hand_back::<B>),
        traits: B::TRAITS.0,
        reserved: 0,
    }
}

struct Instance<B> {
    backend: B,
    target: Target,
    /// Kept because the host reads it after `hand_back` has returned.
    drawing: Option<Drawing>,
    /// Likewise.
    colors: Option<ColorDrawing>,
}

/// Runs `work`, and turns its error or panic into the host's.
fn guard(mut host: Host, work: impl FnOnce(&mut Host) -> Result<()>) -> i32 {
    match catch_unwind(AssertUnwindSafe(|| work(&mut host))) {
        Ok(Ok(())) => abi::OK,
        Ok(Err(error)) => host.fail(&error.to_string()),
        Err(panic) => host.fail(&format!("panicked: {}", panic_message(&*panic))),
    }
}

fn panic_message(panic: &dyn Any) -> &str {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message")
}

/// # Safety
/// `raw` must be a request for `B`, valid as the header describes.
unsafe fn read_request<B: Backend>(raw: *const abi::Request) -> Request {
    // SAFETY: there is one value per declared option, and every string ends in a zero.
    unsafe {
        let raw = read_record(raw);
        let options = B::OPTIONS.iter().zip(abi::array(raw.options, B::OPTIONS.len()));
        Request {
            width: raw.width,
            height: raw.height,
            sequence: (raw.fps > 0.0).then_some(Sequence { frames: raw.frames, fps: raw.fps }),
            format: abi::string(raw.format),
            title: abi::string(raw.title),
            // The first hosts' requests do not say.
            offers: Wants(raw.offers & Wants::KNOWN.0) | Wants::ALL,
            options: options
                .map(|(setting, &value)| (abi::string(setting.0.key), abi::string(value)))
                .collect(),
        }
    }
}

/// # Safety
/// `raw` must be valid as the header describes, for all of `'a`.
unsafe fn read_frame<'a>(raw: *const abi::Frame) -> Frame<'a> {
    // SAFETY: the list and the planes last as long as the record that points to them.
    unsafe {
        let raw = read_record(raw);
        let abi::Intrinsics { fx, fy, cx, cy, orthographic, distorted } = raw.intrinsics;
        let (orthographic, distorted) = (orthographic != 0, distorted != 0);
        let list = (!raw.list.is_null()).then(|| read_record(raw.list).columns());
        Frame {
            index: raw.index,
            time: raw.time,
            list: list.unwrap_or_default(),
            luma: raw.luma.samples(),
            coverage: raw.coverage.samples(),
            depth: raw.depth.samples(),
            object_ids: raw.object_ids.samples(),
            face_ids: raw.face_ids.samples(),
            intrinsics: (fx != 0.0).then_some(Intrinsics {
                fx,
                fy,
                cx,
                cy,
                orthographic,
                distorted,
            }),
            normals: raw.normals.samples(),
            rgba: raw.rgba.samples(),
            list_colors: raw.list_colors.samples(),
        }
    }
}

unsafe extern "C" fn open<B: Backend>(
    host: *const abi::Host,
    request: *const abi::Request,
    answer: *mut abi::Target,
    instance: *mut *mut c_void,
) -> i32 {
    // SAFETY: the host's contract.
    let (host, request, instance) =
        unsafe { (Host::new(host), read_request::<B>(request), &mut *instance) };
    guard(host, |host| {
        let (backend, target) = B::open(&request, host)?;
        if !request.offers.contains(target.wants) {
            return Err("it wants a part of the frame that this host does not have".into());
        }
        let fill = |answer: &mut abi::Target| {
            (answer.width, answer.height) = (target.width, target.height);
            (answer.aspect, answer.wants) = (target.aspect, target.wants.0);
        };
        // SAFETY: the host's contract.
        unsafe { change_record(answer, fill) };
        *instance =
            Box::into_raw(Box::new(Instance { backend, target, drawing: None, colors: None }))
                .cast();
        Ok(())
    })
}

unsafe extern "C" fn close<B: Backend>(instance: *mut c_void) {
    // SAFETY: the host's contract; this is the last call on the instance.
    let instance = unsafe { Box::from_raw(instance.cast::<Instance<B>>()) };
    // There is nobody left to tell of a panic, but it must stop here.
    let _ = catch_unwind(AssertUnwindSafe(|| drop(instance)));
}

unsafe extern "C" fn draw<B: Backend>(
    instance: *mut c_void,
    host: *const abi::Host,
    frame: *const abi::Frame,
) -> i32 {
    // SAFETY: the host's contract.
    let (instance, host, frame) =
        unsafe { (&mut *instance.cast::<Instance<B>>(), Host::new(host), read_frame(frame)) };
    guard(host, |host| instance.backend.draw(&frame, host))
}

unsafe extern "C" fn finish<B: Backend>(instance: *mut c_void, host: *const abi::Host) -> i32 {
    // SAFETY: the host's contract.
    let (instance, host) = unsafe { (&mut *instance.cast::<Instance<B>>(), Host::new(host)) };
    guard(host, |host| instance.backend.finish(host))
}

unsafe extern "C" fn hand_back<B: Backend>(
    instance: *mut c_void,
    host: *const abi::Host,
    answer: *mut abi::Drawing,
) -> i32 {
    // SAFETY: the host's contract.
    let (instance, host) = unsafe { (&mut *instance.cast::<Instance<B>>(), Host::new(host)) };
    guard(host, |host| {
        instance.colors = instance.backend.hand_back_color(host)?;
        if let Some(drawing) = &instance.colors {
            let rgba = lend(&drawing.rgba, instance.target)?;
            let fill = |answer: &mut abi::Drawing| {
                (answer.rgba, answer.tolerance) = (rgba, drawing.tolerance);
            };
            // SAFETY: the host's contract.
            unsafe { change_record(answer, fill) };
            return Ok(());
        }
        instance.drawing = instance.backend.hand_back(host)?;
        let Some(drawing) = &instance.drawing else { return Ok(()) };
        let lend = |samples: &[f32]| lend(samples, instance.target);
        let luma = lend(&drawing.luma)?;
        let depth = drawing.depth.as_deref().map_or(Ok(abi::Plane::ABSENT), lend)?;
        let fill = |answer: &mut abi::Drawing| {
            (answer.luma, answer.depth, answer.tolerance) = (luma, depth, drawing.tolerance);
        };
        // SAFETY: the host's contract.
        unsafe { change_record(answer, fill) };
        Ok(())
    })
}

fn lend<T: abi::Sample>(samples: &[T], target: Target) -> Result<abi::Plane> {
    let plane = abi::Plane::lend(samples, target.width, target.height);
    let fits = !plane.data.is_null();
    Ok(fits.then_some(plane).ok_or("handed back a plane that is not of its target's size")?)
}
