//! An opened backend, and the calls on it.

use std::borrow::Cow;
use std::ffi::{CString, c_void};
use std::ptr;

use trilane::{ProjectionKind, Shading, Size};
use trilane_api::Wants;
use trilane_api::abi::{self, Plane, record_size};

use super::float_mode::FloatMode;
use super::table::Functions;
use super::{Failure, Services, Table};
use crate::pass::Picture;
use crate::{Drawing, OptionInfo, Presentation, Request, Tolerance};

/// It is closed when dropped.
#[derive(Debug)]
pub(crate) struct Instance {
    functions: Functions,
    state: *mut c_void,
    pub(crate) target: abi::Target,
    /// The frame's normals with y down, as the ABI has them.
    normals: Vec<[f32; 3]>,
    presentation: Presentation,
}

// SAFETY: the contract lets calls on an instance come from any thread, and `&mut` keeps them apart.
unsafe impl Send for Instance {}

impl Instance {
    pub(crate) fn open(table: &Table, request: &Request, host: Services) -> Result<Self, Failure> {
        let value = |option: &OptionInfo| {
            let given = request.options.iter().rfind(|(key, _)| *key == option.key);
            c_string(given.map_or(&option.default, |(_, value)| value))
        };
        let values: Vec<_> = table.options.iter().map(value).collect();
        let options: Vec<_> = values.iter().map(|value| value.as_ptr()).collect();
        let (format, title) = (c_string(&request.format.to_lowercase()), c_string(&request.title));
        let Size { width, height } = request.size;
        let presentation = request.presentation;
        let request = abi::Request {
            size: record_size::<abi::Request>(),
            width,
            height,
            frames: request.frames(),
            fps: request.sequence.map_or(0.0, |sequence| sequence.fps),
            format: format.as_ptr(),
            title: title.as_ptr(),
            options: options.as_ptr(),
            offers: presentation.offers().0,
            reserved: 0,
        };
        let size = record_size::<abi::Target>();
        let mut target = abi::Target { size, width, height, aspect: 1.0, wants: 0 };
        let (functions, mut state, mut opened) = (table.functions, ptr::null_mut(), false);
        let result = host.call(|host| {
            // SAFETY: every record and string outlives the call.
            let status = unsafe { (functions.open)(host, &request, &mut target, &mut state) };
            opened = status == abi::OK;
            status
        });
        // One that claims success despite a failed service still has to be closed.
        let instance =
            opened.then(|| Self { functions, state, target, normals: Vec::new(), presentation });
        result.map(|()| instance.expect("a call succeeds only if the backend says so"))
    }

    pub(crate) fn draw(
        &mut self,
        index: u64,
        picture: &Picture,
        host: Services,
    ) -> Result<(), Failure> {
        let abi::Target { width, height, wants, .. } = self.target;
        let wanted = |part: Wants| Wants(wants).contains(part);
        let lend = |part: Wants, plane: Plane| if wanted(part) { plane } else { Plane::ABSENT };
        let list = lend_list(&picture.list).filter(|_| wanted(Wants::DRAW_LIST));
        let buffers = &picture.buffers;
        self.normals.clear();
        if wanted(Wants::NORMALS) {
            self.normals.extend(buffers.normals().iter().map(|&[x, y, z]| [x, 0.0 - y, z]));
        }
        let mut list_colors = Cow::from(picture.list.colors());
        if self.presentation.has_sheen() && wanted(Wants::LIST_COLORS) {
            for (color, luma) in list_colors.to_mut().iter_mut().zip(picture.list.luma()[0]) {
                *color = self.presentation.with_sheen(*color, *luma, 1.0);
            }
        }
        let frame = abi::Frame {
            size: record_size::<abi::Frame>(),
            index,
            time: picture.time,
            list: list.as_ref().map_or(ptr::null(), ptr::from_ref),
            luma: lend(Wants::LUMA, Plane::lend(buffers.luma(), width, height)),
            coverage: lend(Wants::COVERAGE, Plane::lend(buffers.coverage(), width, height)),
            depth: lend(Wants::DEPTH, Plane::lend(buffers.depth(), width, height)),
            object_ids: lend(Wants::OBJECT_IDS, Plane::lend(buffers.object_ids(), width, height)),
            face_ids: lend(Wants::FACE_IDS, Plane::lend(buffers.face_ids(), width, height)),
            intrinsics: picture.intrinsics,
            normals: Plane::lend(&self.normals, width, height),
            rgba: lend(Wants::RGBA, Plane::lend(buffers.rgba(), width, height)),
            list_colors: lend(
                Wants::DRAW_LIST | Wants::LIST_COLORS,
                Plane::lend(&list_colors[..], list_colors.len() as u32, 1),
            ),
        };
        // SAFETY: the instance is open, and the frame's memory is borrowed for the whole call.
        host.call(|host| unsafe { (self.functions.draw)(self.state, host, &frame) })
    }

