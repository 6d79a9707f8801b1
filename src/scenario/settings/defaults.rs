//! Defaults that are formulas of other inputs, as `weapon` is of `dice` and `sides`.

use hitcurve_base::error::{Error, Result};
use hitcurve_base::source::Place;
use hitcurve_data::value::Literal;
use hitcurve_rules::fight::Team;
use hitcurve_rules::{DefaultFormula, Rules, StatId, is_in_name, with_names_replaced};
use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::sections::Sections;
use super::sweep::{Origin, Setting, Sweep, SweepSteps};
use crate::scenario::grid::axis::AxisKind;
use crate::scenario::grid::stat::Stats;
use crate::scenario::party::Member;
use crate::scenario::source::document::Item;

/// Gives an input its default's formula, if that reads a stat that the scenario moves. Any other input keeps its plain
/// default.
pub(crate) fn follow(document: &Item, rules: &Rules, stats: &Stats, sections: &mut Sections) -> Result<()> {
    let weighed = weighed(document, stats)?;
    let mut moved: FxHashSet<StatId> = sections
        .stats_moved()
        .chain(weighed.iter().flat_map(|(stat, _)| sections.with_shared(*stat)))
        .collect();
    let formulas = rules.inputs.iter_enumerated().filter_map(|(stat, input)| {
        let formula = input.default_formula.as_ref()?;
        Some(Setting {
            origin: Origin::Rules,
            ..Setting::formula(stat, text_of(formula, stats, &moved)?, &formula.place)
        })
    });
    let mut waiting: Vec<Setting> = formulas.collect();
    if waiting.is_empty() {
        return Ok(());
    }
    let feeds = sole_readers(document, rules, stats, sections, &waiting);
    let claims = claims(sections, &weighed);
    reject_dropped(&claims, &feeds, stats)?;
    for claims in by_fighter(&claims, sections) {
        reject_dropped(&claims, &feeds, stats)?;
    }

    waiting.retain(|default| sections.base.iter().all(|setting| setting.stat != default.stat));
    while let Some(at) =
        waiting.iter().position(|default| reads(default, stats).any(|read| moved.contains(&read)))
    {
        moved.insert(waiting[at].stat);
        sections.base.push(waiting.swap_remove(at));
    }
    Ok(())
}

/// The stats under `[compare]`'s `weights`. An unknown one is refused when that section is read.
pub(crate) fn weighed<'d>(document: &'d Item, stats: &Stats) -> Result<Vec<(StatId, &'d Place)>> {
    let listed = document.get("compare").map_or(Ok(&[][..]), |compare| compare.list("weights"))?;
    Ok(listed.iter().filter_map(|item| Some((stats.find_loosely(item.text().ok()?)?, &item.place))).collect())
}

/// A default's formula, made to read the striker's own value of a `context` input that differs by side. `None` for the
/// mirror of some `state` outside a fight, where its fighter lacks the stats to read.
fn text_of(formula: &DefaultFormula, stats: &Stats, moved: &FxHashSet<StatId>) -> Option<String> {
    let mut names = formula.text.split(|c: char| !is_in_name(c));
    if names.any(|name| Team::of_stat(name).is_some() && stats.find(name).is_none()) {
        return None;
    }
    let striker = if formula.is_mirrored { Team::Defender } else { Team::Attacker };
    Some(with_names_replaced(&formula.text, |name| {
        let own = format!("{name}.{}", striker.name());
        moved.contains(&stats.find(&own)?).then_some(own)
    }))
}

/// The stats that a setting's formula names.
fn reads<'a>(setting: &'a Setting, stats: &'a Stats) -> impl Iterator<Item = StatId> + 'a {
    let text = match &setting.literal {
        Literal::Text(text) if setting.may_be_formula => text,
        _ => "",
    };
    stats.mentioned_in(text)
}

/// For each input that nothing reads but one default: the input whose default that is.
fn sole_readers(
    document: &Item,
    rules: &Rules,
    stats: &Stats,
    sections: &Sections,
    defaults: &[Setting],
) -> FxHashMap<StatId, StatId> {
    let mut read = rules.inputs_read();
    read.extend(sections.settings().flat_map(|setting| reads(setting, stats)));
    let terms = ["kill", "fight"].into_iter().filter_map(|key| document.get(key)).flat_map(Item::texts);
    read.extend(terms.flat_map(|text| stats.mentioned_in(text)));
    let mut read = rules.of_both_fighters(read);
    let mut readers = FxHashMap::default();
    for default in defaults {
        for stat in reads(default, stats) {
            if *readers.entry(stat).or_insert(default.stat) != default.stat {
                read.insert(stat);
            }
        }
    }
    readers.retain(|stat, _| !read.contains(stat));
    readers
}

/// What gives a stat its value, from the weakest up.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum SettingRank {
    Section,
    Roster,
    /// A fighter's section.
    Fighter,
    Sweep,
    Build,
    Override,
    /// A weight or spent points, which come on top of any value.
    Nudge,
}

/// The number of a sweep, and of one of its steps.
type SweepStep = (usize, usize);

/// One setting of a stat.
#[derive(Clone, Copy)]
struct StatClaim<'a> {
    stat: StatId,
    /// The stat as it is written, which may be a fighter's own for `stat`.
    named: StatId,
    rank: SettingRank,
    /// `None` if it holds at every point.
    step: Option<SweepStep>,
    place: &'a Place,
}

