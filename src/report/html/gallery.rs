//! `index.html` beside the reports: a card for each.

use std::fs;
use std::path::{Path, PathBuf};

use maud::html;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::{GENERATOR, shell};
use crate::error::{Error, Result};
use crate::report::folder::{Manifest, Staging};

const ESCAPED_IN_LINKS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// Lists every report in `out` that has a page. `None` if the user has a page of their own there.
pub(crate) fn write_gallery(out: &Path) -> Result<Option<PathBuf>> {
    let path = out.join("index.html");
    let marker = html! { meta name="generator" content=(GENERATOR); }.into_string();
    if fs::read(&path).is_ok_and(|page| !String::from_utf8_lossy(&page).contains(&marker)) {
        return Ok(None);
    }
    let entries = fs::read_dir(out).map_err(|cause| Error::io("read", out, &cause))?.flatten();
    let reports = entries
        .filter_map(|entry| Some((entry.file_name().into_string().ok()?, Manifest::read(&entry.path())?)));
    let mut reports: Vec<_> =
        reports.filter(|(_, manifest)| manifest.files.iter().any(|file| file == "index.html")).collect();
    reports.sort_by(|a, b| a.0.cmp(&b.0));

    let link = |folder: &str, file: &str| {
        [folder, file].map(|part| utf8_percent_encode(part, ESCAPED_IN_LINKS).to_string()).join("/")
    };
    let body = html! {
        header { h1 { "Reports" } }
        div.gallery {
            @for (folder, manifest) in &reports {
                a.card href=(link(folder, "index.html")) {
                    h2 { (manifest.title) }
                    @if let Some(finding) = &manifest.finding { p { (finding) } }
                    @if let Some(cover) = manifest.files.iter().find(|file| file.ends_with(".svg") || file.ends_with(".png")) {
                        img src=(link(folder, cover)) alt="" loading="lazy";
                    }
                }
            }
        }
    };
    let staging = Staging::new(out)?;
    staging.write("index.html", |file| file.write_all(shell("Reports", &body).as_bytes()))?;
    staging.rename(["index.html"]).map(|()| Some(path))
}
