//! A TOML file as entries that remember their places. Keys match in any letter case.

use hitcurve_base::error::{Error, Result};
use hitcurve_base::limits::NAMES;
use hitcurve_base::source::Place;
use hitcurve_data::value::Literal;
use rustc_hash::FxHashMap;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// A TOML value, with its place in the file.
#[derive(Clone)]
pub(crate) struct Item {
    pub place: Place,
    content: ItemContent,
}

#[derive(Clone)]
enum ItemContent {
    Literal(Literal),
    List(Vec<Item>),
    Table(Vec<Entry>),
}

/// A key of a TOML table, with its value.
#[derive(Clone)]
pub(crate) struct Entry {
    pub key: String,
    pub key_place: Place,
    pub item: Item,
}

/// Parses a whole `file` as one table.
pub(crate) fn parse(file: &Place) -> Result<Item> {
    let table = DeTable::parse(file.text()).map_err(|error| {
        let place = file.part(error.span().unwrap_or(0..0));
        if error.message().contains("must be quoted") {
            let (line, range) = place.line();
            let value = line[range.start..].split('#').next().unwrap_or_default().trim_end();
            let is_whole_value = line[..range.start].trim_end().ends_with('=') && !line.contains('{');
            let example = if is_whole_value { value } else { place.text() };
            // A word processor curls the quotes.
            let example = example.trim_matches(['“', '”', '„', '‘', '’']);
            place
                .error("choices, names and formulas go in straight quotes")
                .help(format!("write `\"{example}\"`"))
        } else {
            place.error(error.message())
        }
    })?;
    Ok(Item { place: file.part(0..0), content: entries(table.get_ref(), file)? })
}

/// As [`parse`], but it skips what is not TOML.
#[cfg(any(test, target_family = "wasm"))]
pub(super) fn parse_leniently(file: &Place) -> Result<Item> {
    let (table, _) = DeTable::parse_recoverable(file.text());
    Ok(Item { place: file.part(0..0), content: entries(table.get_ref(), file)? })
}

fn entries(table: &DeTable<'_>, file: &Place) -> Result<ItemContent> {
    let mut seen = FxHashMap::default();
    let entries = table.iter().map(|(key, value)| {
        let key_place = file.part(key.span());
        let key = key.get_ref().to_string();
        NAMES.check(seen.len() + 1).map_err(|error| error.at(&key_place))?;
        match seen.insert(key.to_lowercase(), key_place.clone()) {
            Some(earlier) => {
                Err(key_place.error(format!("`{key}` is given twice")).and_at(&earlier, "first given here"))
            }
            None => Ok(Entry { key, key_place, item: item(value, file)? }),
        }
    });
    entries.collect::<Result<_>>().map(ItemContent::Table)
}

fn item(value: &Spanned<DeValue<'_>>, file: &Place) -> Result<Item> {
    let place = file.part(value.span());
    let literal = match value.get_ref() {
        DeValue::Table(table) => return Ok(Item { content: entries(table, file)?, place }),
        DeValue::Array(list) => {
            let items = list.iter().map(|value| item(value, file)).collect::<Result<_>>()?;
            return Ok(Item { content: ItemContent::List(items), place });
        }
        DeValue::String(text) => Some(Literal::Text(text.trim().into())),
        DeValue::Boolean(truth) => Some(Literal::Bool(*truth)),
        DeValue::Integer(int) => i64::from_str_radix(int.as_str(), int.radix()).ok().map(Literal::Int),
        DeValue::Float(float) => {
            float.as_str().parse().ok().filter(|value: &f64| value.is_finite()).map(Literal::Float)
        }
        DeValue::Datetime(_) => Some(Literal::Text(place.text().into())),
    };
    let literal = literal.ok_or_else(|| place.error("this number is out of range"))?;
    Ok(Item { content: ItemContent::Literal(literal), place })
}

impl Item {
    /// A formula of the rules', as if the scenario had it.
    pub fn of_formula(place: &Place) -> Self {
        Self { place: place.clone(), content: ItemContent::Literal(Literal::Text(place.text().into())) }
    }

    fn expected(&self, what: &str) -> Error {
        let found = match &self.content {
            ItemContent::Literal(Literal::Text(text)) => format!("the text \"{text}\""),
            ItemContent::Literal(literal) => format!("`{}`", literal.text()),
            ItemContent::List(_) => "a list".into(),
            ItemContent::Table(_) => "a table".into(),
        };
        self.place.error(format!("expected {what}, found {found}"))
    }

    pub fn literal(&self) -> Result<&Literal> {
        match &self.content {
            ItemContent::Literal(literal) => Ok(literal),
            ItemContent::List(_) => {
                Err(self.expected("one value").help("to try several, put them in a `[[sweep]]`"))
            }
            ItemContent::Table(_) => Err(self.expected("one value")),
        }
    }

    /// The value where text is wanted: an unquoted `1.10` is not `1.1`.
    pub fn spelling(&self) -> Result<String> {
        Ok(match self.literal()? {
            Literal::Float(_) => self.place.text().into(),
            other => other.text(),
        })
    }

    fn plain<'a, T>(&'a self, what: &str, read: impl FnOnce(&'a Literal) -> Option<T>) -> Result<T> {
        self.literal().ok().and_then(read).ok_or_else(|| self.expected(what))
    }

