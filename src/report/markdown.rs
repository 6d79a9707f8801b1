//! The changes between two sets of reports, as Markdown for a pull request.

use std::fmt::Write;

use super::overview::change;
use crate::analysis::diff::{Changes, Few, Move, Reading};
use crate::error::printable;
use crate::number::counted;

#[derive(Default)]
pub(crate) struct Diff {
    pub changed: Vec<(String, Changes)>,
    pub added: Vec<String>,
    pub removed: Vec<String>,
    pub unchanged: usize,
}

/// Users' text stays text, and stays in its table cell.
fn escaped(text: &str) -> String {
    printable(text)
        .chars()
        .flat_map(|c| "\\`*[]<>|&#~@!".contains(c).then_some('\\').into_iter().chain([c]))
        .collect()
}

impl Diff {
    pub fn is_empty(&self) -> bool {
        self.changed.is_empty() && self.added.is_empty() && self.removed.is_empty()
    }

    pub fn markdown(&self) -> String {
        if self.is_empty() {
            return format!("No change beyond noise in {}.\n", counted(self.unchanged, "scenario"));
        }
        let mut text = String::from("## Balance changes\n");
        list(&mut text, "Added scenarios", &self.added.iter().cloned().collect());
        list(&mut text, "Removed scenarios", &self.removed.iter().cloned().collect());
        for (name, changes) in &self.changed {
            let _ = writeln!(text, "\n### {}", escaped(name));
            let Few { listed, count } = &changes.moved;
            if *count > 0 {
                let _ =
                    writeln!(text, "\n{} moved beyond noise, the largest first.\n", counted(*count, "value"));
                text += "| Point | Column | Old | New | Change |\n|---|---|--:|--:|--:|\n";
                text.extend(listed.iter().map(row));
                text.extend(
                    (*count > listed.len()).then(|| format!("\nAnd {} more.\n", count - listed.len())),
                );
            }
            list(&mut text, "Added points", &changes.added_points);
            list(&mut text, "Removed points", &changes.removed_points);
            list(&mut text, "Added columns", &changes.added_columns);
            list(&mut text, "Removed columns", &changes.removed_columns);
        }
        if self.unchanged > 0 {
            let _ = writeln!(text, "\nNo change in {}.", counted(self.unchanged, "other scenario"));
        }
        text
    }
}

fn point_or_only(point: &str) -> String {
    if point.is_empty() { "the only point".into() } else { escaped(point) }
}

fn list(text: &mut String, heading: &str, Few { listed, count }: &Few<String>) {
    if *count > 0 {
        let _ = writeln!(text, "\n**{heading} ({count})**\n");
        text.extend(listed.iter().map(|item| format!("- {}\n", point_or_only(item))));
        text.extend((*count > listed.len()).then(|| format!("- and {} more\n", count - listed.len())));
    }
}

fn row(moved: &Move) -> String {
    let show = |reading: &Reading| match reading {
        Reading::Number(number) => escaped(&number.show(moved.is_share)),
        Reading::Text(text) if text.is_empty() => "empty".into(),
        Reading::Text(text) => escaped(text),
    };
    let difference = match (&moved.old, &moved.new) {
        (Reading::Number(old), Reading::Number(new)) => change(new.minus(*old), moved.is_share),
        _ => String::new(),
    };
    format!(
        "| {} | {} | {} | {} | {difference} |\n",
        point_or_only(&moved.point),
        escaped(&moved.column),
        show(&moved.old),
        show(&moved.new)
    )
}
