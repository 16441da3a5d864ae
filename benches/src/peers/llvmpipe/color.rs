//! llvmpipe's picture in colour.
//!
//! Textures are sRGB, with their own samplers and llvmpipe's own mip levels. Each pixel has a normal,
//! and the target is `SRGB8_ALPHA8`. Each material's shader has only the terms that it needs, and
//! its triangles are drawn by one call. Blended ones write no depth, as in any viewer. They are
//! not sorted, which spares it work but leaves their order wrong.

use std::collections::HashMap;
use std::ffi::{CString, c_void};
use std::ptr::null;
use std::sync::Arc;

use anyhow::Result;
use trilane::glam::DVec3;
use trilane::layers::Layer;
use trilane::{Alpha, Filter, Texture, TextureMap, Wrap};

use super::{
    ARRAY_BUFFER, COLOR_AND_DEPTH_BITS, CULL_FACE, ELEMENT_ARRAY_BUFFER, FLOAT, Llvmpipe,
    TRIANGLES, UNSIGNED_INT, create,
};
use crate::peers::library::functions;
use crate::peers::{Eye, Part, Setup};

const SRC_ALPHA: u32 = 0x0302;
const ONE_MINUS_SRC_ALPHA: u32 = 0x0303;
const BLEND: u32 = 0x0BE2;
const TEXTURE_2D: u32 = 0x0DE1;
const UNSIGNED_BYTE: u32 = 0x1401;
const RGBA: u32 = 0x1908;
const NEAREST: i32 = 0x2600;
const NEAREST_MIPMAP_NEAREST: i32 = 0x2700;
const TEXTURE_MAG_FILTER: u32 = 0x2800;
const TEXTURE_MIN_FILTER: u32 = 0x2801;
const TEXTURE_WRAP_S: u32 = 0x2802;
const TEXTURE_WRAP_T: u32 = 0x2803;
const REPEAT: i32 = 0x2901;
const CLAMP_TO_EDGE: i32 = 0x812F;
const MIRRORED_REPEAT: i32 = 0x8370;
const SRGB8_ALPHA8: u32 = 0x8C43;
const FRAMEBUFFER_SRGB: u32 = 0x8DB9;

/// The compiler drops whatever the fragment shader does not read.
const VERTEX_SOURCE: &str = "#version 450
    layout(location = 0) in vec3 position;
    layout(location = 1) in vec3 in_normal;
    layout(location = 2) in vec3 in_color;
    layout(location = 3) in vec2 in_base;
    layout(location = 4) in vec2 in_emissive;
    layout(location = 0) uniform mat4 to_clip;
    out vec3 normal, color;
    out vec2 base, emissive;
    void main() {
        gl_Position = to_clip * vec4(position, 1.0);
        normal = in_normal, color = in_color, base = in_base, emissive = in_emissive;
    }";

functions!(Textures {
    fn glBindSampler(u32, u32);
    fn glBindTextureUnit(u32, u32);
    fn glBlendFunc(u32, u32);
    fn glCreateSamplers(i32, *mut u32);
    fn glCreateTextures(u32, i32, *mut u32);
    fn glDepthMask(u8);
    fn glDisable(u32);
    fn glGenerateTextureMipmap(u32);
    fn glSamplerParameteri(u32, u32, i32);
    fn glTextureStorage2D(u32, i32, u32, i32, i32);
    fn glTextureSubImage2D(u32, i32, i32, i32, i32, i32, u32, u32, *const c_void);
    fn glUniform3fv(i32, i32, *const f32);
});

/// llvmpipe with a scene's parts loaded.
pub(crate) struct ColorLlvmpipe {
    calls: Vec<Call>,
    textures: Textures,
    peer: Llvmpipe,
}

/// The OpenGL objects that draw one part.
struct Call {
    program: u32,
    vertex_array: u32,
    /// The texture and the sampler of each unit that is used.
    units: Vec<[u32; 2]>,
    index_count: i32,
    is_lit: bool,
    blends: bool,
    culls_back_faces: bool,
}

