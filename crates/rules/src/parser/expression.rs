//! Expressions, by precedence climbing. From loosest to tightest:
//! `or`, `and`, `not`, comparisons, `+ -`, `* / div mod`, unary `-`, `^`. `of` binds tighter than a
//! comparison, and does not mix with arithmetic.

use hitcurve_base::error::Result;
use hitcurve_base::limits::{EXPRESSION_DEPTH, NAMES};
use hitcurve_data::value::{Dice, Value};

use super::{Parser, RESERVED, ROUND, SQUARE};
use crate::AggregateOp;
use crate::lexer::TokenKind;
use crate::ops::Binary;
use crate::syntax::{AstExpr, AstExprKind, Block, Name, Pattern};

// How tightly each kind of operator binds.

const OR: u8 = 1;
const AND: u8 = 2;
const NOT: u8 = 3;
const COMPARISON: u8 = 4;
const SUM: u8 = 5;
const PRODUCT: u8 = 6;
const NEGATION: u8 = 7;
const POWER: u8 = 8;

enum Infix {
    And,
    Or,
    Binary(Binary),
}

fn infix(token: TokenKind<'_>) -> Option<(Infix, u8)> {
    let (TokenKind::Word(spelling) | TokenKind::Sign(spelling)) = token else { return None };
    let (op, precedence) = match spelling {
        "or" => return Some((Infix::Or, OR)),
        "and" => return Some((Infix::And, AND)),
        "<" => (Binary::Less, COMPARISON),
        "<=" => (Binary::AtMost, COMPARISON),
        ">" => (Binary::Greater, COMPARISON),
        ">=" => (Binary::AtLeast, COMPARISON),
        "==" => (Binary::Equal, COMPARISON),
        "!=" => (Binary::Unequal, COMPARISON),
        "+" => (Binary::Add, SUM),
        "-" => (Binary::Subtract, SUM),
        "*" => (Binary::Multiply, PRODUCT),
        "/" => (Binary::Divide, PRODUCT),
        "div" => (Binary::Quotient, PRODUCT),
        "mod" => (Binary::Remainder, PRODUCT),
        "^" => (Binary::Power, POWER),
        _ => return None,
    };
    Some((Infix::Binary(op), precedence))
}

