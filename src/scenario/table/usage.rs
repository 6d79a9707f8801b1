//! What becomes of a table's columns, which is known only once all of the scenario's formulas are.

use rustc_hash::FxHashSet;

use crate::error::{Error, Result, nearest};
use crate::rules::StatId;
use crate::scenario::stat::{StatKind, Stats};
use crate::sheet::as_name;
use crate::source::Place;

/// So many headers get a suggestion.
const MOST_GUESSES: usize = 20;

pub(in crate::scenario) struct ColumnUse {
    pub(super) columns: Vec<SheetColumn>,
    pub(super) warnings: Vec<Error>,
}

pub(super) struct SheetColumn {
    pub header: String,
    pub place: Place,
    pub stat: StatId,
    /// It labels the rows or sets an input.
    pub has_a_job: bool,
    /// Why a formula could not read it.
    pub flaw: Option<Error>,
}

impl ColumnUse {
    /// Refuses a flawed column that is `read`, and warns of the columns that serve nothing.
    pub fn review(mut self, read: &FxHashSet<StatId>, stats: &Stats) -> Result<Vec<Error>> {
        let mut idle = Vec::new();
        for column in &self.columns {
            match (read.contains(&column.stat), &column.flaw) {
                (true, Some(flaw)) => return Err(flaw.clone()),
                (false, _) if !column.has_a_job => idle.push(column),
                _ => {}
            }
        }
        self.warnings.extend(idle_warning(&idle, stats));
        Ok(self.warnings)
    }
}

fn idle_warning(idle: &[&SheetColumn], stats: &Stats) -> Option<Error> {
    let headers: Vec<&str> = idle.iter().map(|column| column.header.as_str()).collect();
    let warning = idle.first()?.place.error(format!("nothing reads these columns: {}", headers.join(", ")));
    let warning = warning.note("`ignore = [...]` in the sweep leaves columns out on purpose");

    let inputs = stats.iter().filter(|stat| stat.kind == StatKind::Input);
    let inputs: Vec<&str> = inputs.map(|stat| stat.name.as_str()).collect();
    let guess = |header: &&str| {
        let input = nearest(header, &inputs).or_else(|| nearest(&as_name(header), &inputs))?;
        Some(format!("`{input}` for `{header}`"))
    };
    let guesses: Vec<String> = headers.iter().take(MOST_GUESSES).filter_map(guess).collect();
    if guesses.is_empty() {
        return Some(warning);
    }
    let guesses = guesses.join(", ");
    Some(
        warning
            .help(format!("did you mean {guesses}? A header sets an input by its full name, or with `into`")),
    )
}
