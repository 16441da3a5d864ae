//! The records of `include/trilane.h`, under the same names less the prefix.
//!
//! The header is the contract and documents every field. A test holds the two layouts together.
//! Only hosts need this module.
#![expect(missing_docs, reason = "the header documents each item, once")]

use std::ffi::{CStr, c_char, c_void};
use std::mem::MaybeUninit;
use std::ptr;

pub use crate::Tolerance;

pub const ABI_VERSION: u32 = 1;
/// The name of the one symbol that a backend's library exports.
pub const SYMBOL: &str = "trilane_backend";

pub const OK: i32 = 0;
pub const FAILED: i32 = 1;

pub const FORMAT_F32: u32 = 1;
pub const FORMAT_U32: u32 = 2;
pub const FORMAT_F32X3: u32 = 3;
pub const FORMAT_U8X4: u32 = 4;

/// The value of a record's `size` field.
pub const fn record_size<T>() -> u32 {
    size_of::<T>() as u32
}

/// How much of a record both sides know. Rounding down leaves no pointer half copied.
///
/// # Safety
/// `record` must point to a `u32`.
unsafe fn shared_size<T>(record: *const T) -> usize {
    // SAFETY: the caller's promise.
    let stated = unsafe { record.cast::<u32>().read() } as usize;
    stated.min(size_of::<T>()) / align_of::<T>() * align_of::<T>()
}

/// Copies a record from the other side, taking the fields that it lacks as zero. It may be shorter
/// than a `T`, so a reference to it must never be made.
///
/// # Safety
/// `record` must point to as many bytes as its first `u32` says, and all zeros must be a `T`.
pub unsafe fn read_record<T>(record: *const T) -> T {
    let mut copy = MaybeUninit::<T>::zeroed();
    // SAFETY: the caller's promises.
    unsafe {
        record.cast::<u8>().copy_to_nonoverlapping(copy.as_mut_ptr().cast(), shared_size(record));
        copy.assume_init()
    }
}

