//! Data-flow analyses of checked rules: taint analysis for what depends on a roll, and dead-code elimination for what
//! only feeds a dropped output.

use hitcurve_base::error::Result;
use hitcurve_base::index::{List, Slice, filled};

use super::Rules;
use super::tree::{Expr, FunctionId, Statement, Variable, walk_statements};

/// Refuses a `derived` whose value or assignment depends on a roll, since it is one number for a point.
pub(super) fn reject_rolled_derived(rules: &Rules) -> Result<()> {
    let mut taint = Taint {
        rules,
        rolled: filled(false, rules.variables.len()),
        function_rolls: filled(None, rules.functions.len()),
        touches_state: filled(None, rules.functions.len()),
        changes: 0,
    };
    let Some((Statement::If { arms: actions, .. }, opening)) =
        rules.body.split_last().filter(|_| !rules.actions.is_empty())
    else {
        return taint.block(&rules.body, false).map(drop);
    };
    // Where a roll decides which action is taken, only a point's program can tell whether a `derived` differs.
    [opening]
        .into_iter()
        .chain(actions.iter().map(|(_, body)| &body[..]))
        .try_for_each(|body| taint.block(body, false).map(drop))
}

/// Which variables depend on a roll, by data or by control.
struct Taint<'r> {
    rules: &'r Rules,
    rolled: List<Variable, bool>,
    function_rolls: List<FunctionId, Option<bool>>,
    touches_state: List<FunctionId, Option<bool>>,
    /// How many variables have been marked. A loop is at its fixed point once this stops growing.
    changes: usize,
}

impl Taint<'_> {
    /// `by_chance`: whether a roll decides that the block runs. Returns whether one decides a `break` in it.
    fn block(&mut self, statements: &[Statement], mut by_chance: bool) -> Result<bool> {
        let mut breaks_by_chance = false;
        for statement in statements {
            match statement {
                Statement::Assign { variable, value, place } if self.is_rolled(value) | by_chance => {
                    if let Some(derived) = self.rules.derived_in(*variable) {
                        let derived = &self.rules.derived[derived];
                        let error =
                            place.error(format!("`{}` is derived, but depends on a roll", derived.name));
                        return Err(error.help("declare it as an `output` to see its distribution"));
                    }
                    self.mark(*variable);
                }
                Statement::If { arms, otherwise, .. } => {
                    let mut arm_by_chance = by_chance;
                    for (condition, body) in arms {
                        arm_by_chance |= self.is_rolled(condition);
                        breaks_by_chance |= self.block(body, arm_by_chance)?;
                    }
                    breaks_by_chance |= self.block(otherwise, arm_by_chance)?;
                    by_chance |= breaks_by_chance;
                }
                Statement::For(for_loop) => {
                    let mut body_by_chance =
                        by_chance || self.is_rolled(&for_loop.from) || self.is_rolled(&for_loop.to);
                    // A later iteration reads what an earlier one rolled, so go round until nothing is new.
                    loop {
                        let before = self.changes;
                        body_by_chance |= self.rolled[for_loop.counter];
                        if self.block(&for_loop.body, body_by_chance)? || body_by_chance {
                            self.mark(for_loop.counter);
                        }
                        if self.changes == before {
                            break;
                        }
                    }
                }
                Statement::Break => breaks_by_chance |= by_chance,
                _ => {}
            }
        }
        Ok(breaks_by_chance)
    }

    fn mark(&mut self, variable: Variable) {
        if !self.rolled[variable] {
            self.rolled[variable] = true;
            self.changes += 1;
        }
    }

    fn is_rolled(&mut self, expr: &Expr) -> bool {
        let mut rolled = false;
        expr.walk(&mut |part| {
            rolled |= match *part {
                Expr::Roll(..) | Expr::RollDice(..) => true,
                Expr::Variable(variable) => self.rolled[variable],
                // What such a call does is not followed, so all state counts as rolled from here on.
                Expr::Call(function, _) if self.touches_state(function) => {
                    self.rules.states.iter().for_each(|&state| self.mark(state));
                    true
                }
                Expr::Call(function, _) => self.function_rolls(function),
                _ => false,
            }
        });
        rolled
    }

    fn touches_state(&mut self, function: FunctionId) -> bool {
        if let Some(known) = self.touches_state[function] {
            return known;
        }
        let states = &self.rules.states;
        let mut touches = false;
        walk_statements(&self.rules.functions[function].body, &mut |expr, target| {
            touches |= target.is_some_and(|target| states.contains(&target));
            expr.walk(&mut |part| match *part {
                Expr::Variable(variable) => touches |= states.contains(&variable),
                Expr::Call(other, _) => touches |= self.touches_state(other),
                _ => {}
            });
        });
        self.touches_state[function] = Some(touches);
        touches
    }

    fn function_rolls(&mut self, function: FunctionId) -> bool {
        if let Some(known) = self.function_rolls[function] {
            return known;
        }
        let mut rolls = false;
        walk_statements(&self.rules.functions[function].body, &mut |expr, _| rolls |= self.is_rolled(expr));
        self.function_rolls[function] = Some(rolls);
        rolls
    }
}

/// Removes the assignments whose values reach nothing but the `dropped` outputs.
pub(super) fn drop_work_for(rules: &mut Rules, dropped: &[Variable]) {
    let mut feeders: List<Variable, Vec<Variable>> = filled(Vec::new(), rules.variables.len());
    let mut roots: Vec<Variable> =
        rules.derived.iter().chain(&rules.outputs).map(|kept| kept.variable).collect();
    roots.extend(&rules.states);
    // Functions read the inputs that a `with` changes, which the body assigns.
    roots.extend(&rules.changed_by_actions);
    walk_statements(&rules.body, &mut |expr, target| {
        // A call may change state, so it stays.
        if !rules.states.is_empty() && expr.any(|part| matches!(part, Expr::Call(..))) {
            roots.extend(target);
        }
        expr.walk(&mut |part| {
            if let Expr::Variable(read) = *part {
                match target {
                    Some(target) => feeders[target].push(read),
                    None => roots.push(read),
                }
            }
        });
    });
    let reached_from = |mut worklist: Vec<Variable>| {
        let mut reached: List<Variable, bool> = filled(false, feeders.len());
        while let Some(variable) = worklist.pop() {
            if !reached[variable] {
                reached[variable] = true;
                worklist.extend(&feeders[variable]);
            }
        }
        reached
    };
    let serves_dropped = reached_from(dropped.to_vec());
    // A variable that serves nothing stays, since its errors still count.
    roots.extend(feeders.keys().filter(|&variable| !serves_dropped[variable]));
    keep_assignments(&mut rules.body, &reached_from(roots));
}

fn keep_assignments(statements: &mut Vec<Statement>, needed: &Slice<Variable, bool>) {
    statements.retain_mut(|statement| {
        match statement {
            Statement::Assign { variable, .. } => return needed[*variable],
            Statement::If { arms, otherwise, assigned } => {
                arms.iter_mut().for_each(|(_, body)| keep_assignments(body, needed));
                keep_assignments(otherwise, needed);
                assigned.retain(|&variable| needed[variable]);
            }
            Statement::For(for_loop) => {
                keep_assignments(&mut for_loop.body, needed);
                for_loop.assigned.retain(|&variable| needed[variable]);
            }
            _ => {}
        }
        true
    });
}
