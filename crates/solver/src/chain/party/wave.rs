//! Plays one wave in one order: steps through its timetable, until what is left cannot reach the twelfth digit.

use hitcurve_program::fight::{Delay, FighterId, PerTeam, Team, TieBreak, time_after};

use super::ending::{Ended, Endings, Length};
use super::sides::{Distribution, Numbered};
use super::steps::Steps;
use super::turn::Referee;
use super::volleys::span_above;
use crate::chain::effort::{ChainResult, STATE_COST, hold};

/// The fights that go on are followed until their chance is only so many times the floor.
const NEGLIGIBLE_FLOORS: f64 = 1e7;

/// The chance of each state: a row for each of the attackers' parts, as long as it needs to be.
#[derive(Default)]
struct Masses(Vec<Vec<f64>>);

impl Masses {
    /// The cells of one row, from the defenders' part `first` on.
    #[inline]
    fn cells(&mut self, attackers: usize, first: usize, length: usize) -> &mut [f64] {
        if self.0.len() <= attackers {
            self.0.resize(attackers + 1, Vec::new());
        }
        let row = &mut self.0[attackers];
        if row.len() < first + length {
            row.resize(first + length, 0.0);
        }
        &mut row[first..][..length]
    }

    /// Empties each cell, and gives those that held a chance.
    fn take(&mut self) -> Vec<(Numbered, f64)> {
        let mut taken = Vec::new();
        for (attackers, row) in self.0.iter_mut().enumerate() {
            for (defenders, mass) in row.iter_mut().enumerate().filter(|(_, mass)| **mass > 0.0) {
                taken.push((PerTeam([attackers, defenders]), std::mem::take(mass)));
            }
        }
        taken
    }
}

/// A wave to be played out.
pub(super) struct Wave<'w, 'f, 'm> {
    pub referee: &'w mut Referee<'f, 'm>,
    pub steps: &'w mut Steps,
    pub endings: &'w mut Endings<'f>,
    /// The states in which a wave that is not the last is beaten.
    pub survivors: &'w mut Distribution,
}

