//! The state of a translation, and what the names in a routine stand for.

use hitcurve_base::error::{Error, Result, nearest};
use hitcurve_base::limits::CONFIG_ITEMS;
use hitcurve_base::source::Place;
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Syntax;
use super::aliases::Aliases;
use super::arithmetic::NumericCode;
use super::code::GeneratedCode;
use super::config::Event;
use super::outline::ConfigLine;
use super::scene::{PropertyOwner, PropertyType, Scene};

const WHOLE_PROPERTIES: [&str; 9] =
    ["x", "y", "z", "fireticks", "size", "level", "foodlevel", "time", "held_slot"];
const OTHER_PROPERTIES: [&str; 3] = ["health", "maxhealth", "falldistance"];

/// The variable that value routines change: the event's value, or that of the `set.` around them.
#[derive(Clone)]
pub(super) struct ValueVariable {
    pub variable: String,
    /// Whether the plugin holds the value as an int.
    pub is_whole: bool,
    /// Whether the rules hold it as a float. The output is one even in an event whose value is whole.
    pub is_float_variable: bool,
    /// Whether a `set.` or a `tag.` chose this variable.
    pub is_of_set: bool,
}

impl ValueVariable {
    pub fn of_event(event: Event) -> Self {
        Self {
            variable: "value".into(),
            is_whole: event == Event::Death,
            is_float_variable: true,
            is_of_set: false,
        }
    }

    /// The expression that reads the variable.
    pub fn number(&self) -> NumericCode {
        match (self.is_whole, self.is_float_variable) {
            (false, _) => NumericCode::float(&self.variable),
            (true, true) => NumericCode::int(format!("trunc({})", self.variable)),
            (true, false) => NumericCode::int(&self.variable),
        }
    }
}

/// What `with … as` gave a name to.
pub(super) enum Binding {
    Number(NumericCode),
    Owner(PropertyOwner),
    /// Text, or something else that is an error only once a number is wanted of it.
    Other(Error),
}

/// A property, a tag or a `$local`.
pub(super) struct Property {
    pub owner: PropertyOwner,
    pub name: String,
    pub ty: PropertyType,
}

/// The state of a single pass over the routines. Its other methods are in the module of each construct.
pub(super) struct Translator<'a> {
    pub aliases: &'a Aliases<'a>,
    pub syntax: Syntax,
    /// Whether the file has bytes that are not UTF-8.
    is_lossy: bool,
    pub event: Event,
    /// The variable that value routines change at this line.
    pub value_variable: ValueVariable,
    /// The names that `with` has in scope, innermost last.
    pub bindings: Vec<(String, Binding)>,
    pub scene: Scene,
    pub body: GeneratedCode,
    pub functions: GeneratedCode,
    /// Functions that can only be written once every routine has been read.
    pub late_functions: IndexMap<String, LateFunction>,
    pub reads_projectile: bool,
    pub reads_reason: bool,
    /// How many messages and effects have been skipped.
    pub skipped: usize,
    pub warnings: Vec<Error>,
    /// The first fault in the event that is being translated.
    pub fault: Option<Error>,
    /// Why the plugin drops the event or the Routine alias that is being translated.
    pub unloaded: Option<Error>,
    /// How deeply the current routine is nested.
    pub depth: usize,
    /// The name of each helper function, by its stem and its line's offset.
    helpers: FxHashMap<(&'static str, usize), String>,
    /// The line's offset and the message of each warning so far.
    warned: FxHashSet<(usize, String)>,
    /// How many variables have been generated.
    variables: usize,
    /// How many items have been read, with aliases expanded.
    items: u64,
}

/// What becomes of an event's routines.
pub(super) enum EventRoutines {
    Whole(GeneratedCode),
    /// The plugin runs none of them.
    Dropped(Error),
    /// They cannot be simulated.
    Faulty(Error),
}

/// A generated function that is written once every routine has been read.
pub(super) enum LateFunction {
    /// Returns this condition.
    Condition(String),
    /// Counts the pieces of armour that are worn, among all that the config asks about.
    PiecesWorn(PropertyOwner),
}

