//! Parses arithmetic, and groups it by the wiki page's usual precedence or by the plugin's own.
//!
//! Recursive descent gives a flat [`Chain`], of which either precedence makes a tree. The usual one does so by
//! precedence climbing.

use hitcurve_base::error::Result;
use hitcurve_base::limits::EXPRESSION_DEPTH;

use super::cursor::Cursor;

/// Whose way of grouping: that of the wiki page, or the plugin's own. A scenario's `context.source` chooses.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Precedence {
    Wiki,
    Game,
}

/// A binary arithmetic operator.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
}

impl Operator {
    const ALL: [Self; 6] =
        [Self::Add, Self::Subtract, Self::Multiply, Self::Divide, Self::Remainder, Self::Power];

    /// Takes the operator that is next, if one is.
    pub fn eat(cursor: &mut Cursor<'_>) -> Option<Self> {
        Self::ALL.into_iter().find(|operator| cursor.eat(operator.sign()))
    }

    pub fn sign(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
            Self::Power => "^",
        }
    }

    /// The usual precedence: a higher rank binds tighter.
    fn rank(self) -> u8 {
        match self {
            Self::Add | Self::Subtract => 1,
            Self::Multiply | Self::Divide | Self::Remainder => 2,
            Self::Power => 3,
        }
    }
}

/// Operands with an operator between each two, not yet grouped.
pub(super) struct Chain<'t> {
    operands: Vec<SignedAtom<'t>>,
    operators: Vec<Operator>,
}

/// An operand, and whether a unary minus stands before it.
struct SignedAtom<'t> {
    is_negated: bool,
    atom: Atom<'t>,
}

/// A primary expression.
pub(super) enum Atom<'t> {
    Int(i32),
    Float(f64),
    Name(&'t str),
    Call(&'t str, Vec<Chain<'t>>),
    Brackets(Chain<'t>),
}

/// The syntax tree that a precedence makes of a [`Chain`].
pub(super) enum Grouped<'c, 't> {
    Atom(&'c Atom<'t>),
    Negate(Box<Self>),
    Binary(Operator, Box<[Self; 2]>),
}

pub(super) fn parse<'t>(cursor: &mut Cursor<'t>) -> Result<Chain<'t>> {
    let mut chain = Chain { operands: Vec::new(), operators: Vec::new() };
    loop {
        chain.operands.push(SignedAtom { is_negated: cursor.eat("-"), atom: atom(cursor)? });
        let Some(operator) = Operator::eat(cursor) else { return Ok(chain) };
        chain.operators.push(operator);
        EXPRESSION_DEPTH.check(chain.operators.len()).map_err(|error| error.at(cursor.place))?;
    }
}

fn atom<'t>(cursor: &mut Cursor<'t>) -> Result<Atom<'t>> {
    if cursor.eat("(") {
        let inner = cursor.nested(parse)?;
        cursor.expect(")")?;
        return Ok(Atom::Brackets(inner));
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
    cursor.expect(")")?;
    Ok(Atom::Call(name, arguments))
}

impl<'t> Chain<'t> {
    pub fn has_operator(&self) -> bool {
        !self.operators.is_empty()
    }

    pub fn grouped(&self, precedence: Precedence) -> Grouped<'_, 't> {
        match precedence {
            Precedence::Wiki => self.by_usual_precedence(&mut 0, 0),
            Precedence::Game => self.by_plugin_precedence(),
        }
    }

    /// Precedence climbing: groups from operand `next` on, for as long as operators rank at least `least`.
    fn by_usual_precedence(&self, next: &mut usize, least: u8) -> Grouped<'_, 't> {
        let SignedAtom { is_negated, atom } = &self.operands[*next];
        let mut left = Grouped::Atom(atom);
        // `^` associates to the right, and binds tighter than a minus sign on its left.
        if self.operators.get(*next) == Some(&Operator::Power) {
            *next += 1;
            left = Grouped::Binary(
                Operator::Power,
                Box::new([left, self.by_usual_precedence(next, Operator::Power.rank())]),
            );
        }
        left = left.negated_if(*is_negated);
        while let Some(&operator) = self.operators.get(*next)
            && operator.rank() >= least
        {
            *next += 1;
            left = Grouped::Binary(
                operator,
                Box::new([left, self.by_usual_precedence(next, operator.rank() + 1)]),
            );
        }
        left
    }

    /// Groups as the plugin does: it parses the rest first, and lets the looser operator bind the tighter.
    /// A minus sign covers all that follows it.
    fn by_plugin_precedence(&self) -> Grouped<'_, 't> {
        let last = &self.operands[self.operators.len()];
        let mut rest = Grouped::Atom(&last.atom).negated_if(last.is_negated);
        for (first, &operator) in self.operands.iter().zip(&self.operators).rev() {
            let with_first = |right| Grouped::Binary(operator, Box::new([Grouped::Atom(&first.atom), right]));
            let joined = match rest {
                Grouped::Binary(second, pair) if second.rank() >= operator.rank() => {
                    let [middle, right] = *pair;
                    Grouped::Binary(second, Box::new([with_first(middle), right]))
                }
                rest => with_first(rest),
            };
            rest = joined.negated_if(first.is_negated);
        }
        rest
    }

    /// Whether the two groupings give different results, judged at a few values of the names and calls.
    pub fn depends_on_precedence(&self) -> bool {
        let differs_at = |probe: f64| {
            let value_by = |precedence: Precedence| {
                let mut next_probe = probe;
                self.grouped(precedence).value(&mut next_probe)
            };
            let wiki = value_by(Precedence::Wiki);
            let game = value_by(Precedence::Game);
            (wiki - game).abs() > 1e-9 * wiki.abs().min(game.abs()) || wiki.is_nan() != game.is_nan()
        };
        let within = |operand: &SignedAtom<'t>| match &operand.atom {
            Atom::Call(_, arguments) => arguments.iter().any(Self::depends_on_precedence),
            Atom::Brackets(inner) => inner.depends_on_precedence(),
            _ => false,
        };
        [1.7, 5.3, 23.9, 977.7, 123_456.7].into_iter().any(differs_at) || self.operands.iter().any(within)
    }
}

impl Grouped<'_, '_> {
    fn negated_if(self, is_negated: bool) -> Self {
        if is_negated { Self::Negate(Box::new(self)) } else { self }
    }

    /// Evaluates the tree. Each operand that is not a literal takes a value of its own, counting up from `probe`.
    fn value(&self, probe: &mut f64) -> f64 {
        match self {
            Self::Atom(Atom::Int(value)) => f64::from(*value),
            Self::Atom(Atom::Float(value)) => *value,
            Self::Atom(_) => std::mem::replace(probe, *probe + 1.3),
            Self::Negate(operand) => -operand.value(probe),
            Self::Binary(operator, pair) => {
                let a = pair[0].value(probe);
                let b = pair[1].value(probe);
                match operator {
                    Operator::Add => a + b,
                    Operator::Subtract => a - b,
                    Operator::Multiply => a * b,
                    Operator::Divide => a / b,
                    Operator::Remainder => a % b,
                    Operator::Power => libm::pow(a, b).trunc(),
                }
            }
        }
    }
}
