//! Constant folding and propagation: works out once what is the same at every point of a sweep, so that each point
//! has less to do.
//!
//! This only removes what specialising would compute and drop, so a point's program stays the same.

use hitcurve_base::index::{List, Slice, filled};
use hitcurve_data::value::Value;

use super::Rules;
use super::tree::{Expr, FunctionId, StatId, Statement, Variable};

/// A call with constant arguments is replaced by what it returns, if that has no more parts than this.
const MOST_INLINED: usize = 32;

/// The rules with constants folded. `inputs` has a value for each input that never varies.
pub(super) fn fold(rules: &Rules, inputs: &Slice<StatId, Option<Value>>) -> Rules {
    let mut assignments: List<Variable, u32> = filled(0, rules.variables.len());
    let mut start_with_a_value: Vec<Variable> =
        rules.derived.iter().chain(&rules.outputs).map(|reported| reported.variable).collect();
    start_with_a_value.extend(rules.functions.iter().flat_map(|function| &function.parameters));
    start_with_a_value.extend(&rules.states);
    for variable in start_with_a_value {
        assignments[variable] += 1;
    }
    rules.walk(&mut |_, target| {
        if let Some(variable) = target {
            assignments[variable] += 1;
        }
    });
    let constants = filled(None, assignments.len());
    let functions = filled(None, rules.functions.len());
    let mut folder = ConstantFolder { rules, inputs, assignments, constants, functions };
    let mut folded = rules.clone();
    folded.body = folder.block(folded.body);
    for (function, body) in folded.functions.iter_mut().zip(folder.functions) {
        function.body = body.unwrap_or_default();
    }
    folded
}

/// The value of an expression that calls no function and has so many `variables`, unless it fails or has a list.
pub(super) fn constant(
    mut expr: Expr,
    variables: usize,
    inputs: &Slice<StatId, Option<Value>>,
) -> Option<Value> {
    let (assignments, constants) = (filled(0, variables), filled(None, variables));
    ConstantFolder { rules: &Rules::empty(), inputs, assignments, constants, functions: List::new() }
        .expr(&mut expr)
}

/// The state of one pass of constant folding.
struct ConstantFolder<'a> {
    rules: &'a Rules,
    inputs: &'a Slice<StatId, Option<Value>>,
    /// How many places give each variable a value, counting one that it starts with.
    assignments: List<Variable, u32>,
    /// The value of each variable whose only assignment is a constant.
    constants: List<Variable, Option<Value>>,
    /// The folded body of each function that is still called.
    functions: List<FunctionId, Option<Vec<Statement>>>,
}

