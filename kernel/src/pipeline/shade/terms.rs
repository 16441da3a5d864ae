//! The vertex colours and the texture samples of a few parts of blocks, which have one material.
//!
//! ```text
//! interpolate their vertex colours and texture coordinates
//! locate their texels, and start to bring those into the cache
//! filter the texels
//! ```
//!
//! From end to end, a block is one chain of a thousand instructions, with divisions and cache misses
//! on it. A core cannot see past that to the next block. So each step is a short loop of its own over
//! several parts, whose rounds overlap. Both colour and the alpha test go this way.

use bytemuck::Zeroable;

use super::parts::{MOST_PARTS, Parts, for_each_part};
use super::points::{BlockSamples, Points};
use super::ring::Ring;
use super::texture::{Mapping, Rgba, Sampling};
use crate::TextureMap;
use crate::lanes::{Floats, Lanes, each, stage};
use crate::pipeline::tile::picture::Samples;
use crate::rule::Surface;
use crate::rule::color::PER_SUM;

#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Terms {
    vertex_colors: [Rgba; MOST_PARTS],
    /// The sums by weight of the base texture, and of the emissive one.
    textures: [[Rgba; MOST_PARTS]; 2],
    /// Of the base texture, and of the emissive one unless that lies as the first does.
    samplings: [Sampling; 2],
}

/// Some parts, and what they show.
#[derive(Clone, Copy)]
pub(crate) struct Shown<'a> {
    pub parts: &'a Parts,
    pub surfaces: &'a Ring<Surface>,
    pub samples: Samples<'a>,
    /// The principal point.
    pub center: [f32; 2],
}

/// The terms to find.
#[derive(Clone, Copy)]
pub(crate) struct Wanted<'a> {
    pub vertex_colors: bool,
    /// The base texture and the emissive one.
    pub maps: [Option<&'a TextureMap>; 2],
    pub color: bool,
    pub alpha: bool,
}

impl Terms {
    pub(crate) fn find<L: Lanes>(&mut self, lanes: L, shown: Shown, wanted: Wanted) {
        let Wanted { vertex_colors, maps, color, alpha } = wanted;
        let is_shared = maps[0].zip(maps[1]).is_some_and(|(a, b)| a.lies_like(b));
        let sampled = [maps[0], maps[1].filter(|_| !is_shared)];

        // A lone base texture, and vertex colours alone, get loops of their own.
        match (vertex_colors, sampled, shown.samples.lens) {
            (false, [None, None], _) => {}
            (false, [Some(map), None], None) => stage!(lanes, InterpolateCoordinates: {
                let shown = Shown { samples: Samples { lens: None, ..shown.samples }, ..shown };
                self.interpolate(lanes, shown, (false, false), [Some(map), None]);
            }),
            (true, [None, None], _) if !alpha => {
                stage!(lanes, InterpolateColors: self.interpolate(lanes, shown, (true, false), [None; 2]))
            }
            _ => {
                stage!(lanes, Interpolate: self.interpolate(lanes, shown, (vertex_colors, alpha), sampled))
            }
        }

        for (index, map) in maps.into_iter().enumerate() {
            let (Some(map), sampling) = (map, &mut self.samplings[index * usize::from(!is_shared)])
            else {
                continue;
            };
            if sampled[index].is_some() {
                stage!(lanes, LocateTexels: sampling.locate(lanes, map));
            }
            sampling.prefetch(&map.texture);
        }
        for (index, (map, sums)) in maps.into_iter().zip(&mut self.textures).enumerate() {
            let (Some(map), sampling) = (map, &self.samplings[index * usize::from(!is_shared)])
            else {
                continue;
            };
            let texture = &*map.texture;
            match (color, alpha) {
                (true, false) => {
                    stage!(lanes, FilterColor: sampling.filter::<_, true, false>(lanes, texture, sums))
                }
                (false, _) => {
                    stage!(lanes, FilterAlpha: sampling.filter::<_, false, true>(lanes, texture, sums))
                }
                (true, true) => {
                    stage!(lanes, FilterBoth: sampling.filter::<_, true, true>(lanes, texture, sums))
                }
            }
        }
    }

    /// One channel of a part's base colour, which is its `factor` times those terms that it has.
    #[inline(always)]
    pub(crate) fn base<L: Lanes>(
        &self,
        factor: Floats<L>,
        [has_vertex_colors, has_texture]: [bool; 2],
        part: usize,
        channel: usize,
    ) -> Floats<L> {
        let (lanes, mut base) = (factor.lanes, factor);
        if has_vertex_colors {
            base = base * lanes.load(&self.vertex_colors[part][channel]);
        }
        if has_texture {
            base = base * self.texture(lanes, 0, part, channel);
        }
        base.max(0.0).min(1.0)
    }

    /// One channel of the base texture (0) or the emissive one (1) at a part.
    #[inline(always)]
    pub(super) fn texture<L: Lanes>(
        &self,
        lanes: L,
        map: usize,
        part: usize,
        channel: usize,
    ) -> Floats<L> {
        lanes.load_ints(&self.textures[map][part][channel]).to_floats() * PER_SUM[channel]
    }

    /// Finds the vertex colours, with or without alpha, if there are any, and aims at each of `maps`.
    #[inline(always)]
    fn interpolate<L: Lanes>(
        &mut self,
        lanes: L,
        shown: Shown,
        (vertex_colors, alpha): (bool, bool),
        maps: [Option<&TextureMap>; 2],
    ) {
        let Shown { parts, surfaces, samples, center } = shown;
        let mappings = each!(index in [0, 1] => maps[index].map(Mapping::new));
        self.samplings.iter_mut().for_each(Sampling::clear);
        for_each_part!(lanes, parts, surfaces, |part, seen| {
            let (at, is_irregular) = (samples.of(parts.block(part)), samples.lens.is_some());
            let points = Points::new(lanes, seen, BlockSamples { at, center, is_irregular });
            if vertex_colors {
                let (colors, into) = (points.colors(), &mut self.vertex_colors[part]);
                each!(k in [0, 1, 2, 3] => if k < 3 || alpha { into[k] = colors[k].store() });
            }
            each!(index in [0, 1] => if let Some(mapping) = mappings[index] {
                self.samplings[index].aim(mapping, part, points.coordinates(index), parts.pixels(lanes, part));
            });
        });
    }
}
