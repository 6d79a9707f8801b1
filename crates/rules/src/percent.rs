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
use super::fight::Side;
use super::ops::Binary;
use super::syntax::{Block, Expr, ExprKind, File, Name, Statement, StatementKind};

pub(super) fn scale_file(file: &mut File, tables: &Tables) -> Result<()> {
    let mut units: FxHashMap<String, Unit> = FxHashMap::default();
    for input in &file.inputs {
        let name = &input.declared.name.text;
        units.insert(name.clone(), input.unit);
        if let Some((side, stat)) = Side::of_stat(name).filter(|_| input.is_state) {
            units.insert(format!("{}.{stat}", side.other().name()), input.unit);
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
    scaler.statements(&mut file.body);
    scaler.unclear.map_or(Ok(()), Err)
}

/// Rewrites a formula that gives a value in the `wanted` unit. Returns its own unit.
pub(super) fn scale_formula(formula: &mut Expr, wanted: Unit, names: &dyn Names) -> Result<Unit> {
    let mut scaler = Scaler { unit_of: &|name| names.unit(name), tables: names.tables(), unclear: None };
    let unit = scaler.expr(formula, wanted);
    scaler.unclear.map_or(Ok(unit), Err)
}

struct Scaler<'a> {
    unit_of: &'a dyn Fn(&str) -> Unit,
    tables: &'a Tables,
    /// The first `%` that may be either points or a factor.
    unclear: Option<Error>,
}

impl Scaler<'_> {
    fn expr(&mut self, expr: &mut Expr, wanted: Unit) -> Unit {
        let mut terms = Vec::new();
        self.collect_terms(expr, &mut terms);
        self.terms(terms, wanted)
    }

    fn terms(&mut self, terms: Vec<&mut Expr>, wanted: Unit) -> Unit {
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

    /// `value` takes the block's own value, where it has one.
    fn block<'e>(&mut self, block: &'e mut Block, value: &mut Vec<&'e mut Expr>) {
        let Some((last, others)) = block.statements.split_last_mut() else { return };
        self.statements(others);
        match last {
            Statement { kind: StatementKind::Expr(expr), .. } => self.collect_terms(expr, value),
            _ => self.statements(std::slice::from_mut(last)),
        }
    }

    fn statements(&mut self, statements: &mut [Statement]) {
        for statement in statements {
            match &mut statement.kind {
                StatementKind::Let { value, .. }
                | StatementKind::Assign { value, .. }
                | StatementKind::Return(value)
                | StatementKind::Expr(value) => _ = self.expr(value, Unit::Plain),
                StatementKind::For { body, .. } => self.statements(&mut body.statements),
                StatementKind::Break
                | StatementKind::Result { .. }
                | StatementKind::Warn(_)
                | StatementKind::Fail(_) => {}
            }
        }
    }

    /// Finds the parts of `expr` that are in the same unit as it is.
    fn collect_terms<'e>(&mut self, expr: &'e mut Expr, terms: &mut Vec<&'e mut Expr>) {
        let is_whole_term = match &expr.kind {
            ExprKind::Binary(op, _) => !matches!(op, Binary::Add | Binary::Subtract),
            ExprKind::Call(name, _) => !matches!(name.text.as_str(), "min" | "max" | "clamp" | "abs"),
            ExprKind::Negate(_) | ExprKind::If { .. } | ExprKind::Match { .. } => false,
            _ => true,
        };
        if is_whole_term {
            terms.push(expr);
            return;
        }
        match &mut expr.kind {
            ExprKind::Negate(operand) => self.collect_terms(operand, terms),
            ExprKind::Binary(_, pair) => pair.iter_mut().for_each(|side| self.collect_terms(side, terms)),
            ExprKind::Call(_, arguments) => {
                arguments.iter_mut().for_each(|one| self.collect_terms(one, terms))
            }
            ExprKind::If { arms, otherwise } => {
                for (condition, block) in arms {
                    self.expr(condition, Unit::Plain);
                    self.block(block, terms);
                }
                otherwise.iter_mut().for_each(|block| self.block(block, terms));
            }
            ExprKind::Match { arms, .. } => arms.iter_mut().for_each(|(_, block)| self.block(block, terms)),
            _ => {}
        }
    }

    /// Of a product it cannot be told, so that counts as plain.
    fn unit(&self, term: &Expr) -> Unit {
        match &term.kind {
            ExprKind::Percent(_) => Unit::Fraction,
            ExprKind::Name(name) => (self.unit_of)(name),
            ExprKind::Index { name, field, .. } => {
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

    fn count_in_percent(&mut self, term: &mut Expr) {
        match (self.unit(term), &term.kind) {
            (_, &ExprKind::Percent(count)) => term.kind = ExprKind::Literal(count),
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

    /// `level * 2%` may be two points a level, or a fiftieth of the level. Beside something that counts
    /// percent, or beside 100, it is a factor.
    fn has_unclear_percent(&self, term: &Expr) -> bool {
        let mut has_fraction = false;
        let mut has_scale = false;
        let mut open = vec![term];
        while let Some(part) = open.pop() {
            match (self.unit(part), &part.kind) {
                (Unit::Fraction | Unit::Mixed, _) => has_fraction = true,
                (Unit::Percent, _) => has_scale = true,
                (_, ExprKind::Literal(value)) => has_scale |= value.float() == 100.0,
                (_, ExprKind::Negate(operand)) => open.push(operand),
                (_, ExprKind::Binary(_, pair)) => open.extend(pair.iter()),
                (_, ExprKind::Call(_, arguments)) => open.extend(arguments),
                _ => {}
            }
        }
        has_fraction && !has_scale
    }

    /// Goes on into a term, each of whose operands has a unit of its own.
    fn operands(&mut self, term: &mut Expr) {
        let operands: &mut [Expr] = match &mut term.kind {
            ExprKind::Binary(op, pair) if op.is_comparison() => return self.comparison(pair),
            ExprKind::Binary(_, pair)
            | ExprKind::And(pair)
            | ExprKind::Or(pair)
            | ExprKind::Where(pair)
            | ExprKind::Of(pair)
            | ExprKind::Item(pair) => &mut **pair,
            ExprKind::Not(operand) | ExprKind::Over(operand, _) => std::slice::from_mut(&mut **operand),
            ExprKind::Call(_, arguments)
            | ExprKind::List(arguments)
            | ExprKind::Index { keys: arguments, .. } => arguments,
            _ => &mut [],
        };
        for operand in operands {
            self.expr(operand, Unit::Plain);
        }
    }

    fn comparison(&mut self, [left, right]: &mut [Expr; 2]) {
        let mut terms = Vec::new();
        self.collect_terms(left, &mut terms);
        self.collect_terms(right, &mut terms);
        self.terms(terms, Unit::Plain);
    }
}

/// The value of a literal such as `15%` where nothing counts percent.
pub(super) fn fraction(count: Value) -> Value {
    Value::Float(hundredth(count.float()))
}

/// `round(x * 1e11) / 1e9`, since 0.07 × 100 is a hair above 7.
fn times_100(term: &mut Expr) {
    let place = term.place.clone();
    let span = term.span.clone();
    let node =
        |kind: ExprKind| Expr { height: kind.height(), kind, place: place.clone(), span: span.clone() };
    let with_number = |op: Binary, operand: Expr, number: f64| {
        node(ExprKind::Binary(op, Box::new([operand, node(ExprKind::Literal(Value::Float(number)))])))
    };
    let fraction = std::mem::replace(term, node(ExprKind::Literal(Value::Int(0))));
    let round = Name { text: "round".into(), place: place.clone() };
    let whole = node(ExprKind::Call(round, vec![with_number(Binary::Multiply, fraction, 1e11)]));
    *term = with_number(Binary::Divide, whole, 1e9);
}