impl ConstantFolder<'_> {
    fn block(&mut self, statements: Vec<Statement>) -> Vec<Statement> {
        let mut kept = Vec::new();
        for mut statement in statements {
            match &mut statement {
                Statement::Assign { variable, value, .. } => {
                    if self.binds_constant(*variable, value) {
                        continue;
                    }
                }
                Statement::If { arms, otherwise, .. } => {
                    self.drop_settled_arms(arms, otherwise);
                    for body in arms.iter_mut().map(|arm| &mut arm.1).chain([&mut *otherwise]) {
                        *body = self.block(std::mem::take(body));
                    }
                    if arms.is_empty() {
                        kept.append(otherwise);
                        continue;
                    }
                }
                Statement::For(for_loop) => {
                    self.expr(&mut for_loop.from);
                    self.expr(&mut for_loop.to);
                    for_loop.body = self.block(std::mem::take(&mut for_loop.body));
                }
                Statement::Return(value) => _ = self.expr(value),
                Statement::Break | Statement::Result(_) | Statement::Warn(_) | Statement::Fail(..) => {}
            }
            kept.push(statement);
        }
        kept
    }

    /// Folds `value`. Returns whether `variable` is a constant, so that its assignment can go.
    fn binds_constant(&mut self, variable: Variable, value: &mut Expr) -> bool {
        self.constants[variable] = self.expr(value).filter(|_| self.assignments[variable] <= 1);
        self.constants[variable].is_some()
    }

    fn drop_settled_arms<Body>(&mut self, arms: &mut Vec<(Expr, Body)>, otherwise: &mut Body) {
        for (mut condition, body) in std::mem::take(arms) {
            match self.expr(&mut condition).map(Value::is_true) {
                Some(true) => {
                    *otherwise = body;
                    return;
                }
                Some(false) => {}
                None => arms.push((condition, body)),
            }
        }
    }

    /// Folds `expr` in place, and returns its value if that is a constant. What fails is left to fail.
    fn expr(&mut self, expr: &mut Expr) -> Option<Value> {
        let value = match expr {
            Expr::Constant(value) => *value,
            Expr::Stat(stat) | Expr::Start(stat) => self.inputs[*stat]?,
            Expr::Column(_) | Expr::Trial(_) | Expr::IsFelled => return None,
            Expr::Variable(variable) => self.constants[*variable]?,
            Expr::Unary(op, operand, _) => op.apply(self.expr(operand)?).ok()?,
            Expr::Binary(op, pair, _) => {
                let a = self.expr(&mut pair[0]);
                let b = self.expr(&mut pair[1]);
                op.apply(a?, b?).ok()?
            }
            Expr::And(pair) => self.logic(pair, false)?,
            Expr::Or(pair) => self.logic(pair, true)?,
            Expr::Roll(_, arguments, _) | Expr::RollDice(_, arguments, _) | Expr::List(_, arguments, _) => {
                self.all_constant(arguments);
                return None;
            }
            Expr::Query(query, arguments, _) => {
                let values: Vec<_> = arguments.iter_mut().map(|argument| self.expr(argument)).collect();
                query.apply(&values.into_iter().collect::<Option<Vec<Value>>>()?).ok()?
            }
            Expr::Call(function, arguments) => {
                let are_constant = self.all_constant(arguments);
                let mut returned = self.short_result(*function).filter(|_| are_constant)?;
                let parameters = &self.rules.functions[*function].parameters;
                for (&parameter, argument) in parameters.iter().zip(arguments) {
                    self.constants[parameter] = self.expr(argument);
                }
                let value = self.expr(&mut returned);
                parameters.iter().for_each(|&parameter| self.constants[parameter] = None);
                *expr = returned;
                value?
            }
            Expr::If { arms, otherwise } => {
                self.drop_settled_arms(arms, otherwise);
                for (_, value) in arms.iter_mut() {
                    self.expr(value);
                }
                self.expr(otherwise).filter(|_| arms.is_empty())?
            }
            Expr::Let { bindings, value } => {
                bindings.retain_mut(|(variable, bound)| !self.binds_constant(*variable, bound));
                self.expr(value).filter(|_| bindings.is_empty())?
            }
        };
        *expr = Expr::Constant(value);
        Some(value)
    }

    fn all_constant(&mut self, arguments: &mut [Expr]) -> bool {
        arguments.iter_mut().filter_map(|argument| self.expr(argument)).count() == arguments.len()
    }

    /// Folds `and` or `or`. `settles` is the truth of the first operand that short-circuits the second.
    fn logic(&mut self, [first, second]: &mut [Expr; 2], settles: bool) -> Option<Value> {
        match self.expr(first) {
            Some(first) if first.is_true() == settles => Some(first),
            first => first.and(self.expr(second)),
        }
    }

    /// Folds the function. Returns what it returns, if that is all it does, and is short and calls no other.
    fn short_result(&mut self, function: FunctionId) -> Option<Expr> {
        if self.functions[function].is_none() {
            self.functions[function] = Some(self.block(self.rules.functions[function].body.clone()));
        }
        let [Statement::Return(returned), ..] = self.functions[function].as_deref()? else { return None };
        let mut parts = 0;
        let mut has_call = false;
        returned.walk(&mut |part| {
            parts += 1;
            has_call |= matches!(part, Expr::Call(..));
        });
        (parts <= MOST_INLINED && !has_call).then(|| returned.clone())
    }
}
