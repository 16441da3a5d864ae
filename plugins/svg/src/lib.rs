//! The svg backend of trilane: the draw list's triangles as polygons, painted back to front.
//!
//! A frame goes `triangle` (snap) -> `occlusion` (drop, order, cut) -> `shape` (shade) -> `markup`.
//! Dropping hidden triangles is most of the work: `survey`, then `visibility`, both over a `grid`.

mod geometry;
mod grid;
mod markup;
mod occlusion;
mod shading;
mod shape;
mod survey;
mod triangle;
mod visibility;

use std::ffi::CStr;
use std::io::Write;

use trilane_api::{Backend, Drawing, Frame, Host, Request, Result, Setting, Target, Wants};
use trilane_support::{FORMAT_OPTION, Format, Page, Palette};

use crate::markup::Markup;
use crate::occlusion::Order;
use crate::shape::Shapes;

#[derive(Clone, Copy)]
enum Kind {
    Picture,
    Page,
}

impl Format for Kind {
    const EXTENSIONS: &[(&str, Self)] =
        &[("svg", Self::Picture), ("html", Self::Page), ("htm", Self::Page)];

    fn holds_sequences(self) -> bool {
        matches!(self, Self::Page)
    }
}

/// The backend named `svg`.
pub struct Svg {
    order: Order,
    shapes: Shapes,
    markup: Markup,
    /// `None` for a lone picture.
    page: Option<Page>,
}

impl Backend for Svg {
    const NAME: &CStr = c"svg";
    const DESCRIPTION: &CStr = c"Polygons, as a vector picture or a web page that plays them";
    const EXTENSIONS: &CStr = c"svg html htm";
    const OPTIONS: &[Setting] = &{
        let [tint, background, levels] = Palette::OPTIONS;
        let order = Setting::new(c"order", c"exact", c"exact, or mean-depth to sort and no more");
        [tint, background, levels, order, FORMAT_OPTION]
    };

    fn open(request: &Request, host: &mut Host) -> Result<(Self, Target)> {
        let (kind, order) = (Kind::choose(request)?, request.option("order")?);
        let palette = Palette::new(request)?;
        let start = markup::start(request, &palette);
        let page = match kind {
            Kind::Picture => {
                host.write_all(start.as_bytes())?;
                None
            }
            Kind::Page => {
                let picture = start + markup::END;
                Some(Page::begin(host, request, palette.background, &picture, markup::PAINTER)?)
            }
        };
        let shapes = Shapes::new(request.width, request.height, &palette);
        let svg = Self { order, shapes, markup: Markup::new(&palette), page };
        Ok((svg, request.target(Wants::DRAW_LIST)))
    }

    fn draw(&mut self, frame: &Frame, host: &mut Host) -> Result<()> {
        self.shapes.clear();
        self.order.paint(&frame.list, |triangle, piece| self.shapes.add(triangle, piece));
        let text = self.markup.of(&self.shapes);
        match &mut self.page {
            Some(page) => page.frame(host, text),
            None => Ok(host.write_all(text)?),
        }
    }

    fn finish(&mut self, host: &mut Host) -> Result<()> {
        match &self.page {
            Some(page) => page.finish(host),
            None => Ok(host.write_all(markup::END.as_bytes())?),
        }
    }

    fn hand_back(&mut self, host: &mut Host) -> Result<Option<Drawing>> {
        self.shapes.drawing(host).map(Some)
    }
}
