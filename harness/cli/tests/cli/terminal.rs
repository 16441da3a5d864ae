//! `view`, `play` and the rest, on a pseudo-terminal whose screen is emulated.

use std::io::{Read, Write};
use std::process::{Child, ExitStatus};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use pty_process::Size;
use pty_process::blocking::{Command, Pty};
use rustix::process::{Pid, Signal, kill_process};
use rustix::termios::{LocalModes, tcgetattr};
use vt100::{MouseProtocolMode, Screen};

use crate::sandbox::{Sandbox, TRILANE};

/// Only a test that is failing waits this long.
const PATIENCE: Duration = Duration::from_secs(60);
const MOVIE: &str = "GEOMETRY3D_TUI_SEQUENCE v1\r\nwidth=3\r\nheight=1\r\nfps=50\r\nframes=2\r\n\
    ---frame---\r\none\r\n\r\n---frame---\r\ntwo\r\n";

struct Terminal {
    pty: Arc<Pty>,
    child: Child,
    output: mpsc::Receiver<Vec<u8>>,
    emulator: vt100::Parser,
    /// All that it has been sent.
    bytes: Vec<u8>,
}

impl Terminal {
    /// With a size of zero, the screen is still emulated at 100x40.
    fn start(sandbox: &Sandbox, call: &str, columns: u16, rows: u16) -> Self {
        Self::of_kind("xterm", sandbox, call, columns, rows)
    }

    fn of_kind(kind: &str, sandbox: &Sandbox, call: &str, columns: u16, rows: u16) -> Self {
        let (pty, other_end) = pty_process::blocking::open().unwrap();
        pty.resize(Size::new(rows, columns)).unwrap();
        let command = Command::new(TRILANE).args(call.split(' ')).current_dir(sandbox.path(""));
        let child = command.env("TERM", kind).env_remove("NO_COLOR").spawn(other_end).unwrap();
        let (pty, (sender, output)) = (Arc::new(pty), mpsc::channel());
        let reader = Arc::clone(&pty);
        thread::spawn(move || {
            let mut bytes = [0; 1 << 16];
            while let Ok(count @ 1..) = (&*reader).read(&mut bytes) {
                _ = sender.send(bytes[..count].to_vec());
            }
        });
        let emulator = if rows == 0 {
            vt100::Parser::new(40, 100, 0)
        } else {
            vt100::Parser::new(rows, columns, 0)
        };
        Self { pty, child, output, emulator, bytes: Vec::new() }
    }

    fn receive(&mut self, timeout: Duration) -> bool {
        let Ok(bytes) = self.output.recv_timeout(timeout) else { return false };
        self.emulator.process(&bytes);
        self.bytes.extend(bytes);
        true
    }

    #[track_caller]
    fn wait_for(&mut self, is_ready: impl Fn(&Screen) -> bool) {
        let started = std::time::Instant::now();
        while !is_ready(self.emulator.screen()) {
            let goes_on = self.receive(PATIENCE) && started.elapsed() < PATIENCE;
            assert!(goes_on, "{}", self.emulator.screen().contents());
        }
    }

    #[track_caller]
    fn wait_for_text(&mut self, text: &str) {
        self.wait_for(|screen| screen.contents().contains(text));
    }

    fn press(&mut self, keys: &str) {
        (&*self.pty).write_all(keys.as_bytes()).unwrap();
    }

    fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    fn is_restored(&self) -> bool {
        let screen = self.emulator.screen();
        let is_cooked = tcgetattr(&*self.pty)
            .unwrap()
            .local_modes
            .contains(LocalModes::ECHO | LocalModes::ICANON);
        let has_mouse = screen.mouse_protocol_mode() != MouseProtocolMode::None;
        is_cooked && !has_mouse && !screen.alternate_screen() && !screen.hide_cursor()
    }

