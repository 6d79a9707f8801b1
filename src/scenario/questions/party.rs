//! What `[fight]` and the questions may say where a side is several fighters.

use hitcurve_base::error::Result;
use hitcurve_data::sheet::as_name;
use hitcurve_data::value::{Type, Unit, Value};
use hitcurve_program::fight::{
    FightValue, HitPoints, PartyTerms, PerTeam, SummedStat, Team, Term, Terms, TieBreak,
};
use hitcurve_rules::fight::Role;
use hitcurve_rules::tree::{Expr, TrialValue};
use hitcurve_rules::{Formula, StatId, rolling_formula};

use super::QuestionReader;
use super::fight::{Scope, checked, for_each};
use super::names::TrialName;
use crate::scenario::grid::stat::{Stat, StatKind};
use crate::scenario::source::document::{Entry, Item};
use crate::scenario::{Grid, Parties};

/// The terms that only parties have. The other `terms` must have been read.
pub(super) fn read(
    reader: &mut QuestionReader<'_>,
    fight: &Item,
    terms: &Terms,
    parties: &Parties,
) -> Result<PartyTerms> {
    let stats = &reader.grid.stats;
    let repeat = PerTeam::try_each(|team| {
        let Stat { name, ty, .. } = &stats[parties.side(team).repeat];
        let text = if *ty == Type::Dice { format!("roll({name})") } else { name.clone() };
        let formula = rolling_formula(&text, &fight.place, stats, Some(&Type::Int), Unit::Plain);
        // Rules that have a stat of that name leave no key to read.
        let once = || Term::constant(Value::Int(1), &fight.place);
        if stats[parties.side(team).repeat].kind == StatKind::Key {
            formula.map(|formula| Term { formula, view: None })
        } else {
            Ok(once())
        }
    })?;
    if let Some(initiative) = fight.get("initiative").filter(|_| terms.first == TieBreak::Together) {
        return Err(initiative
            .place
            .error("all strike `together`, so `initiative` would order nothing")
            .help("leave one of them out"));
    }
    let mut initiative =
        for_each(reader, fight.get("initiative"), Role::Attacker, Scope { own: &[], may_roll: true })?;
    for own in initiative.0.iter_mut().filter(|own| own.is_none() && fight.get("initiative").is_some()) {
        *own = Some(Term::constant(Value::Int(0), &fight.place));
    }
    let rest = fight.section("rest")?.iter().flat_map(Entry::flattened);
    let rest = rest.map(|(name, entry)| rested(reader, &name, entry, terms)).collect::<Result<Vec<_>>>()?;
    if let Some(section) = fight.get("rest").filter(|_| !parties.has_waves()) {
        let warning = section.place.error("nobody rests, since the defenders do not come in waves");
        reader.warnings.push(warning.help("part the waves of their `line_up` with `then`"));
    }
    let keys = parties
        .declared
        .sides
        .0
        .iter()
        .flat_map(|party| [party.count, party.target, party.repeat, party.line_up]);
    reader.questions.stats_measured.extend(keys.chain([parties.fingerprint]));
    Ok(PartyTerms {
        target: PerTeam::each(|team| parties.side(team).target),
        repeat,
        initiative,
        rest,
        summed: Vec::new(),
    })
}

