//! Turns a program into a tape, in one pass: instruction selection and linear-scan register allocation.
//!
//! Jumps only go forward, so a register is free after the last step that reads it. Nothing is spilled. A phi node
//! becomes a move on each jump that leads to it, or a select where the jumps form a `diamond`.

mod continuous;
mod diamond;
mod fuse;
mod roll;
mod select;

use hitcurve_base::error::Result;
use hitcurve_base::index::{List, Slice, filled};
use hitcurve_base::limits::LIVE_VALUES;
use hitcurve_program::{Operand, Program, Step, StepId};
use hitcurve_rules::range::Range;
use smallvec::SmallVec;

use super::lanes::{Register, TapeOperand, Width};
use super::tape::{Gate, Instruction, PhiMove, Tape, Yield};
use diamond::Diamond;
use fuse::Fused;

/// What lowering knows of a step: its value's register and reads, or for a label its jumps and gate.
#[derive(Clone, Copy)]
struct StepInfo {
    register: Option<Register>,
    reads: u32,
    last_read: StepId,
    jumps: u32,
    control: Control,
}

/// What becomes of a jump or a label.
#[derive(Clone, Copy, PartialEq)]
enum Control {
    Kept,
    /// It needs no instruction.
    Dropped,
    /// A finish or a jump that takes over the condition of the jump before it.
    Guarded,
    /// The label at which the [`Diamond`] of this fork ends.
    Join(StepId),
    Gate(Gate),
}

/// Compiles a program to a tape. Fails if it needs too many registers at once.
pub(super) fn lower(program: &Program<'_>) -> Result<Tape> {
    let (steps, gates) = survey(program);
    let instructions = Vec::with_capacity(program.nodes.len() + 8);
    let gates = List::with_capacity(gates);
    let tape =
        Tape { instructions, loads: Vec::new(), yields: Vec::new(), register_words: 0, masks: 0, gates };
    let mut lowering = Lowering {
        program,
        steps,
        tape,
        free: Default::default(),
        scratch: SmallVec::new(),
        fallbacks: SmallVec::new(),
        fused: SmallVec::new(),
        runs: vec![None; program.yields.len()],
        register_count: 0,
    };
    lowering.tape.yields = program.yields.iter().map(|&range| lowering.allocate(Width::of(range))).collect();
    for (id, load) in program.loads() {
        let register = lowering.allocate(Width::of(program.nodes[id].range));
        lowering.steps[id].register = Some(register);
        lowering.tape.loads.push((load, register));
    }
    for (id, node) in program.nodes.iter_enumerated() {
        lowering.step(id);
        LIVE_VALUES.check(lowering.register_count).map_err(|error| error.at(node.place))?;
    }
    Ok(lowering.tape)
}

/// Finds the reads of each value, and what becomes of each jump and label. Also returns the number of gates.
fn survey(program: &Program<'_>) -> (List<StepId, StepInfo>, usize) {
    let nodes = &program.nodes;
    let unread = StepInfo { register: None, reads: 0, last_read: 0.into(), jumps: 0, control: Control::Kept };
    let mut steps: List<StepId, StepInfo> = filled(unread, nodes.len());
    let mut forks: SmallVec<[StepId; 16]> = SmallVec::new();
    let mut labels: SmallVec<[StepId; 16]> = SmallVec::new();
    for (id, node) in nodes.iter_enumerated() {
        node.step.reads(|read| {
            steps[read].reads += 1;
            steps[read].last_read = id;
        });
        if let Step::Jump { when, to, .. } = node.step {
            steps[to].jumps += 1;
            if when.is_some() {
                forks.push(id);
            }
        } else if let Step::Label = node.step {
            labels.push(id);
        }
    }
    for fork in forks {
        if let Some(diamond) = Diamond::at(nodes, fork, |label| steps[label].jumps) {
            let join = diamond.join();
            diamond.control.iter().for_each(|&id| steps[id].control = Control::Dropped);
            diamond.reads().for_each(|read| steps[read].last_read = steps[read].last_read.max(join));
            steps[join].control = Control::Join(fork);
        } else if is_guard(program, &steps, fork) {
            steps[fork].control = Control::Dropped;
            steps[fork.next()].control = Control::Guarded;
            steps[fork.next().next()].control = Control::Dropped;
        }
    }
    labels.retain(|label| steps[*label].control == Control::Kept);
    for (gate, &label) in labels.iter().enumerate() {
        steps[label].control = Control::Gate(gate.into());
    }
    (steps, labels.len())
}

