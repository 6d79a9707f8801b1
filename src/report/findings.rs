//! What a run found, in sentences.

use super::overview::change;
use crate::analysis::compare::{Lead, Race, Ranking, Stretch, contender};
use crate::analysis::expect::{Breach, Verdict};
use crate::analysis::{Method, Results};
use crate::number::{counted, grouped, shortest};
use crate::scenario::{Column, Compare, Effort, Expectation, KillFigure, Quantity, in_words};

/// Of any one kind; the tables have the rest.
const MOST_SENTENCES: usize = 8;
const MOST_NAMES: usize = 4;

pub(crate) fn all(results: &Results<'_>) -> Vec<String> {
    let ranges = results.main_columns().take(2 * MOST_SENTENCES).filter_map(|column| range(results, column));
    answers(results).into_iter().chain(ranges).collect()
}

/// The answers to `[compare]`.
pub(crate) fn answers(results: &Results<'_>) -> Vec<String> {
    let Some(compare) = &results.scenario.questions.compare else { return Vec::new() };
    let mut sentences = Vec::new();
    if let Some(ranking) = &results.ranking {
        sentences.extend(
            ranking
                .races
                .iter()
                .take(MOST_SENTENCES)
                .map(|race| Racing { results, compare, ranking, race }.sentence()),
        );
        if ranking.races.len() > MOST_SENTENCES {
            sentences.push(format!(
                "compare.csv has the other {}.",
                counted(ranking.races.len() - MOST_SENTENCES, "case")
            ));
        }
    }
    sentences.extend(weights(results, compare));
    sentences
}

pub(crate) fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// `a, b and c`; a long list is cut short.
fn listed(mut names: Vec<String>) -> String {
    if names.len() > MOST_NAMES + 1 {
        let more = names.split_off(MOST_NAMES).len();
        names.push(format!("{more} more"));
    }
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) }
}

/// A column as a chart's axis or a sentence names it.
pub(crate) fn column_in_words(column: &Column) -> String {
    match column.quantity {
        Quantity::Outcome(_) => format!("{} chance", in_words(&column.name)),
        Quantity::Output(_, crate::scenario::Statistic::Mean) => format!("mean {}", in_words(&column.name)),
        Quantity::Kill(KillFigure::Mean) => "attacks to kill".into(),
        _ => in_words(&column.name),
    }
}

fn range(results: &Results<'_>, column: &Column) -> Option<String> {
    let (grid, name) = (&results.scenario.grid, capitalised(&column_in_words(column)));
    let values = (0..results.points.len())
        .map(|point| (point, results.read(point, column).value))
        .filter(|(_, value)| !value.is_nan());
    let (least, _) = values.clone().min_by(|a, b| a.1.total_cmp(&b.1))?;
    let (greatest, _) = values.min_by(|a, b| b.1.total_cmp(&a.1))?;
    let [low, high] = [least, greatest].map(|point| results.show(point, column));
    let [at_low, at_high] = [least, greatest].map(|point| grid.phrase(&grid.varying(), point));
    Some(match () {
        () if results.points.len() == 1 => format!("{name} is {low}."),
        () if low == high => format!("{name} is {low} throughout."),
        () => format!("{name} runs from {low} ({at_low}) to {high} ({at_high})."),
    })
}

struct Racing<'a> {
    results: &'a Results<'a>,
    compare: &'a Compare,
    ranking: &'a Ranking,
    race: &'a Race,
}

