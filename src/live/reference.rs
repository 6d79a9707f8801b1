//! The short reference beside a shared page's editor: the tables of some sections of the manual.

use maud::{Markup, PreEscaped, html};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

const LANGUAGE: &str = include_str!("../../docs/language.md");
const SCENARIOS: &str = include_str!("../../docs/scenarios.md");

const SECTIONS: [(&str, &str, &[&str]); 2] = [
    ("Rules", LANGUAGE, &["Rolls", "Dice", "Arithmetic", "Statements", "Declarations"]),
    ("Scenarios", SCENARIOS, &["Sweeps and builds", "Tables", "Top-level keys", "Comparisons"]),
];

pub(super) fn markup() -> Markup {
    html! {
        @for (file, page, titles) in SECTIONS {
            @for title in titles {
                details { summary { (file) ": " (title.to_lowercase()) } (PreEscaped(tables_under(title, page))) }
            }
        }
    }
}

/// The tables in the section `title` of a manual's `page`, as HTML. Links go, since the reader has no manual.
fn tables_under(title: &str, page: &str) -> String {
    let section =
        page.split("\n## ").find(|section| section.lines().next() == Some(title)).unwrap_or_default();
    let mut is_in_table = false;
    let events = Parser::new_ext(section, Options::ENABLE_TABLES).filter(|event| match event {
        Event::Start(Tag::Table(_)) | Event::End(TagEnd::Table) => {
            is_in_table = matches!(event, Event::Start(_));
            true
        }
        Event::Start(Tag::Link { .. }) | Event::End(TagEnd::Link) => false,
        _ => is_in_table,
    });
    let mut markup = String::new();
    pulldown_cmark::html::push_html(&mut markup, events);
    markup
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_section_is_still_in_the_manual() {
        for (_, page, titles) in SECTIONS {
            titles.iter().for_each(|title| assert!(tables_under(title, page).contains("<td>"), "{title}"));
        }
    }
}
