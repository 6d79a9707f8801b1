//! Rewrites a program so that work on a few possible values is done once, before any trial, into lookup tables.
//! Values are dictionary-encoded: a small int, with a table of what it stands for.
//!
//! In `damage = (d6 + 3) * 0.85` the die is a *code* for the damage, and a table of six floats gives its meaning.
//! The trials roll and count the die alone, and the table is applied to the counts. Two codes make one by
//! `a + b × (number of a's)`, and paths that meet put their tables end to end. Where a trial needs the value
//! itself, it is looked up if that is cheaper than working it out.
//!
//! Every step is copied with its code beside it, and `simplify` then removes whichever nothing reads.

mod code;
mod cost;
mod gather;

use std::sync::Arc;

use hitcurve_base::error::Error;
use hitcurve_base::index::List;
use hitcurve_base::source::Place;
use hitcurve_data::value::Value;
use hitcurve_rules::ops::{Binary, Fault};
use hitcurve_rules::range::{Forecast, Range};
use rustc_hash::FxHashMap;

use super::{Lookup, Node, Operand, Program, Step, StepId, simplify};
use code::{IndexedResults, TableIndex};
use cost::Cost;
use gather::Gathering;

/// Tables that hold more than this in all would take longer to fill than most samples take.
const MOST_ENTRIES: u64 = 1 << 16;

/// A program after tabulation, with the tables that decode its yields.
pub struct Tabulated<'r> {
    pub program: Program<'r>,
    /// The decoding table of each yield that has become a code: what 0, 1, 2, … stand for.
    pub meanings: Vec<Option<Arc<[Value]>>>,
}

/// Tabulates a program that will run for `trials` trials. `None` if so many would gain nothing.
pub fn tabulate<'r>(program: &Program<'r>, trials: u64) -> Option<Tabulated<'r>> {
    rewrite(program, trials, program.yields.iter().map(|_| Gathering::default()).collect())
}

/// As [`tabulate()`], for yields that are used and not only counted, so that none may become a code.
pub fn tabulate_steps<'r>(program: &Program<'r>, trials: u64) -> Option<Program<'r>> {
    rewrite(program, trials, Vec::new()).map(|tabulated| tabulated.program)
}

fn rewrite<'r>(program: &Program<'r>, trials: u64, yielding: Vec<Gathering>) -> Option<Tabulated<'r>> {
    // Copying a step takes as long as filling some entries, and most of a long loop's steps are never run.
    let affordable = trials / cost::trials_to_repay_an_entry(program);
    let entries = affordable.min(MOST_ENTRIES) as usize;
    if affordable < 32.max(program.nodes.len().saturating_sub(64) as u64 * 16) {
        return None;
    }
    let mut tabulator = Tabulator {
        old: program,
        nodes: List::new(),
        rewritten_steps: List::new(),
        place: &program.rules.place,
        entries_left: entries,
        merging: FxHashMap::default(),
        yielding,
        jumps: Vec::new(),
        code_carries: Vec::new(),
        has_gained: false,
    };
    for id in program.nodes.keys() {
        let rewritten = tabulator.step(id);
        tabulator.rewritten_steps.push(rewritten);
    }
    tabulator.finish()
}

/// What has become of a step.
#[derive(Clone)]
struct RewrittenStep {
    /// The step of the new program that gives its value.
    plain: StepId,
    /// The step's copy, which for a label or a phi node is what jumps name.
    copy: StepId,
    /// The cost of computing `plain`, starting from the steps that serve as codes.
    cost: Cost,
    code: Option<TableIndex>,
}

/// Copies the `old` program into `nodes`, with a code beside each value that has one.
struct Tabulator<'p, 'r> {
    old: &'p Program<'r>,
    nodes: List<StepId, Node<'r>>,
    /// By the old step's position.
    rewritten_steps: List<StepId, RewrittenStep>,
    place: &'r Place,
    /// The budget of table entries that may still be filled.
    entries_left: usize,
    merging: FxHashMap<StepId, Gathering>,
    /// The paths gathered so far for each yield.
    yielding: Vec<Gathering>,
    /// The copied jumps, which name old steps ahead until those are copied too.
    jumps: Vec<StepId>,
    /// A jump, a merged code, and what the jump gives it.
    code_carries: Vec<(StepId, StepId, Operand)>,
    /// Whether any step or yield has become a lookup.
    has_gained: bool,
}

impl RewrittenStep {
    fn of(copy: StepId) -> Self {
        Self { plain: copy, copy, cost: 0, code: None }
    }
}

