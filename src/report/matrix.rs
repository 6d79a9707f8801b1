//! Two rosters as a matrix, for the terminal: a row for each name of one, and a column for each of the other.

use hitcurve_base::number::grouped;

use super::findings::{is_patch, lead_column};
use super::matchup::Matchup;
use super::plain_text;
use super::scope::Scope;
use super::thinning::steps_to_show;
use super::words::{NEARLY_ZERO, capitalised, contender, in_words, listed};
use crate::analysis::{Estimate, Results};
use crate::scenario::{AxisId, AxisKind, Column, Quantity};

const MOST_ROWS: usize = 40;
const MOST_COLUMNS: usize = 24;
/// Columns that would make a line longer go into a further block.
const WIDEST: usize = 120;
/// The most contenders that each get a matrix. More are averaged.
const MOST_MATRICES: usize = 4;

/// The lines of the matrices; none unless the run has two rosters. `has_room` says whether a plain table could show
/// every point, which suits two axes of names that are not both tables.
pub(crate) fn lines(results: &Results<'_>, has_room: bool) -> Vec<String> {
    let whole = Scope::whole(results);
    let grid = whole.grid();
    let mut rosters = whole.axes.clone();
    rosters.retain(|&axis| grid.axes[axis].kind != AxisKind::Builds);
    if has_room || whole.axes.len() > 2 {
        rosters.retain(|&axis| grid.axes[axis].kind == AxisKind::Table);
    }
    let Some(sides) = Matchup::among(grid, &rosters).filter(|_| results.search().is_none()) else {
        return Vec::new();
    };
    let Some(column) = shown_column(results, sides) else { return Vec::new() };
    let matrix = |scope: Scope<'_>, title: String| Matrix::new(scope, sides, column).lines(&title);
    let compared = whole.compared();
    let contenders = whole.steps(&compared);
    if compared.is_empty()
        || sides.others(&compared).len() < compared.len()
        || contenders.len() > MOST_MATRICES
    {
        return matrix(whole, capitalised(&column.in_words()));
    }
    let of_contender = |offset: usize| {
        let name = grid.contender_in_words(&compared, offset);
        let title = match results.scenario().compare().filter(|_| column.quantity == Quantity::Delta) {
            Some(compare) => {
                format!("Change in {} from {} to {name}", compare.by.in_words(), contender(grid, compare, 0))
            }
            None => format!("{} with {name}", capitalised(&column.in_words())),
        };
        matrix(whole.only(|point| whole.offset(&compared, point) == offset), title)
    };
    let matrices =
        contenders.into_iter().skip(usize::from(column.quantity == Quantity::Delta)).map(of_contender);
    matrices.collect::<Vec<_>>().join(&String::new())
}

/// A patch's change, or else the first column that runs along both rosters.
fn shown_column<'a>(results: &'a Results<'a>, sides: Matchup) -> Option<&'a Column> {
    let runs_along_both = |column: &&Column| {
        let axes = results.scenario().axes_of(column);
        axes.contains(&sides.attackers) && axes.contains(&sides.defenders)
    };
    let delta = results.scenario().columns().plain().find(|column| column.quantity == Quantity::Delta);
    let has_third_axis =
        sides.others(&Scope::whole(results).compared()).len() == Scope::whole(results).compared().len();
    delta
        .filter(|_| is_patch(results) && has_third_axis)
        .filter(runs_along_both)
        .or_else(|| lead_column(results, runs_along_both))
}

/// One column's values over two rosters, averaged over any other axes.
struct Matrix<'a> {
    scope: Scope<'a>,
    column: &'a Column,
    /// The longer roster runs down, since a terminal is narrow.
    down: AxisId,
    across: AxisId,
    others: Vec<AxisId>,
}

impl<'a> Matrix<'a> {
    fn new(scope: Scope<'a>, sides: Matchup, column: &'a Column) -> Self {
        let scope = scope.along(&scope.results.scenario().axes_of(column));
        let mut rosters = [sides.defenders, sides.attackers];
        rosters.sort_by_key(|&axis| scope.grid().axes[axis].len());
        Self { others: sides.others(&scope.axes), across: rosters[0], down: rosters[1], scope, column }
    }

    fn lines(&self, title: &str) -> Vec<String> {
        let Self { scope, column, .. } = self;
        let grid = scope.grid();
        let name = |axis: AxisId| in_words(&grid.axes[axis].name);
        let label =
            |axis: AxisId, offset: usize| grid.label_in_words(&grid.axes[axis], grid.axes[axis].step(offset));
        let measure = |point: usize| scope.results.read(point, column).value;
        let rows = steps_to_show(scope, &[self.down], MOST_ROWS, &measure);
        let cells = |across: usize| {
            [label(self.across, across)]
                .into_iter()
                .chain(rows.iter().map(|down| self.cell(down + across)))
                .collect()
        };
        let mut columns: Vec<Vec<String>> =
            steps_to_show(scope, &[self.across], MOST_COLUMNS, &measure).into_iter().map(cells).collect();
        let labels: Vec<String> =
            [name(self.down)].into_iter().chain(rows.iter().map(|&down| label(self.down, down))).collect();

        let averaged = listed(self.others.iter().map(|&axis| name(axis)).collect());
        let averaged = if averaged.is_empty() { averaged } else { format!(", averaged over {averaged}") };
        let mut lines =
            vec![format!("  {title}, by {} and {}{averaged}:", name(self.down), name(self.across))];
        let thinned = [(self.down, rows.len()), (self.across, columns.len())]
            .into_iter()
            .filter(|&(axis, shown)| shown < grid.axes[axis].len());
        let thinned: Vec<String> = thinned
            .map(|(axis, shown)| {
                format!("{shown} of {} steps of {}", grouped(grid.axes[axis].len() as u64), name(axis))
            })
            .collect();
        let width =
            |cells: &Vec<String>| 2 + cells.iter().map(|cell| cell.chars().count()).fold(0, usize::max);
        while !columns.is_empty() {
            let ends = columns
                .iter()
                .scan(width(&labels), |end, cells| Some(*end + width(cells)).inspect(|sum| *end = *sum));
            let count = ends.take_while(|&end| end <= WIDEST).count().max(1);
            let block: Vec<Vec<String>> =
                [labels.clone()].into_iter().chain(columns.drain(..count)).collect();
            let table: Vec<Vec<String>> =
                (0..labels.len()).map(|row| block.iter().map(|cells| cells[row].clone()).collect()).collect();
            lines.push(String::new());
            lines.extend(plain_text::table(&table[0], &table[1..]));
        }
        lines.extend((!thinned.is_empty()).then(|| format!("  ({})", thinned.join(", "))));
        lines
    }

    /// The mean over the other axes, at this offset on the two rosters.
    fn cell(&self, offset: usize) -> String {
        let grid = self.scope.grid();
        let first = self.scope.points()[0];
        let point = first - self.scope.offset(&[self.down, self.across], first) + offset;
        let values =
            grid.through(point, &self.others).map(|point| self.scope.results.read(point, self.column));
        let mean = Estimate::mean(values);
        let is_noise = self.column.about.is_change && mean.is_sampled() && !mean.is_clear_of_zero(1.0);
        if is_noise { NEARLY_ZERO.into() } else { self.column.shown(mean) }
    }
}
