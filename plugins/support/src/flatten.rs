//! Lays a picture with alpha over a background.

use crate::Premultiplied;

/// Gives each pixel what its colour shows as, with each byte passed through `widen`.
///
/// Nearly all of a picture is clear or solid, and `show` is spared those pixels, unless it
/// `changes_solids` by a tint or the like.
#[inline]
pub fn flatten<S: Copy>(
    rgba: &[[u8; 4]],
    pixels: &mut [[S; 3]],
    changes_solids: bool,
    show: impl Fn(Premultiplied) -> [u8; 3],
    widen: impl Fn(u8) -> S,
) {
    let background = show(Premultiplied::default()).map(&widen);
    for (pixel, &color) in pixels.iter_mut().zip(rgba) {
        *pixel = match color {
            [red, green, blue, 255] if !changes_solids => [red, green, blue].map(&widen),
            [.., 0] => background,
            _ => show(Premultiplied::new(color)).map(&widen),
        };
    }
}
