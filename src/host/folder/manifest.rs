//! `.hitcurve`: what a run wrote, for the next run, the gallery and `diff`.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::analysis::diff::Legend;

pub(super) const MANIFEST: &str = ".hitcurve";

/// The contents of a report's `.hitcurve` file.
#[derive(Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub format_version: u32,
    pub title: String,
    /// The report's first finding, for its card in the gallery.
    pub finding: Option<String>,
    pub files: Vec<String>,
    /// The legend, in stored reports that have it here and have no `legend.csv`.
    #[serde(skip_serializing)]
    pub legend: Option<Legend>,
}

impl Manifest {
    /// The manifest in `folder`, if it can be read. Any listed name that is not a plain file name is dropped.
    pub fn read(folder: &Path) -> Option<Self> {
        let mut manifest: Self = serde_json::from_slice(&fs::read(folder.join(MANIFEST)).ok()?).ok()?;
        manifest.files.retain(|name| Path::new(name).file_name().is_some_and(|plain| plain == name.as_str()));
        Some(manifest)
    }

    pub(super) fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        serde_json::to_writer_pretty(&mut *out, self)?;
        writeln!(out)
    }
}
