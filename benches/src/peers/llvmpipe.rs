//! Mesa's llvmpipe, set up in its favour.
//!
//! Indexed geometry is uploaded once and drawn by one call. Colour is one flat varying into `R8`,
//! made from the vertex's number, which spares it normals and lighting. Depth is reversed into
//! 32-bit floats. A frame ends at `glFinish`, and nothing is read back while it is timed.

pub(super) mod color;

use std::ffi::{CStr, c_char, c_void};
use std::ptr::null;

use anyhow::{Result, ensure};
use trilane::glam::{DMat4, DVec4};
use trilane::{EMPTY_DEPTH, Size};

use super::egl::Context;
use super::library::functions;
use super::{Eye, Peer, Setup, World};

const TRIANGLES: u32 = 0x0004;
const GREATER: u32 = 0x0204;
const CW: u32 = 0x0900;
const CCW: u32 = 0x0901;
const CULL_FACE: u32 = 0x0B44;
const DEPTH_TEST: u32 = 0x0B71;
const UNSIGNED_INT: u32 = 0x1405;
const FLOAT: u32 = 0x1406;
const DEPTH_COMPONENT: u32 = 0x1902;
const RENDERER: u32 = 0x1F01;
const VERSION: u32 = 0x1F02;
const COLOR_AND_DEPTH_BITS: u32 = 0x4100;
const R8: u32 = 0x8229;
const R32F: u32 = 0x822E;
const ARRAY_BUFFER: u32 = 0x8892;
const ELEMENT_ARRAY_BUFFER: u32 = 0x8893;
const STATIC_DRAW: u32 = 0x88E4;
const FRAGMENT_SHADER: u32 = 0x8B30;
const VERTEX_SHADER: u32 = 0x8B31;
const UPPER_LEFT: u32 = 0x8CA2;
const DEPTH_COMPONENT32F: u32 = 0x8CAC;
const COLOR_ATTACHMENT0: u32 = 0x8CE0;
const DEPTH_ATTACHMENT: u32 = 0x8D00;
const FRAMEBUFFER: u32 = 0x8D40;
const RENDERBUFFER: u32 = 0x8D41;
const ZERO_TO_ONE: u32 = 0x935F;

const VERTEX_SOURCE: &CStr = c"#version 450
    layout(location = 0) in vec3 position;
    layout(location = 0) uniform mat4 to_clip;
    flat out float shade;
    void main() {
        gl_Position = to_clip * vec4(position, 1.0);
        shade = float(gl_VertexID & 255) / 255.0;
    }";
const FRAGMENT_SOURCE: &CStr = c"#version 450
    flat in float shade;
    out float colour;
    void main() { colour = shade; }";

functions!(Gl {
    fn glAttachShader(u32, u32);
    fn glBindBuffer(u32, u32);
    fn glBindFramebuffer(u32, u32);
    fn glBindVertexArray(u32);
    fn glBufferData(u32, isize, *const c_void, u32);
    fn glBufferSubData(u32, isize, isize, *const c_void);
    fn glClear(u32);
    fn glClearDepth(f64);
    fn glClipControl(u32, u32);
    fn glCompileShader(u32);
    fn glCreateBuffers(i32, *mut u32);
    fn glCreateFramebuffers(i32, *mut u32);
    fn glCreateProgram() -> u32;
    fn glCreateRenderbuffers(i32, *mut u32);
    fn glCreateShader(u32) -> u32;
    fn glCreateVertexArrays(i32, *mut u32);
    fn glDepthFunc(u32);
    fn glDrawElements(u32, i32, u32, *const c_void);
    fn glEnable(u32);
    fn glEnableVertexAttribArray(u32);
    fn glFinish();
    fn glFramebufferRenderbuffer(u32, u32, u32, u32);
    fn glFrontFace(u32);
    fn glGetError() -> u32;
    fn glGetString(u32) -> *const c_char;
    fn glLinkProgram(u32);
    fn glNamedRenderbufferStorage(u32, u32, i32, i32);
    fn glReadPixels(i32, i32, i32, i32, u32, u32, *mut c_void);
    fn glShaderSource(u32, i32, *const *const c_char, *const i32);
    fn glUniformMatrix4fv(i32, i32, u8, *const f32);
    fn glUseProgram(u32);
    fn glVertexAttribPointer(u32, i32, u32, u8, i32, *const c_void);
    fn glViewport(i32, i32, i32, i32);
});

