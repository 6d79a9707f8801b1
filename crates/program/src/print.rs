//! A program as text, a step a line.

use std::fmt::{self, Display, Formatter};

use super::{Operand, Program, Step, StepId};

impl Display for Program<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (id, node) in self.nodes.iter_enumerated() {
            let text = match &node.step {
                Step::Removed => continue,
                Step::Unary(op, operand) => format!("Unary({op:?}, #{operand})"),
                Step::Binary(op, a, b) => format!("Binary({op:?}, {a}, {b})"),
                Step::Roll(roll, arguments) => format!("Roll({roll:?}{})", after_commas(arguments)),
                Step::Jump { when, to, carry } => jump(*when, *to, carry),
                Step::Lookup(lookup) => format!("Lookup(#{}, {} values)", lookup.code, lookup.values.len()),
                Step::Load(load) => format!("Load({load:?})"),
                Step::Pool(item, count) => format!("Pool({count} of item {})", usize::from(*item)),
                Step::OfPool(pool, query, argument) => format!("OfPool(#{pool}, {query:?}, {argument})"),
                Step::Label => "Label".into(),
                Step::Merged => "Merged".into(),
                Step::Finish { ending, yields } => {
                    format!("Finish({}{})", self.rules.schema().ending_label(*ending), after_commas(yields))
                }
                Step::Fail(fault) => format!("Fail({fault:?})"),
            };
            writeln!(f, "{id:<2} {text}")?;
        }
        Ok(())
    }
}

fn jump(when: Option<(StepId, bool)>, to: StepId, carry: &[(StepId, Operand)]) -> String {
    let mut text = format!("Jump to {to}");
    if let Some((condition, truth)) = when {
        text += &format!(" when #{condition} is {truth}");
    }
    for (merged, value) in carry {
        text += &format!(", #{merged} = {value}");
    }
    text
}

fn after_commas(operands: &[Operand]) -> String {
    operands.iter().map(|operand| format!(", {operand}")).collect()
}

impl Display for StepId {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Display for Operand {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Known(value) => value.fmt(f),
            Self::Rolled(id) => write!(f, "#{id}"),
        }
    }
}
