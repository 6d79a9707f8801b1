//! `explain`: one point, step by step.

use std::path::Path;

use indexmap::IndexMap;

use super::arguments::Sampling;
use super::run::has_extension;
use super::terminal::{self, print_lines, table};
use crate::analysis::Results;
use crate::error::Result;
use crate::number::{counted, rounded};
use crate::program::{Assignment, specialise};
use crate::rules::{Declaration, Rules};
use crate::scenario::{KillFigure, Quantity, Scenario, Statistic};
use crate::value::{Type, Value};

const MOST_STEPS: usize = 200;
const BAR_WIDTH: f64 = 30.0;

pub(super) fn explain(subject: &str, sampling: &Sampling) -> Result<bool> {
    let mut scenario = match has_extension(Path::new(subject), &["toml"]) {
        true => Scenario::load_with(subject, &sampling.overrides())?,
        false => Scenario::of_rules(subject, &sampling.overrides())?,
    };
    terminal::warn(&scenario.warnings);
    let points = scenario.grid.len();
    let choice = if points > 1 {
        format!(" (the first of {}; choose another with --set)", counted(points, "point"))
    } else {
        String::new()
    };
    let heading = format!("{}{}{choice}", scenario.title, scenario.grid.at(0));
    scenario.keep_first_point();
    let results = scenario.run(&sampling.options())?;
    terminal::warn(&results.warnings);

    let mut lines = vec![heading];
    let steps = sampling.options().install(|| steps(&scenario))?;
    for (title, section) in
        [("On the way", steps), ("What decides the attack", reasons(&results)), ("In all", totals(&results))]
    {
        if !section.is_empty() {
            lines.extend([String::new(), title.into()].into_iter().chain(section));
        }
    }
    lines.extend(results.agreement_sentence().into_iter().flat_map(|sentence| [String::new(), sentence]));
    print_lines(lines).map(|()| results.passed())
}

fn steps(scenario: &Scenario) -> Result<Vec<String>> {
    let (rules, mut trace) = (&scenario.rules, Vec::new());
    specialise(rules, &[], &scenario.grid.values(rules, 0, None)?, Some(&mut trace))?;
    trace.retain(|assignment| {
        let Declaration { name, ty } = &rules.variables[assignment.variable];
        name.is_some() && *ty != Type::Text
    });
    // A config's translation has bookkeeping of its own, which stands on none of the user's lines.
    let is_from_config =
        |assignment: &Assignment<'_>| assignment.place.file_name() != rules.place.file_name();
    if trace.iter().any(is_from_config) {
        trace.retain(is_from_config);
    }
    let mut by_line: IndexMap<_, Vec<&Assignment<'_>>> = IndexMap::new();
    trace.iter().for_each(|assignment| {
        by_line.entry((assignment.variable, assignment.place.range())).or_default().push(assignment)
    });
    let rows: Vec<Vec<String>> = by_line.values().take(MOST_STEPS).map(|turns| step(rules, turns)).collect();
    let more = (by_line.len() > MOST_STEPS).then(|| format!("  and {} more", by_line.len() - MOST_STEPS));
    Ok(table(&[""; 0], &rows).into_iter().filter(|_| !rows.is_empty()).chain(more).collect())
}

/// One line of the rules, with what it assigns on each turn of any loops around it.
fn step(rules: &Rules, turns: &[&Assignment<'_>]) -> Vec<String> {
    let Assignment { variable, range, place } = turns[turns.len() - 1];
    let Declaration { name, ty } = &rules.variables[*variable];
    let name = name.as_deref().unwrap_or_default();
    let show = |value: Value| if let Value::Float(float) = value { rounded(float) } else { ty.show(value) };
    let value = match (turns.len(), range.single()) {
        (1, Some(value)) => format!("= {}", show(value)),
        (1, None) if ty.is_number() => {
            format!("is rolled, within {} to {}", show(range.low), show(range.high))
        }
        (1, None) => "is rolled".into(),
        (times, Some(last)) => format!("= {} on the last of {times} turns", show(last)),
        (times, None) => format!("is rolled on up to {times} turns"),
    };
    let code = place.line().0.trim();
    let code = if code.chars().count() > 70 {
        code.chars().take(69).chain(['…']).collect()
    } else {
        code.to_owned()
    };
    vec![format!("{name} {value}"), format!("line {}", place.line_number()), code]
}

fn reasons(results: &Results<'_>) -> Vec<String> {
    let (point, rules) = (&results.points[0], &results.scenario.rules);
    let rows = point.endings.iter().filter(|ending| ending.exact != 0.0).map(|ending| {
        let share = point.share_of(ending).best();
        vec![
            rules.ending_label(ending.number),
            format!("{:>7}", share.show(true)),
            "█".repeat((share.value * BAR_WIDTH).round() as usize),
        ]
    });
    table(&[""; 0], &rows.collect::<Vec<_>>())
}

fn totals(results: &Results<'_>) -> Vec<String> {
    let rows = results.main_columns().map(|column| {
        let spread = match column.quantity {
            Quantity::Output(output, _) => {
                let of = |statistic| {
                    results.points[0]
                        .best(&results.scenario.rules, Quantity::Output(output, statistic))
                        .show(false)
                };
                format!(
                    "on average; median {}, from {} to {}",
                    of(Statistic::P50),
                    of(Statistic::Min),
                    of(Statistic::Max)
                )
            }
            Quantity::Kill(KillFigure::Mean) => "on average, taking the attacks as independent".into(),
            _ => String::new(),
        };
        vec![column.name.clone(), format!("{:>7}", results.show(0, column)), spread]
    });
    table(&[""; 0], &rows.collect::<Vec<_>>())
}