    pub fn text(&self) -> Result<&str> {
        self.plain("text in quotes", |literal| {
            if let Literal::Text(text) = literal { Some(text.as_str()) } else { None }
        })
    }

    pub fn number(&self) -> Result<f64> {
        self.plain("a number", Literal::number)
    }

    pub fn truth(&self) -> Result<bool> {
        self.plain(
            "`true` or `false`",
            |literal| if let Literal::Bool(truth) = literal { Some(*truth) } else { None },
        )
    }

    /// The value as a whole number of at least `least`.
    pub fn count(&self, least: u64) -> Result<u64> {
        let count = |literal: &Literal| u64::try_from(literal.whole()?).ok().filter(|&count| count >= least);
        self.plain(&format!("a whole number of at least {least}"), count)
    }

    /// The position of this text among `names`.
    pub fn one_of<S: AsRef<str>>(&self, what: &str, names: &[S]) -> Result<usize> {
        let text = self.text()?;
        let exact = names.iter().position(|name| name.as_ref() == text);
        let found = exact.or_else(|| names.iter().position(|name| name.as_ref().eq_ignore_ascii_case(text)));
        found.ok_or_else(|| self.place.error(format!("unknown {what} `{text}`")).suggest(text, names))
    }

    /// A list's items. Anything else stands for a list of one, so `[sweep]` is as good as `[[sweep]]`.
    pub fn items(&self) -> &[Self] {
        if let ItemContent::List(items) = &self.content { items } else { std::slice::from_ref(self) }
    }

    pub fn entries(&self) -> Result<&[Entry]> {
        if let ItemContent::Table(entries) = &self.content {
            Ok(entries)
        } else {
            Err(self.expected("a table"))
        }
    }

    /// Every string in this item, however deep.
    pub fn texts(&self) -> Vec<&str> {
        self.text_items().into_iter().map(|(text, _)| text).collect()
    }

    /// As [`texts`](Self::texts), each with its item.
    pub fn text_items(&self) -> Vec<(&str, &Self)> {
        match &self.content {
            ItemContent::Literal(Literal::Text(text)) => vec![(text, self)],
            ItemContent::Literal(_) => Vec::new(),
            ItemContent::List(items) => items.iter().flat_map(Self::text_items).collect(),
            ItemContent::Table(entries) => entries.iter().flat_map(|entry| entry.item.text_items()).collect(),
        }
    }

    /// Refuses a table that has any other key than these.
    pub fn allow(&self, keys: &[&str]) -> Result<()> {
        match self
            .entries()?
            .iter()
            .find(|entry| !keys.iter().any(|key| key.eq_ignore_ascii_case(&entry.key)))
        {
            Some(Entry { key, key_place, .. }) => {
                Err(key_place.error(format!("unknown key `{key}`")).suggest(key, keys))
            }
            None => Ok(()),
        }
    }

    /// The value under `key`, in any letter case. `None` also if this is no table.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let ItemContent::Table(entries) = &self.content else { return None };
        entries.iter().find(|entry| entry.key.eq_ignore_ascii_case(key)).map(|entry| &entry.item)
    }

    pub fn require(&self, key: &str) -> Result<&Self> {
        self.get(key).ok_or_else(|| self.place.error(format!("`{key}` is missing")))
    }

    /// This table, with those of `other`'s entries that it has no key for and that `is_wanted`.
    pub fn filled_from(&self, other: &Self, is_wanted: impl Fn(&str) -> bool) -> Result<Self> {
        let more =
            other.entries()?.iter().filter(|entry| self.get(&entry.key).is_none() && is_wanted(&entry.key));
        let entries = self.entries()?.iter().chain(more).cloned().collect();
        Ok(Self { place: self.place.clone(), content: ItemContent::Table(entries) })
    }

    /// The entries of the table under `key`; none if there is no such key.
    pub fn section(&self, key: &str) -> Result<&[Entry]> {
        self.get(key).map_or(Ok(&[]), Self::entries)
    }

    /// The items of the list under `key`; none if there is no such key.
    pub fn list(&self, key: &str) -> Result<&[Self]> {
        let items = self.get(key).map_or(&[][..], Self::items);
        NAMES.check(items.len()).map_err(|error| error.at(&items[0].place)).map(|()| items)
    }
}

/// Changes to a copy of a table, to read it again for another purpose.
impl Item {
    /// Keeps the entries whose key, in lower case, passes `keep`.
    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        if let ItemContent::Table(entries) = &mut self.content {
            entries.retain(|entry| keep(&entry.key.to_lowercase()));
        }
    }

    /// A text that no file has, which errors show at `place`.
    pub fn of_text(text: String, place: &Place) -> Self {
        Self { place: place.clone(), content: ItemContent::Literal(Literal::Text(text)) }
    }
}

impl Entry {
    /// A table that has this item under `key`, and nothing else.
    pub fn as_table_of(&self, key: &str) -> Item {
        let entry = Self { key: key.into(), ..self.clone() };
        Item { place: self.item.place.clone(), content: ItemContent::Table(vec![entry]) }
    }

    /// Each plain value below this entry, under its dotted name.
    pub fn flattened(&self) -> Vec<(String, &Self)> {
        let ItemContent::Table(entries) = &self.item.content else { return vec![(self.key.clone(), self)] };
        entries
            .iter()
            .flat_map(Self::flattened)
            .map(|(name, leaf)| (format!("{}.{name}", self.key), leaf))
            .collect()
    }
}