    /// Waits for the end, after which the terminal must be as it was.
    #[track_caller]
    fn finish(&mut self) -> ExitStatus {
        while self.receive(PATIENCE) {}
        assert!(self.is_restored());
        self.child.wait().unwrap()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// The screen without its status line.
fn picture(screen: &Screen) -> Vec<String> {
    let (rows, columns) = screen.size();
    screen
        .rows(0, columns)
        .take(usize::from(rows) - 1)
        .map(|row| row.trim_end().to_owned())
        .collect()
}

fn viewer(sandbox: &Sandbox) -> Terminal {
    let mut terminal = Terminal::start(sandbox, "view cube.obj --set tui.mode=ramp", 90, 20);
    terminal.wait_for_text("d depth");
    terminal
}

#[test]
fn keys_and_the_mouse_change_the_view_and_r_resets_it() {
    let sandbox = Sandbox::new();
    let mut terminal = viewer(&sandbox);
    let first = picture(terminal.emulator.screen());
    let (drag, wheel) = ("\x1b[<0;10;10M\x1b[<32;20;12M\x1b[<0;20;12m", "\x1b[<64;10;10M");
    let moves = ["\x1b[C", "k", "\x1b[1;2D", "+", drag, wheel].map(|keys| (keys, "r"));
    for (keys, undo) in moves.into_iter().chain([("d", "d"), ("m", "mm"), ("?", "x"), (" ", " r")])
    {
        terminal.press(keys);
        terminal.wait_for(|screen| picture(screen) != first);
        terminal.press(undo);
        terminal.wait_for(|screen| picture(screen) == first);
    }
    terminal.press("q");
    assert!(terminal.finish().success());
}

#[test]
fn a_still_view_sends_nothing_and_follows_a_resize() {
    let sandbox = Sandbox::new();
    let mut terminal = viewer(&sandbox);
    while terminal.receive(Duration::from_millis(100)) {}
    let sent = terminal.bytes.len();
    terminal.press("x\x1b[<35;5;5M");
    assert!(!terminal.receive(Duration::from_millis(200)));
    assert_eq!(terminal.bytes.len(), sent);

    terminal.emulator.screen_mut().set_size(40, 120);
    terminal.pty.resize(Size::new(40, 120)).unwrap();
    terminal.wait_for(|screen| {
        screen.rows(0, 120).last().unwrap().contains("fps") && !picture(screen)[28].is_empty()
    });
}

#[test]
fn the_terminal_is_restored_however_the_view_ends() {
    let sandbox = Sandbox::new();
    for key in ["q", "\x03", "\x1b"] {
        let mut terminal = viewer(&sandbox);
        assert!(!terminal.is_restored());
        terminal.press(key);
        assert!(terminal.finish().success());
    }
    for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
        let mut terminal = viewer(&sandbox);
        terminal.signal(signal);
        assert_eq!(
            std::os::unix::process::ExitStatusExt::signal(&terminal.finish()),
            Some(signal.as_raw())
        );
    }
    let mut failing = Terminal::start(&sandbox, "view cube.obj --near 2 --far 1", 90, 20);
    assert_eq!(failing.finish().code(), Some(2));
    failing.wait_for_text("error: ");
}

#[test]
fn a_view_at_rest_is_smooth_even_if_it_cannot_keep_up_that_way() {
    let sandbox = Sandbox::new();
    let shown = |options: &str| {
        let text = sandbox.ok(&format!("view cube.obj --size 90x19{options}"));
        Vec::from_iter(text.lines().map(|row| row.trim_end().to_owned()))
    };
    let (smooth, rough) = (shown(" --supersample 3"), shown(" --supersample 1"));
    assert!(shown("") == smooth && smooth != rough);

    // No frame is quick enough for this rate.
    let call = "view cube.obj --set tui.mode=ramp --fps 10000000";
    let mut terminal = Terminal::start(&sandbox, call, 90, 20);
    terminal.wait_for(|screen| picture(screen) == smooth);
    for keys in ["k", "r", "k", "r"] {
        terminal.press(keys);
        terminal.wait_for(|screen| (picture(screen) == smooth) == (keys == "r"));
    }
}

#[test]
fn a_dumb_terminal_gets_no_escape_sequences() {
    let sandbox = Sandbox::new();
    sandbox.write("a.tui3d", MOVIE);
    for (call, shown) in [
        ("view cube.obj", "##"),
        ("view cube.obj --set tui.mode=half-block", "##"),
        ("render cube.obj --set tui.mode=half-block", "##"),
        ("render cube.obj --size 8x8 --turntable --depth d.npy", ""),
        ("play a.tui3d", "one\r\n\r\ntwo"),
    ] {
        let mut terminal = Terminal::of_kind("dumb", &sandbox, call, 90, 20);
        assert!(terminal.finish().success());
        let text = String::from_utf8_lossy(&terminal.bytes);
        assert!(text.contains(shown) && !text.contains('\x1b'), "{call}: {text:?}");
    }
}

#[test]
fn text_fits_the_terminal_or_takes_a_default_size() {
    let sandbox = Sandbox::new();
    for (size, expected) in [((50, 20), (50, 18)), ((0, 0), (80, 32))] {
        let mut terminal = Terminal::start(&sandbox, "render --demo cube", size.0, size.1);
        assert!(terminal.finish().success());
        let text = String::from_utf8_lossy(&terminal.bytes);
        assert_eq!((text.lines().next().unwrap().len(), text.lines().count()), expected);
    }
    Terminal::start(&sandbox, "view --demo cube", 0, 0).wait_for_text("fps");
}

#[test]
fn binary_data_is_kept_off_the_terminal() {
    let mut terminal = Terminal::start(&Sandbox::new(), "render cube.obj --backend image", 90, 20);
    assert_eq!(terminal.finish().code(), Some(2));
}

#[test]
fn a_batch_shows_its_progress_and_then_clears_it() {
    let sandbox = Sandbox::new();
    let mut terminal =
        Terminal::start(&sandbox, "render --demo cube --size 8x8 --fps 10 --depth d.npy", 90, 20);
    assert!(terminal.finish().success());
    assert!(String::from_utf8_lossy(&terminal.bytes).contains("/30 frames"));
    assert_eq!(terminal.emulator.screen().contents().trim(), "");
}

#[test]
fn play_shows_each_frame_and_leaves_the_last() {
    let sandbox = Sandbox::new();
    sandbox.write("a.tui3d", MOVIE);
    assert_eq!(sandbox.ok("play a.tui3d --once"), "one\n");
    assert_eq!(sandbox.ok("play a.tui3d"), "one\n\ntwo\n");
    let mut terminal = Terminal::start(&sandbox, "play a.tui3d", 90, 20);
    assert!(terminal.finish().success());
    assert_eq!(terminal.emulator.screen().contents().trim(), "two");

    let mut looping = Terminal::start(&sandbox, "play a.tui3d --loop", 90, 20);
    ["two", "one"].into_iter().for_each(|frame| looping.wait_for_text(frame));
    looping.press("q");
    assert!(looping.finish().success());
}

#[test]
fn play_shows_what_render_wrote() {
    let sandbox = Sandbox::new();
    sandbox.ok("render --demo torus -o a.tuiimg");
    assert_eq!(sandbox.ok("play a.tuiimg"), sandbox.ok("render --demo torus"));
}

#[test]
fn play_names_the_line_of_an_escape_character_and_does_not_pass_it_on() {
    let sandbox = Sandbox::new();
    sandbox.write("a.tui3d", MOVIE.replace("two", "\x1bc"));
    sandbox.fails(1, "play a.tui3d", "a.tui3d: line 10");
    assert_eq!(sandbox.run("play a.tui3d").stdout, b"one\n");
}

#[test]
fn a_live_view_goes_through_any_backend_that_draws_in_a_terminal() {
    let sandbox = Sandbox::new();
    std::fs::copy(trilane_fixtures::dependency("trilane-probe"), sandbox.path("probe.so")).unwrap();
    let call = "view cube.obj --backend probe.so --size 40x20";
    let mut terminal = Terminal::start(&sandbox, call, 100, 30);
    terminal.wait_for_text("\nintrinsics 27.47 27.47 20.00 10.00");
    terminal.press("?");
    terminal.wait_for(|screen| !screen.contents().contains("intrinsics"));
    terminal.press(" ");
    terminal.wait_for_text("intrinsics");
    terminal.press("q");
    assert!(terminal.finish().success());

    assert!(sandbox.ok(call).contains("intrinsics 27.47"));
    sandbox.fails(2, "view cube.obj --backend svg", "terminal");
}

#[test]
fn a_view_of_a_camera_file_fills_the_given_size() {
    let sandbox = Sandbox::new();
    sandbox.transforms("t.json", &["a"], "");
    assert_eq!(sandbox.ok("view wall.obj --cameras t.json --size 40x12").lines().count(), 12);
}
