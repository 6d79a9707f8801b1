//! A report's tables as rows of cells, made on demand so that none is ever held whole.

use crate::analysis::{Estimate, Results};
use crate::number::significant;
use crate::scenario::{Column, Part, Quantity, Scenario};
use crate::value::Value;

#[derive(Clone, Copy)]
pub(super) enum Cell<'a> {
    Empty,
    Value(Value),
    /// A measured number, which may be infinite.
    Number(f64),
    Text(&'a str),
}

fn number(value: f64) -> Cell<'static> {
    if value.is_nan() { Cell::Empty } else { Cell::Number(significant(value, 12)) }
}

fn with_bounds(estimate: Estimate) -> [Cell<'static>; 3] {
    [estimate.value, estimate.low, estimate.high].map(number)
}

/// Takes the cells that follow a point's own in one row.
type Emit<'a, 'e> = &'e mut dyn FnMut(&[Cell<'a>]);
type Rows<'a> = Box<dyn Fn(usize, Emit<'a, '_>) + Sync + 'a>;

pub(super) struct Table<'a> {
    pub name: &'static str,
    pub header: Vec<&'a str>,
    scenario: &'a Scenario,
    rows: Rows<'a>,
}

impl<'a> Table<'a> {
    fn new(
        name: &'static str,
        scenario: &'a Scenario,
        header: &[&'a str],
        rows: impl Fn(usize, Emit<'a, '_>) + Sync + 'a,
    ) -> Self {
        let header =
            scenario.grid.columns().map(|axis| axis.name.as_str()).chain(header.iter().copied()).collect();
        Self { name, header, scenario, rows: Box::new(rows) }
    }

    pub fn points(&self) -> usize {
        self.scenario.grid.len()
    }

    /// The cells that start each of a point's rows.
    pub fn point_cells(&self, point: usize) -> impl Iterator<Item = Cell<'a>> {
        self.scenario.grid.columns().map(move |axis| {
            let step = axis.step(point);
            axis.number(step).map(Cell::Value).or(axis.word(step).map(Cell::Text)).unwrap_or(Cell::Empty)
        })
    }

    pub fn rows(&self, point: usize, emit: Emit<'a, '_>) {
        (self.rows)(point, emit);
    }
}

pub(super) fn all<'a>(results: &'a Results<'a>) -> Vec<Table<'a>> {
    let optional = [
        (!results.scenario.rules.outputs.is_empty()).then(|| distributions(results)),
        compare(results),
        (!results.weights.is_empty()).then(|| weights(results)),
    ];
    [main_table(results), reasons(results)].into_iter().chain(optional.into_iter().flatten()).collect()
}

fn main_table<'a>(results: &'a Results<'a>) -> Table<'a> {
    let (scenario, columns) = (results.scenario, results.listed_columns());
    let header: Vec<&str> = columns.iter().map(|column| column.name.as_str()).collect();
    Table::new("results", scenario, &header, move |index, emit| {
        let (point, rules) = (&results.points[index], &scenario.rules);
        // A quantity's bounds follow its plain column, so its interval is worked out once.
        let mut sampled = Estimate::MISSING;
        let cell = |column: &&Column| match (column.quantity, column.part) {
            (Quantity::Derived(index), _) => point.derived[index].map_or(Cell::Empty, |value| {
                rules.derived[index].ty.choice_name(value).map_or(Cell::Value(value), Cell::Text)
            }),
            (Quantity::Trials, _) => Cell::Value(Value::Int(point.trials as i64)),
            (quantity, Part::Plain) => {
                sampled = point.sampled(rules, quantity);
                number(sampled.value)
            }
            (_, Part::Low) => number(sampled.low),
            (_, Part::High) => number(sampled.high),
            (_, Part::Exact) => number(point.cell(rules, column)),
        };
        emit(&columns.iter().map(cell).collect::<Vec<_>>());
    })
}

fn reasons<'a>(results: &'a Results<'a>) -> Table<'a> {
    let rules = &results.scenario.rules;
    Table::new(
        "reasons",
        results.scenario,
        &["outcome", "reason", "share", "share_exact"],
        move |index, emit| {
            let point = &results.points[index];
            for ending in point.endings.iter().filter(|ending| ending.exact != 0.0 || ending.count > 0) {
                let (share, named) = (point.share_of(ending), &rules.endings[ending.number]);
                emit(&[
                    Cell::Text(&rules.outcomes[named.outcome].name),
                    Cell::Text(&named.reason),
                    number(share.plain()),
                    number(share.exact),
                ]);
            }
        },
    )
}

fn distributions<'a>(results: &'a Results<'a>) -> Table<'a> {
    Table::new(
        "distributions",
        results.scenario,
        &["output", "value", "share", "share_exact", "value_max"],
        move |index, emit| {
            let point = &results.points[index];
            for (output, declared) in point.outputs.iter().zip(&results.scenario.rules.outputs) {
                for row in &output.rows {
                    let share = if point.trials == 0 { row.exact } else { row.share };
                    emit(&[
                        Cell::Text(&declared.name),
                        Cell::Value(row.value),
                        number(share),
                        number(row.exact),
                        Cell::Value(row.up_to),
                    ]);
                }
            }
        },
    )
}

fn compare<'a>(results: &'a Results<'a>) -> Option<Table<'a>> {
    let (ranking, by) = (results.ranking.as_ref()?, &results.scenario.questions.compare.as_ref()?.by);
    let header = ["rank", "value", "delta", "delta_low", "delta_high", "verdict"];
    Some(Table::new("compare", results.scenario, &header, move |point, emit| {
        let standing = ranking.standings[point];
        let [delta, low, high] = with_bounds(standing.delta);
        emit(&[
            number(standing.rank.value),
            number(results.read(point, by).value),
            delta,
            low,
            high,
            Cell::Text(standing.verdict),
        ]);
    }))
}

fn weights<'a>(results: &'a Results<'a>) -> Table<'a> {
    Table::new(
        "weights",
        results.scenario,
        &["stat", "span", "weight", "weight_low", "weight_high"],
        move |point, emit| {
            for weights in &results.weights {
                let (span, gain) = weights.gains[point];
                let [weight, low, high] = with_bounds(gain);
                emit(&[
                    Cell::Text(&results.scenario.grid.stats.list[weights.stat].name),
                    number(span),
                    weight,
                    low,
                    high,
                ]);
            }
        },
    )
}
