//! A plain tree-walking evaluator of one trial. It shares no code with the product.

use std::collections::BTreeSet;

use super::arithmetic;
use super::feature::Feature;
use super::gear::{COLUMN_TYPES, Dice, DiceExpr};
use super::luck::Luck;
use super::tree::Value::{Bool, Float, Int};
use super::tree::*;

/// Into how many cells a [`Roll::CellUniform`] cuts each unit.
const CELLS: i64 = 4;

pub enum End {
    /// `outputs` are in the order of `OUTPUTS`.
    Result {
        outcome: usize,
        outputs: [Value; OUTPUTS.len()],
        shares: Vec<bool>,
    },
    Fault,
}

enum Exit {
    Fault,
    Break,
    Result(usize),
    Return(Value),
}

type Frame = [Value; Variable::ALL.len()];

struct Trial<'a> {
    case: &'a Case,
    inputs: &'a [Value],
    luck: &'a mut dyn Luck,
    seen: Option<&'a mut BTreeSet<Feature>>,
    variables: Frame,
    rolls: usize,
    outcome: Option<usize>,
}

/// Runs a trial, and adds the features that it meets to `seen`.
pub fn trial(
    case: &Case,
    inputs: &[Value],
    luck: &mut dyn Luck,
    seen: Option<&mut BTreeSet<Feature>>,
) -> End {
    let mut trial = Trial { case, inputs, luck, seen, variables: zeros(), rolls: 0, outcome: None };
    let Err(Exit::Result(outcome)) = trial.block(&case.body) else { return End::Fault };
    trial.outcome = Some(outcome);
    trial.seen = None;
    let shares = case.shares.iter().map(|share| matches!(trial.expr(share), Ok(Bool(true)))).collect();
    End::Result { outcome, outputs: OUTPUTS.map(|output| trial.variables[output as usize]), shares }
}

fn zeros() -> Frame {
    std::array::from_fn(|index| if Variable::ALL[index].ty() == Type::Float { Float(0.0) } else { Int(0) })
}