impl<'r> Tabulator<'_, 'r> {
    fn push(&mut self, step: Step, range: Range) -> StepId {
        self.nodes.push_and_get_key(Node { step, range, may_fail: false, blur: 0.0, place: self.place })
    }

    fn control(&mut self, step: Step) -> StepId {
        self.push(step, Range::EITHER)
    }

    fn copy(&mut self, id: StepId, step: Step) -> StepId {
        self.nodes.push_and_get_key(Node { step, ..self.old.nodes[id] })
    }

    fn plain(&self, operand: Operand) -> Operand {
        operand.id().map_or(operand, |id| Operand::Rolled(self.rewritten_steps[id].plain))
    }

    fn cost_of(&self, operand: Operand) -> Cost {
        operand.id().map_or(0, |id| self.rewritten_steps[id].cost)
    }

    fn step(&mut self, id: StepId) -> RewrittenStep {
        let node = &self.old.nodes[id];
        self.place = node.place;
        let step = match node.step {
            Step::Unary(op, operand) => {
                let results = self.results(id, [Operand::Rolled(operand); 2], |value, _| op.apply(value));
                return self.operator(id, Step::Unary(op, self.rewritten_steps[operand].plain), results);
            }
            Step::Binary(op, a, b) => {
                let results = self.results(id, [a, b], |a, b| op.apply(a, b));
                return self.operator(id, Step::Binary(op, self.plain(a), self.plain(b)), results);
            }
            Step::Merged => return self.merged(id),
            Step::Jump { when, to, ref carry } => return self.jump(id, when, to, carry),
            Step::Finish { ending, ref yields } => {
                if !self.follows_test(id) {
                    self.gather_yields(yields);
                }
                let finish = self.copy(
                    id,
                    Step::Finish { ending, yields: yields.iter().map(|&one| self.plain(one)).collect() },
                );
                self.yielding.iter_mut().for_each(|gathering| gathering.arrives_by(finish));
                return RewrittenStep::of(finish);
            }
            Step::Roll(roll, ref arguments) => {
                Step::Roll(roll, arguments.iter().map(|&one| self.plain(one)).collect())
            }
            Step::Lookup(ref lookup) => {
                Step::Lookup(Lookup { code: self.rewritten_steps[lookup.code].plain, ..lookup.clone() })
            }
            Step::Load(load) => Step::Load(load),
            Step::Pool(..) | Step::OfPool(..) => unreachable!("only the solver keeps pools whole"),
            Step::Label => Step::Label,
            Step::Fail(fault) => Step::Fail(fault),
            Step::Removed => Step::Removed,
        };
        RewrittenStep::of(self.copy(id, step))
    }

    fn operator(&mut self, id: StepId, step: Step, results: Option<IndexedResults>) -> RewrittenStep {
        let node = &self.old.nodes[id];
        let Some(IndexedResults { code, faults }) = results else {
            return RewrittenStep::of(self.copy(id, step));
        };
        let mut cost = cost::of_step(node);
        node.step.reads(|operand| cost += self.rewritten_steps[operand].cost);
        if node.may_fail {
            self.fail_on(&code, &faults);
            return self.looked_up(code);
        }
        let copy = self.copy(id, step);
        self.cheaper(RewrittenStep { cost, code: Some(code), ..RewrittenStep::of(copy) })
    }

    /// `rewritten`, or if it costs less, the same with its value taken from its code.
    fn cheaper(&mut self, rewritten: RewrittenStep) -> RewrittenStep {
        match rewritten.code {
            Some(code) if code.cost + code.cost_of_reading() < rewritten.cost => {
                RewrittenStep { copy: rewritten.copy, ..self.looked_up(code) }
            }
            // Nothing is worked out from a truth.
            Some(ref code) if matches!(code.values[0], Value::Bool(_)) => RewrittenStep::of(rewritten.copy),
            _ => rewritten,
        }
    }

    fn looked_up(&mut self, code: TableIndex) -> RewrittenStep {
        self.has_gained = true;
        let plain = self.read(&code);
        if let Value::Bool(_) = code.values[0] {
            return RewrittenStep::of(plain);
        }
        RewrittenStep {
            cost: code.cost + code.cost_of_reading(),
            code: Some(code),
            ..RewrittenStep::of(plain)
        }
    }

    /// Fails the trials whose code has a fault.
    fn fail_on(&mut self, code: &TableIndex, faults: &[Option<Fault>]) {
        let mut handled = Vec::new();
        for &fault in faults.iter().flatten() {
            if handled.contains(&fault) {
                continue;
            }
            handled.push(fault);
            let values = faults.iter().map(|&own| Value::Bool(own == Some(fault))).collect();
            let fails = self.read(&TableIndex { values, ..code.clone() });
            let label = self.nodes.next_key().next().next();
            self.control(Step::Jump { when: Some((fails, false)), to: label, carry: Vec::new() });
            self.control(Step::Fail(fault));
            self.control(Step::Label);
        }
    }

    /// Whether the step comes straight after a jump that some trials do not take. The sampler makes one
    /// instruction of such a jump and a finish, so nothing is put between them.
    fn follows_test(&self, id: StepId) -> bool {
        id.previous()
            .is_some_and(|before| matches!(self.old.nodes[before].step, Step::Jump { when: Some(_), .. }))
    }

    fn jump(
        &mut self,
        id: StepId,
        when: Option<(StepId, bool)>,
        to: StepId,
        carry: &[(StepId, Operand)],
    ) -> RewrittenStep {
        if let (Some(_), Some(Node { step: Step::Finish { yields, .. }, .. })) =
            (when, self.old.nodes.get(id.next()))
        {
            self.gather_yields(yields);
        }
        for &(merged, value) in carry {
            let mut gathering = self.merging.remove(&merged).unwrap_or_default();
            self.gather(&mut gathering, value);
            self.merging.insert(merged, gathering);
        }
        let when = when.map(|(condition, truth)| (self.rewritten_steps[condition].plain, truth));
        let plain_carry = carry.iter().map(|&(merged, value)| (merged, self.plain(value))).collect();
        let jump = self.copy(id, Step::Jump { when, to, carry: plain_carry });
        for (merged, _) in carry {
            self.merging.entry(*merged).or_default().arrives_by(jump);
        }
        self.jumps.push(jump);
        RewrittenStep::of(jump)
    }

    fn gather_yields(&mut self, yields: &[Operand]) {
        let mut yielding = std::mem::take(&mut self.yielding);
        for (gathering, &value) in yielding.iter_mut().zip(yields) {
            self.gather(gathering, value);
        }
        self.yielding = yielding;
    }

    fn merged(&mut self, id: StepId) -> RewrittenStep {
        let range = self.old.nodes[id].range;
        let copy = self.copy(id, Step::Merged);
        let Some(gathered) = self.merging.remove(&id).and_then(|gathering| gathering.finish(range)) else {
            return RewrittenStep::of(copy);
        };
        let step = self.push(Step::Merged, gathered.range());
        self.code_carries.extend(gathered.codes.iter().map(|&(jump, code)| (jump, step, code)));
        let code = TableIndex { step, low: 0, values: gathered.values, cost: gathered.coded_cost };
        self.cheaper(RewrittenStep { cost: gathered.plain_cost, code: Some(code), ..RewrittenStep::of(copy) })
    }

    fn finish(mut self) -> Option<Tabulated<'r>> {
        let mut yields = self.old.yields.clone();
        let mut meanings = vec![None; yields.len()];
        for (position, gathering) in self.yielding.into_iter().enumerate() {
            let Some(gathered) = gathering.finish(yields[position]) else { continue };
            let coded = gathered.coded_cost + cost::of_counting(gathered.range());
            if coded >= gathered.plain_cost + cost::of_counting(yields[position]) {
                continue;
            }
            for &(finish, code) in &gathered.codes {
                if let Step::Finish { yields, .. } = &mut self.nodes[finish].step {
                    yields[position] = code;
                }
            }
            yields[position] = gathered.range();
            meanings[position] = Some(gathered.values);
            self.has_gained = true;
        }
        if !self.has_gained {
            return None;
        }
        for jump in self.jumps {
            if let Step::Jump { to, carry, .. } = &mut self.nodes[jump].step {
                *to = self.rewritten_steps[*to].copy;
                carry.iter_mut().for_each(|(merged, _)| *merged = self.rewritten_steps[*merged].copy);
            }
        }
        for (jump, merged, code) in self.code_carries {
            if let Step::Jump { carry, .. } = &mut self.nodes[jump].step {
                carry.push((merged, code));
            }
        }
        simplify::fold_offsets(&mut self.nodes);
        simplify::simplify(&mut self.nodes);
        let Program { rules, derived, warns_reached, endings, explanations, .. } = self.old;
        let moved = |(step, error): &(StepId, Error)| (self.rewritten_steps[*step].copy, error.clone());
        let program = Program {
            rules,
            nodes: self.nodes,
            derived: derived.clone(),
            warns_reached: warns_reached.clone(),
            oversized_chance: self.old.oversized_chance,
            endings: endings.clone(),
            yields,
            items: List::new(),
            pooled: None,
            explanations: explanations.iter().map(moved).collect(),
        };
        Some(Tabulated { program, meanings })
    }

    /// An int step that cannot overflow, since codes are small.
    fn arithmetic(&mut self, op: Binary, a: StepId, b: Operand) -> StepId {
        let range = Forecast::binary(op, self.nodes[a].range, b.range(&self.nodes)).range;
        self.push(Step::Binary(op, Operand::Rolled(a), b), range)
    }
}