impl Parser<'_> {
    pub(super) fn expr(&mut self) -> Result<AstExpr> {
        self.expr_from_precedence(0)
    }

    /// Makes the node that spans from token `first` to here, and checks its depth.
    pub(super) fn finish(&self, kind: AstExprKind, first: usize) -> Result<AstExpr> {
        let expr =
            AstExpr { height: kind.height(), kind, place: self.since(first), span: self.span_since(first) };
        EXPRESSION_DEPTH.check(expr.height - 1).map_err(|error| error.at(&expr.place))?;
        Ok(expr)
    }

    /// Reads operators for as long as they bind at least as tightly as `least`.
    fn expr_from_precedence(&mut self, least: u8) -> Result<AstExpr> {
        let first = self.next;
        let mut left = self.prefixed()?;
        if self.peek() == TokenKind::Word("of") {
            left = self.repetition(left, first, least)?;
        }
        let mut compared = false;
        while let Some((op, precedence)) = infix(self.peek()).filter(|&(_, precedence)| precedence >= least) {
            if precedence == COMPARISON && compared {
                let error = self.here().error("comparisons cannot be chained");
                return Err(error.help("write `a < b and b < c`"));
            }
            compared |= precedence == COMPARISON;
            self.reject_range()?;
            self.next += 1;
            // Only `^` groups to the right, and its exponent may be negated.
            let right = if precedence == POWER {
                self.nested(|parser| parser.expr_from_precedence(NEGATION))?
            } else {
                self.expr_from_precedence(precedence + 1)?
            };
            let pair = Box::new([left, right]);
            let kind = match op {
                Infix::And => AstExprKind::And(pair),
                Infix::Or => AstExprKind::Or(pair),
                Infix::Binary(op) => AstExprKind::Binary(op, pair),
            };
            left = self.finish(kind, first)?;
        }
        Ok(left)
    }

    /// Refuses `3-7` without spaces, which in a sheet is a range. The next token is the operator.
    fn reject_range(&self) -> Result<()> {
        let (TokenKind::Sign("-"), TokenKind::Int(high)) = (self.peek(), self.peek_second()) else {
            return Ok(());
        };
        let [first, _, last] = &self.tokens[self.next - 1..self.next + 2] else { return Ok(()) };
        let TokenKind::Int(low) = first.kind else { return Ok(()) };
        let is_tight = self.tokens[self.next].range == (first.range.end..last.range.start);
        let before = self.next.checked_sub(2).map(|before| self.tokens[before].kind);
        let is_factor = |token: TokenKind<'_>| infix(token).is_some_and(|(_, precedence)| precedence > SUM);
        let is_operand = before.is_some_and(|before| is_factor(before) || before == TokenKind::Sign("-"));
        if !is_tight || low >= high || is_operand || is_factor(self.peek_past(2)) {
            return Ok(());
        }
        let error = (self.locate)(first.range.start..last.range.end)
            .error(format!("`{low}-{high}` may be a range or a subtraction"));
        let dice = Dice::parse(&format!("{low}-{high}")).and_then(Result::ok);
        let roll = dice.map_or_else(|| format!("between({low}, {high})"), |dice| dice.to_string());
        Err(error
            .note(format!("for a subtraction, write `{low} - {high}`"))
            .help(format!("for any of {low} to {high}, write `{roll}`")))
    }

    /// Reads the rest of `count of item`. Arithmetic beside it is refused: `2 + n of d6 + 1` has four readings.
    fn repetition(&mut self, count: AstExpr, first: usize, least: u8) -> Result<AstExpr> {
        let word = self.here();
        self.next += 1;
        let item = self.nested(Self::prefixed)?;
        if least > SUM || infix(self.peek()).is_some_and(|(_, precedence)| precedence >= SUM) {
            let error = word.error("arithmetic beside `of` needs brackets");
            return Err(error.help("write `(n + 1) of d6`, `n of (d6 + 1)` or `sum(n of d6) + 1`"));
        }
        self.finish(AstExprKind::Of(Box::new([count, item])), first)
    }

    /// One operand: a prefix operator with its operand, or a primary expression, then any `[position]`.
    fn prefixed(&mut self) -> Result<AstExpr> {
        let first = self.next;
        let kind = if self.eat("not") {
            AstExprKind::Not(Box::new(self.nested(|parser| parser.expr_from_precedence(NOT))?))
        } else if self.eat("-") {
            let operand = self.nested(|parser| parser.expr_from_precedence(NEGATION))?;
            match operand.kind {
                AstExprKind::Literal(Value::Int(value)) => AstExprKind::Literal(Value::Int(-value)),
                AstExprKind::Literal(Value::Float(value)) => AstExprKind::Literal(Value::Float(-value)),
                AstExprKind::Percent(Value::Int(count)) => AstExprKind::Percent(Value::Int(-count)),
                AstExprKind::Percent(Value::Float(count)) => AstExprKind::Percent(Value::Float(-count)),
                _ => AstExprKind::Negate(Box::new(operand)),
            }
        } else if self.eat("(") {
            let inner = self.nested(Self::expr)?;
            self.expect(")")?;
            inner.kind
        } else if self.eat("if") {
            self.if_chain()?
        } else if self.eat("match") {
            self.match_arms()?
        } else if self.peek() == TokenKind::Sign("[") {
            let items = self.nested(|parser| parser.list(SQUARE, Self::expr))?;
            NAMES.check(items.len()).map_err(|error| error.at(&self.since(first)))?;
            AstExprKind::List(items)
        } else {
            self.atom()?
        };
        let value = self.finish(kind, first)?;
        if !self.eat("[") {
            return Ok(value);
        }
        let position = self.nested(Self::expr)?;
        self.expect("]")?;
        self.finish(AstExprKind::Item(Box::new([value, position])), first)
    }

    fn atom(&mut self) -> Result<AstExprKind> {
        let kind = match self.peek() {
            TokenKind::Int(value) => AstExprKind::Literal(Value::Int(value)),
            TokenKind::Float(value) => AstExprKind::Literal(Value::Float(value)),
            TokenKind::Percent(count) => AstExprKind::Percent(count),
            TokenKind::Word(word @ ("true" | "false")) => AstExprKind::Literal(Value::Bool(word == "true")),
            TokenKind::Text(text) => AstExprKind::Text(text.into()),
            TokenKind::Dice { count, sides } => AstExprKind::Dice { count, sides },
            TokenKind::Word(word) if RESERVED.contains(&word) => return Err(self.expected("a value")),
            TokenKind::Word(_) if self.peek_second() == TokenKind::Sign("(") => {
                let name = self.dotted_name()?;
                let argument = match AggregateOp::named(&name.text) {
                    Some(AggregateOp::Mean) => |parser: &mut Self| parser.over_axes(Self::value_on_condition),
                    Some(_) => |parser: &mut Self| parser.over_axes(Self::expr),
                    None => Self::expr,
                };
                return Ok(AstExprKind::Call(name, self.nested(|parser| parser.list(ROUND, argument))?));
            }
            TokenKind::Word(_) if self.peek_second() == TokenKind::Sign("[") => return self.index(),
            TokenKind::Word(word) => AstExprKind::Name(word.into()),
            _ => return Err(self.expected("a value")),
        };
        self.next += 1;
        Ok(kind)
    }

    /// An aggregate's argument: `value`, then any `over`, after which all up to the bracket names axes.
    fn over_axes(&mut self, value: fn(&mut Self) -> Result<AstExpr>) -> Result<AstExpr> {
        let first = self.next;
        let value = value(self)?;
        if !self.eat("over") {
            return Ok(value);
        }
        let mut axes = vec![self.dotted_name()?];
        while self.eat(",") {
            axes.push(self.dotted_name()?);
        }
        self.finish(AstExprKind::Over(Box::new(value), axes), first)
    }

    /// The argument of `mean`: `value`, or `value where condition`.
    fn value_on_condition(&mut self) -> Result<AstExpr> {
        let first = self.next;
        let value = self.expr()?;
        if !self.eat("where") {
            return Ok(value);
        }
        let condition = self.expr()?;
        self.finish(AstExprKind::Where(Box::new([value, condition])), first)
    }

    fn index(&mut self) -> Result<AstExprKind> {
        let name = self.dotted_name()?;
        let keys = self.nested(|parser| parser.list(SQUARE, Self::expr))?;
        let mut field = None;
        if let TokenKind::Field(text) = self.peek() {
            field = Some(Name { text: text.into(), place: self.here() });
            self.next += 1;
        }
        Ok(AstExprKind::Index { name, keys, field })
    }

    fn if_chain(&mut self) -> Result<AstExprKind> {
        let mut arms = Vec::new();
        loop {
            arms.push((self.nested(Self::expr)?, self.block()?));
            if !self.eat("else") {
                return Ok(AstExprKind::If { arms, otherwise: None });
            }
            if !self.eat("if") {
                return Ok(AstExprKind::If { arms, otherwise: Some(self.block()?) });
            }
        }
    }

    fn match_arms(&mut self) -> Result<AstExprKind> {
        let subject = Box::new(self.nested(Self::expr)?);
        let mut arms = Vec::new();
        self.braced(|parser| {
            NAMES.check(arms.len() + 1).map_err(|error| error.at(&parser.here()))?;
            let mut patterns = vec![parser.pattern()?];
            while parser.eat("|") || parser.eat(",") {
                patterns.push(parser.pattern()?);
            }
            parser.expect("=>")?;
            let body = if parser.peek() == TokenKind::Sign("{") {
                parser.block()?
            } else {
                let statement = parser.statement()?;
                Block { end: statement.place.clone(), statements: vec![statement] }
            };
            arms.push((patterns, body));
            if parser.eat(",") { Ok(()) } else { parser.end_of_statement() }
        })?;
        Ok(AstExprKind::Match { subject, arms })
    }

    fn pattern(&mut self) -> Result<Pattern> {
        let place = self.here();
        if self.eat("_") {
            return Ok(Pattern::Anything(place));
        }
        let first = self.prefixed()?;
        Ok(if self.eat("to") { Pattern::Range(first, self.prefixed()?) } else { Pattern::Equal(first) })
    }
}
