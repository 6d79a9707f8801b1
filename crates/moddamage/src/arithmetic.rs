//! Writes the plugin's arithmetic in the rules language: Java's ints and doubles, and missing values.

use hitcurve_base::error::ErrorKind;
use hitcurve_base::error::Result;
use hitcurve_base::number::shortest;
use hitcurve_base::source::Place;

use super::code::unbracketed;
use super::cursor::Cursor;
use super::expression::{self, Atom, Chain, Grouped, Operator, Precedence};
use super::translator::Translator;

const FUNCTIONS: [&str; 6] = ["roll", "range", "abs", "sqrt", "min", "max"];

/// A numeric expression in the rules language.
#[derive(Clone, PartialEq)]
pub(super) struct NumericCode {
    /// The expression, bracketed if need be so that it can stand as an operand.
    pub code: String,
    pub is_int: bool,
    /// For a property of an entity that may be absent: the condition that it is there.
    pub present: Option<&'static str>,
}

impl NumericCode {
    pub fn int(code: impl Into<String>) -> Self {
        Self { code: code.into(), is_int: true, present: None }
    }

    pub fn float(code: impl Into<String>) -> Self {
        Self { is_int: false, ..Self::int(code) }
    }

    /// The value, if the code is an int literal.
    fn literal(&self) -> Option<i64> {
        self.code.parse().ok()
    }

    /// The code for the number truncated to a 32-bit int, as the plugin's functions take their arguments.
    pub fn whole(&self) -> String {
        if self.is_int { self.code.clone() } else { format!("i32({})", unbracketed(&self.code)) }
    }

    /// The code for the number as a float.
    pub fn as_float(&self) -> String {
        if !self.is_int {
            return self.code.clone();
        }
        match self.literal() {
            Some(literal) => format!("({literal}.0)"),
            None => format!("(1.0 * {})", self.code),
        }
    }

    /// The number with 0 in place of a missing value.
    pub fn or_zero(self) -> Self {
        let Some(present) = self.present else { return self };
        Self {
            code: format!("(if {present} {{ {} }} else {{ 0 }})", unbracketed(&self.code)),
            present: None,
            ..self
        }
    }
}