/// Every setting of a stat in the scenario, with its rank.
fn claims<'a>(sections: &'a Sections, weighed: &[(StatId, &'a Place)]) -> Vec<StatClaim<'a>> {
    let of = |setting: &'a Setting, rank: SettingRank, step: Option<SweepStep>| {
        let rank = if setting.origin == Origin::Override { SettingRank::Override } else { rank };
        StatClaim { stat: setting.stat, named: setting.stat, rank, step, place: &setting.place }
    };
    let everywhere = |stat: StatId, rank: SettingRank, place: &'a Place| StatClaim {
        stat,
        named: stat,
        rank,
        step: None,
        place,
    };
    let mut claims: Vec<StatClaim<'a>> =
        sections.base.iter().map(|setting| of(setting, SettingRank::Section, None)).collect();
    for (number, Sweep { steps, kind, place, .. }) in sections.sweeps.iter().enumerate() {
        match steps {
            SweepSteps::Range { stat, .. } if sections.tuned == Some(*stat) => {
                claims.push(everywhere(*stat, SettingRank::Override, place));
            }
            SweepSteps::Range { stat, .. } => claims.push(everywhere(*stat, SettingRank::Sweep, place)),
            SweepSteps::List { values, .. } => claims.push(of(&values[0], SettingRank::Sweep, None)),
            SweepSteps::Spend(spend) => {
                claims.extend(
                    spend.on.iter().map(|(stat, place)| everywhere(*stat, SettingRank::Nudge, place)),
                );
            }
            SweepSteps::Choices(choices) => {
                let rank = if *kind == AxisKind::Builds { SettingRank::Build } else { SettingRank::Sweep };
                for (step, choice) in choices.iter().enumerate() {
                    claims.extend(
                        choice.settings.iter().map(|setting| of(setting, rank, Some((number, step)))),
                    );
                }
            }
        }
    }
    for (number, roster) in (sections.sweeps.len()..).zip(&sections.rosters) {
        for (step, row) in roster.rows.iter().enumerate() {
            claims.extend(
                row.settings.iter().map(|setting| of(setting, SettingRank::Roster, Some((number, step)))),
            );
        }
    }
    claims.extend(weighed.iter().map(|&(stat, place)| everywhere(stat, SettingRank::Nudge, place)));
    claims
}

/// For each fighter who has a setting of its own: all the `claims` that bear on it, as claims on its side's stats.
fn by_fighter<'a>(claims: &[StatClaim<'a>], sections: &Sections) -> Vec<Vec<StatClaim<'a>>> {
    let Some(parties) = &sections.parties else { return Vec::new() };
    let owners: IndexSet<_> =
        claims.iter().filter_map(|claim| Some(parties.owners.get(&claim.stat)?.0)).collect();
    let of_fighter = |fighter: Member| {
        let as_seen = |&claim: &StatClaim<'a>| match parties.owners.get(&claim.stat) {
            Some(&(owner, stat)) => {
                let rank = if claim.rank == SettingRank::Section { SettingRank::Fighter } else { claim.rank };
                (owner == fighter).then_some(StatClaim { stat, rank, ..claim })
            }
            None if claim.rank == SettingRank::Roster => {
                claim.step.filter(|&(_, row)| row == usize::from(fighter.1)).map(|_| claim)
            }
            None => Some(claim),
        };
        claims.iter().filter_map(as_seen).collect()
    };
    owners.into_iter().map(of_fighter).collect()
}

/// Refuses a value that would count for nothing, since the one default that reads it is replaced.
fn reject_dropped(claims: &[StatClaim<'_>], feeds: &FxHashMap<StatId, StatId>, stats: &Stats) -> Result<()> {
    let wholes: FxHashSet<StatId> = feeds.values().copied().collect();
    let mut by_step: FxHashMap<(StatId, Option<SweepStep>), Vec<&StatClaim<'_>>> = FxHashMap::default();
    let mut by_sweep: FxHashMap<StatId, Vec<&StatClaim<'_>>> = FxHashMap::default();
    for claim in
        claims.iter().filter(|claim| claim.rank != SettingRank::Nudge && wholes.contains(&claim.stat))
    {
        by_step.entry((claim.stat, claim.step)).or_default().push(claim);
        let firsts = by_sweep.entry(claim.stat).or_default();
        if claim.step.is_none() || firsts.iter().all(|first| first.sweep() != claim.sweep()) {
            firsts.push(claim);
        }
    }
    for part in claims {
        let readers = std::iter::successors(feeds.get(&part.stat), |reader| feeds.get(reader));
        for &reader in readers.take(feeds.len()) {
            let in_step = by_step.get(&(reader, part.step)).into_iter().flatten();
            let across =
                by_sweep.get(&reader).into_iter().flatten().filter(|whole| whole.sweep() != part.sweep());
            if let Some(whole) = in_step.chain(across).find(|whole| whole.rank <= part.rank) {
                return Err(dropped(part, whole, stats));
            }
        }
    }
    Ok(())
}

impl StatClaim<'_> {
    fn sweep(&self) -> Option<usize> {
        self.step.map(|(sweep, _)| sweep)
    }
}

/// The error for a `part` of a default, where the `whole` is set too.
fn dropped(part: &StatClaim<'_>, whole: &StatClaim<'_>, stats: &Stats) -> Error {
    let [part_name, whole_name] = [part, whole].map(|claim| &stats[claim.named].name);
    part.place
        .error(format!("`{part_name}` counts for nothing where `{whole_name}` is set"))
        .and_at(whole.place, "set here")
        .note(format!("only the default of `{whole_name}` reads it"))
        .help(format!("make it a part of `{whole_name}`, or leave one of them out"))
}
