//! The examples at the end of each `--help`.

pub(super) const ALL: &str = "\
Examples:
  trilane render part.stl -o part.png
  trilane render scan.ply --cameras transforms.json --depth depth.npy
  trilane view --demo torus

`trilane COMMAND --help` has each command's options, and more examples.
The exit status is 0 for success, 1 for a failed job or check, and 2 for a wrong call.";

pub(super) const RENDER: &str = "\
Examples:
  A preview, as text and as a picture
    trilane render part.stl
    trilane render part.stl -o part.png
  A preview of every model in a folder
    trilane render --each parts -o 'previews/{name}.png'
  Depth from one calibrated camera
    trilane render scan.ply --size 640x480 --intrinsics 525,525,319.5,239.5 --depth depth.npy
  Depth and a mask for each photograph
    trilane render scan.ply --cameras transforms.json --depth depth.npy --mask 'masks/{name}.png'
  Animations
    trilane render part.stl --turntable --shading smooth -o part.gif
    trilane render --demo dolly --duration 8 -o dolly.html";

pub(super) const VIEW: &str = "\
Examples:
  trilane view part.stl
  trilane view --demo hitchcock --set tui.mode=ramp
  trilane view scan.ply --cameras transforms.json

Arrows or a drag orbit, + and - or the wheel zoom, ? lists all the keys, and q quits.";

pub(super) const PLAY: &str = "\
Examples:
  trilane render --demo torus --duration 4 -o torus.tui3d
  trilane play torus.tui3d

Space pauses, and q quits.";

pub(super) const CHECK: &str = "\
Examples:
  Every engine and backend, on built-in scenes
    trilane check
  The same on a scene of yours
    trilane check scan.ply --cameras transforms.json
  One backend, by name or as a library such as ./raster.so
    trilane check --backend svg";

pub(super) const BENCH: &str = "\
Examples:
  trilane bench
  trilane bench part.stl --size 1920x1080 --json > before.json
  trilane bench part.stl --size 1920x1080 --baseline before.json
  trilane bench --demo torus --backend svg";

pub(super) const BACKENDS: &str = "\
Examples:
  trilane backends
  trilane backends --plugin-dir my-plugins";

pub(super) const INFO: &str = "\
Examples:
  trilane info part.stl
  trilane info part.stl --json";

pub(super) const COMPLETIONS: &str = "\
Examples:
  source <(trilane completions bash)
  trilane completions zsh > ~/.zfunc/_trilane
  trilane completions fish > ~/.config/fish/completions/trilane.fish";
