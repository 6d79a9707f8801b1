//! How fighters fall: `[fight]`'s `hp`, `max_hp`, `damage` and `down`, with the defaults that the rules give them.

use hitcurve_base::error::{Error, Result};
use hitcurve_data::value::Type;
use hitcurve_program::fight::{HitPoints, PerTeam, Team, Term, Terms};
use hitcurve_rules::fight::Role;
use hitcurve_rules::ops::Binary;
use hitcurve_rules::tree::Expr;
use hitcurve_rules::{StatId, with_roles_swapped};
use rustc_hash::FxHashSet;

use super::QuestionReader;
use super::fight::{Scope, checked, for_both, for_each};
use super::kill::damage_output;
use crate::scenario::questions::dependence::read_by_attacks;
use crate::scenario::settings::hit_points;
use crate::scenario::settings::hit_points::{as_defenders, ignored_hp_error};
use crate::scenario::source::document::Item;

/// The value of `hp` for a fighter who cannot be worn down.
const NONE: &str = "none";

/// Adds how fighters fall to `terms`, whose other keys must have been read.
pub(super) fn read(reader: &mut QuestionReader<'_>, fight: &Item, terms: &mut Terms) -> Result<()> {
    let rules = reader.rules;
    if let Some(condition) = fight.get("down") {
        terms.down = for_both(reader, condition, Role::Defender, Scope::STATS, &Type::Bool)?;
    }
    // Any goal but a total, such as the fewest strikes, is about felling the defender.
    let seeks_fall = fight
        .get("goal")
        .is_some_and(|goal| goal.text().is_ok_and(|text| !text.to_lowercase().contains("_total")));
    let is_dummy_test = terms.is_passive(Team::Defender) && fight.get("down").is_none() && !seeks_fall;
    let usual =
        rules.fight.hp.as_ref().filter(|_| fight.get("hp").is_none() && !is_dummy_test).map(Item::of_formula);
    if let Some(by_side) = fight.get("hp").filter(|hp| hp.entries().is_ok()) {
        by_side.allow(&Team::BOTH.map(Team::name))?;
        reject_immortal(reader, by_side, terms)?;
    }
    for team in Team::BOTH {
        let Some(hp) = hit_points::of_side(fight, team).or(usual.as_ref()) else { continue };
        terms.hp[team] = of_side(reader, hp, team, fight.get("hp").is_some_and(|hp| hp.entries().is_ok()))?;
        let stat = terms.hp[team].as_ref().and_then(HitPoints::stat);
        let names_usual = stat.is_some() && stat == rules.declared_hp(team) && hp.number().is_err();
        if names_usual || usual.is_some() {
            add_usual(reader, fight, team, terms)?;
        }
    }
    if fight.get("max_hp").is_some() {
        terms.max_hp = for_each(reader, fight.get("max_hp"), Role::Defender, Scope::STATS)?;
    }
    if terms.hp.0.iter().any(Option::is_some) {
        terms.damage = Some(damage_output(rules, fight, "`hp`")?);
    } else if let Some(key) = ["damage", "max_hp"].into_iter().find(|key| fight.get(key).is_some()) {
        return Err(fight.require(key)?.place.error(format!("there is no `hp` for `{key}` to bear on")));
    } else if ["down", "limit", "strikes"].iter().all(|key| fight.get(key).is_none()) {
        return Err(endless(reader, fight));
    }
    reject_frozen(reader, fight, terms)?;
    reject_inverted(reader, terms)
}

/// One side's hit points. `is_own` if `hp` is this side's entry; otherwise it is written for the defender.
fn of_side(
    reader: &mut QuestionReader<'_>,
    hp: &Item,
    team: Team,
    is_own: bool,
) -> Result<Option<HitPoints>> {
    if hp.text().is_ok_and(|text| text.eq_ignore_ascii_case(NONE)) {
        return Ok(None);
    } else if let Some(stat) = hit_points::holder(hp, reader.rules, &reader.grid.stats, team) {
        return Ok(Some(HitPoints::Stat(stat)));
    }
    let term = if is_own {
        Term { formula: checked(reader, hp, Scope::STATS, &Type::Float)?, view: None }
    } else {
        for_both(reader, hp, Role::Defender, Scope::STATS, &Type::Float)?[team]
            .take()
            .expect("it serves both")
    };
    let Expr::Stat(stat) = term.formula.expr else { return Ok(Some(HitPoints::Number(term))) };
    // Under either group's name, a stat that serves both is each fighter's own.
    let own = reader.rules.inputs.get(stat).and_then(|input| reader.rules.team_stat(&input.name, team));
    Ok(Some(own.filter(|&own| own == stat || !is_own).map_or(HitPoints::Number(term), HitPoints::Stat)))
}

/// The rules' `down` and `max_hp`, for a side that has the rules' hit points.
fn add_usual(reader: &mut QuestionReader<'_>, fight: &Item, team: Team, terms: &mut Terms) -> Result<()> {
    let usual = &reader.rules.fight;
    let keys = [
        ("down", &usual.down, Type::Bool, &mut terms.down),
        ("max_hp", &usual.max_hp, Type::Float, &mut terms.max_hp),
    ];
    for (key, place, wanted, given) in keys {
        if let Some(place) = place.as_ref().filter(|_| fight.get(key).is_none()) {
            given[team] = for_both(reader, &Item::of_formula(place), Role::Defender, Scope::STATS, &wanted)?
                [team]
                .take();
        }
    }
    Ok(())
}

