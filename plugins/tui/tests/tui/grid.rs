use trilane_tui::{Grid, Mode, Style};

/// A negative luma stands for background.
fn painted(style: &Style, columns: u32, rows: u32, luma: &[f32]) -> Grid {
    let mut grid = Grid::default();
    grid.paint(style, columns, rows, luma, |sample| luma[sample] >= 0.0);
    grid
}

fn text(style: &Style, columns: u32, rows: u32, luma: &[f32]) -> String {
    let mut text = String::new();
    painted(style, columns, rows, luma).write_text(&mut text);
    text
}

fn changes(shown: &Grid, next: &Grid) -> String {
    let mut text = String::new();
    next.write_changes(shown, &mut text);
    text
}

#[test]
fn the_ramp_rounds_and_clamps_and_an_unlit_face_hides_the_background() {
    assert_eq!(text(&Style::default(), 4, 1, &[0.0, 0.5, 1.0, -1.0]), " +@.\n");
    let style = Style { ramp: "ab".parse().unwrap(), ..Style::default() };
    assert_eq!(text(&style, 2, 1, &[0.4, 2.0]), "ab\n");
}

#[test]
fn backgrounds_are_geometry3ds() {
    for (name, expected) in [
        ("dotted", "....\n....\n"),
        ("blank", "    \n    \n"),
        ("checker", ". . \n . .\n"),
        ("~", "~~~~\n~~~~\n"),
    ] {
        let style = Style { background: name.parse().unwrap(), ..Style::default() };
        assert_eq!(text(&style, 4, 2, &[-1.0; 8]), expected);
    }
}

#[test]
fn characters_that_would_break_the_grid_are_refused() {
    for ramp in ["", "a\x1b", "a\n", "a\u{9b}", "a漢", "e\u{301}"] {
        assert!(ramp.parse::<trilane_tui::Ramp>().is_err(), "{ramp:?}");
    }
    assert!("\x07".parse::<trilane_tui::Background>().is_err());
    assert!(" ░▒▓█".parse::<trilane_tui::Ramp>().is_ok());
}

#[test]
fn half_blocks_set_only_the_colors_that_change_and_reset_them() {
    let style = Style { mode: Mode::HalfBlock, ..Style::default() };
    let luma = [1.0, 1.0, -1.0, -1.0, /* bottom */ 0.0, -1.0, 0.5, -1.0];
    let expected = "\x1b[38;5;231m\x1b[48;5;16m▀\x1b[49m▀\x1b[38;5;244m▄\x1b[39m \n";
    assert_eq!(text(&style, 4, 1, &luma), expected);
}

#[test]
fn braille_puts_each_dot_in_its_place_and_dithers() {
    let style = Style { mode: Mode::Braille, ..Style::default() };
    for (sample, dot) in "⠁⠈⠂⠐⠄⠠⡀⢀".chars().enumerate() {
        let luma: [f32; 8] = std::array::from_fn(|index| f32::from(index == sample));
        assert_eq!(text(&style, 1, 1, &luma), format!("{dot}\n"));
    }
    assert_eq!(text(&style, 1, 1, &[0.5; 8]), "⢕\n");
}

#[test]
fn only_changed_cells_are_sent() {
    let style = Style::default();
    let shown = painted(&style, 4, 2, &[-1.0; 8]);
    let next = painted(&style, 4, 2, &[-1.0, 1.0, 1.0, 0.11, -1.0, -1.0, -1.0, 0.5]);
    assert_eq!(changes(&shown, &shown), "");
    assert_eq!(changes(&shown, &next), "\x1b[1;2H@@\x1b[2;4H+");
    assert_eq!(changes(&Grid::default(), &shown), "\x1b[1;1H....\x1b[2;1H....");
}

#[test]
fn text_is_cut_padded_and_made_harmless() {
    let mut grid = Grid::default();
    grid.set_text(3, 3, "abcd\n\x1b\n");
    assert_eq!(changes(&Grid::default(), &grid), "\x1b[1;1Habc\x1b[2;1H?  \x1b[3;1H   ");
}
