//! The examples of `trilane-jobs` give the command's bytes.

use std::env;

use trilane_jobs::Job;

use crate::sandbox::{Outcome, Sandbox};

const IS_CHILD: &str = "TRILANE_EXAMPLE_TEST";
const PART: &str = "solid\nfacet normal 0 0 0\nouter loop\nvertex 0 0 0\nvertex 2 0 0\nvertex 0 1 3\n\
    endloop\nendfacet\nendsolid\n";
const SCAN: &str = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n\
    property float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n\
    -1 -1 2\n1 -1 3\n0 1 4\n3 0 1 2\n";

mod examples {
    pub(super) fn preview() {
        mod example {
            include!("../../../jobs/doc/preview.rs");
            pub(super) const MAIN: fn() -> trilane_jobs::Result<()> = main;
        }
        example::MAIN().unwrap();
    }

    pub(super) fn depth_maps() {
        mod example {
            include!("../../../jobs/doc/depth_maps.rs");
            pub(super) const MAIN: fn() -> trilane_jobs::Result<()> = main;
        }
        example::MAIN().unwrap();
    }
}

/// The examples name files in the working folder, so they run in a process of their own.
#[test]
fn the_examples_write_what_the_command_writes() {
    if env::var_os(IS_CHILD).is_some() {
        examples::preview();
        return examples::depth_maps();
    }
    let sandbox = Sandbox::new();
    sandbox.write("part.stl", PART);
    sandbox.write("scan.ply", SCAN);
    sandbox.transforms("transforms.json", &["a", "b"], r#""k1": 0.2,"#);
    let mut child = sandbox.program(env::current_exe().unwrap().to_str().unwrap());
    let outcome = Outcome::of(child.arg("the_examples_write_what").env(IS_CHILD, ""));
    assert_eq!(outcome.status, Some(0), "{}", String::from_utf8_lossy(&outcome.stdout));

    sandbox.ok("render part.stl -o command/part.png");
    sandbox.ok("render scan.ply --cameras transforms.json --depth command/depth/{name}.npy");
    for name in ["part.png", "depth/a.npy", "depth/b.npy"] {
        assert!(sandbox.read(name) == sandbox.read(&format!("command/{name}")), "{name}");
    }
    let pixels = Job::model(sandbox.path("part.stl")).preview().unwrap().pixels;
    assert!(pixels.into_iter().map(u16::from).eq(sandbox.png("command/part.png").values));
}
