//! Conditions: logic, comparisons and chances. `fact` has the tests of an entity or the scene.
//!
//! They are parsed by recursive descent, and translated in the same pass.

use hitcurve_base::error::Result;
use hitcurve_base::limits::{CONFIG_NESTING, NAMES};

use super::code::{Connective, joined, unbracketed};
use super::cursor::Cursor;
use super::expression::{self, Operator};
use super::translator::Translator;

/// A binary logical operator of the plugin.
#[derive(Clone, Copy, PartialEq)]
enum Logic {
    Connective(Connective),
    Xor,
    Nand,
    Nor,
    Xnor,
}

const LOGIC: [(&str, Logic); 6] = [
    ("and", Logic::Connective(Connective::And)),
    ("or", Logic::Connective(Connective::Or)),
    ("xor", Logic::Xor),
    ("nand", Logic::Nand),
    ("nor", Logic::Nor),
    ("xnor", Logic::Xnor),
];
const COMPARISONS: [&str; 7] = ["<=", ">=", "==", "!=", "<", ">", "="];

/// Whether the brackets ahead hold a number: an operator on numbers follows them.
fn brackets_hold_a_number(mut ahead: Cursor<'_>) -> bool {
    let mut depth = 0;
    ahead.take_while(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth > 0
    });
    ahead.eat(")") && (ahead.eat_any(&COMPARISONS).is_some() || Operator::eat(&mut ahead).is_some())
}

impl Translator<'_> {
    /// Translates the condition at the cursor. All logical operators have one precedence, and associate to the right.
    pub fn condition(&mut self, cursor: &mut Cursor<'_>) -> Result<String> {
        let mut terms = vec![self.term(cursor)?];
        let mut words = Vec::new();
        while let Some((_, word)) = LOGIC.into_iter().find(|(word, _)| cursor.eat_word(word)) {
            NAMES.check(terms.len()).map_err(|error| error.at(cursor.place))?;
            words.push(word);
            terms.push(self.term(cursor)?);
        }
        let mut rest = terms.split_off(words.len()).remove(0);
        // A run of one associative operator becomes a flat list, so it counts as a single level of nesting.
        let runs = words.chunk_by(|a, b| a == b && matches!(a, Logic::Connective(_)));
        CONFIG_NESTING.check(runs.clone().count()).map_err(|error| error.at(cursor.place))?;
        for run in runs.rev() {
            let mut firsts = terms.split_off(terms.len() - run.len());
            rest = match run[0] {
                Logic::Xor => format!("(({}) != ({}))", unbracketed(&firsts[0]), unbracketed(&rest)),
                Logic::Xnor => format!("(({}) == ({}))", unbracketed(&firsts[0]), unbracketed(&rest)),
                Logic::Nand => format!("not ({} and {rest})", firsts[0]),
                Logic::Nor => {
                    let message = "the plugin takes `A nor B` as `!A and B`, and so does this simulation";
                    self.warn(cursor.place.error(message), cursor.place);
                    format!("(not {} and {rest})", firsts[0])
                }
                Logic::Connective(connective) => {
                    firsts.push(rest);
                    joined(&firsts, connective)
                }
            };
        }
        Ok(rest)
    }

    /// Translates one operand of the logical operators.
    fn term(&mut self, cursor: &mut Cursor<'_>) -> Result<String> {
        if cursor.eat("!") {
            return Ok(format!("not ({})", unbracketed(&cursor.nested(|cursor| self.term(cursor))?)));
        } else if !brackets_hold_a_number(*cursor) && cursor.eat("(") {
            let inner = cursor.nested(|cursor| self.condition(cursor))?;
            cursor.expect(")")?;
            return Ok(inner);
        } else if cursor.eat("chance.") {
            return Ok(format!("chance({} / 100)", self.number(cursor)?.or_zero().whole()));
        } else if let Some(truth) = ["true", "false"].into_iter().find(|truth| cursor.eat_word(truth)) {
            return Ok(truth.into());
        } else if self.eat_cancelled(cursor) {
            return Ok("is_cancelled".into());
        } else if let Some(equality) = self.text_equality(cursor)? {
            return Ok(equality);
        }
        let mut ahead = *cursor;
        let name = ahead.word();
        if name.starts_with(char::is_alphabetic)
            && !name.eq_ignore_ascii_case("roll")
            && ahead.rest.starts_with('.')
        {
            *cursor = ahead;
            let fact = self.fact(name, cursor)?;
            if COMPARISONS.iter().any(|sign| cursor.sees(sign)) {
                let error = cursor.error(name, "a yes/no test cannot be compared");
                return Err(error.help(format!("a property follows a `_`: `{name}_health`")));
            }
            return Ok(fact);
        }
        self.comparison(cursor)
    }

    /// Takes the event's `cancelled`, unless `with` has given that name to something else.
    fn eat_cancelled(&self, cursor: &mut Cursor<'_>) -> bool {
        self.binding("cancelled").is_none() && cursor.eat_word("cancelled")
    }

    /// Translates a comparison of two numbers.
    fn comparison(&mut self, cursor: &mut Cursor<'_>) -> Result<String> {
        let mut ahead = *cursor;
        if expression::parse(&mut ahead)?.has_operator() {
            let error = cursor.place.error("the plugin does not load arithmetic on the left of a comparison");
            return Err(error.help("put it in brackets: `(damage + 1) > 5`"));
        }
        let left = self.number(cursor)?;
        let sign = cursor.eat_any(&COMPARISONS).ok_or_else(|| cursor.expected("a comparison"))?;
        let right = self.number(cursor)?;
        // Comparing a missing value is false.
        let mut terms: Vec<String> =
            left.present.into_iter().chain(right.present).map(str::to_owned).collect();
        terms.dedup();
        terms.push(format!("{} {} {}", left.code, if sign == "=" { "==" } else { sign }, right.code));
        Ok(joined(&terms, Connective::And))
    }
}
