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

/// The scripts that any page with a report needs, each after those that it imports.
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
    let bodies = modules.iter().map(|module| without_imports(module));
    html! { script type="module" { @for body in bodies { (PreEscaped(body)) } } }
}

/// `module` from its first line that is no comment, blank or import. An import further down stays, and fails the
/// lint of the joined script.
fn without_imports(module: &str) -> &str {
    let mut rest = module.trim_start();
    loop {
        let end = match rest {
            _ if rest.starts_with("//") => rest.find('\n'),
            _ if rest.starts_with("import ") => rest.find(';'),
            _ => None,
        };
        let Some(end) = end else { return rest };
        rest = rest[end + 1..].trim_start();
    }
}

/// Embeds `value` as JSON, which `dataOf` in `dom.js` reads from the parent element.
pub(crate) fn data(value: &impl Serialize) -> Markup {
    // Inside a script element, `<` is all that could end it early.
    let json = serde_json::to_string(value).unwrap_or_default().replace('<', "\\u003c");
    html! { script.data type="application/json" { (PreEscaped(json)) } }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_that_ends_like_an_import_is_kept() {
        let code = "const a = 1;\nconst name = \"b.js\";\n";
        assert_eq!(
            without_imports(&format!("// A; b.\n\nimport {{\n  c,\n}} from \"./c.js\";\n\n{code}")),
            code
        );
    }
}
