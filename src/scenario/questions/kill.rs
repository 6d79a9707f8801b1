//! Reads `[kill]`, which asks how many attacks it takes to fell a target.

use hitcurve_base::error::Result;
use hitcurve_base::source::Place;
use hitcurve_data::value::{Type, Value};
use hitcurve_rules::fight::Team;
use hitcurve_rules::ops::Binary;
use hitcurve_rules::tree::Expr;
use hitcurve_rules::{Formula, Input, OutputId, Rules, StatId};

use super::QuestionReader;
use super::fight::{Scope, checked};
use crate::scenario::questions::quantity::{KillFigure, Quantity, QuantityKind};
use crate::scenario::settings::hit_points::as_defenders;
use crate::scenario::source::document::Item;

/// A `[kill]` section, checked.
pub(crate) struct Kill {
    pub hp: Formula,
    /// The stat that `hp` names, if the rules see it fall.
    pub falling: Option<StatId>,
    /// The rules' condition for being down, if `hp` is their hit points.
    pub down: Option<Formula>,
    /// How much more damage than `hp` it takes to meet `down`, where attacks are independent.
    pub excess: f64,
    /// Whether attacks depend on those before them, and so are played as a fight.
    pub is_played: bool,
    /// The output that is the damage.
    pub output: OutputId,
    /// The numbers of attacks for which the chance of a kill is asked.
    pub within: Vec<u64>,
}

pub(super) fn read(reader: &mut QuestionReader<'_>, item: &Item) -> Result<Kill> {
    item.allow(&["hp", "within", "damage"])?;
    if reader.grid.parties.is_some() {
        let error = item
            .place
            .error("`[kill]` is one fighter's attacks on one other, and this is a fight of parties");
        return Err(error.help(
            "read `strikes`, with `strikes = { defender = 0 }` under `[fight]` for foes who stand still",
        ));
    }
    if reader.rules.best_play().is_some() {
        let error =
            item.place.error("`[kill]` does not follow the best play, which is that of the `[fight]`");
        return Err(error.help(
            "read `strikes`, with `strikes = { defender = 0 }` and `goal = \"least(strikes)\"` there",
        ));
    }
    let output = damage_output(reader.rules, item, "`[kill]`")?;
    let rules = reader.rules;
    let usual = rules.fight.hp.as_ref().map(Item::of_formula);
    let hp = item.get("hp").or(usual.as_ref()).ok_or_else(|| {
        let stat = rules.likely_hp(Team::Defender).map(|stat| format!("\"{}\"", rules.inputs[stat].name));
        item.place.error("`hp` is missing").help(format!("add `hp = {}`", stat.as_deref().unwrap_or("100")))
    })?;
    let text = hp.literal()?.text();
    let text = if item.get("hp").is_some() { text } else { as_defenders(&text) };
    let hp = reader.formula(&text, &hp.place, &Type::Float)?;
    if reader.questions.columns.read_by(&hp).iter().any(|column| column.about.kind != QuantityKind::Fixed) {
        return Err(hp
            .place
            .error("`hp` may read inputs, vars, table columns and derived values, but no result"));
    }
    reader.questions.stats_measured.extend(hp.expr.stats());
    let falling = falling_stat(rules, &hp)?;
    let is_usual =
        item.get("hp").is_none() || (falling.is_some() && falling == rules.declared_hp(Team::Defender));
    let down = rules.fight.down.as_ref().filter(|_| is_usual);
    let down =
        down.map(|place| checked(reader, &Item::of_formula(place), Scope::STATS, &Type::Bool)).transpose()?;
    let excess = down.as_ref().map_or(Some(0.0), |down| excess(down, falling?, &rules.outputs[output].ty));
    let is_watched =
        |stat: StatId| rules.inputs_read().contains(&stat) || rules.inputs_changed().contains(&stat);
    // Only a fight can tell the rules which output an action on oneself keeps from the target.
    let has_own_damage =
        rules.usual_damage() != Some(output) && rules.actions.iter().any(|action| action.reach.is_friendly());
    let is_played =
        rules.has_lasting_state() || has_own_damage || falling.is_some_and(is_watched) || excess.is_none();
    if is_played && reader.questions.fight.is_none() {
        reader.questions.columns.mark_as_of_first_attack();
    }
    let mut add = |name: &str, figure: KillFigure, place: &Place| {
        let mut about = Quantity::Kill(figure).describe();
        about.caveat = about.caveat.filter(|_| !is_played);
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
    Ok(Kill { hp, falling, down, excess: excess.unwrap_or(0.0), is_played, output, within })
}

/// The target's stat that `hp` names, if it is the rules' hit points or their state.
fn falling_stat(rules: &Rules, hp: &Formula) -> Result<Option<StatId>> {
    let Expr::Stat(stat) = hp.expr else { return Ok(None) };
    let input = rules.inputs.get(stat).filter(|input| !input.name.starts_with("attacker."));
    let Some(Input { name, state, .. }) = input else { return Ok(None) };
    if state.is_some() || rules.declared_hp(Team::Defender) == Some(stat) {
        return Ok(Some(stat));
    } else if rules.fight.hp.is_some() || !rules.inputs_read().contains(&stat) {
        return Ok(None);
    }
    Err(hp
        .place
        .error(format!("the rules read `{name}`, but do not say whether it falls"))
        .note(format!("for a plain amount of damage, write `hp = \"{name} + 0\"`"))
        .help(format!("for them to see it fall, add `fight hp = {name}` to the rules")))
}

/// The damage past `hp` that fells the target, if `down` only compares the stat with a number.
fn excess(down: &Formula, hp: StatId, damage: &Type) -> Option<f64> {
    let Expr::Binary(op, pair, _) = &down.expr else { return None };
    match (op, &**pair) {
        (Binary::AtMost, [Expr::Stat(stat), Expr::Constant(bound)]) if *stat == hp => Some(-bound.float()),
        (Binary::Less, [Expr::Stat(stat), Expr::Constant(Value::Int(bound))])
            if *stat == hp && *damage == Type::Int =>
        {
            Some(1.0 - *bound as f64)
        }
        _ => None,
    }
}

/// The output that counts as damage: the one that the key `damage` names, else the one called that, else the only one.
pub(super) fn damage_output(rules: &Rules, item: &Item, needed_by: &str) -> Result<OutputId> {
    let names: Vec<&str> = rules.outputs.iter().map(|output| output.name.as_str()).collect();
    if let Some(named) = item.get("damage") {
        return named.one_of("output", &names).map(OutputId::from);
    }
    match rules.usual_damage() {
        Some(damage) => Ok(damage),
        None if names.is_empty() => {
            Err(item.place.error(format!("{needed_by} needs an output, and this scenario has none")))
        }
        None => Err(item.place.error(format!("say which output is the `damage`: {}", names.join(", ")))),
    }
}
