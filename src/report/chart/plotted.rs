//! What a chart can draw: a column, or the chance of a reason.

use hitcurve_base::index::{List, filled};
use hitcurve_base::number::DisplayUnit;
use hitcurve_rules::EndingId;
use hitcurve_rules::fight::Team;

use super::palette::{self, Stroke};
use super::{Mark, ScaleKey};
use crate::analysis::Results;
use crate::report::scope::Scope;
use crate::report::words::{capitalised, in_words};
use crate::scenario::{Caveat, Column, Nature, Quantity};

/// A quantity to plot, with its label and its colour.
#[derive(Clone)]
pub(super) struct Plotted<'a> {
    pub label: String,
    pub stroke: Option<Stroke>,
    /// The axis title of a panel that it shares, where its unit says too little.
    pub value_title: Option<&'static str>,
    subject: PlottedSubject<'a>,
}

#[derive(Clone, Copy)]
enum PlottedSubject<'a> {
    Column(&'a Column),
    Reason(EndingId),
}

impl<'a> Plotted<'a> {
    pub fn column(column: &'a Column) -> Self {
        let stroke = match column.quantity {
            Quantity::Outcome(outcome) => Some(Stroke::of_outcome(outcome)),
            Quantity::FightOutcome(outcome) => Some(Stroke::of_fight_outcome(outcome)),
            _ => None,
        };
        Self {
            label: if column.is_unnamed_metric() { column.in_words() } else { in_words(&column.name) },
            stroke,
            value_title: None,
            subject: PlottedSubject::Column(column),
        }
    }

    /// A side's hit points left, to be drawn beside the other's.
    pub fn hit_points(team: Team, column: &'a Column) -> Self {
        Self { label: team.name().into(), value_title: Some("Hit points"), ..Self::column(column) }
    }

    pub fn columns(columns: impl IntoIterator<Item = &'a Column>) -> Vec<Self> {
        columns.into_iter().map(Self::column).collect()
    }

    /// Each of `endings` in a shade of its outcome's colour.
    pub fn reasons(results: &Results<'_>, endings: &[EndingId]) -> Vec<Self> {
        let rules = results.scenario().schema();
        let outcome = |ending: &EndingId| rules.endings[*ending].outcome;
        let mut reasons = Vec::new();
        for same_outcome in endings.chunk_by(|a, b| outcome(a) == outcome(b)) {
            for (index, ending) in same_outcome.iter().enumerate() {
                let paleness = index as f64 / same_outcome.len() as f64 * 0.85;
                // Turns with no `result` have the colour that comes after the outcomes'.
                let colour =
                    Stroke::of_outcome(outcome(ending).unwrap_or(rules.outcomes.len().into())).colour;
                let colour = palette::blend(colour, palette::WHITE, paleness);
                let stroke = Some(Stroke::solid(colour));
                reasons.push(Self {
                    label: rules.ending_label(*ending),
                    stroke,
                    value_title: None,
                    subject: PlottedSubject::Reason(*ending),
                });
            }
        }
        reasons
    }

    fn as_column(&self) -> Option<&'a Column> {
        if let PlottedSubject::Column(column) = self.subject { Some(column) } else { None }
    }

    pub fn in_words(&self) -> Option<String> {
        self.as_column().map(Column::in_words)
    }

    /// The title of an axis that shows it alone.
    pub fn title(&self) -> Option<String> {
        self.in_words().map(|words| capitalised(&words))
    }

    pub fn is_change(&self) -> bool {
        self.scale().is_change()
    }

    /// Whether lower values are better: as `[compare]` says of what it ranks by, and else if it is a cost.
    pub fn is_better_lower(&self, results: &Results<'_>) -> bool {
        let Some(column) = self.as_column() else { return false };
        match results.scenario().compare() {
            Some(compare) if self.is_change() || compare.by.id == column.id => compare.lower_is_better,
            _ => column.about.is_cost,
        }
    }

    pub fn has_unit_of(&self, other: &Self) -> bool {
        self.unit() == other.unit() && self.is_change() == other.is_change()
    }

    pub fn scale(&self) -> ScaleKey {
        self.as_column().map_or(ScaleKey::Common, |column| ScaleKey::Of(column.quantity))
    }

    pub fn unit(&self) -> DisplayUnit {
        self.as_column().map_or(DisplayUnit::Percent, |column| column.about.unit)
    }

    pub fn nature(&self) -> Nature {
        self.as_column().map_or(Nature::Plain, |column| column.about.nature)
    }

    /// The part of `scope` in which no value of `plotted` is repeated along an axis.
    pub fn scope<'s>(plotted: &[Self], scope: &Scope<'s>) -> Scope<'s> {
        let scenario = scope.results.scenario();
        let axes_of =
            |one: &Self| one.as_column().map_or(scope.axes.clone(), |column| scenario.axes_of(column));
        scope.along(&plotted.iter().flat_map(axes_of).collect::<Vec<_>>())
    }

    pub fn caveat(&self) -> Option<Caveat> {
        self.as_column()?.about.caveat
    }

    /// The best value, without the cost of the sample's interval.
    pub fn value(&self, results: &Results<'_>, point: usize) -> f64 {
        match self.subject {
            PlottedSubject::Column(column) => results.read(point, column).value,
            PlottedSubject::Reason(ending) => {
                results.point(point).share(|other| other == ending).best().value
            }
        }
    }

    pub fn mark(&self, results: &Results<'_>, point: usize) -> Mark {
        match self.subject {
            PlottedSubject::Column(column) if self.is_change() => Mark::of(results.read(point, column)),
            PlottedSubject::Column(column) => {
                Mark { best: results.read(point, column), sampled: results.read_sampled(point, column) }
            }
            PlottedSubject::Reason(ending) => {
                let share = results.point(point).share(|other| other == ending);
                Mark { best: share.best(), sampled: share.sampled() }
            }
        }
    }
}

/// The endings that happen at any point, by outcome.
pub(super) fn endings_that_happen(results: &Results<'_>) -> Vec<EndingId> {
    let rules = results.scenario().schema();
    let mut happens: List<EndingId, bool> = filled(false, rules.endings.len());
    for ending in (0..results.points()).flat_map(|point| &results.point(point).endings) {
        happens[ending.id] |= ending.count > 0 || ending.exact > 0.0;
    }
    let mut endings: Vec<EndingId> = happens.keys().filter(|&ending| happens[ending]).collect();
    endings.sort_by_key(|&ending| rules.endings[ending].outcome);
    endings
}
