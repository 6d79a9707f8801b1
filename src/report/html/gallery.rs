//! `index.html` beside the reports: a card for each.

use std::path::{Path, PathBuf};

use maud::html;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::shell;
use crate::error::Result;
use crate::report::folder::{Card, IfAbsent, PAGE, put_gallery};

const ESCAPED_IN_LINKS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// Lists every report in `out` that has a page. `None` if it is skipped, or another page has its place.
pub(crate) fn write_gallery(out: &Path, if_absent: IfAbsent) -> Result<Option<PathBuf>> {
    put_gallery(out, if_absent, page)
}

fn page(cards: &[Card]) -> String {
    let link = |folder: &str, file: &str| {
        [folder, file].map(|part| utf8_percent_encode(part, ESCAPED_IN_LINKS).to_string()).join("/")
    };
    let body = html! {
        header { h1 { "Reports" } }
        div.gallery {
            @for card in cards {
                a.card href=(link(&card.folder, PAGE)) {
                    h2 { (card.title) }
                    @if let Some(finding) = &card.finding { p { (finding) } }
                    @if let Some(cover) = &card.cover {
                        img src=(link(&card.folder, cover)) alt="" loading="lazy";
                    }
                }
            }
        }
    };
    shell("Reports", &body)
}
