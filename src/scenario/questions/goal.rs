//! Reads what `[fight]` says of the best play: its `goal`, and whether simple lists are held against it.

use hitcurve_base::error::Result;
use hitcurve_program::fight::{FightOutcome, FightValue, Goal, Objective};

use crate::scenario::source::document::Item;

/// Reads `goal`, whose figure is an outcome or one of the fight's `values`.
pub(super) fn read(item: &Item, values: &[(String, FightValue)]) -> Result<Goal> {
    let text = item.text()?.trim();
    let call = text.strip_suffix(')').and_then(|call| call.split_once('('));
    let is_most =
        |way: &str| ["least", "most"].iter().position(|known| known.eq_ignore_ascii_case(way.trim()));
    let Some((way, name)) = call.and_then(|(way, name)| Some((is_most(way)?, name.trim()))) else {
        let figure = call.map_or(text, |(_, name)| name.trim());
        let error = item.place.error(format!("`{text}` does not say whether more or less is wanted"));
        return Err(error.help(format!("write `most({figure})` or `least({figure})`")));
    };
    let outcomes = FightOutcome::ALL.map(|outcome| (outcome.name(), Objective::Outcome(outcome)));
    let all: Vec<(&str, Objective)> = outcomes
        .into_iter()
        .chain(values.iter().map(|(name, value)| (name.as_str(), Objective::Value(*value))))
        .collect();
    let Some(&(name, of)) = all.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)) else {
        let names: Vec<&str> = all.iter().map(|&(name, _)| name).collect();
        let error = item.place.find(name).error(format!("`{name}` is no outcome or output of a whole fight"));
        let error = error.note(format!("a goal is the mean of one of these: {}", names.join(", ")));
        let total = format!("{}_total", name.to_lowercase());
        return Err(if names.contains(&&*total) {
            error.help(format!("write `{total}`"))
        } else {
            error.suggest(name, names)
        });
    };
    Ok(Goal { is_most: way == 1, of, name: name.into(), place: item.place.clone() })
}
