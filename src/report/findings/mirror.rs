//! Explains a mirror match, in which only the first blow tells the fighters apart.

use hitcurve_program::fight::{HitPoints, PerTeam, Team, Term, Terms, TieBreak};
use hitcurve_rules::fight::FightOutcome;

use crate::analysis::Results;
use crate::report::matchup::case_in_words;
use crate::report::words::shown;
use crate::scenario::Quantity;

/// So many points are searched for one.
const MOST_POINTS: usize = 20_000;

/// The sentence on the first point at which the fighters are alike, if there is one.
pub(super) fn sentence(results: &Results<'_>) -> Option<String> {
    let scenario = results.scenario();
    let terms = &scenario.first_edition().fight().filter(|fight| fight.can_end)?.terms;
    if terms.party.is_some() || !is_even_handed(terms) {
        return None;
    }
    let is_mirror = |&point: &usize| {
        let Ok(values) = scenario.values_at(point, None) else { return false };
        let mut inputs = scenario.at(point).rules().inputs.iter_enumerated();
        inputs.all(|(stat, input)| input.mirror.is_none_or(|mirror| values[stat] == values[mirror]))
    };
    let point = (0..results.points().min(MOST_POINTS)).find(is_mirror)?;
    let who = match terms.first {
        TieBreak::Always(Team::Attacker) => "the attacker strikes first, and wins",
        TieBreak::Always(Team::Defender) => "the defender strikes first, and the attacker wins",
        TieBreak::Random => "a coin decides who strikes first, and the attacker wins",
        TieBreak::Together => "both strike at once, and the attacker wins",
    };
    let win = Quantity::FightOutcome(FightOutcome::Win);
    let chance = shown(results.point(point).best(scenario.schema(), win), win.describe().unit);
    let axes = scenario.grid().varying();
    let place = if axes.is_empty() {
        "This is".into()
    } else {
        format!("The fight {} is", case_in_words(scenario.grid(), &axes, point))
    };
    Some(format!("{place} a mirror match: {who} {chance}."))
}

/// Whether both sides fight on the same terms.
fn is_even_handed(terms: &Terms) -> bool {
    let is_same = |terms: &PerTeam<Option<Term>>| {
        let [a, b] = Team::BOTH.map(|team| terms[team].as_ref().map(|term| &term.formula.text));
        a == b
    };
    let has_same_hit_points = match Team::BOTH.map(|team| &terms.hp[team]) {
        [Some(HitPoints::Number(a)), Some(HitPoints::Number(b))] => a.formula.text == b.formula.text,
        [Some(HitPoints::Stat(_)), Some(HitPoints::Stat(_))] | [None, None] => true,
        _ => false,
    };
    let has_own_context = Team::BOTH.iter().any(|&team| !terms.context[team].is_empty());
    has_same_hit_points
        && !has_own_context
        && [&terms.max_hp, &terms.down, &terms.every, &terms.start, &terms.strikes].into_iter().all(is_same)
}
