//! The top-level `outputs`, which chooses what is computed.

use hitcurve_base::error::Result;
use hitcurve_rules::fight::{FightValue, Team};
use hitcurve_rules::{OutputId, Rules};

use super::sections::QuestionSections;
use crate::scenario::Parties;

/// All that a fight can yield, by name.
pub(crate) fn of_fights(rules: &Rules, parties: Option<&Parties>) -> Vec<(String, FightValue)> {
    let own = [
        ("strikes", FightValue::Strikes),
        ("duration", FightValue::Duration),
        ("hp_left", FightValue::HpLeft(Team::Attacker)),
        ("defender_hp_left", FightValue::HpLeft(Team::Defender)),
    ];
    let totals = rules
        .outputs
        .iter_enumerated()
        .map(|(id, output)| (format!("{}_total", output.name), FightValue::Total(id)));
    let is_counted = parties.is_some_and(|parties| parties.is_counted.0.contains(&true));
    let optional = [
        ("elapsed", FightValue::Elapsed, parties.is_none()),
        ("standing", FightValue::Standing(Team::Attacker), is_counted),
        ("defender_standing", FightValue::Standing(Team::Defender), is_counted),
        ("cleared", FightValue::Cleared, parties.is_some_and(Parties::has_waves)),
    ];
    let present = optional
        .into_iter()
        .filter(|(.., is_present)| *is_present)
        .map(|(name, value, _)| (name.into(), value));
    own.into_iter().map(|(name, value)| (name.into(), value)).chain(totals).chain(present).collect()
}

/// The positions in `names` of the outputs that the scenario lists, in its order; all of them if it has no list.
pub(crate) fn listed(sections: &QuestionSections, names: &[&str]) -> Result<Vec<usize>> {
    let Some(listed) = &sections.outputs else { return Ok((0..names.len()).collect()) };
    listed.iter().map(|name| name.one_of("output", names)).collect()
}

/// Drops the rules' outputs that are not listed. A fight also keeps its damage, and those that the `texts` name.
pub(crate) fn keep_needed(sections: &QuestionSections, texts: &[&str], rules: &mut Rules) -> Result<()> {
    if sections.outputs.is_none() {
        return Ok(());
    }
    let names: Vec<&str> = rules.outputs.iter().map(|output| output.name.as_str()).collect();
    let kept: Vec<OutputId> = if sections.fight.is_some() {
        let words: Vec<String> = texts
            .iter()
            .flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_'))
            .map(str::to_lowercase)
            .collect();
        let is_needed = |name: &str| {
            let name = name.to_lowercase();
            name == "damage"
                || names.len() == 1
                || words.iter().any(|word| *word == name || *word == format!("{name}_total"))
        };
        rules.outputs.keys().filter(|&output| is_needed(&rules.outputs[output].name)).collect()
    } else {
        listed(sections, &names)?.into_iter().map(OutputId::from).collect()
    };
    rules.keep_outputs(&kept);
    Ok(())
}
