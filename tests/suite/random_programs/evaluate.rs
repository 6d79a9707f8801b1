//! A plain tree-walking evaluator of one trial. It shares no code with the product.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::arithmetic;
use super::feature::Feature;
use super::fight::referee::Ending;
use super::gear::{COLUMN_TYPES, Dice, DiceExpr};
use super::luck::{Luck, Odometer};
use super::state::{Stat, Stats};
use super::tree::Value::{Bool, Float, Int};
use super::tree::*;

/// Into how many cells a [`Roll::CellUniform`] cuts each unit.
const CELLS: i64 = 4;

/// A case at one point, as the fighter who strikes sees it.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub case: &'a Case,
    pub inputs: &'a [Value],
    pub striker: Group,
}

#[derive(PartialEq, Eq, Hash)]
pub struct Attack {
    pub outcome: usize,
    /// In the order of `OUTPUTS`.
    pub outputs: [Value; OUTPUTS.len()],
    /// As the rules left them.
    pub stats: Stats,
}

/// What a scenario's formula may read, besides stats.
#[derive(Clone, Copy)]
pub enum Known<'a> {
    Nothing,
    Attack(&'a Attack),
    Fight(&'a Ending),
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
    striker: Group,
    luck: &'a mut dyn Luck,
    seen: Option<&'a mut BTreeSet<Feature>>,
    variables: Frame,
    stats: Cow<'a, Stats>,
    rolls: usize,
    known: Known<'a>,
}

impl<'a> Scene<'a> {
    fn trial(self, stats: &'a Stats, luck: &'a mut dyn Luck) -> Trial<'a> {
        let Self { case, inputs, striker } = self;
        let stats = Cow::Borrowed(stats);
        Trial {
            case,
            inputs,
            striker,
            luck,
            seen: None,
            variables: zeros(),
            stats,
            rolls: 0,
            known: Known::Nothing,
        }
    }

    /// Runs the rules, and adds the features that they meet to `seen`. `None` is a fault.
    pub fn attack(
        self,
        stats: &'a Stats,
        luck: &'a mut dyn Luck,
        seen: Option<&'a mut BTreeSet<Feature>>,
    ) -> Option<Attack> {
        let mut trial = Trial { seen, ..self.trial(stats, luck) };
        let Err(Exit::Result(outcome)) = trial.block(&self.case.body) else { return None };
        let outputs = OUTPUTS.map(|output| trial.variables[output as usize]);
        Some(Attack { outcome, outputs, stats: trial.stats.into_owned() })
    }

    /// The value of a scenario's formula, which neither rolls nor fails.
    pub fn formula(self, expr: &Expr, stats: &Stats, known: Known<'_>) -> Value {
        let mut luck = Odometer::new();
        let mut trial = Trial { known, ..self.trial(stats, &mut luck) };
        if let Known::Attack(attack) = known {
            trial.variables[..OUTPUTS.len()].copy_from_slice(&attack.outputs);
        }
        trial.expr(expr).unwrap_or_else(|_| panic!("`{expr}` fails"))
    }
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
            Statement::Change(stat, op, value) => self.change(*stat, *op, value)?,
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

    fn change(&mut self, stat: Stat, op: Option<Infix>, value: &Expr) -> Result<(), Exit> {
        let before = self.stats[&stat];
        let mut value = self.expr(value)?;
        if let Some(op) = op {
            if self.stats[&stat] != before {
                self.note(Feature::TargetReadLast);
            }
            value = self.infix(op, self.stats[&stat], value)?;
        }
        self.note(Feature::Change(stat.0, value.ty()));
        self.stats.to_mut().insert(stat, value);
        Ok(())
    }

    /// `and` if the first operand `decides` by being false, and `or` if by being true.
    fn short_circuit(&mut self, pair: &[Expr; 2], decides: bool) -> Result<Value, Exit> {
        if self.expr(&pair[0])?.truth() != decides {
            return self.expr(&pair[1]);
        }
        if let Expr::Marked(Feature::ChangingOperand, _) = pair[1] {
            self.note(Feature::SkippedChange);
        }
        Ok(Bool(decides))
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
            Expr::Stat(stat) => self.stats[stat],
            Expr::Ended(outcome) => {
                Bool(matches!(self.known, Known::Attack(attack) if attack.outcome == *outcome))
            }
            Expr::FightEnded(outcome) => Bool(self.ending().outcome == *outcome),
            Expr::Measure(measure) => Float(self.ending().measures[*measure as usize]),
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
            Expr::And(pair) => self.short_circuit(pair, false)?,
            Expr::Or(pair) => self.short_circuit(pair, true)?,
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

    fn ending(&self) -> &Ending {
        let Known::Fight(ending) = self.known else { panic!("no fight has ended") };
        ending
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
            DiceExpr::Weapon if self.striker == Group::Defender => gear.weapon.clone(),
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
