//! `rules`.

use std::path::Path;

use super::terminal::{self, print_lines, table};
use crate::error::Result;
use crate::host::Disk;
use crate::rules::{Input, Reported, builtin};
use crate::scenario::RulesFile;
use crate::value::Unit;

/// A longer list of choices goes below the table.
const WIDEST_TYPE: usize = 44;

pub(super) fn rules(name: Option<&str>, wants_source: bool) -> Result<()> {
    let Some(name) = name else { return list() };
    let RulesFile { rules, source, warnings } = RulesFile::load(name, Path::new(""), &Disk)?;
    terminal::warn(&warnings);
    if wants_source {
        return terminal::print(&source);
    }
    let outcomes: Vec<&str> = rules.outcomes.iter().map(|outcome| outcome.name.as_str()).collect();
    let mut lines: Vec<String> = rules.doc.lines().map(str::to_owned).collect();
    lines.extend([String::new(), format!("Outcomes: {}", outcomes.join(", "))]);

    let is_long = |input: &&Input| input.ty.to_string().len() > WIDEST_TYPE;
    let input = |input: &Input| {
        let bounds =
            input.bounds.map(|bounds| format!(", {} to {}", bounds.low, bounds.high)).unwrap_or_default();
        let unit = if input.unit == Unit::Percent { " percent" } else { "" };
        let ty = if is_long(&input) {
            "a choice, listed below".into()
        } else {
            format!("{}{unit}{bounds}", input.ty)
        };
        vec![format!("{} = {}", input.name, input.default_text), ty, input.doc.clone()]
    };
    let reported = |all: &[Reported]| {
        all.iter().map(|one| vec![one.name.clone(), one.ty.to_string(), one.doc.clone()]).collect()
    };
    let sections: [(&str, Vec<Vec<String>>); 3] = [
        ("Inputs and their defaults", rules.inputs.iter().map(input).collect()),
        ("Derived", reported(&rules.derived.raw)),
        ("Outputs", reported(&rules.outputs.raw)),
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
