//! The svg backend of trilane: the draw list's triangles as polygons, painted back to front.
//!
//! A frame goes `triangle` (snap) -> `occlusion` (drop, order, cut) -> `shape` (shade) -> `markup`.
//! Dropping hidden triangles is most of the work: `survey`, then `visibility`, both over a `grid`.
//! For long thin triangles it is `contour` instead, over a `tree`.

mod contour;
mod cut;
mod geometry;
mod grid;
mod markup;
mod occlusion;
mod seams;
mod shading;
mod shape;
mod survey;
mod tree;
mod triangle;
mod visibility;

use std::ffi::CStr;
use std::io::Write;

use trilane_api::{
    Backend, ColorDrawing, Drawing, Frame, Host, Request, Result, Setting, Target, Wants,
};
use trilane_support::{FORMAT_OPTION, Format, Page, Palette};

use crate::markup::Markup;
use crate::occlusion::{Order, Painting};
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
    painting: Painting,
    shapes: Shapes,
    /// Those of the last frame's triangles, if the scene has colours.
    colors: Vec<[u8; 4]>,
    /// What comes before the shapes.
    start: String,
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

    fn open(request: &Request, _: &mut Host) -> Result<(Self, Target)> {
        let (kind, order) = (Kind::choose(request)?, request.option("order")?);
        let palette = Palette::new(request)?;
        let page = match kind {
            Kind::Picture => None,
            Kind::Page => Some(Page::new(request, palette.background, markup::PAINTER)?),
        };
        let start = markup::start(request, &palette, page.is_some());
        let shapes = Shapes::new(request.width, request.height, &palette);
        let (painting, markup) = (Painting::default(), Markup::new(&palette, &start));
        let svg = Self { order, painting, shapes, colors: Vec::new(), start, markup, page };
        let wants = Wants::DRAW_LIST | Wants(request.offers.0 & Wants::LIST_COLORS.0);
        Ok((svg, request.target(wants)))
    }

    fn draw(&mut self, frame: &Frame, host: &mut Host) -> Result<()> {
        // The last frame's memory goes before the next one's is taken.
        self.painting = Painting::default();
        frame.list_colors.clone_into(&mut self.colors);
        self.painting = Painting::new(&frame.list, &self.colors, self.order)?;
        self.shapes.shade(&self.painting, &self.colors);
        let text = self.markup.of(&self.shapes);
        let picture = [self.start.as_bytes(), text, markup::END.as_bytes()];
        let Some(page) = &mut self.page else {
            return Ok(picture.iter().try_for_each(|part| host.write_all(part))?);
        };
        if frame.index == 0 {
            page.begin(&mut *host, &picture)?;
        }
        // A still is all there already.
        if page.is_still() { Ok(()) } else { page.frame(host, text) }
    }

    fn finish(&mut self, host: &mut Host) -> Result<()> {
        self.page.as_ref().map_or(Ok(()), |page| page.finish(host))
    }

    fn hand_back_color(&mut self, _: &mut Host) -> Result<Option<ColorDrawing>> {
        let draw = || self.shapes.color_drawing(&self.painting, &self.colors);
        Ok((!self.colors.is_empty()).then(draw))
    }

    fn hand_back(&mut self, host: &mut Host) -> Result<Option<Drawing>> {
        self.shapes.drawing(&self.painting, host).map(Some)
    }
}
