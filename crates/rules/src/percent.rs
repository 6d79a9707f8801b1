//! Makes `15%` mean 15 wherever it meets an input that counts percent.
//!
//! Only terms of one sum, comparison or choice have a unit in common. So `dodge + 5%` adds 5, while
//! `dodge * 50%` halves. This rewrites the syntax, before types are checked.

use hitcurve_base::error::{Error, Result};
use hitcurve_base::number::hundredth;
use hitcurve_data::table::{Fields, KeyKind, Tables};
use hitcurve_data::value::{Unit, Value};
use rustc_hash::FxHashMap;

use super::Names;
use super::fight::Role;
use super::ops::Binary;
use super::syntax::{
    AstEffect, AstExpr, AstExprKind, AstStatement, AstStatementKind, Block, File, Name, Pattern,
};

/// Rewrites each `%` in a rules file to suit the unit of the terms beside it.
pub(super) fn scale_file(file: &mut File, tables: &Tables) -> Result<()> {
    let mut units: FxHashMap<String, Unit> = FxHashMap::default();
    for input in &file.inputs {
        let name = &input.declared.name.text;
        units.insert(name.clone(), input.unit);
        if let Some((role, stat)) = Role::of_stat(name).filter(|_| input.is_state || !file.actions.is_empty())
        {
            units.insert(format!("{}.{stat}", role.other().name()), input.unit);
        }
    }
    let unit_of = |name: &str| units.get(name).copied().unwrap_or_default();
    let mut scaler = Scaler { unit_of: &unit_of, tables, unclear: None };
    for input in &mut file.inputs {
        scaler.expr(&mut input.default, input.unit);
        if let Some((low, high)) = &mut input.bounds {
            scaler.expr(low, input.unit);
            scaler.expr(high, input.unit);
        }
    }
    for function in &mut file.functions {
        scaler.statements(&mut function.body.statements);
    }
    for action in &mut file.actions {
        if let Some(cost) = &mut action.cost {
            scaler.expr(&mut cost.can_pay, Unit::Plain);
            scaler.statements(std::slice::from_mut(&mut cost.payment));
        }
        action.condition.iter_mut().for_each(|condition| _ = scaler.expr(condition, Unit::Plain));
        let (AstEffect::Block(statements) | AstEffect::Variant { changes: statements, .. }) =
            &mut action.effect;
        scaler.statements(statements);
    }
    file.openings.iter_mut().chain([&mut file.body]).for_each(|statements| scaler.statements(statements));
    scaler.unclear.map_or(Ok(()), Err)
}

/// Rewrites a formula that gives a value in the `wanted` unit. Returns its own unit.
pub(super) fn scale_formula(formula: &mut AstExpr, wanted: Unit, names: &dyn Names) -> Result<Unit> {
    let mut scaler = Scaler { unit_of: &|name| names.unit(name), tables: names.tables(), unclear: None };
    let unit = scaler.expr(formula, wanted);
    scaler.unclear.map_or(Ok(unit), Err)
}

/// Infers units, and rewrites `%` literals to suit them.
struct Scaler<'a> {
    unit_of: &'a dyn Fn(&str) -> Unit,
    tables: &'a Tables,
    /// The first `%` that may be either points or a factor.
    unclear: Option<Error>,
}

