//! Works out who fights at a point, and each one's stats.
//!
//! A formula of one fighter may read another's stat, so values are worked out on demand and memoised. A value that
//! needs another says which, and is tried again after it; so no chain of formulas can overflow the stack.

use std::rc::Rc;

use hitcurve_base::error::{Error, Result};
use hitcurve_base::index::List;
use hitcurve_base::limits::{FIGHTERS, KINDS};
use hitcurve_base::source::Place;
use hitcurve_data::value::{Value, hash_text, mix};
use hitcurve_program::evaluate;
use hitcurve_program::fight::{Cast, KindId, KindStats};
use hitcurve_rules::fight::{PerTeam, Team};
use hitcurve_rules::{Formula, StatId};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use super::line_up::{Listed, Waves};
use super::{Member, MemberId, Parties};
use crate::scenario::grid::Grid;
use crate::scenario::grid::axis::Given;
use crate::scenario::grid::stat::StatKind;
use crate::scenario::grid::values::{PointDraft, SetBy};

/// A value to work out: a stat as one member has it, or as all have.
type Wanted = (Option<Member>, StatId);

/// Why a value could not be worked out yet.
enum Halt {
    Needs(Wanted),
    Fails(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Fails(error)
    }
}

type Attempt<T> = std::result::Result<T, Halt>;

/// Each wave's members, with how many of each stand there.
type Fielded = Vec<Vec<(MemberId, usize)>>;

/// One setting of a stat: a formula, or else a value.
#[derive(Clone, Copy)]
struct Layer<'a> {
    set_by: SetBy,
    formula: Option<&'a Formula>,
    value: Value,
}

struct Resolver<'a> {
    grid: &'a Grid,
    parties: &'a Parties,
    draft: &'a PointDraft<'a>,
    known: FxHashMap<Wanted, Value>,
    /// Holds what a formula reads, while it is evaluated.
    scratch: List<StatId, Value>,
    line_ups: PerTeam<Option<Rc<Waves>>>,
}

impl Parties {
    /// The values of a point, and who fights there. A stat that differs among fighters has the first one's value.
    pub(in crate::scenario) fn resolve(
        &self,
        grid: &Grid,
        draft: &PointDraft<'_>,
    ) -> Result<(List<StatId, Value>, Cast)> {
        let mut resolver = Resolver::new(grid, self, draft);
        let fielded = PerTeam::try_each(|team| resolver.complete(|resolver| resolver.fielded(team)))?;
        let kinds = PerTeam::try_each(|team| resolver.kinds(team, &fielded[team]))?;

        let mut values = draft.values.clone();
        let varying = self.variation.varying.0.iter().flatten();
        let is_shared = |stat: &&StatId| !self.declared.owners.contains_key(stat);
        let of_kinds = Team::BOTH.into_iter().flat_map(|team| {
            kinds[team].keys().flat_map(move |&member| &self.side(team).members[member].own)
        });
        for &stat in grid
            .stats_with_formulas()
            .iter()
            .filter(is_shared)
            .chain(varying)
            .chain(&self.declared.mentioned)
            .chain(of_kinds)
        {
            values[stat] = resolver.complete(|resolver| resolver.get(None, stat))?;
        }
        let mut cast = Cast { kinds: List::new(), attackers: Vec::new(), waves: Vec::new() };
        for team in Team::BOTH {
            let first = cast.kinds.len();
            for &member in kinds[team].keys() {
                cast.kinds.push(resolver.kind((team, member), &values)?);
            }
            let kind = |member: &MemberId| {
                kinds[team].get_index_of(member).map(|position| KindId::from(first + position))
            };
            let line = |wave: &Vec<(MemberId, usize)>| {
                wave.iter()
                    .filter_map(|(member, copies)| Some(std::iter::repeat_n(kind(member)?, *copies)))
                    .flatten()
                    .collect()
            };
            match team {
                Team::Attacker => cast.attackers = line(&fielded[team][0]),
                Team::Defender => cast.waves = fielded[team].iter().map(line).collect(),
            }
        }
        let copies: Vec<usize> = kinds.0.iter().flat_map(IndexMap::values).copied().collect();
        for &(stat, total) in &self.totals {
            values[total] = self.total(stat, &cast, &copies, grid)?;
        }
        values[self.fingerprint] = Value::Int(self.hash(&cast, grid) as i64);
        Ok((values, cast))
    }