impl Racing<'_> {
    fn sentence(&self) -> String {
        let grid = &self.results.scenario.grid;
        let mut opening = format!("By {}", column_in_words(&self.compare.by));
        if !self.ranking.other_axes.is_empty() {
            opening += &format!(" at {}", grid.phrase(&self.ranking.other_axes, self.race.origin));
        }
        let stretches = &self.race.stretches;
        let mut clauses: Vec<String> = match self.ranking.x.map(|x| &grid.axes[x]) {
            None => {
                vec![format!("{}{}", self.subject(&stretches[0].lead, true), self.margin(&stretches[0].lead))]
            }
            Some(_) if stretches.len() == 1 => {
                vec![format!("{} throughout", self.subject(&stretches[0].lead, true))]
            }
            Some(axis) if axis.is_numeric() => {
                let clause = |(index, Stretch { lead, steps }): (usize, &Stretch)| {
                    let (first, last) = (steps[0], steps[steps.len() - 1]);
                    let extent = match index {
                        0 if first == last => format!("at {}", axis.phrase(last)),
                        0 => format!("up to {}", axis.phrase(last)),
                        _ if index + 1 == stretches.len() => format!("from {}", axis.label(first)),
                        _ if first == last => format!("at {}", axis.label(first)),
                        _ => format!("from {} to {}", axis.label(first), axis.label(last)),
                    };
                    let follows_a_leader = index > 0 && matches!(stretches[index - 1].lead, Lead::Clear(_));
                    format!("{} {extent}", self.subject(lead, !follows_a_leader))
                };
                stretches.iter().enumerate().map(clause).collect()
            }
            Some(axis) => {
                let mut by_lead: Vec<(&Lead, Vec<String>)> = Vec::new();
                for Stretch { lead, steps } in stretches {
                    let known = by_lead.iter().position(|(other, _)| *other == lead).unwrap_or(by_lead.len());
                    by_lead.resize_with(by_lead.len().max(known + 1), || (lead, Vec::new()));
                    by_lead[known].1.extend(steps.iter().map(|&step| axis.phrase(step)));
                }
                by_lead
                    .into_iter()
                    .map(|(lead, steps)| format!("{} for {}", self.subject(lead, true), listed(steps)))
                    .collect()
            }
        };
        if clauses.len() > MOST_SENTENCES {
            let more = clauses.split_off(MOST_SENTENCES - 1).len();
            clauses.push(format!("and {more} more changes of lead"));
        }
        let is_list = self.ranking.x.is_some_and(|x| !grid.axes[x].is_numeric());
        format!("{opening}, {}.", clauses.join(if is_list { "; " } else { ", " }))
    }

    fn name(&self, offset: usize) -> String {
        contender(&self.results.scenario.grid, self.compare, offset)
    }

    fn subject(&self, lead: &Lead, needs_verb: bool) -> String {
        match lead {
            Lead::Clear(leader) if needs_verb => format!("{} is ahead", self.name(*leader)),
            Lead::Clear(leader) => self.name(*leader),
            Lead::Tied(leaders) => {
                format!("{} are tied", listed(leaders.iter().map(|&leader| self.name(leader)).collect()))
            }
            Lead::TooClose => "it is too close to call".into(),
            Lead::Unknown => "a value is missing".into(),
        }
    }

    /// Where there is one point to speak of: by how much the leader beats the baseline.
    fn margin(&self, lead: &Lead) -> String {
        let &Lead::Clear(leader) = lead else { return String::new() };
        let point = self.race.origin + leader;
        let value = self.results.show(point, &self.compare.by);
        let delta = change(self.ranking.standings[point].delta, self.compare.by.is_share);
        if leader == 0 {
            format!(" with {value}")
        } else {
            format!(" with {value}, {delta} on {}", self.name(0))
        }
    }
}

/// The point whose weights are put in words and drawn: the baseline, halfway along the first sweep.
pub(super) fn weighed_point(results: &Results<'_>) -> usize {
    let first_sweep = results.scenario.grid.axes.first().filter(|axis| axis.is_numeric());
    first_sweep.map_or(0, |axis| axis.ascending()[(axis.len() - 1) / 2])
}

