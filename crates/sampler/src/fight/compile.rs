//! What is settled before any fight is played: a routine for each program, and the `layout` of the columns.

use hitcurve_base::error::Result;
use hitcurve_base::index::List;
use hitcurve_program::Program;
use hitcurve_program::fight::{
    Delay, Down, Fight, FightValue, FighterId, Kind, KindId, Load, Measure, Move, Score, SlotId,
};

use super::layout::FightLayout;
use super::routine::Routine;
use crate::lanes::{Register, Width};

/// A guess at a fighter's attacks in a fight, to weigh work that is done ahead of them.
const USUAL_STRIKES: u64 = 8;

/// A fight's routines and columns, which all of its chunks share.
pub(super) struct CompiledFight<'a> {
    pub fight: &'a Fight<'a>,
    pub kinds: List<KindId, CompiledKind<'a>>,
    /// The routine of each measure that is a formula.
    pub formulas: Vec<Option<Routine<'a>>>,
    pub layout: FightLayout,
    /// Whether any attack may fell any fighter, since a `down` reads more than that fighter's own slots.
    pub judges_all: bool,
    pub may_revive: bool,
    /// Whether only its hit points fell a fighter.
    pub falls_by_hit_points: bool,
    /// Whether a program or a measure reads the time.
    pub reads_time: bool,
    /// The width that holds any kind's initiative, and a value below all of them.
    pub initiative_width: Width,
    /// For each fighter: the last of those that follow it in its line-up and are of its kind, or itself.
    pub last_alike: List<FighterId, FighterId>,
}

/// The routines of a [`Kind`]'s programs.
pub(super) struct CompiledKind<'a> {
    pub opening: Option<Routine<'a>>,
    pub repeat: Option<Routine<'a>>,
    pub moves: Vec<CompiledMove<'a>>,
    pub rest: Vec<Routine<'a>>,
    /// That of a [`Down::When`].
    pub down: Option<Routine<'a>>,
    /// That of a [`Delay::Varying`].
    pub delay: Option<Routine<'a>>,
    pub initiative: Option<Routine<'a>>,
}

/// The routines of a [`Move`]'s programs.
pub(super) struct CompiledMove<'a> {
    pub source: &'a Move<'a>,
    pub counts: Vec<Option<Routine<'a>>>,
    pub test: Option<Routine<'a>>,
    pub score: Option<Routine<'a>>,
    pub setup: Option<Routine<'a>>,
    pub attack: Routine<'a>,
}

impl<'a> CompiledFight<'a> {
    pub fn new(fight: &'a Fight<'a>, most_fights: u64) -> Result<Self> {
        let of_kind = |kind| CompiledKind::new(kind, most_fights.saturating_mul(USUAL_STRIKES));
        let kinds: List<KindId, CompiledKind<'a>> = fight.kinds.iter().map(of_kind).collect::<Result<_>>()?;
        let formulas = fight.measures.iter().map(|(measure, _)| match measure {
            Measure::Formula(program) => Routine::new(program, most_fights).map(Some),
            Measure::Value(_) | Measure::DownAt(_) => Ok(None),
        });
        let is_shared = |load: Load| load.slot().is_none_or(|slot| fight.slots[slot].owner.is_none());
        let mut downs = kinds.iter().flat_map(|kind| &kind.down);
        let reads_clock = kinds
            .iter()
            .flat_map(CompiledKind::routines)
            .any(|routine| routine.loads().any(|load| load == Load::Clock));
        let is_small = kinds
            .iter()
            .flat_map(|kind| &kind.initiative)
            .all(|routine| routine.result().width == Width::I16);
        let lines = [&fight.attackers].into_iter().chain(&fight.waves);
        let runs = lines.flat_map(|line| line.chunk_by(|&a, &b| fight.fighters[a] == fight.fighters[b]));
        Ok(Self {
            fight,
            falls_by_hit_points: kinds.iter().all(|kind| kind.down.is_none()),
            reads_time: reads_clock
                || fight.measured().any(|value| matches!(value, FightValue::Duration | FightValue::Elapsed)),
            initiative_width: if is_small { Width::I16 } else { Width::F64 },
            last_alike: runs.flat_map(|run| std::iter::repeat_n(run[run.len() - 1], run.len())).collect(),
            judges_all: downs.any(|down| !fight.is_party || down.loads().any(is_shared)),
            may_revive: fight.may_revive(),
            layout: FightLayout::new(fight, &kinds),
            kinds,
            formulas: formulas.collect::<Result<_>>()?,
        })
    }
}

impl CompiledFight<'_> {
    /// The one column of a slot that a duel has, or that all share.
    pub fn column_in_duel(&self, slot: SlotId) -> Register {
        match self.fight.slots[slot].owner {
            Some(team) => self.layout.column(team.position().into(), slot),
            None => self.layout.shared[slot].expect("a slot that is used has a column"),
        }
    }
}

impl<'a> CompiledKind<'a> {
    /// Compiles programs that will each be run for about `runs` lanes.
    fn new(kind: &'a Kind<'a>, runs: u64) -> Result<Self> {
        let routine =
            |program: Option<&'a Program<'a>>| program.map(|program| Routine::new(program, runs)).transpose();
        let of_move = |source: &'a Move<'a>| {
            Ok(CompiledMove {
                source,
                counts: source
                    .counts
                    .iter()
                    .map(|count| routine(count.test.as_ref()))
                    .collect::<Result<_>>()?,
                test: routine(source.test.as_ref())?,
                score: routine(if let Some(Score::Formula(score)) = &source.score {
                    Some(score)
                } else {
                    None
                })?,
                setup: routine(source.setup.as_ref().map(|setup| &setup.program))?,
                attack: Routine::new(&source.attack.program, runs)?,
            })
        };
        Ok(Self {
            opening: routine(kind.turn.opening.as_ref().map(|opening| &opening.program))?,
            repeat: routine(kind.turn.repeat.as_ref())?,
            moves: kind.turn.moves.iter().map(of_move).collect::<Result<_>>()?,
            rest: kind
                .turn
                .rest
                .iter()
                .map(|(_, program)| Routine::new(program, runs))
                .collect::<Result<_>>()?,
            down: routine(if let Down::When(program) = &kind.down { Some(program) } else { None })?,
            delay: routine(if let Delay::Varying(program) = &kind.every { Some(program) } else { None })?,
            initiative: routine(kind.initiative.as_ref())?,
        })
    }

    pub fn routines(&self) -> impl Iterator<Item = &Routine<'a>> {
        let of_moves =
            self.moves.iter().flat_map(|CompiledMove { counts, test, score, setup, attack, .. }| {
                counts.iter().chain([test, score, setup]).flatten().chain([attack])
            });
        let own = [&self.opening, &self.repeat, &self.down, &self.delay, &self.initiative];
        own.into_iter().flatten().chain(of_moves).chain(&self.rest)
    }
}
