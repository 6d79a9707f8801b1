//! Who leads where in one race, and by how much.

use hitcurve_base::lists;
use indexmap::IndexMap;

use super::MOST_SENTENCES;
use crate::analysis::compare::race::{Lead, LeadSpan, Race};
use crate::analysis::compare::{Ranking, score};
use crate::analysis::{Estimate, Results};
use crate::report::overview::shown_at;
use crate::report::words::{as_one, contender, listed, step_in_words};
use crate::scenario::{Axis, Compare};

fn cut_short(clauses: Vec<String>) -> Vec<String> {
    let most = MOST_SENTENCES - usize::from(clauses.len() > MOST_SENTENCES);
    lists::cut_short(clauses, most, |more| lists::and_more(more) + " changes of lead")
}

/// Puts one race into words.
pub(super) struct Commentary<'a> {
    pub results: &'a Results<'a>,
    pub compare: &'a Compare,
    pub ranking: &'a Ranking,
    pub race: &'a Race,
}

impl Commentary<'_> {
    fn x(&self) -> Option<&Axis> {
        self.ranking.x.map(|x| &self.results.scenario().grid().axes[x])
    }

    /// Who leads at each step.
    pub fn leads(&self) -> String {
        match (self.x(), &self.race.spans[..]) {
            (None, spans) => self.statement(&spans[0].lead),
            (Some(_), [only]) => format!("{} throughout", self.statement(&only.lead)),
            (Some(axis), _) if axis.is_numeric() => cut_short(self.along_numbers(axis)).join(", "),
            (Some(axis), _) => cut_short(self.among_labels(axis)).join("; "),
        }
    }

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

    /// The end of the sentence where the lead never changes: how the leader stands to the runner-up.
    pub fn margin(&self) -> String {
        match (self.x(), &self.race.spans[..]) {
            (None, [LeadSpan { lead: Lead::Unknown, .. }]) => self.among_the_rest(),
            (None, [LeadSpan { lead: Lead::TooClose, .. }]) => self.between_the_best(),
            (None, &[LeadSpan { lead: Lead::Clear(leader), .. }]) => self.at_one_point(leader),
            (Some(axis), &[LeadSpan { lead: Lead::Clear(leader), ref steps }]) => {
                let baselines = steps.iter().map(|&step| axis.moved(self.race.origin, step));
                self.along_steps(leader, baselines).unwrap_or_default()
            }
            _ => String::new(),
        }
    }

    /// The best contender but `leader` at a `baseline`'s point, with the leader's gap to it.
    /// A search that keeps one set has none: its other row is only the baseline.
    fn runner_up(&self, baseline: usize, leader: usize) -> Option<(usize, Estimate)> {
        let rivals = self.results.scenario().grid().combinations(&self.compare.across).into_iter();
        let rank = |rival: usize| self.ranking.standings[baseline + rival].rank.value;
        let rival = rivals.filter(|&rival| rival != leader).find(|&rival| rank(rival) <= 2.0)?;
        let value = |offset: usize| self.results.read(baseline + offset, &self.compare.by);
        Some((rival, value(leader).minus(value(rival))))
    }

    /// `the runner-up, B,` where there are others too.
    fn as_runner_up(&self, rival: usize) -> String {
        let grid = self.results.scenario().grid();
        let contenders: usize = self.compare.across.iter().map(|&axis| grid.axes[axis].len()).product();
        if contenders > 2 { format!("the runner-up, {},", self.name(rival)) } else { self.name(rival) }
    }

    fn between_the_best(&self) -> String {
        let Some([first, second, ..]) = self.ranking.leaders.as_ref().map(|leaders| &leaders.order[..])
        else {
            return String::new();
        };
        let with_value = |&point: &usize| {
            format!("{} ({})", self.name(point), shown_at(self.results, point, &self.compare.by))
        };
        format!(" between {} and {}", with_value(first), with_value(second))
    }

    fn at_one_point(&self, leader: usize) -> String {
        let by = &self.compare.by;
        let point = self.race.origin + leader;
        let delta = self.ranking.standings[point].delta;
        let rest = match (score(self.compare, delta.value), self.runner_up(self.race.origin, leader)) {
            (..0.0, _) => {
                format!(", but loses by {} to {}, which is barred", by.shown_gap(delta), self.name(0))
            }
            (_, Some((rival, gap))) => {
                format!(", and beats {} by {}", self.as_runner_up(rival), by.shown_gap(gap))
            }
            (gain, None) if gain > 0.0 => format!(", and beats {} by {}", self.name(0), by.shown_gap(delta)),
            (_, None) => String::new(),
        };
        format!(" with {}{rest}", shown_at(self.results, point, by))
    }

    fn along_steps(&self, leader: usize, baselines: impl Iterator<Item = usize>) -> Option<String> {
        let mut gaps: Vec<(usize, Estimate)> =
            baselines.map(|baseline| self.runner_up(baseline, leader)).collect::<Option<_>>()?;
        gaps.sort_by(|a, b| a.1.value.abs().total_cmp(&b.1.value.abs()));
        let (rival, _) = *gaps.first()?;
        let name = if gaps.iter().all(|&(other, _)| other == rival) {
            self.as_runner_up(rival)
        } else {
            "the runner-up".into()
        };
        let [least, most] = [gaps.first()?, gaps.last()?].map(|&(_, gap)| self.compare.by.shown_gap(gap));
        Some(if least == most {
            format!(", and beats {name} by {least}")
        } else {
            format!(", and beats {name} by {least} to {most}")
        })
    }
}
