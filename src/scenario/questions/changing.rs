//! A bare stat in a scenario's formula is its value as the fight began. This refuses one that reads as if it were not.

use hitcurve_base::error::{Error, Result};
use hitcurve_data::value::Type;
use hitcurve_program::fight::HitPoints;
use hitcurve_rules::ops::Unary;
use hitcurve_rules::tree::{Expr, TrialValue};
use hitcurve_rules::{Formula, StatId};
use rustc_hash::FxHashSet;

use super::QuestionReader;
use crate::scenario::questions::quantity::QuantityKind;

impl QuestionReader<'_> {
    /// The stats that change as attack follows attack.
    pub(super) fn changing_stats(&self) -> FxHashSet<StatId> {
        let mut changing = FxHashSet::default();
        if let Some(fight) = &self.questions.fight {
            changing = self.rules.of_both_fighters(self.rules.inputs_changed());
            changing.extend(
                fight.terms.hp.0.iter().flatten().filter_map(HitPoints::stat).chain(fight.terms.clock),
            );
            if let Some(parties) = &self.grid.parties {
                let owners = parties.declared.owners.iter();
                let own: Vec<StatId> = owners
                    .filter(|(_, (_, shared))| changing.contains(shared))
                    .map(|(&own, _)| own)
                    .collect();
                changing.extend(own);
            }
        } else if let Some(kill) = self.questions.kill.as_ref().filter(|kill| kill.is_played) {
            changing = self.rules.inputs_changed();
            changing.extend(kill.falling);
        }
        changing
    }

    /// Refuses a stat's formula that tests a changing stat. It is worked out once, so `if attacker.hp < 15` would never
    /// notice a wound.
    pub(super) fn reject_start_in_stats(&self) -> Result<()> {
        let mut formulas = self.grid.formulas().filter(|_| !self.changing.is_empty());
        let Some((formula, stat)) =
            formulas.find_map(|formula| Some((formula, self.tested_alone(&formula.expr)?)))
        else {
            return Ok(());
        };
        let name = &self.grid.stats[stat].name;
        Err(formula
            .place
            .find(name)
            .error(format!(
                "`{name}` changes as the attacks go on, but this is worked out once, before the first"
            ))
            .note("what should follow it belongs in the rules")
            .help(format!("for its first value, write `start({name})`")))
    }

    /// Refuses a metric that reads or tests a changing stat with no result beside it, itself or in an aggregate.
    pub(super) fn reject_start_in_metric(&self, formula: &Formula) -> Result<()> {
        self.reject_start_alone(formula)?;
        let inner = self.questions.dependencies(formula.expr.columns()).metrics;
        let aggregated = inner
            .into_iter()
            .map(|id| &self.questions.metrics[id])
            .filter(|metric| metric.aggregate.is_some());
        for formula in
            [formula].into_iter().chain(aggregated.map(|metric| self.questions.formula(&metric.formula)))
        {
            self.reject(formula, self.tested_alone(&formula.expr))?;
        }
        Ok(())
    }

    /// Refuses a formula that has a changing stat and no result.
    pub(super) fn reject_start_alone(&self, formula: &Formula) -> Result<()> {
        self.reject(formula, self.alone_in(&formula.expr))
    }

    /// Refuses an unclear reading of a changing stat in a formula on one trial: the condition of a `share(…)`, or
    /// either half of a `mean(… where …)`.
    pub(super) fn reject_start_in_trial(&self, formula: &Formula) -> Result<()> {
        let clock = self.questions.fight.as_ref().and_then(|fight| fight.terms.clock);
        if formula.expr.any(|part| matches!(*part, Expr::Trial(TrialValue::End(stat)) if Some(stat) == clock))
        {
            return Err(formula.place.error("the clock has no `end`").help("read `duration`"));
        }
        let reads_end = formula.expr.any(|part| matches!(part, Expr::Trial(TrialValue::End(_))));
        let reads_change = reads_end || self.tested_alone(&formula.expr).is_some();
        if reads_change && self.questions.fight.is_none() && self.questions.kill.is_some() {
            let error = formula
                .place
                .error("beside `[kill]`, this would read the first attack, and not what the kill leaves");
            return Err(
                error.help("for that, read `end(…)` in a `[fight]` with `strikes = { defender = 0 }`")
            );
        }
        let value = match &formula.expr {
            Expr::If { arms, .. } if formula.ty != Type::Bool => &arms[0].1,
            condition => condition,
        };
        self.reject(formula, self.alone_in(value).or_else(|| self.tested_alone(&formula.expr)))
    }

    fn reject(&self, formula: &Formula, stat: Option<StatId>) -> Result<()> {
        let Some(stat) = stat.filter(|_| self.questions.fight.is_some()) else { return Ok(()) };
        Err(start_or_end(formula, &self.grid.stats[stat].name))
    }

    /// A changing stat that `expr` names bare, if it reads no result.
    fn alone_in(&self, expr: &Expr) -> Option<StatId> {
        let stat = expr.bare_stats().into_iter().find(|stat| self.changing.contains(stat))?;
        let measured = self.questions.dependencies(expr.columns()).measured;
        let reads_result = expr.any(|part| matches!(part, Expr::Trial(_)))
            || measured
                .into_iter()
                .any(|column| self.questions.columns[column].about.kind != QuantityKind::Fixed);
        (!reads_result).then_some(stat)
    }

    /// A changing stat that is [alone](Self::alone_in) in a comparison, or that is itself a condition.
    fn tested_alone(&self, expr: &Expr) -> Option<StatId> {
        let mut found = None;
        expr.walk(&mut |part| {
            let tests: Vec<&Expr> = match part {
                Expr::Binary(op, ..) if op.is_comparison() => vec![part],
                Expr::And(pair) | Expr::Or(pair) => pair.iter().collect(),
                Expr::Unary(Unary::Not, operand, _) => vec![operand],
                Expr::If { arms, .. } => arms.iter().map(|(condition, _)| condition).collect(),
                // The subject of a `match`.
                Expr::Let { bindings, value } if matches!(**value, Expr::If { .. }) => {
                    bindings.iter().map(|(_, subject)| subject).collect()
                }
                _ => Vec::new(),
            };
            found = found.or_else(|| tests.into_iter().find_map(|test| self.alone_in(test)));
        });
        found
    }
}

fn start_or_end(formula: &Formula, name: &str) -> Error {
    formula
        .place
        .find(name)
        .error(format!("`{name}` changes in the fight, so say when it is read"))
        .note(format!("`start({name})` is its value as the fight began"))
        .help(format!("for what the fight leaves, write `end({name})`"))
}