impl ColorLlvmpipe {
    /// Gets ready to draw `layer`, which is the albedo or the lit picture.
    pub(crate) fn open(setup: Setup, parts: &[Part], layer: Layer) -> Result<Self> {
        let (peer, textures) = (Llvmpipe::open(setup)?, Textures::load("libOpenGL.so.0")?);
        peer.bind_target(SRGB8_ALPHA8);
        // SAFETY: the context is current.
        unsafe {
            (peer.gl.glEnable)(FRAMEBUFFER_SRGB);
            (textures.glBlendFunc)(SRC_ALPHA, ONE_MINUS_SRC_ALPHA);
        }
        let mut this = Self { calls: Vec::new(), textures, peer };
        let mut uploaded = HashMap::new();
        for part in parts {
            let is_lit = layer == Layer::Rgba && !part.material.unlit;
            let emissive = part.material.emissive_texture.iter().filter(|_| is_lit);
            let unit = |map: &TextureMap| {
                let texture = uploaded.entry(Arc::as_ptr(&map.texture));
                [*texture.or_insert_with(|| this.texture(&map.texture)), this.sampler(map)]
            };
            let [vertex, fragment] =
                [VERTEX_SOURCE.to_owned(), fragment_source(part, is_lit)].map(CString::new);
            let call = Call {
                units: part.material.base_texture.iter().chain(emissive).map(unit).collect(),
                program: this.peer.use_program(&vertex?, &fragment?),
                vertex_array: this.vertex_array(part),
                index_count: 3 * part.triangles.len() as i32,
                is_lit,
                blends: part.material.alpha == Alpha::Blend,
                culls_back_faces: part.culls_back_faces,
            };
            this.calls.push(call);
        }
        this.peer.check_errors()?;
        Ok(this)
    }

    /// Finishes a frame, in llvmpipe's own buffers.
    pub(crate) fn draw(&mut self, eye: &Eye) {
        let light = eye.view.inverse().transform_vector3(DVec3::new(0.6, 0.7, -1.0)).normalize();
        let light = light.as_vec3().to_array();
        // SAFETY: the context is current.
        unsafe {
            (self.textures.glDepthMask)(1);
            (self.peer.gl.glClear)(COLOR_AND_DEPTH_BITS);
        }
        for call in &self.calls {
            // SAFETY: the context is current, and the program is one of its own.
            unsafe { (self.peer.gl.glUseProgram)(call.program) };
            self.peer.look_from(eye);
            let (gl, textures) = (&self.peer.gl, &self.textures);
            // SAFETY: the context is current, the light has 3 values, and the null pointer is an
            // offset into the array's index buffer, which holds `index_count` indices.
            unsafe {
                if call.is_lit {
                    (textures.glUniform3fv)(1, 1, light.as_ptr());
                }
                for (unit, &[texture, sampler]) in (0..).zip(&call.units) {
                    (textures.glBindTextureUnit)(unit, texture);
                    (textures.glBindSampler)(unit, sampler);
                }
                (if call.culls_back_faces { gl.glEnable } else { textures.glDisable })(CULL_FACE);
                (if call.blends { gl.glEnable } else { textures.glDisable })(BLEND);
                (textures.glDepthMask)((!call.blends).into());
                (gl.glBindVertexArray)(call.vertex_array);
                (gl.glDrawElements)(TRIANGLES, call.index_count, UNSIGNED_INT, null());
            }
        }
        // SAFETY: the context is current.
        unsafe { (self.peer.gl.glFinish)() };
    }

    /// The last frame's colours, with an alpha of 0 where nothing was drawn.
    pub(crate) fn colors(&self) -> Result<Vec<[u8; 4]>> {
        let size = self.peer.size;
        let mut colors = vec![[0; 4]; size.pixels()?];
        let (width, height) = (size.width as i32, size.height as i32);
        let into = colors.as_mut_ptr().cast();
        // SAFETY: the context is current, and the buffer has four bytes for every pixel.
        unsafe { (self.peer.gl.glReadPixels)(0, 0, width, height, RGBA, UNSIGNED_BYTE, into) }
        self.peer.check_errors()?;
        Ok(colors)
    }

    fn vertex_array(&self, part: &Part) -> u32 {
        let gl = &self.peer.gl;
        // SAFETY: the context is current, and each null pointer is an offset into the bound buffer.
        unsafe {
            let array = create(gl.glCreateVertexArrays);
            (gl.glBindVertexArray)(array);
            (gl.glBindBuffer)(ELEMENT_ARRAY_BUFFER, create(gl.glCreateBuffers));
            self.peer.upload(ELEMENT_ARRAY_BUFFER, &part.triangles);
            for (location, columns) in (0..).zip(Part::COLUMNS) {
                let values = part.vertices.iter().flat_map(|vertex| &vertex[columns.clone()]);
                (gl.glBindBuffer)(ARRAY_BUFFER, create(gl.glCreateBuffers));
                self.peer.upload(ARRAY_BUFFER, &Vec::from_iter(values.copied()));
                (gl.glVertexAttribPointer)(location, columns.len() as i32, FLOAT, 0, 0, null());
                (gl.glEnableVertexAttribArray)(location);
            }
            array
        }
    }