pub(super) struct Llvmpipe {
    gl: Gl,
    size: Size,
    index_count: i32,
    near: f32,
    _context: Context,
}

impl Llvmpipe {
    pub(super) fn open(setup: Setup) -> Result<Self> {
        let context = Context::open(setup)?;
        let gl = Gl::load("libOpenGL.so.0")?;
        let peer = Self { gl, size: setup.size, index_count: 0, near: 0.0, _context: context };
        let renderer = peer.string(RENDERER);
        ensure!(renderer.contains("llvmpipe"), "OpenGL is served by {renderer}, not llvmpipe");
        peer.use_program(VERTEX_SOURCE, FRAGMENT_SOURCE);
        peer.bind_target(if setup.ids { R32F } else { R8 });
        peer.bind_geometry();
        peer.check_errors()?;
        Ok(peer)
    }

    fn use_program(&self, vertex: &CStr, fragment: &CStr) -> u32 {
        let gl = &self.gl;
        // SAFETY: the context is current, and each source is one terminated string.
        unsafe {
            let program = (gl.glCreateProgram)();
            for (stage, source) in [(VERTEX_SHADER, vertex), (FRAGMENT_SHADER, fragment)] {
                let shader = (gl.glCreateShader)(stage);
                (gl.glShaderSource)(shader, 1, &source.as_ptr(), null());
                (gl.glCompileShader)(shader);
                (gl.glAttachShader)(program, shader);
            }
            (gl.glLinkProgram)(program);
            (gl.glUseProgram)(program);
            program
        }
    }

    fn bind_target(&self, colour: u32) {
        let (gl, width, height) = (&self.gl, self.size.width as i32, self.size.height as i32);
        // SAFETY: the context is current, and no call takes a pointer.
        unsafe {
            (gl.glBindFramebuffer)(FRAMEBUFFER, create(gl.glCreateFramebuffers));
            for (slot, format) in
                [(COLOR_ATTACHMENT0, colour), (DEPTH_ATTACHMENT, DEPTH_COMPONENT32F)]
            {
                let buffer = create(gl.glCreateRenderbuffers);
                (gl.glNamedRenderbufferStorage)(buffer, format, width, height);
                (gl.glFramebufferRenderbuffer)(FRAMEBUFFER, slot, RENDERBUFFER, buffer);
            }
            (gl.glViewport)(0, 0, width, height);
            (gl.glClipControl)(UPPER_LEFT, ZERO_TO_ONE);
            (gl.glEnable)(DEPTH_TEST);
            (gl.glDepthFunc)(GREATER);
            (gl.glClearDepth)(0.0);
        }
    }

    fn bind_geometry(&self) {
        let gl = &self.gl;
        // SAFETY: the context is current, and the null pointer is an offset into the bound buffer.
        unsafe {
            (gl.glBindVertexArray)(create(gl.glCreateVertexArrays));
            (gl.glBindBuffer)(ARRAY_BUFFER, create(gl.glCreateBuffers));
            (gl.glBindBuffer)(ELEMENT_ARRAY_BUFFER, create(gl.glCreateBuffers));
            (gl.glVertexAttribPointer)(0, 3, FLOAT, 0, 0, null());
            (gl.glEnableVertexAttribArray)(0);
        }
    }

    /// Gives the program in use its camera.
    fn look_from(&self, eye: &Eye) {
        let to_clip = (projection(eye) * DMat4::from(eye.view)).as_mat4().to_cols_array();
        let left_handed_world = eye.view.matrix3.determinant() > 0.0;
        // SAFETY: the context is current, and the matrix has 16 values.
        unsafe {
            (self.gl.glUniformMatrix4fv)(0, 1, 0, to_clip.as_ptr());
            (self.gl.glFrontFace)(if left_handed_world { CW } else { CCW });
        }
    }

