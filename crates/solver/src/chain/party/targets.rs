//! Whether a move is made in a state, and on whom.

use hitcurve_data::value::Value;
use hitcurve_program::Program;
use hitcurve_program::fight::{FighterId, Move, Score};
use hitcurve_rules::Reach;
use hitcurve_rules::tactics::TargetRule;
use hitcurve_rules::tree::Variable;

use super::sides::State;
use super::turn::{Cause, Referee, loader};
use crate::chain::effort::{ChainResult, PLAIN_STEP_COST, STATE_COST};
use crate::scalar::evaluate;

impl<'f> Referee<'f, '_> {
    /// All on whom the fighter can make a move whose test does not roll; `None` if it cannot be made.
    pub fn open_targets(
        &mut self,
        one: &'f Move<'f>,
        state: &State,
        fighter: FighterId,
    ) -> ChainResult<Option<Vec<FighterId>>> {
        let mut open = Vec::new();
        for candidate in self.within_reach(one, state, fighter) {
            let cause = Cause { target: Some(candidate), ..Cause::of(fighter) };
            self.meter
                .spend(STATE_COST + one.test.as_ref().map_or(0, |test| test.nodes.len() * PLAIN_STEP_COST))?;
            let holds = |test| evaluate(test, loader(self.fight, &self.sides, self.time, state, cause));
            if one.test.as_ref().map(holds).transpose()?.is_none_or(Value::is_true) {
                open.push(candidate);
            }
        }
        Ok(if one.reach == Reach::Nobody {
            Some(Vec::new())
        } else {
            Some(open).filter(|open| !open.is_empty())
        })
    }

    /// Those on whom the move could be made, whatever its test.
    fn within_reach(&self, one: &Move<'_>, state: &State, fighter: FighterId) -> Vec<FighterId> {
        let team = self.fight.kind_of(fighter).team;
        let side =
            self.fight.side(if one.reach.is_on_allies() { team } else { team.other() }, self.sides.wave);
        side.iter()
            .copied()
            .filter(|&other| self.sides.stands(state, other) != (one.reach == Reach::Fallen))
            .collect()
    }

    pub(super) fn counts(
        &mut self,
        one: &'f Move<'f>,
        state: &State,
        fighter: FighterId,
    ) -> ChainResult<Vec<(Variable, Value)>> {
        let team = self.fight.kind_of(fighter).team;
        let mut counts = Vec::new();
        for count in &one.counts {
            let mut passed = 0;
            for other in self
                .sides
                .standing(state, if count.is_of_foes { team.other() } else { team })
                .collect::<Vec<_>>()
            {
                passed += i64::from(
                    self.odds(
                        count.test.as_ref(),
                        state,
                        Cause { target: Some(other), ..Cause::of(fighter) },
                    )?[1]
                        > 0.0,
                );
            }
            counts.push((count.variable, Value::Int(passed)));
        }
        Ok(counts)
    }

    /// Each way that the move's targets may be picked, with its chance. `None` where the move is not made.
    pub(super) fn targets(
        &mut self,
        one: &'f Move<'f>,
        state: &State,
        cause: Cause<'_>,
    ) -> ChainResult<Vec<(Option<Vec<FighterId>>, f64)>> {
        let is_for_each = one.reads_target && one.reach != Reach::Nobody;
        let [fails, holds] = self.odds(one.test.as_ref().filter(|_| !is_for_each), state, cause)?;
        let mut picks = vec![(None, fails)];
        if one.reach == Reach::Nobody {
            picks.push((Some(Vec::new()), holds));
        } else if holds > 0.0 {
            for (candidates, chance) in self.candidates(one, state, cause)? {
                let picked = self.picked(one, state, cause, candidates)?;
                picks.extend(picked.into_iter().map(|(targets, weight)| (targets, holds * chance * weight)));
            }
        }
        picks.retain(|&(_, chance)| chance > 0.0);
        Ok(picks)
    }

    /// Each set of candidates that the move may have, with its chance.
    fn candidates(
        &mut self,
        one: &'f Move<'f>,
        state: &State,
        cause: Cause<'_>,
    ) -> ChainResult<Vec<(Vec<FighterId>, f64)>> {
        let mut sets = vec![(Vec::new(), 1.0)];
        for candidate in self.within_reach(one, state, cause.fighter) {
            let test = one.test.as_ref().filter(|_| one.reads_target);
            let [fails, holds] = self.odds(test, state, Cause { target: Some(candidate), ..cause })?;
            self.meter.spend(sets.len() * STATE_COST)?;
            let both = |(set, chance): (Vec<FighterId>, f64)| {
                [([&set[..], &[candidate]].concat(), chance * holds), (set, chance * fails)]
            };
            sets = sets.into_iter().flat_map(both).filter(|&(_, chance)| chance > 0.0).collect();
            if fails == 0.0 && one.rule == TargetRule::First && !one.reach.is_area() {
                break;
            }
        }
        Ok(sets)
    }

    fn picked(
        &mut self,
        one: &'f Move<'f>,
        state: &State,
        cause: Cause<'_>,
        candidates: Vec<FighterId>,
    ) -> ChainResult<Vec<(Option<Vec<FighterId>>, f64)>> {
        if one.reach.is_area() {
            return Ok(vec![(Some(candidates).filter(|all| !all.is_empty()), 1.0)]);
        }
        let mut scored = Vec::new();
        for candidate in candidates {
            let score = match (&one.score, self.fight.kind_of(candidate).hp) {
                (Some(Score::Formula(score)), _) => {
                    self.values(score, state, Cause { target: Some(candidate), ..cause })?[0].0
                }
                (Some(Score::HitPoints), Some(hp)) => self.sides.get(state, candidate, hp),
                _ => Value::Int(1),
            };
            scored.push((candidate, score));
        }
        let only = match one.rule {
            TargetRule::First => scored.first(),
            TargetRule::Least => scored.iter().min_by_key(|(_, score)| score.rank()),
            TargetRule::Most => scored.iter().rev().max_by_key(|(_, score)| score.rank()),
            TargetRule::Random => {
                scored.retain(|(_, weight)| weight.float() > 0.0);
                let total: f64 = scored.iter().map(|(_, weight)| weight.float()).sum();
                if !scored.is_empty() {
                    return Ok(scored
                        .iter()
                        .map(|&(target, weight)| (Some(vec![target]), weight.float() / total))
                        .collect());
                }
                None
            }
        };
        Ok(vec![(only.map(|&(target, _)| vec![target]), 1.0)])
    }

    /// The chance that a test fails, and that it holds.
    fn odds(
        &mut self,
        test: Option<&'f Program<'f>>,
        state: &State,
        cause: Cause<'_>,
    ) -> ChainResult<[f64; 2]> {
        let Some(test) = test else { return Ok([0.0, 1.0]) };
        let mut odds = [0.0; 2];
        self.values(test, state, cause)?
            .into_iter()
            .for_each(|(truth, chance)| odds[usize::from(truth.is_true())] += chance);
        Ok(odds)
    }
}
