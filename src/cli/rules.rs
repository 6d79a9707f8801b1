//! `rules`: lists the built-in rules, or describes one file of rules.

use std::path::Path;

use hitcurve_base::error::Result;
use hitcurve_base::number::counted;
use hitcurve_data::table::DataTable;
use hitcurve_data::value::Unit;
use hitcurve_rules::{Action, FightDefaults, Input, Reported, STATE_BOUNDS};

use super::terminal::{self, print_lines};
use crate::builtin;
use crate::host::Disk;
use crate::report::plain_text::table;
use crate::scenario::RulesFile;

/// A longer list of choices goes below the table.
const WIDEST_TYPE: usize = 44;
const MOST_HEADERS: usize = 12;

pub(super) fn rules(name: Option<&str>, wants_source: bool) -> Result<()> {
    let Some(name) = name else { return list() };
    let RulesFile { rules, source, warnings, .. } = RulesFile::load(name, Path::new(""), &Disk)?;
    terminal::warn(&warnings);
    if wants_source {
        return terminal::print(&source);
    }
    let outcomes: Vec<&str> = rules.outcomes.iter().map(|outcome| outcome.name.as_str()).collect();
    let mut lines: Vec<String> = rules.doc.lines().map(str::to_owned).collect();
    lines.extend([String::new(), format!("Outcomes: {}", outcomes.join(", "))]);

    let is_long = |input: &&Input| input.ty.to_string().len() > WIDEST_TYPE;
    let input = |input: &Input| {
        let bounds = input.bounds.filter(|&bounds| input.state.is_none() || bounds != STATE_BOUNDS);
        let bounds = bounds.map(|bounds| format!(", {} to {}", bounds.low, bounds.high)).unwrap_or_default();
        let unit = if input.unit == Unit::Percent { " percent" } else { "" };
        let ty = if is_long(&input) {
            "a choice, listed below".into()
        } else {
            format!("{}{unit}{bounds}", input.ty)
        };
        let formula = input.default_formula.iter().map(|formula| format!("By default {}.", formula.text));
        let doc: Vec<String> = [input.doc.clone()].into_iter().chain(formula).collect();
        vec![format!("{} = {}", input.name, input.default_text), ty, doc.join(" ").trim().into()]
    };
    let reported = |all: &[Reported]| {
        all.iter().map(|one| vec![one.name.clone(), one.ty.to_string(), one.doc.clone()]).collect()
    };
    let (states, inputs): (Vec<&Input>, Vec<&Input>) =
        rules.inputs.iter().partition(|input| input.state.is_some());
    let FightDefaults { hp, down, max_hp } = &rules.fight;
    let fight = [("hp", hp), ("down", down), ("max_hp", max_hp)].into_iter();
    let fight = fight.filter_map(|(key, place)| Some(vec![format!("{key} = {}", place.as_ref()?.text())]));
    let action = |action: &Action| vec![action.name.clone(), action.terms.clone(), action.doc.clone()];
    let sections: [(&str, Vec<Vec<String>>); 7] = [
        ("Actions", rules.declared_actions().iter().map(action).collect()),
        ("Inputs and their defaults", inputs.into_iter().map(input).collect()),
        (
            "State, which lasts from one attack to the next, and how it starts",
            in_pairs(states).into_iter().map(input).collect(),
        ),
        ("Tables", rules.tables.iter().map(|table| table_row(table)).collect()),
        ("Derived", reported(&rules.derived.raw)),
        ("Outputs", reported(&rules.outputs.raw)),
        ("Defaults for [fight] and [kill]", fight.collect()),
    ];
    for (title, rows) in sections.iter().filter(|(_, rows)| !rows.is_empty()) {
        lines.extend([String::new(), (*title).into()].into_iter().chain(table(&[""; 0], rows)));
    }
    lines.extend(
        rules
            .inputs
            .iter()
            .filter(is_long)
            .flat_map(|input| [String::new(), format!("{}: {}", input.name, input.ty)]),
    );
    print_lines(lines.iter().skip_while(|line| line.is_empty()))
}

/// Each fighter's state beside the other's of that name.
fn in_pairs(mut states: Vec<&Input>) -> Vec<&Input> {
    states.sort_by_key(|input| (input.place.file_name(), input.place.range().start, &input.name));
    states
}

fn table_row(table: &DataTable) -> Vec<String> {
    let mut headers: Vec<&str> = table.fields.iter().map(|field| field.header.text.as_str()).collect();
    headers.retain(|header| !header.is_empty());
    if headers.len() > MOST_HEADERS {
        headers.splice(MOST_HEADERS.., ["…"]);
    }
    vec![table.name.clone(), counted(table.labels.len(), "row"), headers.join(", ")]
}

fn list() -> Result<()> {
    let row = |name: &str| {
        Ok(vec![
            name.into(),
            RulesFile::load(name, Path::new(""), &Disk)?.rules.doc.lines().next().unwrap_or_default().into(),
        ])
    };
    print_lines(table(&[""; 0], &builtin::names().map(row).collect::<Result<Vec<_>>>()?))?;
    print_lines([
        "",
        "`hitcurve rules NAME` lists the inputs of one of these, a .rules file or a ModDamage config.",
    ])
}
