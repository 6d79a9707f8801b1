//! A scenario's stats as a front end needs them, to offer a control for each.

use hitcurve_data::value::{Type, Unit};
use hitcurve_rules::{Rules, StatId};

use super::stat::{Stat, StatKind, Stats};

/// An input of the rules, or a var.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StatInfo {
    /// As [`Overrides::set`](crate::Overrides::set) takes it, such as `defender.ac`.
    pub name: String,
    /// What values it takes.
    pub ty: StatType,
    /// Whether 15 stands for 15%.
    pub is_percent: bool,
    /// The least and the greatest value that the rules allow, if they say.
    pub bounds: Option<(f64, f64)>,
    /// The rules' default, as a scenario would spell it without quotes. A var has none.
    pub default: Option<String>,
    /// The rules' comment on it; it may be empty.
    pub doc: String,
}

/// What values a stat takes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StatType {
    /// A whole number.
    Int,
    /// Any number.
    Float,
    /// `true` or `false`.
    Bool,
    /// Any text.
    Text,
    /// Dice, such as `2d6+1`.
    Dice,
    /// One of these words.
    Choice(Vec<String>),
}

/// Describes each input and var.
pub(crate) fn all(rules: &Rules, stats: &Stats) -> Vec<StatInfo> {
    let settable =
        stats.iter_enumerated().filter(|(_, stat)| matches!(stat.kind, StatKind::Input | StatKind::Var));
    let describe = |(id, stat): (StatId, &Stat)| {
        let input = rules.inputs.get(id);
        StatInfo {
            name: stat.name.clone(),
            ty: match &stat.ty {
                Type::Int => StatType::Int,
                Type::Float => StatType::Float,
                Type::Bool => StatType::Bool,
                Type::Text => StatType::Text,
                Type::Dice => StatType::Dice,
                Type::List(_) => unreachable!("no stat is a list"),
                Type::Choice(choices) => StatType::Choice(choices.to_vec()),
            },
            is_percent: stat.unit == Unit::Percent,
            bounds: stat.bounds.map(|bounds| (bounds.low.float(), bounds.high.float())),
            default: input.map(|input| input.default_text.clone()),
            doc: input.map(|input| input.doc.clone()).unwrap_or_default(),
        }
    };
    settable.map(describe).collect()
}
