//! Gathers each `play` and `target` that a scenario gives its fighters anywhere, and makes them a part of the rules.

use hitcurve_base::error::{Error, Result};
use hitcurve_base::limits::PLAYS;
use hitcurve_data::value::Literal;
use hitcurve_rules::fight::Team;
use hitcurve_rules::tactics::{Order, Orders};
use hitcurve_rules::{Rules, StatId, is_in_name};
use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::sections::Sections;
use super::sweep::Setting;
use crate::scenario::grid::Grid;
use crate::scenario::grid::stat::StatKind;

/// Has the `rules` follow each fighter's orders, and returns the warnings. Only in a fight does the defender act.
pub(crate) fn add_to(rules: &mut Rules, sections: &Sections, grid: &Grid) -> Result<Vec<Error>> {
    let stats = &grid.stats;
    let [mut plays, mut targets] = [IndexMap::new(), IndexMap::new()];
    let mut reviewed = FxHashSet::default();
    for setting in sections.settings().filter(|setting| stats[setting.stat].is_order()) {
        let is_play = stats[setting.stat].is_play;
        let Literal::Text(text) = &setting.literal else {
            let wanted =
                if is_play { "the name of an action" } else { "a way to pick a foe, such as `weakest`" };
            return Err(setting
                .place
                .error(format!("expected {wanted}, found `{}`", setting.literal.text())));
        };
        if !text.is_empty() {
            let word = stats.read(setting.stat, &setting.literal)?;
            if reviewed.insert((setting.stat, word.bits())) {
                reject_unreadable(setting, text, grid)?;
            }
            let orders = if is_play { &mut plays } else { &mut targets };
            orders.entry(word.bits()).or_insert(Order { word, text, place: &setting.place });
            PLAYS.check(orders.len()).map_err(|error| error.at(&setting.place))?;
        }
    }
    let lacks_play = |&team: &Team| {
        let is_set = |stat| {
            sections.base.iter().any(|setting| setting.stat == stat)
                || sections.sweeps.iter().any(|sweep| sweep.always_sets(stat))
        };
        (sections.parties.is_some() || team == Team::Attacker) && !rules.play_stat(team).is_some_and(is_set)
    };
    let orders = Orders {
        plays: plays.into_values().collect(),
        targets: targets.into_values().collect(),
        lacking: Team::BOTH.into_iter().filter(lacks_play).collect(),
        is_party: grid.parties.is_some(),
        is_fight: sections.parties.is_some(),
    };
    rules.follow(&orders, stats)
}

/// Whether `text` may be a `play` that asks which allies meet a condition.
pub(crate) fn counts_allies(text: &str) -> bool {
    let before_brackets = text.split('(').rev().skip(1);
    before_brackets
        .filter_map(|before| before.trim_end().rsplit(|c: char| !is_in_name(c)).next())
        .any(|name| name == "allies")
}

/// Refuses an order that reads what does not follow the fight, or what belongs to no one of its foes.
fn reject_unreadable(Setting { stat, place, .. }: &Setting, text: &str, grid: &Grid) -> Result<()> {
    let (stats, Some(parties)) = (&grid.stats, &grid.parties) else { return Ok(()) };
    let team = parties.declared.summand(*stat).map(|(team, ..)| team);
    for read in stats.mentioned_in(text) {
        let name = &stats[read].name;
        let through: Vec<StatId> = match (stats[read].kind, &stats[read].cell) {
            (StatKind::Key | StatKind::OfFighter(_), _) => {
                let error = place.find(name).error(format!("a `play` or a `target` cannot read `{name}`"));
                let error =
                    error.note("here `attacker` is who acts, and `defender` each of its candidates in turn");
                return Err(error.help("count those who stand with `foes` and `allies`, or with a condition: `allies(defender.hp < 5)`"));
            }
            (StatKind::Input, _) => Vec::new(),
            (_, Some((cell, _))) => cell.stats().into_iter().collect(),
            (_, None) => vec![read],
        };
        parties.reject_unclear(through, team, &place.find(name), stats)?;
    }
    Ok(())
}
