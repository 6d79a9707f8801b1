//! Interprets a tape over batches of trials, with branches run by predication.
//!
//! A mask tells which trials are on the current path. A jump parks some at a gate; when none are left, the machine
//! skips to the first gate at which any wait. Every such choice is made for the whole batch, never for a hardware
//! vector, so all CPUs draw the same bits for the same trials.

use fearless_simd::{Level, Simd, dispatch};
use hitcurve_base::index::List;
use hitcurve_data::value::Value;
use hitcurve_program::{Program, StepId};
use hitcurve_rules::ops::Fault;

use super::batch::BATCH;
use super::count::Counter;
use super::kernels::{self, Comparison, kernel};
use super::lanes::{KernelInput, Lane, Register, Registers, TapeOperand, Width, with_lane_type};
use super::mask::Mask;
use super::pool::{SpareDice, ThrowContext};
use super::rolls::Roller;
use super::tally::Tally;
use super::tape::{Gate, Instruction, PhiMove, SingleStep, Tape, Yield};

type StepFault = (StepId, Fault);

/// One thread's working memory, reused from point to point.
pub(super) struct Machine {
    pub registers: Registers,
    pub roller: Roller,
    spare: SpareDice,
    /// The gates at which trials wait, the nearest last.
    occupied: Vec<Gate>,
    /// The trials at each of the `occupied` gates.
    waiting: List<Gate, Mask>,
    /// For each yield, the [run](Yield::run) whose value the unfinished trials already hold.
    runs: Vec<Option<StepId>>,
}

impl Machine {
    pub fn new() -> Self {
        Self {
            registers: Registers::default(),
            roller: Roller::new(),
            spare: SpareDice::default(),
            occupied: Vec::new(),
            waiting: List::new(),
            runs: Vec::new(),
        }
    }

    /// Runs and counts one chunk of trials.
    pub fn run(
        &mut self,
        level: Level,
        program: &Program<'_>,
        tape: &Tape,
        seed: u64,
        trials: u64,
    ) -> Result<Tally, StepFault> {
        self.roller.seed(seed);
        self.registers.reserve(tape.register_words, tape.masks);
        let mut endings = vec![0; program.endings.len()];
        let mut counters: Vec<Counter> =
            program.yields.iter().map(|&range| Counter::new(range, trials)).collect();
        for done in (0..trials).step_by(BATCH) {
            let size = (trials - done).min(BATCH as u64) as usize;
            let all = if size == BATCH { Mask::ALL } else { Mask::first(size) };
            self.run_batch(level, tape, &all, &mut endings, &mut [])?;
            for (counter, &register) in counters.iter_mut().zip(&tape.yields) {
                counter.add(level, &self.registers, register, &all, size);
            }
        }
        Ok(Tally { trials, endings, yields: counters.into_iter().map(Counter::finish).collect() })
    }

    /// Runs the `active` trials. Adds each to the count of its ending, and to that ending's mask if there are
    /// `masks`.
    pub fn run_batch(
        &mut self,
        level: Level,
        tape: &Tape,
        active: &Mask,
        endings: &mut [u64],
        masks: &mut [Mask],
    ) -> Result<(), StepFault> {
        self.occupied.clear();
        self.waiting.resize(self.waiting.len().max(tape.gates.len()), Mask::NONE);
        dispatch!(level, simd => self.batch(simd, tape, *active, endings, masks))
    }

