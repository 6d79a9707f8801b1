//! The sections of a report, and the links to them.

use maud::{Markup, html};

/// One section of the page, with its entry in the table of contents.
pub(super) struct Section {
    pub id: &'static str,
    pub title: &'static str,
    /// The whole element, with that id and that title.
    pub markup: Markup,
}

impl Section {
    pub fn new(id: &'static str, title: &'static str, body: &Markup) -> Self {
        Self { id, title, markup: html! { section id=(id) { h2 { (title) } (body) } } }
    }
}

pub(super) fn contents(sections: &[Section]) -> Markup {
    html! {
        nav.contents aria-label="Contents" {
            @for Section { id, title, .. } in sections { a href={ "#" (id) } { (title) } " " }
        }
    }
}
