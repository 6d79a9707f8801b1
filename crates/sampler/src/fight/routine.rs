//! One of a fight's programs, ready to run on a batch.

use fearless_simd::Level;
use hitcurve_base::error::Result;
use hitcurve_program::fight::Load;
use hitcurve_program::{Program, tabulate_steps};

use super::columns::LaneSource;
use crate::lanes::{Register, Registers};
use crate::lower::lower;
use crate::machine::Machine;
use crate::mask::Mask;
use crate::tape::Tape;

/// A program of a fight, with its tape.
pub(super) struct Routine<'a> {
    pub program: &'a Program<'a>,
    /// The program with some work replaced by tables, which runs in place of `program`.
    tabulated: Option<Program<'a>>,
    pub tape: Tape,
    /// The most steps and dice in one run, by which progress is paced.
    pub work: u64,
    /// What [`Load::Outcome`] and [`Load::Action`] read after each of its endings.
    numbers: Vec<[usize; 2]>,
}

/// Runs routines, and holds what the last one gave.
pub(super) struct Runner {
    pub machine: Box<Machine>,
    pub level: Level,
    /// How many lanes came to each ending.
    pub endings: Vec<u64>,
    /// The lanes that came to each ending. Empty unless `keeps_masks`.
    pub masks: Vec<Mask>,
    pub keeps_masks: bool,
}

impl<'a> Routine<'a> {
    /// Compiles a program that will be run for about `runs` lanes in all.
    pub fn new(program: &'a Program<'a>, runs: u64) -> Result<Self> {
        let tabulated = tabulate_steps(program, runs);
        let tape = lower(tabulated.as_ref().unwrap_or(program))?;
        let numbers = program
            .endings
            .iter()
            .map(|&ending| [Load::Outcome, Load::Action].map(|load| program.number_for(load, ending)));
        Ok(Self { program, tabulated, tape, work: program.most_work(), numbers: numbers.collect() })
    }

    pub fn loads(&self) -> impl Iterator<Item = Load> {
        self.tape.loads.iter().map(|&(load, _)| load)
    }

    /// Where a formula leaves its value.
    pub fn result(&self) -> Register {
        self.tape.yields[0]
    }

    /// What `load`, which is the outcome or the action, reads after each of its endings.
    pub fn numbers(&self, load: Load) -> impl Iterator<Item = usize> {
        self.numbers.iter().map(move |numbers| numbers[usize::from(load == Load::Action)])
    }
}

impl Runner {
    pub fn new(level: Level) -> Self {
        Self {
            machine: Box::new(Machine::new()),
            level,
            endings: Vec::new(),
            masks: Vec::new(),
            keeps_masks: false,
        }
    }

    /// Runs the routine in `lanes`, once `fill` has put each of its loads in that load's register.
    pub fn run(
        &mut self,
        routine: &Routine<'_>,
        lanes: &Mask,
        fill: impl Fn(Load, &mut Registers, Register),
    ) -> Result<()> {
        let Routine { program, tape, .. } = routine;
        self.machine.registers.reserve(tape.register_words, tape.masks);
        for &(load, target) in &tape.loads {
            fill(load, &mut self.machine.registers, target);
        }
        self.endings.clear();
        self.endings.resize(program.endings.len(), 0);
        self.masks.clear();
        self.masks.resize(if self.keeps_masks { program.endings.len() } else { 0 }, Mask::NONE);
        let run = self.machine.run_batch(self.level, tape, lanes, &mut self.endings, &mut self.masks);
        run.map_err(|(id, fault)| routine.tabulated.as_ref().unwrap_or(program).fault(id, fault))
    }

    pub fn registers(&self) -> &Registers {
        &self.machine.registers
    }

    pub fn source(&self, register: Register) -> LaneSource<'_> {
        LaneSource::Lanes(self.registers(), register)
    }

    /// The lanes in which `load` reads `number`, after the `routine` that has just run.
    pub fn lanes_with(&self, routine: &Routine<'_>, load: Load, number: usize) -> Mask {
        let with_number = routine.numbers(load).zip(&self.masks).filter(|&(its, _)| its == number);
        with_number.fold(Mask::NONE, |all, (_, lanes)| all | *lanes)
    }
}
