//! One scenario's changes: who is the best now, then what moved, then what came and went.

use std::fmt::Write;

use hitcurve_base::lists;
use hitcurve_base::number::counted;

use super::detail::MarkdownLimits;
use crate::analysis::diff::{
    Changes, LeaderChange, LeadingColumn, MovedCell, Moves, NewBest, StoredCell, Truncated,
};
use crate::report::words::{change, in_words, shown};

/// The rows of each table of moves after the first.
const LATER_ROWS: usize = 10;
/// The most places or tied names in one cell.
const MOST_IN_CELL: usize = 4;
const TOO_CLOSE: &str = "too close to call";

impl MarkdownLimits {
    /// One scenario's section. `by` is the column that `--by` names.
    pub fn section(self, name: &str, changes: &Changes, by: Option<&str>) -> String {
        let Changes { best, moves, added, removed } = changes;
        let mut text = format!("\n### {}\n", self.text(name));
        if let Some(best) = best {
            self.new_best(&mut text, best);
        }
        self.list(&mut text, "New among the best", &added.contenders);
        self.list(&mut text, "No longer among the best", &removed.contenders);
        self.list(&mut text, "Newly ranked", &added.ranked);
        self.list(&mut text, "No longer ranked", &removed.ranked);
        if moves.count() > 0 {
            self.moves(&mut text, moves, by);
        }
        self.list(&mut text, "Added points", &added.points);
        self.list(&mut text, "Removed points", &removed.points);
        self.list(&mut text, "Added columns", &added.columns);
        self.list(&mut text, "Removed columns", &removed.columns);
        text
    }

    fn new_best(self, text: &mut String, NewBest { contest, rankings, changed, upsets }: &NewBest) {
        let noun = match &contest.across[..] {
            [only] if !contest.is_top => self.text(&in_words(only)),
            _ => "set".into(),
        };
        let _ = write!(text, "\n**The best {noun} changed**, by {}", self.text(&contest.by));
        let names = |names: &Truncated<String>| match names.count {
            0 => "none".into(),
            1 => self.text(&names.listed[0]),
            _ => format!("{} (tied)", self.in_cell(names)),
        };
        if changed == rankings && upsets.count == 1 {
            let LeaderChange { old, new, values, is_too_close, .. } = &upsets.listed[0];
            let [was, is] = values.map(|value| {
                let is_shown = *rankings == 1 && !value.is_missing();
                if is_shown {
                    format!(" ({})", self.text(&shown(value, contest.unit)))
                } else {
                    String::new()
                }
            });
            let scope = if *rankings > 1 { ", throughout" } else { "" };
            let close_call =
                if *is_too_close { format!("; the new lead is {TOO_CLOSE}") } else { String::new() };
            let _ = writeln!(text, "{scope}: from {}{was} to {}{is}{close_call}.", names(old), names(new));
            return;
        }
        let _ = writeln!(text, ", in {changed} of {}.\n", counted(*rankings, "ranking"));
        *text += "| Old best | New best | Where |\n|---|---|---|\n";
        let (listed, more) = self.at_most(LATER_ROWS).first_of(upsets);
        for LeaderChange { old, new, places, is_too_close, .. } in listed {
            let close_call = if *is_too_close { format!(" ({TOO_CLOSE})") } else { String::new() };
            let _ =
                writeln!(text, "| {} | {}{close_call} | {} |", names(old), names(new), self.in_cell(places));
        }
        and_more(text, more);
    }

    fn in_cell(self, items: &Truncated<String>) -> String {
        let (listed, more) = self.at_most(MOST_IN_CELL).first_of(items);
        let mut parts: Vec<String> = listed.iter().map(|item| self.text(item)).collect();
        parts.extend((more > 0).then(|| lists::and_more(more)));
        parts.join("; ")
    }

    fn moves(self, text: &mut String, Moves { leading, outcomes, others }: &Moves, by: Option<&str>) {
        if let Some(by) = by.filter(|&by| leading.as_ref().is_none_or(|leading| leading.column != by)) {
            let _ = writeln!(text, "\nThese reports share no column {}.", self.text(by));
        }
        let mut tables = Vec::new();
        if let Some(LeadingColumn { column, moved, was_compared }) = leading {
            let column = self.text(column);
            if moved.count > 0 {
                tables.push((
                    format!("**{column}** moved beyond noise at {}", counted(moved.count, "point")),
                    moved,
                ));
            } else if *was_compared {
                let _ = writeln!(text, "\n**{column}** did not move beyond noise.");
            } else {
                let _ = writeln!(text, "\n**{column}** was not compared: its samples have no intervals.");
            }
        }
        let other = if tables.is_empty() && outcomes.count == 0 { "value" } else { "other value" };
        let lists = [("outcome", outcomes), (other, others)].into_iter().filter(|(_, list)| list.count > 0);
        tables.extend(
            lists.map(|(noun, list)| (format!("{} moved beyond noise", counted(list.count, noun)), list)),
        );
        for (position, (heading, list)) in tables.into_iter().enumerate() {
            let (listed, more) = if position == 0 { self } else { self.at_most(LATER_ROWS) }.first_of(list);
            let _ = writeln!(text, "\n{heading}, the largest first.\n");
            *text += "| Point | Column | Old | New | Change |\n|---|---|--:|--:|--:|\n";
            text.extend(listed.iter().map(|moved| self.row(moved)));
            and_more(text, more);
        }
    }

    fn row(self, moved: &MovedCell) -> String {
        let show = |reading: &StoredCell| match reading {
            StoredCell::Number(number) => self.text(&shown(*number, moved.unit)),
            StoredCell::Text(text) if text.is_empty() => "empty".into(),
            StoredCell::Text(text) => self.text(text),
        };
        let difference = match (&moved.old, &moved.new) {
            (StoredCell::Number(old), StoredCell::Number(new)) => change(new.minus(*old), moved.unit),
            _ => String::new(),
        };
        format!(
            "| {} | {} | {} | {} | {difference} |\n",
            if moved.is_overall { "over all points".into() } else { self.point(&moved.point) },
            self.text(&moved.column),
            show(&moved.old),
            show(&moved.new)
        )
    }
}

fn and_more(text: &mut String, more: usize) {
    if more > 0 {
        let _ = writeln!(text, "\nAnd {more} more.");
    }
}
