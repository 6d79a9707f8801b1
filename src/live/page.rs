//! The HTML around the report on a live page: the panel of controls and, on a shared page, the editor.

use std::collections::BTreeMap;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use maud::{Markup, PreEscaped, html};
use serde::Serialize;

use super::reference;
use crate::pack::Pack;
use crate::report::html::{assets, shell};

/// The scripts of every live page, each after those that it imports.
const MODULES: &[&str] = &[
    include_str!("script/chosen.js"),
    include_str!("script/control.js"),
    include_str!("script/panel.js"),
    include_str!("script/stage.js"),
    include_str!("script/swap.js"),
    include_str!("script/passes.js"),
    include_str!("script/session.js"),
];

/// The scripts that only a shared page has.
const SHARED_MODULES: &[&str] = &[
    include_str!("script/bytes.js"),
    include_str!("script/engine.js"),
    include_str!("script/mentions.js"),
    include_str!("script/page-files.js"),
    include_str!("script/keeping.js"),
    include_str!("script/workers.js"),
    include_str!("script/save-page.js"),
    include_str!("script/editor-pane.js"),
    include_str!("script/starting.js"),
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

/// The files and scenarios embedded in a shared page. `page-files.js` reads it as `PageData`.
#[derive(Serialize)]
struct PageData<'a> {
    files: &'a BTreeMap<String, String>,
    scenarios: &'a [String],
    address: &'a str,
    former: &'a [(&'a str, &'a str)],
}

/// The parts that only a shared page has.
#[derive(Default)]
struct SharedParts {
    tabs: Markup,
    editor_pane: Markup,
    /// Above the report.
    banners: Markup,
}

/// The page of `hitcurve serve`.
pub(crate) fn served() -> String {
    let policy = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:; \
                  connect-src 'self'; base-uri 'none'; form-action 'none'";
    let body = html! {
        (frame(&SharedParts::default()))
        (assets::script(&[assets::MODULES, MODULES, &[include_str!("script/served.js")]].concat()))
    };
    shell("hitcurve", policy, &[assets::STYLES, STYLES].concat(), &body)
}

/// The starter scenario behind "Start your own", with its rules and its table.
const BLANK: [(&str, &str); 3] = [
    ("my-game.toml", include_str!("starter/my-game.toml")),
    ("my-game.rules", include_str!("starter/my-game.rules")),
    ("my-mobs.csv", include_str!("starter/my-mobs.csv")),
];

/// A stored address holds only the files that its reader edited, and rests on these for the others.
/// So a released blank never changes: a better one takes a new name.
const FORMER_BLANK: &[(&str, &str)] = &[
    ("blank.toml", include_str!("starter/blank.toml")),
    ("blank.rules", include_str!("starter/blank.rules")),
];

fn lacks_all(pack: &Pack, files: &[(&str, &str)]) -> bool {
    files.iter().all(|(path, _)| !pack.files.contains_key(*path))
}

/// Adds a scenario to start from. Returns whether it could, which it cannot if one of its names is taken.
pub(crate) fn add_blank(pack: &mut Pack) -> bool {
    let is_free = lacks_all(pack, &BLANK);
    if is_free {
        pack.files.extend(BLANK.map(|(path, text)| (path.into(), text.into())));
        pack.scenarios.push(BLANK[0].0.into());
    }
    is_free
}

/// The page of `hitcurve share`, which holds the files of `pack`, the engine and the editor.
pub(crate) fn shared(pack: &Pack, built: Built, has_blank: bool) -> String {
    let policy = "default-src 'none'; script-src 'unsafe-inline' 'wasm-unsafe-eval'; worker-src blob:; \
                  style-src 'unsafe-inline'; img-src data: blob:; base-uri 'none'; form-action 'none'";
    let former = if has_blank && lacks_all(pack, FORMER_BLANK) { FORMER_BLANK } else { &[] };
    let body = html! {
        (frame(&SharedParts { tabs: tabs(), editor_pane: editor_pane(), banners: banners(has_blank) }))
        (PreEscaped(SHARED_MARK)) (BASE64_STANDARD.encode(built.engine)) (PreEscaped("</script>"))
        script #worker type="text/plain" { (PreEscaped(include_str!("script/worker.js"))) }
        (assets::data(&PageData { files: &pack.files, scenarios: &pack.scenarios, address: "", former }))
        script #editor-source type="application/gzip" { (BASE64_STANDARD.encode(built.editor)) }
        (assets::script(&[assets::MODULES, MODULES, SHARED_MODULES].concat()))
    };
    shell(
        "hitcurve",
        policy,
        &[assets::STYLES, STYLES, &[include_str!("style/editor-pane.css")]].concat(),
        &body,
    )
}

fn frame(SharedParts { tabs, editor_pane, banners }: &SharedParts) -> Markup {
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
                (controls_pane())
                (editor_pane)
            }
        }
        div #stage {
            noscript { p { "This page works its report out as you read, so it needs scripts." } }
            (banners)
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

fn controls_pane() -> Markup {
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

fn banners(has_blank: bool) -> Markup {
    html! {
        @if has_blank {
            div #welcome.banner.scripted {
                p {
                    strong { "hitcurve" } " draws a game's chances to hit, from its formulas. "
                    "Try an example from the list, or type in your own game. It all stays in your browser."
                }
                button #start.tool type="button" data-scenario=(BLANK[0].0) data-file=(BLANK[1].0) { "Start your own" }
            }
        }
        div #earlier.banner.scripted role="status" hidden {
            p {}
            button #restore.tool type="button" { "Restore" }
            button #discard.tool type="button" { "Discard" }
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

fn editor_pane() -> Markup {
    html! {
        div #desk hidden {
            div.row {
                select #file.tool aria-label="File" {}
                button #revert.tool type="button" { "Revert" }
                button #remove.tool type="button" hidden { "Remove" }
                button #save-file.tool type="button" { "Save file" }
                button #new-file.tool type="button" { "New file…" }
                button #add-files.tool type="button" title="Or drop one anywhere on the page" { "Use your own…" }
                input #pick-files type="file" multiple hidden;
            }
            form #naming.row hidden {
                input.tool type="text" aria-label="The new file's name" placeholder="mine.toml, mine.rules or mobs.csv" autocomplete="off";
                button.tool { "Create" }
            }
            div #dropped role="status" {}
            p #overridden.muted role="status" {}
            div #editor {}
            p #opaque.muted hidden { "Scenarios can read this file, but only UTF-8 text can be edited here." }
            details #reference { summary { "Reference" } div { (reference::markup()) } }
        }
    }
}
