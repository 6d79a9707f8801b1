//! Which files a report has, and how each is made.

use std::io::{self, Write};

use hitcurve_base::error::{Error, Result};
use rayon::prelude::*;

use super::chart::{self, PlannedChart};
use super::tables::{Table, TableKind};
use super::{PAGE, csv, html, json};
use crate::analysis::Results;
use crate::analysis::diff::Legend;
use crate::scenario::Scenario;

const JSON: &str = "results.json";

/// A kind of file in a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

/// One file of a report.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReportFile {
    /// Such as `results.csv` or `outcomes.svg`.
    pub name: String,
    /// What [`Results::write`] puts in it.
    pub bytes: Vec<u8>,
}

impl Results<'_> {
    /// The report's tables, in the order of their CSV files. `results` comes first.
    pub fn tables(&self) -> Vec<Table<'_>> {
        TableKind::of(self.scenario()).map(|kind| Table::new(kind, self)).collect()
    }

    /// The report's files, in memory.
    pub fn render(&self, formats: &[Format]) -> Result<Vec<ReportFile>> {
        let contents = ReportContents::of(self, formats);
        let render = |PlannedFile { name, write }: PlannedFile<'_>| {
            let mut bytes = Vec::new();
            write(&mut bytes).map_err(|cause| Error::new(format!("cannot make {name}: {cause}")))?;
            Ok(ReportFile { name, bytes })
        };
        contents.files().into_par_iter().map(render).collect()
    }
}

/// The files that a report will have whatever its results. Which charts there will be is known only from those.
#[cfg_attr(target_family = "wasm", expect(dead_code))]
pub(crate) fn names_known_ahead(scenario: &Scenario, formats: &[Format]) -> Vec<String> {
    let mut names = Vec::new();
    for format in formats {
        match format {
            Format::Csv => {
                let tables = TableKind::of(scenario).map(|table| format!("{}.csv", table.name()));
                names.extend(tables.chain([Legend::FILE.into()]));
            }
            Format::Json => names.push(JSON.into()),
            Format::Html => names.push(PAGE.into()),
            Format::Svg | Format::Png => {}
        }
    }
    names
}

/// What a report's files are made from.
pub(crate) struct ReportContents<'r> {
    results: &'r Results<'r>,
    formats: &'r [Format],
    tables: Vec<Table<'r>>,
    charts: Vec<PlannedChart<'r>>,
    /// The stem and the SVG of each chart that has files.
    pictures: Vec<(String, String)>,
}

type Writer<'a> = Box<dyn Fn(&mut dyn Write) -> io::Result<()> + Send + Sync + 'a>;

/// A file that is made as it is written, so that a large one is never held whole.
pub(crate) struct PlannedFile<'a> {
    pub name: String,
    pub write: Writer<'a>,
}

impl<'r> ReportContents<'r> {
    pub fn of(results: &'r Results<'r>, formats: &'r [Format]) -> Self {
        let has_pictures = formats.iter().any(|format| matches!(format, Format::Svg | Format::Png));
        let shows_charts = has_pictures || formats.contains(&Format::Html);
        let charts = if shows_charts { chart::plan(results) } else { Vec::new() };
        let with_files = charts.par_iter().filter(|planned| has_pictures && planned.has_files);
        let pictures =
            with_files.map(|PlannedChart { chart, .. }| (chart.name().into(), chart.svg())).collect();
        Self { results, formats, tables: results.tables(), charts, pictures }
    }

    pub fn files<'a>(&'a self) -> Vec<PlannedFile<'a>> {
        let mut files = Vec::new();
        let mut add = |format: Format, name: String, write: Writer<'a>| {
            if self.formats.contains(&format) {
                files.push(PlannedFile { name, write });
            }
        };
        for table in &self.tables {
            add(Format::Csv, format!("{}.csv", table.name()), Box::new(|out| csv::write(table, out)));
        }
        add(Format::Csv, Legend::FILE.into(), Box::new(|out| Legend::of(self.results).write(out)));
        for (name, svg) in &self.pictures {
            add(Format::Svg, format!("{name}.svg"), Box::new(|out| out.write_all(svg.as_bytes())));
            #[cfg(not(target_family = "wasm"))]
            add(Format::Png, format!("{name}.png"), Box::new(|out| out.write_all(&chart::png(svg)?)));
        }
        add(Format::Json, JSON.into(), Box::new(|out| json::write(self.results, &self.tables, out)));
        let page = || html::page(self.results, &self.charts);
        add(Format::Html, PAGE.into(), Box::new(move |out| out.write_all(page().as_bytes())));
        files
    }
}
