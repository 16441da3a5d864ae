//! Shapes as SVG text.
//!
//! Anti-aliasing lets the background through wherever two polygons meet, so it is turned off, and
//! neighbours that share their corners then fit exactly at any scale.

use trilane_api::Request;
use trilane_support::{Color, Escaped, Palette, Premultiplied};

use crate::geometry::{GridPoint, Rect, mix, scramble};
use crate::shading::Fill;
use crate::shape::Shapes;

/// What follows the shapes.
pub(crate) const END: &str = "</svg>\n</svg>\n";

/// The player's painter: a frame's text is its shapes.
pub(crate) const PAINTER: &str =
    "function paint(picture, text) { picture.lastElementChild.innerHTML = text; }\n";

/// What comes before the shapes. The inner `svg` scales the grid to pixels, and clips.
pub(crate) fn start(request: &Request, palette: &Palette, is_in_player: bool) -> String {
    let (width, height) = (request.width, request.height);
    let [grid_width, grid_height] = Rect::of_pixels(width, height).max;
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg"{id} width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img">
<title>{title}</title>
<rect width="{width}" height="{height}" fill="{background}"/>
<svg width="{width}" height="{height}" viewBox="0 0 {grid_width} {grid_height}" shape-rendering="crispEdges">
"##,
        id = if is_in_player { r#" id="picture""# } else { "" },
        title = Escaped(&request.title),
        background = palette.background,
    )
}

pub(crate) struct Markup {
    palette: Palette,
    /// A hash of all that tells two pictures apart, other than their shapes.
    seed: u64,
    text: Text,
}

impl Markup {
    pub(crate) fn new(palette: &Palette, start: &str) -> Self {
        let bytes = start.bytes().chain(palette.shades.iter().flat_map(|shade| shade.to_hex()));
        let seed = bytes.fold(0, |hash, byte| mix(hash ^ u64::from(byte)));
        Self { palette: palette.clone(), seed, text: Text(Vec::new()) }
    }

    pub(crate) fn of(&mut self, shapes: &Shapes) -> &[u8] {
        let name = self.name_of_gradients(shapes);
        let text = &mut self.text;
        text.0.clear();
        if let (Some(name), Some(&tint)) = (&name, self.palette.shades.last()) {
            text.put("<linearGradient id=\"").put(name).put("\" gradientUnits=\"userSpaceOnUse\">");
            text.put("<stop stop-color=\"#000000\"/><stop offset=\"1\" stop-color=\"").color(tint);
            text.put("\"/></linearGradient>\n");
        }
        let name = name.unwrap_or_default();
        for (id, (fill, corners)) in shapes.iter().enumerate() {
            if let Fill::Gradient(ends) = fill {
                text.gradient(&name, id, ends);
            }
            text.put("<path d=\"").outline(corners);
            match fill {
                Fill::Flat(shade) => {
                    text.put("\" fill=\"").color(self.palette.shades[usize::from(shade)])
                }
                Fill::Color([red, green, blue, alpha]) => {
                    let solid = self.palette.show(Premultiplied([red, green, blue, u8::MAX]));
                    text.put("\" fill=\"").color(solid).opacity(alpha)
                }
                Fill::Gradient(_) => text.put("\" fill=\"url(#").put(&name).number(id).put(")"),
            };
            text.put("\"/>\n");
        }
        &text.0
    }

    /// What the ids of the gradients start with, if there are any. Pictures that are pasted into one
    /// page share its ids, so this is a hash of the gradients themselves, as six letters.
    fn name_of_gradients(&self, shapes: &Shapes) -> Option<String> {
        const LETTERS: &[u8; 52] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
        let hashes = (0..).zip(shapes.iter()).filter_map(|(id, (fill, _))| match fill {
            Fill::Flat(_) | Fill::Color(_) => None,
            Fill::Gradient([from, to]) => Some(mix(scramble(from) ^ id) ^ scramble(to)),
        });
        let hash = mix(self.seed ^ hashes.reduce(|all, next| mix(all) ^ next)?);
        Some(
            (0..6)
                .map(|place| char::from(LETTERS[(hash / 52u64.pow(place) % 52) as usize]))
                .collect(),
        )
    }
}

/// Appends without `format!`, which would take most of a frame's time.
struct Text(Vec<u8>);

impl Text {
    fn put(&mut self, text: &str) -> &mut Self {
        self.0.extend_from_slice(text.as_bytes());
        self
    }

    fn number(&mut self, number: impl itoa::Integer) -> &mut Self {
        self.put(itoa::Buffer::new().format(number))
    }

    fn color(&mut self, color: Color) -> &mut Self {
        self.0.extend(color.to_hex());
        self
    }

    fn opacity(&mut self, alpha: u8) -> &mut Self {
        if alpha == u8::MAX {
            return self;
        }
        let thousandths = (1000 * u32::from(alpha) + 127) / 255;
        let [first, second, third] = [100, 10, 1].map(|place| thousandths / place % 10);
        self.put("\" fill-opacity=\"0.").number(first).number(second).number(third)
    }

    fn gradient(&mut self, name: &str, id: usize, [[x1, y1], [x2, y2]]: [GridPoint; 2]) {
        self.put("<linearGradient id=\"").put(name).number(id).put("\" href=\"#").put(name);
        self.put("\" x1=\"").number(x1).put("\" y1=\"").number(y1);
        self.put("\" x2=\"").number(x2).put("\" y2=\"").number(y2).put("\"/>");
    }

    /// The first corner, then the step to each next one.
    fn outline(&mut self, corners: &[GridPoint]) {
        self.put("M").number(corners[0][0]).put(" ").number(corners[0][1]).put("l");
        let steps = corners.windows(2).flat_map(|pair| [0, 1].map(|k| pair[1][k] - pair[0][k]));
        for (place, step) in steps.enumerate() {
            if place > 0 && step >= 0 {
                self.put(" ");
            }
            self.number(step);
        }
        self.put("z");
    }
}