    fn texture(&self, texture: &Texture) -> u32 {
        let (gl, size) = (&self.textures, texture.size());
        let (width, height) = (size.width as i32, size.height as i32);
        let (texels, mut name) = (Vec::from_iter(texture.rows().flatten().copied()), 0);
        // SAFETY: the context is current, there is room for one name, and `texels` fill the level.
        unsafe {
            (gl.glCreateTextures)(TEXTURE_2D, 1, &mut name);
            let levels = width.max(height).ilog2() as i32 + 1;
            (gl.glTextureStorage2D)(name, levels, SRGB8_ALPHA8, width, height);
            let from = texels.as_ptr().cast();
            (gl.glTextureSubImage2D)(name, 0, 0, 0, width, height, RGBA, UNSIGNED_BYTE, from);
            (gl.glGenerateTextureMipmap)(name);
        }
        name
    }

    fn sampler(&self, TextureMap { sampler, .. }: &TextureMap) -> u32 {
        // OpenGL numbers each linear filter after its nearest one.
        let linear = |filter| i32::from(filter == Filter::Linear);
        let levels = sampler.mipmap.map_or(NEAREST, |it| NEAREST_MIPMAP_NEAREST + 2 * linear(it));
        let [across, down] = sampler.wrap.map(|wrap| match wrap {
            Wrap::Repeat => REPEAT,
            Wrap::Clamp => CLAMP_TO_EDGE,
            Wrap::Mirror => MIRRORED_REPEAT,
        });
        let settings = [
            (TEXTURE_MAG_FILTER, NEAREST + linear(sampler.magnify)),
            (TEXTURE_MIN_FILTER, levels + linear(sampler.minify)),
            (TEXTURE_WRAP_S, across),
            (TEXTURE_WRAP_T, down),
        ];
        // SAFETY: the context is current, and no call takes a pointer.
        unsafe {
            let name = create(self.textures.glCreateSamplers);
            for (setting, value) in settings {
                (self.textures.glSamplerParameteri)(name, setting, value);
            }
            name
        }
    }
}

/// Factors are constants, so that the compiler drops those that are 1 or 0.
fn fragment_source(Part { material, has_colors, .. }: &Part, is_lit: bool) -> String {
    let term = |is_needed: bool, term| if is_needed { term } else { "" };
    let vector = |[r, g, b]: [f32; 3]| format!("vec3({r:?}, {g:?}, {b:?})");
    let [red, green, blue, alpha] = material.base_factor;
    let mut value = vector([red, green, blue])
        + term(*has_colors, " * color")
        + term(material.base_texture.is_some(), " * texel.rgb")
        + term(is_lit, " * max(dot(normalize(normal), light), 0.0)");
    if is_lit && material.emissive_factor != [0.0; 3] {
        value += &format!(" + {}", vector(material.emissive_factor));
        value +=
            term(material.emissive_texture.is_some(), " * texture(emissive_map, emissive).rgb");
    }
    let alpha = format!("{alpha:?}") + term(material.base_texture.is_some(), " * texel.a");
    let (test, alpha) = match material.alpha {
        Alpha::Opaque => (String::new(), "1.0"),
        Alpha::Mask { cutoff } => (format!("if ({alpha} < {cutoff:?}) discard;"), "1.0"),
        Alpha::Blend => (String::new(), &*alpha),
    };
    let emissive_unit = usize::from(material.base_texture.is_some());
    format!(
        "#version 450
        layout(location = 1) uniform vec3 light;
        layout(binding = 0) uniform sampler2D base_map;
        layout(binding = {emissive_unit}) uniform sampler2D emissive_map;
        in vec3 normal, color;
        in vec2 base, emissive;
        out vec4 result;
        void main() {{
            vec4 texel = texture(base_map, base);
            {test}
            result = vec4({value}, {alpha});
        }}"
    )
}
