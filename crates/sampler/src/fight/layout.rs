//! Gives a column to all that lasts through a fight, and a register to what lasts through a turn.

use hitcurve_base::index::{List, Slice, filled};
use hitcurve_data::value::Value;
use hitcurve_program::fight::{
    Fight, FightValue, FighterId, KindId, Load, SlotId, Summand, Team, outputs_yielded,
};
use hitcurve_rules::range::Range;
use hitcurve_rules::tree::Variable;
use hitcurve_rules::{OutcomeId, OutputId};

use super::compile::CompiledKind;
use crate::lanes::{Register, Registers, Width};

/// Some registers, with what each holds at first.
#[derive(Clone, Default)]
pub(super) struct ColumnLayout {
    pub columns: Vec<(Register, Value)>,
    pub words: usize,
    masks: usize,
}

/// Where everything of a fight is kept.
#[derive(Default)]
pub(super) struct FightLayout {
    /// The columns of a batch.
    pub batch: ColumnLayout,
    pub fighters: List<FighterId, FighterColumns>,
    /// The column of each slot that all share, and that something reads or changes.
    pub shared: List<SlotId, Option<Register>>,
    pub totals: Vec<Total>,
    /// A column for each possible outcome, which counts it over a fight. Empty if attacks are independent.
    pub outcomes: Vec<(OutcomeId, Register)>,
    /// In a party, if it is measured: how many turns the attackers have taken.
    pub strikes: Option<Register>,
    /// In a party, or with clocks: the time of the last attack.
    pub last: Option<Register>,
    /// When a duel's attacker would next strike, even with no strikes left. `None` unless that is measured by clocks.
    pub resume: Option<Register>,
    /// With several waves: when this one began, and the time of the turn that is being taken.
    pub wave_times: Option<[Register; 2]>,
    /// `None` unless initiative orders the turns of a schedule.
    pub queue: Option<Queue>,
    /// The registers that last through a turn. They are the player's, and no batch's.
    pub scratch: ColumnLayout,
    variables: Vec<(Variable, Register)>,
}

/// The columns of one fighter.
#[derive(Default)]
pub(super) struct FighterColumns {
    /// Its column for each slot, under either team's number, if anything reads or changes it.
    pub slots: List<SlotId, Option<Register>>,
    /// `None` in a duel, which ends with its first fall.
    pub standing: Option<Register>,
    /// `None` if all delays are fixed.
    pub clock: Option<Clock>,
    /// With initiative: its place in the wave's order, from 0.
    pub rank: Option<Register>,
    /// The scratch register for each thing that its delay reads of its last attack.
    pub last_attack: Vec<(Load, Register)>,
}

/// The columns in which a fighter keeps its own time.
#[derive(Clone, Copy)]
pub(super) struct Clock {
    /// The time in the wave of its next turn, which is infinite once it has no strikes left.
    pub next: Register,
    /// How many turns it has taken in the wave.
    pub strikes: Register,
}

/// How far a fight has come in its order of initiative.
#[derive(Clone, Copy)]
pub(super) struct Queue {
    /// The rank whose turn is next.
    pub position: Register,
    /// How many have a rank.
    pub length: Register,
    /// How many rounds of the wave have begun, and the time of the last.
    pub rounds: Register,
    pub time: Register,
}

/// The sum of an output over the attackers' attacks.
pub(super) struct Total {
    pub output: OutputId,
    pub column: Register,
    /// True only of a float: the limits on an int output and on attacks keep their product in an int.
    pub may_overflow: bool,
}

/// Scratch registers that any fight has: two for the work at hand, and one for the moves that a turn has.
pub(super) const WORK: [u32; 2] = [0, 1024];
pub(super) const REPEATS: Register = Register { width: Width::I16, offset: 2048 };
const FIXED_SCRATCH_WORDS: usize = 2304;

impl ColumnLayout {
    /// Adds a column that holds `first` at first.
    pub fn add(&mut self, width: Width, first: Value) -> Register {
        let used = if width == Width::Bit { &mut self.masks } else { &mut self.words };
        let column = Register { width, offset: *used as u32 };
        *used += width.words();
        self.columns.push((column, first));
        column
    }

