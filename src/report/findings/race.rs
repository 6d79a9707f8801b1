//! Who leads where, in one sentence.

use std::cmp::Reverse;

use hitcurve_base::lists;
use indexmap::IndexMap;

use super::MOST_SENTENCES;
use crate::analysis::Results;
use crate::analysis::compare::race::{Lead, LeadSpan, Race};
use crate::analysis::compare::{Ranking, score};
use crate::report::overview::shown_at;
use crate::report::words::{as_one, contender, listed, place_in_words, step_in_words};
use crate::scenario::{Axis, AxisId, Compare};

/// The races to speak of: all if they are few, and else those in which a contender is farthest from the baseline.
pub(super) fn most_informative<'a>(
    results: &Results<'_>,
    compare: &Compare,
    ranking: &'a Ranking,
) -> Vec<&'a Race> {
    let mut races: Vec<&Race> = ranking.races.iter().collect();
    if races.len() > MOST_SENTENCES {
        let axes: Vec<AxisId> = compare.across.iter().copied().chain(ranking.x).collect();
        let offsets = results.scenario().grid().combinations(&axes);
        races.sort_by_cached_key(|race| {
            let moves =
                offsets.iter().map(|offset| ranking.standings[race.origin + offset].delta.value.abs());
            Reverse(moves.fold(0.0, f64::max).to_bits())
        });
        races.truncate(MOST_SENTENCES);
    }
    races
}

pub(super) fn sentence(results: &Results<'_>, compare: &Compare, ranking: &Ranking, race: &Race) -> String {
    let grid = results.scenario().grid();
    let mut opening = format!("By {}", compare.by.in_words());
    if !ranking.other_axes.is_empty() {
        opening += &format!(" at {}", place_in_words(grid, &ranking.other_axes, race.origin));
    }
    let commentary = Commentary { results, compare, ranking, race };
    let leads = match (ranking.x.map(|x| &grid.axes[x]), &race.spans[..]) {
        (None, [only, ..]) => {
            format!("{}{}", commentary.statement(&only.lead), commentary.margin(&only.lead))
        }
        (Some(_), [only]) => format!("{} throughout", commentary.statement(&only.lead)),
        (Some(axis), _) if axis.is_numeric() => cut_short(commentary.along_numbers(axis)).join(", "),
        (Some(axis), _) => cut_short(commentary.among_labels(axis)).join("; "),
        (None, []) => unreachable!("a race has a step"),
    };
    format!("{opening}, {leads}.")
}

fn cut_short(clauses: Vec<String>) -> Vec<String> {
    let most = MOST_SENTENCES - usize::from(clauses.len() > MOST_SENTENCES);
    lists::cut_short(clauses, most, |more| lists::and_more(more) + " changes of lead")
}

/// Puts one race into words.
struct Commentary<'a> {
    results: &'a Results<'a>,
    compare: &'a Compare,
    ranking: &'a Ranking,
    race: &'a Race,
}

impl Commentary<'_> {
    /// The clauses for an axis of numbers: `A is ahead up to defender DV 20`, `B from 25`.
    fn along_numbers(&self, axis: &Axis) -> Vec<String> {
        let stretches = &self.race.spans;
        let clause = |(index, span): (usize, &LeadSpan)| {
            let is_one_step = span.first() == span.last();
            let first = axis.label(span.first());
            let extent = match index {
                0 if is_one_step => {
                    format!("at {}", step_in_words(self.results.scenario().grid(), axis, span.last()))
                }
                0 => format!("up to {}", step_in_words(self.results.scenario().grid(), axis, span.last())),
                _ if index + 1 == stretches.len() => format!("from {first}"),
                _ if is_one_step => format!("at {first}"),
                _ => format!("from {first} to {}", axis.label(span.last())),
            };
            let follows_a_leader = index > 0 && matches!(stretches[index - 1].lead, Lead::Clear(_));
            match span.lead {
                Lead::Clear(leader) if follows_a_leader => format!("{} {extent}", self.name(leader)),
                _ => format!("{} {extent}", self.statement(&span.lead)),
            }
        };
        stretches.iter().enumerate().map(clause).collect()
    }

    /// The clauses for an axis of names: `A is ahead for Rat and Bat`.
    fn among_labels(&self, axis: &Axis) -> Vec<String> {
        let mut by_lead: IndexMap<&Lead, Vec<String>> = IndexMap::new();
        for LeadSpan { lead, steps } in &self.race.spans {
            by_lead.entry(lead).or_default().extend(
                steps.iter().map(|&step| as_one(step_in_words(self.results.scenario().grid(), axis, step))),
            );
        }
        // Where a patch leaves most rows as they were, the few that it moves are the news.
        by_lead.sort_by_key(|lead, _| matches!(lead, Lead::Tied(_) | Lead::TooClose));
        by_lead
            .into_iter()
            .map(|(lead, steps)| format!("{} for {}", self.statement(lead), listed(steps)))
            .collect()
    }

    fn name(&self, offset: usize) -> String {
        as_one(contender(self.results.scenario().grid(), self.compare, offset))
    }

    fn statement(&self, lead: &Lead) -> String {
        match lead {
            Lead::Clear(leader) => format!("{} is ahead", self.name(*leader)),
            Lead::Tied(leaders) => {
                format!("{} are tied", listed(leaders.iter().map(|&leader| self.name(leader)).collect()))
            }
            Lead::TooClose => "it is too close to call".into(),
            Lead::Unknown => "a value is missing".into(),
            Lead::Nobody => "none may compete".into(),
        }
    }

    /// Who has no value, and who is first of those that have one.
    fn among_the_rest(&self) -> String {
        let Some(leaders) = &self.ranking.leaders else { return String::new() };
        let standings = &self.ranking.standings;
        let is_without = |&&point: &&usize| standings[point].rank.is_missing() && !standings[point].is_barred;
        let without =
            listed(leaders.order.iter().filter(is_without).map(|&point| self.name(point)).collect());
        let first = leaders.winner(standings).map(|first| {
            let value = shown_at(self.results, first, &self.compare.by);
            format!("; of the rest, {} is first with {value}", self.name(first))
        });
        format!(" for {without}{}", first.unwrap_or_default())
    }

    /// Where there is one point to speak of: by how much the leader beats the baseline.
    fn margin(&self, lead: &Lead) -> String {
        if *lead == Lead::Unknown {
            return self.among_the_rest();
        }
        let &Lead::Clear(leader) = lead else { return String::new() };
        let point = self.race.origin + leader;
        let value = shown_at(self.results, point, &self.compare.by);
        let delta = self.ranking.standings[point].delta;
        let by = self.compare.by.shown_gap(delta);
        match score(self.compare, delta.value) {
            gain if gain > 0.0 => format!(" with {value}, and beats {} by {by}", self.name(0)),
            gain if gain < 0.0 => {
                format!(" with {value}, but loses by {by} to {}, which is barred", self.name(0))
            }
            _ => format!(" with {value}"),
        }
    }
}
