//! What a scenario says of its fights, and how a user would write that.

use crate::random_programs::state::{SIDES, Stat};
use crate::random_programs::text::{input_name, toml};
use crate::random_programs::tree::{Expr, First, Group, Measure, StatName, Type, Value, Variable};

/// The `within` of every `[kill]`.
pub const WITHIN: [i64; 2] = [2, 4];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Fight,
    Kill,
}

pub enum Term {
    Default,
    /// In it the roles swap.
    Both(Expr),
    /// The scenario's own formulas, in the order of `SIDES`.
    Each([Option<Expr>; 2]),
}

pub struct Terms {
    pub section: Section,
    pub hp: Term,
    pub damage: Variable,
    pub down: Option<Expr>,
    pub every: Term,
    pub start: Term,
    pub strikes: Term,
    pub limit: Option<Value>,
    pub first: Option<First>,
    pub has_clock: bool,
    /// What the scenario gives the fighter for whom the rules do not declare the input of this type.
    pub others: Vec<Value>,
    /// Each side's own value of the `context` input.
    pub elements: [Option<Value>; 2],
    /// Those that the scenario asks for.
    pub measures: Vec<Measure>,
}

impl Term {
    pub fn of(&self, side: Group) -> Option<&Expr> {
        match self {
            Self::Default => None,
            Self::Both(expr) => Some(expr),
            Self::Each(exprs) => exprs[side as usize].as_ref(),
        }
    }

    fn line(&self, key: &str) -> String {
        let entry = |side: &Group| {
            let value = self.of(*side).map(formula).or((key == "hp").then(|| "'none'".into()));
            value.map(|value| format!("{side} = {value}"))
        };
        match self {
            Self::Default => String::new(),
            Self::Both(expr) => format!("{key} = {}\n", formula(expr)),
            Self::Each(_) => {
                format!("{key} = {{ {} }}\n", SIDES.iter().filter_map(entry).collect::<Vec<_>>().join(", "))
            }
        }
    }
}

impl Terms {
    /// Whether `hp` is the bare name of this side's stat.
    pub fn names_hp(&self, side: Group) -> bool {
        matches!(self.hp.of(side), Some(Expr::Stat(Stat(_, StatName::Hp))))
    }

    /// All that these fights could yield.
    pub fn possible_measures(&self) -> Vec<Measure> {
        let is_possible = |measure: &Measure| match measure {
            Measure::HpLeft => self.hp.of(Group::Attacker).is_some(),
            Measure::DefenderHpLeft => self.hp.of(Group::Defender).is_some(),
            _ => true,
        };
        Measure::ALL.iter().copied().filter(is_possible).collect()
    }

    /// Lines for the top of the scenario.
    pub fn settings(&self) -> String {
        let mut text = String::new();
        for &value in &self.others {
            let (group, name) = input_name(value.ty()).split_once('.').unwrap();
            let other = if group == "attacker" { Group::Defender } else { Group::Attacker };
            text += &format!("{other}.{name} = {}\n", toml(value));
        }
        for (side, element) in SIDES.into_iter().zip(self.elements) {
            text.extend(element.map(|value| format!("{}.{side} = {value}\n", input_name(Type::Text))));
        }
        text
    }

    pub fn table(&self) -> String {
        let damage = format!("damage = '{}'\n", self.damage);
        if self.section == Section::Kill {
            let hp = formula(self.hp.of(Group::Defender).unwrap());
            return format!("[kill]\nhp = {hp}\n{damage}within = {WITHIN:?}\n");
        }
        let mut text = format!("[fight]\n{}", self.hp.line("hp"));
        if !matches!(self.hp, Term::Default) {
            text += &damage;
        }
        text += &self.every.line("every");
        text += &self.start.line("start");
        text += &self.strikes.line("strikes");
        text.extend(self.down.as_ref().map(|down| format!("down = {}\n", formula(down))));
        text.extend(self.limit.map(|limit| format!("limit = {limit}\n")));
        text.extend(self.first.map(|first| format!("first = '{first}'\n")));
        if self.has_clock {
            text += &format!("clock = '{}'\n", Stat(Group::Context, StatName::Now));
        }
        text
    }
}

fn formula(expr: &Expr) -> String {
    if let Expr::Literal(number) = expr { number.to_string() } else { format!("'{expr}'") }
}
