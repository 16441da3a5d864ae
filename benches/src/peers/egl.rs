//! An OpenGL 4.5 context on Mesa's llvmpipe, with no display.

use std::env;
use std::ffi::c_void;
use std::ptr::null_mut;

use anyhow::{Result, ensure};

use super::library::{self, functions};
use super::{InstructionSet, Setup};

type Handle = *mut c_void;

const PLATFORM_SURFACELESS: u32 = 0x31DD;
const OPENGL_API: u32 = 0x30A2;
/// Pairs of key and value for version 4.5 and the core profile, then `EGL_NONE`.
const CORE_4_5: [i32; 7] = [0x3098, 4, 0x30FB, 5, 0x30FD, 1, 0x3038];

functions!(Egl {
    fn eglGetPlatformDisplay(u32, Handle, Handle) -> Handle;
    fn eglInitialize(Handle, *mut i32, *mut i32) -> u32;
    fn eglBindAPI(u32) -> u32;
    fn eglCreateContext(Handle, Handle, Handle, *const i32) -> Handle;
    fn eglMakeCurrent(Handle, Handle, Handle, Handle) -> u32;
    fn eglTerminate(Handle) -> u32;
});

/// A context that is current on the thread that opened it. A process holds one at a time.
pub(super) struct Context {
    egl: Egl,
    display: Handle,
}

impl Context {
    pub(super) fn open(setup: Setup) -> Result<Self> {
        configure_mesa(setup);
        let egl = Egl::load("libEGL.so.1")?;
        let none = null_mut();
        // SAFETY: EGL checks its handles, takes null wherever it is passed here, and reads the
        // attributes up to their terminator.
        unsafe {
            let display = (egl.eglGetPlatformDisplay)(PLATFORM_SURFACELESS, none, none);
            let ready = (egl.eglInitialize)(display, null_mut(), null_mut()) != 0;
            ensure!(ready, "EGL has no surfaceless display");
            (egl.eglBindAPI)(OPENGL_API);
            let context = (egl.eglCreateContext)(display, none, none, CORE_4_5.as_ptr());
            let current =
                !context.is_null() && (egl.eglMakeCurrent)(display, none, none, context) != 0;
            ensure!(current, "EGL has no OpenGL 4.5 context");
            Ok(Self { egl, display })
        }
    }
}

impl Drop for Context {
    /// Terminating the display ends llvmpipe's threads, so the next context may have others.
    fn drop(&mut self) {
        // SAFETY: the display is initialised, and null handles release the current context.
        unsafe {
            (self.egl.eglMakeCurrent)(self.display, null_mut(), null_mut(), null_mut());
            (self.egl.eglTerminate)(self.display);
        }
    }
}

/// Mesa takes its settings from the environment alone, and its instruction set once in a process.
fn configure_mesa(Setup { threads, instructions, .. }: Setup) {
    let limit = match instructions {
        InstructionSet::Best => None,
        // This takes away AVX-512, and leaves AVX2.
        InstructionSet::Avx2 => Some("avx"),
        InstructionSet::Sse2 => Some("sse2"),
    };
    // Zero rasterizes on the calling thread. Other counts come on top of that thread.
    let workers = if threads == 1 { 0 } else { threads };
    // SAFETY: the only other threads are idle workers, which never read the environment.
    unsafe {
        env::set_var("LIBGL_ALWAYS_SOFTWARE", "1");
        env::set_var("GALLIUM_DRIVER", "llvmpipe");
        env::set_var("LP_NUM_THREADS", workers.to_string());
        if let Some(limit) = limit {
            env::set_var("GALLIUM_OVERRIDE_CPU_CAPS", limit);
        }
        if let Some(prefix) = library::prefix() {
            env::set_var("__EGL_VENDOR_LIBRARY_DIRS", prefix.join("share/glvnd/egl_vendor.d"));
        }
    }
}
