//! Records single fights as the player plays them, to be told blow by blow.

use std::collections::VecDeque;

use fearless_simd::Level;
use hitcurve_base::error::Result;
use hitcurve_data::value::{Value, mix};
use hitcurve_program::fight::{Fight, FightOutcome, FighterId, PerTeam, SlotId};
use hitcurve_rules::EndingId;

use super::columns::LaneSource;
use super::compile::CompiledFight;
use super::live_batches::Batch;
use super::loads::Subject;
use super::player::Player;
use super::routine::Routine;
use crate::lanes::Register;

/// So many turns are kept at each end of a fight.
const KEPT_TURNS: usize = 50;

/// The record of one fight: its first and last turns, and how it ended.
pub struct Trace {
    pub opening: Vec<TracedTurn>,
    /// How many attacks came between the opening and the closing turns.
    pub left_out: u64,
    pub closing: VecDeque<TracedTurn>,
    pub strikes: PerTeam<u64>,
    pub outcome: FightOutcome,
    /// Whether the limit on time left it undecided.
    pub is_at_limit: bool,
}

/// One step of a traced fight: its attacks, and what they changed.
#[derive(Default)]
pub struct TracedTurn {
    /// One attack, or all of a volley. None for the rest before a wave.
    pub blows: Vec<Blow>,
    pub changes: Vec<Change>,
    /// Those who went down, or stood again.
    pub falls: Vec<(FighterId, bool)>,
    /// The wave, from 0.
    pub wave: usize,
}

/// One attack in a traced fight.
pub struct Blow {
    pub time: f64,
    pub fighter: FighterId,
    pub target: Option<FighterId>,
    pub ending: EndingId,
    pub outputs: Vec<Value>,
}

/// A slot's value before and after a step that changed it.
pub struct Change {
    pub fighter: FighterId,
    pub slot: SlotId,
    pub before: Value,
    pub after: Value,
}

/// A [`Trace`] while its fight goes on.
pub(super) struct Tracer {
    pub trace: Trace,
    /// The blows whose changes have not been looked for.
    blows: Vec<Blow>,
    pub is_in_volley: bool,
    /// Each column of a slot, or with `None` of who stands, and what it last held.
    watched: Vec<(FighterId, Option<SlotId>, Register, Value)>,
}

/// Plays so many fights, each with a batch to itself.
pub fn trace_fights(fight: &Fight<'_>, seed: u64, fights: u64) -> Result<Vec<Trace>> {
    let compiled = CompiledFight::new(fight, fights)?;
    let trace = |number| {
        let mut player = Player::new(&compiled, Level::new(), mix(seed, number), 1, &|_| Ok(()));
        player.attacks.0.iter_mut().for_each(|runner| runner.keeps_masks = true);
        player.tracer = Some(Tracer::new(&compiled));
        player.play()?;
        let outcome =
            FightOutcome::ALL.into_iter().find(|&outcome| player.ledger.outcomes[outcome as usize] > 0);
        let trace = player.tracer.expect("the player keeps its tracer").trace;
        Ok(Trace { outcome: outcome.expect("the fight has ended"), ..trace })
    };
    (0..fights).map(trace).collect()
}

impl Tracer {
    fn new(CompiledFight { fight, layout, .. }: &CompiledFight<'_>) -> Self {
        let mut watched = Vec::new();
        for (id, slot) in fight.slots.iter_enumerated() {
            let holders = fight.fighters.keys().filter(|&fighter| {
                slot.owner.map_or(usize::from(fighter) == 0, |team| fight.kind_of(fighter).team == team)
            });
            let first = |fighter: FighterId| fight.kind_of(fighter).firsts[id];
            watched.extend(holders.filter_map(|fighter| {
                Some((fighter, Some(id), layout.fighters[fighter].slots[id]?, first(fighter)))
            }));
        }
        let standing = layout
            .fighters
            .iter_enumerated()
            .filter_map(|(fighter, columns)| Some((fighter, columns.standing?)));
        watched.extend(standing.map(|(fighter, column)| (fighter, None, column, Value::Bool(true))));
        let (opening, closing, strikes) = Default::default();
        let trace = Trace {
            opening,
            left_out: 0,
            closing,
            strikes,
            outcome: FightOutcome::Undecided,
            is_at_limit: false,
        };
        Self { trace, blows: Vec::new(), is_in_volley: false, watched }
    }

    /// The blows so far, with what has changed in the first lane since the last look.
    fn turn(&mut self, batch: &Batch, wave: usize) -> TracedTurn {
        let mut turn = TracedTurn { blows: std::mem::take(&mut self.blows), wave, ..TracedTurn::default() };
        for (fighter, slot, column, held) in &mut self.watched {
            let after = LaneSource::Lanes(&batch.columns, *column).get(0);
            match (std::mem::replace(held, after), *slot) {
                (before, _) if before == after => {}
                (before, Some(slot)) => turn.changes.push(Change { fighter: *fighter, slot, before, after }),
                (before, None) => turn.falls.push((*fighter, before.is_true())),
            }
        }
        turn
    }
}

impl Player<'_> {
    /// Records the attack that the first lane has just made.
    pub(super) fn trace_blow(
        &mut self,
        batch: &Batch,
        routine: &Routine<'_>,
        Subject { fighter, targets, time, .. }: Subject<'_>,
    ) {
        let Some(tracer) = &mut self.tracer else { return };
        let fight = self.compiled.fight;
        let runner = &self.attacks[fight.kind_of(fighter).team];
        let (&ending, _) = routine
            .program
            .endings
            .iter()
            .zip(&runner.masks)
            .find(|(_, lanes)| lanes.has(0))
            .expect("an attack ends");
        let outputs = routine.tape.yields[..fight.rules.outputs.len()]
            .iter()
            .map(|&output| runner.source(output).get(0));
        let (time, target) =
            (LaneSource::of(&batch.columns, time).get(0).float(), targets.first().map(|target| target.0));
        tracer.blows.push(Blow { time, fighter, target, ending, outputs: outputs.collect() });
    }

    /// Records what the blows since the last call have changed. An opening or a setup that changed nothing is left out.
    pub(super) fn trace_changes(&mut self, batch: &Batch) {
        let Some(tracer) = self.tracer.as_mut().filter(|tracer| !tracer.is_in_volley) else { return };
        let mut turn = tracer.turn(batch, self.wave);
        let fight = self.compiled.fight;
        if turn.changes.is_empty() || turn.blows.len() > 1 {
            turn.blows.retain(|blow| fight.rules.actions.is_empty() || Some(blow.ending) != fight.goes_on());
        }
        if !turn.blows.is_empty() {
            tracer.trace.push(turn);
        }
    }

    /// Records the rest before a wave.
    pub(super) fn trace_wave(&mut self, batch: &Batch) {
        if let Some(tracer) = &mut self.tracer {
            let turn = tracer.turn(batch, self.wave);
            tracer.trace.push(turn);
        }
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
