//! `.hitcurve`: what a run wrote, for the next run, the gallery and `diff`.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::analysis::diff::Legend;

pub(super) const MANIFEST: &str = ".hitcurve";

#[derive(Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub format_version: u32,
    pub title: String,
    pub finding: Option<String>,
    pub files: Vec<String>,
    /// Some stored reports have it here, and no `legend.csv`.
    #[serde(skip_serializing)]
    pub legend: Option<Legend>,
}

impl Manifest {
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
