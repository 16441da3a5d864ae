//! The host's services, made safe.

use std::ffi::CString;
use std::marker::PhantomData;
use std::{io, ptr};

use crate::{DrawList, Result, abi};

/// The host, for the length of one call. It is the output: write to it.
#[derive(Debug)]
pub struct Host<'a> {
    /// The host's own record, which each service takes back.
    record: *const abi::Host,
    /// As much of it as this version knows.
    services: abi::Host,
    call: PhantomData<&'a abi::Host>,
}

impl Host<'_> {
    /// # Safety
    /// `host` must be the pointer that the current call was given.
    pub(crate) unsafe fn new(host: *const abi::Host) -> Self {
        // SAFETY: the host's record lasts until the call returns.
        Self { record: host, services: unsafe { abi::read_record(host) }, call: PhantomData }
    }

    /// Rasterizes any list into planes of its size. Only in `draw` and `hand_back`.
    pub fn rasterize(
        &mut self,
        list: &DrawList,
        depth: Option<&mut [f32]>,
        luma: Option<&mut [f32]>,
    ) -> Result<()> {
        let samples = u64::from(list.width) * u64::from(list.height);
        let pointer = |plane: Option<&mut [f32]>| match plane {
            None => Ok(ptr::null_mut()),
            Some(plane) if plane.len() as u64 == samples => Ok(plane.as_mut_ptr()),
            Some(_) => Err("a plane to rasterize into is not of the list's size"),
        };
        let (depth, luma) = (pointer(depth)?, pointer(luma)?);
        let list = abi::DrawList::lend(list).ok_or("the list's columns differ in length")?;
        let rasterize = self.services.rasterize.ok_or("this host cannot rasterize")?;
        // SAFETY: every column and plane has the length that the record states.
        Ok(outcome(unsafe { rasterize(self.record, &list, depth, luma) })?)
    }

    pub(crate) fn fail(&mut self, message: &str) -> i32 {
        let message = CString::new(message.replace('\0', " ")).unwrap_or_default();
        let Some(fail) = self.services.fail else { return abi::FAILED };
        // SAFETY: the string outlives the call.
        unsafe { fail(self.record, message.as_ptr()) }
    }
}

impl io::Write for Host<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let write = self.services.write.ok_or(io::ErrorKind::Unsupported)?;
        // SAFETY: pointer and length come from one slice.
        outcome(unsafe { write(self.record, bytes.as_ptr().cast(), bytes.len()) })?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The host remembers the real cause and reports that, so this error is only a signal.
fn outcome(status: i32) -> io::Result<()> {
    if status == abi::OK { Ok(()) } else { Err(io::Error::other("the host refused")) }
}
