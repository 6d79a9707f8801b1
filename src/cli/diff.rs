//! `diff`: what moved between two folders of reports.

use std::path::Path;

use hitcurve_base::error::Result;

use super::terminal;

pub(super) fn diff(old_folder: &Path, new_folder: &Path, by: Option<&str>) -> Result<bool> {
    let diff = crate::diff(old_folder, new_folder, by)?;
    terminal::warn(&diff.warnings);
    terminal::print(&diff.markdown()).map(|()| diff.is_empty())
}
