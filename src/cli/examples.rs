//! The scenarios that ship inside the binary, with the files that they read.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

struct Example {
    name: &'static str,
    scenario: &'static [u8],
    /// Each by its path from the scenario's folder.
    files: &'static [(&'static str, &'static [u8])],
}

/// Takes the scenario's folder within `scenarios/`, such as `""` or `"quest/"`, its name, and its files.
macro_rules! example {
    ($folder:literal, $name:literal $(, $file:literal)* $(,)?) => {
        Example {
            name: $name,
            scenario: include_bytes!(concat!("../../scenarios/", $folder, $name, ".toml")),
            files: &[$(($file, include_bytes!(concat!("../../scenarios/", $folder, $file)))),*],
        }
    };
}

const EXAMPLES: &[Example] = &[
    example!("", "d20-advantage"),
    example!("", "elin-skill-vs-dv"),
    example!("", "elin-swords"),
    example!("", "elin-weapon-kinds"),
    example!("", "elin-wiki-vs-game"),
    example!("", "fire-emblem-true-hit"),
    example!("", "moddamage-damage", "moddamage/config.yml"),
    example!("", "moddamage-spawn", "moddamage/config.yml"),
    example!("", "osrs-accuracy"),
    example!("", "pokemon-knockouts"),
    example!(
        "quest/",
        "quest-damage",
        "quest-damage.rules",
        "classes.csv",
        "elements.csv",
        "growth.csv",
        "monsters.csv",
        "weapons.csv"
    ),
    example!("", "remixed-bestiary", "tables/remixed-mobs.csv"),
    example!("", "remixed-hero-level"),
    example!("", "remixed-weapons", "tables/remixed-mobs.csv", "tables/remixed-weapons.csv"),
    example!("", "wow-attack-table"),
];

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    EXAMPLES.iter().map(|example| example.name)
}

/// Each file of an example and where it belongs, if the scenario itself goes to `path`.
pub(super) fn files(name: &str, path: &Path) -> Result<Vec<(PathBuf, &'static [u8])>> {
    let unknown = || Error::new(format!("there is no example `{name}`"));
    let example = EXAMPLES.iter().find(|example| example.name == name).ok_or_else(unknown)?;
    let others = example.files.iter().map(|&(file, contents)| (path.with_file_name(file), contents));
    Ok(others.chain([(path.into(), example.scenario)]).collect())
}
