//! The inputs that a config reads, and the variables for those that it also changes.

use hitcurve_base::error::Result;
use hitcurve_base::limits::NAMES;
use hitcurve_base::source::Place;
use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::code::GeneratedCode;

/// Whose property or fact something is. Inputs are declared in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum PropertyOwner {
    Attacker,
    Defender,
    Projectile,
    World,
    Server,
    /// The event itself.
    Context,
    /// The owner of each `$name`, which is a variable and no input.
    Local,
}

impl PropertyOwner {
    /// What the names of this owner's inputs start with.
    pub fn prefix(self) -> &'static str {
        match self {
            Self::Attacker => "attacker.",
            Self::Defender => "defender.",
            Self::Projectile => "context.projectile_",
            Self::World => "context.world_",
            Self::Server => "context.server_",
            Self::Context => "context.",
            Self::Local => "local_",
        }
    }

    /// The input that holds an entity's type.
    pub fn type_input(self) -> String {
        format!("{}type", self.prefix())
    }

    /// The condition that this owner is there, if it may be absent.
    pub fn present(self) -> Option<&'static str> {
        match self {
            Self::Attacker => Some("attacker.type != none"),
            Self::Projectile => Some("context.projectile_type != none"),
            _ => None,
        }
    }
}

/// The type of a property's input. A fact is a yes/no property.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum PropertyType {
    Fact,
    Int,
    Float,
    Text,
}

impl PropertyType {
    /// As the rules language spells it.
    fn name(self) -> &'static str {
        match self {
            Self::Fact => "bool",
            Self::Int => "int",
            Self::Float => "float",
            Self::Text => "text",
        }
    }
}

/// A property's owner, name and type. The name follows the owner's prefix in its input, and its letter case counts.
type PropertyKey = (PropertyOwner, String, PropertyType);

/// What stands for one property in the rules.
struct SceneInput {
    input: String,
    /// Whether anything reads the property. Only then is its input declared.
    is_read: bool,
    /// The variable that holds the property, once a routine changes it.
    variable: Option<String>,
}

/// The symbol table of the properties that a config reads or changes.
pub(super) struct Scene {
    entries: IndexMap<PropertyKey, SceneInput>,
    /// The input names that are taken.
    names: FxHashSet<String>,
}

impl Scene {
    pub fn new() -> Self {
        let names = ["attacker.type", "defender.type", "context.projectile_type"].map(str::to_owned);
        let mut scene = Self { entries: IndexMap::new(), names: names.into_iter().collect() };
        scene.read(PropertyOwner::Attacker, "wielding", PropertyType::Text);
        scene.read(PropertyOwner::Defender, "maxhealth", PropertyType::Float);
        scene
    }

    fn entry(&mut self, owner: PropertyOwner, property: &str, kind: PropertyType) -> &mut SceneInput {
        self.entries.entry((owner, property.into(), kind)).or_insert_with(|| {
            let plain = property.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "_");
            let stem = format!("{}{plain}", owner.prefix());
            // Groups and tags may differ in letter case alone, which inputs may not.
            let input =
                if self.names.contains(&stem) { format!("{stem}_{}", self.names.len()) } else { stem };
            self.names.insert(input.clone());
            SceneInput { input, is_read: false, variable: None }
        })
    }

    /// The name that reads a property. Routines never loop, so until one has changed it that is the input itself.
    pub fn read(&mut self, owner: PropertyOwner, property: &str, kind: PropertyType) -> String {
        if owner == PropertyOwner::Local {
            return self.variable(owner, property, kind);
        }
        let entry = self.entry(owner, property, kind);
        entry.is_read = true;
        entry.variable.as_ref().unwrap_or(&entry.input).clone()
    }

    /// The variable that holds the property from here on.
    pub fn variable(&mut self, owner: PropertyOwner, property: &str, kind: PropertyType) -> String {
        let entry = self.entry(owner, property, kind);
        let name = entry.input.trim_start_matches("context.").replace('.', "_");
        entry.variable.get_or_insert(name).clone()
    }

    /// The inputs of the owner's facts that start with `start`.
    pub fn facts(&self, owner: PropertyOwner, start: &str) -> Vec<&str> {
        let wanted = |(its_owner, property, kind): &PropertyKey| {
            *its_owner == owner && *kind == PropertyType::Fact && property.starts_with(start)
        };
        self.entries.iter().filter(|(key, _)| wanted(key)).map(|(_, entry)| entry.input.as_str()).collect()
    }

    pub fn check_size(&self, place: &Place) -> Result<()> {
        NAMES.check(self.entries.len()).map_err(|error| error.at(place))
    }

    pub fn declare_inputs(&self, code: &mut GeneratedCode) {
        let mut read: Vec<(&PropertyKey, &SceneInput)> =
            self.entries.iter().filter(|(_, entry)| entry.is_read).collect();
        read.sort_by_key(|((owner, ..), entry)| (*owner, &entry.input));
        for ((owner, property, kind), SceneInput { input, .. }) in read {
            let is_renamed = input.len() > owner.prefix().len() + property.len();
            let doc =
                if is_renamed { format!("  ## Spelled {property:?} in the config.") } else { String::new() };
            let ty = kind.name();
            code.add_boilerplate(&format!("input {input}: {ty} = {}{doc}", default(property, *kind)));
            if input == "defender.health" && *kind != PropertyType::Fact {
                code.add_boilerplate("fight hp = defender.health");
            }
        }
    }

    pub fn declare_variables(&self, code: &mut GeneratedCode) {
        for ((_, property, kind), entry) in &self.entries {
            let Some(variable) = &entry.variable else { continue };
            let ty = if *kind == PropertyType::Float { ": float" } else { "" };
            let first_value = if entry.is_read { &entry.input } else { default(property, *kind) };
            code.add_boilerplate(&format!("let {variable}{ty} = {first_value}"));
        }
    }
}

/// The code for a property's default value.
fn default(property: &str, kind: PropertyType) -> &'static str {
    match (kind, property) {
        (PropertyType::Fact, _) => "false",
        (PropertyType::Text, _) => "\"AIR\"",
        (_, "health" | "maxhealth") => "20",
        (_, "wielding_amount") => "1",
        _ => "0",
    }
}
