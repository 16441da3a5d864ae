//! A folder of small models to run the binary in, and readers for what it writes.

use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

pub(crate) const TRILANE: &str = env!("CARGO_BIN_EXE_trilane");

/// An 8x8 camera at the origin, which looks along +z with y down.
pub(crate) const SMALL: &str = "--size 8x8 --intrinsics 8,8,3.5,3.5 --near 0.01";

/// The cube from -1 to 1, wound outward.
const CUBE: &str = "v -1 -1 -1\nv 1 -1 -1\nv 1 1 -1\nv -1 1 -1\nv -1 -1 1\nv 1 -1 1\nv 1 1 1\nv -1 1 1\n\
    f 4 3 2 1\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n";

pub(crate) struct Sandbox(TempDir);

pub(crate) struct Outcome {
    pub status: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

/// An npy file.
pub(crate) struct Array {
    pub header: String,
    pub bytes: Vec<u8>,
}

/// The first channel of a PNG.
pub(crate) struct Grey {
    pub width: usize,
    pub height: usize,
    pub values: Vec<u16>,
}

impl Sandbox {
    /// It holds `cube.obj`, `wall.obj` at a depth of 2, and `ramp.obj`, which crosses that wall.
    pub(crate) fn new() -> Self {
        // A test run in the background ignores SIGINT. Children inherit that, but not a handler.
        static HEED_INTERRUPTS: std::sync::Once = std::sync::Once::new();
        HEED_INTERRUPTS.call_once(|| {
            let always = std::sync::Arc::new(true.into());
            signal_hook::flag::register_conditional_default(signal_hook::consts::SIGINT, always)
                .unwrap();
        });
        let sandbox = Self(tempfile::tempdir().unwrap());
        sandbox.write("cube.obj", CUBE);
        sandbox.wall("wall.obj", 2.0);
        sandbox.polygon(
            "ramp.obj",
            &[[-1.0, -2.0, 1.0], [2.0, -2.0, 4.0], [2.0, 2.0, 4.0], [-1.0, 2.0, 1.0]],
        );
        sandbox
    }

    pub(crate) fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// Writes an OBJ of one face.
    pub(crate) fn polygon(&self, name: &str, corners: &[[f64; 3]]) {
        let vertices =
            String::from_iter(corners.iter().map(|[x, y, z]| format!("v {x} {y} {z}\n")));
        let face = String::from_iter((1..=corners.len()).map(|index| format!(" {index}")));
        self.write(name, format!("{vertices}f{face}\n"));
    }

    /// Writes a square that fills the view of [`SMALL`] at a depth.
    pub(crate) fn wall(&self, name: &str, d: f64) {
        self.polygon(name, &[[-d, -d, d], [d, -d, d], [d, d, d], [-d, d, d]]);
    }

    /// Writes a `transforms.json` with a view like [`SMALL`] for each image, each a unit further
    /// back than the last. `extra` goes among the last view's keys.
    pub(crate) fn transforms(&self, name: &str, images: &[&str], extra: &str) {
        let frames = images.iter().enumerate().map(|(back, image)| {
            let pose = format!("[[1,0,0,0],[0,-1,0,0],[0,0,-1,-{back}],[0,0,0,1]]");
            let extra = if back + 1 == images.len() { extra } else { "" };
            format!(r#"{{{extra} "file_path": "{image}", "transform_matrix": {pose}}}"#)
        });
        let frames = Vec::from_iter(frames).join(",");
        self.write(
            name,
            format!(r#"{{"w":8,"h":8,"fl_x":8,"fl_y":8,"cx":4,"cy":4,"frames":[{frames}]}}"#),
        );
    }

    /// Copies a backend with a planted fault here, as `NAME.so`.
    pub(crate) fn plugin(&self, name: &str) {
        fs::copy(trilane_fixtures::build(name).path(), self.path(format!("{name}.so"))).unwrap();
    }

    /// The names in a folder, hidden ones too, in order.
    pub(crate) fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names =
            Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
        names.sort();
        names
    }

    pub(crate) fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env_remove("TRILANE_PLUGIN_PATH").stdin(Stdio::null());
        command
    }