    /// Fills in the own stats of the members who do not fight at the point too, as far as they can be worked out.
    pub(in crate::scenario) fn add_absent(
        &self,
        grid: &Grid,
        draft: &PointDraft<'_>,
        values: &mut List<StatId, Value>,
    ) {
        let mut resolver = Resolver::new(grid, self, draft);
        for &own in self.declared.owners.keys() {
            values[own] = resolver.complete(|resolver| resolver.get(None, own)).unwrap_or(values[own]);
        }
    }

    /// The sum of a side's or a member's `stat` over its fighters, of whose kinds there are so many `copies`.
    fn total(&self, stat: StatId, cast: &Cast, copies: &[usize], grid: &Grid) -> Result<Value> {
        let (team, member, shared) = self.declared.summand(stat).expect("only these have totals");
        let is_summed = |kind: &KindStats| {
            kind.team == team && member.is_none_or(|member| usize::from(member) == kind.member)
        };
        let each = |kind: &KindStats| {
            if shared == self.side(team).count { Value::Int(1) } else { kind.values[shared] }
        };
        let kinds = cast.kinds.iter().zip(copies).filter(|(kind, _)| is_summed(kind));
        let mut values = kinds.flat_map(|(kind, &copies)| std::iter::repeat_n(each(kind), copies));
        let sum = values.try_fold(grid.stats[stat].ty.zero(), Value::plus);
        sum.ok_or_else(|| Error::new(format!("the sum of `{}` is too large", grid.stats[stat].name)))
    }

    /// A hash of the fighters, in their order. As for a seed, a stat at its default adds nothing.
    fn hash(&self, cast: &Cast, grid: &Grid) -> u64 {
        let of_kind = |kind: &KindStats| {
            let (party, varying) = (self.side(kind.team), &self.variation.varying[kind.team]);
            let others = varying.iter().filter(|stat| party.shared.binary_search(stat).is_err());
            let stats = party.shared.iter().chain(others).map(|&stat| (&grid.stats[stat], kind.values[stat]));
            let counted =
                stats.filter(|(stat, value)| stat.kind != StatKind::Unread && stat.default != *value);
            counted
                .map(|(stat, value)| mix(stat.name_hash, value.bits()))
                .fold(hash_text(&kind.name), u64::wrapping_add)
        };
        let of_kinds: List<KindId, u64> = cast.kinds.iter().map(of_kind).collect();
        let of_line = |line: &Vec<KindId>| line.iter().map(|&kind| of_kinds[kind]).fold(0, mix);
        [&cast.attackers].into_iter().chain(&cast.waves).map(of_line).fold(0, mix)
    }
}

impl<'a> Resolver<'a> {
    fn new(grid: &'a Grid, parties: &'a Parties, draft: &'a PointDraft<'a>) -> Self {
        Self {
            grid,
            parties,
            draft,
            known: FxHashMap::default(),
            scratch: draft.values.clone(),
            line_ups: PerTeam::default(),
        }
    }

    /// Repeats the `attempt`, working out all that it needs, until it succeeds.
    fn complete<T>(&mut self, attempt: impl Fn(&mut Self) -> Attempt<T>) -> Result<T> {
        let mut open: IndexSet<Wanted> = IndexSet::new();
        loop {
            let halt = match open.last() {
                None => match attempt(self) {
                    Ok(result) => return Ok(result),
                    Err(halt) => halt,
                },
                Some(&wanted) => match self.work_out(wanted) {
                    Ok(value) => {
                        self.known.insert(wanted, value);
                        open.pop();
                        continue;
                    }
                    Err(halt) => halt,
                },
            };
            match halt {
                Halt::Needs(wanted) if open.insert(wanted) => {}
                Halt::Needs(wanted) => {
                    return Err(
                        self.cycle(open.iter().copied().skip_while(|&other| other != wanted).collect())
                    );
                }
                Halt::Fails(error) => {
                    return Err(self.noting_whose(error, open.last().and_then(|&(member, _)| member)));
                }
            }
        }
    }

