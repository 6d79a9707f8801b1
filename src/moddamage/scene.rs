//! The inputs that a config reads, and the variables for those that it also changes.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::code::Code;
use crate::error::Result;
use crate::limits::NAMES;
use crate::source::Place;

/// Whose property or fact something is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    Attacker,
    Defender,
    Projectile,
    World,
    Server,
    /// The event itself.
    Context,
    /// The owner of `$name`s, which are no inputs.
    Local,
}

impl Subject {
    /// What its inputs' names start with.
    pub fn prefix(self) -> &'static str {
        [
            "attacker.",
            "defender.",
            "context.projectile_",
            "context.world_",
            "context.server_",
            "context.",
            "local_",
        ][self as usize]
    }

    /// The condition that it is there, if it may be absent.
    pub fn present(self) -> Option<&'static str> {
        match self {
            Self::Attacker => Some("attacker.type != none"),
            Self::Projectile => Some("context.projectile_type != none"),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Fact,
    Int,
    Float,
    Text,
}

/// The stat is the input's name after its subject's prefix. Its letter case counts.
type Key = (Subject, String, Kind);

struct Entry {
    input: String,
    is_read: bool,
    variable: Option<String>,
}

pub(super) struct Scene {
    entries: IndexMap<Key, Entry>,
    names: FxHashSet<String>,
}

impl Scene {
    pub fn new() -> Self {
        let names = ["attacker.type", "defender.type", "context.projectile_type"].map(str::to_owned);
        let mut scene = Self { entries: IndexMap::new(), names: names.into_iter().collect() };
        scene.read(Subject::Attacker, "wielding", Kind::Text);
        scene.read(Subject::Defender, "maxhealth", Kind::Float);
        scene
    }

    fn entry(&mut self, subject: Subject, stat: &str, kind: Kind) -> &mut Entry {
        self.entries.entry((subject, stat.into(), kind)).or_insert_with(|| {
            let stem = format!(
                "{}{}",
                subject.prefix(),
                stat.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "_")
            );
            // Groups and tags may differ in letter case alone, which inputs may not.
            let input =
                if self.names.contains(&stem) { format!("{stem}_{}", self.names.len()) } else { stem };
            self.names.insert(input.clone());
            Entry { input, is_read: false, variable: None }
        })
    }

    /// What reads the stat. Routines never loop, so until one has changed it that is the input itself.
    pub fn read(&mut self, subject: Subject, stat: &str, kind: Kind) -> String {
        if subject == Subject::Local {
            return self.variable(subject, stat, kind);
        }
        let entry = self.entry(subject, stat, kind);
        entry.is_read = true;
        entry.variable.as_ref().unwrap_or(&entry.input).clone()
    }

    /// The variable that holds the stat from here on.
    pub fn variable(&mut self, subject: Subject, stat: &str, kind: Kind) -> String {
        let entry = self.entry(subject, stat, kind);
        entry
            .variable
            .get_or_insert_with(|| entry.input.trim_start_matches("context.").replace('.', "_"))
            .clone()
    }

    /// The inputs of the subject's facts that start with `start`.
    pub fn facts(&self, subject: Subject, start: &str) -> Vec<&str> {
        let wanted =
            |(owner, stat, kind): &Key| *owner == subject && *kind == Kind::Fact && stat.starts_with(start);
        self.entries.iter().filter(|(key, _)| wanted(key)).map(|(_, entry)| entry.input.as_str()).collect()
    }

    pub fn check_size(&self, place: &Place) -> Result<()> {
        NAMES.check(self.entries.len()).map_err(|error| error.at(place))
    }

    pub fn declare_inputs(&self, code: &mut Code) {
        let mut read: Vec<(&Key, &Entry)> = self.entries.iter().filter(|(_, entry)| entry.is_read).collect();
        read.sort_by_key(|((subject, ..), entry)| (*subject as u8, &entry.input));
        for ((subject, stat, kind), Entry { input, .. }) in read {
            let is_renamed = input.len() > subject.prefix().len() + stat.len();
            let doc =
                if is_renamed { format!("  ## Spelled {stat:?} in the config.") } else { String::new() };
            let ty = ["bool", "int", "float", "text"][*kind as usize];
            code.own(&format!("input {input}: {ty} = {}{doc}", default(stat, *kind)));
        }
    }

    pub fn declare_variables(&self, code: &mut Code) {
        for ((_, stat, kind), entry) in &self.entries {
            let Some(variable) = &entry.variable else { continue };
            let ty = if *kind == Kind::Float { ": float" } else { "" };
            code.own(&format!(
                "let {variable}{ty} = {}",
                if entry.is_read { &entry.input } else { default(stat, *kind) }
            ));
        }
    }
}

fn default(stat: &str, kind: Kind) -> &'static str {
    match (kind, stat) {
        (Kind::Fact, _) => "false",
        (Kind::Text, _) => "\"AIR\"",
        (_, "health" | "maxhealth") => "20",
        (_, "wielding_amount") => "1",
        _ => "0",
    }
}
