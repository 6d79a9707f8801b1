//! The text of each edition's rules.

use hitcurve_base::number::{counted, grouped};
use indexmap::{IndexMap, IndexSet};
use maud::html;

use super::contents::Section;
use crate::report::words::listed;
use crate::scenario::{Edition, Scenario, Sources};

/// The most bytes of rules on the page, for all editions together.
const RULES_BYTES: usize = 1_000_000;

pub(super) fn section(scenario: &Scenario) -> Section {
    let mut texts: IndexMap<(&str, &str), Vec<String>> = IndexMap::new();
    for Sources { rules, rules_text, used, builds, .. } in scenario.editions().map(Edition::sources) {
        let used = used.iter().rev().map(|file| (file_name(file.file_name()), file.text()));
        for file in [(rules.as_str(), &**rules_text)].into_iter().chain(used) {
            texts.entry(file).or_default().extend_from_slice(builds);
        }
    }
    let mains: IndexSet<&str> = scenario.editions().map(|edition| &*edition.sources().rules_text).collect();
    let share = RULES_BYTES / texts.len();
    let body = html! {
        @if mains.len() == 1 && !scenario.first_edition().rules().doc.is_empty() { p { (scenario.first_edition().rules().doc) } }
        @for ((file, text), builds) in &texts {
            @let name = if mains.len() > 1 { format!("{file} in {}", listed(builds.clone())) } else { (*file).into() };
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
    text.lines().take_while(fits).map(without_folders).collect()
}

fn without_folders(line: &str) -> String {
    let names_file =
        matches!(line.split(['"', ' ', '\t']).find(|word| !word.is_empty()), Some("table" | "use"));
    match line.split('"').nth(1) {
        Some(path) if names_file => line.replacen(path, without_folder(path), 1),
        _ => line.into(),
    }
}

const SEPARATORS: [char; 2] = ['/', '\\'];

fn file_name(path: &str) -> &str {
    path.rsplit(SEPARATORS).next().unwrap_or(path)
}

/// Cuts an absolute path to its file name: a page that is passed on should not say where its writer keeps things.
pub(super) fn without_folder(path: &str) -> &str {
    let after_drive = path.get(1..).and_then(|rest| rest.strip_prefix(':')).unwrap_or(path);
    if after_drive.starts_with(SEPARATORS) { file_name(path) } else { path }
}
