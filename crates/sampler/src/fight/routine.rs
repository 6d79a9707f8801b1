//! One of a fight's programs, ready to run on a batch.

use fearless_simd::Level;
use hitcurve_base::error::Result;
use hitcurve_program::fight::Load;
use hitcurve_program::{Program, tabulate_steps};

use super::columns;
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
}

/// Runs routines, and holds what the last one gave.
pub(super) struct Runner {
    pub machine: Box<Machine>,
    level: Level,
    /// How many lanes have come to each ending, in all runs.
    pub endings: Vec<u64>,
    /// The lanes that came to each ending in the last run. Empty unless asked for.
    pub masks: Vec<Mask>,
}

impl<'a> Routine<'a> {
    /// Compiles a program that will be run for about `runs` lanes in all.
    pub fn new(program: &'a Program<'a>, runs: u64) -> Result<Self> {
        let tabulated = tabulate_steps(program, runs);
        let tape = lower(tabulated.as_ref().unwrap_or(program))?;
        Ok(Self { program, tabulated, tape, work: program.most_work() })
    }

    pub fn loads(&self) -> impl Iterator<Item = Load> {
        self.tape.loads.iter().map(|&(load, _)| load)
    }

    /// Where a formula leaves its value.
    pub fn result(&self) -> Register {
        self.tape.yields[0]
    }
}

impl Runner {
    pub fn new(level: Level) -> Self {
        Self { machine: Box::new(Machine::new()), level, endings: Vec::new(), masks: Vec::new() }
    }

    /// Fills the routine's loads from `source_of`, and runs it in `lanes`.
    pub fn run<'s>(
        &mut self,
        routine: &Routine<'_>,
        lanes: &Mask,
        source_of: impl Fn(Load) -> LaneSource<'s>,
    ) -> Result<()> {
        let Routine { program, tape, .. } = routine;
        self.machine.registers.reserve(tape.register_words, tape.masks);
        for &(load, target) in &tape.loads {
            columns::copy(self.level, &mut self.machine.registers, target, source_of(load));
        }
        self.endings.resize(program.endings.len(), 0);
        self.masks.fill(Mask::NONE);
        let run = self.machine.run_batch(self.level, tape, lanes, &mut self.endings, &mut self.masks);
        run.map_err(|(id, fault)| routine.tabulated.as_ref().unwrap_or(program).fault(id, fault))
    }

    pub fn registers(&self) -> &Registers {
        &self.machine.registers
    }

    pub fn source(&self, register: Register) -> LaneSource<'_> {
        LaneSource::Lanes(self.registers(), register)
    }
}
