//! Finds the reports for a gallery, and puts its page in place.

use std::path::{Path, PathBuf};

use hitcurve_base::error::{Error, Result};

use super::manifest::Manifest;
use super::ownership::InputFiles;
use super::signature::is_gallery;
use super::staging::Staging;
use super::{PAGE, is_taken, names_in};
use crate::report::html::{Card, gallery};

/// What to do in a folder that has no gallery yet.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum IfAbsent {
    Create,
    Skip,
}

/// Lists every report in `out` that has a page, and returns the gallery's path; `None` if it is skipped, or if
/// another page has its place.
pub(crate) fn write_gallery(out: &Path, if_absent: IfAbsent) -> Result<Option<PathBuf>> {
    let path = out.join(PAGE);
    let is_wanted = if is_taken(&path) { is_gallery(&path) } else { if_absent == IfAbsent::Create };
    if !is_wanted {
        return Ok(None);
    }
    // No scenario, rules file or table can be a gallery.
    let inputs = InputFiles::new([]);
    let staging = Staging::new(out, &inputs)?;
    // The reports are read under the lock, so that the last run to end lists them as they are.
    let lock = staging.lock()?;
    let folders = names_in(out).map_err(|cause| Error::io("read", out, &cause))?;
    let cards: Vec<Card> = folders.into_iter().filter_map(|folder| card(out, folder)).collect();
    staging.write(PAGE, |file| file.write_all(gallery(&cards).as_bytes()))?;
    staging.swap(lock, &[PAGE], &[])?;
    Ok(Some(path))
}

fn card(out: &Path, folder: String) -> Option<Card> {
    let path = out.join(&folder);
    let Manifest { title, finding, mut files, .. } = Manifest::read(&path)?;
    files.retain(|file| path.join(file).is_file());
    if !files.iter().any(|file| file == PAGE) {
        return None;
    }
    let cover = files.into_iter().find(|file| file.ends_with(".svg") || file.ends_with(".png"));
    Some(Card { folder, title, finding, cover })
}