impl Scaler<'_> {
    fn expr(&mut self, expr: &mut AstExpr, wanted: Unit) -> Unit {
        let mut terms = Vec::new();
        self.collect_terms(expr, &mut terms);
        self.terms(terms, wanted)
    }

    /// Brings `terms` to one unit, and returns it.
    fn terms(&mut self, terms: Vec<&mut AstExpr>, wanted: Unit) -> Unit {
        let units: Vec<Unit> = terms.iter().map(|term| self.unit(term)).collect();
        let counts_percent = wanted == Unit::Percent || units.contains(&Unit::Percent);
        let has_scaled_fraction = terms.iter().any(|term| self.has_unclear_percent(term));
        for term in terms {
            if counts_percent {
                self.count_in_percent(term);
            } else {
                self.operands(term);
            }
        }
        if counts_percent {
            return Unit::Percent;
        }
        if units.contains(&Unit::Mixed) {
            Unit::Mixed
        } else if units.contains(&Unit::Fraction) {
            Unit::Fraction
        } else if has_scaled_fraction {
            Unit::Mixed
        } else {
            Unit::Plain
        }
    }

    /// Rewrites a block's statements, and adds the terms of its value, if it has one, to `value`.
    fn block<'e>(&mut self, block: &'e mut Block, value: &mut Vec<&'e mut AstExpr>) {
        let Some((last, others)) = block.statements.split_last_mut() else { return };
        self.statements(others);
        match last {
            AstStatement { kind: AstStatementKind::Expr(expr), .. } => self.collect_terms(expr, value),
            _ => self.statements(std::slice::from_mut(last)),
        }
    }

    fn statements(&mut self, statements: &mut [AstStatement]) {
        for statement in statements {
            match &mut statement.kind {
                AstStatementKind::Assign { name, value, .. } => {
                    _ = self.expr(value, (self.unit_of)(&name.text))
                }
                AstStatementKind::Let { value, .. }
                | AstStatementKind::Return(Some(value))
                | AstStatementKind::Expr(value) => _ = self.expr(value, Unit::Plain),
                AstStatementKind::For { from, to, body, .. } => {
                    self.expr(from, Unit::Plain);
                    self.expr(to, Unit::Plain);
                    self.statements(&mut body.statements);
                }
                AstStatementKind::Break
                | AstStatementKind::Return(None)
                | AstStatementKind::Result { .. }
                | AstStatementKind::Warn(_)
                | AstStatementKind::Fail(_) => {}
            }
        }
    }

    /// Finds the parts of `expr` that are in the same unit as it is.
    fn collect_terms<'e>(&mut self, expr: &'e mut AstExpr, terms: &mut Vec<&'e mut AstExpr>) {
        let is_whole_term = match &expr.kind {
            AstExprKind::Binary(op, _) => !matches!(op, Binary::Add | Binary::Subtract),
            AstExprKind::Call(name, _) => !matches!(name.text.as_str(), "min" | "max" | "clamp" | "abs"),
            AstExprKind::Negate(_) | AstExprKind::If { .. } | AstExprKind::Match { .. } => false,
            _ => true,
        };
        if is_whole_term {
            terms.push(expr);
            return;
        }
        match &mut expr.kind {
            AstExprKind::Negate(operand) => self.collect_terms(operand, terms),
            AstExprKind::Binary(_, pair) => {
                pair.iter_mut().for_each(|operand| self.collect_terms(operand, terms))
            }
            AstExprKind::Call(_, arguments) => {
                arguments.iter_mut().for_each(|one| self.collect_terms(one, terms))
            }
            AstExprKind::If { arms, otherwise } => {
                for (condition, block) in arms {
                    self.expr(condition, Unit::Plain);
                    self.block(block, terms);
                }
                otherwise.iter_mut().for_each(|block| self.block(block, terms));
            }
            AstExprKind::Match { subject, arms } => {
                let patterns =
                    arms.iter_mut().flat_map(|(patterns, _)| patterns).flat_map(Pattern::values_mut);
                self.comparison([&mut **subject].into_iter().chain(patterns));
                arms.iter_mut().for_each(|(_, block)| self.block(block, terms))
            }
            _ => {}
        }
    }

    /// The unit of one term. A product's cannot be told, so it counts as plain.
    fn unit(&self, term: &AstExpr) -> Unit {
        match &term.kind {
            AstExprKind::Percent(_) => Unit::Fraction,
            AstExprKind::Name(name) => (self.unit_of)(name),
            AstExprKind::Index { name, field, .. } => {
                self.unit_of_cells(name, field.as_ref()).unwrap_or_default()
            }
            _ => Unit::Plain,
        }
    }

    fn unit_of_cells(&self, table: &Name, field: Option<&Name>) -> Option<Unit> {
        let table = self.tables.find(&table.text)?;
        Some(table.unit(match field {
            Some(field) => Fields::One(table.field(&field.text, &field.place).ok()?),
            None => Fields::ByKey(KeyKind::Word),
        }))
    }

    fn count_in_percent(&mut self, term: &mut AstExpr) {
        match (self.unit(term), &term.kind) {
            (_, &AstExprKind::Percent(count)) => term.kind = AstExprKind::Literal(count),
            (Unit::Fraction, _) => times_100(term),
            _ => {
                if self.has_unclear_percent(term) {
                    let error = term
                        .place
                        .error("a `%` in this may be points or a factor, as the result counts percent");
                    let help = "for `15%`, write 15 if it means so many points, or 0.15 if it is a factor";
                    self.unclear.get_or_insert(error.help(help));
                }
                self.operands(term);
            }
        }
    }

    /// Whether a `%` in `term` is ambiguous: `level * 2%` may be two points a level, or a fiftieth of the level.
    /// Beside something that counts percent, or beside 100, it is a factor.
    fn has_unclear_percent(&self, term: &AstExpr) -> bool {
        let mut has_fraction = false;
        let mut has_scale = false;
        let mut worklist = vec![term];
        while let Some(part) = worklist.pop() {
            match (self.unit(part), &part.kind) {
                (Unit::Fraction | Unit::Mixed, _) => has_fraction = true,
                (Unit::Percent, _) => has_scale = true,
                (_, AstExprKind::Literal(value)) => has_scale |= value.float() == 100.0,
                (_, AstExprKind::Negate(operand)) => worklist.push(operand),
                (_, AstExprKind::Binary(_, pair)) => worklist.extend(pair.iter()),
                (_, AstExprKind::Call(_, arguments)) => worklist.extend(arguments),
                _ => {}
            }
        }
        has_fraction && !has_scale
    }

    /// Goes on into a term, each of whose operands has a unit of its own.
    fn operands(&mut self, term: &mut AstExpr) {
        let operands: &mut [AstExpr] = match &mut term.kind {
            AstExprKind::Binary(op, pair) if op.is_comparison() => return self.comparison(pair.iter_mut()),
            AstExprKind::Binary(_, pair)
            | AstExprKind::And(pair)
            | AstExprKind::Or(pair)
            | AstExprKind::Where(pair)
            | AstExprKind::Of(pair)
            | AstExprKind::Item(pair) => &mut **pair,
            AstExprKind::Not(operand) | AstExprKind::Over(operand, _) => std::slice::from_mut(&mut **operand),
            AstExprKind::Call(_, arguments)
            | AstExprKind::List(arguments)
            | AstExprKind::Index { keys: arguments, .. } => arguments,
            _ => &mut [],
        };
        for operand in operands {
            self.expr(operand, Unit::Plain);
        }
    }

    /// Brings values that are held against each other to one unit.
    fn comparison<'e>(&mut self, compared: impl Iterator<Item = &'e mut AstExpr>) {
        let mut terms = Vec::new();
        compared.for_each(|value| self.collect_terms(value, &mut terms));
        self.terms(terms, Unit::Plain);
    }
}

/// The value of a literal such as `15%` where nothing counts percent.
pub(super) fn fraction(count: Value) -> Value {
    Value::Float(hundredth(count.float()))
}

/// Rewrites a fraction `x` as a count of percent: `round(x * 1e11) / 1e9`, since 0.07 × 100 is a hair above 7.
fn times_100(term: &mut AstExpr) {
    let place = term.place.clone();
    let span = term.span.clone();
    let node =
        |kind: AstExprKind| AstExpr { height: kind.height(), kind, place: place.clone(), span: span.clone() };
    let with_number = |op: Binary, operand: AstExpr, number: f64| {
        node(AstExprKind::Binary(op, Box::new([operand, node(AstExprKind::Literal(Value::Float(number)))])))
    };
    let fraction = std::mem::replace(term, node(AstExprKind::Literal(Value::Int(0))));
    let round = Name { text: "round".into(), place: place.clone() };
    let whole = node(AstExprKind::Call(round, vec![with_number(Binary::Multiply, fraction, 1e11)]));
    *term = with_number(Binary::Divide, whole, 1e9);
}
