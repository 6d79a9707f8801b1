//! Rules that are one expression and nothing else, for the command `roll`.

use hitcurve_base::error::Result;
use hitcurve_base::source::Place;
use hitcurve_data::value::Type;

use super::{Rules, is_name, parser, with_names_replaced};

/// The text with `D20` as `d20`. In rules `D20` may name something, but here nothing has a name.
fn with_lower_case_dice(expression: &Place) -> String {
    let as_dice =
        |word: &str| Some(word.to_ascii_lowercase()).filter(|lower| word.starts_with('D') && !is_name(lower));
    with_names_replaced(expression.text(), as_dice)
}

impl Rules {
    /// Rules whose one output is the expression's value, with a truth as 1 or 0; and the expression's own type.
    pub fn of_expression(expression: &Place) -> Result<(Self, Type)> {
        parser::parse_formula(&with_lower_case_dice(expression), &|range| expression.part(range))?;
        let bare = Self::parse_wrapped(expression, "outcomes rolled\nlet value = (", "\n)\nresult rolled")?;
        let value = bare.variables.iter().rfind(|variable| variable.name.as_deref() == Some("value"));
        let ty = value.expect("it was just declared").ty.clone();
        let rules = match ty {
            Type::Int | Type::Float => {
                let start = format!("outcomes rolled\noutput value: {ty}\nvalue = (");
                Self::parse_wrapped(expression, &start, "\n)\nresult rolled")
            }
            Type::Bool => Self::parse_wrapped(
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

    /// Parses the expression between `before` and `after`, with errors placed in the expression.
    fn parse_wrapped(expression: &Place, before: &str, after: &str) -> Result<Self> {
        let within = |at: usize| at.saturating_sub(before.len());
        let text = format!("{before}{}{after}", with_lower_case_dice(expression));
        Self::parse_translated(&text, &|range| expression.part(within(range.start)..within(range.end)))
    }
}
