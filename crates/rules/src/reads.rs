//! Which inputs the rules read and change.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::tree::{Expr, Variable, walk_statements};
use super::{Rules, StatId};

impl Rules {
    /// Calls `visit` on each statement's expressions in the body and the functions, with the variable that it assigns.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr, Option<Variable>)) {
        for body in self.functions.iter().map(|function| &function.body).chain([&self.body]) {
            walk_statements(body, visit);
        }
        self.tactics.iter().for_each(|tactics| tactics.walk(visit));
    }

    /// The inputs that the rules read. State does not count where it is read only to be changed, as in
    /// `attacker.swings += 1`.
    pub fn inputs_read(&self) -> FxHashSet<StatId> {
        let mut stats = FxHashSet::default();
        let mut variables = FxHashSet::default();
        self.walk(&mut |expr, target| {
            stats.extend(expr.stats());
            expr.walk(&mut |part| match *part {
                Expr::Variable(variable) if target != Some(variable) => _ = variables.insert(variable),
                _ => {}
            });
        });
        let states = self.state_inputs().filter(|(.., variable)| variables.contains(variable));
        stats.into_iter().chain(states.map(|(stat, ..)| stat)).collect()
    }

    /// The scenario's own stats, such as vars, that a `play` or a `target` reads.
    pub fn read_by_plays(&self) -> BTreeSet<StatId> {
        let mut stats = BTreeSet::new();
        if !self.actions.is_empty() || self.tactics.is_some() {
            self.walk(&mut |expr, _| stats.extend(expr.stats()));
        }
        stats.split_off(&self.inputs.next_key())
    }

    /// The state that some line assigns.
    pub fn inputs_changed(&self) -> FxHashSet<StatId> {
        let mut assigned = FxHashSet::default();
        self.walk(&mut |_, target| assigned.extend(target));
        self.state_inputs()
            .filter(|(.., variable)| assigned.contains(variable))
            .map(|(stat, ..)| stat)
            .collect()
    }

    /// Whether one attack can change how the next one goes.
    pub fn has_lasting_state(&self) -> bool {
        !self.states.is_empty() && !self.inputs_changed().is_disjoint(&self.inputs_read())
    }

    /// `stats`, and the other fighter's of the same names, which the rules meet when the roles swap.
    pub fn of_both_fighters(&self, mut stats: FxHashSet<StatId>) -> FxHashSet<StatId> {
        let mirrors: Vec<StatId> = stats.iter().filter_map(|&stat| self.inputs.get(stat)?.mirror).collect();
        stats.extend(mirrors);
        stats
    }
}
