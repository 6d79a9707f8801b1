//! Checks an entry of a `play`. It is written in a scenario and reads its names, but runs as a part of the rules.

use hitcurve_base::error::{Error, Result};
use hitcurve_base::source::Place;
use hitcurve_data::value::{Type, Unit};

use super::{Checker, Names};
use crate::parser::parse_play_entry;
use crate::percent::scale_formula;
use crate::syntax::{File, Name};
use crate::tree::Expr;
use crate::{ActionId, Rules};

/// The action that the entry names, and its condition. The `rules` get any variables that the condition needs.
pub(crate) fn check_play_entry(
    rules: &mut Rules,
    text: &str,
    place: &Place,
    names: &dyn Names,
    warnings: &mut Vec<Error>,
) -> Result<(ActionId, Option<Expr>)> {
    let verbatim = place.text() == text;
    let (name, condition) =
        parse_play_entry(text, &|range| if verbatim { place.part(range) } else { place.clone() })?;
    let action = action_named(rules, &name)?;
    let Some(mut condition) = condition else { return Ok((action, None)) };
    scale_formula(&mut condition, Unit::Plain, names)?;
    // Unlike a formula, text in a file may roll.
    let file = File::default();
    let mut checker = Checker::of_formula(names, text);
    checker.file = Some(&file);
    checker.variables_of_stats = rules.state_inputs().map(|(stat, _, variable)| (stat, variable)).collect();
    checker.variables = std::mem::take(&mut rules.variables);
    let checked = checker.expr_of_type(&condition, &Type::Bool);
    rules.variables = checker.variables;
    warnings.extend(checker.warnings);
    Ok((action, Some(checked?)))
}

fn action_named(rules: &Rules, Name { text, place }: &Name) -> Result<ActionId> {
    let exactly = rules.actions.position(|action| action.name == *text);
    exactly.or_else(|| rules.actions.position(|action| action.name.eq_ignore_ascii_case(text))).ok_or_else(
        || {
            place
                .error(format!("unknown action `{text}`"))
                .suggest(text, rules.actions.iter().map(|action| &action.name))
        },
    )
}