    #[inline(always)]
    fn batch<S: Simd>(
        &mut self,
        simd: S,
        tape: &Tape,
        mut active: Mask,
        endings: &mut [u64],
        masks: &mut [Mask],
    ) -> Result<(), StepFault> {
        let mut next = 0;
        let mut any_finished = false;
        let mut unfinished = active;
        self.runs.clear();
        self.runs.resize(tape.yields.len(), None);
        while let Some(instruction) = tape.instructions.get(next) {
            next += 1;
            let path_is_empty = match instruction {
                Instruction::Jump { when, gate, moves } => {
                    let leaving = self.lanes_where(simd, &active, *when);
                    if !leaving.is_empty(simd) {
                        let is_first = self.park(simd, *gate, &leaving);
                        self.apply_phi_moves(simd, moves, &leaving, is_first);
                        active = active.xor(simd, &leaving);
                    }
                    active.is_empty(simd)
                }
                Instruction::Finish { when, ending, moves } => {
                    let ended = self.lanes_where(simd, &active, *when);
                    let count = ended.count(simd);
                    if count > 0 {
                        endings[usize::from(*ending)] += count;
                        if let Some(mask) = masks.get_mut(usize::from(*ending)) {
                            *mask = mask.or(simd, &ended);
                        }
                        for (index, &Yield { target, source, run }) in moves.iter().enumerate() {
                            let held = std::mem::replace(&mut self.runs[index], run);
                            if run.is_none() || run != held {
                                let trials = if run.is_some() { &unfinished } else { &ended };
                                self.blend(simd, target, source, trials, !any_finished);
                            }
                        }
                        any_finished = true;
                        unfinished = unfinished.xor(simd, &ended);
                        active = active.xor(simd, &ended);
                    }
                    active.is_empty(simd)
                }
                Instruction::Fail { fault, id } => return Err((*id, *fault)),
                Instruction::Single { target, only, step, sources, id } => {
                    let trials = self.lanes_where(simd, &active, only.map(|only| (only, true)));
                    if !trials.is_empty(simd) {
                        self.one_by_one(simd, *target, *step, sources, &trials)
                            .map_err(|fault| (*id, fault))?;
                    }
                    false
                }
                Instruction::Chance { .. }
                | Instruction::Between { .. }
                | Instruction::Below { .. }
                | Instruction::Pool { .. }
                | Instruction::Uniform { .. }
                | Instruction::Contest { .. }
                | Instruction::Arithmetic { .. }
                | Instruction::Divide { .. }
                | Instruction::Compare { .. }
                | Instruction::Select { .. }
                | Instruction::Quotient { .. }
                | Instruction::FloatFunction { .. }
                | Instruction::Round { .. }
                | Instruction::Lookup { .. }
                | Instruction::Convert { .. }
                | Instruction::Outside { .. } => {
                    self.compute(simd, instruction, &active);
                    false
                }
            };
            if path_is_empty {
                let Some(gate) = self.occupied.pop() else { break };
                next = tape.gates[gate];
                active = self.waiting[gate].and(simd, &Mask::ALL);
            }
        }
        Ok(())
    }

    /// Adds `trials` to those waiting at `gate`, and returns whether they are the first.
    #[inline(always)]
    fn park<S: Simd>(&mut self, simd: S, gate: Gate, trials: &Mask) -> bool {
        let after = self.occupied.iter().rposition(|&other| other >= gate).map_or(0, |at| at + 1);
        let waiting = &mut self.waiting[gate];
        if self.occupied[..after].last() == Some(&gate) {
            *waiting = waiting.or(simd, trials);
            return false;
        }
        *waiting = trials.and(simd, &Mask::ALL);
        self.occupied.push(gate);
        for at in (after + 1..self.occupied.len()).rev() {
            self.occupied.swap(at - 1, at);
        }
        true
    }

    /// The `active` trials for which `when` holds.
    #[inline(always)]
    fn lanes_where<S: Simd>(&self, simd: S, active: &Mask, when: Option<(Register, bool)>) -> Mask {
        match when {
            Some((condition, true)) => {
                active.and(simd, self.registers.mask(TapeOperand::Register(condition)))
            }
            Some((condition, false)) => {
                active.without(simd, self.registers.mask(TapeOperand::Register(condition)))
            }
            None => *active,
        }
    }

    /// Makes a jump's moves. The `first` trials to arrive may overwrite every lane, which is quicker than blending.
    #[inline(always)]
    fn apply_phi_moves<S: Simd>(&mut self, simd: S, moves: &[PhiMove], trials: &Mask, first: bool) {
        for &(target, source) in moves {
            self.blend(simd, target, source, trials, first);
        }
    }

