//! A picture as cells, written out whole or as the changes from another.

use std::fmt::Write;

use trilane_api::{ColorDrawing, Drawing, Tolerance};
use trilane_support::Premultiplied;

use crate::cell::{Cell, DOT_ERROR, Pen};
use crate::ink::Ink;
use crate::style::{Mode, Style, fills_one_cell};

/// A rectangle of character cells. The default has none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Grid {
    columns: usize,
    cells: Vec<Cell>,
}

impl Grid {
    /// Fills the grid from a picture of [`Style::samples`] size. `covered` tells, by index into
    /// `luma`, a black face from the background.
    ///
    /// # Panics
    /// If `luma` is smaller than that size.
    pub fn paint(
        &mut self,
        style: &Style,
        columns: u32,
        rows: u32,
        luma: &[f32],
        covered: impl Fn(usize) -> bool,
    ) {
        let width = style.samples(columns, rows).0 as usize;
        let quantizer = style.ramp.quantizer();
        self.fill(columns, rows, |column, row| match style.mode {
            Mode::Ramp => {
                let sample = row * width + column;
                match quantizer.shade(luma[sample]) {
                    0 if !covered(sample) => Cell::Plain(style.background.at(column, row)),
                    shade => {
                        Cell::Shaded { glyph: style.ramp.0[usize::from(shade)], shade: shade as u8 }
                    }
                }
            }
            Mode::HalfBlock => Cell::Halves([0, 1].map(|half| {
                let sample = (row * 2 + half) * width + column;
                (luma[sample] > 0.0 || covered(sample)).then(|| Ink::grey(luma[sample]))
            })),
            Mode::Braille => Cell::dither(|x, y| luma[(row * 4 + y) * width + column * 2 + x]),
        });
    }

    /// Fills the grid with half blocks, from colours with straight alpha: two rows of them for each
    /// row of cells. What is partly covered is laid over black.
    ///
    /// # Panics
    /// If `rgba` is smaller than that.
    pub fn paint_colors(&mut self, columns: u32, rows: u32, rgba: &[[u8; 4]]) {
        self.fill(columns, rows, |column, row| {
            Cell::Halves([0, 1].map(|half| {
                let sample = (row * 2 + half) * columns as usize + column;
                let Premultiplied([red, green, blue, alpha]) = Premultiplied::new(rgba[sample]);
                (alpha > 0).then(|| Ink::nearest([red, green, blue]))
            }))
        });
    }

    /// Fills the grid from lines of text, cut or padded to fit. A character that does not fill
    /// exactly one cell becomes `?`.
    pub fn set_text(&mut self, columns: u32, rows: u32, text: &str) {
        let mut lines = text.lines();
        let mut line = "".chars();
        self.fill(columns, rows, |column, _| {
            if column == 0 {
                line = lines.next().unwrap_or_default().chars();
            }
            let glyph = line.next().unwrap_or(' ');
            Cell::Plain(if fills_one_cell(glyph) { glyph } else { '?' })
        });
    }

    fn fill(&mut self, columns: u32, rows: u32, mut cell: impl FnMut(usize, usize) -> Cell) {
        self.columns = columns as usize;
        self.cells.clear();
        for row in 0..rows as usize {
            self.cells.extend((0..self.columns).map(|column| cell(column, row)));
        }
    }

    fn rows(&self) -> impl Iterator<Item = &[Cell]> {
        self.cells.chunks(self.columns.max(1))
    }

    /// Appends each row and a line feed. Only half blocks bring escape sequences.
    pub fn write_text(&self, text: &mut String) {
        let mut terminal = Terminal { text, pen: Pen::default() };
        for row in self.rows() {
            row.iter().for_each(|&cell| terminal.put(cell));
            terminal.take_pen(Pen::default());
            terminal.text.push('\n');
        }
    }

    /// Appends what makes a terminal that shows `shown` in its top left corner show this grid.
    /// If their sizes differ, that is every cell.
    pub fn write_changes(&self, shown: &Self, text: &mut String) {
        let same_size = self.columns == shown.columns && self.cells.len() == shown.cells.len();
        let mut terminal = Terminal { text, pen: Pen::default() };
        for (row, cells) in self.rows().enumerate() {
            let mut cursor = None;
            for (column, &cell) in cells.iter().enumerate() {
                let old = || shown.cells[row * self.columns + column];
                if same_size && old().appearance() == cell.appearance() {
                    continue;
                }
                if cursor != Some(column) {
                    terminal.command(format_args!("{};{}H", row + 1, column + 1));
                }
                terminal.put(cell);
                cursor = Some(column + 1);
            }
        }
        terminal.take_pen(Pen::default());
    }

    /// The colours that half blocks show.
    pub(crate) fn color_drawing(&self) -> ColorDrawing {
        let color = |cell: &Cell, half: usize| {
            let ink = if let Cell::Halves(halves) = cell { halves[half] } else { None };
            let [red, green, blue] = ink.map_or([0; 3], Ink::color);
            Premultiplied([red, green, blue, 255])
        };
        let rows = self.rows().flat_map(|cells| [(cells, 0), (cells, 1)]);
        let colors = rows.flat_map(|(cells, half)| cells.iter().map(move |it| color(it, half)));
        Premultiplied::drawing(colors, Ink::COLOR_ERROR)
    }

    /// The samples that the cells show, if they were painted in `style`.
    pub(crate) fn drawing(&self, style: &Style) -> Drawing {
        let (across, down) = style.mode.samples_per_cell();
        let quantizer = style.ramp.quantizer();
        let mut luma = Vec::new();
        for (cells, y) in self.rows().flat_map(|cells| (0..down as usize).map(move |y| (cells, y)))
        {
            for cell in cells {
                luma.extend((0..across as usize).map(|x| cell.luma(x, y, quantizer.step())));
            }
        }
        let error = match style.mode {
            Mode::Ramp => quantizer.error(),
            Mode::HalfBlock => Ink::GREY_ERROR,
            Mode::Braille => DOT_ERROR,
        };
        Drawing { luma, depth: None, tolerance: Tolerance { luma: error, ..Tolerance::default() } }
    }
}

/// Text on its way to a terminal, and the colours that it leaves in force.
struct Terminal<'a> {
    text: &'a mut String,
    pen: Pen,
}

impl Terminal<'_> {
    fn put(&mut self, cell: Cell) {
        let (glyph, pen) = cell.appearance();
        self.take_pen(pen);
        self.text.push(glyph);
    }

    fn take_pen(&mut self, pen: Pen) {
        for (layer, old, new) in [(3, self.pen.ink, pen.ink), (4, self.pen.paper, pen.paper)] {
            match new {
                _ if new == old => {}
                Some(Ink(index)) => self.command(format_args!("{layer}8;5;{index}m")),
                None => self.command(format_args!("{layer}9m")),
            }
        }
        self.pen = pen;
    }

    fn command(&mut self, body: std::fmt::Arguments) {
        // Writing to a string cannot fail.
        let _ = write!(self.text, "\x1b[{body}");
    }
}