impl Translator<'_> {
    /// Translates the expression at the cursor. If the wiki page and the plugin group it differently,
    /// the code chooses by `context.source`.
    pub fn number(&mut self, cursor: &mut Cursor<'_>) -> Result<NumericCode> {
        let chain = expression::parse(cursor)?;
        let place = cursor.place;
        if chain.depends_on_precedence() {
            let warning =
                place.error("the plugin groups this arithmetic otherwise than usual precedence does");
            let warning = warning.of_kind(ErrorKind::TwoReadings);
            self.warn(warning.help("add brackets, or choose with `context.source = wiki | game`"), place);
        }
        let wiki = self.chain(&chain, Precedence::Wiki, place)?;
        let game = self.chain(&chain, Precedence::Game, place)?;
        if wiki == game {
            return Ok(wiki);
        }
        let code = format!(
            "(if context.source == wiki {{ {} }} else {{ {} }})",
            unbracketed(&wiki.code),
            unbracketed(&game.code)
        );
        Ok(NumericCode { code, is_int: wiki.is_int && game.is_int, present: None })
    }

    fn chain(&mut self, chain: &Chain<'_>, precedence: Precedence, place: &Place) -> Result<NumericCode> {
        self.grouped(&chain.grouped(precedence), precedence, place)
    }

    fn grouped(
        &mut self,
        grouped: &Grouped<'_, '_>,
        precedence: Precedence,
        place: &Place,
    ) -> Result<NumericCode> {
        Ok(match grouped {
            Grouped::Atom(Atom::Int(value)) => NumericCode::int(value.to_string()),
            Grouped::Atom(Atom::Float(value)) if value.fract() == 0.0 => {
                NumericCode::float(format!("{value:.1}"))
            }
            Grouped::Atom(Atom::Float(value)) => NumericCode::float(shortest(*value)),
            Grouped::Atom(Atom::Name(name)) => self.read(name, place)?,
            Grouped::Atom(Atom::Brackets(inner)) => self.chain(inner, precedence, place)?,
            Grouped::Atom(Atom::Call(name, arguments)) => {
                let mut wholes = Vec::new();
                for argument in arguments {
                    let number = self.chain(argument, precedence, place)?;
                    wholes.push(NumericCode::int(number.or_zero().whole()));
                }
                self.call(name, &wholes, place)?
            }
            Grouped::Negate(operand) => {
                let operand = self.grouped(operand, precedence, place)?;
                let code = match operand.literal() {
                    Some(literal) => (-literal).to_string(),
                    None => format!("(-{})", operand.code),
                };
                NumericCode { code, ..operand }
            }
            Grouped::Binary(operator, pair) => {
                let a = self.grouped(&pair[0], precedence, place)?;
                let b = self.grouped(&pair[1], precedence, place)?;
                // A missing value makes the result 0 from the left, and counts as 0 on the right.
                let result = self.binary(*operator, &a, &b.or_zero(), place);
                NumericCode { present: a.present, ..result }.or_zero()
            }
        })
    }

    /// Applies an operator with the plugin's types: `/` gives a float, and `^` an int. An int past 32 bits is an error.
    pub fn binary(
        &mut self,
        operator: Operator,
        a: &NumericCode,
        b: &NumericCode,
        place: &Place,
    ) -> NumericCode {
        let x = &a.code;
        let y = &b.code;
        let sign = operator.sign();
        let are_ints = a.is_int && b.is_int;
        match operator {
            Operator::Power => NumericCode::int(format!("i32({} ^ {y})", a.as_float())),
            Operator::Remainder if are_ints => NumericCode::int(format!("({x} mod {y})")),
            Operator::Remainder => {
                let body = ["return a - b * trunc(a / b)"];
                let function = self.helper("remainder", "(a: float, b: float) -> float", &body, place);
                NumericCode::float(format!("{function}({x}, {y})"))
            }
            Operator::Add | Operator::Subtract | Operator::Multiply if are_ints => {
                NumericCode::int(format!("i32({x} {sign} {y})"))
            }
            Operator::Add | Operator::Subtract | Operator::Multiply | Operator::Divide => {
                NumericCode::float(format!("({x} {sign} {y})"))
            }
        }
    }

    fn call(&mut self, name: &str, arguments: &[NumericCode], place: &Place) -> Result<NumericCode> {
        let zero = NumericCode::int("0");
        let function = name.to_lowercase();
        let listed =
            arguments.iter().map(|argument| unbracketed(&argument.code)).collect::<Vec<_>>().join(", ");
        Ok(NumericCode::int(match (function.as_str(), arguments) {
            ("roll", []) => self.range(&zero, &NumericCode::int(self.value_variable.number().whole()), place),
            ("roll", [most]) => self.range(&zero, most, place),
            ("range", [a, b]) => self.range(a, b, place),
            ("range", [a, b, step]) => {
                format!("{}({listed})", self.stepped_range([a, b, step].map(NumericCode::literal), place))
            }
            ("abs", [_]) => format!("i32(abs({listed}))"),
            // Java makes 0 of the NaN that a negative number gives.
            ("sqrt", [_]) => format!("trunc(sqrt(max(0, {listed})))"),
            ("min" | "max", [_, _, ..]) => format!("{function}({listed})"),
            (known, _) if FUNCTIONS.contains(&known) => {
                let given = hitcurve_base::number::counted(arguments.len(), "argument");
                return Err(place.find(name).error(format!("`{known}` does not take {given}")));
            }
            _ => {
                let error = place.find(name).error(format!("unknown function `{name}`"));
                return Err(error.suggest(name, FUNCTIONS));
            }
        }))
    }

    /// The code for a uniform roll from `a` to `b`, whichever is greater.
    fn range(&mut self, a: &NumericCode, b: &NumericCode, place: &Place) -> String {
        if let Some((a, b)) = a.literal().zip(b.literal()) {
            return format!("between({}, {})", a.min(b), a.max(b));
        }
        let function =
            self.helper("range", "(a: int, b: int) -> int", &["return between(min(a, b), max(a, b))"], place);
        format!("{function}({}, {})", unbracketed(&a.code), unbracketed(&b.code))
    }

    /// Writes the function for `range(a, b, step)`, and returns its name.
    /// It warns unless the literal arguments show that the wiki page and the plugin agree.
    fn stepped_range(&mut self, [a, b, step]: [Option<i64>; 3], place: &Place) -> String {
        let width = a.zip(b).map(|(a, b)| (a - b).abs());
        let is_alike = step == Some(1)
            || width.zip(step).is_some_and(|(width, step)| step < 1 || (width + 1) % step == 0);
        if !is_alike {
            let warning =
                place.error("the plugin stops this `range` one step short of where its wiki page does");
            let warning = warning.of_kind(ErrorKind::TwoReadings);
            self.warn(warning.help("choose with `context.source = wiki | game`"), place);
        }
        let body = [
            "let width = abs(b - a) + if context.source == wiki { step } else { 1 }",
            "return min(a, b) + step * below(if step > 0 { width div step } else { 0 })",
        ];
        self.helper("stepped_range", "(a: int, b: int, step: int) -> int", &body, place)
    }
}
