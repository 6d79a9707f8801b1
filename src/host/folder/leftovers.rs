//! Clears up after runs that were killed while they wrote.

use std::fs;
use std::path::Path;

use hitcurve_base::error::{Error, Result};

use super::lock::{FolderLock, LOCK};
use super::names_in;
use super::ownership::InputFiles;
use super::staging::{PREFIX, is_in_use};
use super::swap::{Swap, is_unfinished};

/// Leaves `folder` with a whole report and no leftovers. A folder that has none is not written to.
pub(in crate::host) fn recover(folder: &Path, inputs: &InputFiles) -> Result<()> {
    let is_left = |name: &String| name == LOCK || name.starts_with(PREFIX);
    if names_in(folder).is_ok_and(|names| names.iter().any(is_left)) {
        clear(folder, inputs, &FolderLock::wait_for(folder)?)?;
    }
    Ok(())
}

/// Rolls back and removes the staging folders that no live run owns.
pub(super) fn clear(folder: &Path, inputs: &InputFiles, _held: &FolderLock) -> Result<()> {
    for name in names_in(folder).map_err(|cause| Error::io("read", folder, &cause))? {
        let staging = folder.join(&name);
        // A swap needs the lock that we hold, so the run behind an unfinished one has given up.
        if name.starts_with(PREFIX) && (is_unfinished(&staging) || !is_in_use(&staging)) {
            Swap { folder, staging: &staging }.undo(inputs)?;
            // It holds nothing of worth now, so if it will not go, it can wait for a later run.
            let _ = fs::remove_dir_all(&staging);
        }
    }
    Ok(())
}