/// One line of `[fight.rest]`: the state that it sets, or `None` for hit points, and its formula.
fn rested(
    reader: &mut QuestionReader<'_>,
    name: &str,
    Entry { key_place, item, .. }: &Entry,
    terms: &Terms,
) -> Result<(Option<StatId>, Formula)> {
    let (rules, stats) = (reader.rules, &reader.grid.stats);
    let hp = terms.hp[Team::Attacker].as_ref();
    let is_kept = |stat: &StatId| {
        rules.inputs.get(*stat).is_some_and(|input| {
            input.state.is_some() && !matches!(Team::of_stat(&input.name), Some((Team::Defender, _)))
        })
    };
    let named = stats.find(&format!("attacker.{name}")).or_else(|| stats.find(name));
    let is_hp = match hp.map(HitPoints::stat) {
        Some(held) if named.is_some() && held == named => true,
        Some(_) => name.eq_ignore_ascii_case("hp") && !named.iter().any(is_kept),
        None => false,
    };
    let Some(stat) = named.filter(is_kept).map(Some).filter(|_| !is_hp).or(is_hp.then_some(None)) else {
        let keys =
            rules.inputs.keys().filter(is_kept).map(|stat| stats[stat].name.trim_start_matches("attacker."));
        let error = key_place
            .error(format!("a rest sets the attackers' hit points and `state`, and `{name}` is neither"));
        return Err(error.suggest(name, keys.chain(hp.map(|_| "hp"))));
    };
    let has_float_damage = terms.damage.is_some_and(|damage| rules.outputs[damage].ty == Type::Float);
    let wanted = match stat.or(hp.and_then(HitPoints::stat)) {
        _ if stat.is_none() && has_float_damage => Type::Float,
        Some(stat) => stats[stat].ty.clone(),
        None => Type::Int,
    };
    let cleared = TrialName {
        name: "cleared".into(),
        read: Expr::Trial(TrialValue::OfFight(FightValue::Cleared)),
        ty: Type::Int,
    };
    Ok((stat, checked(reader, item, Scope { own: &[cleared], may_roll: true }, &wanted)?))
}

/// What the `shares` read by `end(…)` of a side or a fighter.
pub(super) fn summed(shares: &[Formula], grid: &Grid) -> Vec<SummedStat> {
    let Some(parties) = &grid.parties else { return Vec::new() };
    let mut ended = Vec::new();
    for share in shares {
        share.expr.walk(&mut |part| {
            ended.extend(if let Expr::Trial(TrialValue::End(stat)) = *part { Some(stat) } else { None })
        });
    }
    ended.sort_unstable();
    ended.dedup();
    let of_stat = |stat: StatId| {
        let (team, member, shared) = parties.declared.summand(stat)?;
        let shared = Some(shared).filter(|&shared| shared != parties.side(team).count);
        Some(SummedStat { stat, team, member: member.map(usize::from), shared })
    };
    ended.into_iter().filter_map(of_stat).collect()
}

