//! The graph's strongly connected components, by Pearce's form of Tarjan's algorithm, without recursion.

use super::graph::Graph;

/// The states in an order in which each component follows all that it leads to. Within one, they stand as a depth-first
/// search leaves them, so only an edge that closes a cycle leads to a later state.
pub(super) struct Components {
    order: Vec<u32>,
    /// Where each component begins in `order`, and last where they end.
    starts: Vec<u32>,
    /// Each state's position in `order`.
    pub places: Vec<u32>,
}

/// A state on the search's path.
struct Visit {
    state: u32,
    /// The number that it was given, which it keeps only if it is the root of its component.
    number: u32,
    /// Where its successors begin among those still to be followed.
    first_successor: usize,
    /// Where the states that it has left begin among those with no component yet.
    first_left: usize,
}

/// The number of a state that has its component, and of one that has not been met.
const PLACED: u32 = u32::MAX;
const UNMET: u32 = 0;

impl Components {
    pub fn of(graph: &Graph) -> Self {
        let (mut order, mut starts) = (Vec::with_capacity(graph.len()), vec![0]);
        // For each state, the least number that it is known to reach.
        let mut lowest = vec![UNMET; graph.len()];
        let (mut path, mut successors, mut left, mut found): (Vec<Visit>, Vec<u32>, Vec<u32>, Vec<u32>) =
            Default::default();
        let (mut next, mut number) = (Some(0), 0);
        loop {
            if let Some(state) = next.take() {
                number += 1;
                lowest[state as usize] = number;
                path.push(Visit { state, number, first_successor: successors.len(), first_left: left.len() });
                for choice in graph.choices_of(state).rev() {
                    let after = graph.successors(state, choice, &mut found).iter().rev();
                    successors.extend(after.filter(|&&successor| lowest[successor as usize] != PLACED));
                }
            }
            let Some(&Visit { state, number, first_successor, first_left }) = path.last() else { break };
            while let Some(&successor) = successors[first_successor..].last() {
                if lowest[successor as usize] == UNMET {
                    next = Some(successor);
                    break;
                }
                lowest[state as usize] = lowest[state as usize].min(lowest[successor as usize]);
                successors.pop();
            }
            if next.is_none() {
                path.pop();
                left.push(state);
                if lowest[state as usize] == number {
                    left[first_left..].iter().for_each(|&member| lowest[member as usize] = PLACED);
                    order.extend(left.drain(first_left..));
                    starts.push(order.len() as u32);
                }
            }
        }
        let mut places = lowest;
        order.iter().zip(0..).for_each(|(&state, place)| places[state as usize] = place);
        Self { order, starts, places }
    }

    /// Each component's states, with the place of the first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (u32, &[u32])> {
        self.starts.windows(2).map(|ends| (ends[0], &self.order[ends[0] as usize..ends[1] as usize]))
    }
}
