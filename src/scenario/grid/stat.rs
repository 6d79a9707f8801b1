//! The values that make up a point: the rules' inputs, then vars, table columns and labels.

use std::ops::{Index, IndexMut};

use hitcurve_base::error::{Error, ErrorKind, Result, nearest};
use hitcurve_base::index::List;
use hitcurve_base::limits::{NAMES, REPEATS};
use hitcurve_base::number::hundredth;
use hitcurve_base::source::Place;
use hitcurve_data::sheet::{as_name, loose_name, truth_word};
use hitcurve_data::table::{CellQuery, Tables};
use hitcurve_data::value::{Lexicon, Literal, Type, Unit, Value, hash_text};
use hitcurve_rules::fight::Team;
use hitcurve_rules::query::Query;
use hitcurve_rules::range::Range;
use hitcurve_rules::tree::Expr;
use hitcurve_rules::{LEAST_COUNT_OF_PERCENT, Names, PLAY, Rules, StatId, count_as_chance, is_in_name};
use rustc_hash::FxHashMap;

use crate::scenario::party::{PartyKey, ROSTER};
use crate::scenario::patch::Patched;

/// A named value that every point has.
#[derive(Clone)]
pub(crate) struct Stat {
    pub name: String,
    pub name_hash: u64,
    pub ty: Type,
    pub unit: Unit,
    pub default: Value,
    pub bounds: Option<Range>,
    pub kind: StatKind,
    /// Whether the rules give it to `chance` unscaled.
    pub is_chance: bool,
    /// Whether it is a fighter's priority list.
    pub is_play: bool,
    /// Which key of a side or of a fighter it is, if it is one.
    pub party_key: Option<PartyKey>,
    /// For a swept table's column, which holds no value itself: what reads its cell in the point's row.
    pub(crate) cell: Option<(Expr, Type)>,
}

/// Where a stat comes from, and so whether it can be set or read.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum StatKind {
    Input,
    Var,
    /// In a fight: the value that this `context` input has when this side strikes.
    ForSide(Team, StatId),
    /// In a fight: a key of a side, such as `count`.
    Key,
    /// In a fight: one fighter's own value of this stat of its side.
    OfFighter(StatId),
    /// A table's column, or the label of a row or a build: read, but never set.
    ReadOnly,
    /// What no formula can name, such as the number of a swept table's row.
    Unread,
}

impl StatKind {
    pub fn is_settable(self) -> bool {
        matches!(self, Self::Input | Self::Var | Self::ForSide(..) | Self::Key | Self::OfFighter(_))
    }
}

/// All of an edition's stats, which is the symbol table of its formulas.
#[derive(Clone, Default)]
pub(crate) struct Stats {
    list: List<StatId, Stat>,
    /// Each stat, under its name as declared and in lower case.
    ids_by_name: FxHashMap<String, StatId>,
    /// All that the scenario's formulas can look up.
    pub tables: Tables,
    pub(crate) patched: Patched,
    /// How many of the stats are fighters' own, which the limit on kinds bounds.
    of_fighters: usize,
}

impl Index<StatId> for Stats {
    type Output = Stat;

    fn index(&self, stat: StatId) -> &Stat {
        &self.list[stat]
    }
}

impl IndexMut<StatId> for Stats {
    fn index_mut(&mut self, stat: StatId) -> &mut Stat {
        &mut self.list[stat]
    }
}

impl Stats {
    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Stat> {
        self.list.iter()
    }

    pub fn iter_enumerated(&self) -> impl Iterator<Item = (StatId, &Stat)> {
        self.list.iter_enumerated()
    }

    pub(crate) fn new(tables: Tables) -> Self {
        Self { tables, ..Self::default() }
    }

    /// The stats that are the rules' inputs, under the rules' own numbers.
    pub(crate) fn of(rules: &Rules, tables: Tables) -> Self {
        let mut stats = Self::new(tables);
        for input in &rules.inputs {
            if input.ty == Type::Text {
                stats.tables.lexicon.add_word(&input.default_text);
            }
            let number = stats.push(&input.name, input.ty.clone(), StatKind::Input);
            let stat = &mut stats[number];
            stat.unit = input.unit;
            stat.default = input.default;
            stat.bounds = input.bounds;
        }
        rules.chance_inputs().into_iter().for_each(|stat| stats[stat].is_chance = true);
        Team::BOTH
            .into_iter()
            .filter_map(|team| rules.play_stat(team))
            .for_each(|stat| stats[stat].is_play = true);
        stats
    }

