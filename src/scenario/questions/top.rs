//! `top` and `tries` under `[compare]`, which ask for a search.

use hitcurve_base::error::Result;
use hitcurve_base::limits::{POINTS, POINTS_OF_SET, TRIES};
use hitcurve_base::source::Place;

use super::{Compare, QuestionFormula, QuestionReader};
use crate::scenario::grid::axis::AxisId;
use crate::scenario::source::document::Item;

/// A request to search for the best `count` sets.
pub(crate) struct Top {
    pub count: usize,
    /// The most sets to look at, if the scenario says.
    pub tries: Option<usize>,
    pub place: Place,
}

pub(super) fn read(compare: &Item) -> Result<Option<Top>> {
    let tries = compare.get("tries");
    let Some(top) = compare.get("top") else {
        return tries
            .map_or(Ok(None), |tries| Err(tries.place.error("`tries` bounds a search, which needs `top`")));
    };
    let count = top.count(1)?;
    POINTS.check(count).map_err(|error| error.at(&top.place))?;
    let tries = tries.map(|item| {
        let tries = item.count(count)?;
        TRIES.check(tries).map(|()| tries as usize).map_err(|error| error.at(&item.place))
    });
    Ok(Some(Top { count: count as usize, tries: tries.transpose()?, place: top.place.clone() }))
}

/// Refuses questions that a search cannot answer. It gives each set one value, and measures no other set to find it.
pub(super) fn check(reader: &QuestionReader<'_>, compare: &Compare, top: &Top) -> Result<()> {
    let grid = reader.grid;
    if compare.across.is_empty() {
        let error = top.place.error("`top` keeps the best contenders, and nothing competes");
        return Err(error.help("add `[[build]]`s, or list axes in `across`"));
    }
    if let Some(&axis) = compare.idle_axes(grid).first() {
        let name = &grid.axes[axis].name;
        let runs_along =
            |condition: &&QuestionFormula| reader.along(reader.questions.formula(condition)).contains(&axis);
        let (text, place) = match compare.conditions.iter().find(runs_along) {
            Some(condition) => (&condition.text, &condition.place),
            None => (&compare.by.name, &top.place),
        };
        return Err(place
            .error(format!("with `top` a set has one value, but `{text}` may change with `{name}`"))
            .help(format!("aggregate it, as in `mean(… over {name})`, or add `{name}` to `across`")));
    }
    for metric in &reader.questions.metrics {
        let mut over = metric.aggregate.iter().flat_map(|aggregate| &aggregate.over);
        if let Some(&axis) = over.find(|axis| compare.across.contains(axis)) {
            let name = &grid.axes[axis].name;
            let error =
                metric.formula.place.error(format!("with `top`, nothing can be aggregated over `{name}`"));
            return Err(error.note("it competes, and only the best sets are measured"));
        }
    }
    let others = grid.axes.keys().filter(|axis| !compare.across.contains(axis));
    let points_of_set: usize = others.map(|axis: AxisId| grid.axes[axis].len()).product();
    POINTS_OF_SET.check(points_of_set).map_err(|error| error.at(&top.place))
}
