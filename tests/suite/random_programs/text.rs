//! A case as the files that a user would write.

use std::fmt::{self, Display, Formatter};

use super::fight::terms::{Section, Terms};
use super::tree::*;

impl Case {
    pub fn files(&self, outputs: &[Variable], trials: u32) -> [(&'static str, String); 4] {
        [
            ("x.rules", self.rules()),
            ("x.toml", self.scenario(outputs, trials)),
            ("wounds.csv", self.gear.wounds_csv()),
            ("grid.csv", self.gear.grid_csv()),
        ]
    }

    pub fn rules(&self) -> String {
        let mut text = format!("outcomes {}\n", OUTCOMES.join(", "));
        text += &self.gear.declarations();
        for Input { default, .. } in &self.inputs {
            text += &format!("input {}: {} = {default}\n", input_name(default.ty()), default.ty());
        }
        text.extend(self.state.declared.iter().map(|declared| format!("{declared}\n")));
        if self
            .terms
            .as_ref()
            .is_some_and(|terms| terms.section == Section::Kill && terms.names_hp(Group::Defender))
        {
            text += "fight hp = defender.hp\n";
        }
        for output in OUTPUTS {
            text += &format!("output {output}: {}\n", output.ty());
        }
        let parameters = joined(PARAMETERS.map(|one| format!("{one}: {}", one.ty())), ", ");
        for Function { returns, body } in &self.functions {
            text += &format!("fn some_{returns}({parameters}) -> {returns} {}\n", braced(body));
        }
        text + &lines(&self.body)
    }

    /// In a fight, a condition must say that it means each stat's first value.
    fn at_start(&self, condition: &Expr) -> String {
        let stats = self.terms.iter().flat_map(|_| self.state.first().into_keys());
        stats.fold(condition.to_string(), |text, stat| {
            text.replace(&stat.to_string(), &format!("start({stat})"))
        })
    }

    fn scenario(&self, outputs: &[Variable], trials: u32) -> String {
        let mut text = format!("rules = 'x.rules'\ntrials = {trials}\n");
        let fight = self.terms.as_ref().filter(|terms| terms.section == Section::Fight);
        if outputs != OUTPUTS || fight.is_some_and(|terms| terms.measures != terms.possible_measures()) {
            let measures = fight.iter().flat_map(|terms| &terms.measures).map(|one| format!("'{one}'"));
            let names = outputs.iter().map(|one| format!("'{one}'")).chain(measures);
            text += &format!("outputs = [{}]\n", joined(names, ", "));
        }
        for (index, condition) in self.shares.iter().enumerate() {
            text += &format!("metrics.{} = 'share({})'\n", share_name(index), self.at_start(condition));
        }
        for (index, (value, condition)) in self.means.iter().enumerate() {
            text += &format!(
                "metrics.{} = 'mean({value} where {})'\n",
                mean_name(index),
                self.at_start(condition)
            );
        }
        for (stat, &value) in &self.state.given {
            text += &format!("{stat} = {}\n", toml(value));
        }
        text.extend(self.terms.as_ref().map(Terms::settings));
        if let Some(dice) = &self.gear.given {
            text += &format!("attacker.weapon = '{dice}'\n");
        }
        let mut sweeps = String::new();
        for input in &self.inputs {
            let name = input_name(input.default.ty());
            match input.setting {
                Setting::Default => {}
                Setting::Set(value) => text += &format!("{name} = {}\n", toml(value)),
                Setting::Swept(values) => {
                    sweeps +=
                        &format!("[[sweep]]\nstat = '{name}'\nvalues = [{}]\n", values.map(toml).join(", "));
                }
            }
        }
        text.extend(self.terms.as_ref().map(Terms::table));
        text + &sweeps
    }
}

pub fn share_name(index: usize) -> String {
    format!("share_{index}")
}

pub fn mean_name(index: usize) -> String {
    format!("mean_{index}")
}

pub fn input_name(ty: Type) -> &'static str {
    match ty {
        Type::Int => "attacker.bonus",
        Type::Float => "attacker.power",
        Type::Bool => "defender.warded",
        Type::Choice => "defender.guard",
        Type::Text => "context.element",
    }
}

pub fn toml(value: Value) -> String {
    if let Value::Choice(choice) = value { format!("'{choice}'") } else { value.to_string() }
}

