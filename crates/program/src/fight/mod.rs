//! A whole fight at one point: a program for each fighter's attack, and what the loop around them needs.
//!
//! No program loops. Sampler and solver each play the turns by themselves, in this way:
//!
//! 1. If a fighter is [down](Down), the fight ends.
//! 2. Of the fighters with strikes left, the one whose time is earlier is due; both are if times [tie](Fight::ties).
//!    If none has strikes left, or the earlier time [reaches](Fight::is_past_limit) the limit, it ends undecided.
//! 3. One that is due attacks, at its own time. Of two, [`TieBreak`] says which, or that both do.
//! 4. The attack's yields are stored in the slots that it `changes`. Then its damage is [taken off](wounded).
//! 5. The slots' [bounds](Slot::bounds) are checked, and step 1 follows.
//! 6. Only if the fight goes on, and it has strikes left, does the striker's time [move on](time_after) by its [`Delay`].
//!
//! For [`FightValue::Elapsed`], the attacker's delay is also read after its last attack. Each slot is then
//! [held](Slot::held) to what it can be in a fight that goes on, and a delay that fails counts as 0.

mod build;
mod domain;
mod slots;
mod terms;

use hitcurve_base::error::Error;
use hitcurve_base::index::{List, Slice};
use hitcurve_base::source::Place;
use hitcurve_data::value::Value;
use hitcurve_rules::range::Range;
use hitcurve_rules::{ActionId, OutputId, Rules, StatId};

use super::Program;

pub(super) use domain::Domain;
pub use hitcurve_rules::fight::{FightOutcome, FightValue, PerTeam, Role, SlotId, Team};
pub use terms::{DEFAULT_STRIKES, HitPoints, MeasureRequest, Term, Terms};

/// However much rounding may have moved two times, they differ if they are further apart than this.
pub(super) const WIDEST_TIE: f64 = 1e-5;
/// The grid for fractional hit points and times, in steps to a unit. Thirds, sevenths, five decimal places and so on
/// lie on it. `[fight]` and `[kill]` share it, so that they agree on when blows add up to a kill.
pub const GRID_STEPS: f64 = 720_720.0 * 10_000.0;
/// Past this, a float is coarser than those parts.
const GREATEST_ON_GRID: f64 = 1e5;

/// A fight at one point, ready to sample or solve.
pub struct Fight<'r> {
    pub slots: List<SlotId, Slot<'r>>,
    pub fighters: PerTeam<Fighter<'r>>,
    /// The output that is taken off the other's hit points, where it has any.
    pub damage: Option<OutputId>,
    pub first: TieBreak,
    /// No attack starts at this time or later. It may be infinite.
    pub limit: f64,
    /// The most that the rounding of delays moves two times apart, for each unit of time.
    drift: f64,
    /// What is counted of each fight as it ends, with bounds on it.
    pub measures: Vec<(Measure<'r>, Range)>,
    /// The yields whose mean is wanted, over the attacker's attacks that give a `result`.
    pub averaged: Vec<OutputId>,
    /// The output that each action's [damage](ActionUse::damage) is the sum of.
    pub dealt: Option<OutputId>,
    /// The scenario's section.
    pub place: &'r Place,
}

/// A value that lasts from one attack to the next: some `state`, or hit points.
pub struct Slot<'r> {
    /// As the scenario would name it, such as `defender.hp`.
    pub name: String,
    /// The scenario's stat, if it is one.
    pub stat: Option<StatId>,
    /// The value as the fight begins.
    pub first: Value,
    /// Bounds on the value whenever an attack starts.
    pub range: Range,
    /// Bounds on the value after any attack too, before `bounds` is checked.
    pub reach: Range,
    /// The bounds to check after an attack, if `reach` passes them. To be outside is an error, but for the hit points
    /// of a fighter who is down.
    pub bounds: Option<Range>,
    /// The bounds that an error names. An int stat's are whole, even if its slot keeps a fraction.
    pub stated: Range,
    /// Whether two changes at once add up. Otherwise it is a truth, or the symbol of some word.
    pub is_number: bool,
    pub place: &'r Place,
}

/// One fighter's attack, its timing, and when it is down.
pub struct Fighter<'r> {
    /// The attack, or `None` with no strikes. It yields the rules' outputs, then a value for each of
    /// `changes`.
    pub attack: Option<Program<'r>>,
    /// The slots that the attack may assign.
    pub changes: Vec<SlotId>,
    /// The slot of its hit points, which is a float if they or the damage are.
    pub hp: Option<SlotId>,
    pub down: Down<'r>,
    /// The time of its first attack; never negative.
    pub start: f64,
    pub every: Delay<'r>,
    /// The most attacks that it makes.
    pub strikes: u64,
}

