//! Puts a report's files in place only once all of them are written.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::error::{Error, Result};

const MANIFEST: &str = ".hitcurve";

/// The staging folders in use. The lock is held while files are renamed, so Ctrl-C waits for that.
static IN_PROGRESS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn in_progress() -> MutexGuard<'static, Vec<PathBuf>> {
    IN_PROGRESS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes every half-written report, and ends the process.
pub(crate) fn abandon_and_exit(code: i32) -> ! {
    let folders = in_progress();
    // Other threads may still be adding files, which can fail one attempt.
    for folder in folders.iter() {
        (0..100).find(|_| fs::remove_dir_all(folder).is_ok());
    }
    std::process::exit(code)
}

/// What a run wrote, so that the next can tell those files from the user's own.
#[derive(Serialize, Deserialize)]
pub(super) struct Manifest {
    pub format_version: u32,
    pub title: String,
    pub finding: Option<String>,
    pub files: Vec<String>,
}

impl Manifest {
    pub fn read(folder: &Path) -> Option<Self> {
        let mut manifest: Self = serde_json::from_slice(&fs::read(folder.join(MANIFEST)).ok()?).ok()?;
        manifest.files.retain(|name| Path::new(name).file_name().is_some_and(|plain| plain == name.as_str()));
        Some(manifest)
    }
}

pub(super) struct Staging<'a> {
    folder: &'a Path,
    temporary: TempDir,
}

impl<'a> Staging<'a> {
    pub fn new(folder: &'a Path) -> Result<Self> {
        let mut in_progress = in_progress();
        let made = fs::create_dir_all(folder).and_then(|()| TempDir::with_prefix_in(".writing-", folder));
        let temporary = made.map_err(|cause| Error::io("write to", folder, &cause))?;
        in_progress.push(temporary.path().into());
        Ok(Self { folder, temporary })
    }

    pub fn write(&self, name: &str, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let target = self.folder.join(name);
        let written = File::create(self.temporary.path().join(name)).and_then(|file| {
            if target.is_dir() {
                return Err(io::ErrorKind::IsADirectory.into());
            }
            let mut out = BufWriter::with_capacity(1 << 16, file);
            write(&mut out).and_then(|()| out.flush())
        });
        written.map_err(|cause| Error::io("write", &target, &cause))
    }

    /// Renames these written files into place.
    pub fn rename<'n>(&self, names: impl IntoIterator<Item = &'n str>) -> Result<()> {
        let _no_interrupt = in_progress();
        names.into_iter().try_for_each(|name| {
            let target = self.folder.join(name);
            fs::rename(self.temporary.path().join(name), &target)
                .map_err(|cause| Error::io("write", &target, &cause))
        })
    }

    pub fn commit(self, manifest: &Manifest) -> Result<()> {
        let earlier = Manifest::read(self.folder).map(|earlier| earlier.files).unwrap_or_default();
        self.write(MANIFEST, |out| {
            serde_json::to_writer_pretty(&mut *out, manifest)
                .map_err(io::Error::from)
                .and_then(|()| writeln!(out))
        })?;
        self.rename(manifest.files.iter().map(String::as_str).chain([MANIFEST]))?;
        // Where letter case does not count, `Hit.svg` and `hit.svg` are one file.
        let is_current = |old: &String| manifest.files.iter().any(|new| new.eq_ignore_ascii_case(old));
        for stale in earlier.iter().filter(|old| !is_current(old)).map(|name| self.folder.join(name)) {
            match fs::remove_file(&stale) {
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                    return Err(Error::io("remove", &stale, &cause));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

impl Drop for Staging<'_> {
    fn drop(&mut self) {
        in_progress().retain(|folder| folder != self.temporary.path());
    }
}
