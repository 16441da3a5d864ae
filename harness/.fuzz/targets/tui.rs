//! The reader of `.tui3d` and `.tuiimg`: no control character of a file may reach the terminal.
#![no_main]

use trilane_tui::{Grid, Reader};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(reader) = Reader::new(bytes) else { return };
    let header = reader.header();
    for frame in reader.map_while(Result::ok) {
        assert_eq!(frame.matches('\n').count(), header.rows as usize);
        assert!(!frame.contains(|c: char| c.is_control() && c != '\n'));
        Grid::default().set_text(header.columns, header.rows, &frame);
    }
});