/// When a fighter is out of the fight.
pub enum Down<'r> {
    Never,
    /// Down once the slot holds this value or less.
    AtMost(SlotId, Value),
    /// Down once this program yields true. It does not roll, and may load slots and the clock.
    When(Program<'r>),
}

/// The time from one of a fighter's attacks to its next.
pub enum Delay<'r> {
    /// A constant delay, never negative.
    Fixed(f64),
    /// A program that yields the delay as a float, and fails on a negative one. It does not roll. It may load the
    /// slots as the attack left them, the clock, and that attack's outputs and outcome.
    Varying(Program<'r>),
}

/// Who strikes when both are due.
#[derive(Clone, Copy, PartialEq)]
pub enum TieBreak {
    Always(Team),
    /// A coin says who, tossed once a fight.
    Random,
    /// Both read the slots from before either. Then their changes are [merged](Slot::merged), both damages
    /// are taken off, and only then is anything checked. Of the two times, the later is the fight's last.
    Together,
}

/// What a [`Step::Load`](super::Step::Load) reads. Loads stand first in a program, each at most once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Load {
    Slot(SlotId),
    /// The time of the attack, as a float; 0 before the first.
    Clock,
    /// An output of the attack just made.
    Output(OutputId),
    /// The number of the `OutcomeId` of the attack just made; with no `result`, one past the last.
    Outcome,
    /// The number of the `ActionId` of the attack just made; if its turn ended before the choice, one past the last.
    Action,
    /// A figure of the fight, once it has ended.
    Ended(FightValue),
}

/// A value that is recorded of each fight as it ends.
pub enum Measure<'r> {
    Value(FightValue),
    /// The duration if this fighter is down at the end, and else [`NEVER_DOWN`].
    DownAt(Team),
    /// A program that yields one number or truth, does not roll, and loads only [`Load::Ended`].
    Formula(Program<'r>),
}

/// How often a fighter took one action, and the damage that it dealt by it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ActionUse {
    pub uses: f64,
    pub damage: f64,
}

/// Each fighter's use of each action. A list is empty until its fighter has acted, or if the rules have no actions.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ActionUses(pub PerTeam<List<ActionId, ActionUse>>);

impl ActionUses {
    /// Adds `weight` times a fighter's `uses`.
    pub fn add(&mut self, team: Team, uses: &Slice<ActionId, ActionUse>, weight: f64) {
        let sums = &mut self.0[team];
        sums.resize(sums.len().max(uses.len()), ActionUse::default());
        for (sum, more) in sums.iter_mut().zip(uses) {
            sum.uses += more.uses * weight;
            sum.damage += more.damage * weight;
        }
    }

    /// Adds `weight` times the `other`.
    pub fn add_all(&mut self, other: &Self, weight: f64) {
        Team::BOTH.into_iter().for_each(|team| self.add(team, &other.0[team], weight));
    }

    pub fn scaled(&self, factor: f64) -> Self {
        let mut scaled = Self::default();
        scaled.add_all(self, factor);
        scaled
    }
}

/// How many outputs an attack yields. With actions, each comes a second time, as 0 in a turn that gives no `result`.
pub(crate) fn outputs_yielded(rules: &Rules) -> usize {
    rules.outputs.len() * if rules.actions.is_empty() { 1 } else { 2 }
}

/// What [`Measure::DownAt`] gives for a fighter who is still standing.
pub const NEVER_DOWN: f64 = -1.0;

