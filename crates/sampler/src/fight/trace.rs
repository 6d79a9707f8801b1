//! Records single fights as the player plays them, to be told blow by blow.

use std::collections::VecDeque;

use fearless_simd::Level;
use hitcurve_base::error::Result;
use hitcurve_base::index::List;
use hitcurve_data::value::{Value, mix};
use hitcurve_program::fight::{Fight, FightOutcome, PerTeam, SlotId, Team};
use hitcurve_rules::EndingId;

use super::columns::LaneSource;
use super::compile::CompiledFight;
use super::live_batches::Batch;
use super::player::Player;
use super::turn::BatchTurn;

/// So many turns are kept at each end of a fight.
const KEPT_TURNS: usize = 50;

/// The record of one fight: its first and last turns, and how it ended.
pub struct Trace {
    pub opening: Vec<TracedTurn>,
    /// How many attacks came between the opening and the closing turns.
    pub left_out: u64,
    pub closing: VecDeque<TracedTurn>,
    pub strikes: PerTeam<u64>,
    /// The slots' values after the last turn.
    pub slots: List<SlotId, Value>,
    pub outcome: FightOutcome,
}

/// One turn of a traced fight: its attacks, and what they changed.
pub struct TracedTurn {
    /// One attack, or two if both fighters strike together.
    pub blows: Vec<Blow>,
    pub changes: Vec<Change>,
}

/// One attack in a traced fight.
pub struct Blow {
    pub time: f64,
    pub team: Team,
    pub ending: EndingId,
    pub outputs: Vec<Value>,
}

/// A slot's value before and after a turn that changed it.
pub struct Change {
    pub slot: SlotId,
    pub before: Value,
    pub after: Value,
}

/// Plays so many fights, each with a batch to itself.
pub fn trace_fights(fight: &Fight<'_>, seed: u64, fights: u64) -> Result<Vec<Trace>> {
    let compiled = CompiledFight::new(fight, fights)?;
    let trace = |number| {
        let mut player = Player::new(&compiled, Level::new(), mix(seed, number), 1, &|_| Ok(()));
        for team in Team::BOTH {
            player.keep_endings(team);
        }
        player.trace = Some(Trace {
            opening: Vec::new(),
            left_out: 0,
            closing: VecDeque::new(),
            strikes: PerTeam::default(),
            slots: fight.slots.iter().map(|slot| slot.first).collect(),
            outcome: FightOutcome::Undecided,
        });
        player.play()?;
        let outcome =
            FightOutcome::ALL.into_iter().find(|&outcome| player.ledger.outcomes[outcome as usize] > 0);
        let trace = player.trace.expect("the player keeps its trace");
        Ok(Trace { outcome: outcome.expect("the fight has ended"), ..trace })
    };
    (0..fights).map(trace).collect()
}

impl Player<'_> {
    /// Records the turn that the first lane has just taken.
    pub(super) fn trace_turn(&mut self, batch: &Batch, turn: &BatchTurn) {
        let compiled = self.compiled;
        let Some(trace) = &mut self.trace else { return };
        let mut blows = Vec::new();
        let mut changes = Vec::new();
        for &team in turn.strikers {
            let runner = &self.attacks[team];
            let endings = compiled.attacks[team].iter().flat_map(|attack| &attack.program.endings);
            let (&ending, _) =
                endings.zip(&runner.masks).find(|(_, lanes)| lanes.has(0)).expect("an attack ends");
            let time = LaneSource::of(&batch.columns, turn.times[team]).get(0).float();
            let outputs =
                compiled.yields(team).0.iter().map(|&output| runner.source(output).get(0)).collect();
            blows.push(Blow { time, team, ending, outputs });
            trace.strikes[team] += 1;
            for &slot in &compiled.touched[team] {
                let after = LaneSource::Lanes(&batch.columns, compiled.column(slot)).get(0);
                let before = std::mem::replace(&mut trace.slots[slot], after);
                if before != after {
                    changes.push(Change { slot, before, after });
                }
            }
        }
        trace.push(TracedTurn { blows, changes });
    }
}

impl Trace {
    fn push(&mut self, turn: TracedTurn) {
        if self.opening.len() < KEPT_TURNS {
            return self.opening.push(turn);
        }
        if self.closing.len() == KEPT_TURNS {
            self.left_out += self.closing.pop_front().map_or(0, |dropped| dropped.blows.len() as u64);
        }
        self.closing.push_back(turn);
    }
}
