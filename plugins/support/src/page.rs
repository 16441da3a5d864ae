//! A self-contained HTML page that plays frames, written as a stream.
//!
//! Each frame is an inert `<script type="text/plain">` element. The backend's painter turns one
//! such text into a picture, and `player.js` decides which to show.

use std::fmt::{self, Write as _};
use std::io::Write;

use trilane_api::{Request, Result, Sequence};

use crate::Color;

/// Ten minutes at 60 frames a second.
const MAX_FRAMES: u64 = 36_000;
/// A browser holds the whole page in memory.
const MAX_BYTES: usize = 1 << 30;

/// A page in the making: [`Page::begin`], then each [`Page::frame`], then [`Page::finish`].
#[derive(Debug)]
pub struct Page {
    /// What comes before the picture, and what comes between it and the frames.
    head: [String; 2],
    frames: u64,
    written: u64,
    frame_bytes: usize,
}

impl Page {
    /// Checks the request. `painter` is JavaScript that defines `paint(picture, text)`.
    pub fn new(request: &Request, background: Color, painter: &str) -> Result<Self> {
        let Sequence { frames, fps } = request.sequence.unwrap_or(Sequence { frames: 1, fps: 1.0 });
        if frames > MAX_FRAMES {
            return Err(format!("a page holds at most {MAX_FRAMES} frames, not {frames}").into());
        }
        let head = format!(
            include_str!("page/head.html"),
            title = Escaped(if request.title.is_empty() { "trilane" } else { &request.title }),
            style = include_str!("page/player.css"),
            background = background,
            fps = fps,
            frames = frames,
        );
        let controls = format!(
            include_str!("page/controls.html"),
            hidden = if frames == 1 { " hidden" } else { "" },
            painter = painter,
            player = include_str!("page/player.js"),
        );
        Ok(Self { head: [head, controls], frames, written: 0, frame_bytes: 0 })
    }

    /// Whether it has only one frame. That need not be appended if the picture shows it already.
    pub fn is_still(&self) -> bool {
        self.frames == 1
    }

    /// Writes all that comes before the frames. The parts of `picture` are the markup of an element
    /// whose id is `picture`, and must show the first frame even where scripts are off.
    pub fn begin(&self, mut out: impl Write, picture: &[&[u8]]) -> Result<()> {
        let [before, after] = self.head.each_ref().map(String::as_bytes);
        Ok([&[before], picture, &[after]]
            .concat()
            .iter()
            .try_for_each(|part| out.write_all(part))?)
    }

    /// Appends a frame. Its text is the backend's own, and must not hold `</script` or `<!--`.
    pub fn frame(&mut self, mut out: impl Write, text: &[u8]) -> Result<()> {
        self.frame_bytes += text.len();
        if self.frame_bytes > MAX_BYTES {
            return Err("a page holds at most 1 GiB of frames: use fewer, or a video".into());
        }
        out.write_all(b"<script type=\"text/plain\">")?;
        out.write_all(text)?;
        out.write_all(b"</script>\n")?;
        self.written += 1;
        if self.written == 1 {
            out.write_all(b"<script>showLoading(paint);</script>\n")?;
        }
        Ok(())
    }

    /// Writes all that comes after the frames.
    pub fn finish(&self, mut out: impl Write) -> Result<()> {
        Ok(out.write_all(
            b"<script>window.trilane = startPlayer(paint);</script>\n</body>\n</html>\n",
        )?)
    }
}

/// Displays text so that it stays text in HTML and XML, in an element or a quoted attribute.
#[derive(Clone, Copy, Debug)]
pub struct Escaped<'a>(pub &'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            // XML has no way to write most of these.
            '\u{fffe}' | '\u{ffff}' => f.write_char(char::REPLACEMENT_CHARACTER),
            _ if character.is_control() => f.write_char(char::REPLACEMENT_CHARACTER),
            _ => f.write_char(character),
        })
    }
}
