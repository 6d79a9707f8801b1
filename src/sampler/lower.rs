//! Turns a program into a tape: chooses lane widths and kernels, and reuses registers.

use smallvec::SmallVec;

use super::fuse::{Fused, fuse};
use super::lanes::{Register, Source, Width};
use super::rolls::digits_of;
use super::tape::{Instruction, Move, SingleStep, Tape};
use crate::error::Result;
use crate::limits::LIVE_VALUES;
use crate::program::{Id, Operand, Program, Step};
use crate::rules::ops::{Binary, Roll, Unary};
use crate::rules::range::Range;
use crate::value::Value;

/// Keeping the best of many dice takes a sorting network; past this size, single trials are quicker.
const LARGEST_NETWORK: i64 = 400;

/// What is known of each step's value, or for a label its gate.
#[derive(Clone, Copy, Default)]
struct Home {
    register: Option<Register>,
    reads: u32,
    last_read: Id,
    jumps: u32,
    gate: usize,
}

pub(super) fn lower(program: &Program<'_>) -> Result<Tape> {
    let mut homes = vec![Home::default(); program.nodes.len()];
    let mut gates = 0;
    for (id, node) in program.nodes.iter().enumerate() {
        node.step.reads(|read| (homes[read].reads, homes[read].last_read) = (homes[read].reads + 1, id));
        match node.step {
            Step::Jump { to, .. } => homes[to].jumps += 1,
            Step::Label if guard(program, &homes, id - 1).is_none() => {
                homes[id].gate = gates;
                gates += 1;
            }
            _ => {}
        }
    }
    let (instructions, gates) = (Vec::with_capacity(program.nodes.len() + 8), Vec::with_capacity(gates + 1));
    let tape = Tape { instructions, yields: Vec::new(), register_words: 0, masks: 0, gates };
    let mut lowering =
        Lowering { program, homes, tape, free: Default::default(), scratch: SmallVec::new(), made: 0 };
    lowering.tape.yields = program.yields.iter().map(|&range| lowering.allocate(Width::of(range))).collect();
    for (id, node) in program.nodes.iter().enumerate() {
        lowering.step(id);
        LIVE_VALUES.check(lowering.made).map_err(|error| error.at(node.place))?;
    }
    lowering.tape.gates.push(lowering.tape.instructions.len());
    Ok(lowering.tape)
}

/// The condition under which step `id` ends a trial, if it is all of an `if … { result … }`. The
/// jump before it and the label after it then need no instructions.
fn guard(program: &Program<'_>, homes: &[Home], id: Id) -> Option<(Id, bool)> {
    match [&program.nodes[id.checked_sub(1)?].step, &program.nodes.get(id)?.step] {
        [Step::Jump { when: Some((condition, truth)), to, carry }, Step::Finish { .. }] => {
            (*to == id + 1 && homes[*to].jumps == 1 && carry.is_empty()).then_some((*condition, !truth))
        }
        _ => None,
    }
}

struct Lowering<'a> {
    program: &'a Program<'a>,
    homes: Vec<Home>,
    tape: Tape,
    free: [SmallVec<[Register; 4]>; 5],
    /// Registers taken for the current step.
    scratch: SmallVec<[Register; 8]>,
    made: usize,
}

