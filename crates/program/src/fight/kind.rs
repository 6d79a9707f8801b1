//! What a kind of fighter does with its turn, when it acts, and when it is down.

use hitcurve_base::index::{List, Slice};
use hitcurve_data::value::Value;
use hitcurve_rules::tactics::TargetRule;
use hitcurve_rules::tree::Variable;
use hitcurve_rules::{ActionId, Reach, StatId};

use super::{Domain, KindId, SlotId, Team};
use crate::Program;

/// Fighters of one side who have the same stats, and so the same programs.
pub struct Kind<'r> {
    pub team: Team,
    pub name: String,
    /// The value of each of its own team's slots as the fight begins.
    pub firsts: List<SlotId, Value>,
    /// The stats as the rules see them when it is the `defender`, for [`Load::Target`](super::Load::Target).
    pub as_target: List<StatId, Value>,
    /// The slot of its hit points, which is a float if they or the damage are.
    pub hp: Option<SlotId>,
    /// The most that its own side heals it to.
    pub heals_to: Value,
    pub down: Down<'r>,
    /// The time of its first turn in a wave; never negative.
    pub start: f64,
    pub every: Delay<'r>,
    /// The most turns that it takes in a wave.
    pub strikes: u64,
    /// Whether the scenario sets that. If not, the best play does not count its turns.
    pub has_own_strikes: bool,
    pub turn: Turn<'r>,
    /// Yields a number, and may roll.
    pub initiative: Option<Program<'r>>,
}

/// The programs of a kind's turn, and of its rest. All are empty if it has no strikes.
#[derive(Default)]
pub struct Turn<'r> {
    /// Runs first, with no target. The turn goes on only if it ends in [`Fight::goes_on`](super::Fight::goes_on).
    pub opening: Option<Attack<'r>>,
    /// Yields how many moves it makes, and may roll; `None` for one.
    pub repeat: Option<Program<'r>>,
    /// The first that finds a target is made. In a duel there is one, which has the whole turn, unless it plays best.
    pub moves: Vec<Move<'r>>,
    /// If it plays best, one for each of `moves`, the last of which is the wait. Otherwise it is empty.
    pub offers: Vec<Offer>,
    /// Between waves, the new value of each of these slots. All read the values from before.
    pub rest: Vec<(SlotId, Program<'r>)>,
}

/// An entry of a `play`.
pub struct Move<'r> {
    pub reach: Reach,
    /// What its `test` and `score` load.
    pub counts: Vec<Count<'r>>,
    /// Yields a truth, and may roll; `None` if it always holds.
    pub test: Option<Program<'r>>,
    /// Whether the test is run for each candidate, and not once for all.
    pub reads_target: bool,
    pub rule: TargetRule,
    pub score: Option<Score<'r>>,
    /// For an area: pays the cost, and yields each of `once` after its outputs. It has no target.
    pub setup: Option<Attack<'r>>,
    pub once: Vec<Variable>,
    /// What it does to a target. For an area it runs for each, as long as the fighter stands.
    pub attack: Attack<'r>,
}

/// A move that the best play may choose.
#[derive(Clone, Copy)]
pub struct Offer {
    pub action: ActionId,
    /// Whether it matters which candidate is its target.
    pub picks_target: bool,
}

/// How many foes or allies stand, and pass a test.
pub struct Count<'r> {
    pub variable: Variable,
    pub is_of_foes: bool,
    /// Yields a truth of the target, and does not roll; `None` if it always holds.
    pub test: Option<Program<'r>>,
}

/// The number by which a target is picked.
pub enum Score<'r> {
    HitPoints,
    /// Yields a number of the target, and does not roll.
    Formula(Program<'r>),
}

/// A program that may change slots. It yields the rules' [outputs](super::outputs_yielded), and last a value for each
/// of `changes`.
///
/// The slots of the fighter's own team are its own. Those of the other team are its target's, even if that is an ally.
pub struct Attack<'r> {
    pub program: Program<'r>,
    /// The slots that it may assign.
    pub changes: Vec<SlotId>,
    /// The values that each of `changes` may then have.
    pub(crate) domains: Vec<Domain>,
}

