//! Plays a fight's turns in order, until what is left cannot reach the twelfth digit.
//!
//! Where neither side touches what the other uses, each has a chain of its own, and the fight is a race: it ends
//! as one chain does, with the other in any state that still stands.

use hitcurve_program::fight::{First, Side, Sides};

use super::absorbed::Absorbed;
use super::effort::{Playing, WorkMeter};
use super::group::EndGroup;
use super::layout::StateLayout;
use super::outlook::{ChainProgress, Outlook};
use super::queue::Queue;
use super::remainder::{LIGHT, Remainder};
use super::transitions::TransitionMatrix;
use super::turn;
use super::turn::{Due, TurnResult};

enum Chains<'a> {
    Joint(Queue<'a>),
    Race(Sides<Queue<'a>>),
}

impl<'a> Chains<'a> {
    fn all(&self) -> &[Queue<'a>] {
        match self {
            Self::Joint(queue) => std::slice::from_ref(queue),
            Self::Race(queues) => &queues.0,
        }
    }

    /// When each side's next attack is, in the fights that come first. `None` if no fight goes on.
    fn next(&self) -> Option<Sides<f64>> {
        match self {
            Self::Joint(queue) => Some(queue.first()?.next),
            Self::Race(queues) => {
                Sides::try_each(|side| Ok::<_, ()>(queues[side].first().ok_or(())?.next[side])).ok()
            }
        }
    }

    /// The chance of the fights that have a turn to come.
    fn left(&self) -> f64 {
        match self {
            Self::Joint(queue) => queue.standing().busy,
            Self::Race(queues) => {
                let [one, other] = queues.0.each_ref().map(Queue::standing);
                one.busy * (other.busy + other.idle) + one.idle * other.busy
            }
        }
    }

    fn moments(&self) -> usize {
        self.all().iter().map(Queue::moments).sum()
    }

    /// The `chance` of leaving some fights here, with the least that they can still come to.
    fn remainder(&self, chance: f64, time: f64) -> Remainder {
        Remainder { chance, fewest_strikes: self.all()[0].fewest_strikes().unwrap_or(0), earliest: time }
    }
}

pub(super) struct Contest<'c, 'a> {
    pub layout: &'a StateLayout<'a>,
    /// Never `Random`.
    pub first: First,
    /// The chance of that order.
    pub weight: f64,
    pub rows: &'c mut Sides<Option<TransitionMatrix<'a>>>,
    pub record: &'c mut Absorbed<'a>,
    pub effort: &'c mut WorkMeter,
}

impl<'a> Contest<'_, 'a> {
    pub fn play(mut self) -> Playing {
        let layout = self.layout;
        let mut chains = if layout.is_race() {
            Chains::Race(Sides::try_each(|side| Queue::new(layout, &[side]))?)
        } else {
            Chains::Joint(Queue::new(layout, &Side::BOTH)?)
        };
        let mut outlook = Outlook::new(layout, self.rows, self.effort);
        let mut light_enough = LIGHT;
        let mut attacks = 0.0;
        let mut turns_to_look = 0;
        let mut first_drop = None;
        while let Some(next) = chains.next() {
            let time = next[Side::Attacker].min(next[Side::Defender]);
            if layout.fight.is_past_limit(time) {
                break;
            }
            // Looking passes over every moment, so it is done as seldom as they are many.
            if turns_to_look == 0 {
                turns_to_look = 1 + chains.moments() / 16;
                let left = chains.left();
                let remainder = || chains.remainder(left * self.weight, time);
                if left <= light_enough {
                    light_enough = left * self.record.share_to_leave(remainder());
                }
                // Short of work, it is better to lose only the figures that need more depth.
                if left <= light_enough || left <= LIGHT && self.effort.is_nearly_spent() {
                    self.record.leave(remainder());
                    break;
                }
                if left > LIGHT && outlook.is_due(self.effort) {
                    let progress = ChainProgress::of(layout, chains.all(), left, attacks, time);
                    outlook.judge(&progress, self.rows, self.effort)?;
                }
            }
            turns_to_look -= 1;
            let due = Due::at(layout.fight, next, self.first);
            let strikes = chains.all()[0].first().map_or(0, |moment| moment.strikes[Side::Attacker]);
            let (chance, dropped) = match &mut chains {
                Chains::Joint(queue) => self.joint_turn(queue, due, due.time(next))?,
                Chains::Race(queues) => self.race_turn(queues, due, due.time(next))?,
            };
            attacks += chance * due.sides().len() as f64;
            if dropped > 0.0 {
                // Strikes and time only grow, so the first drop bounds them all.
                let first = first_drop.get_or_insert_with(|| {
                    let waiting = chains.remainder(0.0, time);
                    Remainder { fewest_strikes: waiting.fewest_strikes.min(strikes), ..waiting }
                });
                self.record.leave(Remainder { chance: dropped * self.weight, ..*first });
            }
        }
        self.end_undecided(&chains)
    }

    /// Returns the chance that the turn takes place, and the chance that it dropped.
    fn joint_turn(&mut self, queue: &mut Queue<'a>, due: Due, time: f64) -> Playing<(f64, f64)> {
        let played = turn::play(self.layout, queue, due, self.rows, self.effort)?;
        self.record.count_attacks(&played, self.weight);
        for group in &played.ended {
            self.record.add(group, time, self.weight, self.effort)?;
        }
        Ok((played.chance, played.dropped))
    }

    /// Likewise.
    fn race_turn(&mut self, queues: &mut Sides<Queue<'a>>, due: Due, time: f64) -> Playing<(f64, f64)> {
        self.effort.spend(2 * queues.0.iter().map(Queue::moments).sum::<usize>())?;
        let standing = Sides::each(|side| queues[side].standing());
        let mut played: Sides<TurnResult> = Sides::default();
        let mut chance = 0.0;
        let mut dropped = 0.0;
        for &side in due.sides() {
            played[side] =
                turn::play(self.layout, &mut queues[side], Due::One(side), self.rows, self.effort)?;
            let other = standing[side.other()].busy + standing[side.other()].idle;
            self.record.count_attacks(&played[side], self.weight * other);
            chance = played[side].chance * other;
            dropped += played[side].dropped * other;
        }
        let ended = Sides::each(|side| &played[side].ended[..]);
        self.add_pairs(ended, |_| time)?;
        for side in Side::BOTH.into_iter().filter(|&side| !ended[side].is_empty()) {
            let standing = queues[side.other()].groups(false, self.effort)?;
            let mut groups = ended;
            groups[side.other()] = &standing;
            self.add_pairs(groups, |_| time)?;
        }
        Ok((chance, dropped))
    }

    /// Counts each group of the attacker's chain with each of the defender's.
    fn add_pairs(
        &mut self,
        groups: Sides<&[EndGroup]>,
        duration: impl Fn(Sides<&EndGroup>) -> f64,
    ) -> Playing {
        for attacker in groups[Side::Attacker] {
            for defender in groups[Side::Defender] {
                let pair = Sides([attacker, defender]);
                self.record.add_pair(pair, duration(pair), self.weight, self.effort)?;
            }
        }
        Ok(())
    }

    /// Counts the fights that ran out of strikes or of time.
    fn end_undecided(&mut self, chains: &Chains<'a>) -> Playing {
        let limit = self.layout.fight.limit;
        match chains {
            Chains::Joint(queue) => {
                for group in queue.groups(true, self.effort)? {
                    self.record.add(&group, group.last.unwrap_or(limit), self.weight, self.effort)?;
                }
                Ok(())
            }
            Chains::Race(queues) => {
                let groups = Sides::try_each(|side| queues[side].groups(true, self.effort))?;
                let (fight, first) = (self.layout.fight, self.first);
                self.add_pairs(Sides::each(|side| &groups[side][..]), |pair| {
                    let [Some(attacker), Some(defender)] = pair.0.map(|group| group.last) else {
                        return limit;
                    };
                    let last = Sides([attacker, defender]);
                    match Due::at(fight, last, first) {
                        Due::One(earlier) => last[earlier.other()],
                        Due::Both => Due::Both.time(last),
                    }
                })
            }
        }
    }
}