impl QuestionReader<'_> {
    /// Refuses a term of one fighter's that would have to mean one of its foes, or that would not follow the fight.
    pub(super) fn review_terms_of_parties(&self) -> Result<()> {
        let Some((fight, parties)) = self.questions.fight.as_ref().zip(self.grid.parties.as_deref()) else {
            return Ok(());
        };
        let terms = &fight.terms;
        let party = terms.party.as_ref().expect("parties have their terms");
        for team in Team::BOTH {
            let hp = if let Some(HitPoints::Number(term)) = &terms.hp[team] { Some(term) } else { None };
            for term in [&terms.max_hp, &terms.start, &terms.strikes]
                .into_iter()
                .flat_map(|terms| &terms[team])
                .chain(hp)
            {
                self.review_term(parties, team, term, false)?;
            }
            for term in
                [&terms.down, &terms.every, &party.initiative].into_iter().flat_map(|terms| &terms[team])
            {
                self.review_term(parties, team, term, true)?;
            }
        }
        for (_, formula) in &party.rest {
            self.review_term(parties, Team::Attacker, &Term { formula: formula.clone(), view: None }, true)?;
        }
        terms.limit.iter().try_for_each(|Term { formula, .. }| {
            parties.reject_unclear(formula.expr.stats(), None, &formula.place, &self.grid.stats)
        })
    }

    /// A term `is_live` if it is read as the fight goes on.
    fn review_term(
        &self,
        parties: &Parties,
        team: Team,
        Term { formula, view }: &Term,
        is_live: bool,
    ) -> Result<()> {
        let stats = &self.grid.stats;
        let meant = |stat: StatId| {
            self.rules
                .inputs
                .get(stat)
                .and_then(|input| input.mirror)
                .filter(|_| *view == Some(Team::Defender))
                .unwrap_or(stat)
        };
        let at = |stat: StatId, what: &str| {
            formula.place.find(&stats[stat].name).error(format!("`{}` {what}", stats[stat].name))
        };
        for stat in formula.expr.stats() {
            let is_foes = parties
                .declared
                .summand(meant(stat))
                .is_some_and(|(owner, member, _)| owner != team && member.is_none());
            let changes =
                is_live && self.changing.contains(&stat) && formula.expr.bare_stats().contains(&stat);
            if is_foes && (changes || parties.differs_among(team.other(), meant(stat))) {
                return Err(at(stat, "would be a foe's here, and there are several")
                    .note("this is read for each fighter, of its own stats"));
            } else if changes && matches!(stats[stat].kind, StatKind::OfFighter(_)) {
                let error = at(stat, "changes in the fight, but here it would stay as it began");
                return Err(error.help(format!("for its first value, write `start({})`", stats[stat].name)));
            } else if view.is_some() && stats[stat].kind == StatKind::Key {
                return Err(
                    at(stat, "cannot serve both sides").help("write `{ attacker = …, defender = … }`")
                );
            } else if parties.side(team).swept_rows.len() > 1 && parties.side(team).swept_rows.contains(&stat)
            {
                let error = formula.place.error("this would be the sum over all the rows that are taken");
                return Err(
                    error.help(format!("give the column to a stat under `[{}]`, and read that", team.name()))
                );
            }
        }
        parties.reject_unclear(formula.expr.stats().into_iter().map(meant), Some(team), &formula.place, stats)
    }

    /// Refuses a question that names a side's stat as if the side were one fighter.
    pub(super) fn reject_one_for_many(&self, formula: &Formula) -> Result<()> {
        let (stats, Some(parties)) = (&self.grid.stats, &self.grid.parties) else { return Ok(()) };
        for stat in formula.expr.bare_stats() {
            let Some((team, None, _)) = parties.declared.summand(stat) else { continue };
            let differs = parties.differs_among(team, stat);
            if stats[stat].ty.is_number()
                && (differs || (parties.is_counted[team] && self.changing.contains(&stat)))
            {
                let name = &stats[stat].name;
                let error = formula.place.find(name).error(format!(
                    "each of the {}s has its own `{}`, so say which is meant",
                    team.name(),
                    stats[stat].key()
                ));
                let party = parties.side(team);
                let one =
                    format!("{}.{}.{}", team.name(), as_name(&party.members.raw[0].name), stats[stat].key());
                let error = if party.is_named {
                    error.note(format!("or name one fighter, as in `{one}`"))
                } else {
                    error
                };
                return Err(error.help(format!("for the side's sum, write `start({name})` or `end({name})`")));
            }
        }
        let mut timed = Vec::new();
        formula.expr.walk(&mut |part| {
            timed.extend(if let Expr::Start(stat) | Expr::Trial(TrialValue::End(stat)) = *part {
                Some(stat)
            } else {
                None
            })
        });
        if let Some(&stat) = timed
            .iter()
            .find(|&&stat| parties.declared.summand(stat).is_some() && !stats[stat].ty.is_number())
        {
            let error = formula.place.find(&stats[stat].name).error(format!(
                "a party's `start` and `end` are sums, and `{}` is no number",
                stats[stat].name
            ));
            return Err(error.help("keep it as an int, 1 or 0"));
        }
        let unsummed = timed.into_iter().filter(|&stat| parties.declared.summand(stat).is_none());
        parties.reject_unclear(
            formula.expr.bare_stats().into_iter().chain(unsummed),
            None,
            &formula.place,
            stats,
        )
    }
}
