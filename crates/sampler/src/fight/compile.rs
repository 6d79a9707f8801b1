//! What is settled before any fight is played: a routine for each program, and a column for all that lasts.

use hitcurve_base::error::Result;
use hitcurve_base::index::List;
use hitcurve_data::value::Value;
use hitcurve_program::fight::{Delay, Down, Fight, FightValue, Load, Measure, PerTeam, SlotId, Team};
use hitcurve_rules::range::Range;
use hitcurve_rules::{OutcomeId, OutputId};

use super::columns::LaneSource;
use super::routine::Routine;
use crate::lanes::{Register, Registers, TapeOperand, Width};

/// A guess at a fighter's attacks in a fight, to weigh work that is done ahead of them.
const USUAL_STRIKES: u64 = 8;

/// A fight's routines and columns, which all of its chunks share.
pub(super) struct CompiledFight<'a> {
    pub fight: &'a Fight<'a>,
    pub attacks: PerTeam<Option<Routine<'a>>>,
    /// The routine of each [`Down::When`].
    pub downs: PerTeam<Option<Routine<'a>>>,
    /// The routine of each [`Delay::Varying`] of a fighter that strikes.
    pub delays: PerTeam<Option<Routine<'a>>>,
    /// The routine of each measure that is a formula.
    pub formulas: Vec<Option<Routine<'a>>>,
    pub layout: ColumnLayout,
    /// Each slot's column. `None` for a slot that nothing reads or changes.
    slots: List<SlotId, Option<Register>>,
    /// The slots that a fighter's attack may change.
    pub touched: PerTeam<Vec<SlotId>>,
    pub totals: Vec<Total>,
    /// A column for each possible outcome, which counts it over a fight. Empty if attacks are independent.
    pub outcomes: Vec<(OutcomeId, Register)>,
    /// `None` if all delays are fixed.
    pub clocks: Option<Clocks>,
}

/// The columns of a batch, with what each holds as a fight begins.
#[derive(Clone, Default)]
pub(super) struct ColumnLayout {
    pub columns: Vec<(Register, Value)>,
    pub words: usize,
    masks: usize,
}

/// The sum of an output over the attacker's attacks.
pub(super) struct Total {
    pub output: OutputId,
    pub column: Register,
    /// True only of a float: the limits on an int output and on `strikes` keep their product in an int.
    pub may_overflow: bool,
}

/// The columns in which each fight keeps its own times, where a delay varies.
#[derive(Clone, Copy)]
pub(super) struct Clocks {
    /// The time of a fighter's next attack, which is infinite once it has no strikes left.
    pub next: PerTeam<Register>,
    /// How many attacks a fighter has made.
    pub strikes: PerTeam<Register>,
    /// The time of the last attack.
    pub last: Register,
    /// When the attacker would next strike, even with no strikes left. `None` unless that is measured.
    pub resume: Option<Register>,
}

impl ColumnLayout {
    /// Adds a column that holds `first` as a fight begins.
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

impl<'a> CompiledFight<'a> {
    pub fn new(fight: &'a Fight<'a>, most_fights: u64) -> Result<Self> {
        let each_turn = |program| Routine::new(program, most_fights.saturating_mul(USUAL_STRIKES));
        let attacks =
            PerTeam::try_each(|team| fight.fighters[team].attack.as_ref().map(each_turn).transpose())?;
        let downs = PerTeam::try_each(|team| match &fight.fighters[team].down {
            Down::When(program) => each_turn(program).map(Some),
            Down::Never | Down::AtMost(..) => Ok(None),
        })?;
        let delays = PerTeam::try_each(|team| match &fight.fighters[team].every {
            Delay::Varying(program) if attacks[team].is_some() => each_turn(program).map(Some),
            Delay::Varying(_) | Delay::Fixed(_) => Ok(None),
        })?;
        let formulas = fight.measures.iter().map(|(measure, _)| match measure {
            Measure::Formula(program) => Routine::new(program, most_fights).map(Some),
            Measure::Value(_) | Measure::DownAt(_) => Ok(None),
        });
        let mut compiled = Self {
            fight,
            attacks,
            downs,
            delays,
            formulas: formulas.collect::<Result<_>>()?,
            layout: ColumnLayout::default(),
            slots: fight.slots.iter().map(|_| None).collect(),
            touched: PerTeam::each(|team| touched_by(fight, team)),
            totals: Vec::new(),
            outcomes: Vec::new(),
            clocks: None,
        };
        compiled.add_slots();
        compiled.add_totals();
        compiled.add_outcomes();
        compiled.add_clocks();
        Ok(compiled)
    }

    pub fn column(&self, slot: SlotId) -> Register {
        self.slots[slot].expect("a slot that is used has a column")
    }

    pub fn total(&self, output: OutputId) -> Register {
        let total = self.totals.iter().find(|total| total.output == output);
        total.expect("a total that is read has a column").column
    }

    /// The column in which a value builds up, if it has one.
    pub fn column_of(&self, value: FightValue) -> Option<Register> {
        match value {
            FightValue::HpLeft(team) => self.fight.fighters[team].hp.map(|hp| self.column(hp)),
            FightValue::Total(output) => Some(self.total(output)),
            FightValue::Slot(slot) => Some(self.column(slot)),
            FightValue::Outcome | FightValue::Strikes | FightValue::Duration | FightValue::Elapsed => None,
        }
    }

