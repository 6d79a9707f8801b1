//! A pack must give the reports that its originals give, and hold no `SECRET`.

mod configs;
mod paths;
mod rows;
mod sheets;

use std::path::{Path, PathBuf};

use hitcurve_base::error::{Error, Result};
use hitcurve_base::files::{Files, MemoryFiles};

use super::{Pack, PackedRows, pack};
use crate::cli::examples;
use crate::{Format, Method, Overrides, RunOptions, Scenario};

/// Of a larger grid, such as one that is searched, only the first point is run.
const MOST_POINTS: usize = 1000;

fn files_of(texts: &[(&str, &str)]) -> MemoryFiles {
    texts.iter().fold(MemoryFiles::default(), |files, (path, text)| files.with(path, *text))
}

fn try_pack(files: &dyn Files, scenarios: &[&str]) -> Result<Pack> {
    pack(files, &scenarios.iter().map(PathBuf::from).collect::<Vec<_>>(), PackedRows::All)
}

/// The CSV files of a small sample, and the warnings but for those of columns that nothing reads.
fn report(files: &dyn Files, path: &str, overrides: &Overrides) -> (Vec<(String, String)>, Vec<String>) {
    let mut scenario = Scenario::load_from(files, path, &overrides.clone().trials(64)).unwrap();
    if scenario.grid().len() > MOST_POINTS {
        scenario.keep_first_point();
    }
    let results = scenario.run(&RunOptions::default().method(Method::Sample)).unwrap();
    let tables = results.render(&[Format::Csv]).unwrap().into_iter();
    let warnings =
        scenario.diagnostics().iter().map(Error::message).filter(|text| !text.starts_with("nothing reads"));
    (
        tables.map(|file| (file.name, String::from_utf8(file.bytes).unwrap())).collect(),
        warnings.map(String::from).collect(),
    )
}

#[track_caller]
fn assert_same_report(files: &dyn Files, path: &str, pack: &Pack, packed_path: &str, overrides: &Overrides) {
    let (tables, warnings) = report(files, path, overrides);
    let (packed_tables, packed_warnings) = report(&pack.in_memory(), packed_path, overrides);
    assert!(!tables.is_empty());
    assert_eq!(packed_tables, tables, "{path}");
    // A warning that quoted a password quotes what stands in its place.
    let warnings: Vec<String> = warnings.iter().map(|warning| warning.replace("secret", "hidden")).collect();
    assert!(packed_warnings.iter().all(|warning| warnings.contains(warning)), "{packed_warnings:?}");
}

#[track_caller]
fn round_trip(files: &dyn Files, scenarios: &[&str]) -> Pack {
    let pack = try_pack(files, scenarios).unwrap();
    assert_eq!(pack.scenarios.len(), scenarios.len());
    for (path, packed_path) in scenarios.iter().zip(&pack.scenarios) {
        assert_same_report(files, path, &pack, packed_path, &Overrides::default());
    }
    for (path, text) in &pack.files {
        assert!(!format!("{path}{text}").to_lowercase().contains("secret"), "{path}:\n{text}");
    }
    pack
}

#[test]
fn the_shipped_scenarios_give_the_same_reports_from_one_pack() {
    let paths: Vec<String> = examples::names().map(|name| format!("/home/scenarios/{name}.toml")).collect();
    let mut files = MemoryFiles::default();
    for (name, path) in examples::names().zip(&paths) {
        for (path, bytes) in examples::files(name, Path::new(path)).unwrap() {
            files = files.with(path, bytes);
        }
    }
    let pack = round_trip(&files, &paths.iter().map(String::as_str).collect::<Vec<_>>());
    assert_eq!(pack.scenarios[0], "army.toml");
    assert_eq!(pack.files["quest/quest.rules"], include_str!("../../../scenarios/quest/quest.rules"));
}