    fn noting_whose(&self, error: Error, member: Option<Member>) -> Error {
        match member.filter(|&(team, _)| self.parties.side(team).is_named) {
            Some((team, member)) => {
                error.note(format!("for the fighter `{}`", self.parties.side(team).members[member].name))
            }
            None => error,
        }
    }

    fn cycle(&self, mut wanted: Vec<Wanted>) -> Error {
        let own = |&(member, stat): &Wanted| {
            member.and_then(|(team, member)| self.parties.side(team).own(member, stat))
        };
        wanted.push(wanted[0]);
        let names: Vec<&str> =
            wanted.iter().map(|one| &*self.grid.stats[own(one).unwrap_or(one.1)].name).collect();
        let error = Error::new(format!("these formulas form a cycle: {}", names.join(" → ")));
        let stats = wanted.iter().flat_map(|one| own(one).into_iter().chain([one.1]));
        stats
            .filter_map(|stat| self.draft.formulas[stat])
            .fold(error, |error, formula| error.at(&formula.place))
    }

    /// The value that `stat` has for the `reader`.
    fn get(&mut self, reader: Option<Member>, stat: StatId) -> Attempt<Value> {
        let (reader, stat) = self
            .parties
            .declared
            .owners
            .get(&stat)
            .map_or((reader, stat), |&(owner, shared)| (Some(owner), shared));
        let sway = self.parties.variation.sway(stat);
        let holder = match (reader, Team::BOTH.into_iter().find(|&team| sway.reaches(team))) {
            (Some((team, _)), _) if sway.reaches(team) => reader,
            (_, Some(team)) => {
                Some((team, self.line_up(team)?[0].first().map_or(0.into(), |listed| listed.member)))
            }
            (_, None) if self.draft.is_plain(stat) => return Ok(self.draft.values[stat]),
            (_, None) => None,
        };
        self.known.get(&(holder, stat)).copied().ok_or(Halt::Needs((holder, stat)))
    }

    fn work_out(&mut self, (member, stat): Wanted) -> Attempt<Value> {
        let own = member.and_then(|(team, member)| self.parties.side(team).own(member, stat));
        let layers = own.map_or(Vec::new(), |own| self.layers(own));
        let (formula, mut value) = self.topmost(member, stat, &layers)?;
        if let Some(member) = member.filter(|&(team, _)| self.parties.side(team).count == stat) {
            value = self.count(member, value)?;
        }
        let spent = own.into_iter().chain([stat]).flat_map(|stat| self.draft.spent_on(stat));
        Ok(self.grid.settled(own.unwrap_or(stat), formula, value, spent)?)
    }

