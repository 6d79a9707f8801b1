//! One run at a time changes a folder.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use hitcurve_base::error::{Error, Result};
use same_file::Handle;

pub(super) const LOCK: &str = ".hitcurve-lock";

/// An advisory lock on a folder. Its file exists only while it is held, so that a report's folder holds just the
/// report.
///
/// Never hold it across parallel work: rayon could give the thread a task that waits for it.
pub(super) struct FolderLock {
    path: PathBuf,
    _held: Handle,
}

impl FolderLock {
    pub fn wait_for(folder: &Path) -> Result<Self> {
        Self::acquire(folder.join(LOCK)).map_err(|cause| Error::io("write to", folder, &cause))
    }

    fn acquire(path: PathBuf) -> io::Result<Self> {
        loop {
            let file = File::options().read(true).write(true).create(true).truncate(false).open(&path)?;
            // Some network drives have no locks. A single run still works there.
            let has_locks = file.lock().is_ok();
            let held = Handle::from_file(file)?;
            // The run that we waited for has removed the file, and a third may have made another.
            if !has_locks || Handle::from_path(&path).is_ok_and(|current| current == held) {
                return Ok(Self { path, _held: held });
            }
        }
    }
}

impl Drop for FolderLock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, Ordering};

    use super::*;

    #[test]
    fn it_has_one_holder_at_a_time_and_leaves_no_file() {
        let folder = tempfile::tempdir().unwrap();
        let is_held = AtomicBool::new(false);
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    for _ in 0..100 {
                        let _lock = FolderLock::wait_for(folder.path()).unwrap();
                        assert!(!is_held.swap(true, Ordering::SeqCst));
                        std::thread::sleep(std::time::Duration::from_micros(100));
                        is_held.store(false, Ordering::SeqCst);
                    }
                });
            }
        });
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }
}
