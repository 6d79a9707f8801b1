//! `run --watch`.

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use notify::{Event, EventKind, RecursiveMode, Watcher};
use rustc_hash::{FxHashMap, FxHashSet};

use super::arguments::Run;
use super::run::{is_scenario_file, run, scenario_files};
use super::terminal;
use crate::error::{Error, Result};
use crate::scenario::Scenario;

/// One save is often several events; they are over after this long a silence.
const SETTLE: Duration = Duration::from_millis(120);

/// Editors save by replacing a file, so folders are watched, and events are matched by real path.
fn real(path: &Path) -> PathBuf {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let not_there_yet =
        || folder.canonicalize().unwrap_or_default().join(path.file_name().unwrap_or_default());
    path.canonicalize().unwrap_or_else(|_| not_there_yet())
}

pub(super) fn watch(arguments: &Run) -> Result<bool> {
    let cannot_watch = |cause: notify::Error| Error::new(format!("cannot watch for changes: {cause}"));
    let (sender, events) = mpsc::channel::<notify::Result<Event>>();
    let mut watcher = notify::recommended_watcher(sender).map_err(cannot_watch)?;
    let folders: Vec<PathBuf> =
        arguments.paths.iter().filter(|path| path.is_dir()).map(|path| real(path)).collect();
    let mut watched = FxHashSet::default();
    let mut files_of: FxHashMap<PathBuf, Vec<PathBuf>> = FxHashMap::default();
    let mut changed = FxHashSet::default();
    let mut scenarios = scenario_files(&arguments.paths)?;
    loop {
        for scenario in &scenarios {
            if files_of.get(scenario).is_some_and(|files| !files.iter().any(|file| changed.contains(file))) {
                continue;
            }
            // The watch starts before the run, so that a save during it is not lost. `run` reports any error.
            let mut files = Vec::new();
            let _ = Scenario::load_noting_files(scenario, &arguments.sampling.overrides(), &mut files);
            let files: Vec<PathBuf> = files.iter().map(|file| real(file)).collect();
            for folder in files.iter().filter_map(|file| file.parent()).filter(|folder| folder.is_dir()) {
                if watched.insert(folder.to_owned()) {
                    watcher.watch(folder, RecursiveMode::NonRecursive).map_err(cannot_watch)?;
                }
            }
            files_of.insert(scenario.clone(), files);
            if let Err(error) = run(arguments, std::slice::from_ref(scenario), &[]) {
                terminal::error(&error);
            }
        }
        terminal::note("Watching for changes; Ctrl-C ends.");

        let matters = |path: &PathBuf| {
            files_of.values().flatten().any(|file| file == path)
                || (is_scenario_file(path) && folders.iter().any(|folder| path.parent() == Some(folder)))
        };
        changed.clear();
        while let Some(event) =
            if changed.is_empty() { events.recv().ok() } else { events.recv_timeout(SETTLE).ok() }
        {
            let event = event.map_err(cannot_watch)?;
            if !matches!(event.kind, EventKind::Access(_)) {
                changed.extend(event.paths.into_iter().filter(matters));
            }
        }
        if changed.is_empty() {
            return Err(Error::new("cannot watch for changes: the watcher has stopped"));
        }
        match scenario_files(&arguments.paths) {
            Ok(found) => scenarios = found,
            Err(error) => terminal::error(&error),
        }
    }
}
