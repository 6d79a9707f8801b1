//! A number for `[fight]`'s `hp`, where the rules have a stat for hit points.

use hitcurve_base::error::{Error, Result};
use hitcurve_base::source::Place;
use hitcurve_rules::fight::Team;
use hitcurve_rules::{Rules, StatId};

use super::sections::Sections;
use super::sweep::{Origin, Setting};
use crate::scenario::grid::stat::Stats;
use crate::scenario::source::document::Item;

/// What `hp` gives a side: its own entry, or the one value for both.
pub(crate) fn of_side(fight: &Item, team: Team) -> Option<&Item> {
    let hp = fight.get("hp")?;
    if hp.entries().is_ok() { hp.get(team.name()) } else { Some(hp) }
}

/// The rules' stat for the `team`'s hit points, if `hp` is a number that it can hold.
pub(crate) fn holder(hp: &Item, rules: &Rules, stats: &Stats, team: Team) -> Option<StatId> {
    let number = hp.literal().ok().filter(|literal| literal.number().is_some())?;
    rules.declared_hp(team).filter(|&stat| stats.read(stat, number).is_ok())
}

/// Gives each number to its [`holder`], so that the rules see it fall.
pub(crate) fn set_holders(
    document: &Item,
    rules: &Rules,
    stats: &Stats,
    sections: &mut Sections,
) -> Result<()> {
    for team in Team::BOTH {
        let Some(hp) = document.get("fight").and_then(|fight| of_side(fight, team)) else { continue };
        let Some(stat) = holder(hp, rules, stats, team) else { continue };
        let setting = sections.settings().find(|setting| setting.stat == stat);
        match setting.map(|setting| setting.origin) {
            Some(Origin::Override) => {}
            None if sections.tuned == Some(stat) => {}
            _ if sections.stats_moved().any(|moved| moved == stat) => {
                return Err(ignored_hp_error(&hp.place, stat, stats));
            }
            _ => sections.base.push(Setting::of(hp, stat, stats, false)?),
        }
    }
    Ok(())
}

/// The error for an `hp` that stands in for a stat which the scenario sets.
pub(crate) fn ignored_hp_error(hp: &Place, stat: StatId, stats: &Stats) -> Error {
    let name = &stats[stat].name;
    let error = hp.error(format!("the scenario sets `{name}`, but the fight takes its hit points from here"));
    error.help(format!("to use the stat, write `hp = \"{}\"`", as_defenders(name)))
}

/// The name of a stat as the defender has it, since one `hp` for both sides is written for the defender.
pub(crate) fn as_defenders(stat: &str) -> String {
    stat.replacen("attacker.", "defender.", 1)
}
