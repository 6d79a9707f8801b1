//! `diff`.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::terminal;
use crate::analysis::diff::{StoredResults, changes};
use crate::error::{Error, Result};
use crate::host::folder::Manifest;
use crate::limits::REPORT_BYTES;
use crate::report::markdown::Diff;

const RESULTS: &str = "results.csv";

/// The reports in `folder` by name, or the one that it is.
fn reports(folder: &Path) -> Result<BTreeMap<String, StoredResults>> {
    let entries = fs::read_dir(folder).map_err(|cause| Error::io("read", folder, &cause))?;
    let folders: Vec<PathBuf> = if folder.join(RESULTS).is_file() {
        vec![folder.into()]
    } else {
        entries.flatten().map(|entry| entry.path()).collect()
    };
    let mut reports = BTreeMap::new();
    for folder in folders.iter().filter(|folder| folder.join(RESULTS).is_file()) {
        let name = folder.file_name().unwrap_or(folder.as_os_str());
        reports.insert(name.to_string_lossy().into_owned(), read(folder)?);
    }
    Ok(reports)
}

fn read(folder: &Path) -> Result<StoredResults> {
    let path = &folder.join(RESULTS);
    let unreadable = |cause| Error::io("read", path, &cause);
    let file = File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    REPORT_BYTES.check(size).map_err(|error| error.note(format!("in {}", path.display())))?;
    StoredResults::read(file.take(size), path, Manifest::read(folder).and_then(|manifest| manifest.legend))
}

pub(super) fn diff(old_folder: &Path, new_folder: &Path) -> Result<bool> {
    let mut old = reports(old_folder)?;
    let new = reports(new_folder)?;
    if old.is_empty() && new.is_empty() {
        return Err(Error::new(format!(
            "neither {} nor {} holds a report's {RESULTS}",
            old_folder.display(),
            new_folder.display()
        )));
    }
    // Two single reports are compared whatever their folders are called.
    if [old_folder, new_folder].iter().all(|folder| folder.join(RESULTS).is_file()) {
        old = new.keys().cloned().zip(old.into_values()).collect();
    }
    let comparisons = new.values().map(StoredResults::cells).sum();
    let mut diff = Diff::default();
    for (name, after) in new {
        match old.remove(&name).map(|before| changes(&before, &after, comparisons)) {
            None => diff.added.push(name),
            Some(changes) if changes.is_empty() => diff.unchanged += 1,
            Some(changes) => diff.changed.push((name, changes)),
        }
    }
    diff.removed.extend(old.into_keys());
    terminal::print(&diff.markdown()).map(|()| diff.is_empty())
}
