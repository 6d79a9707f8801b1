//! A whole fight at one point: the programs of each kind of fighter, and what the loop around them needs. A duel is two
//! sides of one fighter each.
//!
//! No program loops. Sampler and solver each play a wave by themselves, in this way:
//!
//! 1. If all of a side are [down](Down), the wave ends.
//! 2. Of those who stand and have strikes left, the ones whose times [tie](Fight::ties) with the earliest are due. If
//!    there are none, or that time [reaches](Fight::is_past_limit) the limit, the fight ends undecided.
//! 3. One of them takes its [`Turn`]: the one with the highest initiative, then by [`TieBreak`], then by line-up.
//! 4. Each [`Attack`]'s yields are stored in the slots that it `changes`, the fighter's own first. Then its damage is
//!    [taken off](wounded) the target.
//! 5. Who is down is judged, the slots' [bounds](Slot::bounds) are checked, and step 1 follows.
//! 6. Only if the fight goes on, and it has strikes left, does the fighter's time [move on](time_after) by its [`Delay`].
//!    The turns of a fighter who is down pass, and count among its strikes.
//!
//! Attackers who beat a wave [rest](Turn::rest), and meet the next. Its times count from the last attack.
//!
//! For [`FightValue::Elapsed`], which only a duel has, the attacker's delay is also read after its last attack. Each slot is then
//! [held](Slot::held) to what it can be in a fight that goes on, and a delay that fails counts as 0.

mod build;
mod cast;
mod domain;
mod fixpoint;
mod kind;
mod measures;
mod policy;
mod slots;
mod terms;
mod turns;

use hitcurve_base::error::Error;
use hitcurve_base::index::List;
use hitcurve_base::source::Place;
use hitcurve_data::value::Value;
use hitcurve_rules::range::Range;
use hitcurve_rules::tree::Variable;
use hitcurve_rules::{EndingId, OutputId, Reach, Rules, StatId};

use super::Program;

pub use cast::{Cast, KindStats};
pub(super) use domain::Domain;
pub use hitcurve_rules::fight::{FightOutcome, FightValue, FighterId, KindId, PerTeam, Role, SlotId, Team};
pub use kind::{ActionUse, Attack, Count, Delay, Down, Kind, Move, Offer, Record, Records, Score, Turn};
pub use measures::{Measure, NEVER_DOWN, Summand};
pub use policy::{Feature, Goal, Objective, Pick, Policy, PolicyTable, imprint};
pub use terms::{DEFAULT_STRIKES, HitPoints, MeasureRequest, PartyTerms, SummedStat, Term, Terms};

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
    pub kinds: List<KindId, Kind<'r>>,
    /// Each fighter's kind: the attackers in their line-up, and then each wave's defenders.
    pub fighters: List<FighterId, KindId>,
    pub attackers: Vec<FighterId>,
    pub waves: Vec<Vec<FighterId>>,
    /// Whether targets are picked. If not it is a duel, whose kinds and fighters are each in the order of the teams.
    pub is_party: bool,
    pub rules: &'r Rules,
    /// The endings that the attackers' programs have, in order.
    pub endings: Vec<EndingId>,
    /// For each value of a party that is measured and is a sum: what each who stands adds to it.
    sums: Vec<(FightValue, List<KindId, Option<Summand>>)>,
    /// The output that is taken off a target's hit points, where it has any.
    pub damage: Option<OutputId>,
    pub first: TieBreak,
    /// No attack starts at this time or later. It may be infinite.
    pub limit: f64,
    /// The input that is set to the time.
    pub clock: Option<StatId>,
    pub goal: &'r Goal,
    /// What those who play best do. The solver must find it before the fight is sampled.
    pub policy: Policy,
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

/// A value that lasts from one attack to the next: some `state`, or hit points. Each fighter has its own of each of its
/// team's.
pub struct Slot<'r> {
    /// `None` for `context` state, which all share.
    pub owner: Option<Team>,
    /// The other team's slot for the same thing.
    pub mirror: Option<SlotId>,
    /// As the scenario would name it, such as `defender.hp`.
    pub name: String,
    /// The scenario's stat, if it is one.
    pub stat: Option<StatId>,
    /// The value as the fight begins; in a party, for one of the [kinds](Kind::firsts).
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

/// Which side goes first when both have fighters due.
#[derive(Clone, Copy, PartialEq)]
pub enum TieBreak {
    Always(Team),
    /// A coin says who, tossed once a fight.
    Random,
    /// Each side plays those who are due, once each, on its own copy of the slots from before. The copies are then
    /// [merged](Slot::merged), and who is down is judged. Of their times, the latest is the fight's last.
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
    /// A figure of the fight, once it has ended. A rest may load `Cleared`.
    Ended(FightValue),
    /// A stat in which the candidates differ, from the target's [`Kind::as_target`].
    Target(StatId),
    /// The target's [`Kind::heals_to`].
    Ceiling,
    /// Whether the target is the fighter whose turn it is.
    IsSelf,
    /// One of a [`Move`]'s `counts`, or of its `once`.
    Variable(Variable),
}