    /// Adds a stat of the product's own, whose name no other has.
    pub(crate) fn push(&mut self, name: &str, ty: Type, kind: StatKind) -> StatId {
        let number = self.list.next_key();
        self.ids_by_name.insert(name.into(), number);
        self.ids_by_name.entry(name.to_lowercase()).or_insert(number);
        self.list.push(Stat {
            name: name.into(),
            name_hash: hash_text(name),
            default: ty.zero(),
            ty,
            unit: Unit::Plain,
            bounds: None,
            kind,
            is_chance: false,
            is_play: false,
            party_key: None,
            cell: None,
        });
        number
    }

    /// Adds a stat, unless its name is taken.
    pub(crate) fn add(&mut self, name: &str, ty: Type, kind: StatKind, place: &Place) -> Result<StatId> {
        if self.find(name).is_some() {
            return Err(place.error(format!("two columns are named `{name}`")));
        }
        NAMES.check((self.list.len() - self.of_fighters) / 2).map_err(|error| error.at(place))?;
        Ok(self.push(name, ty, kind))
    }

    /// Adds a stat that takes the same values as the `model`.
    pub(crate) fn add_like(&mut self, model: StatId, name: &str, kind: StatKind) -> StatId {
        let stat = self.push(name, Type::Int, kind);
        self[stat] = Stat { name: name.into(), name_hash: self[stat].name_hash, kind, ..self[model].clone() };
        self.of_fighters += 1;
        stat
    }

    /// As [`find`](Self::find), but a fighter's name may be spelled as in its roster: `defender.Giant Rat.hp`.
    pub fn find_loosely(&self, name: &str) -> Option<StatId> {
        self.find(name).or_else(|| {
            let (side, rest) = name.split_once('.')?;
            let respelled = |(dot, _): (usize, &str)| {
                self.find(&format!("{side}.{}{}", as_name(&rest[..dot]), &rest[dot..]))
            };
            rest.match_indices('.')
                .filter_map(respelled)
                .find(|&stat| matches!(self[stat].kind, StatKind::OfFighter(_)))
        })
    }

    /// The stat of this name: exactly, or else in any letter case.
    pub fn find(&self, name: &str) -> Option<StatId> {
        self.ids_by_name.get(name).or_else(|| self.ids_by_name.get(&name.to_lowercase())).copied()
    }

    /// The input or var of this name.
    pub fn settable(&self, name: &str, place: &Place) -> Result<StatId> {
        let is_settable = |stat: &Stat| stat.kind.is_settable();
        self.find_loosely(name).filter(|&number| is_settable(&self.list[number])).ok_or_else(|| {
            let error = if name.starts_with("vars.") {
                place.error(format!("unknown var `{name}`")).note("declare it under `[vars]`")
            } else {
                place.error(format!("unknown input `{name}`")).of_kind(ErrorKind::UnknownInput)
            };
            let mirrored = Team::of_stat(name).map(|(team, stat)| format!("{}.{stat}", team.other().name()));
            // To suggest the other fighter's stat would arm the hero with the monster's weapon.
            if let Some(other) =
                mirrored.filter(|name| self.find(name).is_some_and(|stat| self[stat].kind == StatKind::Input))
            {
                let error = error.note(format!("in one attack only the other fighter's counts: `{other}`"));
                return error.help("for both fighters to strike, and have every stat, add `[fight]`");
            }
            let is_for_side = Team::BOTH.iter().any(|team| name.ends_with(&format!(".{}", team.name())));
            let error = if is_for_side {
                error.note("only under `[fight]` does each side have its own")
            } else {
                error
            };
            if Team::of_stat(name).is_some_and(|(_, key)| key.eq_ignore_ascii_case(PLAY)) {
                return error.note("a `play` chooses among actions, and these rules declare no `action`");
            }
            if let Some(hint) = self.hint_on_fights(&name.to_lowercase()) {
                return error.help(hint);
            }
            let listing = "`hitcurve rules NAME` lists the inputs";
            error
                .help(listing)
                .suggest(name, self.list.iter().filter(|stat| is_settable(stat)).map(|stat| &stat.name))
        })
    }

