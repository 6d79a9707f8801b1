//! Results as files and as words. `tables` feeds `csv` and `json`; `chart` and `findings` feed `html`;
//! `folder` puts a report in place whole or not at all.

mod chart;
mod csv;
pub(crate) mod findings;
pub(crate) mod folder;
mod html;
mod json;
pub(crate) mod markdown;
pub(crate) mod overview;
mod tables;
pub(crate) mod words;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::analysis::Results;
use crate::error::{Error, Result};
use crate::scenario::Scenario;
use folder::{IfAbsent, Inputs, Manifest, PAGE, Staging};
pub(crate) use html::write_gallery;
use tables::TableKind;
pub use tables::{Cell, Table};

/// The version of `results.json` and of a report's manifest. It rises when a reader would break.
const FORMAT_VERSION: u32 = 1;

const JSON: &str = "results.json";

/// A kind of file in a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Format {
    /// results.csv and the tables beside it.
    Csv,
    /// The charts as vector images.
    Svg,
    /// The charts as bitmaps.
    Png,
    /// index.html, one page that works offline.
    Html,
    /// results.json.
    Json,
}

impl Format {
    /// Every format.
    pub const ALL: &[Self] = &[Self::Csv, Self::Svg, Self::Png, Self::Html, Self::Json];
}

type Writer<'a> = Box<dyn Fn(&mut dyn Write) -> io::Result<()> + Sync + 'a>;

impl Scenario {
    fn report_folder(&self, out: &Path) -> Result<PathBuf> {
        if self.name().trim_matches('.').is_empty() {
            return Err(Error::new(format!("`{}` gives its report no usable name", self.file_name())));
        }
        Ok(out.join(self.name()))
    }

    /// Clears up after any killed run, and refuses a report that is already known to have a file in its way.
    /// Which charts there will be is known only from the results.
    pub(crate) fn prepare_report(&self, out: &Path, formats: &[Format], inputs: &Inputs) -> Result<()> {
        let folder = self.report_folder(out)?;
        folder::recover(out, inputs)?;
        folder::recover(&folder, inputs)?;
        let mut names = Vec::new();
        for format in formats {
            match format {
                Format::Csv => names.extend(TableKind::of(self).map(|table| format!("{}.csv", table.name()))),
                Format::Json => names.push(JSON.into()),
                Format::Html => names.push(PAGE.into()),
                Format::Svg | Format::Png => {}
            }
        }
        folder::check_replaceable(&folder, &names.iter().map(String::as_str).collect::<Vec<_>>(), inputs)
    }
}

impl Results<'_> {
    /// Writes the report to a folder in `out` that is named after the scenario, and returns its files.
    ///
    /// Files that an earlier run wrote there and this one does not are removed. If any file cannot be
    /// written, the earlier report stays as it was. It is an error if the report would replace a file
    /// that the scenario was read from, or one that hitcurve did not write.
    pub fn write(&self, out: impl AsRef<Path>, formats: &[Format]) -> Result<Vec<PathBuf>> {
        let inputs = Inputs::new(self.scenario().files());
        self.scenario().prepare_report(out.as_ref(), formats, &inputs)?;
        self.write_sparing(&inputs, out.as_ref(), formats)
    }

    pub(crate) fn write_sparing(
        &self,
        inputs: &Inputs,
        out: &Path,
        formats: &[Format],
    ) -> Result<Vec<PathBuf>> {
        self.options().install(|| self.write_folder(inputs, out, formats))
    }

    fn write_folder(&self, inputs: &Inputs, out: &Path, formats: &[Format]) -> Result<Vec<PathBuf>> {
        let folder = &self.scenario().report_folder(out)?;
        let wants = |format| formats.contains(&format);
        let tables = TableKind::of(self.scenario()).map(|kind| Table::new(kind, self)).collect::<Vec<_>>();
        let charts = if wants(Format::Svg) || wants(Format::Png) || wants(Format::Html) {
            chart::plan(self)
        } else {
            Vec::new()
        };
        let pictures: Vec<chart::Picture> = charts.par_iter().map(|chart| chart.draw(chart::WIDE)).collect();

        let mut files: Vec<(String, Writer<'_>)> = Vec::new();
        for table in tables.iter().filter(|_| wants(Format::Csv)) {
            files.push((format!("{}.csv", table.name()), Box::new(move |out| csv::write(table, out))));
        }
        for (chart, picture) in charts.iter().zip(&pictures) {
            if wants(Format::Svg) {
                files.push((
                    format!("{}.svg", chart.name),
                    Box::new(|out| out.write_all(picture.svg.as_bytes())),
                ));
            }
            if wants(Format::Png) {
                files.push((
                    format!("{}.png", chart.name),
                    Box::new(|out| out.write_all(&chart::png(&picture.svg)?)),
                ));
            }
        }
        if wants(Format::Json) {
            files.push((JSON.into(), Box::new(|out| json::write(self, &tables, out))));
        }
        if wants(Format::Html) {
            files.push((PAGE.into(), Box::new(|out| out.write_all(html::page(self, &charts).as_bytes()))));
        }

        let staging = Staging::new(folder, inputs)?;
        files.par_iter().try_for_each(|(name, write)| staging.write(name, write))?;
        let names: Vec<String> = files.into_iter().map(|(name, _)| name).collect();
        let paths = names.iter().map(|name| folder.join(name)).collect();
        let finding = if wants(Format::Html) { findings::all(self).into_iter().next() } else { None };
        let removed = staging.commit(&Manifest {
            format_version: FORMAT_VERSION,
            title: self.scenario().title().into(),
            finding,
            files: names,
        })?;
        // A gallery may link to what was removed.
        if !removed.is_empty() {
            write_gallery(out, IfAbsent::Skip)?;
        }
        Ok(paths)
    }
}
