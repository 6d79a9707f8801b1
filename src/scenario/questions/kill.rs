//! `[kill]`.

use super::Reader;
use crate::error::Result;
use crate::rules::{Formula, OutputId, Rules};
use crate::scenario::document::Item;
use crate::scenario::quantity::{KillFigure, Kind, Quantity};
use crate::source::Place;
use crate::value::Type;

pub(crate) struct Kill {
    pub hp: Formula,
    pub output: OutputId,
    pub within: Vec<u64>,
}

pub(super) fn read(reader: &mut Reader<'_>, item: &Item) -> Result<Kill> {
    item.allow(&["hp", "within", "damage"])?;
    let output = damage_output(reader.rules, item, "`[kill]`")?;
    let hp = item.require("hp")?;
    let hp = reader.formula(&hp.literal()?.text(), &hp.place, &Type::Float)?;
    if reader.questions.columns.read_by(&hp).iter().any(|column| column.about.kind != Kind::Fixed) {
        return Err(hp
            .place
            .error("`hp` may read inputs, vars, table columns and derived values, but no result"));
    }
    reader.questions.stats_measured.extend(hp.expr.stats());
    let mut add = |name: &str, figure: KillFigure, place: &Place| {
        let mut about = Quantity::Kill(figure).describe();
        about.caveat = about.caveat.filter(|_| reader.rules.states.is_empty());
        reader.add_column(name, Quantity::Kill(figure), about, place)
    };
    add("attacks", KillFigure::Mean, &item.place)?;
    add("attacks_p50", KillFigure::Median, &item.place)?;
    add("attacks_p95", KillFigure::P95, &item.place)?;
    let mut within = Vec::new();
    for attacks in item.list("within")? {
        let count = attacks.count(1)?;
        add(&format!("kill_within_{count}"), KillFigure::Within(within.len()), &attacks.place)?;
        within.push(count);
    }
    Ok(Kill { hp, output, within })
}

/// The one that `damage` names; else the one called that; else the only one.
pub(super) fn damage_output(rules: &Rules, item: &Item, needed_by: &str) -> Result<OutputId> {
    let names: Vec<&str> = rules.outputs.iter().map(|output| output.name.as_str()).collect();
    if let Some(named) = item.get("damage") {
        return named.one_of("output", &names).map(OutputId::from);
    }
    if let Some(damage) = rules.outputs.position(|output| output.name == "damage") {
        return Ok(damage);
    }
    match rules.outputs.first_key() {
        None => Err(item.place.error(format!("{needed_by} needs an output, and this scenario has none"))),
        Some(only) if names.len() == 1 => Ok(only),
        Some(_) => Err(item.place.error(format!("say which output is the `damage`: {}", names.join(", ")))),
    }
}
