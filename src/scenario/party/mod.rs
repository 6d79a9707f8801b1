//! Sides of several fighters: who they are, and what stats each has at a point.
//!
//! A fighter's own value of a stat is a stat of its own, `attacker.knight.hp`, so whatever sets a stat can set it.
//! `declare` adds those, `line_up` reads who stands where, `variation` finds the stats that differ from fighter to
//! fighter, and `values` works them out.

mod declare;
mod line_up;
mod mentions;
mod values;
mod variation;

use hitcurve_base::error::{Error, Result};
use hitcurve_base::index::{List, index_types};
use hitcurve_base::source::Place;
use hitcurve_data::value::Type;
use hitcurve_rules::StatId;
use hitcurve_rules::fight::{PerTeam, Team};
use rustc_hash::{FxHashMap, FxHashSet};

use super::grid::Grid;
use super::grid::axis::Assignment;
use super::grid::stat::StatKind;
use super::settings::resolve::assignment;
use super::settings::sections::Sections;
use super::settings::sweep::{NamedStep, Origin, Setting};
use line_up::LineUpSources;
use variation::Variation;

pub(crate) use declare::{DeclaredParties, PartyKey, ROSTER};
pub(crate) use mentions::Mention;

index_types! {
    /// One of those whom a side may field: a section, or a row of its roster.
    MemberId;
}

/// A member of either side.
pub(crate) type Member = (Team, MemberId);

/// One side's stats and members.
#[derive(Clone)]
pub(crate) struct Party {
    pub count: StatId,
    pub target: StatId,
    pub repeat: StatId,
    pub line_up: StatId,
    /// The side's stats of which each fighter has a value of its own.
    pub shared: Vec<StatId>,
    /// Never empty: a side that names no fighter has one member, which goes by the side's name.
    pub members: List<MemberId, MemberStats>,
    /// Whether the members have names of their own.
    pub is_named: bool,
    /// Each member under its name in lower case, and under its letters and digits alone.
    by_name: FxHashMap<String, MemberId>,
    /// The `line_up` of the side's section, and where it stands.
    line_up_written: Option<(String, Place)>,
    /// Where the roster is named.
    pub roster: Option<Place>,
    /// If the roster is swept, the stats that hold the numbers of the rows that fight.
    pub swept_rows: Vec<StatId>,
}

/// A member's name, and the stats that are its own.
#[derive(Clone)]
pub(crate) struct MemberStats {
    pub name: String,
    pub place: Place,
    /// Its own stat for each of the side's [`shared`](Party::shared). In a long roster only those who are named have any.
    pub own: Vec<StatId>,
}

/// A scenario's two sides, where either may be several fighters.
pub(crate) struct Parties {
    pub declared: DeclaredParties,
    /// What each row of a roster gives its member, or why it cannot.
    cells: PerTeam<List<MemberId, Result<Vec<Assignment>>>>,
    /// The stats that `--set` gives a value.
    overridden: FxHashSet<StatId>,
    variation: Variation,
    line_ups: LineUpSources,
    /// For each stat that `start(…)` may read: the stat that holds its sum over a side, or over a member's copies.
    totals: Vec<(StatId, StatId)>,
    /// The stat that holds a hash of all the fighters' stats, which tells one point's fight from another's.
    pub fingerprint: StatId,
    /// Whether the side may be more than one fighter.
    pub is_counted: PerTeam<bool>,
}

impl Party {
    /// The member's own stat for one that the side shares.
    pub fn own(&self, member: MemberId, shared: StatId) -> Option<StatId> {
        self.members[member].own.get(self.shared.binary_search(&shared).ok()?).copied()
    }
}

impl Parties {
    /// The parties of these `sections`, whose `grid` gains the stats that are worked out of them. `None` for a duel.
    pub(super) fn of(sections: &Sections, grid: &mut Grid) -> Result<Option<Self>> {
        let Some(declared) = sections.parties.as_ref().filter(|_| sections.is_party()) else {
            return Ok(None);
        };
        let typed = |row: &NamedStep| {
            let of_cell =
                |cell: &Setting| cell.refusal.clone().map_or_else(|| assignment(&grid.stats, cell), Err);
            row.settings.iter().map(of_cell).collect()
        };
        let cells = PerTeam::each(|team| sections.roster_rows(team).iter().map(typed).collect());
        let moved: FxHashSet<StatId> = sections.stats_moved().chain(grid.nudged.iter().copied()).collect();
        let is_counted = PerTeam::each(|team| {
            let party = &declared.sides[team];
            party.is_named
                || [party.count, party.line_up]
                    .iter()
                    .any(|key| moved.contains(key) || declared.named_keys.contains(key))
        });
        let mut totals = Vec::new();
        for &stat in &declared.mentioned {
            let (name, ty) = (format!("sum of {}", grid.stats[stat].name), grid.stats[stat].ty.clone());
            if ty.is_number() {
                totals.push((stat, grid.stats.push(&name, ty, StatKind::Unread)));
            }
        }
        let overridden = sections.base.iter().filter(|setting| setting.origin == Origin::Override);
        Ok(Some(Self {
            variation: Variation::of(declared, sections, grid)?,
            line_ups: LineUpSources::of(declared, sections, grid)?,
            overridden: overridden.map(|setting| setting.stat).collect(),
            fingerprint: grid.stats.push("hash of the fighters", Type::Int, StatKind::Unread),
            declared: declared.clone(),
            cells,
            totals,
            is_counted,
        }))
    }