    /// Copies `source` to the lanes of `target` in `mask`. With `whole`, it may overwrite the other lanes too.
    #[inline(always)]
    fn blend<S: Simd>(&mut self, simd: S, target: Register, source: TapeOperand, mask: &Mask, whole: bool) {
        let registers = &mut self.registers;
        if target.width == Width::Bit {
            let new = registers.mask(source).and(simd, mask);
            let old = &mut registers.masks[target.offset as usize];
            *old = old.without(simd, mask).or(simd, &new);
            return;
        }
        match source {
            TapeOperand::Register(source) if source.width != target.width => {
                with_lane_type!(target.width, To => {
                with_lane_type!(source.width, From => kernel!(simd, {
                    let (lanes, others) = registers.write::<To>(target);
                    let source = others.lanes::<From>(source);
                    kernels::blend(simd, lanes, mask, whole, |lane| To::from_int(source[lane].int()));
                }); I16 i16, I32 i32)
            }; I32 i32, I64 i64)
            }
            _ => with_lane_type!(target.width, T => kernel!(simd, {
                let (lanes, others) = registers.write::<T>(target);
                match others.load(source) {
                    KernelInput::Lanes(source) => kernels::blend(simd, lanes, mask, whole, |lane| source[lane]),
                    KernelInput::Constant(value) => kernels::blend(simd, lanes, mask, whole, |_| value),
                }
            })),
        }
    }

    /// Runs the kernel of an instruction that can neither branch nor fail.
    #[inline(always)]
    fn compute<S: Simd>(&mut self, simd: S, instruction: &Instruction, active: &Mask) {
        let Self { registers, roller, spare, .. } = self;
        match *instruction {
            Instruction::Chance { target, digits } => {
                kernel!(simd, registers.masks[target.offset as usize] = roller.chance(simd, digits, active));
            }
            Instruction::Contest { target, ranges } => {
                kernel!(simd, registers.masks[target.offset as usize] = roller.contest(simd, ranges, active));
            }
            Instruction::Between { target, low, count } => with_lane_type!(target.width, T => {
                kernel!(simd, roller.between::<S, T>(simd, registers.write(target).0, low, count, active));
            }; I16 i16, I32 i32, I64 i64),
            Instruction::Below { target, counts } => with_lane_type!(target.width, T => kernel!(simd, {
                let (lanes, others) = registers.write::<T>(target);
                roller.below_each(simd, lanes, others.lanes(counts), active);
            }); I16 i16, I32 i32),
            Instruction::Pool { target, ref pool } => with_lane_type!(target.width, T => kernel!(simd, {
                let (lanes, others) = registers.write::<T>(target);
                pool.throw(simd, lanes, &others, ThrowContext { roller, spare, active });
            }); I16 i16, I32 i32, I64 i64),
            Instruction::Uniform { target, low, high } => {
                kernel!(simd, roller.uniform(simd, registers.write(target).0, low, high))
            }
            Instruction::Compare { target, op, a, b } => {
                registers.masks[target.offset as usize] = compare(simd, registers, op, a, b);
            }
            Instruction::Select { target, condition, if_true, if_false } => {
                let holds = registers.masks[condition.offset as usize];
                if target.width == Width::Bit {
                    let others = registers.mask(if_false).without(simd, &holds);
                    registers.masks[target.offset as usize] =
                        registers.mask(if_true).and(simd, &holds).or(simd, &others);
                    return;
                }
                with_lane_type!(target.width, T => kernel!(simd, {
                    let (lanes, others) = registers.write::<T>(target);
                    kernels::select(simd, lanes, &holds, others.load(if_true), others.load(if_false));
                }))
            }
            Instruction::Divide { target, a, b } if target.width != Width::F64 => {
                with_lane_type!(target.width, T => kernel!(simd, {
                    let (lanes, others) = registers.write::<T>(target);
                    kernels::short_quotient(lanes, others.load(a), others.load(b));
                }); I16 i16, I32 i32)
            }
            Instruction::Divide { target, a, b } => kernel!(simd, {
                let (lanes, others) = registers.write(target);
                kernels::divide(lanes, others.load(a), others.load(b));
            }),
            Instruction::Arithmetic { target, op, a, b } => {
                with_lane_type!(target.width, T => kernel!(simd, {
                    let (lanes, others) = registers.write::<T>(target);
                    kernels::arithmetic(op, lanes, others.load(a), others.load(b));
                }))
            }
            Instruction::Quotient { target, source, divisor } if target.width == Width::I16 => {
                kernel!(simd, {
                    let (lanes, others) = registers.write(target);
                    kernels::quotient_16(lanes, others.lanes(source), divisor);
                })
            }
            Instruction::Quotient { target, source, divisor } => kernel!(simd, {
                let (lanes, others) = registers.write(target);
                kernels::quotient_32(lanes, others.lanes(source), divisor);
            }),
            Instruction::FloatFunction { target, op, source } => kernel!(simd, {
                let (lanes, others) = registers.write(target);
                kernels::float_function(op, lanes, others.lanes(source));
            }),
            Instruction::Round { target, op, source } => with_lane_type!(target.width, T => kernel!(simd, {
                let (lanes, others) = registers.write::<T>(target);
                kernels::round(op, lanes, others.lanes(source));
            }); I16 i16, I32 i32, I64 i64),
            Instruction::Lookup { target, code, ref table } if target.width == Width::Bit => {
                registers.masks[target.offset as usize] =
                    kernel!(simd, table.truths(registers.all().lanes(code)));
            }
            Instruction::Lookup { target, code, ref table } => {
                with_lane_type!(target.width, T => kernel!(simd, {
                    let (lanes, others) = registers.write::<T>(target);
                    table.look_up(simd, lanes, others.lanes(code));
                }))
            }
            Instruction::Convert { target, source } => with_lane_type!(target.width, To => {
                with_lane_type!(source.width, From => kernel!(simd, {
                    let (lanes, others) = registers.write::<To>(target);
                    kernels::map(lanes, others.lanes::<From>(source), |value| To::from_int(value.int()));
                }); I16 i16, I32 i32, I64 i64)
            }),
            Instruction::Outside { target, source, range } => {
                registers.masks[target.offset as usize] = with_lane_type!(source.width, T => {
                    kernel!(simd, kernels::outside(registers.all().lanes::<T>(source), range))
                });
            }
            Instruction::Single { .. }
            | Instruction::Jump { .. }
            | Instruction::Finish { .. }
            | Instruction::Fail { .. } => unreachable!("`batch` runs the instructions that steer"),
        }
    }

