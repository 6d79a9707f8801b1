//! A hidden folder in which files are written before any is put in place.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use hitcurve_base::error::{Error, Result};
use tempfile::TempDir;

use super::leftovers;
use super::lock::FolderLock;
use super::manifest::{MANIFEST, Manifest};
use super::ownership::{InputFiles, check_replaceable, stale_files};
use super::swap::{NEW, Swap, is_unfinished};

pub(super) const PREFIX: &str = ".writing-hitcurve-";
/// A file that its run keeps locked. The system unlocks it however the run ends.
const IN_USE: &str = "in-use";

/// This process's staging folders. The mutex is held during a swap, so Ctrl-C waits for that.
static IN_PROGRESS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn in_progress() -> MutexGuard<'static, Vec<PathBuf>> {
    IN_PROGRESS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes every half-written report, and ends the process.
pub(crate) fn abandon_and_exit(code: i32) -> ! {
    let folders = in_progress();
    // Other threads may still be adding files, which can fail one attempt.
    for folder in folders.iter().filter(|folder| !is_unfinished(folder)) {
        (0..100).find(|_| fs::remove_dir_all(folder).is_ok());
    }
    std::process::exit(code)
}

/// Whether a run that is still going owns `staging`. Where there are no locks, it may.
pub(super) fn is_in_use(staging: &Path) -> bool {
    File::open(staging.join(IN_USE)).is_ok_and(|file| file.try_lock_shared().is_err())
}

/// A staging folder inside a report's folder. Dropping it removes it, unless a swap is unfinished.
pub(in crate::host) struct Staging<'a> {
    folder: &'a Path,
    inputs: &'a InputFiles,
    path: PathBuf,
    in_use: Option<File>,
}

impl<'a> Staging<'a> {
    pub fn new(folder: &'a Path, inputs: &'a InputFiles) -> Result<Self> {
        let cannot_write = |cause| Error::io("write to", folder, &cause);
        fs::create_dir_all(folder).map_err(cannot_write)?;
        // Until it is marked as in use, another run would take it for a leftover.
        let _lock = FolderLock::wait_for(folder)?;
        let path = {
            let mut in_progress = in_progress();
            let path = TempDir::with_prefix_in(PREFIX, folder).map_err(cannot_write)?.keep();
            in_progress.push(path.clone());
            path
        };
        let mut staging = Self { folder, inputs, path, in_use: None };
        fs::create_dir(staging.path.join(NEW)).map_err(cannot_write)?;
        let in_use = File::create(staging.path.join(IN_USE)).map_err(cannot_write)?;
        let _ = in_use.lock();
        staging.in_use = Some(in_use);
        Ok(staging)
    }

    pub fn write(&self, name: &str, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let written = File::create(self.path.join(NEW).join(name)).and_then(|file| {
            let mut out = BufWriter::with_capacity(1 << 16, file);
            write(&mut out).and_then(|()| out.flush())
        });
        written.map_err(|cause| Error::io("write", &self.folder.join(name), &cause))
    }

    /// Makes the written files the folder's report, and returns the stale files that it removed.
    pub fn commit(self, manifest: &Manifest) -> Result<Vec<String>> {
        self.write(MANIFEST, |out| manifest.write(out))?;
        let names: Vec<&str> = manifest.files.iter().map(String::as_str).chain([MANIFEST]).collect();
        let lock = self.lock()?;
        check_replaceable(self.folder, &names, self.inputs)?;
        let stale = stale_files(self.folder, &names, self.inputs)?;
        self.swap(lock, &names, &stale)?;
        Ok(stale)
    }

    /// Takes the folder's lock, and undoes what any killed run left half done.
    pub(super) fn lock(&self) -> Result<FolderLock> {
        let lock = FolderLock::wait_for(self.folder)?;
        leftovers::clear(self.folder, self.inputs, &lock)?;
        Ok(lock)
    }

    pub(super) fn swap(&self, lock: FolderLock, names: &[&str], stale: &[String]) -> Result<()> {
        let _no_interrupt = in_progress();
        let swapped = Swap { folder: self.folder, staging: &self.path }.perform(names, stale, self.inputs);
        drop(lock);
        swapped
    }
}

impl Drop for Staging<'_> {
    fn drop(&mut self) {
        // Windows and NFS keep a folder that has an open file in it.
        self.in_use = None;
        if !is_unfinished(&self.path) {
            let _ = fs::remove_dir_all(&self.path);
        }
        in_progress().retain(|folder| *folder != self.path);
    }
}

#[cfg(test)]
mod tests {
    use super::super::names_in;
    use super::*;

    #[test]
    fn a_run_that_ends_first_leaves_the_staging_of_another_alone() {
        let folder = tempfile::tempdir().unwrap();
        let inputs = InputFiles::new([]);
        let stage = |name: &str| {
            let staging = Staging::new(folder.path(), &inputs).unwrap();
            staging.write(name, |out| write!(out, "trials,outcome,reason,share,share_exact")).unwrap();
            let files = vec![name.into()];
            move || {
                staging.commit(&Manifest {
                    format_version: 1,
                    title: "x".into(),
                    finding: None,
                    files,
                    legend: None,
                })
            }
        };
        let slow = stage("results.csv");
        let quick = stage("reasons.csv");
        quick().unwrap();
        slow().unwrap();
        assert_eq!(names_in(folder.path()).unwrap(), [".hitcurve", "results.csv"]);
    }
}
