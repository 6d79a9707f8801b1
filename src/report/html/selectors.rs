//! The lists above a chart, one for each axis that it leaves out.

use hitcurve_base::number::grouped;
use maud::{Markup, html};

use super::Viewpoint;
use crate::report::chart::{Selector, ViewChoice, Views};
use crate::report::words::{capitalised, in_words};

/// The most steps in a selector of a live page, which draws a view when it is chosen.
const MOST_LIVE_STEPS: usize = 1000;

/// The step that the reader has chosen on each selector, if the axis still has it.
pub(super) fn chosen_steps(views: &Views<'_, '_>, viewpoint: &Viewpoint) -> Vec<Option<usize>> {
    let labels = viewpoint.views.get(views.planned.chart.name());
    let step = |selector: &Selector<'_>| {
        let label = labels?.get(&selector.axis.name)?;
        selector.some_steps(MOST_LIVE_STEPS).into_iter().find(|&step| selector.axis.label(step) == **label)
    };
    views.selectors.iter().map(step).collect()
}

pub(super) fn choice(views: &Views<'_, '_>, steps: &[Option<usize>]) -> ViewChoice {
    views.selectors.iter().zip(steps).map(|(selector, &step)| selector.chosen(step?)).collect()
}

/// A chart's selectors, hidden until a script can work them.
pub(super) fn selectors(views: &Views<'_, '_>, chosen: &[Option<usize>], viewpoint: &Viewpoint) -> Markup {
    let offered: Vec<Vec<usize>> = match viewpoint.is_live {
        true => views.selectors.iter().map(|selector| selector.some_steps(MOST_LIVE_STEPS)).collect(),
        false => views.drawn_steps().collect(),
    };
    let lists = || views.selectors.iter().zip(&offered);
    let thinned: Vec<String> = lists().filter_map(|(selector, steps)| thinning(selector, steps)).collect();
    html! {
        @if !offered.is_empty() {
            div.selectors hidden {
                @for ((selector, steps), &chosen) in lists().zip(chosen) { (list(selector, steps, chosen)) }
                @if !thinned.is_empty() { small.muted { "To keep the page small: " (thinned.join("; ")) "." } }
            }
        }
    }
}

/// One selector. An option's value is its part of a [`ViewChoice`], so a list with no steps keeps its place.
fn list(selector: &Selector<'_>, steps: &[usize], chosen: Option<usize>) -> Markup {
    let axis = selector.axis;
    let default =
        selector.stands_at.map_or("Several".into(), |step| format!("{} (default)", axis.label(step)));
    html! {
        label hidden[steps.is_empty()] {
            span { (capitalised(&in_words(&axis.name))) }
            select.tool data-axis=(axis.name) autocomplete="off" {
                option value="" { (default) }
                @for &step in steps {
                    option value={ @if let Some(step) = selector.chosen(step) { (step) } } selected[chosen == Some(step)] {
                        (axis.label(step))
                    }
                }
            }
        }
    }
}

/// `7 of 20 steps of level`, unless `steps` are all.
fn thinning(selector: &Selector<'_>, steps: &[usize]) -> Option<String> {
    let name = in_words(&selector.axis.name);
    match steps.len() {
        0 => Some(format!("no choice of {name}")),
        count if count == selector.steps.len() => None,
        count => Some(format!("{count} of {} steps of {name}", grouped(selector.steps.len() as u64))),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::report::html::live_report;
    use crate::{Method, Overrides, RunOptions, Scenario};

    /// The damage's histogram, for a reader who chose the step with this label.
    fn live_figure(label: &str) -> String {
        let text = "rules = 'd20'\nattacker.bonus = 0\nsweep = { stat = 'defender.ac', from = 1, to = 500 }";
        let scenario = Scenario::parse(text, "x.toml", &Overrides::default()).unwrap();
        let results = scenario.run(&RunOptions::default().method(Method::Exact)).unwrap();
        let viewpoint = json!({ "views": { "damage-histogram": { "defender.ac": label } } });
        let report = live_report(&results, &serde_json::from_value(viewpoint).unwrap());
        let (_, rest) = report.split_once("id=\"chart-damage-histogram\"").unwrap();
        rest.split("</figure>").next().unwrap().into()
    }

    #[test]
    fn a_live_page_offers_every_step_and_draws_only_the_chosen_one() {
        let figure = live_figure("12");
        assert_eq!(figure.matches("<option").count(), 501);
        assert!(figure.contains(" selected>12<") && figure.contains("Defender AC 12: 55.00% are 0"));
        assert!(figure.contains("\"wide\":null"));
    }

    #[test]
    fn a_step_that_the_axis_has_lost_gives_the_default() {
        let figure = live_figure("501");
        assert!(!figure.contains(" selected>") && figure.contains("3 of 500 points"));
    }
}