fn weights(results: &Results<'_>, compare: &Compare) -> Option<String> {
    let (grid, point) = (&results.scenario.grid, weighed_point(results));
    let mut ranked: Vec<_> =
        results.weights.iter().map(|weights| (weights.stat, weights.gains[point])).collect();
    ranked.sort_by(|a, b| b.1.1.value.abs().total_cmp(&a.1.1.value.abs()));
    let parts = ranked.iter().map(|&(stat, (span, gain))| {
        let doubt = if gain.is_sampled() && !gain.is_clear_of_zero(1.0) { ", too close to call" } else { "" };
        format!(
            "{} {} (over {}{doubt})",
            in_words(&grid.stats.list[stat].name),
            change(gain, compare.by.is_share),
            shortest(span)
        )
    });
    let at =
        if grid.len() > 1 { format!(" at {}", grid.phrase(&grid.varying(), point)) } else { String::new() };
    let parts = parts.collect::<Vec<_>>().join(", ");
    (!parts.is_empty())
        .then(|| format!("What one more point does to {}{at}: {parts}.", column_in_words(&compare.by)))
}

/// For each expectation: whether it holds, a headline, and lines on how it fails.
pub(crate) fn expectations(results: &Results<'_>) -> Vec<(bool, String, Vec<String>)> {
    let scenario = results.scenario;
    let report = |(Expectation { that, only_where }, verdict): (&Expectation, &Verdict)| {
        let scope =
            only_where.as_ref().map(|condition| format!(" where {}", condition.text)).unwrap_or_default();
        let read = that.expr.columns().into_iter();
        let columns: Vec<&Column> = read.map(|column| &scenario.questions.columns.all[column]).collect();
        let details = verdict.failures.iter().map(|failure| {
            let reading = |column: &&Column| {
                let value = results.read(failure.worst_point, column);
                let ends = [value.low, value.high]
                    .map(|end| crate::analysis::Estimate::exact(end).show(column.is_share));
                let interval =
                    if value.is_sampled() { format!(" ({} to {})", ends[0], ends[1]) } else { String::new() };
                format!("{} = {}{interval}", column.name, value.show(column.is_share))
            };
            let (what, advice) = match failure.breach {
                Breach::Broken => ("broken", ""),
                Breach::NoValue => ("empty or not a number", ""),
                Breach::TooClose => ("too close to call", "; run more trials"),
            };
            let (points, at) = (counted(verdict.tested, "point"), scenario.grid.at(failure.worst_point));
            let readings = columns.iter().map(reading).collect::<Vec<_>>().join(", ");
            format!(
                "{what} at {} of {points}; the worst{at}{}{readings}{advice}",
                failure.count,
                if readings.is_empty() { "" } else { ": " }
            )
        });
        (verdict.failures.is_empty(), format!("{}{scope}", that.text), details.collect())
    };
    scenario.questions.expectations.iter().zip(&results.verdicts).map(report).collect()
}

/// The rules, the trials and the seed.
pub(crate) fn method(results: &Results<'_>) -> String {
    let (rules, seed) = (&results.scenario.rules_name, results.scenario.seed);
    match (results.options.method, results.scenario.effort) {
        (Method::Exact, _) => format!("{rules} rules, solved exactly"),
        (_, Effort::Trials(trials)) => {
            format!("{rules} rules, {} trials a point, seed {seed}", grouped(trials))
        }
        (_, Effort::Precision(half_width)) => {
            format!("{rules} rules, sampled to ±{}, seed {seed}", shortest(half_width))
        }
    }
}

/// The command that makes this report again, from the scenario's folder.
pub(super) fn command(results: &Results<'_>) -> String {
    let (scenario, overrides) = (results.scenario, &results.scenario.overrides);
    let mut words = vec!["hitcurve".to_owned(), "run".into(), scenario.file_name.clone()];
    words.extend(overrides.settings.iter().flat_map(|setting| ["--set".into(), setting.clone()]));
    words.extend(overrides.trials.into_iter().flat_map(|trials| ["--trials".into(), trials.to_string()]));
    words.extend(overrides.seed.into_iter().flat_map(|seed| ["--seed".into(), seed.to_string()]));
    if results.options.method != Method::Both {
        words.extend(["--method".into(), format!("{:?}", results.options.method).to_lowercase()]);
    }
    shlex::Quoter::new().allow_nul(true).join(words.iter().map(String::as_str)).unwrap_or_default()
}
