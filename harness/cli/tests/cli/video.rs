//! MP4 and QuickTime files, from the real ffmpeg and from scripts that stand for other builds.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::sandbox::{Outcome, Sandbox};

const OLDER: &[u8] = b"an older file";

/// A call to an ffmpeg that lists these encoders, of which only one works. Its "video" holds its
/// arguments.
fn with_encoders(sandbox: &Sandbox, listed: &[&str], working: &str) -> Command {
    let listing = String::from_iter(listed.iter().map(|name| format!(" V....D {name} About it\n")));
    let script = format!(
        r#"#!/bin/sh
        for last; do :; done
        case "$*" in
        *-encoders*) echo 'Encoders:
{listing}';;
        *"-c:v {working} "*) cat > /dev/null; [ "$last" = - ] || echo "$*" > "$last";;
        *) echo no device >&2; exit 1;;
        esac"#
    );
    // A file that this process wrote could still be open in another test's child, and so be busy.
    sandbox.write("script", script);
    let install = ["-c", "mkdir -p bin; cp script bin/ffmpeg; chmod +x bin/ffmpeg"];
    assert_eq!(Outcome::of(sandbox.program("sh").args(install)).status, Some(0));
    let mut command = sandbox.command("render --demo cube --size 32x24 --fps 3 -o a.mp4");
    command.env("PATH", format!("{}:/usr/bin:/bin", sandbox.path("bin").display()));
    command
}

#[test]
fn any_h264_encoder_that_works_is_used() {
    let sandbox = Sandbox::new();
    for (listed, best) in [
        (&["mpeg4", "libopenh264", "libx264rgb", "libx264"][..], "libx264"),
        (&["mpeg4", "h264_nvenc", "libopenh264"], "libopenh264"),
        (&["mpeg4", "h264_nvenc", "h264_videotoolbox"], "h264_videotoolbox"),
    ] {
        let outcome = Outcome::of(&mut with_encoders(&sandbox, listed, best));
        assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
        let arguments = String::from_utf8(sandbox.read("a.mp4")).unwrap();
        assert!(arguments.contains(&format!("-c:v {best} ")), "{arguments}");
        assert_eq!(arguments.contains("-b:v"), best != "libx264", "{arguments}");
    }
}

#[test]
fn no_other_codec_stands_in_for_h264() {
    let sandbox = Sandbox::new();
    for (listed, words) in
        [(&["mpeg4"][..], "no H.264 encoder"), (&["mpeg4", "h264_qsv"], "tried h264_qsv")]
    {
        sandbox.command_fails(1, &mut with_encoders(&sandbox, listed, "mpeg4"), words);
    }
    let mut failing = with_encoders(&sandbox, &["libx264"], "none");
    sandbox.command_fails(1, &mut failing, "ffmpeg failed: no device");
}

#[test]
fn a_missing_or_failing_ffmpeg() {
    let sandbox = Sandbox::new();
    sandbox.write("a.mp4", OLDER);
    let mut command = sandbox.command("render --demo cube --fps 3 -o a.mp4");
    sandbox.command_fails(1, command.env("PATH", sandbox.path("bin")), "needs ffmpeg");

    sandbox.write("bin/ffmpeg", "#!/bin/sh\necho no encoder >&2\nexit 1\n");
    fs::set_permissions(sandbox.path("bin/ffmpeg"), fs::Permissions::from_mode(0o755)).unwrap();
    sandbox.command_fails(1, &mut command, "ffmpeg failed: no encoder");
    assert_eq!(sandbox.read("a.mp4"), OLDER);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_video_holds_every_frame_with_the_pictures_shades() {
    let sandbox = Sandbox::new();
    for name in ["a.mp4", "a.MOV"] {
        sandbox.ok(&format!("render cube.obj --size 63x47 --turntable --duration 1 --fps 12 -o {name} -o a.npy --supersample 2"));
        let decode = ["-loglevel", "error", "-i", name, "-f", "rawvideo", "-pix_fmt", "gray", "-"];
        let video = Outcome::of(sandbox.program("ffmpeg").args(decode)).stdout;
        assert_eq!(video.len(), 12 * 64 * 48);

        let unpadded = video
            .chunks(64 * 48)
            .flat_map(|frame| frame.chunks(64).take(47))
            .flat_map(|row| &row[..63]);
        let luma = sandbox.array("a.npy").floats();
        let errors =
            unpadded.zip(&luma).map(|(&shade, luma)| (f32::from(shade) - 255.0 * luma).abs());
        let mean = errors.sum::<f32>() / luma.len() as f32;
        assert!(mean < 3.0, "{name}: {mean}");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn color_is_tagged_and_reaches_the_edges() {
    let sandbox = Sandbox::new();
    for (name, width, height) in
        [("a.mp4", 1280, 720), ("a.mov", 65, 48), ("a.mp4", 64, 47), ("a.mp4", 1, 1)]
    {
        let background = "--set image.background=#00c040";
        let call =
            format!("render cube.obj --size {width}x{height} --far 0.1 {background} -o {name}");
        assert_eq!(sandbox.run(&call).status, Some(0));

        let decode = [
            "-i",
            name,
            "-sws_flags",
            "accurate_rnd+full_chroma_int",
            "-f",
            "rawvideo",
            "-pix_fmt",
            "rgb24",
            "-",
        ];
        let Outcome { stdout: pixels, stderr, .. } =
            Outcome::of(sandbox.program("ffmpeg").args(decode));
        assert!(stderr.contains("h264") && stderr.contains("yuv420p(tv, bt709"), "{stderr}");
        assert_eq!(pixels.len(), 3 * (width + width % 2) * (height + height % 2));
        for pixel in pixels.chunks(3) {
            let is_green = pixel.iter().zip([0, 0xc0, 0x40]).all(|(a, b)| a.abs_diff(b) <= 3);
            assert!(is_green, "{call}: {pixel:?}");
        }
    }
}
