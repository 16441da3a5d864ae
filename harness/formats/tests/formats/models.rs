//! Files that other programs wrote, with counts and bounds that other readers found.

use std::path::PathBuf;

use trilane::glam::DVec3;
use trilane_formats::Model;

use crate::common::{assert_fails, objects};

fn test_data() -> PathBuf {
    std::env::var_os("TRILANE_TEST_DATA").expect("TRILANE_TEST_DATA is not set").into()
}

fn point(text: &str) -> DVec3 {
    DVec3::from_slice(&text.split(' ').map(|value| value.parse().unwrap()).collect::<Vec<_>>())
}

#[test]
#[ignore = "needs third-party models in TRILANE_TEST_DATA"]
fn every_listed_file_has_its_count_and_bounds() {
    let list = std::fs::read_to_string(test_data().join("SOURCES.tsv")).unwrap();
    let rows: Vec<Vec<&str>> = list.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    assert!(!rows.is_empty());
    for row in rows {
        let (file, count, min, max) = (row[0], row[1].parse::<u64>().unwrap(), row[2], row[3]);
        let model = Model::open(test_data().join(file));
        if count == 0 {
            assert_fails(model, "no faces");
            continue;
        }
        let model = model.unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(model.triangle_count(), count, "{file}");
        // Morphed and skinned models are listed without bounds.
        if !min.is_empty() {
            let (found, min, max) = (model.bounds().unwrap(), point(min), point(max));
            let slack = 1e-6 * min.abs().max(max.abs()).max_element();
            let agree = found.min.abs_diff_eq(min, slack) && found.max.abs_diff_eq(max, slack);
            assert!(agree, "{file}: {found:?}");
        }
        let prepared: usize = objects(model).iter().map(|o| o.mesh.triangles().len()).sum();
        assert_eq!(prepared as u64, count, "{file}");
    }
}
