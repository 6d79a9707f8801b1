//! Finds the stats that differ from fighter to fighter, and refuses a formula that does not say whose it means.

use std::collections::BTreeSet;

use hitcurve_base::error::{Error, Result};
use hitcurve_base::index::{List, filled};
use hitcurve_base::source::Place;
use hitcurve_data::sheet::as_name;
use hitcurve_rules::StatId;
use hitcurve_rules::fight::{PerTeam, Team};

use super::{DeclaredParties, Parties};
use crate::scenario::grid::Grid;
use crate::scenario::grid::axis::{Assignment, Given};
use crate::scenario::grid::stat::{StatKind, Stats};
use crate::scenario::settings::sections::Sections;

/// Whose fighters a stat's value depends on.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Sway {
    pub teams: PerTeam<bool>,
    /// It depends on the row of a roster that both sides have, and so on whoever reads it.
    pub either: bool,
}

impl Sway {
    fn of(team: Team) -> Self {
        Self { teams: PerTeam::each(|other| other == team), either: false }
    }

    fn with(self, other: Self) -> Self {
        Self {
            teams: PerTeam::each(|team| self.teams[team] || other.teams[team]),
            either: self.either || other.either,
        }
    }

    pub fn reaches(self, team: Team) -> bool {
        self.either || self.teams[team]
    }
}

/// Which stats differ, and on which side.
pub(super) struct Variation {
    sways: List<StatId, Sway>,
    /// The stats that must be worked out for each of a side's members.
    pub varying: PerTeam<Vec<StatId>>,
    /// The stats that a roster's cells set.
    pub of_cells: Vec<StatId>,
    /// Whether the side has one kind of fighter at any point, so that it is clear whose value a stat has.
    has_one_kind: PerTeam<bool>,
}

impl Variation {
    pub fn of(parties: &DeclaredParties, sections: &Sections, grid: &Grid) -> Result<Self> {
        let mut sways: List<StatId, Sway> = filled(Sway::default(), grid.stats.len());
        let mut of_cells = BTreeSet::new();
        for team in Team::BOTH {
            let own: BTreeSet<StatId> = sections
                .roster_rows(team)
                .iter()
                .flat_map(|row| &row.settings)
                .map(|cell| cell.stat)
                .collect();
            for &stat in &own {
                sways[stat] = if of_cells.contains(&stat) {
                    Sway { either: true, ..Sway::default() }
                } else {
                    Sway::of(team)
                };
            }
            of_cells.extend(own);
            sways[parties.sides[team].count] = Sway::of(team);
        }
        for own in sections.stats_moved().chain(grid.nudged.iter().copied()) {
            if let Some(&((team, _), shared)) = parties.owners.get(&own) {
                sways[shared] = Sway::of(team);
            }
        }
        let reads = grid.reads();
        for &stat in grid.stats_with_formulas() {
            let read = reads[stat].iter().fold(Sway::default(), |all, &read| all.with(sways[read]));
            sways[stat] = match parties.summand(stat) {
                Some((team, None, _)) if read.reaches(team) => Sway::of(team),
                None if grid.stats[stat].kind == StatKind::Var => read,
                _ => sways[stat],
            };
        }
        let variation = Self {
            varying: PerTeam::each(|team| sways.keys().filter(|&stat| sways[stat].reaches(team)).collect()),
            has_one_kind: PerTeam::each(|team| {
                let party = &parties.sides[team];
                party.members.len() == 1 || party.swept_rows.len() == 1
            }),
            of_cells: of_cells.into_iter().collect(),
            sways,
        };
        for Assignment { stat, given } in grid.assignments() {
            if let (Given::Formula(formula), false) = (given, grid.stats[*stat].kind == StatKind::Var) {
                let reader = parties.summand(*stat).map(|(team, ..)| team);
                variation.reject_unclear(
                    parties,
                    formula.expr.stats(),
                    reader,
                    &formula.place,
                    &grid.stats,
                )?;
            }
        }
        Ok(variation)
    }

    pub fn sway(&self, stat: StatId) -> Sway {
        self.sways.get(stat).copied().unwrap_or_default()
    }

    /// The side among whose fighters `stat` differs, if that is not the side of its `reader`.
    fn unclear_side(&self, stat: StatId, reader: Option<Team>) -> Option<Team> {
        let Sway { teams, either } = self.sway(stat);
        let is_unclear = |&team: &Team| {
            (either && reader.is_none()) || (teams[team] && reader != Some(team) && !self.has_one_kind[team])
        };
        Team::BOTH.into_iter().find(is_unclear)
    }

    fn reject_unclear(
        &self,
        parties: &DeclaredParties,
        read: impl IntoIterator<Item = StatId>,
        reader: Option<Team>,
        place: &Place,
        stats: &Stats,
    ) -> Result<()> {
        let mut unclear = read.into_iter().filter_map(|stat| Some((stat, self.unclear_side(stat, reader)?)));
        unclear.next().map_or(Ok(()), |(stat, team)| Err(whose(parties, stat, team, place, stats)))
    }
}

impl Parties {
    /// Whether the `team`'s fighters may have different values of `stat`.
    pub fn differs_among(&self, team: Team, stat: StatId) -> bool {
        self.variation.sway(stat).reaches(team) && !self.variation.has_one_kind[team]
    }

    /// Refuses those of the stats that are `read` at `place` which differ among others than the `reader`'s own side.
    pub fn reject_unclear(
        &self,
        read: impl IntoIterator<Item = StatId>,
        reader: Option<Team>,
        place: &Place,
        stats: &Stats,
    ) -> Result<()> {
        self.variation.reject_unclear(&self.declared, read, reader, place, stats)
    }
}

/// The error for a `stat` that is read as if all of the `team` had one value of it.
fn whose(parties: &DeclaredParties, stat: StatId, team: Team, place: &Place, stats: &Stats) -> Error {
    let (name, side) = (&stats[stat].name, team.name());
    let what = match stats[stat].kind {
        StatKind::Unread => "a roster's column".into(),
        _ => format!("`{name}`"),
    };
    let error =
        place.find(name).error(format!("{what} differs from fighter to fighter, so say whose this is"));
    let member = as_name(&parties.sides[team].members.raw[0].name);
    match parties.summand(stat) {
        Some(_) => error.help(format!("name one, as in `{side}.{member}.{}`", stats[stat].key())),
        None => error.help(format!(
            "read it under `[{side}]`, or read one fighter's stat, as in `{side}.{member}.count`"
        )),
    }
}
