//! Plays a fight's turns in order, until what is left cannot reach the twelfth digit.
//!
//! Where neither fighter touches what the other uses, each has a chain of its own, and the fight is a race: it ends
//! as one chain does, with the other in any state that still stands.

use hitcurve_program::fight::{FighterId, PerFighter, TieBreak};

use super::absorbed::Absorbed;
use super::effort::{ChainResult, WorkMeter};
use super::group::EndGroup;
use super::layout::StateLayout;
use super::outlook::{ChainProgress, Outlook};
use super::queue::Queue;
use super::remainder::{NEGLIGIBLE_MASS, Remainder};
use super::transitions::TransitionMatrix;
use super::turn;
use super::turn::{Due, TurnResult};

/// A fight's Markov chains: one for both fighters, or an independent one for each.
enum Chains<'a> {
    Joint(Queue<'a>),
    Race(PerFighter<Queue<'a>>),
}

impl<'a> Chains<'a> {
    fn all(&self) -> &[Queue<'a>] {
        match self {
            Self::Joint(queue) => std::slice::from_ref(queue),
            Self::Race(queues) => &queues.0,
        }
    }

    /// When each fighter's next attack is, in the fights that come first. `None` if no fight goes on.
    fn next(&self) -> Option<PerFighter<f64>> {
        match self {
            Self::Joint(queue) => Some(queue.first()?.next),
            Self::Race(queues) => PerFighter::try_each(|fighter_id| {
                Ok::<_, ()>(queues[fighter_id].first().ok_or(())?.next[fighter_id])
            })
            .ok(),
        }
    }

    /// The chance of the fights that have a turn to come.
    fn left(&self) -> f64 {
        match self {
            Self::Joint(queue) => queue.mass().busy,
            Self::Race(queues) => {
                let [one, other] = queues.0.each_ref().map(Queue::mass);
                one.busy * (other.busy + other.idle) + one.idle * other.busy
            }
        }
    }

    fn moments(&self) -> usize {
        self.all().iter().map(Queue::moments).sum()
    }

    /// A remainder of this `chance`, with the fewest strikes and the earliest time that the waiting fights can end
    /// with.
    fn remainder(&self, chance: f64, time: f64) -> Remainder {
        Remainder { chance, fewest_strikes: self.all()[0].fewest_strikes().unwrap_or(0), earliest: time }
    }
}

/// A fight to be played out, with one order of striking.
pub(super) struct Contest<'c, 'a> {
    pub layout: &'a StateLayout<'a>,
    /// Who strikes first at a tie. Never `Random`.
    pub first: TieBreak,
    /// The chance of this order of striking.
    pub weight: f64,
    pub matrices: &'c mut PerFighter<Option<TransitionMatrix<'a>>>,
    pub absorbed: &'c mut Absorbed<'a>,
    pub meter: &'c mut WorkMeter,
}

impl<'a> Contest<'_, 'a> {
    /// Steps the chains until no fight goes on, or those that do are too unlikely to matter.
    pub fn play(mut self) -> ChainResult {
        let layout = self.layout;
        let mut chains = if layout.is_race() {
            Chains::Race(PerFighter::try_each(|fighter_id| Queue::new(layout, &[fighter_id]))?)
        } else {
            Chains::Joint(Queue::new(layout, &FighterId::ALL)?)
        };
        let mut outlook = Outlook::new(layout, self.matrices, self.meter);
        let mut mass_to_leave = NEGLIGIBLE_MASS;
        let mut attacks = 0.0;
        let mut turns_to_look = 0;
        let mut first_drop = None;
        while let Some(next) = chains.next() {
            let time = next[FighterId::ATTACKER].min(next[FighterId::DEFENDER]);
            if layout.fight.is_past_limit(time) {
                break;
            }
            // Looking passes over every moment, so it is done as seldom as they are many.
            if turns_to_look == 0 {
                turns_to_look = 1 + chains.moments() / 16;
                let left = chains.left();
                let remainder = || chains.remainder(left * self.weight, time);
                if left <= mass_to_leave {
                    mass_to_leave = left * self.absorbed.share_to_leave(remainder());
                }
                // Short of work, it is better to lose only the figures that need more depth.
                if left <= mass_to_leave || left <= NEGLIGIBLE_MASS && self.meter.is_nearly_spent() {
                    self.absorbed.leave(remainder());
                    break;
                }
                if left > NEGLIGIBLE_MASS && outlook.is_due(self.meter) {
                    let progress = ChainProgress::of(layout, chains.all(), left, attacks, time);
                    outlook.forecast(&progress, self.matrices, self.meter)?;
                }
            }
            turns_to_look -= 1;
            let due = Due::at(layout.fight, next, self.first);
            let strikes = chains.all()[0].first().map_or(0, |moment| moment.strikes[FighterId::ATTACKER]);
            let (chance, dropped) = match &mut chains {
                Chains::Joint(queue) => self.joint_turn(queue, due, due.time(next))?,
                Chains::Race(queues) => self.race_turn(queues, due, due.time(next))?,
            };
            attacks += chance * due.strikers().len() as f64;
            if dropped > 0.0 {
                // Strikes and time only grow, so the first drop bounds them all.
                let first = first_drop.get_or_insert_with(|| {
                    let waiting = chains.remainder(0.0, time);
                    Remainder { fewest_strikes: waiting.fewest_strikes.min(strikes), ..waiting }
                });
                self.absorbed.leave(Remainder { chance: dropped * self.weight, ..*first });
            }
        }
        self.end_undecided(&chains)
    }

    /// Plays a turn of a joint chain. Returns the chance that the turn takes place, and the chance that it dropped.
    fn joint_turn(&mut self, queue: &mut Queue<'a>, due: Due, time: f64) -> ChainResult<(f64, f64)> {
        let played = turn::play(self.layout, queue, due, self.matrices, self.meter)?;
        self.absorbed.count_attacks(&played, self.weight);
        for group in &played.ended {
            self.absorbed.add(group, time, self.weight, self.meter)?;
        }
        Ok((played.chance, played.dropped))
    }

    /// Plays a turn of a race. Returns the chance that the turn takes place, and the chance that it dropped.
    fn race_turn(
        &mut self,
        queues: &mut PerFighter<Queue<'a>>,
        due: Due,
        time: f64,
    ) -> ChainResult<(f64, f64)> {
        self.meter.spend(2 * queues.0.iter().map(Queue::moments).sum::<usize>())?;
        let mass = PerFighter::each(|fighter_id| queues[fighter_id].mass());
        let mut played: PerFighter<TurnResult> = PerFighter::default();
        let mut chance = 0.0;
        let mut dropped = 0.0;
        for &fighter_id in due.strikers() {
            played[fighter_id] = turn::play(
                self.layout,
                &mut queues[fighter_id],
                Due::One(fighter_id),
                self.matrices,
                self.meter,
            )?;
            // The chains are independent, and a turn counts only while the other chain has not ended the fight.
            let other = mass[fighter_id.opponent()].busy + mass[fighter_id.opponent()].idle;
            self.absorbed.count_attacks(&played[fighter_id], self.weight * other);
            chance = played[fighter_id].chance * other;
            dropped += played[fighter_id].dropped * other;
        }
        let ended = PerFighter::each(|fighter_id| &played[fighter_id].ended[..]);
        self.add_pairs(ended, |_| time)?;
        for fighter_id in FighterId::ALL.into_iter().filter(|&fighter_id| !ended[fighter_id].is_empty()) {
            let standing = queues[fighter_id.opponent()].groups(false, self.meter)?;
            let mut groups = ended;
            groups[fighter_id.opponent()] = &standing;
            self.add_pairs(groups, |_| time)?;
        }
        Ok((chance, dropped))
    }

    /// Counts each group of the attacker's chain with each of the defender's.
    fn add_pairs(
        &mut self,
        groups: PerFighter<&[EndGroup]>,
        duration: impl Fn(PerFighter<&EndGroup>) -> f64,
    ) -> ChainResult {
        for attacker in groups[FighterId::ATTACKER] {
            for defender in groups[FighterId::DEFENDER] {
                let pair = PerFighter([attacker, defender]);
                self.absorbed.add_pair(pair, duration(pair), self.weight, self.meter)?;
            }
        }
        Ok(())
    }

    /// Counts the fights that ran out of strikes or of time.
    fn end_undecided(&mut self, chains: &Chains<'a>) -> ChainResult {
        let limit = self.layout.fight.limit;
        match chains {
            Chains::Joint(queue) => {
                for group in queue.groups(true, self.meter)? {
                    self.absorbed.add(&group, group.last.unwrap_or(limit), self.weight, self.meter)?;
                }
                Ok(())
            }
            Chains::Race(queues) => {
                let groups = PerFighter::try_each(|fighter_id| queues[fighter_id].groups(true, self.meter))?;
                let (fight, first) = (self.layout.fight, self.first);
                self.add_pairs(PerFighter::each(|fighter_id| &groups[fighter_id][..]), |pair| {
                    let [Some(attacker), Some(defender)] = pair.0.map(|group| group.last) else {
                        return limit;
                    };
                    let last = PerFighter([attacker, defender]);
                    match Due::at(fight, last, first) {
                        Due::One(earlier) => last[earlier.opponent()],
                        Due::Both => Due::Both.time(last),
                    }
                })
            }
        }
    }
}