    fn upload<T>(&self, target: u32, items: &[T]) {
        let bytes = size_of_val(items) as isize;
        // SAFETY: the context is current, and the call copies exactly the slice.
        unsafe { (self.gl.glBufferData)(target, bytes, items.as_ptr().cast(), STATIC_DRAW) }
    }

    fn string(&self, name: u32) -> String {
        // SAFETY: with a current context, a valid name gives a static, terminated string.
        unsafe { CStr::from_ptr((self.gl.glGetString)(name)) }.to_string_lossy().into_owned()
    }

    fn check_errors(&self) -> Result<()> {
        // SAFETY: the context is current.
        let error = unsafe { (self.gl.glGetError)() };
        ensure!(error == 0, "llvmpipe reports OpenGL error {error:#x}");
        Ok(())
    }
}

impl Peer for Llvmpipe {
    fn version(&self) -> String {
        format!("{}, OpenGL {}", self.string(RENDERER), self.string(VERSION))
    }

    fn load(&mut self, world: &World) {
        self.upload(ARRAY_BUFFER, &world.positions);
        self.upload(ELEMENT_ARRAY_BUFFER, &world.triangles);
        self.index_count = 3 * world.triangles.len() as i32;
        if world.culls_back_faces {
            // SAFETY: the context is current.
            unsafe { (self.gl.glEnable)(CULL_FACE) }
        }
    }

    fn move_vertices(&mut self, positions: &[[f32; 3]]) {
        let bytes = size_of_val(positions) as isize;
        // SAFETY: the context is current. The call copies the slice, or refuses one too long.
        unsafe { (self.gl.glBufferSubData)(ARRAY_BUFFER, 0, bytes, positions.as_ptr().cast()) }
    }

    fn draw(&mut self, eye: &Eye) {
        self.look_from(eye);
        self.near = eye.near as f32;
        let gl = &self.gl;
        // SAFETY: the context is current, and the null pointer is an offset into the index buffer,
        // which holds `index_count` indices.
        unsafe {
            (gl.glClear)(COLOR_AND_DEPTH_BITS);
            (gl.glDrawElements)(TRIANGLES, self.index_count, UNSIGNED_INT, null());
            (gl.glFinish)();
        }
    }

    fn depth(&self) -> Result<Vec<f32>> {
        let mut reversed = vec![0.0f32; self.size.pixels()?];
        let (width, height) = (self.size.width as i32, self.size.height as i32);
        let into = reversed.as_mut_ptr().cast();
        // SAFETY: the context is current, and the buffer has a float for every pixel.
        unsafe { (self.gl.glReadPixels)(0, 0, width, height, DEPTH_COMPONENT, FLOAT, into) }
        self.check_errors()?;
        let linear = |depth: f32| if depth > 0.0 { self.near / depth } else { EMPTY_DEPTH };
        Ok(reversed.into_iter().map(linear).collect())
    }
}

/// Makes one OpenGL object.
///
/// # Safety
/// A context is current, and `function` is one of its `glCreate*s`.
unsafe fn create(function: unsafe extern "C" fn(i32, *mut u32)) -> u32 {
    let mut name = 0;
    // SAFETY: there is room for the one name.
    unsafe { function(1, &mut name) };
    name
}

/// Camera space to clip space, with `near / z` for depth.
fn projection(Eye { lens, near, .. }: &Eye) -> DMat4 {
    let (x_scale, y_scale) = (2.0 / f64::from(lens.size.width), 2.0 / f64::from(lens.size.height));
    DMat4::from_cols(
        DVec4::X * lens.fx * x_scale,
        DVec4::Y * lens.fy * y_scale,
        DVec4::new(lens.cx * x_scale - 1.0, 1.0 - lens.cy * y_scale, 0.0, 1.0),
        DVec4::Z * *near,
    )
}