    /// A warning for each fighter that is varied, though no line-up has it.
    pub(super) fn absent_warnings(&self, sections: &Sections, grid: &Grid) -> Vec<Error> {
        let is_listed = |team: Team| {
            let line_up = self.side(team).line_up;
            grid.given(line_up).is_some() || sections.sweeps.iter().any(|sweep| sweep.always_sets(line_up))
        };
        let overridden = sections
            .base
            .iter()
            .filter(|setting| setting.origin == Origin::Override)
            .map(|setting| (setting.stat, &setting.place));
        let varied = sections
            .sweeps
            .iter()
            .flat_map(|sweep| sweep.stats_moved().map(move |stat| (stat, &sweep.place)));
        let mut seen = FxHashSet::default();
        let warning = |(stat, place): (StatId, &Place)| {
            let &((team, member), _) =
                self.declared.owners.get(&stat).filter(|(owner, _)| seen.insert(*owner))?;
            let name = &self.side(team).members[member].name;
            let warning =
                place.error(format!("`{}` changes nothing: no line-up has `{name}`", grid.stats[stat].name));
            (is_listed(team) && !self.line_ups.may_list(team, name))
                .then(|| warning.help(format!("add it to the {}s' `line_up`", team.name())))
        };
        overridden.chain(varied).filter_map(warning).collect()
    }

    /// A warning for each setting of a side's section that every row of its roster replaces.
    pub(super) fn replaced_warnings(&self, sections: &Sections, grid: &Grid) -> Vec<Error> {
        let warning = |setting: &Setting| {
            let (team, None, stat) = self.declared.summand(setting.stat)? else { return None };
            let sets_it = |row: &Vec<Assignment>| row.iter().any(|cell| cell.stat == stat);
            let rows = &self.cells[team];
            (!rows.is_empty() && rows.iter().flatten().all(sets_it)).then(|| {
                let name = &grid.stats[stat].name;
                let warning = format!("`{name}` changes nothing: every row of the roster has its own");
                let remedy = "set it in a build or with `--set`, or by a formula that reads the column";
                setting.place.error(warning).help(remedy)
            })
        };
        sections.base.iter().filter(|setting| setting.origin == Origin::File).filter_map(warning).collect()
    }

    pub fn side(&self, team: Team) -> &Party {
        &self.declared.sides[team]
    }

    /// Whether the defenders come in waves at some point.
    pub fn has_waves(&self) -> bool {
        self.line_ups.has_waves
    }

    /// The stat that holds the sum of `stat` as a fight begins, if it is a side's or a member's number.
    pub fn total_of(&self, stat: StatId) -> Option<StatId> {
        self.totals.iter().find(|(summed, _)| *summed == stat).map(|&(_, total)| total)
    }

    /// The own stats of the fighters in sections who are given no value of their side's `stat`. A roster has none such,
    /// since it refuses an empty cell.
    pub fn left_unset(&self, stat: StatId, grid: &Grid) -> Vec<StatId> {
        let Some((team, None, _)) = self.declared.summand(stat) else { return Vec::new() };
        let setters = grid.setters();
        let is_set = |stat: StatId| grid.usual(stat).is_some() || !setters[stat].is_empty();
        if is_set(stat) || self.stats_of_cells().contains(&stat) {
            return Vec::new();
        }
        let party = self.side(team);
        party
            .members
            .keys()
            .filter_map(|member| party.own(member, stat))
            .filter(|&own| !is_set(own))
            .collect()
    }

    /// The stats that a roster's cells set.
    pub fn stats_of_cells(&self) -> &[StatId] {
        &self.variation.of_cells
    }

    /// The stats whose values come of who fights, whatever else sets them.
    pub fn worked_out(&self) -> impl Iterator<Item = StatId> {
        let varying = self.variation.varying.0.iter().flatten().copied();
        let totals = self.totals.iter().map(|&(_, total)| total);
        varying.chain(self.declared.owners.keys().copied()).chain(totals).chain([self.fingerprint])
    }

    /// Pairs of a stat and another that its value may depend on, though no formula says so.
    pub fn dependencies(&self) -> Vec<(StatId, StatId)> {
        let mut pairs = Vec::new();
        for team in Team::BOTH {
            let party = self.side(team);
            let choosers = || party.swept_rows.iter().copied().chain([party.line_up]);
            for &stat in self.variation.varying[team].iter().chain([&party.count]) {
                pairs.extend(choosers().map(|chooser| (stat, chooser)));
            }
            let fighters = party.shared.iter().chain(&self.variation.varying[team]);
            pairs.extend(fighters.map(|&stat| (self.fingerprint, stat)));
        }
        for (&own, &(_, shared)) in &self.declared.owners {
            pairs.extend([(own, shared), (shared, own)]);
        }
        for &(stat, total) in &self.totals {
            let count = self.declared.summand(stat).map(|(team, ..)| self.side(team).count);
            pairs.extend(count.into_iter().chain([stat]).map(|read| (total, read)));
        }
        pairs
    }
}