impl Wave<'_, '_, '_> {
    /// Plays the wave from its `starts`. Of those who are due at once, the first in `order` acts.
    pub fn play(mut self, order: &[FighterId], starts: Distribution) -> ChainResult {
        let fight = self.referee.fight;
        let mut masses = Masses::default();
        for (state, chance) in starts {
            let [attackers, defenders] = self.referee.sides.numbered(state).0;
            masses.cells(attackers, defenders, 1)[0] += chance;
        }
        // For each of `order`: the time of its next turn, and how many it has left.
        let mut clocks: Vec<(f64, u64)> = order
            .iter()
            .map(|&fighter| fight.kind_of(fighter))
            .map(|kind| (kind.start, kind.strikes))
            .collect();
        let mut time = 0.0;
        loop {
            let mut going = self.end_decided(&mut masses, time)?;
            if clocks.iter().any(|&(_, left)| left == 0) {
                self.end_exhausted(&mut going, order, &clocks, time)?;
            }
            let earliest = clocks
                .iter()
                .filter(|&&(_, left)| left > 0)
                .map(|&(next, _)| next)
                .fold(f64::INFINITY, f64::min);
            let left: f64 = going.iter().map(|(_, mass)| mass).sum();
            if fight.is_past_limit(earliest) {
                return going.into_iter().try_for_each(|(state, mass)| self.end(state, mass, fight.limit));
            } else if left <= NEGLIGIBLE_FLOORS * self.referee.floor {
                self.endings.dropped += left;
                return Ok(());
            }
            let most_due = if fight.first == TieBreak::Together { order.len() } else { 1 };
            let is_due =
                |(_, (next, left)): &(&FighterId, &mut (f64, u64))| *left > 0 && fight.ties(earliest, *next);
            let mut due = Vec::new();
            time = earliest;
            for (&fighter, (next, left)) in order.iter().zip(&mut clocks).filter(is_due).take(most_due) {
                let Delay::Fixed(delay) = fight.kind_of(fighter).every else {
                    unreachable!("such a party is not solved")
                };
                time = if due.is_empty() { *next } else { time.max(*next) };
                (*next, *left) = (time_after(*next, delay), *left - 1);
                due.push(fighter);
            }
            self.referee.time = time;
            self.referee.meter.spend(STATE_COST + 4 * order.len())?;
            self.step(&due, going, &mut masses)?;
        }
    }

    /// Moves the chance of the states that are `going` on into `masses`, by the turns of those who are `due`.
    fn step(&mut self, due: &[FighterId], going: Vec<(Numbered, f64)>, masses: &mut Masses) -> ChainResult {
        let step = self.steps.number(due, self.referee.time);
        for (from, mass) in going {
            if mass <= self.referee.floor {
                self.endings.dropped += mass;
            } else if due.len() > 1 && self.steps.volleys.is_some() {
                self.trade_volleys((step, due), from, mass, masses)?;
            } else {
                let row = self.steps.row(self.referee, step, from)?;
                let row = &mut self.steps.rows[row];
                self.referee.meter.spend(STATE_COST / 2 + 3 * row.transitions.len())?;
                row.visits += mass;
                for &([attackers, defenders], chance) in &row.transitions {
                    masses.cells(attackers as usize, defenders as usize, 1)[0] += mass * chance;
                }
            }
        }
        hold(self.referee.sides.count(Team::Attacker) * self.referee.sides.count(Team::Defender))
    }

    /// Adds the product of the two sides' volleys from one state.
    fn trade_volleys(
        &mut self,
        step: (usize, &[FighterId]),
        from: Numbered,
        mass: f64,
        masses: &mut Masses,
    ) -> ChainResult {
        let fired = PerTeam::try_each(|team| self.steps.volley(self.referee, step, team, from))?;
        let Some(volleys) = &mut self.steps.volleys else { return Ok(()) };
        fired.0.into_iter().for_each(|volley| volleys.all[volley].visits += mass);
        let [at_defenders, at_attackers] = fired.0.map(|volley| &volleys.all[volley]);
        let [columns, rows] =
            [at_defenders, at_attackers].map(|volley| span_above(&volley.chances, self.referee.floor / mass));
        let outside = |chances: &[f64], kept: &std::ops::Range<usize>| {
            chances[..kept.start].iter().chain(&chances[kept.end..]).sum::<f64>()
        };
        self.endings.dropped +=
            mass * (outside(&at_defenders.chances, &columns) + outside(&at_attackers.chances, &rows));
        self.referee.meter.spend(3 * STATE_COST + rows.len() * (4 + columns.len() / 3))?;
        for row in rows {
            let weight = mass * at_attackers.chances[row];
            let cells =
                masses.cells(at_attackers.first + row, at_defenders.first + columns.start, columns.len());
            cells
                .iter_mut()
                .zip(&at_defenders.chances[columns.clone()])
                .for_each(|(cell, chance)| *cell += weight * chance);
        }
        Ok(())
    }

    /// Empties `masses`, ends the fights in which a side is beaten, and returns the others.
    fn end_decided(&mut self, masses: &mut Masses, time: f64) -> ChainResult<Vec<(Numbered, f64)>> {
        self.referee.meter.spend(masses.0.iter().map(|row| 2 + row.len()).sum())?;
        let mut going = masses.take();
        let beaten = &self.referee.sides.beaten;
        let is_decided = |(state, _): &mut (Numbered, f64)| {
            Team::BOTH.into_iter().any(|team| beaten[team].binary_search(&state[team]).is_ok())
        };
        for (state, mass) in going.extract_if(.., is_decided).collect::<Vec<_>>() {
            self.end(state, mass, time)?;
        }
        Ok(going)
    }

    /// Ends the fights in which nobody who stands has a strike left.
    fn end_exhausted(
        &mut self,
        going: &mut Vec<(Numbered, f64)>,
        order: &[FighterId],
        clocks: &[(f64, u64)],
        time: f64,
    ) -> ChainResult {
        self.referee.spend_states(going.len())?;
        let sides = &self.referee.sides;
        let is_exhausted = |(state, _): &mut (Numbered, f64)| {
            let state = sides.state(*state);
            order.iter().zip(clocks).all(|(&fighter, &(_, left))| left == 0 || !sides.stands(&state, fighter))
        };
        going
            .extract_if(.., is_exhausted)
            .collect::<Vec<_>>()
            .into_iter()
            .try_for_each(|(state, mass)| self.end(state, mass, time))
    }

    fn end(&mut self, state: Numbered, mass: f64, time: f64) -> ChainResult {
        self.referee.spend_states(2 + self.referee.fight.measures.len() / 2)?;
        let sides = &self.referee.sides;
        let is_beaten = PerTeam::each(|team| sides.beaten[team].binary_search(&state[team]).is_ok());
        self.endings.mean.duration += mass * time;
        if is_beaten.0 == [false, true] && sides.wave + 1 < self.referee.fight.waves.len() {
            *self.survivors.entry(sides.state(state)).or_default() += mass;
            return Ok(());
        }
        let state = sides.state(state);
        let (ended, length) =
            (Ended::new(sides, &state, is_beaten), Length { duration: time, ..Length::default() });
        self.endings.count(&ended, mass);
        Ok(self.endings.measure(0..sides.fight.measures.len(), &ended, length, mass)?)
    }
}
