//! What the parts of a turn may not do, themselves or through the functions that they call.

use hitcurve_base::error::Result;
use hitcurve_base::source::Place;
use rustc_hash::FxHashSet;

use crate::Rules;
use crate::fight::Role;
use crate::tree::{Expr, Statement, Variable, walk_statements};

/// A part of a turn that may not do everything.
#[derive(Clone, Copy)]
pub(super) enum Restriction {
    /// A statement that runs before an action is chosen, and so before there is a target.
    Opening,
    /// An action's cost or condition, which is asked whether or not the action is taken.
    Condition,
    /// A `with` of the input that this variable holds.
    Change(Variable),
}

/// Some checked statements, to be held to a [`Restriction`].
pub(super) struct Restricted {
    restriction: Restriction,
    statements: Vec<Statement>,
    place: Place,
}

/// All that some statements and the functions that they call may do.
#[derive(Default)]
struct Doings<'r> {
    rolls: bool,
    /// The names of the inputs and variables that are read.
    read: Vec<&'r str>,
    assigned: FxHashSet<Variable>,
}

impl Restriction {
    pub fn on(self, statements: &[Statement], place: &Place) -> Restricted {
        Restricted { restriction: self, statements: statements.to_vec(), place: place.clone() }
    }
}

impl Restricted {
    pub fn check(&self, rules: &Rules) -> Result<()> {
        let Doings { rolls, read, assigned } = Doings::of(&self.statements, rules);
        let place = &self.place;
        let changes_state = rules.states.iter().any(|state| assigned.contains(state));
        match self.restriction {
            Restriction::Opening => {
                let changed =
                    assigned.iter().filter_map(|&variable| rules.variables[variable].name.as_deref());
                let is_defenders = |name: &&str| matches!(Role::of_stat(name), Some((Role::Defender, _)));
                let damage = rules.usual_damage().map(|output| &rules.outputs[output]);
                let damage = damage.filter(|output| assigned.contains(&output.variable));
                let Some(name) = read
                    .into_iter()
                    .chain(changed)
                    .filter(is_defenders)
                    .min()
                    .or(damage.map(|output| &*output.name))
                else {
                    return Ok(());
                };
                Err(place
                    .error(format!(
                        "this runs as each turn starts, before there is a target, so it cannot use `{name}`"
                    ))
                    .note("a file's statements are the action `attack` only if every path gives a `result`")
                    .help("end them with a `result`, or move this into an action"))
            }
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

impl<'r> Doings<'r> {
    fn of(statements: &[Statement], rules: &'r Rules) -> Self {
        let mut doings = Self::default();
        let mut called = FxHashSet::default();
        let mut worklist = vec![statements];
        while let Some(statements) = worklist.pop() {
            walk_statements(statements, &mut |expr, target| {
                doings.assigned.extend(target);
                expr.walk(&mut |part| match *part {
                    Expr::Roll(..) | Expr::RollDice(..) => doings.rolls = true,
                    Expr::Stat(stat) | Expr::Start(stat) => doings.read.push(&rules.inputs[stat].name),
                    Expr::Variable(variable) => doings.read.extend(rules.variables[variable].name.as_deref()),
                    Expr::Call(function, _) if called.insert(function) => {
                        worklist.push(&rules.functions[function].body)
                    }
                    _ => {}
                });
            });
        }
        doings
    }
}
