//! Plays a fight's turns in order, until what is left cannot reach the twelfth digit.
//!
//! Where neither fighter touches what the other uses, each has a chain of its own, and the fight is a race: it ends
//! as one chain does, with the other in any state that still stands.

use hitcurve_program::fight::{PerTeam, Team, TieBreak};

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
    Race(PerTeam<Queue<'a>>),
}

impl<'a> Chains<'a> {
    fn all(&self) -> &[Queue<'a>] {
        match self {
            Self::Joint(queue) => std::slice::from_ref(queue),
            Self::Race(queues) => &queues.0,
        }
    }

    /// When each fighter's next attack is, in the fights that come first. `None` if no fight goes on.
    fn next(&self) -> Option<PerTeam<f64>> {
        match self {
            Self::Joint(queue) => Some(queue.first()?.next),
            Self::Race(queues) => {
                PerTeam::try_each(|team| Ok::<_, ()>(queues[team].first().ok_or(())?.next[team])).ok()
            }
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
    pub matrices: &'c mut PerTeam<Option<TransitionMatrix<'a>>>,
    pub absorbed: &'c mut Absorbed<'a>,
    pub meter: &'c mut WorkMeter,
}

impl<'a> Contest<'_, 'a> {
    /// Steps the chains until no fight goes on, or those that do are too unlikely to matter.
    pub fn play(mut self) -> ChainResult {
        let layout = self.layout;
        let mut chains = if layout.is_race() {
            Chains::Race(PerTeam::try_each(|team| Queue::new(layout, &[team]))?)
        } else {
            Chains::Joint(Queue::new(layout, &Team::BOTH)?)
        };
        let mut outlook = Outlook::new(layout, self.matrices, self.meter);
        let mut mass_to_leave = NEGLIGIBLE_MASS;
        let mut attacks = 0.0;
        let mut turns_to_look = 0;
        let mut first_drop = None;
        while let Some(next) = chains.next() {
            let time = next[Team::Attacker].min(next[Team::Defender]);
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
            let strikes = chains.all()[0].first().map_or(0, |moment| moment.strikes[Team::Attacker]);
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
    fn race_turn(&mut self, queues: &mut PerTeam<Queue<'a>>, due: Due, time: f64) -> ChainResult<(f64, f64)> {
        self.meter.spend(2 * queues.0.iter().map(Queue::moments).sum::<usize>())?;
        let mass = PerTeam::each(|team| queues[team].mass());
        let mut played: PerTeam<TurnResult> = PerTeam::default();
        let mut chance = 0.0;
        let mut dropped = 0.0;
        for &team in due.strikers() {
            played[team] =
                turn::play(self.layout, &mut queues[team], Due::One(team), self.matrices, self.meter)?;
            // The chains are independent, and a turn counts only while the other chain has not ended the fight.
            let other = mass[team.other()].busy + mass[team.other()].idle;
            self.absorbed.count_attacks(&played[team], self.weight * other);
            chance = played[team].chance * other;
            dropped += played[team].dropped * other;
        }
        let ended = PerTeam::each(|team| &played[team].ended[..]);
        self.add_pairs(ended, |_| time)?;
        for team in Team::BOTH.into_iter().filter(|&team| !ended[team].is_empty()) {
            let standing = queues[team.other()].groups(false, self.meter)?;
            let mut groups = ended;
            groups[team.other()] = &standing;
            self.add_pairs(groups, |_| time)?;
        }
        Ok((chance, dropped))
    }

    /// Counts each group of the attacker's chain with each of the defender's.
    fn add_pairs(
        &mut self,
        groups: PerTeam<&[EndGroup]>,
        duration: impl Fn(PerTeam<&EndGroup>) -> f64,
    ) -> ChainResult {
        for attacker in groups[Team::Attacker] {
            for defender in groups[Team::Defender] {
                let pair = PerTeam([attacker, defender]);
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
                let groups = PerTeam::try_each(|team| queues[team].groups(true, self.meter))?;
                let (fight, first) = (self.layout.fight, self.first);
                self.add_pairs(PerTeam::each(|team| &groups[team][..]), |pair| {
                    let [Some(attacker), Some(defender)] = pair.0.map(|group| group.last) else {
                        return limit;
                    };
                    let last = PerTeam([attacker, defender]);
                    match Due::at(fight, last, first) {
                        Due::One(earlier) => last[earlier.other()],
                        Due::Both => Due::Both.time(last),
                    }
                })
            }
        }
    }
}
