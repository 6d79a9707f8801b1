//! Follows scenarios and their files as they are saved.
//!
//! It polls each file by the path that names it. The system's notices follow a folder and not its path, so
//! they stop when any folder or link on the way is replaced; and the files are few.

use std::convert::Infallible;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, SystemTime};

use hitcurve_base::error::Result;
use hitcurve_base::files::RecordingFiles;
use rustc_hash::FxHashMap;

use super::run::scenario_files;
use super::terminal;
use crate::host::Disk;
use crate::scenario::{Overrides, Scenario};

/// The time between two polls. One save is often several changes; they are over when two polls see the same.
const PAUSE: Duration = Duration::from_millis(100);

/// A file's metadata, which differs once the file is saved, or its path leads to another.
#[derive(PartialEq)]
struct Stamp {
    bytes: u64,
    modified: Option<SystemTime>,
    identity: Identity,
}

/// The inode and the time of its last change, which no copy or rename can preserve.
#[cfg(unix)]
type Identity = (u64, i64, i64);
#[cfg(not(unix))]
type Identity = Option<SystemTime>;

#[cfg(unix)]
fn identity(metadata: &Metadata) -> Identity {
    use std::os::unix::fs::MetadataExt;
    (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
}

#[cfg(not(unix))]
fn identity(metadata: &Metadata) -> Identity {
    metadata.created().ok()
}

fn stamps(files: &[PathBuf]) -> Vec<Option<Stamp>> {
    let stamp = |file: &PathBuf| {
        let metadata = file.metadata().ok()?;
        Some(Stamp {
            bytes: metadata.len(),
            modified: metadata.modified().ok(),
            identity: identity(&metadata),
        })
    };
    files.iter().map(stamp).collect()
}

/// The files that a scenario tries to read, as they were before it last ran.
struct WatchedFiles {
    files: Vec<PathBuf>,
    stamps: Vec<Option<Stamp>>,
}

impl WatchedFiles {
    /// Stamps the files before it reads them, so that no save is lost. `files` is a first guess at them.
    fn find(scenario: &Path, overrides: &Overrides, mut files: Vec<PathBuf>) -> Self {
        loop {
            let stamps = stamps(&files);
            let noting = RecordingFiles::new(&Disk);
            // The run reports any error.
            let _ = Scenario::load_from(&noting, scenario, overrides);
            let read = noting.into_paths();
            if read == files {
                return Self { files, stamps };
            }
            files = read;
        }
    }

    fn have_changed(&self) -> bool {
        stamps(&self.files) != self.stamps
    }
}

/// The scenarios that the command names, or why there are none.
type ScenarioListing = Result<Vec<PathBuf>, String>;

fn listing(found: &Result<Vec<PathBuf>>) -> ScenarioListing {
    found.clone().map_err(|error| error.message().into())
}

/// How things stand at the start, and after each save.
pub(super) struct FileSnapshot<'a> {
    pub scenarios: &'a [PathBuf],
    /// The scenarios that are new, or read a file that has changed.
    pub changed: &'a [&'a PathBuf],
    /// Every file that any of the scenarios reads.
    pub files: &'a [PathBuf],
}

/// Calls `on_change` at the start and after each save. It returns only if `paths` name no scenarios at the start.
pub(super) fn follow(
    paths: &[PathBuf],
    overrides: &Overrides,
    mut on_change: impl FnMut(FileSnapshot<'_>),
) -> Result<Infallible> {
    let mut scenarios = scenario_files(paths)?;
    let mut listed = Ok(scenarios.clone());
    let mut watched: FxHashMap<PathBuf, WatchedFiles> = FxHashMap::default();
    loop {
        watched.retain(|scenario, _| scenarios.contains(scenario));
        let due: Vec<&PathBuf> = scenarios
            .iter()
            .filter(|&scenario| watched.get(scenario).is_none_or(WatchedFiles::have_changed))
            .collect();
        for &scenario in &due {
            let earlier = watched.remove(scenario).map(|earlier| earlier.files).unwrap_or_default();
            watched.insert(scenario.clone(), WatchedFiles::find(scenario, overrides, earlier));
        }
        let files: Vec<PathBuf> = watched.values().flat_map(|watched| watched.files.clone()).collect();
        on_change(FileSnapshot { scenarios: &scenarios, changed: &due, files: &files });

        let list = || listing(&scenario_files(paths));
        while list() == listed && !watched.values().any(WatchedFiles::have_changed) {
            thread::sleep(PAUSE);
        }
        wait_until_still(|| (list(), stamps(&files)));
        let found = scenario_files(paths);
        listed = listing(&found);
        match found {
            Ok(found) => scenarios = found,
            Err(error) => terminal::error(&error),
        }
    }
}

/// Debounces: returns once two polls in a row see the same.
fn wait_until_still<T: PartialEq>(poll: impl Fn() -> T) {
    loop {
        let before = poll();
        thread::sleep(PAUSE);
        if poll() == before {
            return;
        }
    }
}
