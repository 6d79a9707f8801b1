//! Rules that are one expression and nothing else, for the command `roll`.

use super::{Rules, parser};
use crate::error::Result;
use crate::source::Place;
use crate::value::Type;

impl Rules {
    /// Its one output is the value, and a truth counts as 1. Returns the expression's own type too.
    pub fn of_expression(expression: &Place) -> Result<(Self, Type)> {
        parser::parse_formula(expression.text(), &|range| expression.part(range))?;
        let bare = Self::around(expression, "outcomes rolled\nlet value = (", "\n)\nresult rolled")?;
        let value = bare.variables.iter().rfind(|variable| variable.name.as_deref() == Some("value"));
        let ty = value.expect("it was just declared").ty.clone();
        let rules = match ty {
            Type::Int | Type::Float => {
                let start = format!("outcomes rolled\noutput value: {ty}\nvalue = (");
                Self::around(expression, &start, "\n)\nresult rolled")
            }
            Type::Bool => Self::around(
                expression,
                "outcomes rolled\noutput value: int\nif (",
                "\n) { value = 1 }\nresult rolled",
            ),
            Type::List(_) => Err(expression
                .error("this is a list, and has no one value")
                .help(format!("try `sum({0})` or `max({0})`", expression.text()))),
            Type::Text | Type::Dice | Type::Choice(_) => {
                Err(expression.error(format!("expected a number, found `{ty}`")))
            }
        };
        Ok((rules?, ty))
    }

    fn around(expression: &Place, before: &str, after: &str) -> Result<Self> {
        let within = |at: usize| at.saturating_sub(before.len());
        let text = format!("{before}{}{after}", expression.text());
        Self::parse_translated(&text, &|range| expression.part(within(range.start)..within(range.end)))
    }
}