    pub fn reserve(&self, registers: &mut Registers) {
        registers.reserve(self.words, self.masks);
    }
}

impl FightLayout {
    pub fn new(fight: &Fight<'_>, kinds: &Slice<KindId, CompiledKind<'_>>) -> Self {
        let mut layout = Self::default();
        layout.scratch.words = FIXED_SCRATCH_WORDS;
        layout.add_fighters(fight, kinds);
        layout.add_totals(fight);
        layout.add_outcomes(fight);
        layout.add_times(fight);
        for one in fight.kinds.iter().flat_map(|kind| &kind.turn.moves) {
            let ranges = one
                .setup
                .iter()
                .flat_map(|setup| setup.program.yields.iter().skip(outputs_yielded(fight.rules)));
            let once = one.once.iter().copied().zip(ranges.map(|&range| Width::of(range)));
            for (variable, width) in one.counts.iter().map(|count| (count.variable, Width::I16)).chain(once) {
                // Kinds share a variable, and may differ in its range.
                let width = if matches!(width, Width::I32 | Width::I16) && one.once.contains(&variable) {
                    Width::I64
                } else {
                    width
                };
                if layout.variables.iter().all(|(known, _)| *known != variable) {
                    layout.variables.push((variable, layout.scratch.add(width, Value::Int(0))));
                }
            }
        }
        layout
    }

    /// The column in which a fighter has a slot.
    #[inline]
    pub fn column(&self, fighter: FighterId, slot: SlotId) -> Register {
        self.fighters[fighter].slots[slot].expect("a slot that is used has a column")
    }

    pub fn total(&self, output: OutputId) -> Register {
        let total = self.totals.iter().find(|total| total.output == output);
        total.expect("a total that is read has a column").column
    }

    /// The scratch register of a count, or of a `once let`.
    pub fn variable(&self, variable: Variable) -> Register {
        self.variables
            .iter()
            .find(|(known, _)| *known == variable)
            .expect("a move's variables have registers")
            .1
    }

    fn add_fighters(&mut self, fight: &Fight<'_>, kinds: &Slice<KindId, CompiledKind<'_>>) {
        let is_used = slots_used(fight, kinds);
        let width = |slot: SlotId| Width::of(fight.slots[slot].reach.union(fight.slots[slot].range));
        let is_shared = |slot: SlotId| is_used[slot] && fight.slots[slot].owner.is_none();
        self.shared = fight
            .slots
            .keys()
            .map(|slot| is_shared(slot).then(|| self.batch.add(width(slot), fight.slots[slot].first)))
            .collect();
        for &id in &fight.fighters {
            let kind = &fight.kinds[id];
            let mut slots = self.shared.clone();
            for slot in
                fight.slots.keys().filter(|&slot| is_used[slot] && fight.slots[slot].owner == Some(kind.team))
            {
                slots[slot] = Some(self.batch.add(width(slot), kind.firsts[slot]));
            }
            let slots = fight.slots.keys().map(|slot| slots[fight.slot_for(kind.team, slot)]).collect();
            let read = kinds[id].delay.iter().flat_map(|delay| &delay.tape.loads);
            let read =
                read.filter(|(load, _)| matches!(load, Load::Output(_) | Load::Outcome | Load::Action));
            self.fighters.push(FighterColumns {
                slots,
                standing: fight.is_party.then(|| self.batch.add(Width::Bit, Value::Bool(true))),
                clock: fight.has_clocks().then(|| Clock {
                    next: self.batch.add(Width::F64, Value::Float(first_time(fight, id))),
                    strikes: self.batch.add(Width::I32, Value::Int(0)),
                }),
                rank: kind.initiative.as_ref().map(|_| self.batch.add(Width::I16, Value::Int(0))),
                last_attack: read
                    .map(|&(load, register)| (load, self.scratch.add(register.width, Value::Int(0))))
                    .collect(),
            });
        }
    }

