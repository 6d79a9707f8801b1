//! Parses arithmetic, and groups it by the wiki page's usual precedence or by the plugin's own.

use super::cursor::Cursor;
use crate::error::Result;
use crate::limits::EXPRESSION_DEPTH;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    Wiki,
    Game,
}

/// Operands with an operator between each two, not yet grouped.
pub(super) struct Chain<'t> {
    operands: Vec<Operand<'t>>,
    operators: Vec<char>,
}

struct Operand<'t> {
    is_negated: bool,
    atom: Atom<'t>,
}

pub(super) enum Atom<'t> {
    Int(i32),
    Float(f64),
    Name(&'t str),
    Call(&'t str, Vec<Chain<'t>>),
    Brackets(Chain<'t>),
}

pub(super) enum Tree<'c, 't> {
    Atom(&'c Atom<'t>),
    Negate(Box<Self>),
    Binary(char, Box<[Self; 2]>),
}

pub(super) fn parse<'t>(cursor: &mut Cursor<'t>) -> Result<Chain<'t>> {
    let mut chain = Chain { operands: Vec::new(), operators: Vec::new() };
    loop {
        chain.operands.push(Operand { is_negated: cursor.eat("-"), atom: atom(cursor)? });
        let Some(operator) = cursor.eat_any(&["+", "-", "*", "/", "%", "^"]) else { return Ok(chain) };
        chain.operators.extend(operator.chars());
        EXPRESSION_DEPTH.check(chain.operators.len()).map_err(|error| error.at(cursor.place))?;
    }
}

fn atom<'t>(cursor: &mut Cursor<'t>) -> Result<Atom<'t>> {
    if cursor.eat("(") {
        let inner = cursor.nested(parse)?;
        return cursor.expect(")").map(|()| Atom::Brackets(inner));
    }
    let digits = cursor.take_while(|c| c.is_ascii_digit() || c == '.');
    if digits.contains('.') {
        let number = digits.parse().ok().filter(|number: &f64| number.is_finite());
        return number
            .map(Atom::Float)
            .ok_or_else(|| cursor.error(digits, format!("`{digits:.40}` is not a number")));
    } else if !digits.is_empty() {
        return digits
            .parse()
            .map(Atom::Int)
            .map_err(|_| cursor.error(digits, "this number overflows the plugin's 32 bits"));
    }
    let name = cursor.word();
    if name.is_empty() {
        return Err(cursor.expected("a number or a name"));
    } else if name.eq_ignore_ascii_case("roll") && cursor.rest.starts_with('.') {
        cursor.eat(".");
        return Ok(Atom::Call(name, vec![cursor.nested(parse)?]));
    } else if !cursor.eat("(") {
        return Ok(if name.eq_ignore_ascii_case("roll") {
            Atom::Call(name, Vec::new())
        } else {
            Atom::Name(name)
        });
    }
    let mut arguments = vec![cursor.nested(parse)?];
    while cursor.eat(",") {
        arguments.push(cursor.nested(parse)?);
    }
    cursor.expect(")").map(|()| Atom::Call(name, arguments))
}

fn rank(operator: char) -> u8 {
    match operator {
        '+' | '-' => 1,
        '^' => 3,
        _ => 2,
    }
}

impl<'t> Chain<'t> {
    pub fn has_operator(&self) -> bool {
        !self.operators.is_empty()
    }

    pub fn grouped(&self, source: Source) -> Tree<'_, 't> {
        match source {
            Source::Wiki => self.usual(&mut 0, 0),
            Source::Game => self.inverted(),
        }
    }

    /// From operand `next` on, for as long as operators rank at least `least`.
    fn usual(&self, next: &mut usize, least: u8) -> Tree<'_, 't> {
        let Operand { is_negated, atom } = &self.operands[*next];
        let mut left = Tree::Atom(atom);
        if self.operators.get(*next) == Some(&'^') {
            *next += 1;
            left = Tree::Binary('^', Box::new([left, self.usual(next, rank('^'))]));
        }
        left = left.negated_if(*is_negated);
        while let Some(&operator) = self.operators.get(*next).filter(|&&operator| rank(operator) >= least) {
            *next += 1;
            left = Tree::Binary(operator, Box::new([left, self.usual(next, rank(operator) + 1)]));
        }
        left
    }

    /// The plugin parses the rest first, and lets the looser operator bind the tighter. A minus sign
    /// covers all that follows it.
    fn inverted(&self) -> Tree<'_, 't> {
        let last = &self.operands[self.operators.len()];
        self.operands.iter().zip(&self.operators).rfold(
            Tree::Atom(&last.atom).negated_if(last.is_negated),
            |rest, (first, &operator)| {
                let with_first = |right| Tree::Binary(operator, Box::new([Tree::Atom(&first.atom), right]));
                let joined = match rest {
                    Tree::Binary(second, pair) if rank(second) >= rank(operator) => {
                        let [middle, right] = *pair;
                        Tree::Binary(second, Box::new([with_first(middle), right]))
                    }
                    rest => with_first(rest),
                };
                joined.negated_if(first.is_negated)
            },
        )
    }

    /// Whether the two groupings give different results, judged at a few values of the names and calls.
    pub fn depends_on_precedence(&self) -> bool {
        let differs_at = |probe: f64| {
            let [wiki, game] =
                [Source::Wiki, Source::Game].map(|source| self.grouped(source).value(&mut { probe }));
            (wiki - game).abs() > 1e-9 * wiki.abs().min(game.abs()) || wiki.is_nan() != game.is_nan()
        };
        let within = |operand: &Operand<'t>| match &operand.atom {
            Atom::Call(_, arguments) => arguments.iter().any(Self::depends_on_precedence),
            Atom::Brackets(inner) => inner.depends_on_precedence(),
            _ => false,
        };
        [1.7, 5.3, 23.9, 977.7, 123_456.7].into_iter().any(differs_at) || self.operands.iter().any(within)
    }
}

impl Tree<'_, '_> {
    fn negated_if(self, is_negated: bool) -> Self {
        if is_negated { Self::Negate(Box::new(self)) } else { self }
    }

    /// Each operand that is not a literal takes a value of its own, counting up from `probe`.
    fn value(&self, probe: &mut f64) -> f64 {
        match self {
            Self::Atom(Atom::Int(value)) => f64::from(*value),
            Self::Atom(Atom::Float(value)) => *value,
            Self::Atom(_) => std::mem::replace(probe, *probe + 1.3),
            Self::Negate(operand) => -operand.value(probe),
            Self::Binary(operator, pair) => {
                let (a, b) = (pair[0].value(probe), pair[1].value(probe));
                match operator {
                    '+' => a + b,
                    '-' => a - b,
                    '*' => a * b,
                    '/' => a / b,
                    '%' => a % b,
                    _ => libm::pow(a, b).trunc(),
                }
            }
        }
    }
}
