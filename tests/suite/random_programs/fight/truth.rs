//! What the evaluator says of one point's fights, by pushing probability forward from moment to moment.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::referee::{Ending, Moment, Next, Referee};
use super::terms::Terms;
use crate::random_programs::evaluate::{Attack, Known};
use crate::random_programs::feature::Feature;
use crate::random_programs::luck::Odometer;
use crate::random_programs::state::Stats;
use crate::random_programs::tree::*;
use crate::random_programs::truth::Answers;

const MOST_WAYS_OF_AN_ATTACK: usize = 200;
const MOST_ATTACKS: usize = 200;
/// Of attacks evaluated and moments reached, at one point.
const MOST_STEPS: usize = 20_000;
/// The chance of the fights that are not followed to their end.
const NEGLIGIBLE: f64 = 1e-14;

#[derive(Default)]
pub struct FightTruth {
    pub outcomes: [f64; FightOutcome::ALL.len()],
    /// For each of `Measure::ALL`, each value's chance.
    pub measures: [FxHashMap<Value, f64>; Measure::ALL.len()],
    /// How many of the attacker's attacks in a fight end each way, on average.
    pub attacks: [f64; OUTCOMES.len()],
    /// The mean of each of `OUTPUTS`, summed over those attacks.
    pub totals: [f64; OUTPUTS.len()],
    pub answers: Answers,
    /// The chance of a fault, if any fight met one.
    pub fault: Option<f64>,
    pub features: BTreeSet<Feature>,
}

/// Each way that an attack can end, with its chance. `None` is a fault.
type Ways = Rc<Vec<(Option<Attack>, f64)>>;

struct Walk<'a> {
    case: &'a Case,
    referee: Referee<'a>,
    known_ways: FxHashMap<(Group, Stats), Ways>,
    steps: usize,
    coming: FxHashMap<Moment, f64>,
    truth: FightTruth,
}

impl FightTruth {
    /// `None` if the fights are too many to follow.
    pub fn of(case: &Case, terms: &Terms, inputs: &[Value]) -> Option<Self> {
        let referee = Referee::new(case, terms, inputs);
        let openings = referee.openings();
        let chance = 1.0 / openings.len() as f64;
        let coming = openings.into_iter().map(|moment| (moment, chance)).collect();
        let truth = Self { answers: Answers::empty(case), ..Self::default() };
        let mut walk = Walk { case, referee, known_ways: FxHashMap::default(), steps: 0, coming, truth };
        for _ in 0..MOST_ATTACKS {
            let going_on: f64 = walk.coming.values().sum();
            if going_on < NEGLIGIBLE {
                // Any of those fights may meet a mean's condition.
                walk.truth.answers.means.iter_mut().for_each(|mean| mean.count += going_on);
                return Some(Self { features: walk.referee.seen, ..walk.truth });
            }
            for (moment, chance) in std::mem::take(&mut walk.coming) {
                match walk.referee.next(&moment) {
                    Next::End(ending) => walk.end(&ending, chance),
                    Next::Strike(sides) => walk.strike(&moment, &sides, &[], chance)?,
                }
            }
        }
        None
    }
}

impl Walk<'_> {
    fn end(&mut self, ending: &Ending, chance: f64) {
        self.truth.outcomes[ending.outcome as usize] += chance;
        for (chances, value) in self.truth.measures.iter_mut().zip(ending.measures) {
            *chances.entry(Value::Float(value)).or_default() += chance;
        }
        let scene = self.referee.scene(Group::Attacker);
        self.truth.answers.add(scene, &self.case.state.first(), Known::Fight(ending), chance);
    }

    /// Tries each way for the attacks of `sides`, which go with those already `made`.
    fn strike(
        &mut self,
        moment: &Moment,
        sides: &[Group],
        made: &[(Group, &Attack)],
        chance: f64,
    ) -> Option<()> {
        let Some((&side, rest)) = sides.split_first() else {
            match self.referee.after(moment, made) {
                Some(after) => *self.coming.entry(after).or_default() += chance,
                None => *self.truth.fault.get_or_insert(0.0) += chance,
            }
            self.steps += 1;
            return (self.steps < MOST_STEPS).then_some(());
        };
        for (attack, weight) in self.ways(moment, side)?.iter() {
            let chance = chance * weight;
            let Some(attack) = attack else {
                *self.truth.fault.get_or_insert(0.0) += chance;
                continue;
            };
            if side == Group::Attacker {
                self.truth.attacks[attack.outcome] += chance;
                for (total, output) in self.truth.totals.iter_mut().zip(attack.outputs) {
                    *total += chance * output.real();
                }
            }
            self.strike(moment, rest, &[made, &[(side, attack)]].concat(), chance)?;
        }
        Some(())
    }

    fn ways(&mut self, moment: &Moment, side: Group) -> Option<Ways> {
        let key = (side, self.referee.view(moment, side));
        if let Some(ways) = self.known_ways.get(&key) {
            return Some(Rc::clone(ways));
        }
        let mut ways: FxHashMap<Option<Attack>, f64> = FxHashMap::default();
        let mut odometer = Odometer::new();
        for _ in 0..MOST_WAYS_OF_AN_ATTACK {
            let attack = self.referee.scene(side).attack(&key.1, &mut odometer, None);
            *ways.entry(attack).or_default() += odometer.weight;
            self.steps += 1;
            if odometer.is_lost {
                break;
            }
            if !odometer.advance() {
                let ways = Rc::new(ways.into_iter().collect());
                self.known_ways.insert(key, Rc::clone(&ways));
                return Some(ways);
            }
        }
        None
    }
}