    /// What a fighter's `own` stat is given, from the weakest up: by its section, and by what varies it.
    fn layers(&self, own: StatId) -> Vec<Layer<'a>> {
        let top = Layer {
            set_by: self.set_by(own),
            formula: self.draft.formulas[own],
            value: self.draft.values[own],
        };
        let mut in_base = self.grid.base.iter().filter(|assignment| assignment.stat == own);
        let is_beneath = top.formula.is_some()
            && (self.draft.set_by[own] == SetBy::Variation || in_base.clone().count() > 1);
        let section = in_base.next().filter(|_| is_beneath).map(|assignment| match &assignment.given {
            Given::Formula(formula) => Layer { set_by: SetBy::Section, formula: Some(formula), ..top },
            &Given::Value(value, _) => Layer { set_by: SetBy::Section, formula: None, value },
            Given::SpentPoints(_) => unreachable!("only a sweep spends points"),
        });
        section.into_iter().chain([top]).filter(|layer| layer.set_by != SetBy::Nothing).collect()
    }

    /// The value of the last of a member's `layers` that holds. One whose formula reads `stat` gets what is beneath it.
    fn topmost(
        &mut self,
        member: Option<Member>,
        stat: StatId,
        layers: &[Layer<'a>],
    ) -> Attempt<(Option<&'a Formula>, Value)> {
        let Some((&top, beneath)) = layers.split_last() else { return self.without_own(member, stat) };
        if top.formula.is_some_and(|formula| formula.expr.stats().contains(&stat)) {
            let (_, below) = self.topmost(member, stat, beneath)?;
            self.evaluated(member, top, Some((stat, below)))
        } else if top.set_by >= self.set_by(stat) {
            self.evaluated(member, top, None)
        } else {
            self.without_own(member, stat)
        }
    }

    fn set_by(&self, stat: StatId) -> SetBy {
        if self.parties.overridden.contains(&stat) { SetBy::Variation } else { self.draft.set_by[stat] }
    }

    /// What the member's row gives `stat`, or else its side.
    fn without_own(&mut self, member: Option<Member>, stat: StatId) -> Attempt<(Option<&'a Formula>, Value)> {
        // A swept roster's own row and label are varied too, but each member keeps its own.
        let is_beaten = self.set_by(stat) == SetBy::Variation && self.grid.stats[stat].kind.is_settable();
        match member.filter(|_| !is_beaten).map(|member| self.cell(member, stat)).transpose()?.flatten() {
            Some(value) => Ok((None, value)),
            None => {
                let (formula, value) = (self.draft.formulas[stat], self.draft.values[stat]);
                self.evaluated(member, Layer { set_by: self.set_by(stat), formula, value }, None)
            }
        }
    }

    fn cell(&self, (team, member): Member, stat: StatId) -> Result<Option<Value>> {
        let Some(cells) = self.parties.cells[team].get(member) else { return Ok(None) };
        let cell = cells.as_ref().map_err(Error::clone)?.iter().find(|cell| cell.stat == stat);
        Ok(cell.and_then(|cell| if let Given::Value(value, _) = cell.given { Some(value) } else { None }))
    }

    /// A layer's value, as the `reader` works it out. One stat may be `replaced` in its formula.
    fn evaluated(
        &mut self,
        reader: Option<Member>,
        layer: Layer<'a>,
        replaced: Option<(StatId, Value)>,
    ) -> Attempt<(Option<&'a Formula>, Value)> {
        let Some(formula) = layer.formula else { return Ok((None, layer.value)) };
        for read in formula.expr.stats() {
            self.scratch[read] = match replaced {
                Some((stat, value)) if stat == read => value,
                _ => self.get(reader, read)?,
            };
        }
        Ok((Some(formula), evaluate(formula, &self.scratch)?))
    }

    /// A member's `count`: the one that is `given`, or if none is, how often the line-up has it.
    fn count(&mut self, (team, member): Member, given: Value) -> Attempt<Value> {
        let party = self.parties.side(team);
        let has_count = self.has_count((team, member))?;
        let line_up = self.line_up(team)?;
        let listed = || line_up.iter().flatten().filter(|listed| listed.member == member);
        match listed().find_map(|listed| listed.number) {
            Some(number) if has_count => {
                let name = &party.members[member].name;
                let error = self
                    .place_of_line_up(team)?
                    .error(format!("this line-up has {number} of `{name}`, whose `count` is set too"));
                Err(error.help("leave out the number, or the `count`").into())
            }
            _ if self.is_count_set((team, member))? => Ok(given),
            // Points that are spent on it are then all that there are.
            _ if has_count => Ok(Value::Int(0)),
            _ => Ok(Value::Int(listed().map(|listed| listed.number.unwrap_or(1)).sum())),
        }
    }

    /// Whether the scenario gives the member a `count`, or spends points on it.
    fn has_count(&self, (team, member): Member) -> Result<bool> {
        let party = self.parties.side(team);
        let mut stats = party.own(member, party.count).into_iter().chain([party.count]);
        Ok(self.is_count_set((team, member))? || stats.any(|stat| !self.draft.is_plain(stat)))
    }

    fn is_count_set(&self, (team, member): Member) -> Result<bool> {
        let party = self.parties.side(team);
        let mut stats = party.own(member, party.count).into_iter().chain([party.count]);
        Ok(stats.any(|stat| self.set_by(stat) != SetBy::Nothing)
            || self.cell((team, member), party.count)?.is_some())
    }

    fn place_of_line_up(&mut self, team: Team) -> Attempt<&'a Place> {
        let party = self.parties.side(team);
        let written = self.parties.line_ups.place_of(self.get(None, party.line_up)?);
        let formula = self.draft.formulas[party.line_up].map(|formula| &formula.place);
        Ok(written.or(formula).or(party.roster.as_ref()).unwrap_or(&party.members.raw[0].place))
    }

    /// Who is listed, before any `count`.
    fn line_up(&mut self, team: Team) -> Attempt<Rc<Waves>> {
        if let Some(known) = &self.line_ups[team] {
            return Ok(known.clone());
        }
        let party = self.parties.side(team);
        let bare = |member: MemberId| Listed { member, number: None };
        let waves = if self.set_by(party.line_up) != SetBy::Nothing {
            let text = self.grid.stats.tables.lexicon.word(self.get(None, party.line_up)?);
            party.read_line_up(team, &text, self.place_of_line_up(team)?)?
        } else if party.swept_rows.is_empty() {
            let place = self.place_of_line_up(team)?;
            KINDS
                .check(party.members.len())
                .map_err(|error| error.at(place).help("say who fights with a `line_up`"))?;
            vec![party.members.keys().map(bare).collect()]
        } else {
            vec![
                party
                    .swept_rows
                    .iter()
                    .map(|&row| bare((self.draft.values[row].int() as usize).into()))
                    .collect(),
            ]
        };
        Ok(self.line_ups[team].insert(Rc::new(waves)).clone())
    }

    fn fielded(&mut self, team: Team) -> Attempt<Fielded> {
        let party = self.parties.side(team);
        let mut waves = Vec::new();
        for wave in self.line_up(team)?.iter() {
            let mut line = Vec::new();
            for &Listed { member, number } in wave {
                let count = self.get(Some((team, member)), party.count)?.int();
                let copies = number.unwrap_or(if self.has_count((team, member))? { count } else { 1 });
                line.push((member, copies as usize));
            }
            waves.push(line);
        }
        Ok(waves)
    }

    /// The members of which any fight, with how many in all. A side with none still has a kind, for the rules to read.
    fn kinds(&mut self, team: Team, fielded: &Fielded) -> Result<IndexMap<MemberId, usize>> {
        let mut kinds: IndexMap<MemberId, usize> = IndexMap::new();
        for &(member, copies) in fielded.iter().flatten().filter(|(_, copies)| *copies > 0) {
            *kinds.entry(member).or_default() += copies;
        }
        if let Err(error) =
            KINDS.check(kinds.len()).and_then(|()| FIGHTERS.check(kinds.values().sum::<usize>()))
        {
            return Err(error.at(self.complete(|resolver| resolver.place_of_line_up(team))?));
        } else if kinds.is_empty() {
            kinds.insert(fielded[0][0].0, 0);
        }
        Ok(kinds)
    }

    /// A member's stats, among the `point`'s.
    fn kind(&mut self, (team, member): Member, point: &List<StatId, Value>) -> Result<KindStats> {
        let mut values = point.clone();
        for &stat in &self.parties.variation.varying[team] {
            values[stat] = self.complete(|resolver| resolver.get(Some((team, member)), stat))?;
        }
        let named = &self.parties.side(team).members[member];
        Ok(KindStats {
            team,
            name: named.name.clone(),
            member: member.into(),
            values,
            place: named.place.clone(),
        })
    }
}
