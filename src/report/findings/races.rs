//! Who leads where, over all the cases of a comparison. Like cases share a sentence.

use hitcurve_base::number::{counted, grouped};
use indexmap::IndexMap;

use super::race::Commentary;
use crate::analysis::Results;
use crate::analysis::compare::Ranking;
use crate::analysis::compare::race::{Lead, Race};
use crate::report::words::{as_one, contender, in_words, listed, place_in_words, step_in_words};
use crate::scenario::Compare;

/// Past so many cases that differ, one sentence sums them up.
const MOST_CASES: usize = 3;

/// Puts all of a ranking's races into words.
pub(super) struct Races<'a> {
    pub results: &'a Results<'a>,
    pub compare: &'a Compare,
    pub ranking: &'a Ranking,
}

impl Races<'_> {
    pub fn sentences(&self) -> Vec<String> {
        let Self { results, compare, ranking } = *self;
        let by = format!("By {}", compare.by.in_words());
        let leads = |race: &Race| Commentary { results, compare, ranking, race }.leads();
        let mut alike: IndexMap<Vec<(&Lead, &[usize])>, Vec<&Race>> = IndexMap::new();
        for race in &ranking.races {
            let course = race.spans.iter().map(|span| (&span.lead, &span.steps[..])).collect();
            alike.entry(course).or_default().push(race);
        }
        if let [race] = &ranking.races[..] {
            return vec![format!(
                "{by}, {}{}.",
                leads(race),
                Commentary { results, compare, ranking, race }.margin()
            )];
        } else if alike.len() == 1 {
            let grid = results.scenario().grid();
            let axes =
                listed(ranking.other_axes.iter().map(|&axis| in_words(&grid.axes[axis].name)).collect());
            return vec![format!("{by}, {}, whatever the {axes}.", leads(&ranking.races[0]))];
        }
        if let Some(course) = self.moving_crossing() {
            vec![format!("{by}, {course}.")]
        } else if alike.len() > MOST_CASES {
            vec![format!("{by}, {}. compare.csv has each.", self.count_of_leads())]
        } else {
            let sentence = |races: &Vec<&Race>| {
                let places = listed(races.iter().map(|race| as_one(self.place(race))).collect());
                format!("{by} at {places}, {}.", leads(races[0]))
            };
            alike.values().map(sentence).collect()
        }
    }

    fn place(&self, race: &Race) -> String {
        place_in_words(self.results.scenario().grid(), &self.ranking.other_axes, race.origin)
    }

    fn name(&self, offset: usize) -> String {
        as_one(contender(self.results.scenario().grid(), self.compare, offset))
    }

    /// Where the lead passes once from the same contender to the same other in every case, and only the step differs.
    fn moving_crossing(&self) -> Option<String> {
        let grid = self.results.scenario().grid();
        let axis = self.ranking.x.map(|x| &grid.axes[x]).filter(|axis| axis.is_numeric())?;
        let handover = |race: &Race| match race.crossings()[..] {
            [ref only] if only.old_leaders.len() == 1 && only.leaders.len() == 1 => {
                let is_lasting = race.spans.last()?.lead.leaders() == only.leaders;
                is_lasting.then_some(([only.old_leaders[0], only.leaders[0]], only.after))
            }
            _ => None,
        };
        let handovers: Vec<([usize; 2], usize)> =
            self.ranking.races.iter().map(handover).collect::<Option<_>>()?;
        let ([first, second], _) = handovers[0];
        if handovers.iter().any(|(leaders, _)| *leaders != [first, second]) {
            return None;
        }
        let mut steps: Vec<(usize, &Race)> =
            handovers.iter().map(|&(_, step)| step).zip(&self.ranking.races).collect();
        steps.sort_by_key(|&(step, _)| axis.number(step).map(|number| number.rank()));
        let (step, race) = steps[0];
        let earliest = format!("{} ({})", step_in_words(grid, axis, step), self.place(race));
        let later = |&(step, race): &(usize, &Race)| format!("{} ({})", axis.label(step), self.place(race));
        let from = if steps.len() > MOST_CASES {
            format!("{earliest} at the earliest, and {} at the latest", later(steps.last()?))
        } else {
            [earliest].into_iter().chain(steps[1..].iter().map(later)).collect::<Vec<_>>().join(" or ")
        };
        Some(format!("{} is ahead at first, and {} from {from}", self.name(first), self.name(second)))
    }

    /// `A is ahead in 30 of 60 cases, and B in 20; 10 have no clear leader`.
    fn count_of_leads(&self) -> String {
        let mut counts: IndexMap<Option<usize>, u64> = IndexMap::new();
        for span in self.ranking.races.iter().flat_map(|race| &race.spans) {
            let leader = if let Lead::Clear(leader) = span.lead { Some(leader) } else { None };
            *counts.entry(leader).or_default() += span.steps.len() as u64;
        }
        let all = counted(counts.values().sum::<u64>(), "case");
        let unclear = counts
            .shift_remove(&None)
            .map(|count| format!("; in {} nobody is clearly ahead", grouped(count)));
        counts.sort_by(|_, a, _, b| b.cmp(a));
        let clause = |(position, (leader, &count)): (usize, (&Option<usize>, &u64))| {
            let name = self.name(leader.unwrap_or_default());
            match position {
                0 => format!("{name} is ahead in {} of {all}", grouped(count)),
                _ => format!("{name} in {}", grouped(count)),
            }
        };
        match counts.is_empty() {
            true => format!("nobody is clearly ahead in any of {all}"),
            false => listed(counts.iter().enumerate().map(clause).collect()) + &unclear.unwrap_or_default(),
        }
    }
}
