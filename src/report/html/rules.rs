//! The text of each edition's rules.

use hitcurve_base::number::{counted, grouped};
use indexmap::IndexMap;
use maud::html;

use super::contents::Section;
use crate::report::words::listed;
use crate::scenario::{Edition, Scenario, Sources};

/// The most bytes of rules on the page, for all editions together.
const RULES_BYTES: usize = 1_000_000;

pub(super) fn section(scenario: &Scenario) -> Section {
    let mut texts: IndexMap<(&str, &str), Vec<String>> = IndexMap::new();
    for Sources { rules, rules_text, builds, .. } in scenario.editions().map(Edition::sources) {
        texts.entry((rules, rules_text)).or_default().extend_from_slice(builds);
    }
    let share = RULES_BYTES / texts.len();
    let body = html! {
        @if texts.len() == 1 && !scenario.first_edition().rules().doc.is_empty() { p { (scenario.first_edition().rules().doc) } }
        @for ((file, text), builds) in &texts {
            @let name = if texts.len() > 1 { format!("{file} in {}", listed(builds.clone())) } else { (*file).into() };
            @let (lines, total) = (first_lines(text, share), text.lines().count());
            details.fold.source data-name={ "rules " (name) } {
                summary { (name) " " span.muted { (counted(total, "line")) } }
                @if lines.len() < total { p.muted { "This page has room for the first " (grouped(lines.len() as u64)) "." } }
                pre { code { (lines.join("\n")) } }
            }
        }
    };
    Section::new("rules", "Rules", &body)
}

fn first_lines(text: &str, bytes: usize) -> Vec<String> {
    let mut used = 0;
    let fits = |line: &&str| {
        used += line.len() + 1;
        used <= bytes
    };
    text.lines().take_while(fits).map(without_table_folder).collect()
}

fn without_table_folder(line: &str) -> String {
    let declares_table = line.split_whitespace().next() == Some("table");
    match line.split('"').nth(1) {
        Some(path) if declares_table => line.replacen(path, without_folder(path), 1),
        _ => line.into(),
    }
}

/// Cuts an absolute path to its file name: a page that is passed on should not say where its writer keeps things.
pub(super) fn without_folder(path: &str) -> &str {
    const SEPARATORS: [char; 2] = ['/', '\\'];
    let after_drive = path.get(1..).and_then(|rest| rest.strip_prefix(':')).unwrap_or(path);
    if after_drive.starts_with(SEPARATORS) { path.rsplit(SEPARATORS).next().unwrap_or(path) } else { path }
}
