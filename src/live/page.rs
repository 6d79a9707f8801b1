//! What stands around the report on a live page.

use std::collections::BTreeMap;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use maud::{Markup, PreEscaped, html};
use serde::Serialize;

use crate::pack::Pack;
use crate::report::html::{assets, shell};

/// The panel and the report, each module after those that it imports.
const MODULES: &[&str] = &[
    include_str!("script/chosen.js"),
    include_str!("script/control.js"),
    include_str!("script/panel.js"),
    include_str!("script/stage.js"),
    include_str!("script/swap.js"),
    include_str!("script/passes.js"),
    include_str!("script/session.js"),
];

const SHARED_MODULES: &[&str] = &[
    include_str!("script/bytes.js"),
    include_str!("script/mentions.js"),
    include_str!("script/shelf.js"),
    include_str!("script/workers.js"),
    include_str!("script/again.js"),
    include_str!("script/desk.js"),
    include_str!("script/dropping.js"),
    include_str!("script/shared.js"),
];

const STYLES: &[&str] = &[include_str!("style/layout.css"), include_str!("style/panel.css")];

/// Tells a shared page, which `share` may replace, from any other file.
pub(crate) const SHARED_MARK: &str = r#"<script id="engine" type="application/gzip">"#;

/// What `node web/build.mjs` makes, in gzip.
#[derive(Clone, Copy)]
pub(crate) struct Built {
    pub engine: &'static [u8],
    pub editor: &'static [u8],
}

/// `Cargo` in `shelf.js`.
#[derive(Serialize)]
struct Cargo<'a> {
    files: &'a BTreeMap<String, String>,
    scenarios: &'a [String],
    address: &'a str,
}

/// The parts that only a shared page has.
#[derive(Default)]
struct Extras {
    tabs: Markup,
    desk: Markup,
}

pub(crate) fn served() -> String {
    let policy = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:; \
                  connect-src 'self'; base-uri 'none'; form-action 'none'";
    let body = html! {
        (frame(&Extras::default()))
        (assets::script(&[assets::MODULES, MODULES, &[include_str!("script/served.js")]].concat()))
    };
    shell("hitcurve", policy, &[assets::STYLES, STYLES].concat(), &body)
}

/// Adds a scenario to start from, unless its names are taken.
pub(crate) fn add_blank(pack: &mut Pack) {
    let blank = [("blank.toml", include_str!("blank.toml")), ("blank.rules", include_str!("blank.rules"))];
    if blank.iter().all(|(path, _)| !pack.files.contains_key(*path)) {
        pack.files.extend(blank.map(|(path, text)| (path.into(), text.into())));
        pack.scenarios.push(blank[0].0.into());
    }
}

pub(crate) fn shared(pack: &Pack, built: Built) -> String {
    let policy = "default-src 'none'; script-src 'unsafe-inline' 'wasm-unsafe-eval'; worker-src blob:; \
                  style-src 'unsafe-inline'; img-src data: blob:; base-uri 'none'; form-action 'none'";
    let body = html! {
        (frame(&Extras { tabs: tabs(), desk: desk() }))
        (PreEscaped(SHARED_MARK)) (BASE64_STANDARD.encode(built.engine)) (PreEscaped("</script>"))
        script #worker type="text/plain" { (PreEscaped(include_str!("script/worker.js"))) }
        (assets::data(&Cargo { files: &pack.files, scenarios: &pack.scenarios, address: "" }))
        script #editor-source type="application/gzip" { (BASE64_STANDARD.encode(built.editor)) }
        (assets::script(&[assets::MODULES, MODULES, SHARED_MODULES].concat()))
    };
    shell("hitcurve", policy, &[assets::STYLES, STYLES, &[include_str!("style/desk.css")]].concat(), &body)
}

fn frame(Extras { tabs, desk }: &Extras) -> Markup {
    html! {
        details #panel.scripted open {
            summary {
                strong { "hitcurve" }
                span #status role="status" { "Starting…" }
                progress #progress value="0" aria-label="Share of the run that is done" {}
            }
            div.sheet {
                div.row { select #scenario.tool aria-label="Scenario" hidden {} (tabs) }
                p #notice role="status" {}
                (knobs())
                (desk)
            }
        }
        div #stage {
            noscript { p { "This page works its report out as you read, so it needs scripts." } }
            div #problem role="alert" hidden {
                pre {}
                button #go.tool type="button" hidden { "Show the line" }
            }
            details #warnings hidden { summary {} pre {} }
            main #report {}
        }
        div #tooltip role="status" hidden {}
    }
}

fn knobs() -> Markup {
    html! {
        div #knobs {
            div.row {
                input #search.tool type="search" placeholder="Find a stat" aria-label="Find a stat";
                button #reset.tool type="button" disabled { "Reset" }
            }
            div #controls {}
            p #none.muted hidden { "No stat has that in its name or its description." }
            div.row {
                button #all.tool type="button" aria-pressed="false" hidden {}
                button #copy.tool type="button" title="The whole scenario, with these changes made" disabled { "Copy as TOML" }
            }
            pre #toml aria-label="The scenario with the changes" {}
            details {
                summary { "Save the full tables" }
                div #tables.row {}
            }
        }
    }
}

fn tabs() -> Markup {
    html! {
        div.row {
            button #to-knobs.tool type="button" aria-pressed="true" { "Controls" }
            button #to-desk.tool type="button" aria-pressed="false" { "Files" }
            button #save-page.tool type="button" title="One file, with your changes in it" { "Save page" }
        }
    }
}

fn desk() -> Markup {
    html! {
        div #desk hidden {
            div.row {
                select #file.tool aria-label="File" {}
                button #revert.tool type="button" { "Revert" }
                button #save-file.tool type="button" { "Save file" }
                button #add-files.tool type="button" title="Or drop one anywhere on the page" { "Use your own…" }
                input #pick-files type="file" multiple hidden;
            }
            p #dropped role="status" {}
            div #editor {}
            p #opaque.muted hidden { "Scenarios can read this file, but only UTF-8 text can be edited here." }
        }
    }
}