    /// Runs an [`Instruction::Single`] in the `active` lanes, and returns the first fault.
    fn one_by_one<S: Simd>(
        &mut self,
        simd: S,
        target: Register,
        step: SingleStep,
        sources: &[TapeOperand],
        active: &Mask,
    ) -> Result<(), Fault> {
        let mut first_fault = None;
        let mut values = [Value::Int(0); 3];
        active.for_each(simd, |lane| {
            for (value, &source) in values.iter_mut().zip(sources) {
                *value = self.registers.get(source, lane);
            }
            let result = match step {
                SingleStep::Unary(op) => op.apply(values[0]),
                SingleStep::Binary(op) => op.apply(values[0], values[1]),
                SingleStep::Roll(roll) => self.roller.single(roll, &values[..sources.len()]),
            };
            match result {
                Ok(value) => self.registers.set(target, lane, value),
                Err(fault) => first_fault = first_fault.or(Some(fault)),
            }
        });
        first_fault.map_or(Ok(()), Err)
    }
}

#[inline(always)]
fn compare<S: Simd>(simd: S, registers: &Registers, op: Comparison, a: Register, b: TapeOperand) -> Mask {
    if a.width == Width::Bit {
        let differ = registers.mask(TapeOperand::Register(a)).xor(simd, registers.mask(b));
        return match op {
            Comparison::Equal => Mask::ALL.without(simd, &differ),
            Comparison::Unequal => differ,
            Comparison::Less | Comparison::AtMost | Comparison::Greater | Comparison::AtLeast => {
                unreachable!("truths have no order")
            }
        };
    }
    let all = registers.all();
    with_lane_type!(a.width, T => kernel!(simd, kernels::compare::<S, T>(simd, op, all.lanes(a), all.load(b))))
}
