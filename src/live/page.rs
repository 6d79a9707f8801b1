//! What stands around the report on a live page.

use maud::{Markup, html};

use crate::report::html::{assets, shell};

/// The panel and the report, each module after those that it imports.
const MODULES: &[&str] = &[
    include_str!("script/chosen.js"),
    include_str!("script/toml.js"),
    include_str!("script/control.js"),
    include_str!("script/panel.js"),
    include_str!("script/stage.js"),
    include_str!("script/swap.js"),
    include_str!("script/passes.js"),
    include_str!("script/session.js"),
];

const STYLES: &[&str] = &[include_str!("style/layout.css"), include_str!("style/panel.css")];

pub(crate) fn served() -> String {
    let policy = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:; \
                  connect-src 'self'; base-uri 'none'; form-action 'none'";
    let body = html! {
        (frame())
        (assets::script(&[assets::MODULES, MODULES, &[include_str!("script/served.js")]].concat()))
    };
    shell("hitcurve", policy, &[assets::STYLES, STYLES].concat(), &body)
}

fn frame() -> Markup {
    html! {
        details #panel.scripted open {
            summary {
                strong { "hitcurve" }
                span #status role="status" { "Starting…" }
                progress #progress value="0" aria-label="Share of the run that is done" {}
            }
            div.sheet {
                div.row { select #scenario.tool aria-label="Scenario" hidden {} }
                p #notice role="status" {}
                (knobs())
            }
        }
        div #stage {
            noscript { p { "This page works its report out as you read, so it needs scripts." } }
            div #problem role="alert" hidden {
                pre {}
                button #go.tool type="button" hidden { "Show the line" }
            }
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
                button #copy.tool type="button" disabled { "Copy as TOML" }
            }
            pre #toml aria-label="The changes as TOML" {}
            details {
                summary { "Save the full tables" }
                div #tables.row {}
            }
        }
    }
}
