//! `roll`: the distributions of expressions, with no file.

use hitcurve_base::error::Result;

use super::arguments::Sampling;
use super::terminal;
use crate::Odds;

pub(super) fn roll(expressions: &[String], sampling: &Sampling) -> Result<bool> {
    let roll = |text: &String| crate::roll(text, &sampling.overrides(), &sampling.options());
    let rolls = expressions.iter().map(roll).collect::<Result<Vec<Odds>>>()?;
    for results in rolls.iter().map(Odds::results) {
        terminal::warn(results.scenario().diagnostics());
        terminal::warn(results.diagnostics());
    }
    terminal::print(&Odds::side_by_side(&rolls))?;
    Ok(rolls.iter().all(|roll| roll.results().passed()))
}
