//! What the parts of a turn may not do, themselves or through the functions that they call.

use hitcurve_base::error::Result;
use hitcurve_base::source::Place;

use crate::Rules;
use crate::doings::Doings;
use crate::tree::{Expr, Statement, Variable};

/// A part of a turn that may not do everything.
#[derive(Clone, Copy)]
pub(super) enum Restriction {
    /// A statement that runs before an action is chosen, and so before there is a target.
    Opening,
    /// An action's cost or condition, which is asked whether or not the action is taken.
    Condition,
    /// A `once let`, which runs before an action's first target.
    Once,
    /// A `with` of the input that this variable holds.
    Change(Variable),
}

/// Some checked statements, to be held to a [`Restriction`].
pub(super) struct Restricted {
    restriction: Restriction,
    statements: Vec<Statement>,
    place: Place,
}

impl Restriction {
    pub fn on(self, statements: &[Statement], place: &Place) -> Restricted {
        Restricted { restriction: self, statements: statements.to_vec(), place: place.clone() }
    }
}

impl Restricted {
    pub fn check(&self, rules: &Rules) -> Result<()> {
        let doings @ &Doings { rolls, ref assigned, .. } = &Doings::of(&self.statements, rules);
        let place = &self.place;
        let changes_state = rules.states.iter().any(|state| assigned.contains(state));
        match self.restriction {
            Restriction::Opening => {
                let damage = rules.usual_damage().map(|output| &rules.outputs[output]);
                let damage = damage.filter(|output| assigned.contains(&output.variable));
                let Some(name) = doings.defenders_stat().or(damage.map(|output| &*output.name)) else {
                    return Ok(());
                };
                Err(place
                    .error(format!(
                        "this runs as each turn starts, before there is a target, so it cannot use `{name}`"
                    ))
                    .note("a file's statements are the action `attack` only if every path gives a `result`")
                    .help("end them with a `result`, or move this into an action"))
            }
            Restriction::Once => doings.defenders_stat().map_or(Ok(()), |name| {
                Err(place
                    .error(format!("all targets share this, so it cannot use `{name}`"))
                    .help("leave `once` out"))
            }),
            Restriction::Condition if rolls => Err(place
                .error("an action's cost and condition cannot roll")
                .help("roll in its block, or in a `play`")),
            Restriction::Change(_) if rolls => {
                Err(place.error("a `with` cannot roll").help("change an input of type `dice`"))
            }
            Restriction::Condition | Restriction::Change(_) if changes_state => Err(place
                .error("this calls a function that changes state")
                .help("call it in the action's block")),
            Restriction::Change(variable) if !is_read(variable, rules) => {
                let name = rules.variables[variable].name.as_deref().unwrap_or_default();
                let error =
                    place.error(format!("no line of the rules reads `{name}`, so this changes nothing"));
                let reader = rules.inputs.iter().find(|input| {
                    input.default_formula.as_ref().is_some_and(|formula| formula.text.contains(name))
                });
                Err(match reader {
                    Some(reader) => {
                        error.help(format!("it only gives `{}` its default: change that one", reader.name))
                    }
                    None => error,
                })
            }
            Restriction::Condition | Restriction::Change(_) => Ok(()),
        }
    }
}

/// Whether anything reads `variable`, other than to change it.
fn is_read(variable: Variable, rules: &Rules) -> bool {
    let mut is_read = false;
    rules.walk(&mut |expr, target| {
        // The test of its bounds is the only `or` whose operands are not written in the rules.
        let is_bounds_test = matches!(expr, Expr::Or(pair) if matches!(&**pair, [Expr::Binary(.., low), Expr::Binary(.., high)] if low.range() == high.range()));
        is_read |= target != Some(variable)
            && !is_bounds_test
            && expr.any(|part| matches!(*part, Expr::Variable(read) if read == variable));
    });
    is_read
}
