//! Finds the names that a scenario uses, before there are stats to check them against.

use hitcurve_base::error::Result;
use hitcurve_base::source::Place;
use hitcurve_rules::fight::Team;
use hitcurve_rules::is_in_name;

use crate::scenario::questions::tuning::TuningGoal;
use crate::scenario::source::document::{Entry, Item};
use crate::scenario::{FLAG, Overrides};

/// What may be the name of a side's stat, in lower case.
pub(crate) struct Mention {
    pub name: String,
    pub place: Place,
    /// Whether it stands in a text, such as a formula, and not as a key.
    pub is_in_text: bool,
}

impl Mention {
    /// All that start with a side's name, in any build, so that every edition finds the same.
    pub fn all(document: &Item, overrides: &Overrides) -> Result<Vec<Self>> {
        let mut mentions = Vec::new();
        let mut add = |name: &str, place: Place, is_in_text: bool| {
            let name = name.to_lowercase();
            if Team::of_stat(&name).is_some() {
                mentions.push(Self { name, place, is_in_text });
            }
        };
        for owner in [document].into_iter().chain(document.list("build")?) {
            for (name, leaf) in owner.entries()?.iter().flat_map(Entry::flattened) {
                add(&name, leaf.key_place.clone(), false);
            }
        }
        let in_file = document.entries()?.iter().filter(|entry| !entry.key.eq_ignore_ascii_case("title"));
        let mut texts: Vec<(&str, Place)> = in_file
            .flat_map(|entry| entry.item.text_items())
            .map(|(text, item)| (text, item.place.clone()))
            .collect();
        for setting in &overrides.settings {
            let (name, value) = setting.split_once('=').unwrap_or((setting, ""));
            let whole = Place::whole(FLAG, setting);
            add(name.trim(), whole.part(0..name.len()), false);
            texts.push((value, whole));
        }
        if let Some(goal) = &overrides.tuning {
            let (flag, aim) = match &goal.aim {
                TuningGoal::Until(aim) => ("--until", aim),
                TuningGoal::Target(aim) => ("--target", aim),
            };
            texts.extend(
                [("--for", &goal.range), (flag, aim)].map(|(flag, text)| (&**text, Place::whole(flag, text))),
            );
        }
        for (text, place) in texts {
            let words = text.split(|c: char| !is_in_name(c)).filter(|word| word.contains('.'));
            words.for_each(|word| add(word, place.find(word), true));
        }
        Ok(mentions)
    }
}
