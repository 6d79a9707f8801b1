//! What goes into a shared page: scenarios with their rules and tables, as text, and nothing that they do not use.
//!
//! `layout` gives each file its path, `tables` trims the sheets, `writing` makes text of them, and `check` compares the
//! result with the original.

mod check;
mod layout;
mod tables;
#[cfg(test)]
mod tests;
mod writing;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use hitcurve_base::error::{Error, Result};
use hitcurve_base::files::{Files, read_lossily};
use hitcurve_base::limits::FILE_BYTES;

use crate::analysis::{Method, Results, RunOptions, UNOBSERVED};
use crate::scenario::{LoadedContents, Scenario};
use layout::{PackPaths, ScenarioFolder};
use tables::TableFiles;
use writing::Style;

/// The files of a shared page, and what to tell the user about them.
#[derive(Clone, Default)]
pub(crate) struct Pack {
    /// Text files, by relative paths with `/`.
    pub files: BTreeMap<String, String>,
    /// The paths among them of the scenarios, in the order given.
    pub scenarios: Vec<String>,
    /// What each table holds, in a short sentence.
    pub held: Vec<String>,
    /// What was left out, a short sentence for each file.
    pub left_out: Vec<String>,
}

/// A scenario as it loads from its own files.
struct Original<'a> {
    path: &'a Path,
    scenario_folder: ScenarioFolder,
    scenario: Scenario,
    read: Vec<(PathBuf, LoadedContents)>,
}

/// Which rows of the tables a pack holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum PackedRows {
    /// Only the rows that some point reads.
    Read,
    All,
}

impl PackedRows {
    /// Marks these rows as read in the scenario's tables. That takes a small run if any table is looked up.
    fn note(self, scenario: &mut Scenario) {
        if self == Self::All {
            scenario.note_all_rows();
        } else if scenario.note_lookups_by_results() {
            let scenario = scenario.with_least_effort();
            let method = if scenario.search().is_some() { scenario.method() } else { Method::Sample };
            // A point that fails reads no more, and the page will show its error.
            drop(Results::measure(scenario, &RunOptions::default().method(method), UNOBSERVED));
        }
    }
}

/// Packs the `scenarios`. Each gives the same results from the pack as from `files`, or else it is refused.
#[cfg_attr(target_family = "wasm", expect(dead_code))]
pub(crate) fn pack(files: &dyn Files, scenarios: &[PathBuf], rows: PackedRows) -> Result<Pack> {
    pack_with(files, scenarios, rows, PackPaths::of)
}

/// Packs files that are already a page's, and so keep their paths.
#[cfg(target_family = "wasm")]
pub(crate) fn pack_in_place(files: &dyn Files, scenarios: &[PathBuf]) -> Result<Pack> {
    pack_with(files, scenarios, PackedRows::Read, PackPaths::unchanged)
}

fn pack_with(
    files: &dyn Files,
    scenarios: &[PathBuf],
    rows: PackedRows,
    layout: fn(&[Original<'_>]) -> PackPaths,
) -> Result<Pack> {
    let mut originals = Vec::new();
    for path in scenarios {
        let loaded = Scenario::load_with_inventory(files, path);
        let (mut scenario, read) =
            loaded.map_err(|error| if scenarios.len() > 1 { error.while_reading(path) } else { error })?;
        rows.note(&mut scenario);
        originals.push(Original { path, scenario_folder: ScenarioFolder::of(path, files), scenario, read });
    }
    let layout = layout(&originals);
    let mut texts = Pack::default();
    let mut tables = TableFiles::default();
    for Original { path, scenario_folder, read, .. } in &originals {
        texts.scenarios.push(layout.path_of(&scenario_folder.locate(path)));
        for (path, contents) in read {
            let location = scenario_folder.locate(path);
            let packed_path = layout.path_of(&location);
            match contents {
                LoadedContents::Sheet(sheet) => tables.add(packed_path, sheet)?,
                _ if texts.files.contains_key(&packed_path) => {}
                LoadedContents::Text(text, mentions) => {
                    texts.files.insert(packed_path, layout.with_paths_mended(&location, text, mentions));
                }
                LoadedContents::Config(syntax) => {
                    let config = read_lossily(files, path, encoding_rs::UTF_8, FILE_BYTES)?;
                    let redacted = hitcurve_moddamage::redacted(&config, *syntax)?;
                    if redacted.is_some() {
                        texts.left_out.push(format!(
                            "{packed_path}: left out passwords, settings, comments and other events"
                        ));
                    }
                    texts.files.insert(packed_path, redacted.unwrap_or_else(|| config.file.text().into()));
                }
            }
        }
    }

    let with_tables = |style: Style| {
        let mut pack = texts.clone();
        tables.write(style, &mut pack);
        pack
    };
    let plain = with_tables(Style::Plain);
    if check::compare(&originals, &plain, rows).is_ok_and(|comparison| !comparison.has_new_warnings) {
        return Ok(plain);
    }
    let prefaced = with_tables(Style::Prefaced);
    let with_note = |error: Error| {
        if rows == PackedRows::Read {
            error.note("`--all-rows` keeps the rows that nothing reads")
        } else {
            error
        }
    };
    check::compare(&originals, &prefaced, rows).map_err(with_note)?;
    Ok(prefaced)
}
