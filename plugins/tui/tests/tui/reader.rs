use trilane_tui::{Header, ReadError, Reader, Timing};

const SEQUENCE: &str = "GEOMETRY3D_TUI_SEQUENCE v1\nwidth=4\nheight=2\nfps=5\nframes=2\n\
                        ---frame---\n.@#.\n.=  \n---frame---\n..@#\n    \n";

fn read(file: impl AsRef<[u8]>) -> Result<Vec<String>, ReadError> {
    Reader::new(file.as_ref())?.collect()
}

#[test]
fn the_header_is_read_and_written_alike() {
    let header = Reader::new(SEQUENCE.as_bytes()).unwrap().header();
    let sequence = Some(Timing { fps: 5, frames: 2 });
    assert_eq!(header, Header { columns: 4, rows: 2, sequence });
    assert!(SEQUENCE.starts_with(&header.to_string()));
}

#[test]
fn a_file_as_people_save_it_gives_the_same_frames() {
    let trimmed = SEQUENCE.lines().map(|line| line.trim_end().to_owned() + "\n");
    for file in [
        SEQUENCE.to_owned(),
        SEQUENCE.replace('\n', "\r\n"),
        SEQUENCE.replace('\n', "  \n"),
        SEQUENCE.replace("---frame---", "\n---frame---") + "\n\n",
        SEQUENCE.replace("width=", "width = "),
        format!("\u{feff}{SEQUENCE}"),
        SEQUENCE.strip_suffix('\n').unwrap().to_owned(),
        trimmed.collect(),
    ] {
        assert_eq!(read(&file).unwrap(), [".@#.\n.=  \n", "..@#\n    \n"], "{file:?}");
    }
}

#[test]
fn anything_malformed_is_named_with_its_line() {
    for (from, to, message) in [
        ("v1", "v2", "line 1: expected `GEOMETRY3D_TUI_SEQUENCE v1` or `GEOMETRY3D_TUI_IMAGE v1`"),
        ("width=4", "wide=4", "line 2: expected `width=` and a number"),
        ("width=4", "width=4000000000", "line 2: width must be from 1 to 4096, not 4000000000"),
        ("height=2", "height=-3", "line 3: height must be a whole number"),
        ("fps=5", "fps=29.97", "line 4: fps must be a whole number"),
        ("frames=2\n", "frames=2\njunk\n", "line 6: expected `---frame---`"),
        (".@#.", ".@#..", "line 7: a row of 5 characters, but width=4"),
        (".@#.", "\x1b[2J", "line 7: a row holds the control character U+001B"),
        (".@#.", "\u{9b}2J", "line 7: a row holds the control character U+009B"),
        (".@#.", "a\rb", "line 7: a row holds the control character U+000D"),
        (".@#.\n", "", "line 8: the frame ends after 1 of its 2 rows"),
        (".@#.\n", ".@#.\n....\n", "line 9: more rows than height=2"),
        ("frames=2", "frames=1", "line 9: more frames than the header's 1"),
        ("frames=2", "frames=3", "line 12: the file ends after 2 of its 3 frames"),
    ] {
        assert_eq!(read(SEQUENCE.replace(from, to)).unwrap_err().to_string(), message);
    }
    assert_eq!(read(b"\xff\xfeG\0").unwrap_err().to_string(), "line 1: not UTF-8 text");
}

#[test]
fn every_truncation_that_loses_a_cell_is_an_error() {
    for length in 0..SEQUENCE.len() - 1 {
        assert!(read(&SEQUENCE[..length]).is_err(), "{length}");
    }
}

#[test]
fn frames_stream_and_an_endless_line_is_refused() {
    use std::io::{BufReader, Read, repeat};
    let mut reader = Reader::new(BufReader::new(SEQUENCE.as_bytes().chain(repeat(b'x')))).unwrap();
    assert!(reader.by_ref().take(2).all(|frame| frame.is_ok()));
    assert_eq!(reader.next().unwrap().unwrap_err().to_string(), "line 12: the line is too long");
    assert!(reader.next().is_none());
}
