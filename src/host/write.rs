//! Puts a report in its folder.

use std::path::{Path, PathBuf};

use hitcurve_base::error::{Error, Result};
use rayon::prelude::*;

use super::folder;
use super::folder::{IfAbsent, InputFiles, Manifest, Staging, write_gallery};
use crate::analysis::Results;
use crate::report::{FORMAT_VERSION, Format, ReportContents, findings, names_known_ahead};
use crate::scenario::Scenario;

impl Results<'_> {
    /// Writes the report to a folder in `out` that is named after the scenario, and returns its files.
    ///
    /// Files that an earlier run wrote there and this one does not are removed. If any file cannot be
    /// written, the earlier report stays as it was. It is an error if the report would replace a file
    /// that the scenario was read from, or one that hitcurve did not write.
    pub fn write(&self, out: impl AsRef<Path>, formats: &[Format]) -> Result<Vec<PathBuf>> {
        let inputs = InputFiles::new(self.scenario().files());
        let destination = Destination { out: out.as_ref(), formats, inputs: &inputs };
        destination.prepare(self.scenario())?;
        destination.write(self)
    }
}

/// Where reports go, and in what formats.
pub(crate) struct Destination<'a> {
    pub out: &'a Path,
    pub formats: &'a [Format],
    /// What no report may replace.
    pub inputs: &'a InputFiles,
}

impl Destination<'_> {
    /// Clears up after any killed run, and refuses a report that is already known to have a file in its way.
    pub fn prepare(&self, scenario: &Scenario) -> Result<()> {
        let folder = self.folder(scenario)?;
        folder::recover(self.out, self.inputs)?;
        folder::recover(&folder, self.inputs)?;
        let names = names_known_ahead(scenario, self.formats);
        folder::check_replaceable(&folder, &names.iter().map(String::as_str).collect::<Vec<_>>(), self.inputs)
    }

    /// Writes the report of `results`, and returns its files.
    pub fn write(&self, results: &Results<'_>) -> Result<Vec<PathBuf>> {
        results.options().install(|| self.write_folder(results))
    }

    fn folder(&self, scenario: &Scenario) -> Result<PathBuf> {
        if scenario.name().trim_matches('.').is_empty() {
            return Err(Error::new(format!("`{}` gives its report no usable name", scenario.file_name())));
        }
        Ok(self.out.join(scenario.name()))
    }

    fn write_folder(&self, results: &Results<'_>) -> Result<Vec<PathBuf>> {
        let folder = self.folder(results.scenario())?;
        let contents = ReportContents::of(results, self.formats);
        let files = contents.files();
        let staging = Staging::new(&folder, self.inputs)?;
        files.par_iter().try_for_each(|file| staging.write(&file.name, &file.write))?;

        let has_page = self.formats.contains(&Format::Html);
        let manifest = Manifest {
            format_version: FORMAT_VERSION,
            title: results.scenario().title().into(),
            finding: if has_page { findings::first(results) } else { None },
            files: files.into_iter().map(|file| file.name).collect(),
            legend: None,
        };
        let removed = staging.commit(&manifest)?;
        // A gallery may link to what was removed.
        if !removed.is_empty() {
            write_gallery(self.out, IfAbsent::Skip)?;
        }
        Ok(manifest.files.iter().map(|name| folder.join(name)).collect())
    }
}