    /// Advice on an unknown `name`, if it seems to be meant for a fight or a party.
    fn hint_on_fights(&self, name: &str) -> Option<String> {
        if name.starts_with("fight.") {
            return Some("to vary a key of `[fight]`, have it read a var, and set that".into());
        }
        let (team, key) = Team::of_stat(name)?;
        let (fighter, own_key) =
            key.split_once('.').map_or((None, key), |(fighter, key)| (Some(fighter), key));
        let is_stat =
            Team::BOTH.iter().any(|team| self.find(&format!("{}.{own_key}", team.name())).is_some());
        let is_fight = self.iter().any(|stat| stat.party_key.is_some());
        let side = team.name();
        match (own_key, fighter) {
            (ROSTER, None) if is_fight => {
                Some("a side has one roster; to compare two, give a build its own `tables`".into())
            }
            ("initiative" | "every" | "start" | "strikes", _) if is_fight && !is_stat => {
                Some(format!("`{own_key}` is a key of `[fight]`: a formula of each fighter's stats"))
            }
            (_, Some(fighter)) if is_fight && is_stat && own_key != "line_up" => {
                let fighters = self.iter().filter(|stat| {
                    matches!(stat.kind, StatKind::OfFighter(_)) && stat.party_key == Some(PartyKey::Count)
                });
                let names: Vec<&str> =
                    fighters.filter_map(|stat| stat.name.strip_prefix(side)?.split('.').nth(1)).collect();
                Some(match nearest(fighter, &names) {
                    Some(near) => format!("did you mean `{side}.{near}.{own_key}`?"),
                    None => format!(
                        "a fighter needs a section, `[{side}.{fighter}]`; with `count = 0` there, a build can add it"
                    ),
                })
            }
            _ if is_fight => None,
            (ROSTER | "count" | "line_up" | "target" | "repeat", None) => {
                Some("for a side of several fighters, add `[fight]`".into())
            }
            _ => {
                (fighter.is_some() && is_stat).then(|| "for a side of several fighters, add `[fight]`".into())
            }
        }
    }

    /// The value that `literal` gives a stat.
    pub(crate) fn read(&self, stat: StatId, literal: &Literal) -> Result<Value> {
        self[stat].read(literal, &self.tables.lexicon)
    }

    /// As [`Stat::admit`], for what a formula gave.
    pub(super) fn admit_computed(&self, stat: StatId, value: Value) -> Result<Value> {
        let ty = &self[stat].ty;
        if matches!(ty, Type::Choice(_)) && ty.choice_name(value).is_none() {
            let word = self.tables.lexicon.word(value);
            if !word.is_empty() {
                return self.read(stat, &Literal::Text(word.to_string()));
            }
        }
        let has_fraction = *ty == Type::Int && value.float().fract() != 0.0;
        self[stat]
            .admit(value)
            .map_err(|error| if has_fraction { error.help("use `div` or `round(…)`") } else { error })
    }

    pub fn show(&self, stat: StatId, value: Value) -> String {
        self[stat].ty.show(value, &self.tables.lexicon)
    }

    /// Whether a formula's text looks a table up.
    pub(crate) fn has_lookup_in(&self, text: &str) -> bool {
        let before_brackets = text.split('[').rev().skip(1);
        let mut names = before_brackets.filter_map(|before| before.rsplit(|c: char| !is_in_name(c)).next());
        // Beside a sweep called `sword`, the text `sword[3]` is still a name.
        let names_column = text.contains("].") || text.contains(',');
        names.any(|name| self.tables.find(name).is_some() && (names_column || self.find(name).is_none()))
    }

    /// The stats that a formula's text names.
    pub fn mentioned_in<'a>(&'a self, text: &'a str) -> impl Iterator<Item = StatId> + 'a {
        text.split(|c: char| !is_in_name(c)).filter_map(|word| self.find(word))
    }
}

impl Names for Stats {
    fn resolve(&self, name: &str) -> Option<(Expr, Type)> {
        let number = self.find(name).filter(|&number| self[number].kind != StatKind::Unread)?;
        let Some((read, ty)) = &self[number].cell else {
            return Some((Expr::Stat(number), self[number].ty.clone()));
        };
        read.queries().into_iter().filter_map(Query::cell).for_each(CellQuery::note_read);
        Some((read.clone(), ty.clone()))
    }

    fn all(&self) -> Vec<String> {
        self.list.iter().filter(|stat| stat.kind != StatKind::Unread).map(|stat| stat.name.clone()).collect()
    }

    fn tables(&self) -> &Tables {
        &self.tables
    }

    fn bounds(&self, input: StatId) -> Option<Range> {
        self.list[input].bounds
    }

    fn unit(&self, name: &str) -> Unit {
        self.find(name).map_or(Unit::Plain, |number| self.list[number].unit)
    }
}