/// Whether the jump `fork` skips only a step by which trials leave, as in `if … { result … }` or `if … { break }`.
fn is_guard(program: &Program<'_>, steps: &Slice<StepId, StepInfo>, fork: StepId) -> bool {
    let Step::Jump { to, ref carry, .. } = program.nodes[fork].step else { return false };
    let leaves =
        matches!(program.nodes[fork.next()].step, Step::Finish { .. } | Step::Jump { when: None, .. });
    leaves && to == fork.next().next() && steps[to].jumps == 1 && carry.is_empty()
}

/// The state of one pass over a program.
struct Lowering<'a> {
    program: &'a Program<'a>,
    steps: List<StepId, StepInfo>,
    tape: Tape,
    /// The free registers of each [`Width`].
    free: [SmallVec<[Register; 4]>; 5],
    /// Registers to free when the current step ends.
    scratch: SmallVec<[Register; 8]>,
    /// Masks of the lanes in which the current step's vector form may be wrong.
    fallbacks: SmallVec<[Register; 4]>,
    /// Comparisons ahead that have taken the place of their rolls.
    fused: SmallVec<[(StepId, Fused); 2]>,
    /// For each yield, the [run](Yield::run) that goes on to the next finish.
    runs: Vec<Option<StepId>>,
    register_count: usize,
}

