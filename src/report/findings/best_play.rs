//! What the best play gains, a short list that comes near it, and the actions that are never best.

use hitcurve_base::limits::LISTED_STATES;
use hitcurve_base::number::grouped;
use hitcurve_program::fight::{FightOutcome, Goal, Objective, Team};
use hitcurve_rules::BEST;
use indexmap::IndexMap;

use crate::analysis::point::fight::best::Advice;
use crate::analysis::{Estimate, Results};
use crate::report::best_play::{advice, all, goal, unit_of, usual_point};
use crate::report::matchup::case_in_words;
use crate::report::words::{capitalised, gap, in_words, listed, shown};

/// So many actions are held against the best play, the nearest first.
const MOST_RIVALS: usize = 5;
/// A difference below this part of a value is none.
const SAME: f64 = 1e-9;

pub(super) fn sentences(results: &Results<'_>) -> Vec<String> {
    let Some((point, advice)) = usual_point(results).and_then(|point| Some((point, advice(results, point)?)))
    else {
        return Vec::new();
    };
    let (goal, grid) = (goal(results, point), results.scenario().grid());
    // A build that only says `best` would repeat the sentence's subject.
    let mut axes = grid.varying();
    axes.retain(|&axis| !grid.axes[axis].label_at(point).eq_ignore_ascii_case(BEST));
    let case = if axes.is_empty() { String::new() } else { case_in_words(grid, &axes, point) + ", " };
    let gains = capitalised(&format!("{case}{}", gains(advice, goal)));
    let list =
        short_list(advice, goal, results.scenario().at(point).fight().is_some_and(|plan| plan.suggests));
    [Some(gains), helpless(advice, goal), list, never_best(results), without_waiting(results)]
        .into_iter()
        .flatten()
        .collect()
}

/// How far a `value` falls behind the best play, for the side that is held against it; `None` if it does not.
fn loss(advice: &Advice, goal: &Goal, value: f64) -> Option<String> {
    let loss = goal.sign(advice.team) * (advice.value - value);
    (loss > SAME * advice.value.abs()).then(|| gap(Estimate::exact(loss), unit_of(goal)))
}

fn gains(advice: &Advice, goal: &Goal) -> String {
    let value = shown(Estimate::exact(advice.value), unit_of(goal));
    let figure = match goal.of {
        Objective::Outcome(FightOutcome::Win) => format!("a win chance of {value}"),
        Objective::Outcome(FightOutcome::Undecided) => {
            format!("a chance of {value} that the fight is undecided")
        }
        Objective::Outcome(outcome) => format!("a chance of {value} to {}", outcome.name()),
        Objective::Value(_) => format!("a mean {} of {value}", in_words(&goal.name)),
    };
    let gives = match advice.team {
        Team::Attacker if advice.is_mutual => {
            format!("the best play on both sides gives the attacker {figure}")
        }
        Team::Attacker => format!("the best play gives {figure}"),
        Team::Defender => format!("the defender's best play holds the attacker to {figure}"),
    };
    let mut rivals: Vec<&(String, f64)> = advice.rivals.iter().filter(|_| advice.rivals.len() > 1).collect();
    rivals.sort_by(|a, b| (goal.sign(advice.team) * b.1).total_cmp(&(goal.sign(advice.team) * a.1)));
    if !rivals.is_empty() && rivals.iter().all(|(_, value)| loss(advice, goal, *value).is_none()) {
        return format!("{gives}, and so does any action put first. Another `goal` may tell them apart.");
    }
    let over = |(action, value): &&(String, f64)| {
        format!("{} over {action} first", loss(advice, goal, *value).unwrap_or("nothing".into()))
    };
    match rivals.iter().take(MOST_RIVALS).map(over).collect::<Vec<String>>() {
        gains if gains.is_empty() => format!("{gives}."),
        gains => format!("{gives}. It gains {}.", listed(gains)),
    }
}

/// Says so if a side that plays best cannot serve its goal at all, since the other columns then show only how ties fall.
fn helpless(advice: &Advice, goal: &Goal) -> Option<String> {
    let Objective::Outcome(_) = goal.of else { return None };
    let is_helpless = |&team: &Team| {
        let worst = f64::from(goal.sign(team) < 0.0);
        (team == advice.team || advice.is_mutual) && (advice.value - worst).abs() < 1e-12
    };
    let team = Team::BOTH.into_iter().find(is_helpless)?.name();
    Some(format!(
        "The {team} can do nothing for its goal, so it takes the first action that ends the fight, even where it could hold out."
    ))
}

fn short_list(advice: &Advice, goal: &Goal, is_wanted: bool) -> Option<String> {
    let Some(list) = &advice.short_list else {
        let is_too_large = is_wanted && advice.is_of_one_kind && LISTED_STATES.check(advice.states).is_err();
        return is_too_large.then(|| {
            format!("Its {} states are too many to search for a short list.", grouped(advice.states as u64))
        });
    };
    let whose = list.fighter.as_ref().map(|name| format!(" for {name}")).unwrap_or_default();
    Some(match loss(advice, goal, list.value) {
        Some(loss) if list.is_blind => format!(
            "A short list{whose} comes within {loss} of it: `{}`. It could read hit points only if `hp` named a stat.",
            list.text
        ),
        Some(loss) => format!("A short list{whose} comes within {loss} of it: `{}`.", list.text),
        None => format!("A short list{whose} is as good: `{}`.", list.text),
    })
}

/// The actions that no state at any point has as its best.
fn never_best(results: &Results<'_>) -> Option<String> {
    let mut is_ever_best: IndexMap<&str, bool> = IndexMap::new();
    for (action, is_best) in all(results).flat_map(|(_, advice)| &advice.actions) {
        *is_ever_best.entry(action).or_default() |= is_best;
    }
    let never: Vec<String> =
        is_ever_best.into_iter().filter(|(_, is_best)| !is_best).map(|(name, _)| name.into()).collect();
    let subject = if never.len() == 1 { ["action", "is"] } else { ["actions", "are"] };
    (!never.is_empty())
        .then(|| format!("The {} {} {} never the best.", subject[0], listed(never), subject[1]))
}

fn without_waiting(results: &Results<'_>) -> Option<String> {
    all(results)
        .any(|(_, advice)| !advice.weighs_waiting)
        .then(|| "To wait where an action is open was not weighed, since it multiplies the states.".into())
}