impl<'a> Translator<'a> {
    pub fn new(aliases: &'a Aliases<'a>, syntax: Syntax, is_lossy: bool) -> Self {
        Self {
            aliases,
            syntax,
            is_lossy,
            event: Event::Damage,
            value_variable: ValueVariable::of_event(Event::Damage),
            bindings: Vec::new(),
            scene: Scene::new(),
            body: GeneratedCode::default(),
            functions: GeneratedCode::default(),
            late_functions: IndexMap::new(),
            reads_projectile: false,
            reads_reason: false,
            skipped: 0,
            warnings: Vec::new(),
            fault: None,
            unloaded: None,
            depth: 0,
            helpers: FxHashMap::default(),
            warned: FxHashSet::default(),
            variables: 0,
            items: 0,
        }
    }

    /// Translates the routines under an event's key.
    pub fn event_routines(&mut self, event: Event, key: &ConfigLine) -> Result<EventRoutines> {
        self.event = event;
        self.value_variable = ValueVariable::of_event(event);
        self.fault = key.fault.clone();
        self.bindings.clear();
        let code = self.capture_code(|this| this.routines(&key.body))?;
        Ok(match (self.fault.take(), self.unloaded.take()) {
            (Some(fault), _) => EventRoutines::Faulty(fault),
            (None, Some(why)) => EventRoutines::Dropped(why),
            (None, None) => EventRoutines::Whole(code),
        })
    }

    /// Runs `translate`, and returns its code instead of adding it to the body. The inputs that it reads are declared.
    pub fn capture_code(&mut self, translate: impl FnOnce(&mut Self) -> Result<()>) -> Result<GeneratedCode> {
        let outer = std::mem::take(&mut self.body);
        let translated = translate(self);
        let code = std::mem::replace(&mut self.body, outer);
        translated.map(|()| code)
    }

    /// Adds a warning, once for a line however often an alias repeats it.
    pub fn warn(&mut self, warning: Error, line: &Place) {
        if self.warned.insert((line.range().start, warning.message().into())) {
            self.warnings.push(warning);
        }
    }

    /// Refuses text that lost a byte as it was decoded, since two names could then pass for one.
    pub fn check_decoded(&self, text: &str, place: &Place) -> Result<()> {
        if self.is_lossy && text.contains(char::REPLACEMENT_CHARACTER) {
            let error = place.find("\u{fffd}").error("this is not UTF-8 text");
            return Err(error.help("save the file with the UTF-8 encoding"));
        }
        Ok(())
    }

    /// Counts `items` more, and checks the limits on a config's size.
    pub fn count(&mut self, items: u64, place: &Place) -> Result<()> {
        self.items += items;
        CONFIG_ITEMS.check(self.items).map_err(|error| error.at(place))?;
        self.scene.check_size(place)
    }

    /// A fresh variable name that starts with `stem`.
    pub fn new_variable(&mut self, stem: &str) -> String {
        self.variables += 1;
        format!("{stem}_{}", self.variables)
    }

    /// Writes a function for one line of the config, so that its errors point there. Returns its name.
    pub fn helper(&mut self, stem: &'static str, signature: &str, body: &[&str], place: &Place) -> String {
        let name = format!("{stem}_{}", self.helpers.len() + 1);
        let written = self.helpers.entry((stem, place.range().start)).or_insert_with(|| {
            self.functions.add(&format!("fn {name}{signature} {{"), place);
            body.iter().chain(&["}"]).for_each(|line| self.functions.add(line, place));
            name
        });
        written.clone()
    }

    /// What the innermost `with` has bound to `name`.
    pub fn binding(&self, name: &str) -> Option<&Binding> {
        self.bindings.iter().rfind(|(bound, _)| bound == name).map(|(_, binding)| binding)
    }