impl Stat {
    fn read(&self, literal: &Literal, lexicon: &Lexicon) -> Result<Value> {
        let text = literal.text();
        let is_plain = matches!(literal, Literal::Int(_) | Literal::Float(_));
        if let Some(count) =
            literal.number().filter(|&count| self.is_chance && is_plain && count >= LEAST_COUNT_OF_PERCENT)
        {
            let error = count_as_chance(&format!("`{}`", self.name), count, &self.ty);
            return Err(error.note("in a scenario, a number with `%` goes in quotes"));
        }
        if self.party_key == Some(PartyKey::Repeat)
            && literal.number().is_some_and(|count| count < 0.0 || count > REPEATS.most as f64)
        {
            return Err(self.mismatch(&format!("0 to {}", REPEATS.most), &text));
        }
        self.admit(match (&self.ty, literal) {
            (Type::Text, _) => lexicon.add_word(&text),
            (Type::Dice, _) => lexicon.add_dice(literal.dice(&self.name)?),
            (Type::Choice(choices), _) => {
                let loosely = || choices.iter().find(|choice| loose_name(choice) == loose_name(&text));
                let choice = choices.iter().find(|choice| **choice == text).or_else(loosely);
                let unknown = || {
                    Error::new(format!("unknown choice `{text}` for `{}`", self.name))
                        .suggest(&text, choices.iter())
                };
                Value::symbol(choice.ok_or_else(unknown)?)
            }
            (Type::Bool, Literal::Int(flag @ 0..=1)) => Value::Bool(*flag == 1),
            (Type::Bool, _) => {
                Value::Bool(truth_word(&text).ok_or_else(|| self.mismatch("`true` or `false`", &text))?)
            }
            (_, Literal::Int(value)) => Value::Int(*value),
            (_, Literal::Float(value)) => Value::Float(*value),
            (_, Literal::Percent(count)) if self.unit == Unit::Percent => Value::Float(*count),
            (_, Literal::Percent(count)) => Value::Float(hundredth(*count)),
            _ => {
                let percent = Literal::percent(&text).ok_or_else(|| Literal::no_number(&self.name, &text))?;
                return self.read(&percent, lexicon);
            }
        })
    }

    /// Whether it is a `play` or a `target`, whose text is read as the fight goes on.
    pub(crate) fn is_order(&self) -> bool {
        self.is_play || self.party_key == Some(PartyKey::Target)
    }

    /// Whether the default is 0, false or empty, which is what an empty cell means.
    pub(crate) fn defaults_to_nothing(&self, stats: &Stats) -> bool {
        matches!(&*self.ty.show(self.default, &stats.tables.lexicon), "" | "0" | "false" | "none")
    }

    /// The default as a scenario would set it in its section: `hp = 30`.
    pub(crate) fn line_of_default(&self, stats: &Stats) -> String {
        let value = self.ty.show(self.default, &stats.tables.lexicon);
        let is_bare = self.ty.is_number() || self.ty == Type::Bool;
        format!("{} = {}", self.key(), if is_bare { value } else { toml::Value::from(value).to_string() })
    }

    /// The name without its group: `hp`, of `defender.hp`.
    pub(crate) fn key(&self) -> &str {
        self.name.split_once('.').map_or(&self.name, |(_, key)| key)
    }

    /// The section that sets the stat: `[defender]`, of `defender.hp`.
    pub(crate) fn section(&self) -> String {
        format!("[{}]", self.name.split('.').next().unwrap_or_default())
    }

    /// Whether it is an input that does not say so, yet seems to count percent.
    pub(crate) fn may_count_percent(&self) -> bool {
        let ends_at_100 = self.bounds.is_some_and(|bounds| bounds.high.float() == 100.0);
        matches!(self.kind, StatKind::Input | StatKind::OfFighter(_))
            && self.unit == Unit::Plain
            && !self.is_chance
            && (self.ty == Type::Int
                || (self.ty == Type::Float && (ends_at_100 || self.default.float() >= 5.0)))
    }

    /// Whether a formula of type `ty` may give this stat its value; [`admit`](Self::admit) has the last word.
    pub(crate) fn may_take(&self, ty: &Type) -> bool {
        self.ty == *ty || (self.ty.is_number() && ty.is_number()) || (self.ty.is_word() && ty.is_word())
    }

    /// `value` in this stat's type, if it is one that the stat can have.
    pub fn admit(&self, value: Value) -> Result<Value> {
        let value = match (&self.ty, value) {
            (Type::Float, _) => Value::Float(value.float() + 0.0),
            (Type::Int, Value::Float(float)) => match Literal::Float(float).whole() {
                Some(whole) => Value::Int(whole),
                None => return Err(self.mismatch("a whole number", &value.to_string())),
            },
            (Type::Choice(_), _) if self.ty.choice_name(value).is_none() => {
                return Err(Error::new(format!(
                    "`{}` is given a word that is not one of: {}",
                    self.name, self.ty
                )));
            }
            _ => value,
        };
        match self.bounds.filter(|bounds| !bounds.contains(value)) {
            Some(Range { low, high }) => {
                Err(self.mismatch(&format!("{low} to {high}"), &value.to_string()).of_kind(ErrorKind::Bounds))
            }
            None => Ok(value),
        }
    }

    fn mismatch(&self, wanted: &str, found: &str) -> Error {
        Error::new(format!("`{}` takes {wanted}, not `{found}`", self.name))
    }
}