    fn add_totals(&mut self, fight: &Fight<'_>) {
        let measured = fight
            .measured()
            .filter_map(|value| if let FightValue::Total(output) = value { Some(output) } else { None });
        let mut outputs: Vec<OutputId> = measured.chain(fight.averaged.iter().copied()).collect();
        outputs.sort_unstable();
        outputs.dedup();
        for output in outputs {
            let each = fight.output_range(output).unwrap_or(Range::FLAG);
            let most = each.low.float().abs().max(each.high.float().abs()) * fight.most_attacks() as f64;
            let width = match each.low {
                Value::Float(_) => Width::F64,
                Value::Int(_) | Value::Bool(_) => Width::of(Range::around_zero(most as i64)),
            };
            let column = self.batch.add(width, Value::Int(0));
            self.totals.push(Total { output, column, may_overflow: most >= f64::MAX / 2.0 });
        }
    }

    fn add_outcomes(&mut self, fight: &Fight<'_>) {
        if !fight.counts_results()
            && fight.attacks_of(Team::Attacker).all(|attack| attack.loads().next().is_none())
        {
            return;
        }
        let mut outcomes: Vec<OutcomeId> =
            fight.endings.iter().filter_map(|&ending| fight.rules.endings[ending].outcome).collect();
        outcomes.sort_unstable();
        outcomes.dedup();
        let width = Width::of(Range::around_zero(fight.most_attacks() as i64));
        self.outcomes =
            outcomes.into_iter().map(|outcome| (outcome, self.batch.add(width, Value::Int(0)))).collect();
    }

    fn add_times(&mut self, fight: &Fight<'_>) {
        let strikes = Width::of(fight.range_of(FightValue::Strikes));
        let has_strikes = fight.is_party && fight.measured().any(|value| value == FightValue::Strikes);
        self.strikes = has_strikes.then(|| self.batch.add(strikes, Value::Int(0)));
        if !fight.has_clocks() && fight.kinds.iter().any(|kind| kind.initiative.is_some()) {
            let rounds = Width::of(Range::around_zero(fight.kinds.raw[0].strikes as i64 + 1));
            let [position, length, rounds, time] = [Width::I16, Width::I16, rounds, Width::F64]
                .map(|width| self.batch.add(width, Value::Int(0)));
            self.queue = Some(Queue { position, length, rounds, time });
        }
        let mut add_if =
            |is_wanted: bool, first: f64| is_wanted.then(|| self.batch.add(Width::F64, Value::Float(first)));
        self.last = add_if(fight.is_party || fight.has_clocks(), 0.0);
        let has_elapsed = fight.has_clocks() && fight.measured().any(|value| value == FightValue::Elapsed);
        self.resume = add_if(has_elapsed, fight.kinds.raw[0].start);
        self.wave_times =
            add_if(fight.waves.len() > 1, 0.0).zip(add_if(fight.waves.len() > 1, 0.0)).map(Into::into);
    }
}

/// The time of a kind's first turn in a wave, or infinity if it never acts.
pub(super) fn first_time(fight: &Fight<'_>, kind: KindId) -> f64 {
    let kind = &fight.kinds[kind];
    if kind.strikes > 0 { kind.start } else { f64::INFINITY }
}

/// Whether anything reads or changes each slot.
fn slots_used(fight: &Fight<'_>, kinds: &Slice<KindId, CompiledKind<'_>>) -> List<SlotId, bool> {
    let mut used: Vec<SlotId> = Vec::new();
    for (kind, compiled) in fight.kinds.iter().zip(kinds) {
        used.extend(kind.hp.iter().chain(kind.turn.attacks().flat_map(|(attack, _)| &attack.changes)));
        used.extend(kind.turn.rest.iter().map(|&(slot, _)| slot));
        used.extend(compiled.routines().flat_map(|routine| routine.loads().filter_map(Load::slot)));
    }
    for value in fight.measured() {
        used.extend(if let FightValue::Slot(slot) = value { Some(slot) } else { None });
        let summands = fight.summands(value).into_iter().flatten().flatten();
        used.extend(
            summands.filter_map(|&summand| if let Summand::Slot(slot) = summand { Some(slot) } else { None }),
        );
    }
    let mut is_used: List<SlotId, bool> = filled(false, fight.slots.len());
    for slot in used {
        let mirror = fight.slots[slot].mirror.filter(|_| fight.rules.meets_allies());
        mirror.into_iter().chain([slot]).for_each(|slot| is_used[slot] = true);
    }
    is_used
}
