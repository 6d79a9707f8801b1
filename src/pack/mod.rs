//! What goes into a shared page: scenarios with their rules and tables, as text, and nothing that they do not use.
//!
//! `layout` gives each file its path, `tables` trims the sheets, and `check` holds the result against the original.

mod check;
mod layout;
mod tables;
#[cfg(test)]
mod tests;
mod writing;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::files::{Files, read_lossily};
use crate::limits::FILE_BYTES;
use crate::moddamage;
use crate::scenario::{Contents, Scenario};
use layout::{Anchor, Layout};
use tables::TableFiles;
use writing::Style;

#[derive(Clone, Default)]
pub(crate) struct Pack {
    /// Text files, by relative paths with `/`.
    pub files: BTreeMap<String, String>,
    /// The paths among them of the scenarios, in the order given.
    pub scenarios: Vec<String>,
    /// What was left out, a short sentence for each file, for the command to print.
    pub left_out: Vec<String>,
}

/// A scenario as it loads from its own files.
struct Original<'a> {
    path: &'a Path,
    anchor: Anchor,
    scenario: Scenario,
    read: Vec<(PathBuf, Contents)>,
}

/// Each of the `scenarios` gives the same results from the pack as from `files`, or else it is refused.
pub(crate) fn pack(files: &dyn Files, scenarios: &[PathBuf]) -> Result<Pack> {
    let mut originals = Vec::new();
    for path in scenarios {
        let loaded = Scenario::load_with_inventory(files, path);
        let (scenario, read) =
            loaded.map_err(|error| if scenarios.len() > 1 { error.while_reading(path) } else { error })?;
        originals.push(Original { path, anchor: Anchor::of(path, files), scenario, read });
    }
    let layout = Layout::of(&originals);
    let mut texts = Pack::default();
    let mut tables = TableFiles::default();
    for Original { path, anchor, read, .. } in &originals {
        texts.scenarios.push(layout.path_of(&anchor.locate(path)));
        for (path, contents) in read {
            let location = anchor.locate(path);
            let packed_path = layout.path_of(&location);
            match contents {
                Contents::Sheet(sheet) => tables.add(packed_path, sheet)?,
                _ if texts.files.contains_key(&packed_path) => {}
                Contents::Text(text, mentions) => {
                    texts.files.insert(packed_path, layout.with_paths_mended(&location, text, mentions));
                }
                Contents::Config(syntax) => {
                    let config = read_lossily(files, path, encoding_rs::UTF_8, FILE_BYTES)?;
                    let redacted = moddamage::redacted(&config, *syntax)?;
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
    if check::compare(&originals, &plain).is_ok_and(|likeness| !likeness.has_new_warnings) {
        return Ok(plain);
    }
    let prefaced = with_tables(Style::Prefaced);
    check::compare(&originals, &prefaced)?;
    Ok(prefaced)
}
