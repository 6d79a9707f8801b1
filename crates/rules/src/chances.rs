//! Finds the inputs that reach `chance` unscaled, where 85 would be certainty and not 85%, by backward data-flow
//! analysis.

use hitcurve_base::error::{Error, Result};
use hitcurve_data::value::{Type, Unit};
use rustc_hash::{FxHashMap, FxHashSet};

use super::ops::{Binary, Roll, Unary};
use super::tree::{Expr, Variable};
use super::{Rules, StatId};

/// A plain number from this up is taken for a count of percent. A smaller one may be a chance with a bonus.
pub const LEAST_COUNT_OF_PERCENT: f64 = 2.0;

/// Follows the arguments of `chance` back through sums, bounds, choices and variables.
#[derive(Default)]
struct ChanceTracer<'r> {
    /// The expressions that are assigned or passed to each variable.
    sources: FxHashMap<Variable, Vec<&'r Expr>>,
    unscaled: FxHashSet<StatId>,
    /// Inputs that also arrive through other arithmetic. The rules may tell 85 from 0.85 themselves, as in
    /// `if x > 1 { x / 100 } else { x }`.
    scaled: FxHashSet<StatId>,
}

impl Rules {
    /// The number inputs, of either fighter, that reach a `chance` only unscaled.
    pub fn chance_inputs(&self) -> FxHashSet<StatId> {
        let mut tracer = ChanceTracer::default();
        let mut worklist = Vec::new();
        self.walk(&mut |expr, target| {
            let mut note =
                |variable: Variable, value| tracer.sources.entry(variable).or_default().push(value);
            target.into_iter().for_each(|variable| note(variable, expr));
            expr.walk(&mut |part| match part {
                Expr::Roll(Roll::Chance, arguments, _) => worklist.push((&arguments[0], false)),
                Expr::Let { bindings, .. } => {
                    bindings.iter().for_each(|(variable, value)| note(*variable, value))
                }
                Expr::Call(function, arguments) => {
                    let parameters = self.functions[*function].parameters.iter();
                    parameters.zip(arguments).for_each(|(&parameter, value)| note(parameter, value));
                }
                _ => {}
            });
        });
        let states: FxHashMap<Variable, StatId> =
            self.state_inputs().map(|(stat, .., variable)| (variable, stat)).collect();
        tracer.follow(worklist, &states);
        tracer.unscaled.retain(|stat| !tracer.scaled.contains(stat) && self.inputs[*stat].ty.is_number());
        self.of_both_fighters(tracer.unscaled)
    }

    /// Refuses a chance that the rules themselves give as a count of percent.
    pub(super) fn reject_counts_as_chances(&self) -> Result<()> {
        let mut errors = Vec::new();
        self.walk(&mut |expr, _| {
            expr.walk(&mut |part| {
                if let Expr::Roll(Roll::Chance, arguments, place) = part
                    && let Expr::Constant(count) = arguments[0]
                    && count.float() >= LEAST_COUNT_OF_PERCENT
                    && place
                        .text()
                        .strip_prefix("chance(")
                        .is_some_and(|rest| rest.trim_end_matches(')').trim().parse::<f64>().is_ok())
                {
                    errors.push(count_as_chance("a number", count.float(), &Type::Float).at(place));
                }
            });
        });
        let chances = self.chance_inputs();
        for (_, input) in self.inputs.iter_enumerated().filter(|(stat, _)| chances.contains(stat)) {
            let name = &input.name;
            if input.unit == Unit::Percent {
                let error =
                    input.place.error(format!("`{name}` counts percent, but `chance` takes 1 for certain"));
                errors.push(error.help(format!("where it goes to `chance`, write `{name} / 100`")));
            } else if input.default.float() >= LEAST_COUNT_OF_PERCENT && input.default_formula.is_none() {
                errors.push(
                    count_as_chance(&format!("`{name}`"), input.default.float(), &input.ty).at(&input.place),
                );
            }
        }
        errors.into_iter().next().map_or(Ok(()), Err)
    }
}

/// The error for a probability that looks like a count of percent, such as 85.
pub fn count_as_chance(subject: &str, count: f64, ty: &Type) -> Error {
    let error = Error::new(format!("as a chance, {subject} is certain from 1 up, and this is {count}"));
    error.help(match ty {
        Type::Int => "if it counts percent, divide it by 100 in the rules".into(),
        _ => format!("for {count} in 100, write `{count}%`"),
    })
}

impl<'r> ChanceTracer<'r> {
    /// Traces each expression of `worklist` to its inputs. Its flag says whether it is scaled on its way to `chance`.
    fn follow(&mut self, mut worklist: Vec<(&'r Expr, bool)>, states: &FxHashMap<Variable, StatId>) {
        let mut followed = FxHashSet::default();
        while let Some((expr, is_scaled)) = worklist.pop() {
            let found = if is_scaled { &mut self.scaled } else { &mut self.unscaled };
            match expr {
                Expr::Stat(stat) => _ = found.insert(*stat),
                Expr::Variable(variable) if followed.insert((*variable, is_scaled)) => {
                    found.extend(states.get(variable));
                    worklist.extend(
                        self.sources.get(variable).into_iter().flatten().map(|&value| (value, is_scaled)),
                    );
                }
                Expr::Unary(Unary::ToFloat | Unary::F32 | Unary::Negate, value, _)
                | Expr::Let { value, .. } => {
                    worklist.push((value, is_scaled));
                }
                Expr::Binary(
                    Binary::Add | Binary::Subtract | Binary::Min | Binary::Max | Binary::UpperBound,
                    pair,
                    _,
                ) => {
                    worklist.extend(pair.iter().map(|term| (term, is_scaled)));
                }
                Expr::If { arms, otherwise } => {
                    worklist.extend(
                        arms.iter()
                            .map(|(_, value)| value)
                            .chain([&**otherwise])
                            .map(|value| (value, is_scaled)),
                    );
                }
                Expr::Variable(_) => {}
                _ => expr.walk(&mut |part| {
                    worklist.extend(matches!(part, Expr::Stat(_) | Expr::Variable(_)).then_some((part, true)))
                }),
            }
        }
    }
}