/// Changes the fields of the other side's record that both sides know, and no other byte.
///
/// # Safety
/// As for [`read_record`], and the bytes must be writable.
pub(crate) unsafe fn change_record<T>(record: *mut T, change: impl FnOnce(&mut T)) {
    // SAFETY: the caller's promises.
    unsafe {
        let mut copy = read_record(record);
        change(&mut copy);
        record.cast::<u8>().copy_from_nonoverlapping((&raw const copy).cast(), shared_size(record));
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Plane {
    pub format: u32,
    pub width: u32,
    pub height: u32,
    pub data: *const c_void,
}

impl Plane {
    pub const ABSENT: Self = Self { format: 0, width: 0, height: 0, data: ptr::null() };

    /// Points at `samples`, or is absent unless there are `width * height` of them.
    pub fn lend<T: Sample>(samples: &[T], width: u32, height: u32) -> Self {
        if samples.len() as u64 != u64::from(width) * u64::from(height) {
            return Self::ABSENT;
        }
        Self { format: T::FORMAT, width, height, data: samples.as_ptr().cast() }
    }

    /// The samples, or none if the plane is absent or of another format.
    ///
    /// # Safety
    /// `data` must be null, or point to what the other fields describe for all of `'a`.
    pub unsafe fn samples<'a, T: Sample>(&self) -> &'a [T] {
        let count = self.width as usize * self.height as usize;
        // SAFETY: the format says that the samples are `T`s, and the caller vouches for the rest.
        unsafe { array(self.data.cast(), if self.format == T::FORMAT { count } else { 0 }) }
    }
}

/// A type that planes are made of.
pub trait Sample: sealed::Sealed {
    const FORMAT: u32;
}

impl Sample for f32 {
    const FORMAT: u32 = FORMAT_F32;
}

impl Sample for u32 {
    const FORMAT: u32 = FORMAT_U32;
}

impl Sample for [f32; 3] {
    const FORMAT: u32 = FORMAT_F32X3;
}

impl Sample for [u8; 4] {
    const FORMAT: u32 = FORMAT_U8X4;
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for f32 {}
    impl Sealed for u32 {}
    impl Sealed for [f32; 3] {}
    impl Sealed for [u8; 4] {}
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct DrawList {
    pub size: u32,
    pub width: u32,
    pub height: u32,
    pub orthographic: u32,
    pub smooth: u32,
    pub count: usize,
    pub x: [*const f32; 3],
    pub y: [*const f32; 3],
    pub depth: [*const f32; 3],
    pub luma: [*const f32; 3],
    pub object_ids: *const u32,
    pub face_ids: *const u32,
}

impl DrawList {
    /// Points at the columns of `list`, or is `None` if their lengths differ.
    pub fn lend(list: &crate::DrawList<'_>) -> Option<Self> {
        let count = list.len();
        let ids = |ids: &[u32]| match ids.len() {
            0 => Some(ptr::null()),
            length => (length == count).then_some(ids.as_ptr()),
        };
        let corners = |columns: [&[f32]; 3]| {
            columns.iter().all(|column| column.len() == count).then(|| columns.map(<[f32]>::as_ptr))
        };
        Some(Self {
            size: record_size::<Self>(),
            width: list.width,
            height: list.height,
            orthographic: list.orthographic.into(),
            smooth: list.smooth.into(),
            count,
            x: corners(list.x)?,
            y: corners(list.y)?,
            depth: corners(list.depth)?,
            luma: corners(list.luma)?,
            object_ids: ids(list.object_ids)?,
            face_ids: ids(list.face_ids)?,
        })
    }

    /// The columns as slices. A null column is empty.
    ///
    /// # Safety
    /// Each column must be null, or point to `count` values for all of `'a`.
    pub unsafe fn columns<'a>(&self) -> crate::DrawList<'a> {
        // SAFETY: the caller vouches for every column.
        unsafe {
            let corners = |columns: [*const f32; 3]| columns.map(|data| array(data, self.count));
            crate::DrawList {
                width: self.width,
                height: self.height,
                orthographic: self.orthographic != 0,
                smooth: self.smooth != 0,
                x: corners(self.x),
                y: corners(self.y),
                depth: corners(self.depth),
                luma: corners(self.luma),
                object_ids: array(self.object_ids, self.count),
                face_ids: array(self.face_ids, self.count),
            }
        }
    }
}

pub type Write = unsafe extern "C" fn(*const Host, *const c_void, usize) -> i32;
pub type Fail = unsafe extern "C" fn(*const Host, *const c_char) -> i32;
pub type Rasterize = unsafe extern "C" fn(*const Host, *const DrawList, *mut f32, *mut f32) -> i32;

#[repr(C)]
#[derive(Debug)]
pub struct Host {
    pub size: u32,
    pub context: *mut c_void,
    pub write: Option<Write>,
    pub fail: Option<Fail>,
    pub rasterize: Option<Rasterize>,
}

#[repr(C)]
#[derive(Debug)]
pub struct Request {
    pub size: u32,
    pub width: u32,
    pub height: u32,
    pub frames: u64,
    pub fps: f64,
    pub format: *const c_char,
    pub title: *const c_char,
    pub options: *const *const c_char,
    pub offers: u32,
    pub reserved: u32,
}

#[repr(C)]
#[derive(Debug)]
pub struct Target {
    pub size: u32,
    pub width: u32,
    pub height: u32,
    pub aspect: f32,
    pub wants: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Intrinsics {
    pub fx: f64,
    pub fy: f64,
    pub cx: f64,
    pub cy: f64,
    pub orthographic: u32,
    pub distorted: u32,
}

#[repr(C)]
#[derive(Debug)]
pub struct Frame {
    pub size: u32,
    pub index: u64,
    pub time: f64,
    pub list: *const DrawList,
    pub luma: Plane,
    pub coverage: Plane,
    pub depth: Plane,
    pub object_ids: Plane,
    pub face_ids: Plane,
    pub intrinsics: Intrinsics,
    pub normals: Plane,
    pub rgba: Plane,
    pub list_colors: Plane,
}

#[repr(C)]
#[derive(Debug)]
pub struct Drawing {
    pub size: u32,
    pub luma: Plane,
    pub depth: Plane,
    pub tolerance: Tolerance,
    pub rgba: Plane,
}

/// `TrilaneOption`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    pub key: *const c_char,
    pub default_value: *const c_char,
    pub help: *const c_char,
}

pub type Open =
    unsafe extern "C" fn(*const Host, *const Request, *mut Target, *mut *mut c_void) -> i32;
pub type Close = unsafe extern "C" fn(*mut c_void);
pub type Draw = unsafe extern "C" fn(*mut c_void, *const Host, *const Frame) -> i32;
pub type Finish = unsafe extern "C" fn(*mut c_void, *const Host) -> i32;
pub type HandBack = unsafe extern "C" fn(*mut c_void, *const Host, *mut Drawing) -> i32;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Backend {
    pub size: u32,
    pub abi_version: u32,
    pub name: *const c_char,
    pub description: *const c_char,
    pub extensions: *const c_char,
    pub options: *const Setting,
    pub option_count: usize,
    pub default_width: u32,
    pub default_height: u32,
    pub open: Option<Open>,
    pub close: Option<Close>,
    pub draw: Option<Draw>,
    pub finish: Option<Finish>,
    pub hand_back: Option<HandBack>,
    pub traits: u32,
    pub reserved: u32,
}

// SAFETY: a table only points to constants, and reading through its pointers is itself unsafe.
unsafe impl Sync for Backend {}

/// A C array as a slice, which is empty if `data` is null.
///
/// # Safety
/// `data` must be null, or point to `count` values that stay unchanged for all of `'a`.
pub unsafe fn array<'a, T>(data: *const T, count: usize) -> &'a [T] {
    if data.is_null() || count == 0 {
        return &[];
    }
    // SAFETY: the caller's promise, for a pointer that is not null.
    unsafe { std::slice::from_raw_parts(data, count) }
}

/// A copy of a C string, which is empty if `text` is null.
///
/// # Safety
/// `text` must be null, or point to bytes that end in a zero.
pub unsafe fn string(text: *const c_char) -> String {
    if text.is_null() {
        return String::new();
    }
    // SAFETY: the caller's promise, for a pointer that is not null.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}
