//! Gathers the priority lists that a scenario gives its fighters anywhere, and makes them a part of the rules.

use hitcurve_base::error::{Error, Result};
use hitcurve_base::limits::PLAYS;
use hitcurve_data::value::Literal;
use hitcurve_rules::fight::Team;
use hitcurve_rules::{Play, Rules};
use indexmap::IndexMap;

use super::sections::Sections;
use crate::scenario::grid::stat::Stats;

/// Has the `rules` follow each fighter's `play`, and returns the warnings. Only in a fight does the defender act.
pub(crate) fn add_to(
    rules: &mut Rules,
    sections: &Sections,
    stats: &Stats,
    is_fight: bool,
) -> Result<Vec<Error>> {
    let mut plays = IndexMap::new();
    for setting in sections.settings().filter(|setting| stats[setting.stat].is_play) {
        let Literal::Text(text) = &setting.literal else {
            return Err(setting
                .place
                .error(format!("expected the name of an action, found `{}`", setting.literal.text())));
        };
        if !text.is_empty() {
            let word = stats.read(setting.stat, &setting.literal)?;
            plays.entry(word.bits()).or_insert(Play { word, text, place: &setting.place });
            PLAYS.check(plays.len()).map_err(|error| error.at(&setting.place))?;
        }
    }
    let lacks_play = |&team: &Team| {
        let is_set = |stat| {
            sections.base.iter().any(|setting| setting.stat == stat)
                || sections.sweeps.iter().any(|sweep| sweep.always_sets(stat))
        };
        (is_fight || team == Team::Attacker) && !rules.play_stat(team).is_some_and(is_set)
    };
    let lacking: Vec<Team> = Team::BOTH.into_iter().filter(lacks_play).collect();
    rules.follow(&plays.into_values().collect::<Vec<Play<'_>>>(), &lacking, stats)
}
