//! What a patch may have missed: a stat that its rules lack, or a file that is still read under another name.

use rustc_hash::FxHashSet;

use super::Patch;
use crate::error::{Error, Result};
use crate::rules::{Formula, Rules, StatId};
use crate::scenario::axis::AxisKind;
use crate::scenario::sections::Sections;
use crate::scenario::stat::{StatKind, Stats};
use crate::scenario::sweep::Sweep;
use crate::table::{Table, Tables};

/// Refuses a build that sets an input of other builds' rules. Warns of an input that is set for every build, but
/// that these `rules` have dropped from the `first` ones, unless one of the `formulas` reads it.
pub(in crate::scenario) fn review_inputs(
    Sections { base, sweeps, .. }: &Sections,
    [rules, first]: [&Rules; 2],
    stats: &Stats,
    formulas: &[&Formula],
) -> Result<Vec<Error>> {
    let lacks = |rules: &Rules, stat: StatId| {
        let input = if let StatKind::ForSide(_, shared) = stats[stat].kind { shared } else { stat };
        rules.inputs.get(input).is_some_and(|input| input.is_borrowed)
    };
    let of_kind =
        |kind: AxisKind| sweeps.iter().filter(move |sweep| sweep.kind == kind).flat_map(Sweep::settings);
    if let Some(setting) = of_kind(AxisKind::Builds).find(|setting| lacks(rules, setting.stat)) {
        let name = &stats[setting.stat].name;
        let error = setting.place.error(format!("this build's rules have no input `{name}`"));
        return Err(error.note("only another build's rules have it"));
    }
    let mut known: FxHashSet<StatId> = formulas.iter().flat_map(|formula| formula.expr.stats()).collect();
    let mut warnings = Vec::new();
    for setting in base.iter().chain(of_kind(AxisKind::Table)) {
        if lacks(rules, setting.stat) && !lacks(first, setting.stat) && known.insert(setting.stat) {
            let name = &stats[setting.stat].name;
            let warning = setting
                .place
                .error(format!("a build's rules have no input `{name}`, so this does nothing there"));
            let remedy = match setting.column {
                Some(_) => "`ignore` the column in the build's `tables`",
                None => "set it only in the builds that have it",
            };
            warnings
                .push(warning.help(format!("{remedy}; if it was renamed, set the new name in this build")));
        }
    }
    Ok(warnings)
}

/// Warns where the patch replaces a table, but leaves another that is read from the same file.
pub(in crate::scenario) fn review_twins(patch: &Patch<'_>, [own, first]: [&Tables; 2]) -> Vec<Error> {
    fn file_of(table: &Table) -> Option<&str> {
        Some(table.fields.first()?.header.place.file_name())
    }
    let warnings = patch.tables.iter().filter_map(|entry| {
        let replaced = file_of(first.find(&entry.key)?)
            .filter(|&file| Some(file) != own.find(&entry.key).and_then(|own| file_of(own)))?;
        let twin = own
            .iter()
            .find(|table| file_of(table) == Some(replaced) && patch.table(&table.name).is_none())?;
        let warning = entry.key_place.error(format!("`{}` still reads {replaced}", twin.name));
        Some(warning.help(format!("to patch it too, give this build a `tables.{}`", twin.name)))
    });
    warnings.collect()
}
