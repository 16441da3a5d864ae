//! From the [`Backend`] trait to the C table.
//!
//! Each function here relies on the host keeping the header's contract: its records are valid for
//! the call, `instance` came from `open` and is not closed, and calls on it do not overlap.

use std::any::Any;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{Backend, Drawing, Frame, Host, Request, Result, Sequence, Target, abi};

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
    }
}

struct Instance<B> {
    backend: B,
    target: Target,
    /// Kept because the host reads it after `hand_back` has returned.
    drawing: Option<Drawing>,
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
unsafe fn read_request<B: Backend>(raw: &abi::Request) -> Request {
    // SAFETY: there is one value per declared option, and every string ends in a zero.
    unsafe {
        let options = B::OPTIONS.iter().zip(abi::array(raw.options, B::OPTIONS.len()));
        Request {
            width: raw.width,
            height: raw.height,
            sequence: (raw.fps > 0.0).then_some(Sequence { frames: raw.frames, fps: raw.fps }),
            format: abi::string(raw.format),
            title: abi::string(raw.title),
            options: options
                .map(|(setting, &value)| (abi::string(setting.0.key), abi::string(value)))
                .collect(),
        }
    }
}

/// # Safety
/// `raw` must be valid as the header describes.
unsafe fn read_frame(raw: &abi::Frame) -> Frame<'_> {
    // SAFETY: the list and the planes last as long as the record that points to them.
    unsafe {
        Frame {
            index: raw.index,
            time: raw.time,
            list: raw.list.as_ref().map(|list| list.columns()).unwrap_or_default(),
            luma: raw.luma.samples(),
            coverage: raw.coverage.samples(),
            depth: raw.depth.samples(),
            object_ids: raw.object_ids.samples(),
            face_ids: raw.face_ids.samples(),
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
    let (host, request, answer, instance) =
        unsafe { (Host::new(host), read_request::<B>(&*request), &mut *answer, &mut *instance) };
    guard(host, |host| {
        let (backend, target) = B::open(&request, host)?;
        (answer.width, answer.height) = (target.width, target.height);
        (answer.aspect, answer.wants) = (target.aspect, target.wants.0);
        *instance = Box::into_raw(Box::new(Instance { backend, target, drawing: None })).cast();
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
        unsafe { (&mut *instance.cast::<Instance<B>>(), Host::new(host), read_frame(&*frame)) };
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
    let (instance, host, answer) =
        unsafe { (&mut *instance.cast::<Instance<B>>(), Host::new(host), &mut *answer) };
    guard(host, |host| {
        instance.drawing = instance.backend.hand_back(host)?;
        let Some(drawing) = &instance.drawing else { return Ok(()) };
        let lend = |samples: &[f32]| {
            let plane = abi::Plane::lend(samples, instance.target.width, instance.target.height);
            let fits = !plane.data.is_null();
            fits.then_some(plane).ok_or("handed back a plane that is not of its target's size")
        };
        answer.luma = lend(&drawing.luma)?;
        answer.depth = drawing.depth.as_deref().map_or(Ok(abi::Plane::ABSENT), lend)?;
        answer.tolerance = drawing.tolerance;
        Ok(())
    })
}
