//! The page's account of the inputs: what is swept, what is set, and what is left at its default.

use indexmap::IndexMap;
use maud::{Markup, html};

use crate::number::counted;
use crate::report::words::listed;
use crate::rules::StatId;
use crate::rules::fight::Side;
use crate::scenario::{Assignment, Axis, AxisKind, Given, Scenario};

/// An axis with more steps is given by its ends.
const MOST_STEPS: usize = 12;

pub(super) fn section(scenario: &Scenario) -> Markup {
    let grid = scenario.grid();
    // The fighters have a section of their own.
    let is_listed = |name: &str| scenario.fight().is_none() || Side::of_stat(name).is_none();
    let mut defaults = defaults(scenario);
    defaults.retain(|(name, _)| is_listed(name));
    let fixed: Vec<_> = grid.fixed.iter().filter(|(name, _)| is_listed(name)).collect();
    let has_defaults = !defaults.is_empty() || scenario.fight().is_none();
    if !has_defaults && fixed.is_empty() && grid.axes.is_empty() {
        return html! {};
    }
    html! {
        section #inputs {
            h2 { "Inputs" }
            dl {
                @for (position, axis) in grid.columns().enumerate() {
                    dt { (axis.name) }
                    dd { (steps(scenario, position, axis)) }
                    @for edition in scenario.other_editions() { (patched_rows(scenario, edition, position)) }
                }
                @for (name, value) in fixed { dt { (name) } dd { (value) } }
            }
            @if has_defaults {
                details {
                    summary { "Inputs left at their defaults" }
                    dl { @for (name, default) in defaults { dt { (name) } dd { (default) } } }
                }
            }
        }
    }
}

/// What is said of each edition: once if it is the same for all, and else after the names of their builds.
pub(super) fn by_build<'a>(said: impl Iterator<Item = (&'a Scenario, Markup)>) -> Markup {
    let mut builds: IndexMap<String, (Markup, Vec<String>)> = IndexMap::new();
    for (edition, markup) in said {
        let (_, names) = builds.entry(markup.0.clone()).or_insert((markup, Vec::new()));
        names.extend(edition.sources().builds.iter().cloned());
    }
    let differs = builds.len() > 1;
    html! {
        @for (position, (markup, names)) in builds.into_values().enumerate() {
            @if position > 0 { br; }
            @if differs { strong { (listed(names)) ": " } }
            (markup)
        }
    }
}

pub(super) fn not_in_rules() -> Markup {
    html! { span.muted { "not in its rules" } }
}

/// Each input that some build leaves at its default.
fn defaults(scenario: &Scenario) -> Vec<(&str, Markup)> {
    let editions: Vec<_> = scenario.editions().map(|edition| (edition, edition.grid().stats_set())).collect();
    let default = |stat: StatId| {
        let mut is_left = false;
        let said = by_build(editions.iter().map(|(edition, set)| {
            let markup = match &edition.rules().inputs[stat] {
                input if input.is_borrowed => not_in_rules(),
                _ if set.contains(&stat) => html! { span.muted { "set above" } },
                input => {
                    is_left = true;
                    html! { (input.default_text) }
                }
            };
            (*edition, markup)
        }));
        is_left.then_some((scenario.rules().inputs[stat].name.as_str(), said))
    };
    scenario.rules().inputs.keys().filter_map(default).collect()
}

/// `axis` stands at this `position` among the grid's columns.
fn steps(scenario: &Scenario, position: usize, axis: &Axis) -> Markup {
    let has_patches = axis.kind == AxisKind::Builds && !scenario.other_editions().is_empty();
    if axis.len() > MOST_STEPS && !has_patches {
        return html! { @let [first, last] = axis.ends();
        (axis.label(first)) " to " (axis.label(last)) ", " (counted(axis.len(), "step")) };
    }
    html! {
        @for step in 0..axis.len() {
            @let edition = scenario.editions().find(|edition| edition.serves(axis, step)).unwrap_or(scenario);
            @let settings = settings(edition, position, step);
            @if step > 0 { @if settings.is_empty() && !has_patches { ", " } @else { br; } }
            (axis.label(step))
            @if !settings.is_empty() { span.muted { ": " (settings.join(", ")) } }
        }
    }
}

/// What the rows of an edition's own table set, where that is not what the first build's set.
fn patched_rows(first: &Scenario, edition: &Scenario, position: usize) -> Markup {
    let Some(axis) = edition.grid().columns().nth(position).filter(|axis| axis.kind == AxisKind::Table)
    else {
        return html! {};
    };
    let changes = |step: usize| {
        let [own, usual] = [edition, first].map(|edition| settings(edition, position, step));
        let changed: Vec<String> = own.into_iter().filter(|setting| !usual.contains(setting)).collect();
        (!changed.is_empty()).then(|| (axis.label(step), changed.join(", ")))
    };
    let rows: Vec<_> = (0..axis.len()).filter_map(changes).collect();
    html! {
        @if !rows.is_empty() {
            dt { (axis.name) " in " (listed(edition.sources().builds.clone())) }
            dd {
                @for (label, changed) in rows.iter().take(MOST_STEPS) { (label) span.muted { ": " (changed) } br; }
                @if rows.len() > MOST_STEPS { "and " (counted(rows.len() - MOST_STEPS, "more row")) }
            }
        }
    }
}

/// What a build or a table's row sets, such as `attacker.dice = 3`, on the axis at `position` among the grid's columns.
fn settings(edition: &Scenario, position: usize, step: usize) -> Vec<String> {
    let grid = edition.grid();
    let Some(axis) = grid.columns().nth(position) else { return Vec::new() };
    let mut settings = Vec::new();
    if axis.kind == AxisKind::Builds {
        let sources = edition.sources();
        settings.extend(sources.has_own_rules.then(|| format!("rules = {}", sources.rules)));
        settings.extend(sources.tables.iter().map(|(name, file)| format!("tables.{name} = {file}")));
    }
    let is_worth_saying = |Assignment { stat, .. }: &&Assignment| {
        grid.stats[*stat].kind.is_settable() && axis.kind != AxisKind::Stat(*stat)
    };
    let as_written = |Assignment { stat, given }: &Assignment| {
        let name = &grid.stats[*stat].name;
        match given {
            Given::Value(_, Some(text)) => format!("{name} = {text}"),
            Given::Value(value, None) => format!("{name} = {}", grid.stats.show(*stat, *value)),
            Given::Formula(formula) => format!("{name} = {}", formula.text),
            Given::Share(share) => format!("{name} + {share}"),
        }
    };
    settings.extend(axis.assignments(step).iter().filter(is_worth_saying).map(as_written));
    settings
}
