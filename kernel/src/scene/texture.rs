//! Images that colour a surface, with their mip levels.
//!
//! A texel stays the four sRGB bytes that it came as. Each level is stored by rows, with a copy of
//! its first column after the last, and of its first row after the last. So the four texels of any
//! bilinear footprint are two loads, one row apart, even where the texture repeats.
//! The odd length of a row also keeps the rows of a power of two out of each other's cache sets.

use std::fmt;

use super::srgb::{TABLES, Tables};
use crate::error::{require, require_length};
use crate::lanes::each;
use crate::rule::color::STEP;
use crate::{Error, MAX_TEXTURE_SIDE, Result, Size};

/// Red, green and blue in sRGB, and straight alpha.
pub(crate) type Texel = [u8; 4];

/// No texture has more levels. It is a power of two, so that an index is checked by a mask.
pub(crate) const MOST_LEVELS: usize = (MAX_TEXTURE_SIDE.ilog2() as usize + 1).next_power_of_two();

/// Lanes load four texels to get two, so this many follow the last level.
const SPARE_TEXELS: usize = 2;

/// An sRGB image with straight alpha, and its mip levels.
///
/// Share it in an `Arc` between any number of materials, meshes and threads. From 32 x 32 up it
/// takes under 6 bytes a texel, and a large one 5.4.
///
/// ```
/// use trilane::{Size, Texture};
///
/// let red_and_blue = Texture::new(Size::new(2, 1), 3, &[255, 0, 0, 0, 0, 255])?;
/// assert!(red_and_blue.is_opaque());
/// # Ok::<(), trilane::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct Texture {
    texels: Vec<Texel>,
    levels: Vec<Level>,
    level_rows: [[i32; 4]; MOST_LEVELS + 1],
    sides: [f32; 2],
    least_alpha: u8,
}

/// One of a texture's images, each half as wide and high as the last, rounded down.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Level {
    pub width: usize,
    pub height: usize,
    /// Where its first texel is among the texture's.
    pub start: usize,
}

impl Texture {
    /// Prepares a copy of an image whose rows run from the top down, with `channels` bytes for each
    /// texel: 1 for grey, 2 for grey and alpha, 3 for RGB, or 4 for RGBA.
    ///
    /// # Errors
    ///
    /// If a side is zero or longer than [`MAX_TEXTURE_SIDE`], there are too few or too many bytes,
    /// or there is not enough memory.
    pub fn new(size: Size, channels: usize, bytes: &[u8]) -> Result<Self> {
        let memory = Self::memory_for(size)?;
        require((1..=4).contains(&channels), "a texture's channels", "from 1 to 4")?;
        let row_bytes = size.width as usize * channels;
        require_length(bytes.len(), row_bytes * size.height as usize, "bytes of texture")?;

        let mut texels: Vec<Texel> = Vec::new();
        let count = memory / size_of::<Texel>();
        texels.try_reserve_exact(count).map_err(|_| Error::OutOfMemory(size))?;
        let levels = Vec::from_iter(Level::all(size));
        for row in bytes.chunks_exact(row_bytes) {
            match channels {
                1 => texels.extend(row.iter().map(|&grey| [grey, grey, grey, 255])),
                2 => texels.extend(row.as_chunks().0.iter().map(|&[y, a]| [y, y, y, a])),
                3 => extend_opaque(&mut texels, row),
                _ => texels.extend_from_slice(row.as_chunks().0),
            }
            texels.push(texels[texels.len() - levels[0].width]);
        }
        let least_alpha = match channels {
            1 | 3 => 255,
            _ => texels.iter().fold(255, |least, texel| texel[3].min(least)),
        };
        texels.extend_from_within(..levels[0].stride());

        for (&fine, coarse) in levels.iter().zip(&levels[1..]) {
            texels.resize(coarse.start + coarse.height * coarse.stride(), [0; 4]);
            let (done, rows) = texels.split_at_mut(coarse.start);
            for (y, row) in rows.chunks_exact_mut(coarse.stride()).enumerate() {
                fine.halve_row(&done[fine.start..], y, &mut row[..coarse.width]);
                row[coarse.width] = row[0];
            }
            texels.extend_from_within(coarse.start..coarse.start + coarse.stride());
        }
        texels.extend([[0; 4]; SPARE_TEXELS]);
        let level_rows = std::array::from_fn(|index| {
            let level = levels[index.min(levels.len() - 1)];
            let [width, height] = [level.width, level.height].map(|side| side as i32 * STEP);
            [width, height, level.start as i32, level.stride() as i32]
        });
        Ok(Self {
            texels,
            levels,
            level_rows,
            sides: [size.width as f32, size.height as f32],
            least_alpha,
        })
    }

    /// The bytes that a texture of `size` takes, so that a reader can refuse one by its header.
    ///
    /// # Errors
    ///
    /// If a side is zero, or longer than [`MAX_TEXTURE_SIDE`].
    pub fn memory_for(size: Size) -> Result<usize> {
        let sides = 1..=MAX_TEXTURE_SIDE;
        if !sides.contains(&size.width) || !sides.contains(&size.height) {
            return Err(Error::TextureSize(size));
        }
        Ok((Level::all(size).map(Level::len).sum::<usize>() + SPARE_TEXELS) * size_of::<Texel>())
    }

    /// Its width and height in texels.
    #[inline]
    pub fn size(&self) -> Size {
        Size::new(self.levels[0].width as u32, self.levels[0].height as u32)
    }

