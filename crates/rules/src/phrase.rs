//! Puts a scenario's formula into plain words, for titles, labels and sentences.

use hitcurve_base::source::Place;

use crate::ops::Binary;
use crate::parser::parse_formula;
use crate::syntax::{AstExpr, AstExprKind, Name};

/// How the names in a formula read.
#[derive(Clone, Copy)]
pub struct NameWords<'a> {
    /// A stat or a result of a point, where `hit` is a chance.
    pub of_point: &'a dyn Fn(&str) -> String,
    /// Any other name: an axis, a table, or what one trial gives.
    pub plain: &'a dyn Fn(&str) -> String,
}

/// `mean(win over monster)` as `win chance averaged over monster`. `None` for what no short phrase says, such as `if`.
pub fn phrase(text: &str, place: &Place, words: NameWords<'_>) -> Option<String> {
    Phraser { words, is_of_trial: false }.say(&parse_formula(text, &|_| place.clone()).ok()?)
}

#[derive(Clone, Copy)]
struct Phraser<'a> {
    words: NameWords<'a>,
    /// Inside `share(…)` or `mean(… where …)`. A condition there follows "with", and so has no verb.
    is_of_trial: bool,
}

impl Phraser<'_> {
    fn say(self, expr: &AstExpr) -> Option<String> {
        let either = |[a, b]: &[AstExpr; 2], word: &str| {
            Some(format!("{} {word} {}", self.within(a, binding(expr))?, self.within(b, binding(expr) + 1)?))
        };
        match &expr.kind {
            AstExprKind::Literal(value) => Some(value.to_string()),
            AstExprKind::Percent(value) => Some(format!("{value}%")),
            AstExprKind::Text(text) => Some(format!("“{text}”")),
            AstExprKind::Name(name) if self.is_of_trial => Some((self.words.plain)(name)),
            AstExprKind::Name(name) => Some((self.words.of_point)(name)),
            AstExprKind::Negate(operand) => Some(format!("minus {}", self.within(operand, binding(expr))?)),
            AstExprKind::Not(operand) => Some(format!("not {}", self.within(operand, u8::MAX)?)),
            AstExprKind::And(pair) => either(pair, "and"),
            AstExprKind::Or(pair) => either(pair, "or"),
            AstExprKind::Binary(op, pair) => either(pair, self.operator(*op)?),
            AstExprKind::Call(name, arguments) => self.call(&name.text, arguments),
            AstExprKind::Index { name, keys, field } => {
                let keys: Vec<String> = keys.iter().map(|key| self.say(key)).collect::<Option<_>>()?;
                let cell = (self.words.plain)(&field.as_ref().unwrap_or(name).text);
                Some(format!("{cell} of {}", keys.join(" and ")))
            }
            AstExprKind::Dice { .. }
            | AstExprKind::Where(_)
            | AstExprKind::Over(..)
            | AstExprKind::List(_)
            | AstExprKind::Of(_)
            | AstExprKind::Item(_)
            | AstExprKind::If { .. }
            | AstExprKind::Match { .. } => None,
        }
    }

    /// An operand, in brackets if it binds less tightly than its place needs.
    fn within(self, operand: &AstExpr, needed: u8) -> Option<String> {
        let words = self.say(operand)?;
        Some(if binding(operand) < needed { format!("({words})") } else { words })
    }

    fn operator(self, op: Binary) -> Option<&'static str> {
        let comparison =
            |with_verb: &'static str| if self.is_of_trial { &with_verb["is ".len()..] } else { with_verb };
        Some(match op {
            Binary::Add => "plus",
            Binary::Subtract => "minus",
            Binary::Multiply => "times",
            Binary::Divide => "divided by",
            Binary::Power => "to the power of",
            Binary::Less => comparison("is below"),
            Binary::AtMost => comparison("is at most"),
            Binary::Greater => comparison("is above"),
            Binary::AtLeast => comparison("is at least"),
            Binary::Equal if self.is_of_trial => "equal to",
            Binary::Equal => "is",
            Binary::Unequal => comparison("is not"),
            Binary::Quotient | Binary::Remainder | Binary::Min | Binary::Max | Binary::UpperBound => {
                return None;
            }
        })
    }

    fn call(self, name: &str, arguments: &[AstExpr]) -> Option<String> {
        let of_trial = Self { is_of_trial: true, ..self };
        let operand = |argument: &AstExpr| self.within(argument, u8::MAX);
        Some(match (name, arguments) {
            (_, [AstExpr { kind: AstExprKind::Over(value, axes), .. }]) => {
                self.aggregate(name, value, axes)?
            }
            ("mean", [AstExpr { kind: AstExprKind::Where(pair), .. }]) => {
                format!(
                    "mean {} in trials with {}",
                    of_trial.within(&pair[0], u8::MAX)?,
                    of_trial.say(&pair[1])?
                )
            }
            ("share", [condition]) => format!("share of trials with {}", of_trial.say(condition)?),
            ("start" | "end", [stat]) => format!("{} at the {name}", of_trial.say(stat)?),
            ("abs", [value]) => format!("the size of {}", operand(value)?),
            ("sqrt", [value]) => format!("the square root of {}", operand(value)?),
            ("round", [value]) => format!("{} rounded", operand(value)?),
            ("floor", [value]) => format!("{} rounded down", operand(value)?),
            ("ceil", [value]) => format!("{} rounded up", operand(value)?),
            ("min", [a, b]) => format!("the lesser of {} and {}", operand(a)?, operand(b)?),
            ("max", [a, b]) => format!("the greater of {} and {}", operand(a)?, operand(b)?),
            _ => return None,
        })
    }

    fn aggregate(self, fold: &str, value: &AstExpr, axes: &[Name]) -> Option<String> {
        let mut axes: Vec<String> = axes.iter().map(|axis| (self.words.plain)(&axis.text)).collect();
        let last = axes.pop()?;
        let axes = if axes.is_empty() { last } else { format!("{} and {last}", axes.join(", ")) };
        let is_condition = binding(value) <= COMPARISON;
        let value = if is_condition { self.say(value)? } else { self.within(value, u8::MAX)? };
        Some(match (fold, is_condition) {
            ("mean", true) => format!("share of {axes} where {value}"),
            ("sum", true) => format!("count of {axes} where {value}"),
            ("min", true) => format!("whether {value} for every {axes}"),
            ("max", true) => format!("whether {value} for any {axes}"),
            ("mean", false) => format!("{value} averaged over {axes}"),
            ("sum", false) => format!("{value} summed over {axes}"),
            ("min", false) => format!("the lowest {value} across {axes}"),
            ("max", false) => format!("the highest {value} across {axes}"),
            _ => return None,
        })
    }
}

const COMPARISON: u8 = 4;

/// How tightly an expression holds together: its operator's precedence.
fn binding(expr: &AstExpr) -> u8 {
    match expr.kind {
        AstExprKind::Or(_) => 1,
        AstExprKind::And(_) => 2,
        AstExprKind::Not(_) => 3,
        AstExprKind::Binary(crate::comparisons!(), _) => COMPARISON,
        AstExprKind::Binary(Binary::Add | Binary::Subtract, _) => 5,
        AstExprKind::Binary(Binary::Power, _) => 8,
        AstExprKind::Binary(..) => 6,
        AstExprKind::Negate(_) => 7,
        _ => u8::MAX,
    }
}
