//! The best play of a run's points, as its tables, charts and findings need it.

use hitcurve_base::number::DisplayUnit;
use hitcurve_program::fight::{FightOutcome, Goal, Objective};
use indexmap::IndexSet;

use super::tables::Cell;
use crate::analysis::Results;
use crate::analysis::point::fight::best::{Advice, Known};
use crate::scenario::Quantity;

pub(super) fn advice<'a>(results: &'a Results<'_>, point: usize) -> Option<&'a Advice> {
    results.point(point).advice()
}

pub(super) fn all<'a>(results: &'a Results<'_>) -> impl Iterator<Item = (usize, &'a Advice)> {
    let points = if results.scenario().has_best_play() { results.points() } else { 0 };
    (0..points).filter_map(|point| Some((point, advice(results, point)?)))
}

/// The point whose best play is told and drawn: the closest fight, or among equals the middle one.
pub(super) fn usual_point(results: &Results<'_>) -> Option<usize> {
    let distance = |point: usize| {
        let win = Quantity::FightOutcome(FightOutcome::Win);
        (results.point(point).best(results.scenario().schema(), win).value - 0.5).abs()
    };
    let least = all(results).map(|(point, _)| distance(point)).reduce(f64::min)?;
    let is_closest = |&point: &usize| least.is_nan() || distance(point) <= least + 1e-9;
    let closest: Vec<usize> = all(results).map(|(point, _)| point).filter(is_closest).collect();
    closest.get((closest.len() - 1) / 2).copied()
}

pub(super) fn goal<'a>(results: &'a Results<'_>, point: usize) -> &'a Goal {
    &results.scenario().at(point).fight().expect("only a fight is played best").terms.goal
}

pub(super) fn unit_of(goal: &Goal) -> DisplayUnit {
    if let Objective::Outcome(_) = goal.of { DisplayUnit::Percent } else { DisplayUnit::Number }
}

/// The columns of `policy.csv` that hold a state: those of any fighter at any point.
pub(super) fn features<'a>(results: &'a Results<'_>) -> Vec<&'a str> {
    let tables = all(results).flat_map(|(_, advice)| &advice.tables);
    tables
        .flat_map(|table| &table.features)
        .map(String::as_str)
        .collect::<IndexSet<&str>>()
        .into_iter()
        .collect()
}

/// Adds the rows of `policy.csv` at a `point`. A feature that does not vary for a fighter there is left empty.
pub(super) fn add_rows<'a>(
    results: &'a Results<'_>,
    point: usize,
    features: &[&str],
    cells: &mut Vec<Cell<'a>>,
) {
    for table in advice(results, point).iter().flat_map(|advice| &advice.tables) {
        let positions: Vec<Option<usize>> =
            features.iter().map(|name| table.features.iter().position(|own| own == name)).collect();
        for row in &table.rows {
            let known = |position: &Option<usize>| match position.map(|position| &row.state[position]) {
                Some(Known::Value(value)) => Cell::given(*value),
                Some(Known::Word(word)) => Cell::Text(word),
                None => Cell::Empty,
            };
            let (action, target) = &table.picks[row.pick];
            cells.extend([table.team.name(), &table.fighter].map(Cell::Text));
            cells.extend(positions.iter().map(known));
            cells.extend([action, target].map(|name| Cell::Text(name)));
            cells.extend([row.value, row.margin, row.visits].map(Cell::measured));
        }
    }
}