/// How many outputs an attack yields. With actions each comes a second time, as 0 in a turn that gives no `result`, and
/// then come the hit points that it has restored.
pub fn outputs_yielded(rules: &Rules) -> usize {
    if rules.actions.is_empty() { rules.outputs.len() } else { 2 * rules.outputs.len() + 1 }
}

impl<'r> Fight<'r> {
    /// One side of a duel.
    #[inline]
    pub fn duellist(&self, team: Team) -> &Kind<'r> {
        &self.kinds.raw[team.position()]
    }

    #[inline]
    pub fn kind_of(&self, fighter: FighterId) -> &Kind<'r> {
        &self.kinds[self.fighters[fighter]]
    }

    /// A fighter's name, with its number if there are several of its kind.
    pub fn name_of(&self, fighter: FighterId) -> String {
        let copies = || self.fighters.keys().filter(|&other| self.fighters[other] == self.fighters[fighter]);
        let name = &self.kind_of(fighter).name;
        match copies().position(|other| other == fighter) {
            Some(position) if copies().count() > 1 => format!("{name} {}", position + 1),
            _ => name.clone(),
        }
    }

    /// The `team`'s fighters in one wave, in their line-up.
    #[inline]
    pub fn side(&self, team: Team, wave: usize) -> &[FighterId] {
        if team == Team::Attacker { &self.attackers } else { &self.waves[wave] }
    }

    /// The slot in which a fighter of the `team` keeps what `slot` stands for.
    #[inline]
    pub fn slot_for(&self, team: Team, slot: SlotId) -> SlotId {
        let Slot { owner, mirror, .. } = self.slots[slot];
        mirror.filter(|_| owner != Some(team)).unwrap_or(slot)
    }

    /// The ending of an opening or a setup after which the turn goes on.
    pub fn goes_on(&self) -> Option<EndingId> {
        self.rules.tactics.as_ref().map(|tactics| tactics.goes_on)
    }

    /// The position among an attack's yields of the hit points that it has restored, if the rules have actions.
    pub fn healed(&self) -> Option<usize> {
        (!self.rules.actions.is_empty()).then(|| outputs_yielded(self.rules) - 1)
    }

    /// Whether the `kind`'s turn is one attack, which chooses its own action.
    #[inline]
    pub fn has_whole_turns(&self, kind: &Kind<'_>) -> bool {
        !self.is_party && !kind.plays_best()
    }

    /// Whether any who fights plays best.
    pub fn has_best_play(&self) -> bool {
        self.kinds.iter().any(Kind::plays_best)
    }

    /// Whether a turn, a `down` or an initiative reads the time.
    pub fn reads_clock(&self) -> bool {
        self.kinds.iter().any(|kind| {
            let down = if let Down::When(program) = &kind.down { Some(program) } else { None };
            let delay = if let Delay::Varying(program) = &kind.every { Some(program) } else { None };
            let mut programs = kind.turn.programs().chain(down).chain(delay).chain(&kind.initiative);
            programs.any(|program| program.loads().any(|(_, load)| load == Load::Clock))
        })
    }

    /// Whether a fighter who is down may stand again.
    pub fn may_revive(&self) -> bool {
        self.kinds.iter().flat_map(|kind| &kind.turn.moves).any(|one| one.reach == Reach::Fallen)
    }

    /// Each program of the `team`'s that may change a slot.
    pub fn attacks_of(&self, team: Team) -> impl Iterator<Item = &Program<'r>> {
        let kinds = self.kinds.iter().filter(move |kind| kind.team == team);
        kinds.flat_map(|kind| kind.turn.attacks().map(|(attack, _)| &attack.program))
    }

    /// Bounds on one of the yields of any of the attackers' attacks; `None` if they make none.
    pub fn output_range(&self, output: OutputId) -> Option<Range> {
        self.attacks_of(Team::Attacker).map(|attack| attack.yields[usize::from(output)]).reduce(Range::union)
    }

    /// Whether the attackers' attacks that give a `result` may be more or fewer than their strikes.
    pub fn counts_results(&self) -> bool {
        self.is_party || self.endings.iter().any(|&ending| self.rules.endings[ending].outcome.is_none())
    }

    /// Whether the fight may end in `outcome`. It is false only where the terms rule that out.
    pub fn may_end_in(&self, outcome: FightOutcome) -> bool {
        if self.is_party {
            return true;
        }
        let may_fall = |team: Team| match self.duellist(team).down {
            Down::Never => false,
            Down::AtMost(slot, most) => self.slots[slot].reach.low.order(most).is_le(),
            Down::When(_) => true,
        };
        let falls_only_to_a_blow = |team: Team| match self.duellist(team).down {
            Down::AtMost(slot, most) => {
                let mut attacks = self.duellist(team).turn.attacks();
                self.slots[slot].first.order(most).is_gt()
                    && !attacks.any(|(attack, _)| attack.changes.contains(&slot))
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
        let mut attacks = Team::BOTH.into_iter().flat_map(|team| self.attacks_of(team));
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

impl Slot<'_> {
    /// A fighter's slot's name without the team's.
    pub fn key(&self) -> &str {
        Team::of_stat(&self.name).map_or("hp", |(_, key)| key)
    }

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
