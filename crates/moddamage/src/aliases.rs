//! The `Aliases:` section. A name is used as `_name`, and its letter case counts.

use hitcurve_base::error::{Error, Result};
use hitcurve_base::limits::CONFIG_NESTING;
use hitcurve_base::source::Place;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::Syntax;
use super::config::TopKey;
use super::outline::{ConfigLine, ConfigSection, LineForm, left_empty, repeated, sections};
use super::routine::is_effect;

/// A key under `Aliases`. Each kind has a namespace of its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum AliasKind {
    Item,
    Material,
    Armor,
    Routine,
    Group,
    Type,
    TypeName,
    Biome,
    World,
    Region,
    Enchantment,
    Message,
    Command,
}

impl AliasKind {
    const ALL: [Self; 13] = [
        Self::Item,
        Self::Material,
        Self::Armor,
        Self::Routine,
        Self::Group,
        Self::Type,
        Self::TypeName,
        Self::Biome,
        Self::World,
        Self::Region,
        Self::Enchantment,
        Self::Message,
        Self::Command,
    ];

    /// The kind's key under `Aliases`.
    fn name(self) -> &'static str {
        match self {
            Self::Item => "Item",
            Self::Material => "Material",
            Self::Armor => "Armor",
            Self::Routine => "Routine",
            Self::Group => "Group",
            Self::Type => "Type",
            Self::TypeName => "TypeName",
            Self::Biome => "Biome",
            Self::World => "World",
            Self::Region => "Region",
            Self::Enchantment => "Enchantment",
            Self::Message => "Message",
            Self::Command => "Command",
        }
    }

    /// The kind to try where this one lacks a name. The wiki page wields a Material alias where the plugin wants
    /// an Item alias, so either serves.
    fn stand_in(self) -> Option<Self> {
        match self {
            Self::Item => Some(Self::Material),
            Self::Material => Some(Self::Item),
            _ => None,
        }
    }
}

/// A kind and a name.
type AliasKey<'a> = (AliasKind, &'a str);

/// The lines that an alias expands to.
pub(super) struct Alias<'a> {
    pub lines: &'a [ConfigLine],
    /// Why the plugin does not load it, if it does not.
    pub unloaded: Option<Error>,
}

/// All of a config's aliases, by kind and name.
pub(super) struct Aliases<'a> {
    all: IndexMap<AliasKey<'a>, Alias<'a>>,
    /// At least one alias of each cycle, with the fault of any event that uses it.
    cycles: FxHashMap<AliasKey<'a>, Error>,
}

/// The members of a list such as `IRON_AXE, _swords`.
pub(super) fn listed(text: &str) -> impl Iterator<Item = &str> {
    text.split(',').map(str::trim)
}

/// The keys under `Aliases`, each with the kind that it names.
fn kinds<'a>(top: &'a ConfigLine, warnings: &mut Vec<Error>) -> Vec<(AliasKind, &'a ConfigLine)> {
    let mut kinds = Vec::new();
    for line in top.body.iter() {
        match AliasKind::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(&line.text)) {
            Some(kind) => kinds.push((kind, line)),
            None if !line.has_body() => {}
            None => {
                let warning = line.place.error(format!("aliases of the kind `{}` are skipped", line.text));
                warnings.push(warning.suggest(&line.text, AliasKind::ALL.map(AliasKind::name)));
            }
        }
    }
    kinds
}

impl<'a> Aliases<'a> {
    /// Gathers the aliases under the `Aliases` keys `tops`, and finds their cycles.
    pub fn of(tops: &[ConfigSection<'a, TopKey>], syntax: Syntax, warnings: &mut Vec<Error>) -> Result<Self> {
        let mut loaded = IndexMap::new();
        let mut ignored = IndexMap::new();
        for top in tops {
            for kind in sections(kinds(top.key, warnings), syntax, warnings) {
                for line in kind.key.filled() {
                    let key = (kind.name, &*line.text);
                    if top.is_ignored || kind.is_ignored {
                        ignored.insert(key, line);
                    } else if let Some(earlier) = loaded.insert(key, line) {
                        warnings.push(repeated(line, earlier, "only the last counts"));
                    }
                }
            }
        }
        let mut all = IndexMap::new();
        for (key, line) in loaded {
            let unloaded = line.body.iter().find(|member| member.form == LineForm::Null).map(left_empty);
            all.insert(key, Alias { lines: &line.body, unloaded });
        }
        for (key, line) in ignored {
            let unloaded = Some(line.place.error("this alias is under a key that the plugin ignores"));
            all.entry(key).or_insert(Alias { lines: &line.body, unloaded });
        }
        let keys: Vec<AliasKey<'a>> = all
            .keys()
            .copied()
            .filter(|(kind, _)| !matches!(kind, AliasKind::Message | AliasKind::Command))
            .collect();
        let mut aliases = Self { all, cycles: FxHashMap::default() };
        let mut depths = FxHashMap::default();
        for key in keys {
            aliases.depth(key, &mut depths, 0)?;
        }
        Ok(aliases)
    }

    fn find(&self, kind: AliasKind, name: &str) -> Option<(AliasKey<'a>, &Alias<'a>)> {
        let index_as = |kind: AliasKind| self.all.get_index_of(&(kind, name));
        let index = index_as(kind).or_else(|| index_as(kind.stand_in()?))?;
        self.all.get_index(index).map(|(&key, alias)| (key, alias))
    }

    /// The alias that `word` names, `_` and all.
    pub fn get(&self, kind: AliasKind, word: &str, place: &Place) -> Result<&Alias<'a>> {
        let Some((key, alias)) = self.find(kind, &word[1..]) else {
            let names = self
                .all
                .keys()
                .filter(|key| key.0 == kind || (kind, key.0) == (AliasKind::Item, AliasKind::Material));
            let error = place.find(word).error(format!("unknown {} alias `{word}`", kind.name()));
            return Err(error.suggest(word, names.map(|key| format!("_{}", key.1))));
        };
        match self.cycles.get(&key) {
            Some(fault) => Err(fault.clone()),
            None => Ok(alias),
        }
    }

    /// How many aliases deep this one goes, by a depth-first search that notes the cycles that it meets.
    /// `known` has `None` for an alias on the current path, and the depth of one that is finished.
    fn depth(
        &mut self,
        key: AliasKey<'a>,
        known: &mut FxHashMap<AliasKey<'a>, Option<usize>>,
        above: usize,
    ) -> Result<usize> {
        if let Some(&Some(depth)) = known.get(&key) {
            return Ok(depth);
        }
        known.insert(key, None);
        let mut open: Vec<&ConfigLine> = self.all[&key].lines.iter().collect();
        let mut deepest = 0;
        while let Some(line) = open.pop() {
            if !is_effect(&line.text) {
                open.extend(line.body.iter());
            }
            for name in listed(&line.text).filter_map(|word| word.strip_prefix('_')) {
                let Some((inner, _)) = self.find(key.0, name) else { continue };
                if known.get(&inner) == Some(&None) {
                    self.cycles
                        .insert(inner, line.place.error(format!("the alias `_{name}` contains itself")));
                    continue;
                }
                let within_limit =
                    |depth: usize| CONFIG_NESTING.check(depth).map_err(|error| error.at(&line.place));
                within_limit(above + 1)?;
                deepest = deepest.max(1 + self.depth(inner, known, above + 1)?);
                within_limit(deepest)?;
            }
        }
        known.insert(key, Some(deepest));
        Ok(deepest)
    }
}
