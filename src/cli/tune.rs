//! `solve`, which tunes a stat. It has nothing to do with the exact `solver`.

use super::arguments::Solve;
use super::progress::with_progress;
use super::terminal::{self, print_lines};
use crate::analysis::Workload;
use crate::analysis::tuning::{Answer, Tuned, tune};
use crate::error::Result;
use crate::report::findings;
use crate::report::words::shown;
use crate::scenario::{Axis, AxisKind, Overrides, Scenario, Tuning, TuningRequest};

pub(super) fn solve(arguments: &Solve) -> Result<bool> {
    let sampling = &arguments.sampling;
    let request = TuningRequest {
        range: arguments.range.clone(),
        step: arguments.step,
        until: arguments.until.clone(),
    };
    let overrides = Overrides { tuning: Some(request), ..sampling.overrides() };
    let scenario = Scenario::load_with(&arguments.scenario, &overrides)?;
    terminal::warn(scenario.diagnostics());
    let tuning = scenario.tuning().expect("the scenario was loaded with a tuning");
    let method = sampling.options().method_for(&scenario);
    let workload = Workload::of(&scenario, method)?;
    let tuned = with_progress(&scenario, &workload, sampling.quiet, |progress| {
        sampling.options().install(|| tune(&scenario, tuning, method, progress))
    })?;
    terminal::warn(&tuned.warnings);
    print_lines(answers(&scenario, tuning, &tuned))?;
    let agrees = tuned.agreement.alarm().is_none();
    if !agrees {
        print_lines(findings::agreement(&tuned.agreement, &scenario))?;
    }
    Ok(agrees)
}

fn answers(scenario: &Scenario, tuning: &Tuning, tuned: &Tuned<'_>) -> Vec<String> {
    let grid = scenario.grid();
    let stat = &grid.stats[tuning.stat].name;
    let axes: Vec<&Axis> = grid.columns().filter(|axis| axis.kind != AxisKind::Stat(tuning.stat)).collect();
    let range = format!("from {} to {}", tuning.values[0], tuning.values[tuning.values.len() - 1]);

    let mut header: Vec<&str> = axes.iter().map(|axis| axis.name.as_str()).collect();
    header.push(stat);
    header.extend(tuned.columns.iter().map(|column| column.name.as_str()));
    header.push("");
    let row = |(point, Answer { least, doubtful }): (usize, &Answer)| {
        let mut row: Vec<String> = axes.iter().map(|axis| axis.label_at(point).into()).collect();
        match least {
            Some((value, readings)) => {
                row.push(value.to_string());
                row.extend(
                    readings
                        .iter()
                        .zip(&tuned.columns)
                        .map(|(&reading, column)| shown(reading, column.about.unit)),
                );
            }
            None => row.push("none".into()),
        }
        row.resize(header.len() - 1, String::new());
        row.push(match (doubtful, least) {
            (Some(value), _) => format!("{value} is too close to call or has no value; run more trials"),
            (None, None) => format!("no value {range} will do"),
            (None, Some(_)) => String::new(),
        });
        row
    };
    let rows: Vec<Vec<String>> = tuned.answers.iter().enumerate().map(row).collect();
    let mut lines = vec![format!("The least {stat} {range} at which {}", tuning.until.text), String::new()];
    lines.extend(terminal::table(&header, &rows));
    lines
}