/// When a fighter is out of the fight.
pub enum Down<'r> {
    Never,
    /// Down once the slot holds this value or less.
    AtMost(SlotId, Value),
    /// Down once this program yields true. It does not roll, and may load slots and the clock.
    When(Program<'r>),
}

/// The time from one of a fighter's turns to its next.
pub enum Delay<'r> {
    /// A constant delay, never negative.
    Fixed(f64),
    /// A program that yields the delay as a float, and fails on a negative one. It does not roll. It may load the
    /// slots as the turn left them, the clock, and the outputs, outcome and action of the turn's last attack.
    Varying(Program<'r>),
}

impl<'r> Kind<'r> {
    #[inline]
    pub fn plays_best(&self) -> bool {
        !self.turn.offers.is_empty()
    }

    /// A duellist's whole turn, or `None` with no strikes.
    #[inline]
    pub fn attack(&self) -> Option<&Program<'r>> {
        self.turn.moves.first().map(|only| &only.attack.program)
    }

    /// The slots that a duellist's turn may assign.
    #[inline]
    pub fn changes(&self) -> &[SlotId] {
        self.turn.moves.first().map_or(&[], |only| &only.attack.changes)
    }
}

impl<'r> Turn<'r> {
    /// Each program that may change a slot, with whom it is on.
    pub fn attacks(&self) -> impl Iterator<Item = (&Attack<'r>, Reach)> {
        let setups = self.opening.iter().chain(self.moves.iter().flat_map(|one| &one.setup));
        setups
            .map(|attack| (attack, Reach::Nobody))
            .chain(self.moves.iter().map(|one| (&one.attack, one.reach)))
    }

    /// Every program of the turn.
    pub fn programs(&self) -> impl Iterator<Item = &Program<'r>> {
        let of_moves = self.moves.iter().flat_map(|one| {
            let score = if let Some(Score::Formula(score)) = &one.score { Some(score) } else { None };
            one.counts.iter().flat_map(|count| &count.test).chain(&one.test).chain(score)
        });
        let rest = self.rest.iter().map(|(_, program)| program);
        self.attacks().map(|(attack, _)| &attack.program).chain(of_moves).chain(&self.repeat).chain(rest)
    }
}

/// How often one action was taken, and the damage that it dealt.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ActionUse {
    pub uses: f64,
    pub damage: f64,
}

/// What the fighters of one kind did, and what became of them. A duel has only the `actions`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    /// How many ended standing.
    pub standing: f64,
    /// The hit points of those.
    pub hp_left: f64,
    pub damage_dealt: f64,
    pub damage_taken: f64,
    /// The hit points that they restored.
    pub healing: f64,
    /// Empty if the rules have no actions.
    pub actions: List<ActionId, ActionUse>,
}

impl Record {
    /// Adds `weight` times the use of each action.
    pub fn add_actions(&mut self, actions: &Slice<ActionId, ActionUse>, weight: f64) {
        self.actions.resize(self.actions.len().max(actions.len()), ActionUse::default());
        for (sum, more) in self.actions.iter_mut().zip(actions) {
            sum.uses += more.uses * weight;
            sum.damage += more.damage * weight;
        }
    }
}

/// A [`Record`] for each kind, summed over fights or for the mean fight. Those at the end may be left out while empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Records(pub List<KindId, Record>);

impl Records {
    pub fn of(&mut self, kind: KindId) -> &mut Record {
        if self.0.get(kind).is_none() {
            self.0.resize(usize::from(kind) + 1, Record::default());
        }
        &mut self.0[kind]
    }

    /// Adds `weight` times the `other`.
    pub fn add(&mut self, other: &Self, weight: f64) {
        for (kind, more) in other.0.iter_enumerated() {
            let sum = self.of(kind);
            sum.standing += more.standing * weight;
            sum.hp_left += more.hp_left * weight;
            sum.damage_dealt += more.damage_dealt * weight;
            sum.damage_taken += more.damage_taken * weight;
            sum.healing += more.healing * weight;
            sum.add_actions(&more.actions, weight);
        }
    }

    pub fn scaled(&self, factor: f64) -> Self {
        let mut scaled = Self::default();
        scaled.add(self, factor);
        scaled
    }
}
