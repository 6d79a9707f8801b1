//! Results as named bytes and as words. `tables` feeds `csv` and `json`; `chart` and `findings` feed `html`;
//! `contents` lists a report's files.

mod chart;
mod contents;
mod csv;
pub(crate) mod explain;
mod fight;
pub(crate) mod findings;
pub(crate) mod html;
mod json;
pub(crate) mod leaders;
pub(crate) mod markdown;
pub(crate) mod odds;
pub(crate) mod overview;
pub(crate) mod plain_text;
pub(crate) mod rows;
mod scope;
mod tables;
mod thinning;
pub(crate) mod trace;
pub(crate) mod tuned;
pub(crate) mod words;

pub use contents::{Format, ReportFile};
pub(crate) use contents::{ReportContents, names_known_ahead};
pub use tables::{Cell, Table};

/// The version of `results.json` and of a report's manifest. It rises when a reader would break.
pub(crate) const FORMAT_VERSION: u32 = 1;

/// A report's page, and the gallery beside the reports.
pub(crate) const PAGE: &str = "index.html";