    /// `trilane` with a call's words, which are split at spaces.
    pub(crate) fn command(&self, call: &str) -> Command {
        let mut command = self.program(TRILANE);
        command.args(call.split(' ').filter(|word| !word.is_empty()));
        command
    }

    pub(crate) fn run(&self, call: &str) -> Outcome {
        Outcome::of(&mut self.command(call))
    }

    /// Runs a call that must succeed in silence, and gives its standard output.
    #[track_caller]
    pub(crate) fn ok(&self, call: &str) -> String {
        let outcome = self.run(call);
        assert_eq!((outcome.status, outcome.stderr.as_str()), (Some(0), ""), "{call}");
        String::from_utf8(outcome.stdout).unwrap()
    }

    /// Runs a call that must end with `status` and one line that holds `words`, and leave no file.
    #[track_caller]
    pub(crate) fn fails(&self, status: i32, call: &str, words: &str) {
        self.command_fails(status, &mut self.command(call), words);
    }

    #[track_caller]
    pub(crate) fn command_fails(&self, status: i32, command: &mut Command, words: &str) {
        let before = self.list("");
        let Outcome { status: found, stderr, .. } = Outcome::of(command);
        assert_eq!(found, Some(status), "{command:?}: {stderr}");
        assert!(stderr.starts_with("error: ") && stderr.contains(words), "{command:?}: {stderr}");
        assert_eq!(stderr.matches(char::is_control).count(), 1, "{command:?}: {stderr:?}");
        assert_eq!(self.list(""), before, "{command:?}");
    }

    /// The depths of `render` with these arguments.
    #[track_caller]
    pub(crate) fn depth(&self, arguments: &str) -> Vec<f32> {
        self.ok(&format!("render {arguments} --depth depth.npy"));
        self.array("depth.npy").floats()
    }

    pub(crate) fn array(&self, name: &str) -> Array {
        let file = self.read(name);
        let (header, bytes) = file[10..].split_at(u16::from_le_bytes([file[8], file[9]]).into());
        Array { header: String::from_utf8(header.to_vec()).unwrap(), bytes: bytes.to_vec() }
    }

    pub(crate) fn png(&self, name: &str) -> Grey {
        let mut reader = png::Decoder::new(Cursor::new(self.read(name))).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let info = reader.next_frame(&mut bytes).unwrap();
        let (width, height) = (info.width as usize, info.height as usize);
        let first = |pixel: &[u8]| match info.bit_depth {
            png::BitDepth::Sixteen => u16::from_be_bytes([pixel[0], pixel[1]]),
            _ => pixel[0].into(),
        };
        Grey { width, height, values: bytes.chunks(info.line_size / width).map(first).collect() }
    }
}

impl Outcome {
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let stderr = String::from_utf8(output.stderr).unwrap();
        Self { status: output.status.code(), stdout: output.stdout, stderr }
    }
}

impl Array {
    pub(crate) fn floats(&self) -> Vec<f32> {
        self.bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
    }

    pub(crate) fn ids(&self) -> Vec<i32> {
        self.bytes.as_chunks().0.iter().map(|&bytes| i32::from_le_bytes(bytes)).collect()
    }

    pub(crate) fn shape(&self) -> Vec<usize> {
        let sides = self.header.split(['(', ')']).nth(1).unwrap();
        sides.split(',').filter_map(|side| side.trim().parse().ok()).collect()
    }
}

/// The first and last column, and the first and last row, in which something is `covered`.
pub(crate) fn extent(width: usize, covered: impl Iterator<Item = bool>) -> [usize; 4] {
    let pixels =
        covered.enumerate().filter(|&(_, covered)| covered).map(|(at, _)| (at % width, at / width));
    pixels.fold([usize::MAX, 0, usize::MAX, 0], |[left, right, top, bottom], (x, y)| {
        [left.min(x), right.max(x), top.min(y), bottom.max(y)]
    })
}

#[track_caller]
pub(crate) fn assert_close(found: &[f32], expected: &[f32]) {
    let is_close =
        |(found, expected): (&f32, &f32)| (found - expected).abs() <= 1e-5 * expected.abs();
    let all_close = found.len() == expected.len() && found.iter().zip(expected).all(is_close);
    assert!(all_close, "{found:?} is not {expected:?}");
}