impl Fight<'_> {
    /// Whether the fight may end in `outcome`. It is false only where the terms rule that out.
    pub fn may_end_in(&self, outcome: FightOutcome) -> bool {
        let may_fall = |team: Team| match self.fighters[team].down {
            Down::Never => false,
            Down::AtMost(slot, most) => self.slots[slot].reach.low.order(most).is_le(),
            Down::When(_) => true,
        };
        let falls_only_to_a_blow = |team: Team| match self.fighters[team].down {
            Down::AtMost(slot, most) => {
                self.slots[slot].first.order(most).is_gt() && !self.fighters[team].changes.contains(&slot)
            }
            Down::Never | Down::When(_) => false,
        };
        match outcome {
            FightOutcome::Win => may_fall(Team::Defender),
            FightOutcome::Lose => may_fall(Team::Attacker),
            FightOutcome::Draw => {
                let fall_in_turn =
                    self.first != TieBreak::Together && Team::BOTH.into_iter().all(falls_only_to_a_blow);
                Team::BOTH.into_iter().all(may_fall) && !fall_in_turn
            }
            FightOutcome::Undecided => true,
        }
    }

    /// Whether the fight has a `damage` output, and its bounds show that no attack does any.
    pub fn is_harmless(&self) -> bool {
        let mut attacks = self.fighters.0.iter().flat_map(|fighter| &fighter.attack);
        self.damage.is_some_and(|damage| {
            attacks.all(|attack| attack.yields[usize::from(damage)].high.float() <= 0.0)
        })
    }

    /// Whether `time` has reached the limit, allowing for rounding.
    #[inline(always)]
    pub fn is_past_limit(&self, time: f64) -> bool {
        time >= self.limit - self.rounding(self.limit)
    }

    /// What the measures read of a fight that has ended, some of it more than once.
    pub fn measured(&self) -> impl Iterator<Item = FightValue> {
        self.measures.iter().flat_map(|(measure, _)| measure.reads())
    }

    /// [`FightValue::Elapsed`], where the attacker would next strike at this time.
    #[inline(always)]
    pub fn elapsed(&self, next: f64) -> f64 {
        if self.is_past_limit(next) { self.limit.min(f64::MAX) } else { next }
    }

    /// Whether two times differ only by rounding.
    #[inline(always)]
    pub fn ties(&self, a: f64, b: f64) -> bool {
        (a - b).abs() <= self.rounding(a)
    }

    /// How far apart two times near `time` may be and still tie.
    #[inline(always)]
    fn rounding(&self, time: f64) -> f64 {
        let rounding = 2.0 / GRID_STEPS + self.drift * time;
        // Unlike `min`, this is one vector instruction. An infinite time without drift gives NaN, and so the widest.
        if rounding < WIDEST_TIE { rounding } else { WIDEST_TIE }
    }
}

impl Measure<'_> {
    /// The figures of an ended fight that this measure needs.
    pub fn reads(&self) -> Vec<FightValue> {
        match self {
            Self::Value(value) => vec![*value],
            Self::DownAt(_) => vec![FightValue::Outcome, FightValue::Duration],
            Self::Formula(program) => program
                .loads()
                .filter_map(|(_, load)| if let Load::Ended(value) = load { Some(value) } else { None })
                .collect(),
        }
    }
}

impl Slot<'_> {
    /// The value nearest to `value` with which an attack can start.
    pub fn held(&self, value: Value) -> Value {
        value.max(self.range.low).min(self.range.high)
    }

    /// The slot's value once two attacks, made together, have each changed it from `before`.
    pub fn merged(&self, before: Value, time_after: PerTeam<Value>) -> Value {
        let [attacker, defender] = Team::BOTH.map(|team| time_after[team]);
        match before {
            _ if defender == before => attacker,
            _ if attacker == before || !self.is_number => defender,
            Value::Float(before) => Value::Float(snap_to_grid(attacker.float() + defender.float() - before)),
            _ => Value::Int(attacker.int() + defender.int() - before.int()),
        }
    }

    pub fn out_of_bounds(&self, value: Value) -> Error {
        let Range { low, high } = self.stated;
        let error =
            self.place.error(format!("`{}` reaches {value}, past its bounds of {low} to {high}", self.name));
        error.help("cap it with `min` or `max`, or widen the bounds")
    }
}

/// The time `delay` later than `time`, rounded to the grid of [`GRID_STEPS`].
#[inline(always)]
pub fn time_after(time: f64, delay: f64) -> f64 {
    snap_to_grid(time + delay)
}

/// Hit points that are a float, less some damage. Those that are an int need only the subtraction.
#[inline(always)]
pub fn wounded(hp: f64, damage: f64) -> f64 {
    snap_to_grid(hp - damage)
}

/// A sum of floats without its rounding, so that fifty blows of 0.2 total 10. Unlike [`snap_to_grid`], it keeps tiny sums.
pub fn snap_sum(total: f64) -> f64 {
    let round = if total.abs() < GREATEST_ON_GRID {
        snap_to_grid(total)
    } else {
        (total * 1e4).round_ties_even() / 1e4
    };
    if (round - total).abs() <= total.abs() * 1e-11 + 1e-15 { round } else { total }
}

/// Rounds to the grid of [`GRID_STEPS`], so that errors do not add up: three blows of 10/3 take exactly 10, in whatever
/// order blows fall.
#[inline(always)]
pub fn snap_to_grid(value: f64) -> f64 {
    // Adding 0.0 turns -0.0 into 0.0.
    if value.abs() < GREATEST_ON_GRID {
        (value * GRID_STEPS).round_ties_even() / GRID_STEPS + 0.0
    } else {
        value
    }
}
