//! Sorts a config's top-level keys into the events that we simulate, aliases, and the rest.

use hitcurve_base::error::{Error, Result, nearest};
use hitcurve_base::source::Place;

use super::Syntax;
use super::aliases::Aliases;
use super::outline::{ConfigLine, ConfigSection, sections};
use super::secrets::is_secret_key;

/// An event of the plugin that we simulate.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Event {
    Damage,
    Spawn,
    Heal,
    Death,
}

impl Event {
    pub const ALL: [Self; 4] = [Self::Damage, Self::Spawn, Self::Heal, Self::Death];

    pub fn name(self) -> &'static str {
        match self {
            Self::Damage => "damage",
            Self::Spawn => "spawn",
            Self::Heal => "heal",
            Self::Death => "death",
        }
    }

    fn named(key: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|event| event.name().eq_ignore_ascii_case(key))
    }

    /// What routines call the event's value.
    pub fn value_name(self) -> &'static str {
        match self {
            Self::Damage => "damage",
            Self::Spawn => "health",
            Self::Heal => "heal_amount",
            Self::Death => "experience",
        }
    }

    pub fn has_attacker(self) -> bool {
        matches!(self, Self::Damage | Self::Death)
    }
}

/// A top-level key that we read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum TopKey {
    Event(Event),
    Aliases,
}

impl TopKey {
    fn named(key: &str) -> Option<Self> {
        if key.eq_ignore_ascii_case("aliases") {
            return Some(Self::Aliases);
        }
        Event::named(key).map(Self::Event)
    }
}

/// A config's top-level keys, sorted by what they are.
pub(super) struct Config<'a> {
    /// The keys of events that have routines, in the order of the file.
    pub events: Vec<(Event, ConfigSection<'a, TopKey>)>,
    pub aliases: Aliases<'a>,
    /// The names of the other events that have routines.
    pub other_events: Vec<&'a str>,
}

/// A top-level line's key, without a script's `on`: `on Damage` as `Damage`.
fn key_of(line: &ConfigLine) -> &str {
    match line.text.split_once(char::is_whitespace) {
        Some((on, key)) if on.eq_ignore_ascii_case("on") => key.trim(),
        _ => &line.text,
    }
}

/// Whether a top-level line is an event that we simulate, or the aliases.
pub(super) fn is_translated(line: &ConfigLine) -> bool {
    TopKey::named(key_of(line)).is_some()
}

/// Whether a top-level key is one of the plugin's settings, and so no event.
fn is_setting(key: &str) -> bool {
    let settings = ["debug", "disable-", "tagging", "server", "settings", "log"];
    let lower = key.to_lowercase();
    let starts_as_setting = settings.iter().any(|setting| lower.starts_with(setting));
    is_secret_key(key) || (starts_as_setting && lower != "login")
}

/// Whether a top-level line has the form of an event: one word, which in a script follows `on`.
fn is_event_name(line: &ConfigLine, syntax: Syntax) -> bool {
    let key = key_of(line);
    !key.contains([' ', '.']) && (syntax == Syntax::Yaml || key.len() < line.text.len())
}

impl<'a> Config<'a> {
    pub fn of(
        lines: &'a [ConfigLine],
        file: &Place,
        syntax: Syntax,
        warnings: &mut Vec<Error>,
    ) -> Result<Self> {
        let names = [&Event::ALL.map(Event::name)[..], &["aliases"]].concat();
        let mut known = Vec::new();
        let mut other_events = Vec::new();
        for line in lines.iter().filter(|line| !line.is_empty()) {
            let key = key_of(line);
            let top_key = TopKey::named(key);
            if let Some(fault) = &line.fault {
                match top_key {
                    Some(TopKey::Aliases) => return Err(fault.clone()),
                    // It counts once the event is simulated.
                    Some(TopKey::Event(_)) => {}
                    None => warnings.push(fault.clone()),
                }
            }
            if !line.is_header() {
                return Err(line.place.error("expected a key, such as `Damage:`"));
            } else if let Some(top_key) = top_key {
                known.push((top_key, line));
            } else if !is_setting(key) && !is_event_name(line, syntax) {
                let error = line.place.error("expected an event");
                return Err(error.help("a routine is indented under its event"));
            } else if line.has_body() && !is_setting(key) {
                if let Some(meant) = nearest(key, &names) {
                    let warning = line.place.error(format!("`{key}` is skipped"));
                    warnings.push(warning.help(format!("did you mean `{meant}`?")));
                }
                other_events.push(key);
            }
        }
        if known.is_empty() {
            let mut error = file
                .part(0..0)
                .error("this is not a ModDamage config: it has no Damage, Spawn, Heal or Death key");
            if let Some(meant) = other_events.iter().find_map(|key| nearest(key, &names)) {
                error = error.help(format!("did you mean `{meant}`?"));
            }
            return Err(match warnings.first() {
                Some(warning) => error.note(warning.message()),
                None => error,
            });
        }
        let mut events = Vec::new();
        let mut aliases = Vec::new();
        for section in sections(known, syntax, warnings) {
            match section.name {
                TopKey::Event(_) if !section.key.has_body() => {}
                TopKey::Event(event) => events.push((event, section)),
                TopKey::Aliases => aliases.push(section),
            }
        }
        Ok(Self { events, aliases: Aliases::of(&aliases, syntax, warnings)?, other_events })
    }
}
