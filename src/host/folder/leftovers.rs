//! Clears up after runs that were killed while they wrote.

use std::fs;
use std::path::Path;

use super::lock::{FolderLock, LOCK};
use super::names_in;
use super::ownership::Inputs;
use super::signature::is_placeholder;
use super::staging::{PREFIX, is_in_use};
use super::swap::{Swap, is_unfinished};
use crate::error::{Error, Result};

/// Format 1 named its staging folders with this and six letters or digits.
const FORMAT_1_PREFIX: &str = ".writing-";

/// Leaves `folder` with a whole report and no leftovers. A folder that has none is not written to.
pub(in crate::host) fn recover(folder: &Path, inputs: &Inputs) -> Result<()> {
    let is_left =
        |name: &String| name == LOCK || name.starts_with(PREFIX) || is_format_1_staging(folder, name, inputs);
    if names_in(folder).is_ok_and(|names| names.iter().any(is_left)) {
        clear(folder, inputs, &FolderLock::wait_for(folder)?)?;
    }
    Ok(())
}

pub(super) fn clear(folder: &Path, inputs: &Inputs, _held: &FolderLock) -> Result<()> {
    for name in names_in(folder).map_err(|cause| Error::io("read", folder, &cause))? {
        let staging = folder.join(&name);
        // A swap needs the lock that we hold, so the run behind an unfinished one has given up.
        if name.starts_with(PREFIX) && (is_unfinished(&staging) || !is_in_use(&staging)) {
            Swap { folder, staging: &staging }.undo(inputs)?;
        } else if !is_format_1_staging(folder, &name, inputs) {
            continue;
        }
        // It holds nothing of worth now, so if it will not go, it can wait for a later run.
        let _ = fs::remove_dir_all(&staging);
    }
    Ok(())
}

/// A user's `.writing-drafts` has such a name too, so what it holds decides.
fn is_format_1_staging(folder: &Path, name: &str, inputs: &Inputs) -> bool {
    let path = folder.join(name);
    let is_staged =
        |file: &String| inputs.allow_removing(&path.join(file)) || is_placeholder(&path.join(file));
    name.strip_prefix(FORMAT_1_PREFIX).is_some_and(|random| random.len() == 6)
        && !path.is_symlink()
        && names_in(&path).is_ok_and(|files| files.iter().all(is_staged))
}
