//! If-conversion: an `if` whose arms are short and cannot fail needs no jumps. Both arms run, and a select takes the
//! place of each phi node.

use hitcurve_base::index::Slice;
use hitcurve_program::{Node, Operand, Step, StepId};
use hitcurve_rules::ops::{Binary, comparisons};

/// Jumps would skip an arm that no trial takes, so longer ones keep theirs.
const MOST_STEPS_IN_ARM: usize = 3;

/// Two arms that part at one jump, and meet at one label.
pub(super) struct Diamond<'p> {
    pub condition: StepId,
    /// The jumps and labels, in order.
    pub control: [StepId; 5],
    /// What the phi nodes are given where the condition is true.
    pub if_true: &'p [(StepId, Operand)],
    pub if_false: &'p [(StepId, Operand)],
}

impl<'p> Diamond<'p> {
    /// The diamond that step `fork` begins, if it begins one. `jumps_to` counts the jumps that lead to a label.
    #[inline]
    pub fn at(
        nodes: &'p Slice<StepId, Node<'_>>,
        fork: StepId,
        jumps_to: impl Fn(StepId) -> u32,
    ) -> Option<Self> {
        let Step::Jump { when: Some((condition, truth)), to: second, .. } = nodes[fork].step else {
            return None;
        };
        let (first_end, join, stayed) = arm(nodes, fork.next())?;
        if first_end.next() != second || jumps_to(second) != 1 {
            return None;
        }
        let (second_end, its_join, jumped) = arm(nodes, second.next())?;
        let [if_true, if_false] = if truth { [jumped, stayed] } else { [stayed, jumped] };
        let control = [fork, first_end, second, second_end, join];
        (join == its_join && second_end.next() == join && jumps_to(join) == 2).then_some(Self {
            condition,
            control,
            if_true,
            if_false,
        })
    }

    pub fn join(&self) -> StepId {
        self.control[4]
    }

    /// The values that the selects read.
    pub fn reads(&self) -> impl Iterator<Item = StepId> {
        let carried = self.if_true.iter().chain(self.if_false);
        carried.filter_map(|(_, value)| value.id()).chain([self.condition])
    }
}

/// An arm's last jump, the label that it leads to, and what it carries.
type ArmEnd<'p> = (StepId, StepId, &'p [(StepId, Operand)]);

/// The end of the arm that begins at `id`, if all trials may run it.
fn arm<'p>(nodes: &'p Slice<StepId, Node<'_>>, mut id: StepId) -> Option<ArmEnd<'p>> {
    let mut steps = 0;
    loop {
        let node = nodes.get(id)?;
        match node.step {
            Step::Jump { when: None, to, ref carry } => return Some((id, to, carry)),
            Step::Removed => {}
            Step::Binary(
                Binary::Add
                | Binary::Subtract
                | Binary::Multiply
                | Binary::Min
                | Binary::Max
                | comparisons!(),
                ..,
            ) if !node.may_fail && steps < MOST_STEPS_IN_ARM => steps += 1,
            _ => return None,
        }
        id = id.next();
    }
}
