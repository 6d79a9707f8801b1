//! `index.html` beside the reports: a card for each.

use maud::html;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::shell;
use crate::report::PAGE;

const ESCAPED_IN_LINKS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
/// The gallery's Content-Security-Policy. Its covers lie beside it, on a server or on a disk.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src 'self' file: data:; \
    base-uri 'none'; form-action 'none'";

/// The gallery's entry for a report that has a page.
pub(crate) struct Card {
    pub folder: String,
    pub title: String,
    pub finding: Option<String>,
    /// The file of its first chart.
    pub cover: Option<String>,
}

pub(crate) fn gallery(cards: &[Card]) -> String {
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
    shell("Reports", POLICY, &[include_str!("style/base.css"), include_str!("style/gallery.css")], &body)
}
