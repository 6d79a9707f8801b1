//! Builds with rules or tables of their own.
//!
//! The file is read once for each such build, and once for all the others. Each reading is an
//! [`Edition`](super::Edition) with the same points and columns, which holds at its own builds' points. Inputs, vars,
//! outcomes, reasons and outputs have the same numbers in all of them; a table's columns need not.

mod load;
mod patched;
mod review;
mod sets;

use std::path::Path;
use std::sync::Arc;

use hitcurve_base::error::{Error, Result};
use hitcurve_base::limits::PATCHES;
use hitcurve_base::source::Place;
use hitcurve_data::value::{hash_text, mix};
use hitcurve_rules::Rules;

use super::source::document::{Entry, Item};
use super::table::SweptRows;

pub(super) use load::{EditionDraft, SharedByEditions};
pub(super) use patched::Patched;
pub(super) use review::{reject_other_kind_of_fight, review_inputs};

/// The keys of a build that set no stat.
pub(super) const KEYS: [&str; 3] = ["name", "rules", "tables"];

/// The rules and tables that one build puts in place of the scenario's. The default replaces nothing.
#[derive(Clone, Default)]
pub(crate) struct Patch<'d> {
    /// The build that has the rules or tables. Without one, this serves all the builds that have none.
    build: Option<&'d Item>,
    pub tables: &'d [Entry],
}

/// What an edition was read from, as the file names it.
#[derive(Clone, Default)]
pub(crate) struct Sources {
    /// The names of the builds that run on it.
    pub builds: Vec<String>,
    /// The name of the rules' file, without its folder.
    pub rules: String,
    /// The text in the rules language: the file itself, or a config's translation, which has none of its secrets.
    pub rules_text: Arc<str>,
    /// The text of each file that the rules use.
    pub used: Vec<Place>,
    pub has_own_rules: bool,
    /// The build's own tables by name, each with its file or else the keys that it changes.
    pub tables: Vec<(String, String)>,
    /// The rows of each swept table.
    pub swept: Arc<[SweptRows]>,
    /// Mixed into the seeds, so that samples of other rules are independent even where the inputs are the same. It is 0
    /// for the scenario's own rules with the tables that it gives them.
    pub salt: u64,
}

impl Sources {
    pub fn is_patched(&self) -> bool {
        self.has_own_rules || !self.tables.is_empty()
    }
}

fn is_patched(build: &Item) -> bool {
    build.get("rules").or(build.get("tables")).is_some()
}

impl<'d> Patch<'d> {
    /// A patch for each edition, in the order of their first builds. There is at least one.
    pub fn all(document: &'d Item) -> Result<Vec<Self>> {
        let mut patches: Vec<Self> = Vec::new();
        let mut patched = 0;
        for build in document.list("build")? {
            if is_patched(build) {
                patched += 1;
                PATCHES.check(patched).map_err(|error| error.at(&build.place))?;
                build.get("name").ok_or_else(|| build.place.error("this build has no `name`"))?.spelling()?;
                patches.push(Self { build: Some(build), tables: tables_of(build)? });
            } else if patches.len() == patched {
                patches.push(Self::default());
            }
        }
        Ok(if patches.is_empty() { vec![Self::default()] } else { patches })
    }

    /// Whether `build` runs on this edition.
    pub fn serves(&self, build: &Item) -> bool {
        self.build.map_or(!is_patched(build), |own| std::ptr::eq(own, build))
    }

    /// The item that names this edition's rules: the build's own, or else the scenario's.
    pub fn rules(&self, document: &'d Item) -> Result<&'d Item> {
        let named = self.own_rules().map_or_else(|| document.require("rules"), Ok);
        named.map_err(|error| error.help("start with a line such as `rules = \"d20\"`"))
    }

    pub fn own_rules(&self) -> Option<&'d Item> {
        self.build?.get("rules")
    }

    pub fn table(&self, name: &str) -> Option<&'d Entry> {
        self.tables.iter().find(|entry| entry.key.to_lowercase() == name.to_lowercase())
    }

    /// The names of the builds that run on other editions. One that has none is refused when the builds are read.
    pub fn builds_elsewhere(&self, document: &Item) -> Result<Vec<String>> {
        let others = document.list("build")?.iter().filter(|build| !self.serves(build));
        Ok(others.filter_map(|build| build.get("name")?.spelling().ok()).collect())
    }

    /// Every text of the builds that run on other editions, which may read what this one does not.
    pub fn texts_elsewhere(&self, document: &'d Item) -> Result<Vec<&'d str>> {
        Ok(document.list("build")?.iter().filter(|build| !self.serves(build)).flat_map(Item::texts).collect())
    }

    /// Says whose rules and tables an error or a warning arose with.
    pub fn explain(&self, error: Error) -> Error {
        let Some(name) = self.build.and_then(|build| build.get("name")?.spelling().ok()) else {
            return error;
        };
        error.note(format!("in the build `{name}`"))
    }

    /// This edition's [`Sources`], but for `rules_text`, `used` and `swept`, which the caller fills in.
    pub fn sources(&self, document: &Item, rules_name: &str, rules: &Rules) -> Result<Sources> {
        let in_brief = |Entry { key, item, .. }: &Entry| {
            let part = |Entry { key, item, .. }: &Entry| match item.texts().join(", ") {
                file if key.eq_ignore_ascii_case("table") => file,
                text => format!("{key} {text}"),
            };
            let parts: Vec<String> = match item.entries() {
                Ok(entries) => entries.iter().map(part).collect(),
                Err(_) => vec![item.texts().concat()],
            };
            (key.clone(), parts.join("; "))
        };
        let tables: Vec<(String, String)> = self.tables.iter().map(in_brief).collect();
        let is_other = document.get("rules").and_then(|usual| usual.text().ok()) != Some(rules_name);
        let other_rules = self.own_rules().filter(|_| is_other).map(|_| rules_name);
        let declared = tables.iter().filter(|(name, _)| rules.tables.find(name).is_some());
        let differences = other_rules.into_iter().chain(declared.flat_map(|(name, file)| [&**name, &**file]));
        let builds = document.list("build")?.iter().filter(|build| self.serves(build));
        Ok(Sources {
            builds: builds.map(|build| build.require("name")?.spelling()).collect::<Result<_>>()?,
            rules: Path::new(rules_name).file_name().unwrap_or_default().to_string_lossy().into(),
            has_own_rules: self.own_rules().is_some(),
            salt: differences.map(hash_text).fold(0, mix),
            tables,
            ..Sources::default()
        })
    }
}

fn tables_of(build: &Item) -> Result<&[Entry]> {
    build
        .section("tables")
        .map_err(|error| error.help("name the table too: `tables.weapons = \"weapons-1.1.csv\"`"))
}
