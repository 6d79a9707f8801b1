//! How many of a chart's views are drawn beforehand, so that the page stays small and quick to make.

use super::Views;
use crate::scenario::AxisId;

const MOST_VIEWS: usize = 400;
const MOST_BYTES_OF_A_CHART: usize = 250_000;
const MOST_BYTES_OF_A_PAGE: usize = 750_000;
/// Every selector is thinned to its ends and its middle before any has less.
const FEW_STEPS: usize = 3;

// About what these take at both widths once they are packed, as measured on the shipped scenarios.
const BYTES_OF_A_VIEW: usize = 200;
const BYTES_OF_A_PANEL: usize = 300;
const BYTES_OF_A_MARK: usize = 20;
/// Points take time to choose among even where they are not drawn, so they count too.
const POINTS_TO_A_BYTE: usize = 4;

/// The bytes that each chart's views may take, by max-min fairness: what one does not need is shared among the rest.
pub(in crate::report) fn allowances(charts: &[Views<'_, '_>]) -> Vec<usize> {
    let needs: Vec<usize> = charts.iter().map(|views| views.within(MOST_BYTES_OF_A_CHART).cost()).collect();
    let mut order: Vec<usize> = (0..charts.len()).collect();
    order.sort_by_key(|&chart| needs[chart]);
    let mut allowances = vec![0; charts.len()];
    let mut left = MOST_BYTES_OF_A_PAGE;
    for (served, &chart) in order.iter().enumerate() {
        allowances[chart] = needs[chart].min(left / (charts.len() - served));
        left -= allowances[chart];
    }
    // The needs are only estimates, so what is left goes to all that could use it.
    let spare = left / charts.iter().filter(|views| !views.selectors.is_empty()).count().max(1);
    allowances.iter().map(|bytes| (bytes + spare).min(MOST_BYTES_OF_A_CHART)).collect()
}

impl Views<'_, '_> {
    /// These views, with as many steps as are likely to fit in so many bytes.
    pub fn within(&self, bytes: usize) -> Self {
        let counts = self.selectors.iter().map(|selector| selector.steps.len().min(MOST_VIEWS)).collect();
        let mut views = Self { counts, ..self.clone() };
        while (views.count() > MOST_VIEWS || views.cost() > bytes) && views.thin() {}
        views
    }

    /// How many views are drawn beforehand, the default among them.
    pub fn count(&self) -> usize {
        let options =
            self.selectors.iter().zip(self.drawn_steps()).map(|(selector, steps)| {
                1 + steps.into_iter().filter_map(|step| selector.chosen(step)).count()
            });
        options.fold(1, usize::saturating_mul)
    }

    /// The likely bytes of all views but the default.
    pub fn cost(&self) -> usize {
        let chart = &self.planned.chart;
        let scope = &self.planned.scope;
        let places = chart.places().len().max(1);
        let whole = BYTES_OF_A_PANEL * chart.panels.len() + BYTES_OF_A_MARK * chart.marks().count();
        let cost = |choice: &Vec<Option<usize>>| {
            let pins = self.pins(choice);
            let free = scope.axes.iter().filter(|&&axis| pins.iter().all(|pin| pin.axis != axis));
            let length = |&axis: &AxisId| scope.grid().axes[axis].len();
            let points: usize = free.clone().map(length).product();
            let own_places: usize =
                free.filter(|axis| !self.planned.along.contains(axis)).map(length).product();
            let share = (whole / places * own_places.min(places)).max(BYTES_OF_A_PANEL);
            BYTES_OF_A_VIEW + share + points / POINTS_TO_A_BYTE
        };
        self.choices()[1..].iter().map(cost).fold(0, usize::saturating_add)
    }

    /// Takes steps from the longest selector, of numbers before one of names; `false` if none has any.
    fn thin(&mut self) -> bool {
        let urgency = |&at: &usize| {
            let count = self.counts[at];
            (count.min(FEW_STEPS + 1), self.selectors[at].axis.is_numeric(), count)
        };
        let Some(at) = (0..self.counts.len()).filter(|&at| self.counts[at] > 0).max_by_key(urgency) else {
            return false;
        };
        self.counts[at] -= self.counts[at].div_ceil(16);
        true
    }
}
