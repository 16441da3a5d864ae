//! What must not cost a distant model its detail.

use trilane::glam::DVec3;
use trilane_formats::Format::Obj;

use crate::common::*;

const SITE: &str = "v 500000.1 5400000.1 2.1\nv 500001.2 5400000.3 2.2\nv 500001.3 5400001.4 2.3\n\
    v 500000.2 5400001.2 2.2\nf 1 2 3\nf 1 3 4\n";

#[test]
fn faces_that_are_never_drawn_change_neither_bounds_nor_vertices() {
    let strays = [
        "v 0 0 0\n",
        "v 0 0 0\nf -1 -1 -1\n",
        "v 0 0 0\nf 1 -1 -1\n",
        "v 0 0 0\nv 0 0 0\nf 1 -1 -2\n",
        "v 0 0 0\nv 1 0 0\nv 2 0 0\nf -1 -2 -3\n",
        "v 0 0 0\nv nan 0 0\nf 1 -1 -2\n",
        "v 1e300 0 0\nf -1 -1 -1\n",
    ];
    for stray in strays {
        let model = parse(SITE.to_owned() + &stray.repeat(9), Obj);
        assert_eq!(model.bounds(), parse(SITE, Obj).bounds(), "{stray}");
        assert_eq!(triangles(model)[..2], triangles(parse(SITE, Obj)), "{stray}");
    }
}

#[test]
fn a_few_far_faces_do_not_cost_the_rest_their_detail() {
    let strays = [
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nf -1 -2 -3\n",
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nf -1 -2 -3\nf -1 -3 -2\n",
        "v 0 0 0\nf 1 2 -1\n",
        "v -1e7 -1e7 0\nv 1e7 -1e7 0\nv 0 2e7 0\nf -1 -2 -3\n",
    ];
    for stray in strays {
        let corner = triangles(parse(SITE.to_owned() + stray, Obj))[0][1];
        assert_near(corner, DVec3::new(500_001.2, 5_400_000.3, 2.2));
    }
}
