//! What a chart can draw: a column, or the chance of a reason.

use super::Mark;
use super::palette::{self, Stroke};
use super::plan::Planner;
use crate::index::{List, filled};
use crate::report::findings::{capitalised, column_in_words};
use crate::rules::EndingId;
use crate::scenario::{Column, Part, Quantity, in_words};

/// Something to draw, and how to read it at a point.
pub(super) struct Measure<'a> {
    pub label: String,
    /// As an axis names it.
    pub title: String,
    pub is_share: bool,
    pub rests_on_kill: bool,
    pub stroke: Option<Stroke>,
    pub read: Box<dyn Fn(usize) -> Mark + 'a>,
}

impl<'a> Planner<'a> {
    pub(super) fn measure(&self, column: &'a Column) -> Measure<'a> {
        let results = self.results;
        let read = move |point: usize| {
            let (best, sampled) = (
                results.read(point, column),
                results.points[point].sampled(&results.scenario.rules, column.quantity),
            );
            Mark { best, sampled: if column.part == Part::Plain { sampled } else { best } }
        };
        let stroke = if let Quantity::Outcome(outcome) = column.quantity {
            Some(Stroke::of_outcome(outcome))
        } else {
            None
        };
        Measure {
            label: in_words(&column.name),
            title: capitalised(&column_in_words(column)),
            is_share: column.is_share,
            rests_on_kill: column.rests_on_kill,
            stroke,
            read: Box::new(read),
        }
    }

    /// The endings that happen anywhere, each in a shade of its outcome's colour.
    pub(super) fn reasons(&self) -> Vec<Measure<'a>> {
        let (results, rules) = (self.results, &self.results.scenario.rules);
        let mut happens: List<EndingId, bool> = filled(false, rules.endings.len());
        results
            .points
            .iter()
            .flat_map(|point| &point.endings)
            .for_each(|ending| happens[ending.number] |= ending.count > 0 || ending.exact > 0.0);
        let mut endings: Vec<EndingId> = happens.keys().filter(|&ending| happens[ending]).collect();
        endings.sort_by_key(|&ending| rules.endings[ending].outcome);
        let kin = endings.chunk_by(|&a, &b| rules.endings[a].outcome == rules.endings[b].outcome);
        let shaded = kin.flat_map(|kin| {
            kin.iter().enumerate().map(|(index, &ending)| (ending, index as f64 / kin.len() as f64))
        });
        let measure = |(ending, paleness): (EndingId, f64)| {
            let colour = palette::blend(
                Stroke::of_outcome(rules.endings[ending].outcome).colour,
                palette::WHITE,
                paleness * 0.85,
            );
            let read = move |point: usize| {
                let share = results.points[point].share(|number| number == ending);
                Mark { best: share.best(), sampled: share.sampled() }
            };
            Measure {
                label: rules.ending_label(ending),
                title: String::new(),
                is_share: true,
                rests_on_kill: false,
                stroke: Some(Stroke::solid(colour)),
                read: Box::new(read),
            }
        };
        shaded.map(measure).collect()
    }
}