impl Lowering<'_> {
    fn allocate(&mut self, width: Width) -> Register {
        self.free[width as usize].pop().unwrap_or_else(|| {
            let used = if width == Width::Bit { &mut self.tape.masks } else { &mut self.tape.register_words };
            *used += width.words();
            self.made += 1;
            Register { width, offset: (*used - width.words()) as u32 }
        })
    }

    /// Emits an instruction that fills a new register, which lasts until the end of the step.
    fn emit(&mut self, width: Width, instruction: impl FnOnce(Register) -> Instruction) -> Register {
        let target = self.allocate(width);
        self.scratch.push(target);
        self.tape.instructions.push(instruction(target));
        target
    }

    /// Frees the step's registers, all but `kept`.
    fn release(&mut self, kept: &[Register]) {
        while self.scratch.len() > kept.len() {
            let spare = self
                .scratch
                .iter()
                .rposition(|register| !kept.contains(register))
                .expect("`kept` is among them");
            let register = self.scratch.swap_remove(spare);
            self.free[register.width as usize].push(register);
        }
    }

    fn register(&self, id: Id) -> Register {
        self.homes[id].register.expect("a value is made before it is read")
    }

    fn source(&self, operand: Operand) -> Source {
        match operand {
            Operand::Known(value) => Source::Constant(value),
            Operand::Rolled(id) => Source::Register(self.register(id)),
        }
    }

    fn range(&self, operand: Operand) -> Range {
        operand.range(&self.program.nodes)
    }

    fn converted(&mut self, source: Register, width: Width) -> Register {
        if source.width == width {
            source
        } else {
            self.emit(width, |target| Instruction::Convert { target, source })
        }
    }

    fn at_width(&mut self, source: Source, width: Width) -> Source {
        match source {
            Source::Register(register) => Source::Register(self.converted(register, width)),
            constant => constant,
        }
    }

    fn moved(&mut self, value: Operand, target: Register) -> Move {
        (target, self.at_width(self.source(value), target.width))
    }

    fn step(&mut self, id: Id) {
        let node = &self.program.nodes[id];
        let instruction = match &node.step {
            Step::Removed | Step::Merged => return,
            Step::Jump { .. } if guard(self.program, &self.homes, id + 1).is_some() => return,
            Step::Label if guard(self.program, &self.homes, id - 1).is_some() => return,
            Step::Roll(..) if self.homes[id].reads == 1 && self.fused(self.homes[id].last_read).is_some() => {
                return;
            }
            Step::Unary(..) | Step::Binary(..) | Step::Roll(..) => {
                let mut target = self.vector_step(id).unwrap_or_else(|| self.single_step(id));
                // A small result of wide work makes all that follows it quicker in narrow lanes.
                if !matches!(node.step, Step::Binary(Binary::Add | Binary::Subtract, ..)) {
                    target = self.converted(target, Width::of(node.range));
                }
                if self.homes[id].reads > 0 {
                    self.scratch.retain(|register| *register != target);
                    self.homes[id].register = Some(target);
                }
                None
            }
            Step::Jump { when, to, carry } => {
                let moves = carry.iter().map(|&(merged, value)| {
                    if self.homes[merged].register.is_none() {
                        self.homes[merged].register =
                            Some(self.allocate(Width::of(self.program.nodes[merged].range)));
                    }
                    self.moved(value, self.register(merged))
                });
                let moves = moves.collect();
                let when = when.map(|(condition, truth)| (self.register(condition), truth));
                Some(Instruction::Jump { when, gate: self.homes[*to].gate, moves })
            }
            Step::Label => {
                self.tape.gates.push(self.tape.instructions.len());
                Some(Instruction::Open { gate: self.homes[id].gate })
            }
            Step::Finish { ending, yields } => {
                let moves = (0..yields.len())
                    .map(|index| self.moved(yields[index], self.tape.yields[index]))
                    .collect();
                let when = guard(self.program, &self.homes, id)
                    .map(|(condition, truth)| (self.register(condition), truth));
                if when.is_some() {
                    self.retire_operands(id - 1);
                }
                Some(Instruction::Finish { when, ending: self.program.ending_position(*ending), moves })
            }
            Step::Fail(fault) => Some(Instruction::Fail { fault: *fault, id }),
        };
        self.tape.instructions.extend(instruction);
        self.retire_operands(id);
        self.release(&[]);
    }

    /// Marks for release the registers that step `id` is the last to read.
    fn retire_operands(&mut self, id: Id) {
        self.program.nodes[id].step.reads(|read| {
            if self.homes[read].last_read == id {
                self.scratch.extend(self.homes[read].register.take());
            }
        });
    }

    fn fused(&self, id: Id) -> Option<Fused> {
        fuse(&self.program.nodes[id].step, &self.program.nodes, |roll| self.homes[roll].reads == 1)
    }

    fn single_step(&mut self, id: Id) -> Register {
        let node = &self.program.nodes[id];
        let (step, operands): (SingleStep, &[Operand]) = match node.step {
            Step::Unary(op, operand) => (SingleStep::Unary(op), &[Operand::Rolled(operand)]),
            Step::Binary(op, a, b) => (SingleStep::Binary(op), &[a, b]),
            Step::Roll(roll, ref arguments) => (SingleStep::Roll(roll), arguments),
            _ => unreachable!("only these steps compute a value"),
        };
        let sources = operands.iter().map(|&operand| self.source(operand)).collect();
        self.emit(Width::of(node.range), |target| Instruction::Single { target, step, sources, id })
    }

    /// Emits the step for all lanes at once, if it cannot fail and there are kernels for it.
    fn vector_step(&mut self, id: Id) -> Option<Register> {
        let node = &self.program.nodes[id];
        let width = Width::of(node.range);
        if let Some(fused) = self.fused(id) {
            return Some(self.emit(Width::Bit, |target| match fused {
                Fused::Chance(digits) => Instruction::Chance { target, digits },
                Fused::Contest(ranges) => Instruction::Contest { target, ranges },
            }));
        }
        match node.step {
            _ if node.may_fail => None,
            Step::Unary(op, operand) => self.unary(op, self.register(operand), width),
            Step::Binary(op @ (Binary::Quotient | Binary::Remainder), a, b) => self.division(op, a, b),
            Step::Binary(Binary::Power | Binary::UpperBound, ..) => None,
            Step::Binary(op, a, b) => Some(self.binary(op, self.source(a), self.source(b), width)),
            Step::Roll(roll, ref arguments) => self.roll(roll, arguments, width),
            _ => None,
        }
    }

    /// Works in lanes that hold both operands and a result of `least` width.
    fn binary(&mut self, op: Binary, a: Source, b: Source, least: Width) -> Register {
        let width_of = |source| match source {
            Source::Register(register) => register.width,
            Source::Constant(value) => Width::of(Range::only(value)),
        };
        let width = least.max(width_of(a)).max(width_of(b));
        let (a, b) = (self.at_width(a, width), self.at_width(b, width));
        self.emit(if op.is_comparison() { Width::Bit } else { width }, |target| Instruction::Binary {
            target,
            op,
            a,
            b,
        })
    }

    fn unary(&mut self, op: Unary, source: Register, width: Width) -> Option<Register> {
        let (zero, value) = (Source::Constant(Value::Int(0)), Source::Register(source));
        Some(match op {
            Unary::Not => self.binary(Binary::Equal, value, Source::Constant(Value::Bool(false)), width),
            Unary::Negate => self.binary(Binary::Subtract, zero, value, width),
            Unary::Abs => {
                let negated = self.binary(Binary::Subtract, zero, value, width);
                self.binary(Binary::Max, value, Source::Register(negated), width)
            }
            Unary::ToFloat => self.converted(source, Width::F64),
            Unary::F32 | Unary::Sqrt => self.emit(width, |target| Instruction::Unary { target, op, source }),
            _ if width <= Width::I32 => {
                self.emit(Width::I32, |target| Instruction::Unary { target, op, source })
            }
            _ => return None,
        })
    }

    fn division(&mut self, op: Binary, a: Operand, b: Operand) -> Option<Register> {
        let width = Width::of(self.range(a).union(self.range(b)));
        if width > Width::I32 {
            return None;
        }
        let (dividend, divisor) = (self.source(a), self.source(b));
        let quotient = match (dividend, divisor) {
            (Source::Register(source), Source::Constant(Value::Int(divisor @ 2..))) => {
                let source = self.converted(source, source.width.clamp(width, Width::I32));
                self.emit(source.width, |target| Instruction::Quotient { target, source, divisor })
            }
            // A float holds the ratio of two such ints closely enough that cutting it is exact.
            _ => {
                let ratio = self.binary(Binary::Divide, dividend, divisor, Width::F64);
                self.unary(Unary::Trunc, ratio, Width::I32)?
            }
        };
        if op == Binary::Quotient {
            return Some(quotient);
        }
        let whole = self.binary(Binary::Multiply, Source::Register(quotient), divisor, width);
        Some(self.binary(Binary::Subtract, dividend, Source::Register(whole), width))
    }

    fn roll(&mut self, roll: Roll, arguments: &[Operand], width: Width) -> Option<Register> {
        use Operand::{Known, Rolled};
        Some(match (roll, arguments) {
            (Roll::Chance, &[Known(probability)]) => {
                let digits = digits_of(probability.float())?;
                self.emit(width, |target| Instruction::Chance { target, digits })
            }
            (Roll::Chance, &[probability @ Rolled(_)]) => {
                let unit =
                    self.emit(Width::F64, |target| Instruction::Uniform { target, low: 0.0, high: 1.0 });
                self.binary(Binary::Less, Source::Register(unit), self.source(probability), Width::F64)
            }
            (Roll::Between, &[Known(low), Known(high)]) => {
                let count = u32::try_from(high.int().abs_diff(low.int())).ok()?.checked_add(1)?;
                self.emit(width, |target| Instruction::Between { target, low: low.int(), count })
            }
            (Roll::Uniform, &[Known(low), Known(high)]) => self.emit(width, |target| Instruction::Uniform {
                target,
                low: low.float(),
                high: high.float(),
            }),
            (Roll::Dice, &[count, Known(sides)]) => {
                self.dice(count, u32::try_from(sides.int()).ok()?, width)?
            }
            (Roll::Highest | Roll::Lowest, &[Known(kept), Known(count), Known(sides)])
                if kept.int() * count.int() <= LARGEST_NETWORK =>
            {
                self.best_dice(
                    roll,
                    kept.int() as usize,
                    count.int(),
                    u32::try_from(sides.int()).ok()?,
                    width,
                )?
            }
            _ => return None,
        })
    }

    fn die(&mut self, sides: u32, width: Width) -> Register {
        self.emit(width, |target| Instruction::Between { target, low: 1, count: sides })
    }

    /// Throws as many dice as any trial may need, and blanks those past a trial's own count.
    fn dice(&mut self, count: Operand, sides: u32, width: Width) -> Option<Register> {
        let (counts, mut sum) = (self.range(count), None);
        for thrown in 0..counts.high.int() {
            let die = self.die(sides, width);
            if thrown >= counts.low.int() {
                let mask = self.binary(
                    Binary::AtMost,
                    self.source(count),
                    Source::Constant(Value::Int(thrown)),
                    Width::Bit,
                );
                self.tape.instructions.push(Instruction::Blend {
                    target: die,
                    source: Source::Constant(Value::Int(0)),
                    mask,
                });
            }
            let total = sum.map_or(die, |sum| self.add(sum, die));
            self.release(&[total]);
            sum = Some(total);
        }
        sum
    }

    /// Each new die is passed down the kept ones, swapping places with any that it beats.
    fn best_dice(
        &mut self,
        roll: Roll,
        kept: usize,
        count: i64,
        sides: u32,
        width: Width,
    ) -> Option<Register> {
        let (better, worse) =
            if roll == Roll::Highest { (Binary::Max, Binary::Min) } else { (Binary::Min, Binary::Max) };
        let mut best: Vec<Register> = Vec::new();
        for _ in 0..count {
            let mut die = self.die(sides, width);
            for held in &mut best {
                let (a, b) = (Source::Register(*held), Source::Register(die));
                (*held, die) = (self.binary(better, a, b, width), self.binary(worse, a, b, width));
            }
            best.push(die);
            best.truncate(kept);
            self.release(&best);
        }
        best.into_iter().reduce(|sum, die| self.add(sum, die))
    }

    fn add(&mut self, a: Register, b: Register) -> Register {
        self.binary(Binary::Add, Source::Register(a), Source::Register(b), a.width)
    }
}
