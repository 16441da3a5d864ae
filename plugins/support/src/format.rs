//! Choosing among the file formats of a backend.

use trilane_api::{Request, Result, Setting};

/// The option that [`Format::choose`] reads.
pub const FORMAT_OPTION: Setting =
    Setting::new(c"format", c"", c"One of the extensions, for an output that has none");

/// The file formats of one backend.
pub trait Format: Copy + 'static {
    /// Each format by its extension, the most usual first.
    const EXTENSIONS: &[(&str, Self)];

    /// Whether a file of this format can hold more than one frame.
    fn holds_sequences(self) -> bool;

    /// The format that the option or the file's extension names, or else the first that suits.
    fn choose(request: &Request) -> Result<Self> {
        let option: String = request.option("format")?;
        let wanted = if option.is_empty() { &request.format } else { &option };
        let frames = request.sequence.map_or(1, |sequence| sequence.frames);
        let suits = |format: Self| frames == 1 || format.holds_sequences();
        let suitable = || Self::EXTENSIONS.iter().filter(|(_, format)| suits(*format));
        if let Some((_, format)) = suitable().find(|(name, _)| wanted.is_empty() || name == wanted)
        {
            return Ok(*format);
        }
        let choices = suitable().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
        Err(if Self::EXTENSIONS.iter().any(|(name, _)| name == wanted) {
            format!(
                "one {wanted} file cannot hold {frames} frames: write a file apiece, or {choices}"
            )
        } else {
            format!("cannot write {wanted:?}, only {choices}")
        }
        .into())
    }
}
