//! Volleys in which each side only harms the other, as in a battle of armies. The two are then independent.
//!
//! A volley is its first shot and then a shorter volley. So a line that has lost its front shares all but that shot
//! with the whole line, and each pair of a line and its foes is worked out once.

use hitcurve_program::fight::{Down, Fight, FighterId, KindId, SlotId, Team};
use rustc_hash::FxHashMap;

use super::sides::Numbered;
use super::steps::{Row, Steps};
use super::turn::Referee;
use crate::chain::effort::{ChainResult, STATE_COST, hold};
use crate::chain::states::OrderedMap;

/// A volley's outcome is left out if its chance is no more than this part of the floor.
const LEAST_OUTCOME: f64 = 1e-9;

/// What a line of shooters makes of its foes.
pub(super) struct Volley {
    /// The number of the first of the foes' states that `chances` has.
    pub first: usize,
    pub chances: Vec<f64>,
    /// The row of its first shot, and the shorter volley after each of that row's transitions.
    shot: Option<(usize, Vec<usize>)>,
    /// How often a fight has it, on average.
    pub visits: f64,
}

/// One who shoots: a kind with the values of its slots. A fighter in some state stands for all who are like it.
struct Shooter {
    fighter: FighterId,
    /// The number of its own side in that state.
    side: usize,
}

#[derive(Default)]
pub(super) struct Volleys {
    shooters: OrderedMap<(KindId, Vec<i64>), Shooter>,
    /// Each line, as its first shooter and the line behind that. Lines count from 1, and 0 is empty.
    lines: OrderedMap<(usize, usize), ()>,
    /// The line that a side has in a step.
    lines_of_sides: FxHashMap<(usize, Team, usize), usize>,
    shots: FxHashMap<(usize, usize), usize>,
    /// The volley of each line at each state of its foes, after all that it is made from.
    pub all: OrderedMap<(usize, usize), Volley>,
    room: usize,
}

impl Volleys {
    /// `None` if a turn may change, or go by, more of its own side than the fighter's own slots as they stood.
    pub fn of(fight: &Fight<'_>) -> Option<Self> {
        let is_apart = fight.kinds.iter().all(|kind| {
            let is_foes = |slot: &SlotId| fight.slots[*slot].owner == Some(kind.team.other());
            let mut counts = kind.turn.moves.iter().flat_map(|one| &one.counts);
            kind.turn
                .attacks()
                .all(|(attack, reach)| !reach.is_on_allies() && attack.changes.iter().all(is_foes))
                && counts.all(|count| count.is_of_foes)
                && !matches!(kind.down, Down::When(_))
        });
        is_apart.then(Self::default)
    }

    /// Passes the visits of each volley on to its shot and to the volleys that follow that.
    pub fn finish(mut self, rows: &mut [Row]) {
        for position in (0..self.all.len()).rev() {
            let visits = self.all[position].visits;
            let Some((row, shorter)) = self.all[position].shot.take() else { continue };
            rows[row].visits += visits;
            for (&(_, chance), next) in rows[row].transitions.iter().zip(shorter) {
                self.all[next].visits += visits * chance;
            }
        }
    }
}

impl Steps {
    fn apart(&mut self) -> &mut Volleys {
        self.volleys.as_mut().expect("only sides that are apart have volleys")
    }

    /// The position of the volley that the `team` fires in a `step` of these `fighters`.
    pub fn volley(
        &mut self,
        referee: &mut Referee<'_, '_>,
        (step, fighters): (usize, &[FighterId]),
        team: Team,
        from: Numbered,
    ) -> ChainResult<usize> {
        let volleys = self.apart();
        let key = (step, team, from[team]);
        if !volleys.lines_of_sides.contains_key(&key) {
            referee.meter.spend(fighters.len() * 2 * STATE_COST)?;
            let (fight, state) = (referee.fight, referee.sides.state(from));
            let is_firing = |&&fighter: &&FighterId| {
                fight.kind_of(fighter).team == team && referee.sides.stands(&state, fighter)
            };
            let mut line = 0;
            for &fighter in fighters.iter().rev().filter(is_firing) {
                let like = volleys
                    .shooters
                    .entry((fight.fighters[fighter], referee.sides.values_of(&state, fighter).to_vec()));
                let shooter = like.index();
                like.or_insert(Shooter { fighter, side: from[team] });
                line = 1 + volleys.lines.insert_full((shooter, line), ()).0;
            }
            volleys.lines_of_sides.insert(key, line);
        }
        let line = volleys.lines_of_sides[&key];
        self.volley_of_line(referee, line, from[team.other()])
    }

    fn volley_of_line(
        &mut self,
        referee: &mut Referee<'_, '_>,
        line: usize,
        foes: usize,
    ) -> ChainResult<usize> {
        if let Some(known) = self.apart().all.get_index_of(&(line, foes)) {
            return Ok(known);
        }
        let mut volley = Volley { first: foes, chances: vec![1.0], shot: None, visits: 0.0 };
        if let Some((&(shooter, behind), ())) =
            line.checked_sub(1).and_then(|line| self.apart().lines.get_index(line))
        {
            let (row, target) = self.shot(referee, shooter, foes)?;
            let mut shorter = Vec::new();
            for transition in 0..self.rows[row].transitions.len() {
                shorter.push(self.volley_of_line(
                    referee,
                    behind,
                    self.rows[row].transitions[transition].0[target.position()] as usize,
                )?);
            }
            let all = &self.volleys.as_ref().expect("it has volleys").all;
            let parts = || shorter.iter().map(|&next| &all[next]);
            volley.first = parts().map(|part| part.first).min().unwrap_or(0);
            let length =
                parts().map(|part| part.first + part.chances.len() - volley.first).max().unwrap_or(0);
            referee.meter.spend(2 * STATE_COST + shorter.len() * (STATE_COST + length))?;
            volley.chances = vec![0.0; length];
            for (part, &(_, chance)) in parts().zip(&self.rows[row].transitions) {
                volley.chances[part.first - volley.first..]
                    .iter_mut()
                    .zip(&part.chances)
                    .for_each(|(sum, more)| *sum += more * chance);
            }
            let kept = span_above(&volley.chances, LEAST_OUTCOME * referee.floor);
            (volley.first, volley.chances) = (volley.first + kept.start, volley.chances[kept].to_vec());
            volley.shot = Some((row, shorter));
        }
        let volleys = self.apart();
        volleys.room += 16 + volley.chances.len();
        hold(volleys.room / 4)?;
        Ok(volleys.all.insert_full((line, foes), volley).0)
    }

    /// The row of one shooter's turn against these `foes`, and their team.
    fn shot(
        &mut self,
        referee: &mut Referee<'_, '_>,
        shooter: usize,
        foes: usize,
    ) -> ChainResult<(usize, Team)> {
        let Shooter { fighter, side } = self.apart().shooters[shooter];
        let target = referee.fight.kind_of(fighter).team.other();
        if let Some(&known) = self.apart().shots.get(&(shooter, foes)) {
            return Ok((known, target));
        }
        let row = self.add_row(
            referee,
            &[fighter],
            Numbered::each(|team| if team == target { foes } else { side }),
        )?;
        self.apart().shots.insert((shooter, foes), row);
        Ok((row, target))
    }
}

/// The part of `chances` from the first above `least` to the last.
pub(super) fn span_above(chances: &[f64], least: f64) -> std::ops::Range<usize> {
    let end = chances.iter().rposition(|&chance| chance > least).map_or(0, |last| last + 1);
    chances[..end].iter().position(|&chance| chance > least).unwrap_or(0)..end
}
