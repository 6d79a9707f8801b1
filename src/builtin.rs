//! The rules that ship inside the binary. They are ordinary `.rules` files.

use hitcurve_base::source::Place;

macro_rules! builtins {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("../scenarios/rules/", $name, ".rules")))),*]
    };
}

const BUILTINS: &[(&str, &str)] =
    builtins!["elin", "remixed-dungeon", "d20", "fire-emblem", "osrs", "pokemon", "wow-classic"];

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    BUILTINS.iter().map(|builtin| builtin.0)
}

pub(crate) fn source(name: &str) -> Option<Place> {
    let (name, text) = BUILTINS.iter().find(|builtin| builtin.0.eq_ignore_ascii_case(name))?;
    Some(Place::whole(format!("{name}.rules"), *text))
}