impl Lowering<'_> {
    fn allocate(&mut self, width: Width) -> Register {
        self.free[width as usize].pop().unwrap_or_else(|| {
            let used = if width == Width::Bit { &mut self.tape.masks } else { &mut self.tape.register_words };
            *used += width.words();
            self.register_count += 1;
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

    /// Frees the step's registers.
    fn release(&mut self) {
        while let Some(register) = self.scratch.pop() {
            self.free[register.width as usize].push(register);
        }
    }

    fn register(&self, id: StepId) -> Register {
        self.steps[id].register.expect("a value is made before it is read")
    }

    fn tape_operand(&self, operand: Operand) -> TapeOperand {
        match operand {
            Operand::Known(value) => TapeOperand::Constant(value),
            Operand::Rolled(id) => TapeOperand::Register(self.register(id)),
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

    fn at_width(&mut self, source: TapeOperand, width: Width) -> TapeOperand {
        match source {
            TapeOperand::Register(register) => TapeOperand::Register(self.converted(register, width)),
            constant => constant,
        }
    }

    /// The move of `value` into `target`. The move itself can widen, so only a wider source is converted first.
    fn phi_move(&mut self, value: Operand, target: Register) -> PhiMove {
        match self.tape_operand(value) {
            TapeOperand::Register(source) if source.width < target.width => {
                (target, TapeOperand::Register(source))
            }
            source => (target, self.at_width(source, target.width)),
        }
    }

    /// The moves of a finish's yields, each marked with its [run](Yield::run).
    fn yield_moves(&mut self, finish: StepId, yields: &[Operand]) -> Vec<Yield> {
        if yields.is_empty() {
            return Vec::new();
        }
        let mut later = self.program.nodes[finish.next()..].iter();
        let next = later.find_map(|node| match &node.step {
            Step::Finish { yields, .. } => Some(yields),
            _ => None,
        });
        let yielded = |(index, &value): (usize, &Operand)| {
            let (target, source) = self.phi_move(value, self.tape.yields[index]);
            let goes_on = next.is_some_and(|next| next[index] == value);
            let run = self.runs[index].or(goes_on.then_some(finish));
            self.runs[index] = run.filter(|_| goes_on);
            Yield { target, source, run }
        };
        yields.iter().enumerate().map(yielded).collect()
    }

    /// Emits the instructions for step `id`, and frees the registers that are then dead.
    fn step(&mut self, id: StepId) {
        let node = &self.program.nodes[id];
        match &node.step {
            Step::Load(_) | Step::Removed | Step::Merged => return,
            Step::Jump { .. } | Step::Label if self.steps[id].control == Control::Dropped => return,
            Step::Roll(..) if self.is_fused_into_reader(id) => return,
            Step::Unary(..) | Step::Binary(..) | Step::Roll(..) | Step::Lookup(_) => {
                let target = self.value(id);
                if self.steps[id].reads > 0 {
                    if let Some(position) = self.scratch.iter().rposition(|&register| register == target) {
                        self.scratch.remove(position);
                    }
                    self.steps[id].register = Some(target);
                }
            }
            Step::Jump { when, to, carry } => {
                let moves = carry.iter().map(|&(merged, value)| {
                    if self.steps[merged].register.is_none() {
                        self.steps[merged].register =
                            Some(self.allocate(Width::of(self.program.nodes[merged].range)));
                    }
                    self.phi_move(value, self.register(merged))
                });
                let moves = moves.collect();
                let when = when.map(|(condition, truth)| (self.register(condition), truth));
                let Control::Gate(gate) = self.steps[*to].control else {
                    unreachable!("a jump that is kept leads to a gate")
                };
                let when = when.or_else(|| self.guard_of(id));
                self.tape.instructions.push(Instruction::Jump { when, gate, moves });
            }
            Step::Pool(..) | Step::OfPool(..) => unreachable!("only the solver keeps pools whole"),
            Step::Label => match self.steps[id].control {
                Control::Join(fork) => self.selects(fork),
                _ => self.tape.gates.push(self.tape.instructions.len()),
            },
            Step::Finish { ending, yields } => {
                let moves = self.yield_moves(id, yields);
                let when = self.guard_of(id);
                let ending = self.program.ending_position(*ending);
                self.tape.instructions.push(Instruction::Finish { when, ending, moves });
            }
            Step::Fail(fault) => self.tape.instructions.push(Instruction::Fail { fault: *fault, id }),
        }
        self.retire_operands(id);
        self.release();
    }

    /// The condition under which trials leave by step `id`, if it is [guarded](Control::Guarded).
    fn guard_of(&mut self, id: StepId) -> Option<(Register, bool)> {
        let fork = id.previous().filter(|_| self.steps[id].control == Control::Guarded)?;
        let Step::Jump { when: Some((condition, truth)), .. } = self.program.nodes[fork].step else {
            return None;
        };
        let condition = self.register(condition);
        self.retire_operands(fork);
        Some((condition, !truth))
    }

    /// Emits a select for each phi node of the diamond that begins at `fork`.
    fn selects(&mut self, fork: StepId) {
        let nodes = &self.program.nodes;
        let diamond = Diamond::at(nodes, fork, |label| self.steps[label].jumps).expect("the survey found it");
        let condition = self.register(diamond.condition);
        for (&(merged, if_true), &(_, if_false)) in diamond.if_true.iter().zip(diamond.if_false) {
            let width = Width::of(nodes[merged].range);
            let [if_true, if_false] =
                [if_true, if_false].map(|value| self.at_width(self.tape_operand(value), width));
            let target = self.allocate(width);
            self.steps[merged].register = Some(target);
            self.tape.instructions.push(Instruction::Select { target, condition, if_true, if_false });
        }
        diamond.reads().for_each(|read| self.retire(read, diamond.join()));
    }

    /// Marks for release the registers that step `id` is the last to read.
    fn retire_operands(&mut self, id: StepId) {
        self.program.nodes[id].step.reads(|read| self.retire(read, id));
    }

    #[inline(always)]
    fn retire(&mut self, read: StepId, reader: StepId) {
        let step = &mut self.steps[read];
        if step.last_read == reader
            && let Some(register) = step.register.take()
        {
            self.scratch.push(register);
        }
    }
}