    /// The owner that `name` is or starts with, and the rest of the name after a `_`.
    pub fn owner<'n>(&mut self, name: &'n str, place: &Place) -> Result<(PropertyOwner, &'n str)> {
        let (first, rest) = if self.binding(name).is_some() {
            (name, "")
        } else {
            name.split_once('_').unwrap_or((name, ""))
        };
        let owner = match (self.binding(first), first) {
            (Some(Binding::Owner(owner)), _) => *owner,
            (Some(Binding::Other(error)), _) => {
                return Err(error.clone().and_at(&place.find(name), "it is read here"));
            }
            (_, "attacker") if self.event.has_attacker() => PropertyOwner::Attacker,
            (_, "projectile") if self.event.has_attacker() => PropertyOwner::Projectile,
            (_, "target" | "entity") => PropertyOwner::Defender,
            (_, "world") => PropertyOwner::World,
            (_, "server") => PropertyOwner::Server,
            _ => return Err(self.unknown_name(name, first, place)),
        };
        self.reads_projectile |= owner == PropertyOwner::Projectile;
        Ok((owner, rest))
    }

    fn unknown_name(&self, name: &str, first: &str, place: &Place) -> Error {
        let own: &[&str] = if self.event.has_attacker() {
            &["attacker", "projectile", "damage_type", "damage"]
        } else {
            &["reason"]
        };
        let known = [&[self.event.value_name(), "target", "entity", "world"], own].concat();
        if known.contains(&name) {
            let usage = match name {
                "damage_type" | "reason" => format!("`{name}.is.NAME` or `{name} == \"NAME\"`"),
                _ => format!("`{name} > 5`"),
            };
            let error = place.find(name).error(format!("`{name}` cannot be used in this way"));
            return error.help(format!("write {usage}"));
        }
        let error = place.find(name).error(format!("the {} event has no `{name}`", self.event.name()));
        match known.iter().find(|known| known.eq_ignore_ascii_case(first) || known.eq_ignore_ascii_case(name))
        {
            Some(lower) if !name.starts_with(lower) => {
                error.help(format!("the plugin wants `{lower}` in lower case"))
            }
            _ if name == "not" => error.help("write `!`"),
            _ => error.suggest(first, known),
        }
    }

    /// Resolves a name such as `target_health` or `$count`.
    pub fn property(&mut self, name: &str, place: &Place) -> Result<Property> {
        if let Some(local) = name.strip_prefix('$') {
            return Ok(Property {
                owner: PropertyOwner::Local,
                name: format!("var_{local}"),
                ty: PropertyType::Float,
            });
        } else if name == "damage" && self.event == Event::Death && self.binding(name).is_none() {
            return Ok(Property {
                owner: PropertyOwner::Context,
                name: "last_damage".into(),
                ty: PropertyType::Float,
            });
        }
        let (owner, property) = self.owner(name, place)?;
        let lower = property.to_lowercase();
        if let Some(("tag" | "tagvalue", tag)) = lower.split_once('_') {
            return Ok(Property { owner, name: format!("tag_{tag}"), ty: PropertyType::Float });
        } else if property.is_empty() {
            let error = place.find(name).error(format!("`{name}` is not a number"));
            return Err(error.help(format!("a property follows a `_`: `{name}_health`")));
        }
        let known = [&WHOLE_PROPERTIES[..], &OTHER_PROPERTIES].concat();
        if let Some(meant) = nearest(&lower, &known)
            && !meant.contains(&lower)
        {
            let warning = place
                .find(name)
                .error(format!("`{lower}` is not a property that we know; it becomes an input"));
            self.warn(warning.help(format!("did you mean `{meant}`?")), place);
        }
        Ok(Property {
            owner,
            ty: if WHOLE_PROPERTIES.contains(&&*lower) { PropertyType::Int } else { PropertyType::Float },
            name: lower,
        })
    }

    /// The number that a name stands for.
    pub fn read(&mut self, name: &str, place: &Place) -> Result<NumericCode> {
        match self.binding(name) {
            Some(Binding::Number(number)) => return Ok(number.clone()),
            None if name == "value" => return Ok(self.value_variable.number()),
            None if name == self.event.value_name() => {
                return Ok(ValueVariable::of_event(self.event).number());
            }
            _ => {}
        }
        let Property { owner, name, ty } = self.property(name, place)?;
        Ok(NumericCode {
            code: self.scene.read(owner, &name, ty),
            is_int: ty == PropertyType::Int,
            present: owner.present(),
        })
    }
}
