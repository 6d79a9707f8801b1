//! Which files a run may replace or remove: those that hitcurve wrote, and that the run did not read.

use std::path::{Path, PathBuf};

use hitcurve_base::error::{Error, Result};
use rustc_hash::{FxHashMap, FxHashSet};

use super::manifest::Manifest;
use super::signature::{is_ours, is_placeholder};
use super::{is_taken, names_in};

/// The files that a run read: their real paths, by name in lower case.
pub(crate) struct InputFiles(FxHashMap<String, Vec<PathBuf>>);

fn lower_case_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

impl InputFiles {
    pub fn new<'a>(files: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        let mut by_name: FxHashMap<String, Vec<PathBuf>> = FxHashMap::default();
        for real in files.into_iter().filter_map(|file| file.canonicalize().ok()) {
            by_name.entry(lower_case_name(&real)).or_default().push(real);
        }
        Self(by_name)
    }

    pub(super) fn contains(&self, path: &Path) -> bool {
        let is_same = |input: &PathBuf| same_file::is_same_file(input, path).unwrap_or(false);
        self.0.get(&lower_case_name(path)).is_some_and(|namesakes| namesakes.iter().any(is_same))
    }

    /// Whether hitcurve wrote the file at `path`, and the run did not read it.
    pub(super) fn allow_removing(&self, path: &Path) -> bool {
        is_ours(path) && !self.contains(path)
    }
}

/// Refuses if a file of one of these names is in the way, and names them all.
pub(in crate::host) fn check_replaceable(folder: &Path, names: &[&str], inputs: &InputFiles) -> Result<()> {
    let obstacle = |path: PathBuf| {
        let why = if inputs.contains(&path) {
            "this run reads it"
        } else if is_ours(&path) || is_placeholder(&path) {
            return None;
        } else {
            "it would replace something that hitcurve did not write"
        };
        Some(format!("cannot write {}: {why}", path.display()))
    };
    let taken = names.iter().map(|name| folder.join(name)).filter(|path| is_taken(path));
    let mut obstacles = taken.filter_map(obstacle);
    match obstacles.next() {
        None => Ok(()),
        Some(first) => Err(obstacles
            .fold(Error::new(first), Error::note)
            .help("send the report elsewhere with `--out DIR`, or move what is in its way")),
    }
}

/// The earlier report's files that one with these `names` does not have.
///
/// They are those that the manifest lists, and those that differ from a new name only in letter case. Any
/// other file stays, even if it looks like ours: it may be a copy that the user keeps.
pub(super) fn stale_files(folder: &Path, names: &[&str], inputs: &InputFiles) -> Result<Vec<String>> {
    let listed = Manifest::read(folder).map(|earlier| earlier.files).unwrap_or_default();
    let known: FxHashSet<String> =
        listed.iter().map(String::as_str).chain(names.iter().copied()).map(str::to_lowercase).collect();
    let mut stale = names_in(folder).map_err(|cause| Error::io("read", folder, &cause))?;
    stale.retain(|name| {
        known.contains(&name.to_lowercase())
            && !names.contains(&name.as_str())
            && inputs.allow_removing(&folder.join(name))
    });
    Ok(stale)
}