/// The error for a fight that nothing can end.
fn endless(reader: &QuestionReader<'_>, fight: &Item) -> Error {
    let error = fight.place.error("nothing can end this fight: it has no `hp`, `down`, `limit` or `strikes`");
    match reader.rules.likely_hp(Team::Defender) {
        Some(stat) => error.help(format!("add `hp = \"{}\"`", reader.grid.stats[stat].name)),
        None => error.help("add the stat that holds hit points, or a number: `hp = 100`"),
    }
}

/// Refuses hit points for one side only, if the other is struck too.
fn reject_immortal(reader: &QuestionReader<'_>, hp: &Item, terms: &Terms) -> Result<()> {
    let is_forgotten = |team: &Team| hp.get(team.name()).is_none() && !terms.is_passive(team.other());
    let Some(team) = Team::BOTH.into_iter().find(is_forgotten) else { return Ok(()) };
    let name = team.name();
    let value = match reader.rules.likely_hp(team) {
        Some(stat) => format!("\"{}\"", reader.grid.stats[stat].name),
        None => "100".into(),
    };
    Err(hp
        .place
        .error(format!("the {name} has no hit points here, so no blow could fell it"))
        .note(format!("if that is meant, add `{name} = \"{NONE}\"`"))
        .help(format!("give it some: `{name} = {value}`")))
}

/// Refuses hit points that fall apart from the stat of that name, where the stat is set or read.
fn reject_frozen(reader: &QuestionReader<'_>, fight: &Item, terms: &Terms) -> Result<()> {
    let (rules, stats) = (reader.rules, &reader.grid.stats);
    for team in Team::BOTH {
        let (Some(HitPoints::Number(Term { formula, .. })), Some(stat)) =
            (&terms.hp[team], rules.likely_hp(team))
        else {
            continue;
        };
        let name = &stats[stat].name;
        let read_by = |terms: &PerTeam<Option<Term>>| -> FxHashSet<StatId> {
            rules.of_both_fighters(
                terms.0.iter().flatten().flat_map(|term| term.formula.expr.bare_stats()).collect(),
            )
        };
        let is_read = read_by_attacks(rules, reader.grid, Some(terms), &[]).contains(&stat)
            || [&terms.down, &terms.every].into_iter().any(|terms| read_by(terms).contains(&stat));
        let is_part = rules.of_both_fighters(formula.expr.stats().into_iter().collect()).contains(&stat);
        if reader.grid.stats_set().contains(&stat) && !is_part {
            return Err(ignored_hp_error(&formula.place, stat, stats));
        } else if is_read {
            let error =
                formula.place.error(format!("`{name}` is read in the fight, but it is not what falls"));
            let name = as_defenders(name);
            let is_number = hit_points::of_side(fight, team).is_some_and(|hp| hp.number().is_ok());
            return Err(if is_number && rules.fight.hp.is_none() {
                error.help(format!("say in the rules that it is the hit points: `fight hp = {name}`"))
            } else {
                error.help(format!("give the stat this value, and write `hp = \"{name}\"`"))
            });
        }
    }
    Ok(())
}

/// Refuses a `down` that holds once the attacker has run out of what only blows take away: it would swap win and loss.
fn reject_inverted(reader: &QuestionReader<'_>, terms: &Terms) -> Result<()> {
    let Some(Term { formula, .. }) = &terms.down[Team::Defender] else { return Ok(()) };
    let rules = reader.rules;
    let changed = rules.inputs_changed();
    let role_of = |stat: StatId| Some(Role::of_stat(&rules.inputs.get(stat)?.name)?.0);
    let hp = terms.hp[Team::Attacker].as_ref().and_then(HitPoints::stat).or(rules.likely_hp(Team::Attacker));
    let is_lost_to_blows = |stat: StatId| {
        let is_struck = rules.inputs[stat].mirror.is_some_and(|mirror| changed.contains(&mirror));
        Some(stat) == hp || (is_struck && !changed.contains(&stat))
    };
    let is_inverted = |part: &Expr| {
        let lesser = match part {
            Expr::Binary(Binary::Less | Binary::AtMost | Binary::Equal, pair, _) => &pair[0],
            Expr::Binary(Binary::Greater | Binary::AtLeast, pair, _) => &pair[1],
            _ => return false,
        };
        part.stats().into_iter().all(|stat| role_of(stat) != Some(Role::Defender))
            && lesser
                .stats()
                .into_iter()
                .any(|stat| role_of(stat) == Some(Role::Attacker) && is_lost_to_blows(stat))
    };
    if !formula.expr.any(is_inverted) {
        return Ok(());
    }
    let reads_defender = formula.expr.stats().into_iter().any(|stat| role_of(stat) == Some(Role::Defender));
    let error = formula
        .place
        .error("this would fell each fighter when the other runs out")
        .note("`down` is written for the `defender`, and each fighter takes that role in turn");
    Err(if reads_defender {
        error.help("keep only the part about the `defender`")
    } else {
        error.help(format!("write `down = {}`", toml::Value::from(with_roles_swapped(&formula.text))))
    })
}
