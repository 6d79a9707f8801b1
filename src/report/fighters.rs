//! What each kind of fighter did at a point, as people read it.

use hitcurve_base::number::{DisplayUnit, significant};
use hitcurve_program::fight::{ActionUse, FightOutcome, FightValue, Team};

use super::matchup::case_in_words;
use super::words::shown;
use crate::analysis::point::fight::KindRecord;
use crate::analysis::{Estimate, Results, wilson};
use crate::scenario::Quantity;

/// The kinds that fight at `point`, the attackers' first.
pub(super) fn kinds<'a>(results: &'a Results<'_>, point: usize) -> &'a [KindRecord] {
    results.point(point).fight.as_ref().map_or(&[], |fight| &fight.kinds)
}

/// Each action that the `kind` takes at `point`, with its means for one fight.
pub(super) fn actions_taken<'a>(
    results: &'a Results<'_>,
    point: usize,
    kind: &'a KindRecord,
) -> impl Iterator<Item = (&'a str, ActionUse)> {
    let names = results.scenario().at(point).rules().actions.iter().map(|action| action.name.as_str());
    names.zip(kind.record.actions.iter().copied()).filter(|(_, used)| used.uses > 0.0)
}

/// The share of the fights at `point` that end in each wave, and last of those that clear them all. Empty without waves.
pub(super) fn ends_by_wave(results: &Results<'_>, point: usize) -> Vec<Estimate> {
    let (scenario, measured) = (results.scenario(), results.point(point));
    let is_cleared = |&output: &_| {
        scenario.first_edition().fight().and_then(|plan| plan.value_of(output)) == Some(FightValue::Cleared)
    };
    let Some((output, fight)) = scenario.outputs().keys().find(is_cleared).zip(measured.fight.as_ref())
    else {
        return Vec::new();
    };
    let rows = &measured.outputs[output].rows;
    let share = |cleared: usize| match rows.iter().find(|row| row.value.int() as usize == cleared) {
        Some(row) if row.exact.is_nan() => {
            wilson((row.share * measured.trials as f64).round() as u64, measured.trials)
        }
        None if rows[0].exact.is_nan() => wilson(0, measured.trials),
        row => Estimate::exact(row.map_or(0.0, |row| row.exact)),
    };
    let is_whole = fight.waves > 1 && !rows.is_empty() && rows.iter().all(|row| row.value == row.up_to);
    (0..=fight.waves).filter(|_| is_whole).map(share).collect()
}

impl KindRecord {
    /// The share of them that end down. Its interval is that of one fighter, which holds for a mean of several too.
    pub(super) fn share_down(&self) -> Estimate {
        match self.trials {
            0 => Estimate::exact(self.down()),
            trials => Estimate {
                value: self.down(),
                ..wilson((self.down() * trials as f64).round() as u64, trials)
            },
        }
    }

    /// One of its means, with no more digits than so many fights support.
    pub(super) fn supported(&self, mean: f64) -> Estimate {
        Estimate::exact(if self.trials == 0 {
            mean
        } else {
            significant(mean, if self.trials < 100_000 { 2 } else { 3 })
        })
    }

    pub(super) fn shown(&self, mean: f64) -> String {
        shown(self.supported(mean), DisplayUnit::Number)
    }
}

/// The one point of which a report tells who did what.
pub(crate) struct Spotlight<'a> {
    results: &'a Results<'a>,
    pub point: usize,
    pub kinds: &'a [KindRecord],
}

impl<'a> Spotlight<'a> {
    /// The closest fight; with a ranking over all points, the best contender's. `None` if no point has a record of its kinds.
    pub fn of(results: &'a Results<'a>) -> Option<Self> {
        let scenario = results.scenario();
        let best = results.leaders().and_then(|leaders| leaders.order.first()).zip(scenario.compare());
        let grid = scenario.grid();
        let is_candidate = |&point: &usize| {
            let is_best = best.is_none_or(|(&best, compare)| {
                grid.projected(point, &compare.across) == grid.projected(best, &compare.across)
            });
            is_best && !kinds(results, point).is_empty()
        };
        let distance = |&point: &usize| {
            let win = results.point(point).best(scenario.schema(), Quantity::FightOutcome(FightOutcome::Win));
            (win.value - 0.5).abs()
        };
        let point =
            (0..results.points()).filter(is_candidate).min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        Some(Self::at(results, point))
    }

    pub(super) fn at(results: &'a Results<'a>, point: usize) -> Self {
        Self { results, point, kinds: kinds(results, point) }
    }

    pub(super) fn is_of_parties(&self) -> bool {
        self.results.scenario().grid().parties.is_some()
    }

    /// Which fight it is, as in `against Ogre at level 3`; empty if there is one point.
    pub fn case(&self) -> String {
        let grid = self.results.scenario().grid();
        if self.results.points() == 1 {
            String::new()
        } else {
            case_in_words(grid, &grid.varying(), self.point)
        }
    }

    pub(super) fn of_team(&self, team: Team) -> impl Iterator<Item = &'a KindRecord> + Clone {
        self.kinds.iter().filter(move |kind| kind.team == team)
    }

    /// A kind's name, with its side's if both sides have one so named.
    pub(super) fn name(&self, kind: &KindRecord) -> String {
        let is_on_both = self.of_team(kind.team.other()).any(|other| other.name == kind.name);
        if is_on_both { format!("{} {}", kind.team.name(), kind.name) } else { kind.name.to_string() }
    }

    /// The header and the rows of its table; `None` for a duel.
    pub fn table(&self) -> Option<(Vec<&'static str>, Vec<Vec<String>>)> {
        let heals = self.kinds.iter().any(|kind| kind.record.healing > 0.0);
        let has_actions = self.results.scenario().schema().has_actions();
        let mut header = vec!["side", "fighter", "count", "down", "hp_left", "damage_dealt", "damage_taken"];
        header.extend(heals.then_some("healing").into_iter().chain(has_actions.then_some("actions")));
        let row = |kind: &KindRecord| {
            let record = &kind.record;
            let mut row = vec![
                kind.team.name().into(),
                kind.name.to_string(),
                kind.count.to_string(),
                shown(kind.share_down(), DisplayUnit::Percent),
            ];
            let means = [record.hp_left, record.damage_dealt, record.damage_taken]
                .into_iter()
                .chain(heals.then_some(record.healing));
            row.extend(means.map(|mean| kind.shown(mean)));
            let uses = actions_taken(self.results, self.point, kind)
                .map(|(name, used)| format!("{name} {}", kind.shown(used.uses)));
            row.extend(has_actions.then(|| uses.collect::<Vec<_>>().join(", ")));
            row
        };
        self.is_of_parties().then(|| (header, self.kinds.iter().map(row).collect()))
    }
}