    pub(crate) fn finish(&mut self, host: Services) -> Result<(), Failure> {
        let Some(finish) = self.functions.finish else { return Ok(()) };
        // SAFETY: the instance is open.
        host.call(|host| unsafe { finish(self.state, host) })
    }

    pub(crate) fn hand_back(&mut self, host: Services) -> Result<Option<Drawing>, Failure> {
        let Some(hand_back) = self.functions.hand_back else { return Ok(None) };
        let mut answer = abi::Drawing {
            size: record_size::<abi::Drawing>(),
            luma: Plane::ABSENT,
            depth: Plane::ABSENT,
            tolerance: Tolerance::default(),
            rgba: Plane::ABSENT,
        };
        // SAFETY: the instance is open, and the record outlives the call.
        host.call(|host| unsafe { hand_back(self.state, host, &mut answer) })?;

        let size = Size::new(self.target.width, self.target.height);
        let tolerance @ Tolerance { luma, depth, outliers } = answer.tolerance;
        if ![luma, depth, outliers].iter().all(|share| (0.0..=1.0).contains(share)) {
            return Err(refuse("a tolerance that is not from 0 to 1".to_owned()));
        }
        // SAFETY: the contract: a plane lasts until the next call on the instance.
        let (luma, depth, rgba) = unsafe {
            (
                copy(answer.luma, size, "floats")?,
                copy(answer.depth, size, "floats")?,
                copy(answer.rgba, size, "colours")?,
            )
        };
        let has_picture = luma.is_some() || rgba.is_some();
        Ok(has_picture.then(|| Drawing {
            size,
            luma: luma.unwrap_or_default(),
            rgba,
            depth,
            tolerance,
        }))
    }
}

fn refuse(what: String) -> Failure {
    Failure::Backend(format!("it handed back {what}"))
}

/// The samples of a plane that was handed back, unless it is absent. `kind` names a `T`.
///
/// # Safety
/// As for [`Plane::samples`].
unsafe fn copy<T: abi::Sample + Copy>(
    plane: Plane,
    size: Size,
    kind: &str,
) -> Result<Option<Vec<T>>, Failure> {
    match Size::new(plane.width, plane.height) {
        _ if plane.data.is_null() => Ok(None),
        _ if plane.format != T::FORMAT => Err(refuse(format!("a plane that is not of {kind}"))),
        // SAFETY: the caller's promise.
        given if given == size => Ok(Some(unsafe { plane.samples() }.to_vec())),
        given => Err(refuse(format!("a plane of {given}, not of {size}"))),
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: the instance is open, and this is the last call on it.
        FloatMode::kept(|| unsafe { (self.functions.close)(self.state) });
    }
}

/// C cannot hold a zero byte, so it becomes the replacement character.
fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

fn lend_list(list: &trilane::DrawList) -> Option<abi::DrawList> {
    abi::DrawList::lend(&trilane_api::DrawList {
        width: list.size().width,
        height: list.size().height,
        orthographic: list.kind() == ProjectionKind::Orthographic,
        smooth: list.shading() == Shading::Smooth,
        x: list.x(),
        y: list.y(),
        depth: list.depth(),
        luma: list.luma(),
        object_ids: list.object_ids(),
        face_ids: list.face_ids(),
    })
}
