//! `solve`.

use super::arguments::Solve;
use super::terminal::{self, print_lines};
use crate::analysis::search::{self, Answer};
use crate::error::Result;
use crate::scenario::{Axis, Overrides, Scenario, SearchRequest};

pub(super) fn solve(arguments: &Solve) -> Result<bool> {
    let sampling = &arguments.sampling;
    let request = SearchRequest {
        range: arguments.range.clone(),
        step: arguments.step,
        until: arguments.until.clone(),
    };
    let scenario = Scenario::load_with(
        &arguments.scenario,
        &Overrides { search: Some(request), ..sampling.overrides() },
    )?;
    terminal::warn(&scenario.warnings);
    let search = scenario.search.as_ref().expect("the scenario was loaded with a search");
    let workload = scenario.prepare(sampling.method)?;
    let solved = terminal::with_progress(&scenario, &workload, sampling.quiet, |tick| {
        search::solve(&scenario, search, &sampling.options(), tick)
    })?;
    terminal::warn(&solved.warnings);

    let stat = &scenario.grid.stats.list[search.stat].name;
    let axes: Vec<&Axis> = scenario.grid.columns().filter(|axis| axis.name != *stat).collect();
    let range = format!("from {} to {}", search.values[0], search.values[search.values.len() - 1]);
    let row = |(point, Answer { least, doubtful }): (usize, &Answer)| {
        let mut row: Vec<String> = axes.iter().map(|axis| axis.label(axis.step(point)).into()).collect();
        row.push(least.as_ref().map_or("none".into(), |(value, _)| value.to_string()));
        let reading = |index: usize| {
            least.as_ref().map(|(_, readings)| readings[index].show(solved.columns[index].is_share))
        };
        row.extend((0..solved.columns.len()).map(|index| reading(index).unwrap_or_default()));
        row.push(match (doubtful, least) {
            (Some(value), _) => format!("{value} is too close to call or has no value; run more trials"),
            (None, None) => format!("no value {range} will do"),
            (None, Some(_)) => String::new(),
        });
        row
    };
    let columns = solved.columns.iter().map(|column| column.name.as_str());
    let header: Vec<&str> = axes
        .iter()
        .map(|axis| axis.name.as_str())
        .chain([stat.as_str()])
        .chain(columns)
        .chain([""])
        .collect();
    print_lines([format!("The least {stat} {range} at which {}", search.until.text), String::new()])?;
    print_lines(terminal::table(&header, &solved.answers.iter().enumerate().map(row).collect::<Vec<_>>()))?;
    print_lines(&solved.alarm).map(|()| solved.alarm.is_none())
}
