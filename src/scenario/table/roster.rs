//! A table whose rows are a side's fighters. It is a swept one, or one that is looked up.

use hitcurve_base::error::{Error, Result};
use hitcurve_base::index::filled;
use hitcurve_rules::fight::Team;

use super::naming::RowNames;
use super::targets::Targets;
use super::{SweptTable, name_of};
use crate::scenario::grid::axis::AxisKind;
use crate::scenario::grid::stat::Stats;
use crate::scenario::party::{DeclaredParties, ROSTER};
use crate::scenario::settings::sections::Sections;
use crate::scenario::settings::sweep::{NamedStep, Setting, Sweep, SweepSteps};
use crate::scenario::source::document::Item;

/// What a roster's rows give their fighters.
pub(crate) struct Roster {
    pub team: Team,
    /// Every row of the table in order, even one that `where` leaves out.
    pub rows: Vec<NamedStep>,
}

/// Gathers the rosters while the sweeps are read.
pub(in crate::scenario) struct RosterReader<'a> {
    parties: Option<&'a mut DeclaredParties>,
    /// The name of each sweep that is a roster.
    swept: Vec<(Team, String)>,
    unswept: Vec<SweptTable>,
    rosters: Vec<Roster>,
}

impl<'a> RosterReader<'a> {
    /// Reads the rosters that are not swept, so that any sweep's headers may name their fighters.
    pub fn open(
        document: &Item,
        parties: Option<&'a mut DeclaredParties>,
        stats: &mut Stats,
    ) -> Result<Self> {
        let mut reader = Self { parties, swept: Vec::new(), unswept: Vec::new(), rosters: Vec::new() };
        let sweeps: Vec<String> =
            document.list("sweep")?.iter().filter_map(|sweep| Some(name_of(sweep).ok()?.0)).collect();
        for team in Team::BOTH {
            if reader.parties.as_ref().is_none_or(|parties| parties.sides[team].roster.is_none()) {
                continue;
            }
            let named = document.require(team.name())?.require(ROSTER)?;
            let name = named.text()?.to_lowercase();
            if reader.swept.iter().any(|(_, other)| *other == name) {
                let error = named
                    .place
                    .error("this sweep is the attackers' roster, so each row would meet only itself");
                return Err(error.help("sweep the table twice, under two `name`s"));
            } else if sweeps.iter().any(|sweep| sweep.to_lowercase() == name) {
                reader.swept.push((team, name));
                continue;
            }
            let table = stats.tables.find(&name).cloned().ok_or_else(|| unknown(named, &sweeps, stats))?;
            let names = match reader.unswept.first().filter(|other| other.names.table.name == table.name) {
                Some(other) => other.names.clone(),
                None => RowNames::add(&table, false, &named.place, stats)?,
            };
            let targets = reader.targets_for(team, stats);
            let mut table = SweptTable::new(&named.place, names, &targets, stats)?;
            table.suspect_rows = filled(None, table.names.labels.len());
            reader.add(team, &mut table, stats)?;
            reader.unswept.push(table);
        }
        Ok(reader)
    }

    /// The side whose roster is the sweep of this `name`.
    pub(super) fn team_of(&self, name: &str) -> Option<Team> {
        self.swept.iter().find(|(_, roster)| *roster == name.to_lowercase()).map(|&(team, _)| team)
    }

    /// Whether a side is known to be several fighters, before any table is read.
    pub(super) fn is_party(&self) -> bool {
        self.parties.as_ref().is_some_and(|parties| parties.is_party)
    }

    pub(super) fn targets_for(&self, team: Team, stats: &Stats) -> Targets {
        Targets::of_roster(
            team,
            self.parties.as_ref().map_or(&[], |parties| &parties.sides[team].shared),
            stats,
        )
    }

    /// Makes the `table`'s rows the `team`'s fighters.
    pub(super) fn add(&mut self, team: Team, table: &mut SweptTable, stats: &mut Stats) -> Result<()> {
        let parties = self.parties.as_mut().expect("only a fight has rosters");
        let rows: Vec<NamedStep> = table.names.labels.keys().map(|row| table.choice(row, stats)).collect();
        parties.enrol(team, &rows, stats)?;
        if self.swept.iter().any(|&(swept, _)| swept == team) {
            parties.sides[team].swept_rows =
                table.take.as_ref().map_or(vec![table.names.row_stat], |take| take.row_stats.clone());
        }
        table.roster_of = Some(team);
        self.rosters.push(Roster { team, rows });
        Ok(())
    }

    /// The rosters. The tables of those that are not swept go after the sweeps' `tables`.
    pub fn finish(self, tables: &mut Vec<SweptTable>) -> Vec<Roster> {
        tables.extend(self.unswept);
        self.rosters
    }
}

fn unknown(named: &Item, sweeps: &[String], stats: &Stats) -> Error {
    let name = named.text().unwrap_or_default();
    let error = named.place.error(format!("there is no table `{name}`"));
    if name.contains('.') {
        let file = toml::Value::from(name);
        return error.help(format!(
            "name the file under `[tables]`, as `fighters = {file}`, and write `roster = \"fighters\"`"
        ));
    }
    let names = stats.tables.names().chain(sweeps.iter().map(String::as_str));
    error.note("a roster is one of `[tables]`, or a sweep's table").suggest(name, names)
}

/// Makes the questions read the sums of a roster's columns under `take`. Until then, a formula reads its fighter's row.
pub(in crate::scenario) fn sum_columns_of_rosters(sections: &Sections, stats: &mut Stats) -> Result<()> {
    let mut rosters = sections.tables.iter().filter(|table| table.roster_of.is_some());
    rosters.try_for_each(|table| {
        table.take.as_ref().map_or(Ok(()), |take| take.sum_columns(&table.names, stats))
    })
}

/// The rows that may fight, of the `team`'s roster, whose table has this `position`. Each also has what its fighter's
/// section sets, which fills an empty cell.
pub(super) fn rows_in_use(sections: &Sections, team: Team, position: usize) -> Vec<NamedStep> {
    let mut rows = sections.roster_rows(team).to_vec();
    for setting in &sections.base {
        let owner = sections.parties.as_ref().and_then(|parties| parties.owners.get(&setting.stat));
        if let Some(&((_, member), stat)) = owner.filter(|((owner, _), _)| *owner == team) {
            rows[usize::from(member)].settings.push(Setting { stat, ..setting.clone() });
        }
    }
    match sections.sweeps.iter().filter(|sweep| sweep.kind == AxisKind::Table).nth(position) {
        Some(Sweep { steps: SweepSteps::Choices(steps), .. }) => {
            steps.iter().filter_map(|step| Some(rows[usize::from(step.row?)].clone())).collect()
        }
        _ => rows,
    }
}

impl SweptTable {
    /// The table's name in lower case, if it is a roster.
    pub(in crate::scenario) fn name_as_roster(&self) -> Option<String> {
        self.roster_of.map(|_| self.names.table.name.to_lowercase())
    }
}
