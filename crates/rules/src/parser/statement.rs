//! Statements and blocks.

use hitcurve_base::error::{Result, nearest};

use super::declaration::Keyword;
use super::{Parser, RESERVED};
use crate::lexer::TokenKind;
use crate::ops::Binary;
use crate::syntax::{AstExpr, AstExprKind, AstStatement, AstStatementKind, Block};

/// What a mistyped first word of a statement may have been meant as, besides a declaration.
const STATEMENT_WORDS: [&str; 9] = ["if", "else", "match", "for", "fn", "let", "return", "break", "result"];

/// `=`, or a compound assignment such as `+=`.
enum AssignmentOperator {
    Replace,
    Combine(Binary),
}

impl AssignmentOperator {
    fn of(token: TokenKind<'_>) -> Option<Self> {
        match token {
            TokenKind::Sign("=") => Some(Self::Replace),
            TokenKind::Sign("+=") => Some(Self::Combine(Binary::Add)),
            TokenKind::Sign("-=") => Some(Self::Combine(Binary::Subtract)),
            TokenKind::Sign("*=") => Some(Self::Combine(Binary::Multiply)),
            _ => None,
        }
    }
}

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Result<Block> {
        let mut statements = Vec::new();
        let end = self.braced(|parser| {
            statements.push(parser.statement()?);
            parser.end_of_statement()
        })?;
        Ok(Block { statements, end })
    }

    pub(super) fn statement(&mut self) -> Result<AstStatement> {
        let first = self.next;
        if let Some(keyword) = self.declaration_ahead() {
            let keyword = keyword.spelling();
            return Err(self.here().error(format!("`{keyword}` belongs at the top level of the file")));
        }
        let is_once = self.peek_second() == TokenKind::Word("let") && self.eat("once");
        let kind = if self.eat("let") {
            let name = self.name()?;
            let ty = if self.eat(":") { Some(self.ty()?) } else { None };
            self.expect("=")?;
            AstStatementKind::Let { name, ty, value: self.expr()?, is_once }
        } else if self.eat("for") {
            let counter = self.name()?;
            self.expect("in")?;
            let (from, to) = self.range()?;
            AstStatementKind::For { counter, from, to, body: self.block()? }
        } else if self.eat("break") {
            AstStatementKind::Break
        } else if self.eat("return") {
            let is_bare = matches!(self.peek(), TokenKind::LineEnd | TokenKind::Sign("}" | ","));
            AstStatementKind::Return(if is_bare { None } else { Some(self.expr()?) })
        } else if self.eat("result") {
            let outcome = self.name()?;
            let mut reason = String::new();
            if let TokenKind::Text(text) = self.peek() {
                reason = text.into();
                self.next += 1;
            }
            AstStatementKind::Result { outcome, reason }
        } else if let (TokenKind::Word(word @ ("warn" | "fail")), TokenKind::Text(message)) =
            (self.peek(), self.peek_second())
        {
            self.next += 2;
            if word == "warn" {
                AstStatementKind::Warn(message.into())
            } else {
                AstStatementKind::Fail(message.into())
            }
        } else if let Some(assignment) = AssignmentOperator::of(self.peek_second()) {
            self.assignment(assignment)?
        } else {
            self.reject_mistyped_keyword()?;
            AstStatementKind::Expr(self.expr()?)
        };
        Ok(AstStatement { kind, place: self.since(first) })
    }

    fn assignment(&mut self, assignment: AssignmentOperator) -> Result<AstStatementKind> {
        let first = self.next;
        let name = self.dotted_name()?;
        self.next += 1;
        self.reassigned.insert(name.text.clone());
        let value = self.expr()?;
        let AssignmentOperator::Combine(op) = assignment else {
            return Ok(AstStatementKind::Assign { name, value, combines: false });
        };
        let old = AstExpr::of_name(&name);
        let value = self.finish(AstExprKind::Binary(op, Box::new([old, value])), first)?;
        Ok(AstStatementKind::Assign { name, value, combines: true })
    }

    /// Refuses an unknown first word. Two names in a row start no statement, so the first was meant as a keyword.
    fn reject_mistyped_keyword(&self) -> Result<()> {
        let word = match (self.peek(), self.peek_second()) {
            (TokenKind::Word(word @ "continue"), TokenKind::LineEnd | TokenKind::Sign("}")) => word,
            (TokenKind::Word(word), TokenKind::Word(second))
                if !RESERVED.contains(&word) && !RESERVED.contains(&second) && second != "of" =>
            {
                word
            }
            (
                TokenKind::Word(word @ ("while" | "elif" | "elseif")),
                TokenKind::Dice { .. } | TokenKind::Int(_) | TokenKind::Word("true" | "not"),
            ) => word,
            _ => return Ok(()),
        };
        let error = self.here().error(format!("unknown statement `{word}`"));
        let keywords = [&STATEMENT_WORDS[..], &Keyword::ALL.map(Keyword::spelling)].concat();
        Err(match (word, nearest(word, &keywords)) {
            ("elif" | "elseif", _) => error.help("write `else if`"),
            ("var" | "const" | "local" | "int" | "float" | "double", _) => {
                error.help("a variable starts with `let`")
            }
            ("while", _) => error.help("write `for turn in 1 to 100 { … }`, and leave it with `break`"),
            ("continue", _) => error.help("put the rest of the turn in an `if`"),
            (_, Some(keyword)) => error.help(format!("did you mean `{keyword}`?")),
            _ => error,
        })
    }
}
