//! Reads `[[chart]]`, which asks for one chart.

use hitcurve_base::error::{Error, Result};
use hitcurve_data::value::Type;

use super::{QuestionFormula, QuestionReader};
use crate::scenario::grid::Grid;
use crate::scenario::grid::axis::AxisId;
use crate::scenario::questions::columns::Column;
use crate::scenario::questions::quantity::{DefaultChart, Quantity, Statistic};
use crate::scenario::source::document::Item;

/// The values of a chart's `kind`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ChartKind {
    Lines,
    Stacked,
    Heatmap,
    Bars,
    Histogram,
    AtLeast,
    Ranking,
}

impl ChartKind {
    const ALL: [Self; 7] = [
        Self::Lines,
        Self::Stacked,
        Self::Heatmap,
        Self::Bars,
        Self::Histogram,
        Self::AtLeast,
        Self::Ranking,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Lines => "lines",
            Self::Stacked => "stacked",
            Self::Heatmap => "heatmap",
            Self::Bars => "bars",
            Self::Histogram => "histogram",
            Self::AtLeast => "at_least",
            Self::Ranking => "ranking",
        }
    }

    /// Whether the steps of an axis can be its colours, or its rows.
    pub fn has_series(self) -> bool {
        match self {
            Self::Lines | Self::Heatmap | Self::Bars | Self::AtLeast => true,
            Self::Stacked | Self::Histogram | Self::Ranking => false,
        }
    }

    /// Whether a chart of this kind shows `column` unless `y` says otherwise.
    fn shows_by_default(self, column: &Column) -> bool {
        match self {
            Self::Histogram | Self::AtLeast => {
                matches!(column.quantity, Quantity::Output(_, Statistic::Mean))
            }
            Self::Lines | Self::Stacked | Self::Heatmap | Self::Bars | Self::Ranking => {
                column.about.chart == DefaultChart::Outcomes
            }
        }
    }
}

/// A `[[chart]]`, checked.
pub(crate) struct ChartRequest {
    pub kind: ChartKind,
    /// Whether the file says `kind = "lines"`, and does not just leave the kind out.
    pub insists_on_lines: bool,
    pub y: Vec<Column>,
    pub placing: Placing,
    pub only_where: Option<QuestionFormula>,
    pub title: Option<String>,
}

/// The roles that a chart is told to give to axes. It finds roles for the others.
#[derive(Clone, Default)]
pub(crate) struct Placing {
    pub x: Option<AxisId>,
    pub series: Vec<AxisId>,
    pub panels: Vec<AxisId>,
}

impl Placing {
    pub fn along(x: Option<AxisId>) -> Self {
        Self { x, ..Self::default() }
    }

    pub fn has(&self, axis: AxisId) -> bool {
        self.x == Some(axis) || self.series.contains(&axis) || self.panels.contains(&axis)
    }
}

pub(super) fn read(reader: &mut QuestionReader<'_>, item: &Item) -> Result<ChartRequest> {
    item.allow(&["kind", "y", "x", "series", "panels", "where", "title"])?;
    let kind = match item.get("kind") {
        Some(kind) => ChartKind::ALL[kind.one_of("kind of chart", &ChartKind::ALL.map(ChartKind::name))?],
        None => ChartKind::Lines,
    };
    let y = columns(reader, item, kind)?;
    if kind == ChartKind::Heatmap && reader.grid.written_axes().count() < 2 {
        return Err(item.place.error("a heatmap needs two axes"));
    }
    let placing = placing(reader, item, kind, &y)?;
    let lines = item.get("kind").filter(|_| kind == ChartKind::Lines);
    reader.warnings.extend(lines.and_then(|lines| no_numbers_for_lines(reader.grid, &placing, lines)));
    let condition = |item: &Item| reader.formula(item.text()?, &item.place, &Type::Bool);
    let only_where = item.get("where").map(condition).transpose()?.map(|condition| reader.ask(condition));
    let title = item.get("title").map(Item::text).transpose()?.map(str::to_owned);
    Ok(ChartRequest { kind, insists_on_lines: lines.is_some(), y, placing, only_where, title })
}

fn columns(reader: &mut QuestionReader<'_>, item: &Item, kind: ChartKind) -> Result<Vec<Column>> {
    let mut y: Vec<Column> =
        item.list("y")?.iter().map(|name| column(reader, name)).collect::<Result<_>>()?;
    if y.is_empty() && kind == ChartKind::Ranking {
        y.extend(reader.questions.compare.as_ref().map(|compare| compare.by.clone()));
    }
    if y.is_empty() {
        y.extend(reader.questions.columns.plain().filter(|column| kind.shows_by_default(column)).cloned());
    }
    let place = &item.get("y").unwrap_or(item).place;
    let are_outputs = !y.is_empty() && y.iter().all(|column| kind.shows_by_default(column));
    match kind {
        ChartKind::Histogram if !are_outputs => {
            Err(place.error("a histogram shows an output, such as `damage`"))
        }
        ChartKind::AtLeast if !are_outputs => {
            Err(place.error("`at_least` shows an output, such as `damage`"))
        }
        ChartKind::Stacked if y.iter().any(|column| column.quantity == Quantity::Delta) => {
            Err(place.error("`delta` cannot be stacked").help("draw it as `bars`, `lines` or a `heatmap`"))
        }
        _ => Ok(y),
    }
}

