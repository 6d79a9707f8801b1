//! Conditions: logic, comparisons and chances. `fact` has the tests of an entity or the scene.

use super::code::{bare, joined};
use super::cursor::Cursor;
use super::translator::Translator;
use crate::error::Result;
use crate::limits::{CONFIG_NESTING, NAMES};

const LOGIC: [&str; 6] = ["and", "or", "xor", "nand", "nor", "xnor"];
const COMPARISONS: [&str; 7] = ["<=", ">=", "==", "!=", "<", ">", "="];
const ARITHMETIC: [&str; 6] = ["+", "-", "*", "/", "%", "^"];

/// Whether the brackets ahead hold a number: an operator on numbers follows them.
fn brackets_hold_a_number(mut ahead: Cursor<'_>) -> bool {
    let mut depth = 0;
    ahead.take_while(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth > 0
    });
    ahead.eat(")") && ahead.eat_any(&COMPARISONS).or_else(|| ahead.eat_any(&ARITHMETIC)).is_some()
}

impl Translator<'_> {
    /// All of the logic's words rank alike, and group to the right.
    pub fn condition(&mut self, cursor: &mut Cursor<'_>) -> Result<String> {
        let (mut terms, mut words) = (vec![self.term(cursor)?], Vec::new());
        while let Some(word) = LOGIC.into_iter().find(|word| cursor.eat_word(word)) {
            NAMES.check(terms.len()).map_err(|error| error.at(cursor.place))?;
            words.push(word);
            terms.push(self.term(cursor)?);
        }
        let mut rest = terms.split_off(words.len()).remove(0);
        let runs = words.chunk_by(|a, b| a == b && matches!(*a, "and" | "or"));
        CONFIG_NESTING.check(runs.clone().count()).map_err(|error| error.at(cursor.place))?;
        for run in runs.rev() {
            let mut firsts = terms.split_off(terms.len() - run.len());
            rest = match run[0] {
                "xor" => format!("(({}) != ({}))", bare(&firsts[0]), bare(&rest)),
                "xnor" => format!("(({}) == ({}))", bare(&firsts[0]), bare(&rest)),
                "nand" => format!("not ({} and {rest})", firsts[0]),
                "nor" => {
                    self.warn(
                        cursor
                            .place
                            .error("the plugin takes `A nor B` as `!A and B`, and so does this simulation"),
                        cursor.place,
                    );
                    format!("(not {} and {rest})", firsts[0])
                }
                word => {
                    firsts.push(rest);
                    joined(&firsts, word)
                }
            };
        }
        Ok(rest)
    }

    fn term(&mut self, cursor: &mut Cursor<'_>) -> Result<String> {
        if cursor.eat("!") {
            return Ok(format!("not ({})", bare(&cursor.nested(|cursor| self.term(cursor))?)));
        } else if !brackets_hold_a_number(*cursor) && cursor.eat("(") {
            let inner = cursor.nested(|cursor| self.condition(cursor))?;
            return cursor.expect(")").map(|()| inner);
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
            return match { *cursor }.eat_any(&COMPARISONS) {
                Some(_) => Err(cursor
                    .error(name, "a yes/no test cannot be compared")
                    .help(format!("a property follows a `_`: `{name}_health`"))),
                None => Ok(fact),
            };
        }
        self.comparison(cursor)
    }

    /// Takes the event's `cancelled`, unless `with` has given that name to something else.
    fn eat_cancelled(&self, cursor: &mut Cursor<'_>) -> bool {
        self.binding("cancelled").is_none() && cursor.eat_word("cancelled")
    }

    fn comparison(&mut self, cursor: &mut Cursor<'_>) -> Result<String> {
        if super::expression::parse(&mut { *cursor })?.has_operator() {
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
        Ok(joined(&terms, "and"))
    }
}
