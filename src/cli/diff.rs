//! `diff`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use super::terminal;
use crate::analysis::diff::{Table, changes};
use crate::error::{Error, Result};
use crate::report::markdown::Diff;

const RESULTS: &str = "results.csv";

/// The reports in `folder` by name, or the one that it is.
fn reports(folder: &Path) -> Result<BTreeMap<String, Table>> {
    let entries = fs::read_dir(folder).map_err(|cause| Error::io("read", folder, &cause))?;
    let folders: Vec<_> = if folder.join(RESULTS).is_file() {
        vec![folder.into()]
    } else {
        entries.flatten().map(|entry| entry.path()).collect()
    };
    let read = |folder: &std::path::PathBuf| {
        Ok((
            folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy().into_owned(),
            Table::read(&folder.join(RESULTS))?,
        ))
    };
    folders.iter().filter(|folder| folder.join(RESULTS).is_file()).map(read).collect()
}

pub(super) fn diff(old_folder: &Path, new_folder: &Path) -> Result<bool> {
    let (mut old, new) = (reports(old_folder)?, reports(new_folder)?);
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
    let comparisons = new.values().map(Table::cells).sum();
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
