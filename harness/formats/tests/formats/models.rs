//! Files that other programs wrote, with counts and bounds that other readers found.

use std::path::{Path, PathBuf};

use trilane::glam::DVec3;
use trilane_formats::{MaterialDetail, Model};

use crate::common::{assert_fails, objects, reading};

fn test_data() -> PathBuf {
    std::env::var_os("TRILANE_TEST_DATA").expect("TRILANE_TEST_DATA is not set").into()
}

fn point(text: &str) -> DVec3 {
    DVec3::from_slice(&text.split(' ').map(|value| value.parse().unwrap()).collect::<Vec<_>>())
}

#[test]
#[ignore = "needs third-party models in TRILANE_TEST_DATA"]
fn every_listed_file_has_its_count_and_bounds() {
    check_list(&test_data(), MaterialDetail::Cutouts);
}

#[test]
#[ignore = "needs third-party models in TRILANE_TEST_DATA"]
fn every_colored_or_compressed_file_has_its_count_and_bounds_at_each_detail() {
    for detail in [MaterialDetail::Ignore, MaterialDetail::Cutouts, MaterialDetail::Color] {
        check_list(&test_data().join("more"), detail);
    }
}

fn check_list(folder: &Path, detail: MaterialDetail) {
    let list = std::fs::read_to_string(folder.join("SOURCES.tsv")).unwrap();
    let mut rows = Vec::from_iter(list.lines().skip(1).map(|row| Vec::from_iter(row.split('\t'))));
    // Textures and screenshots are listed without a count.
    rows.retain(|row| !row[1].is_empty());
    assert!(!rows.is_empty());
    for row in rows {
        let (file, count, min, max) = (row[0], row[1].parse::<u64>().unwrap(), row[2], row[3]);
        let model = Model::open_with(folder.join(file), &reading(detail));
        if count == 0 {
            assert_fails(model, "no faces");
            continue;
        }
        let model = model.unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(model.triangle_count(), count, "{file}");
        assert!(model.warnings().is_empty(), "{file}: {:?}", model.warnings());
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