impl Trial<'_> {
    fn note(&mut self, feature: Feature) {
        if let Some(seen) = &mut self.seen {
            seen.insert(feature);
        }
    }

    fn block(&mut self, block: &Block) -> Result<(), Exit> {
        block.iter().try_for_each(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &Statement) -> Result<(), Exit> {
        match statement {
            Statement::Let(variable, value) | Statement::Assign(variable, value) => {
                self.variables[*variable as usize] = self.expr(value)?;
            }
            Statement::Update(variable, op, value) => {
                let value = self.expr(value)?;
                self.variables[*variable as usize] =
                    self.infix(*op, self.variables[*variable as usize], value)?;
            }
            Statement::If(condition, yes, no) => {
                let holds = self.expr(condition)?.truth();
                self.block(if holds { yes } else { no })?;
            }
            Statement::Match(cases) => {
                let body = self.arm(cases, Feature::MatchStatement)?;
                self.block(body)?;
            }
            Statement::For(from, to, body) => self.repeat(from, to, body)?,
            Statement::Break => return Err(Exit::Break),
            Statement::Result(outcome) => return Err(Exit::Result(*outcome)),
            Statement::Return(value) => return Err(Exit::Return(self.expr(value)?)),
        }
        Ok(())
    }

    fn repeat(&mut self, from: &Expr, to: &Expr, body: &Block) -> Result<(), Exit> {
        let bounds = self.arguments([from, to], Feature::RolledLoopBound)?;
        let outer_turn = self.variables[Variable::Turn as usize];
        for turn in bounds[0].int()..=bounds[1].int() {
            self.variables[Variable::Turn as usize] = Int(turn);
            match self.block(body) {
                Err(Exit::Break) => {
                    self.note(Feature::Break);
                    break;
                }
                other => other?,
            }
        }
        self.variables[Variable::Turn as usize] = outer_turn;
        Ok(())
    }

    fn arm<'m, Body>(&mut self, cases: &'m Match<Body>, kind: fn(Type) -> Feature) -> Result<&'m Body, Exit> {
        let subject = self.expr(&cases.subject)?;
        self.note(kind(subject.ty()));
        for (patterns, body) in &cases.arms {
            for pattern in patterns {
                match *pattern {
                    Pattern::Equal(value) if arithmetic::compare(Comparison::Equal, subject, value) => {}
                    Pattern::Range(low, high) if (low..=high).contains(&subject.int()) => {
                        self.note(Feature::RangePattern);
                    }
                    Pattern::Anything => {}
                    _ => continue,
                }
                return Ok(body);
            }
        }
        panic!("no arm takes {subject}")
    }

    fn expr(&mut self, expr: &Expr) -> Result<Value, Exit> {
        Ok(match expr {
            Expr::Literal(value) => *value,
            Expr::Variable(variable) => {
                if OUTPUTS.contains(variable) && !self.case.kept.contains(variable) {
                    self.note(Feature::DroppedOutputRead);
                }
                self.variables[*variable as usize]
            }
            Expr::Input(ty) => {
                self.note(match self.case.inputs[*ty as usize].setting {
                    Setting::Default => Feature::DefaultInput(*ty),
                    Setting::Set(_) => Feature::SetInput(*ty),
                    Setting::Swept(_) => Feature::SweptInput(*ty),
                });
                self.inputs[*ty as usize]
            }
            Expr::Ended(outcome) => Bool(self.outcome == Some(*outcome)),
            Expr::Widened(int) => Float(self.expr(int)?.real()),
            Expr::Marked(feature, inner) => {
                self.note(*feature);
                self.expr(inner)?
            }
            Expr::Infix(op, pair) => {
                let a = self.expr(&pair[0])?;
                let b = self.expr(&pair[1])?;
                self.infix(*op, a, b)?
            }
            Expr::Compare(op, pair) => {
                self.note(Feature::Comparison(*op));
                Bool(arithmetic::compare(*op, self.expr(&pair[0])?, self.expr(&pair[1])?))
            }
            Expr::And(pair) => Bool(self.expr(&pair[0])?.truth() && self.expr(&pair[1])?.truth()),
            Expr::Or(pair) => Bool(self.expr(&pair[0])?.truth() || self.expr(&pair[1])?.truth()),
            Expr::Builtin(builtin, arguments) => {
                self.note(Feature::Builtin(*builtin));
                arithmetic::builtin(*builtin, &self.values(arguments)?).ok_or(Exit::Fault)?
            }
            Expr::Roll(roll, arguments) => {
                self.note(Feature::Roll(*roll));
                let arguments = self.arguments(arguments, Feature::RolledArgument(*roll))?;
                self.rolls += 1;
                self.roll(*roll, &arguments).ok_or(Exit::Fault)?
            }
            Expr::Dice(usage, dice) => self.use_dice(*usage, dice)?,
            Expr::Wound(ty, key) => {
                let key = self.arguments([&**key], Feature::RolledKey(*ty))?[0].int();
                let column = COLUMN_TYPES.iter().position(|column| column == ty).unwrap();
                self.case.gear.wound(key).ok_or(Exit::Fault)?.cells[column]
            }
            Expr::HasWound(key) => Bool(self.case.gear.wound(self.expr(key)?.int()).is_some()),
            Expr::Grid(keys) => {
                let rolls_before = self.rolls;
                let row = self.expr(&keys[0])?;
                let column = if self.rolls > rolls_before {
                    self.arguments([&keys[1]], Feature::TwoRolledKeys)?[0]
                } else {
                    self.expr(&keys[1])?
                };
                Int(self.case.gear.grid_cell(row, column.int()).ok_or(Exit::Fault)?)
            }
            Expr::Call(returns, arguments) => self.call(*returns, arguments)?,
            Expr::If(parts) => {
                let holds = self.expr(&parts[0])?.truth();
                self.expr(if holds { &parts[1] } else { &parts[2] })?
            }
            Expr::Match(cases) => {
                let value = self.arm(cases, Feature::MatchExpression)?;
                self.expr(value)?
            }
        })
    }

    fn use_dice(&mut self, usage: DiceUse, dice: &DiceExpr) -> Result<Value, Exit> {
        self.note(Feature::Dice(usage));
        let rolls_before = self.rolls;
        let dice = self.dice_value(dice)?;
        if self.rolls > rolls_before {
            self.note(Feature::RolledDice);
        }
        Ok(match usage {
            DiceUse::Roll => {
                self.rolls += 1;
                let face = |sides: &i64| sides.signum() * self.luck.between(1, sides.abs());
                Int(dice.flat + dice.sides.iter().map(face).sum::<i64>())
            }
            DiceUse::Mean => Float(dice.mean()),
            DiceUse::Min => Int(dice.extreme(i64::min)),
            DiceUse::Max => Int(dice.extreme(i64::max)),
            DiceUse::Flat => Int(dice.flat),
        })
    }

    fn dice_value(&mut self, dice: &DiceExpr) -> Result<Dice, Exit> {
        let gear = &self.case.gear;
        Ok(match dice {
            DiceExpr::Weapon => gear.given.as_ref().unwrap_or(&gear.weapon).clone(),
            DiceExpr::Literal(dice) => dice.clone(),
            DiceExpr::Cell(key) => gear.wound(self.expr(key)?.int()).ok_or(Exit::Fault)?.dice.clone(),
            DiceExpr::Int(int) => Dice { sides: Vec::new(), flat: self.expr(int)?.int() },
            DiceExpr::Plus(pair) => self.dice_value(&pair[0])?.plus(&self.dice_value(&pair[1])?, 1),
            DiceExpr::Minus(pair) => self.dice_value(&pair[0])?.plus(&self.dice_value(&pair[1])?, -1),
            DiceExpr::If(condition, pair) => {
                let holds = self.expr(condition)?.truth();
                self.dice_value(if holds { &pair[0] } else { &pair[1] })?
            }
        })
    }

    fn values<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Result<Vec<Value>, Exit> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    fn arguments<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e Expr>,
        if_rolled: Feature,
    ) -> Result<Vec<Value>, Exit> {
        let rolls_before = self.rolls;
        let values = self.values(exprs)?;
        if self.rolls > rolls_before {
            self.note(if_rolled);
        }
        Ok(values)
    }

    fn infix(&mut self, op: Infix, a: Value, b: Value) -> Result<Value, Exit> {
        let value = arithmetic::infix(op, a, b).ok_or(Exit::Fault)?;
        self.note(Feature::Infix(op, value.ty()));
        Ok(value)
    }

    fn call(&mut self, returns: Type, arguments: &[Expr]) -> Result<Value, Exit> {
        self.note(Feature::Call(returns));
        let mut frame = zeros();
        for (parameter, argument) in PARAMETERS.into_iter().zip(arguments) {
            frame[parameter as usize] = self.expr(argument)?;
        }
        let function = self.case.functions.iter().find(|function| function.returns == returns).unwrap();
        let outer = std::mem::replace(&mut self.variables, frame);
        let exit = self.block(&function.body);
        self.variables = outer;
        if let Err(Exit::Return(value)) = exit { Ok(value) } else { Err(Exit::Fault) }
    }

    fn roll(&mut self, roll: Roll, arguments: &[Value]) -> Option<Value> {
        Some(match (roll, arguments) {
            (Roll::Chance, &[Float(p)]) => Bool(p >= 1.0 || (p > 0.0 && self.luck.chance(p))),
            (Roll::Below, &[Int(count)]) => Int(self.between(0, count.checked_sub(1)?)?),
            (Roll::Between, &[Int(low), Int(high)]) => Int(self.between(low, high)?),
            (Roll::Dice, &[Int(count), Int(sides)]) => Int(self.dice(count, count, sides)?.iter().sum()),
            (Roll::Highest, &[Int(kept), Int(count), Int(sides)]) => {
                Int(self.dice(kept, count, sides)?.iter().rev().take(kept as usize).sum())
            }
            (Roll::Lowest, &[Int(kept), Int(count), Int(sides)]) => {
                Int(self.dice(kept, count, sides)?.iter().take(kept as usize).sum())
            }
            (Roll::Uniform, &[Float(low), Float(high)]) if low > high || (high - low).is_infinite() => {
                return None;
            }
            (Roll::Uniform, &[Float(low), Float(high)]) => Float(low + (high - low) * self.luck.fraction()),
            (Roll::CellUniform, &[Int(low), Int(high)]) => {
                let cell = self.between(low * CELLS, high * CELLS - 1)?;
                Float((cell as f64 + 0.5) / CELLS as f64)
            }
            _ => panic!("`{roll}` does not take {arguments:?}"),
        })
    }

    fn between(&mut self, low: i64, high: i64) -> Option<i64> {
        (low <= high).then(|| self.luck.between(low, high))
    }

    /// The faces, from the lowest up.
    fn dice(&mut self, kept: i64, count: i64, sides: i64) -> Option<Vec<i64>> {
        if !(0..=count).contains(&kept) {
            return None;
        }
        let mut faces = (0..count).map(|_| self.between(1, sides)).collect::<Option<Vec<_>>>()?;
        faces.sort_unstable();
        Some(faces)
    }
}
