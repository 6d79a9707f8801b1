//! A sampled fight in words: a row for each blow, and a sentence on how it ended.

use hitcurve_base::number::{counted, shortest, significant};
use hitcurve_data::value::Value;
use hitcurve_program::fight::{Fight, FightOutcome, FighterId, Slot, SlotId};
use hitcurve_sampler::{Blow, Change, Trace, TracedTurn};

use crate::scenario::Scenario;

/// Enough digits to tell a long fight's times apart.
const DIGITS: i32 = 8;

/// Puts the traces of one fight into words.
pub(crate) struct Narrator<'a> {
    pub scenario: &'a Scenario,
    pub fight: &'a Fight<'a>,
}

impl Narrator<'_> {
    pub fn header(&self) -> Vec<&str> {
        let outputs = self.scenario.schema().outputs.iter().map(|output| output.name.as_str());
        let action = self.scenario.schema().has_actions().then_some("action");
        ["time", "striker"]
            .into_iter()
            .chain(action)
            .chain(self.fight.is_party.then_some("target"))
            .chain(["outcome"])
            .chain(outputs)
            .chain(["changes"])
            .collect()
    }

    pub fn rows(&self, trace: &Trace) -> Vec<Vec<String>> {
        let mut rows: Vec<Vec<String>> = trace.opening.iter().flat_map(|turn| self.turn(turn)).collect();
        if trace.left_out > 0 {
            let mut cut =
                vec!["…".into(), String::new(), format!("{} left out", counted(trace.left_out, "attack"))];
            cut.resize(self.header().len(), String::new());
            rows.push(cut);
        }
        rows.extend(trace.closing.iter().flat_map(|turn| self.turn(turn)));
        rows
    }

    pub fn ending(&self, trace: &Trace) -> String {
        let limit = || format!("Undecided at the limit of {}", number(Value::Float(self.fight.limit)));
        if !self.fight.is_party {
            let verdict = match trace.outcome {
                FightOutcome::Win => "The attacker wins".into(),
                FightOutcome::Lose => "The attacker loses".into(),
                FightOutcome::Draw => "A draw: both are down".into(),
                FightOutcome::Undecided if trace.is_at_limit => limit(),
                FightOutcome::Undecided => "Undecided: neither has a strike left".to_owned(),
            };
            let [own, others] = trace.strikes.0.map(|strikes| counted(strikes, "attack"));
            return format!("{verdict}, after {own} by the attacker and {others} by the defender.");
        }
        let verdict = match trace.outcome {
            FightOutcome::Win => "The attackers win".into(),
            FightOutcome::Lose => "The attackers lose".into(),
            FightOutcome::Draw => "A draw: all are down".into(),
            FightOutcome::Undecided if trace.is_at_limit => limit(),
            FightOutcome::Undecided => "Undecided: nobody has a strike left".to_owned(),
        };
        let last = trace.closing.back().or(trace.opening.last()).filter(|_| self.fight.waves.len() > 1);
        let wave = last
            .filter(|_| trace.outcome != FightOutcome::Win)
            .map(|turn| format!(" in wave {}", turn.wave + 1));
        let [own, others] = trace.strikes.0.map(|strikes| counted(strikes, "turn"));
        format!(
            "{verdict}{}, after {own} by the attackers and {others} by the defenders.",
            wave.unwrap_or_default()
        )
    }

    /// A fighter's name. A kind that both sides have gets the side's too.
    fn name(&self, fighter: FighterId) -> String {
        let (kind, name) = (self.fight.kind_of(fighter), self.fight.name_of(fighter));
        let is_on_both_sides =
            self.fight.kinds.iter().any(|other| other.team != kind.team && other.name == kind.name);
        if is_on_both_sides { format!("{} {name}", kind.team.name()) } else { name }
    }

    /// A row for each blow of a turn. What two blows change together stands beside the second.
    fn turn(&self, turn: &TracedTurn) -> Vec<Vec<String>> {
        let falls = turn.falls.iter().filter(|_| self.fight.is_party);
        let falls = falls.map(|&(fighter, is_down)| {
            format!("{} {}", self.name(fighter), if is_down { "falls" } else { "stands" })
        });
        let changes: Vec<String> =
            turn.changes.iter().map(|change| self.change(change)).chain(falls).collect();
        if turn.blows.is_empty() {
            let mut row = vec![String::new(), format!("(wave {})", turn.wave + 1)];
            row.resize(self.header().len() - 1, String::new());
            row.push(changes.join(", "));
            return vec![row];
        }
        let row = |(position, blow): (usize, &Blow)| {
            let rules = self.scenario.schema();
            let mut row = vec![number(Value::Float(blow.time)), self.name(blow.fighter)];
            row.extend(rules.has_actions().then(|| rules.endings[blow.ending].action.clone()));
            row.extend(
                self.fight.is_party.then(|| blow.target.map(|target| self.name(target)).unwrap_or_default()),
            );
            row.push(rules.result_label(blow.ending));
            row.extend(blow.outputs.iter().take(rules.outputs.len()).copied().map(number));
            row.push(if position + 1 == turn.blows.len() { changes.join(", ") } else { String::new() });
            row
        };
        turn.blows.iter().enumerate().map(row).collect()
    }

    fn change(&self, &Change { fighter, slot, before, after }: &Change) -> String {
        let Slot { name, owner, .. } = &self.fight.slots[slot];
        let name = match owner.filter(|_| self.fight.is_party) {
            Some(_) => format!("{} {}", self.name(fighter), self.fight.slots[slot].key()),
            None => name.clone(),
        };
        format!("{name} {} → {}", self.held(slot, before), self.held(slot, after))
    }

    fn held(&self, slot: SlotId, value: Value) -> String {
        let slot = &self.fight.slots[slot];
        let Some(stat) = slot.stat.filter(|_| !slot.is_number) else { return number(value) };
        let shown =
            self.scenario.first_edition().stats()[stat].ty.show(value, self.scenario.schema().lexicon);
        if shown.is_empty() { "\"\"".into() } else { shown }
    }
}

fn number(value: Value) -> String {
    if let Value::Float(float) = value { shortest(significant(float, DIGITS)) } else { value.to_string() }
}