fn joined(parts: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    parts.into_iter().map(|part| part.to_string()).collect::<Vec<_>>().join(separator)
}

fn lines(block: &Block) -> String {
    block.iter().map(|statement| format!("{statement}\n")).collect()
}

fn braced(block: &Block) -> String {
    format!("{{\n{}}}", lines(block))
}

impl Display for Value {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(value) => value.fmt(f),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Bool(value) => value.fmt(f),
            Self::Choice(choice) => f.write_str(choice),
            Self::Text(text) => write!(f, "\"{text}\""),
        }
    }
}

impl Display for Pattern {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Equal(value) => value.fmt(f),
            Self::Range(low, high) => write!(f, "{low} to {high}"),
            Self::Anything => f.write_str("_"),
        }
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Literal(value) => value.fmt(f),
            Self::Variable(variable) => variable.fmt(f),
            Self::Input(ty) => f.write_str(input_name(*ty)),
            Self::Stat(stat) => stat.fmt(f),
            Self::FightEnded(outcome) => outcome.fmt(f),
            Self::Measure(measure) => measure.fmt(f),
            Self::Ended(outcome) => f.write_str(OUTCOMES[*outcome]),
            Self::Widened(inner) | Self::Marked(_, inner) => inner.fmt(f),
            // `-2 ^ 2` is -4.
            Self::Infix(Infix::Power, pair) => write!(f, "(({}) ^ {})", pair[0], pair[1]),
            Self::Infix(op, pair) => write!(f, "({} {op} {})", pair[0], pair[1]),
            Self::Compare(op, pair) => write!(f, "({} {op} {})", pair[0], pair[1]),
            Self::And(pair) => write!(f, "({} and {})", pair[0], pair[1]),
            Self::Or(pair) => write!(f, "({} or {})", pair[0], pair[1]),
            Self::Builtin(op @ (Builtin::Negate | Builtin::Not), only) => write!(f, "({op} {})", only[0]),
            Self::Builtin(name, arguments) => write!(f, "{name}({})", joined(arguments, ", ")),
            Self::Roll(name, arguments) => write!(f, "{name}({})", joined(arguments, ", ")),
            Self::Dice(usage, dice) => write!(f, "{usage}({dice})"),
            Self::Wound(ty, key) => write!(f, "wounds[{key}].of_{ty}"),
            Self::HasWound(key) => write!(f, "has(wounds[{key}].of_int)"),
            Self::Grid(keys) => write!(f, "grid[{}, {}]", keys[0], keys[1]),
            Self::Call(returns, arguments) => write!(f, "some_{returns}({})", joined(arguments, ", ")),
            Self::If(parts) => write!(f, "(if {} {{ {} }} else {{ {} }})", parts[0], parts[1], parts[2]),
            Self::Match(cases) => {
                let arms = cases.arms.iter().map(|arm| format!("{} => {}", joined(&arm.0, " | "), arm.1));
                write!(f, "(match {} {{ {} }})", cases.subject, joined(arms, ", "))
            }
        }
    }
}

impl Display for Statement {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Let(variable, value) => write!(f, "let {variable}: {} = {value}", variable.ty()),
            Self::Assign(variable, value) => write!(f, "{variable} = {value}"),
            Self::Update(variable, op, value) => write!(f, "{variable} {op}= {value}"),
            Self::Change(stat, None, value) => write!(f, "{stat} = {value}"),
            Self::Change(stat, Some(op), value) => write!(f, "{stat} {op}= {value}"),
            Self::If(condition, yes, no) if no.is_empty() => write!(f, "if {condition} {}", braced(yes)),
            Self::If(condition, yes, no) => write!(f, "if {condition} {} else {}", braced(yes), braced(no)),
            Self::Match(Match { subject, arms }) => {
                let arms = arms.iter().map(|arm| format!("{} => {}", joined(&arm.0, " | "), braced(&arm.1)));
                write!(f, "match {subject} {{\n{}\n}}", joined(arms, "\n"))
            }
            Self::For(from, to, body) => {
                write!(f, "for {} in {from} to {to} {}", Variable::Turn, braced(body))
            }
            Self::Break => f.write_str("break"),
            Self::Result(outcome) => write!(f, "result {}", OUTCOMES[*outcome]),
            Self::Return(value) => write!(f, "return {value}"),
        }
    }
}
