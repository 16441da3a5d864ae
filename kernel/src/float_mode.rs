//! Keeps a caller's floating-point mode from changing any byte.
//!
//! A thread's mode says how to round, and whether to flush tiny numbers to zero. Rust assumes the
//! default, but a program that hosts us may not have it: a library built with `-ffast-math` turns
//! flushing on as it loads, and so can PyTorch.

#![allow(unsafe_code, reason = "the mode is a register that only assembly reaches")]

use std::hint::black_box;

/// Calls `work` with rounding to nearest, subnormal numbers and no traps, and then gives the
/// thread its own mode back, even if `work` changed it or panicked.
///
/// Preparing a mesh, aiming a camera and rendering do this themselves. It is for arithmetic of your
/// own, or glam's, that feeds them, in a program whose mode you do not control.
pub fn with_default_float_mode<R>(work: impl FnOnce() -> R) -> R {
    struct Restore(register::Mode);
    impl Drop for Restore {
        fn drop(&mut self) {
            set(self.0);
        }
    }
    let _restore = Restore(register::read());
    set(register::DEFAULT);
    // The compiler would otherwise be free to move arithmetic across the changes of mode.
    black_box(black_box(work)())
}

/// Writing the register stalls the core, and is seldom needed.
fn set(mode: register::Mode) {
    if register::read() != mode {
        register::write(mode);
    }
}

#[cfg(target_arch = "x86_64")]
mod register {
    use std::arch::asm;

    /// MXCSR, without the six bits that record exceptions.
    pub(super) type Mode = u32;
    pub(super) const DEFAULT: Mode = 0x1f80;

    pub(super) fn read() -> Mode {
        let mut mode: Mode = 0;
        // SAFETY: it writes four bytes to `mode`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut mode, options(nostack, preserves_flags)) };
        mode & !0x3f
    }

    pub(super) fn write(mode: Mode) {
        // SAFETY: the mode is the default, or the one that the thread came with.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const mode, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod register {
    use std::arch::asm;

    /// FPCR.
    pub(super) type Mode = u64;
    pub(super) const DEFAULT: Mode = 0;

    pub(super) fn read() -> Mode {
        let mode;
        // SAFETY: it only reads the register.
        unsafe { asm!("mrs {}, fpcr", out(reg) mode, options(nostack, preserves_flags)) };
        mode
    }

    pub(super) fn write(mode: Mode) {
        // SAFETY: the mode is the default, or the one that the thread came with.
        unsafe { asm!("msr fpcr, {}", in(reg) mode, options(nostack, preserves_flags)) };
    }
}

/// Elsewhere the mode is left alone. WebAssembly has none.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod register {
    pub(super) type Mode = u8;
    pub(super) const DEFAULT: Mode = 0;

    pub(super) fn read() -> Mode {
        DEFAULT
    }

    pub(super) fn write(_: Mode) {}
}

#[cfg(all(test, any(target_arch = "x86_64", target_arch = "aarch64")))]
mod tests {
    use std::hint::black_box;

    use glam::{DVec2, DVec3};

    use super::register::{DEFAULT, Mode, read, write};
    use crate::film::Film;
    use crate::lens::{Lens, Sensor};
    use crate::time::{Timeline, Track};
    use crate::*;

    /// Rounding up, down and towards zero, and flushing to zero.
    const MODES: [Mode; 4] = if cfg!(target_arch = "x86_64") {
        [0x4000, 0x2000, 0x6000, 0x8040]
    } else {
        [1 << 22, 2 << 22, 3 << 22, 1 << 24]
    };

    fn frame(engine: Engine) -> Result<Buffers> {
        // At this size the lengths of edges are subnormal when they are squared.
        let mut scene = Scene::new([Object::new(primitives::torus(2e-20, 7e-21, 24, 12)?)]);
        (scene.shading, scene.shadows) = (Shading::Smooth, Shadows::Pixel);
        scene.shadow_map_size = Some(64);
        let projection = Projection::Perspective { fov_y: 1.0 };
        let camera = Camera::look_at_rh([1e-20, 4e-20, 5e-20], DVec3::ZERO, DVec3::Y, projection)?;

        let mut buffers = Buffers::new(Size::new(300, 260), Outputs::ALL)?;
        let film = Film::default().with_supersample(2);
        let shot = |_| Ok::<_, Error>((&scene, camera));
        Renderer::with(engine, 3)?.develop(&film, shot, 0.0, &mut buffers)?;
        Ok(buffers)
    }

    /// What goes into frames, in as many digits as it has.
    fn settings() -> Result<String> {
        let [third, tenth] = black_box([const { 1.0 / 3.0 }, 0.1]);
        let lens = Lens::new(third, Sensor::APS_C)?.dolly_zoom(tenth, 7.0)?;
        let pose = transforms::euler(third, tenth, 1.0);
        let camera = Camera::new(pose, lens.projection()).with_pixel_aspect(third);
        let (size, timeline) = (Size::new(70, 30), Timeline::new(third, 70.0)?);
        let track = Track::new([(0.0, tenth), (third, 1.0)])?;
        let values = Vec::from_iter(timeline.times().map(|time| track.sample(time)));
        let point = camera.projector(size).unproject(DVec2::splat(third), tenth);
        let shear = transforms::shear(DVec3::splat(third), DVec3::splat(tenth));
        Ok(format!("{:?}", (camera, camera.intrinsics(size), values, point, shear)))
    }

    #[test]
    fn a_callers_mode_changes_no_camera_pose_or_time() {
        let expected = settings().unwrap();
        for mode in MODES {
            write(DEFAULT | mode);
            let found = settings();
            write(DEFAULT);
            assert_eq!(found.unwrap(), expected, "in mode {mode:#x}");
        }
    }

    #[test]
    fn a_callers_mode_changes_no_byte_and_is_given_back() {
        let expected = frame(Engine::Scalar).unwrap();
        assert!(expected.mask().contains(&1));
        for (engine, mode) in Engine::available().flat_map(|it| MODES.map(|mode| (it, mode))) {
            write(DEFAULT | mode);
            let (found, after) = (frame(engine), read());
            write(DEFAULT);
            assert_eq!(after, DEFAULT | mode);
            assert_eq!(found.unwrap().matches(&expected), Ok(()), "{engine} in mode {mode:#x}");
        }
    }
}