    /// The rows of the image from the top down, in RGBA.
    pub fn rows(&self) -> impl Iterator<Item = &[[u8; 4]]> {
        let level = self.levels[0];
        let rows = self.texels.chunks_exact(level.stride()).take(level.height);
        rows.map(move |row| &row[..level.width])
    }

    /// Whether every texel's alpha is 255.
    pub fn is_opaque(&self) -> bool {
        self.least_alpha == 255
    }

    /// The heap memory that it holds, in bytes.
    pub fn memory_bytes(&self) -> usize {
        size_of_val(&self.texels[..])
    }

    #[inline]
    pub(crate) fn sides(&self) -> [f32; 2] {
        self.sides
    }

    pub(crate) fn least_alpha(&self) -> u8 {
        self.least_alpha
    }

    /// That of the last level, which is one texel.
    pub(crate) fn mean_alpha(&self) -> u8 {
        self.levels.last().map_or(255, |last| self.texels[last.start][3])
    }

    #[inline]
    pub(crate) fn texels(&self) -> &[Texel] {
        &self.texels
    }

    #[inline]
    pub(crate) fn levels(&self) -> &[Level] {
        &self.levels
    }

    /// For lanes to look up: each level's width and height in fixed point, its start and its stride.
    /// The last level is repeated.
    #[inline]
    pub(crate) fn level_rows(&self) -> &[[i32; 4]; MOST_LEVELS + 1] {
        &self.level_rows
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Texture({})", self.size())
    }
}

impl Level {
    fn all(size: Size) -> impl Iterator<Item = Self> {
        let first = Self { width: size.width as usize, height: size.height as usize, start: 0 };
        std::iter::successors(Some(first), |level| {
            let [width, height] = [level.width, level.height].map(|side| (side / 2).max(1));
            let start = level.start + level.len();
            (level.width * level.height > 1).then_some(Self { width, height, start })
        })
    }

    /// From a texel to the one below.
    pub(crate) fn stride(self) -> usize {
        self.width + 1
    }

    fn len(self) -> usize {
        self.stride() * (self.height + 1)
    }

    /// Makes row `y` of the next level from this one's `texels`. Each is the mean, in linear light,
    /// of the box that it covers.
    fn halve_row(self, texels: &[Texel], y: usize, row: &mut [Texel]) {
        let tables = &*TABLES;
        let source = |y: usize| &texels[y * self.stride()..][..self.width];
        if self.width.is_multiple_of(2) && self.height.is_multiple_of(2) {
            // The same as below, where all four weights are equal.
            let pairs = |y: usize| source(y).as_chunks::<2>().0;
            for ((texel, &[a, b]), &[c, d]) in
                row.iter_mut().zip(pairs(2 * y)).zip(pairs(2 * y + 1))
            {
                if a == b && [a, b] == [c, d] {
                    *texel = a;
                    continue;
                }
                let [a, b, c, d] = each!(texel in [a, b, c, d] => tables.light_of(texel));
                *texel =
                    tables.texel_of(std::array::from_fn(|k| (a[k] + b[k] + c[k] + d[k] + 2) / 4));
            }
            return;
        }
        let area = (self.width * self.height) as u64;
        for (x, texel) in row.iter_mut().enumerate() {
            let mut sums = [area / 2; 4];
            for (y, height) in overlaps(y, self.height) {
                for (x, width) in overlaps(x, self.width) {
                    for (sum, light) in sums.iter_mut().zip(tables.light_of(source(y)[x])) {
                        *sum += width * height * light;
                    }
                }
            }
            *texel = tables.texel_of(sums.map(|sum| sum / area));
        }
    }
}

/// Adds a row of RGB. Each texel but the last is read as one word, with the next one's red as its alpha.
fn extend_opaque(texels: &mut Vec<Texel>, row: &[u8]) {
    const OPAQUE: u32 = u32::from_ne_bytes([0, 0, 0, 255]);
    let last = row.len() / 3 - 1;
    let word = |at: usize| bytemuck::pod_read_unaligned::<u32>(&row[3 * at..3 * at + 4]);
    texels.extend((0..last).map(|at| (word(at) | OPAQUE).to_ne_bytes()));
    texels.push([row[3 * last], row[3 * last + 1], row[3 * last + 2], 255]);
}

/// The texels of a `side` that texel `at` of the next level covers, and how much of each. The
/// amounts add up to `side`.
fn overlaps(at: usize, side: usize) -> impl Iterator<Item = (usize, u64)> {
    let half = side / 2;
    let amounts = if side.is_multiple_of(2) { [half, half, 0] } else { [half - at, half, at + 1] };
    let amounts = if side == 1 { [1, 0, 0] } else { amounts };
    (2 * at..).zip(amounts.map(|amount| amount as u64)).filter(|&(_, amount)| amount > 0)
}

impl Tables {
    #[inline]
    fn light_of(&self, [red, green, blue, alpha]: Texel) -> [u64; 4] {
        let light = |byte: u8| self.fixed[usize::from(byte)].into();
        [light(red), light(green), light(blue), alpha.into()]
    }

    #[inline]
    fn texel_of(&self, [red, green, blue, alpha]: [u64; 4]) -> Texel {
        let byte = |light: u64| self.bytes[light as usize % self.bytes.len()];
        [byte(red), byte(green), byte(blue), alpha as u8]
    }
}
