//! The page's styles and scripts, put inline so that it needs no other file and no build step.

use maud::{Markup, PreEscaped, html};
use serde::Serialize;

pub(crate) const STYLES: &[&str] = &[
    include_str!("style/base.css"),
    include_str!("style/figures.css"),
    include_str!("style/picture.css"),
    include_str!("style/sections.css"),
    include_str!("style/table.css"),
    include_str!("style/fight.css"),
];

/// What any page with a report needs, each after those that it imports.
pub(crate) const MODULES: &[&str] = &[
    include_str!("script/dom.js"),
    include_str!("script/save.js"),
    include_str!("script/spot.js"),
    include_str!("script/marker.js"),
    include_str!("script/tooltip.js"),
    include_str!("script/legend.js"),
    include_str!("script/picture.js"),
    include_str!("script/pack.js"),
    include_str!("script/figure.js"),
    include_str!("script/standalone.js"),
    include_str!("script/figures.js"),
    include_str!("script/cells.js"),
    include_str!("script/filter.js"),
    include_str!("script/csv.js"),
    include_str!("script/pins.js"),
    include_str!("script/table.js"),
    include_str!("script/folds.js"),
    include_str!("script/report.js"),
];

/// Joins `modules` into one by dropping their imports, so no two may declare the same name.
pub(crate) fn script(modules: &[&str]) -> Markup {
    let bodies = modules.iter().filter_map(|module| module.rsplit(".js\";\n").next());
    html! { script type="module" { @for body in bodies { (PreEscaped(body)) } } }
}

/// What `dataOf` in `dom.js` reads, of the element that this stands in.
pub(crate) fn data(value: &impl Serialize) -> Markup {
    // Inside a script element, `<` is all that could end it early.
    let json = serde_json::to_string(value).unwrap_or_default().replace('<', "\\u003c");
    html! { script.data type="application/json" { (PreEscaped(json)) } }
}