/// The column that `name` gives: one of `results.csv`, or `delta`.
fn column(reader: &mut QuestionReader<'_>, name: &Item) -> Result<Column> {
    if name.text()? != "delta" {
        return reader.column(name);
    }
    let columns = &reader.questions.columns;
    match columns.find("delta").map(|found| &columns[found]) {
        Some(delta) if delta.quantity == Quantity::Delta => Ok(delta.clone()),
        Some(_) => reader.column(name),
        None => {
            let error = name.place.error("`delta` is the change from a baseline, and nothing is compared");
            Err(error.help("add `[[build]]`s, and a `[compare]` whose `by` is the value that changes"))
        }
    }
}

fn placing(reader: &QuestionReader<'_>, item: &Item, kind: ChartKind, y: &[Column]) -> Result<Placing> {
    if let Some(series) = item.get("series").filter(|_| !kind.has_series()) {
        let error = series.place.error(format!("a `{}` chart has no `series`", kind.name()));
        return Err(error.help("`panels` gives each step of an axis a panel"));
    }
    if let Some(x) = item.get("x").filter(|_| kind == ChartKind::AtLeast) {
        let error = x.place.error("`at_least` runs along the values of its output");
        return Err(error.help("give this axis as `series` or `panels`"));
    }
    let mut placing = Placing::along(item.get("x").map(|name| axis(reader, name, y)).transpose()?);
    for name in item.list("series")? {
        let axis = unplaced(reader, &placing, &placing.series, name, y)?;
        placing.series.extend(axis);
    }
    for name in item.list("panels")? {
        let axis = unplaced(reader, &placing, &placing.panels, name, y)?;
        placing.panels.extend(axis);
    }
    Ok(placing)
}

/// The axis that `name` adds to a `role`; `None` if it is there already.
fn unplaced(
    reader: &QuestionReader<'_>,
    placing: &Placing,
    role: &[AxisId],
    name: &Item,
    y: &[Column],
) -> Result<Option<AxisId>> {
    let axis = axis(reader, name, y)?;
    if role.contains(&axis) || !placing.has(axis) {
        return Ok(Some(axis).filter(|axis| !role.contains(axis)));
    }
    let error = name.place.error(format!("`{}` has a role in this chart already", name.text()?));
    Err(match searched_axes(reader).contains(&axis) {
        true => error.note("with `top`, the axes that compete are drawn as one: the best sets"),
        false => error.help("name an axis once, in `x`, `series` or `panels`"),
    })
}

/// The axes that compete under `top`.
fn searched_axes<'r>(reader: &'r QuestionReader<'_>) -> &'r [AxisId] {
    let compare = reader.questions.compare.as_ref().filter(|compare| compare.top.is_some());
    compare.map_or(&[], |compare| &compare.across)
}

/// The axis that `name` gives, which some of `y` must run along.
fn axis(reader: &QuestionReader<'_>, name: &Item, y: &[Column]) -> Result<AxisId> {
    let axis = reader.axis(name)?;
    // The first stands for them all, so that what the search's one axis would refuse is refused before it.
    if searched_axes(reader).contains(&axis) {
        return Ok(searched_axes(reader)[0]);
    }
    let runs_along = |column: &Column| reader.questions.axes_of(column, reader.grid).contains(&axis);
    if reader.grid.axes[axis].len() == 1 || y.iter().any(runs_along) {
        return Ok(axis);
    }
    let error = name.place.error(format!("`{}` does not run along `{}`", y[0].name, name.text()?));
    Err(error.note("it is the same at every step of an axis that it is aggregated `over`"))
}

/// A warning if lines are asked for, but no axis of numbers can be `x`.
fn no_numbers_for_lines(grid: &Grid, placing: &Placing, kind: &Item) -> Option<Error> {
    let may_be_x = |&axis: &AxisId| placing.x.map_or(!placing.has(axis), |x| x == axis);
    let has_numbers = grid.axes.keys().filter(may_be_x).any(|axis| grid.axes[axis].is_numeric());
    (!has_numbers).then(|| {
        let warning =
            kind.place.error("lines need an axis of numbers to run along, so this chart will have bars");
        warning.help("write `kind = \"bars\"`, or give a sweep of numbers as `x`")
    })
}
