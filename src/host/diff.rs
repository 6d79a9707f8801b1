//! Reads two folders of stored reports, and compares them.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use hitcurve_base::error::{Error, Result};
use hitcurve_base::limits::REPORT_BYTES;
use hitcurve_base::source::Place;
use indexmap::IndexSet;

use crate::analysis::diff::{Legend, StoredResults, changes};
use crate::host::folder::Manifest;
use crate::report::markdown::Diff;

const RESULTS: &str = "results.csv";
const STANDINGS: &str = "compare.csv";

/// The reports in `folder` by name; or `folder` itself, if it is a report.
fn reports(folder: &Path, warnings: &mut Vec<Error>) -> Result<BTreeMap<String, StoredResults>> {
    let entries = fs::read_dir(folder).map_err(|cause| Error::io("read", folder, &cause))?;
    let folders: Vec<PathBuf> = if folder.join(RESULTS).is_file() {
        vec![folder.into()]
    } else {
        entries.flatten().map(|entry| entry.path()).collect()
    };
    let mut reports = BTreeMap::new();
    for folder in folders.iter().filter(|folder| folder.join(RESULTS).is_file()) {
        let name = folder.file_name().unwrap_or(folder.as_os_str());
        reports.insert(name.to_string_lossy().into_owned(), read(folder, warnings)?);
    }
    Ok(reports)
}

fn read(folder: &Path, warnings: &mut Vec<Error>) -> Result<StoredResults> {
    let manifest = Manifest::read(folder);
    let standings = &folder.join(STANDINGS);
    let is_listed =
        manifest.as_ref().is_none_or(|manifest| manifest.files.iter().any(|name| name == STANDINGS));
    let path = &folder.join(RESULTS);
    let legend = open(&folder.join(Legend::FILE)).ok().and_then(Legend::read);
    let mut results = StoredResults::read(open(path)?, path, legend.or_else(|| manifest?.legend))?;
    if is_listed
        && standings.is_file()
        && let Err(mismatch) = results.add_standings(open(standings)?, standings)
    {
        warnings.push(mismatch);
    }
    Ok(results)
}

fn open(path: &Path) -> Result<impl Read> {
    let unreadable = |cause| Error::io("read", path, &cause);
    let file = File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    REPORT_BYTES.check(size).map_err(|error| error.note(format!("in {}", path.display())))?;
    Ok(file.take(size))
}

/// The column that `--by` means, as some report spells it.
fn column_named<'a>(typed: &str, reports: impl Iterator<Item = &'a StoredResults>) -> Result<String> {
    let names: IndexSet<&String> = reports.flat_map(StoredResults::compared).collect();
    let exactly = names.iter().find(|name| **name == typed);
    match exactly.or_else(|| names.iter().find(|name| name.eq_ignore_ascii_case(typed))) {
        Some(&name) => Ok(name.clone()),
        None => Err(Place::whole("--by", typed)
            .error(format!("no report has a column `{typed}` to compare"))
            .suggest(typed, names)),
    }
}

/// What moved beyond noise between two reports, or two folders of them, as `hitcurve diff` gives it.
///
/// `by` names the column to lead with.
pub fn diff(old: impl AsRef<Path>, new: impl AsRef<Path>, by: Option<&str>) -> Result<Diff> {
    let (old_folder, new_folder) = (old.as_ref(), new.as_ref());
    let mut warnings = Vec::new();
    let mut old = reports(old_folder, &mut warnings)?;
    let new = reports(new_folder, &mut warnings)?;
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
    let by = by.map(|typed| column_named(typed, new.values().chain(old.values()))).transpose()?;
    let mut diff = Diff { by, warnings, ..Diff::default() };
    for (name, after) in new {
        match old.remove(&name).map(|before| changes(&before, &after, comparisons, diff.by.as_deref())) {
            None => diff.added.push(name),
            Some(changes) if changes.is_empty() => diff.unchanged += 1,
            Some(changes) => diff.changed.push((name, changes)),
        }
    }
    diff.removed.extend(old.into_keys());
    Ok(diff)
}
