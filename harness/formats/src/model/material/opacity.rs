//! OBJ's `map_d`: alpha from an image of its own, joined to the colour of another.
//!
//! The format does not say whether such alpha cuts or blends, nor which channel holds it. Each guess
//! here errs towards a surface that stays.

use std::ops::Range;
use std::sync::Arc;

use trilane::{Alpha, Size, Texture};

use super::decode::zeroed;
use crate::error::Result;

#[derive(Clone)]
pub(super) struct Cutout {
    pub texture: Arc<Texture>,
    pub alpha: Alpha,
}

/// The channel that holds the opacity: alpha, or else green, which stands for grey.
fn channel(opacity: &Texture) -> usize {
    if opacity.is_opaque() { 1 } else { 3 }
}

/// What an opacity map does, unless that is nothing, or to hide everything.
///
/// Leaves and fences are clear or solid but for their edges, and are cut. Glass and smoke blend.
pub(super) fn effect(opacity: &Texture) -> Option<Alpha> {
    let (channel, mut counts) = (channel(opacity), [0_usize; 256]);
    opacity.rows().flatten().for_each(|texel| counts[usize::from(texel[channel])] += 1);
    let count = |values: Range<usize>| counts[values].iter().sum::<usize>();
    let (clear, between, solid) = (count(0..32), count(32..224), count(224..256));
    if between + solid == 0 || count(0..255) == 0 {
        return None;
    }
    Some(if clear > 0 && solid > between { Alpha::Mask { cutoff: 0.5 } } else { Alpha::Blend })
}

/// A texture of `size` with this colour and this opacity, or else white and solid.
pub(super) fn join(
    base: Option<&Texture>,
    opacity: Option<&Texture>,
    size: Size,
) -> Result<Texture> {
    let mut bytes = zeroed(size, 4)?;
    bytes.fill(u8::MAX);
    let texels = bytes.as_chunks_mut().0;
    if let Some(base) = base {
        stretch(base, texels, size, |texel, source| texel[..3].copy_from_slice(&source[..3]));
    }
    if let Some(opacity) = opacity {
        let channel = channel(opacity);
        stretch(opacity, texels, size, |texel, source| texel[3] = source[channel]);
    }
    Ok(Texture::new(size, 4, &bytes)?)
}

/// Visits each of `texels` with the nearest one of `source`.
fn stretch(
    source: &Texture,
    texels: &mut [[u8; 4]],
    size: Size,
    visit: impl Fn(&mut [u8; 4], [u8; 4]),
) {
    let (rows, width) = (Vec::from_iter(source.rows()), size.width as usize);
    let nearest = |at: usize, of: usize, among: usize| (2 * at + 1) * among / (2 * of);
    let columns = Vec::from_iter((0..width).map(|x| nearest(x, width, rows[0].len())));
    for (y, row) in texels.chunks_exact_mut(width).enumerate() {
        let source = rows[nearest(y, size.height as usize, rows.len())];
        row.iter_mut().zip(&columns).for_each(|(texel, &x)| visit(texel, source[x]));
    }
}
