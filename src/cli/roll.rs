//! `roll`: the distributions of expressions, with no file.

use hitcurve_base::error::Result;
use hitcurve_base::source::Place;
use hitcurve_data::value::Type;
use hitcurve_rules::Rules;

use super::arguments::Sampling;
use super::terminal::{self, print_lines};
use crate::analysis::Results;
use crate::report::findings;
use crate::report::odds::{RollOdds, table};
use crate::scenario::Scenario;

pub(super) fn roll(expressions: &[String], sampling: &Sampling) -> Result<bool> {
    let load = |text: &String| {
        let (rules, ty) = Rules::of_expression(&Place::whole("roll", text))?;
        Ok((Scenario::of_given_rules(rules, &sampling.overrides())?, ty))
    };
    let scenarios = expressions.iter().map(load).collect::<Result<Vec<(Scenario, Type)>>>()?;
    let all = scenarios
        .iter()
        .map(|(scenario, _)| scenario.run(&sampling.options()))
        .collect::<Result<Vec<Results<'_>>>>()?;
    let mut rolls = Vec::new();
    for ((text, (scenario, ty)), results) in expressions.iter().zip(&scenarios).zip(&all) {
        terminal::warn(scenario.diagnostics());
        terminal::warn(results.diagnostics());
        rolls.push(RollOdds { text, results, is_truth: *ty == Type::Bool });
    }
    let (header, rows) = table(&rolls);
    let mut lines = terminal::table(&header, &rows);
    lines.push(String::new());
    lines.extend(rolls.iter().map(RollOdds::summary));
    let failed: Vec<&Results<'_>> = all.iter().filter(|results| !results.passed()).collect();
    lines.extend(
        failed.iter().filter_map(|results| findings::agreement(results.agreement(), results.scenario())),
    );
    print_lines(lines).map(|()| failed.is_empty())
}
