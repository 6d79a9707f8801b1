//! Reports on disk. A report's files are written to a `staging` folder; then, under the folder's `lock`,
//! `ownership` says which files may go, and `swap` exchanges them for the new ones, all or none.
//! `leftovers` clears up after a run that was killed.

mod gallery;
mod leftovers;
mod lock;
mod manifest;
mod ownership;
mod signature;
mod staging;
mod swap;

use std::path::Path;
use std::{fs, io};

use crate::report::PAGE;

pub(crate) use gallery::{IfAbsent, write_gallery};
pub(super) use leftovers::recover;
pub(crate) use manifest::Manifest;
pub(crate) use ownership::InputFiles;
pub(super) use ownership::check_replaceable;
pub(super) use staging::Staging;
pub(crate) use staging::abandon_and_exit;

/// The names in `folder` as it spells them, in order. Ours are all Unicode, so others are left out.
fn names_in(folder: &Path) -> io::Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        names.extend(entry?.file_name().into_string());
    }
    names.sort();
    Ok(names)
}

/// Whether anything is at `path`. Unlike `Path::exists`, it counts a link that leads nowhere.
fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}
