//! Actions, and the entries of a `play` that choose among them.

use hitcurve_base::error::Result;

use super::Parser;
use crate::Reach;
use crate::lexer::TokenKind;
use crate::ops::Binary;
use crate::syntax::{
    AstAction, AstEffect, AstEntry, AstExpr, AstExprKind, AstStatement, AstStatementKind, AstTargeting, Cost,
    Name,
};

impl Parser<'_> {
    /// Reads the rest of the declaration that began at token `first`.
    pub(super) fn action(&mut self, first: usize, is_replacement: bool) -> Result<AstAction> {
        let name = self.name()?;
        let reach = if self.eat("on") { Some(self.reach()?) } else { None };
        let cost = if self.eat("costs") { Some(self.cost()?) } else { None };
        let condition = if self.eat("if") { Some(self.expr()?) } else { None };
        let doc = self.doc(first);
        let effect = if self.eat("=") {
            self.variant()?
        } else if matches!(self.peek(), TokenKind::Sign("{") | TokenKind::LineEnd) {
            AstEffect::Block(self.block()?.statements)
        } else {
            let form = "action NAME [on self] [costs 1 attacker.slots] [if CONDITION] { … }";
            return Err(self.expected("`{` or `=`").help(format!("the parts go in this order: `{form}`")));
        };
        Ok(AstAction { is_replacement, name, doc, reach, cost, condition, effect })
    }

    fn reach(&mut self) -> Result<Reach> {
        let named = Reach::NAMED.into_iter().find(|(word, _)| self.eat(word));
        let unknown = || {
            self.expected("`self`, `ally`, `allies`, `fallen` or `foes`")
                .note("without `on`, the target is one foe")
        };
        named.map(|(_, reach)| reach).ok_or_else(unknown)
    }

    pub(super) fn play_entry(&mut self) -> Result<AstEntry> {
        let mut entry = AstEntry { action: self.dotted_name()?, targeting: None, condition: None };
        loop {
            if entry.targeting.is_none() && self.eat("on") {
                entry.targeting = Some(self.targeting()?);
            } else if entry.condition.is_none() && self.eat("if") {
                entry.condition = Some(self.expr()?);
            } else {
                break;
            }
        }
        match self.skip_line_ends() {
            TokenKind::End => Ok(entry),
            TokenKind::Sign(",") => Err(self.expected("the end of the entry").help("`;` parts the entries")),
            _ if entry.condition.is_none() => Err(self.expected("`if`, `on`, or the end of the entry")),
            _ => Err(self.expected("the end of the entry")),
        }
    }

    pub(super) fn targeting(&mut self) -> Result<AstTargeting> {
        let name = self.dotted_name()?;
        if !self.eat("(") {
            return Ok(AstTargeting { name, argument: None });
        }
        let argument = Some(self.expr()?);
        self.expect(")").map(|()| AstTargeting { name, argument })
    }

    fn cost(&mut self) -> Result<Cost> {
        let first = self.next;
        let (state, can_pay) = self.with_amount(Binary::AtLeast)?;
        self.next = first;
        let (_, value) = self.with_amount(Binary::Subtract)?;
        self.reassigned.insert(state.text.clone());
        let kind = AstStatementKind::Assign { name: state.clone(), value, combines: true };
        Ok(Cost { state, can_pay, payment: AstStatement { kind, place: self.since(first) } })
    }

    /// Reads `AMOUNT STATE`, as `STATE op AMOUNT`.
    fn with_amount(&mut self, op: Binary) -> Result<(Name, AstExpr)> {
        let first = self.next;
        let amount = self.expr()?;
        let state = match self.peek() {
            TokenKind::Word(word) if word != "if" => self.dotted_name()?,
            _ => {
                let error = self.since(first).error("a cost is an amount, and the state that pays it");
                return Err(error.help("write it as `costs 1 attacker.potions`"));
            }
        };
        let operands = Box::new([AstExpr::of_name(&state), amount]);
        Ok((state, self.finish(AstExprKind::Binary(op, operands), first)?))
    }

    fn variant(&mut self) -> Result<AstEffect> {
        let of = self.name()?;
        let mut changes = Vec::new();
        let mut has_more = self.eat("with");
        while has_more {
            let change = self.statement()?;
            if !matches!(change.kind, AstStatementKind::Assign { .. }) {
                return Err(change
                    .place
                    .error("expected a change to an input, such as `attacker.bonus -= 5`"));
            }
            changes.push(change);
            has_more = self.eat(",");
        }
        Ok(AstEffect::Variant { of, changes })
    }
}