    /// Where the fighter's attack leaves its outputs, and the new values of the slots that it changes.
    pub fn yields(&self, team: Team) -> (&[Register], &[Register]) {
        let yields = self.attacks[team].as_ref().map_or(&[][..], |attack| &attack.tape.yields);
        yields.split_at(yields.len().saturating_sub(self.fight.fighters[team].changes.len()))
    }

    /// What an attack or a `down` loads, in a batch with these columns.
    pub fn source<'s>(&self, columns: &'s Registers, load: Load, clock: TapeOperand) -> LaneSource<'s> {
        match load {
            Load::Slot(slot) => LaneSource::Lanes(columns, self.column(slot)),
            Load::Clock => LaneSource::of(columns, clock),
            Load::Output(_) | Load::Outcome | Load::Action | Load::Ended(_) => {
                unreachable!("no column holds {load:?}")
            }
        }
    }

    /// The columns that a turn may change in lanes that do not take it.
    pub fn written_by(&self, strikers: &[Team]) -> impl Iterator<Item = Register> {
        let slots = strikers.iter().flat_map(|&team| &self.touched[team]).map(|&slot| self.column(slot));
        let totals = self.totals.iter().filter(|_| strikers.contains(&Team::Attacker));
        slots.chain(totals.map(|total| total.column))
    }

    /// The most attacks that a fighter makes.
    pub fn strikes(&self, team: Team) -> u64 {
        if self.attacks[team].is_some() { self.fight.fighters[team].strikes } else { 0 }
    }

    fn add_slots(&mut self) {
        let mut used = Vec::new();
        for team in Team::BOTH {
            let fighter = &self.fight.fighters[team];
            used.extend(fighter.hp.iter().chain(&fighter.changes));
            if let Down::AtMost(slot, _) = fighter.down {
                used.push(slot);
            }
            let routines = [&self.attacks[team], &self.downs[team], &self.delays[team]];
            let loads = routines.into_iter().flatten().flat_map(Routine::loads);
            used.extend(loads.filter_map(Load::slot));
        }
        used.extend(
            self.fight
                .measured()
                .filter_map(|value| if let FightValue::Slot(slot) = value { Some(slot) } else { None }),
        );
        for id in used {
            let slot = &self.fight.slots[id];
            let width = Width::of(slot.reach.union(slot.range).union(Range::only(slot.first)));
            self.slots[id].get_or_insert_with(|| self.layout.add(width, slot.first));
        }
    }

    fn add_totals(&mut self) {
        let measured = self
            .fight
            .measured()
            .filter_map(|value| if let FightValue::Total(output) = value { Some(output) } else { None });
        let mut outputs: Vec<OutputId> = measured.chain(self.fight.averaged.iter().copied()).collect();
        outputs.sort_unstable();
        outputs.dedup();
        for output in outputs {
            let attack = self.attacks[Team::Attacker].as_ref();
            let each = attack.map_or(Range::FLAG, |attack| attack.program.yields[usize::from(output)]);
            let most =
                each.low.float().abs().max(each.high.float().abs()) * self.strikes(Team::Attacker) as f64;
            let width = match each.low {
                Value::Float(_) => Width::F64,
                Value::Int(_) | Value::Bool(_) => Width::of(Range::around_zero(most as i64)),
            };
            let column = self.layout.add(width, Value::Int(0));
            self.totals.push(Total { output, column, may_overflow: most >= f64::MAX / 2.0 });
        }
    }

    fn add_outcomes(&mut self) {
        let Some(Routine { program, .. }) = self.attacks[Team::Attacker] else { return };
        if program.loads().next().is_none() && !program.may_lack_result() {
            return;
        }
        let mut outcomes: Vec<OutcomeId> =
            program.endings.iter().filter_map(|&ending| program.outcome(ending)).collect();
        outcomes.sort_unstable();
        outcomes.dedup();
        let width = Width::of(Range::around_zero(self.strikes(Team::Attacker) as i64));
        self.outcomes =
            outcomes.into_iter().map(|outcome| (outcome, self.layout.add(width, Value::Int(0)))).collect();
    }

    fn add_clocks(&mut self) {
        if self.delays.0.iter().all(Option::is_none) {
            return;
        }
        let starts = PerTeam::each(|team| self.start(team));
        self.clocks = Some(Clocks {
            next: PerTeam::each(|team| self.layout.add(Width::F64, Value::Float(starts[team]))),
            strikes: PerTeam::each(|_| self.layout.add(Width::I32, Value::Int(0))),
            last: self.layout.add(Width::F64, Value::Float(0.0)),
            resume: self.fight.measured().any(|value| value == FightValue::Elapsed).then(|| {
                self.layout.add(Width::F64, Value::Float(self.fight.fighters[Team::Attacker].start))
            }),
        });
    }

    /// The time of a fighter's first attack, or infinity if it never strikes.
    pub fn start(&self, team: Team) -> f64 {
        if self.strikes(team) > 0 { self.fight.fighters[team].start } else { f64::INFINITY }
    }
}

/// The slots that a fighter's attack may change, sorted: its own changes, and the opponent's hit points.
fn touched_by(fight: &Fight<'_>, team: Team) -> Vec<SlotId> {
    let wounded = fight.damage.and(fight.fighters[team.other()].hp);
    let mut slots: Vec<SlotId> = fight.fighters[team].changes.iter().copied().chain(wounded).collect();
    slots.sort_unstable();
    slots.dedup();
    slots
}
