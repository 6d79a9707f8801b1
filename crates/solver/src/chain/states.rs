//! The state distribution at one moment of a fight.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::block::{Block, View};
use super::effort::ChainResult;

/// A state takes the room of so many chances.
const ROOM_OF_STATE: usize = 16;

/// The [rank](hitcurve_data::value::Value::rank) of each slot's value, then that of each total that is carried.
/// In a distribution, hit points that are an axis of the blocks are 0 here.
pub(super) type StateKey = SmallVec<[i64; 8]>;

pub(super) type OrderedMap<K, V> = IndexMap<K, V, FxBuildHasher>;

/// The chance of each state, as a block by hit points for each value of the other slots.
#[derive(Default)]
pub(super) struct StateDistribution {
    pub blocks: OrderedMap<StateKey, Block>,
    /// The total over all the states.
    pub chance: f64,
    /// The memory that it takes, in chances.
    pub room: usize,
}

impl StateDistribution {
    /// Adds `states` times `weight` to a state's block. Returns how much more room the distribution takes.
    pub fn add(&mut self, state: &[i64], states: View<'_>, weight: f64) -> ChainResult<usize> {
        let room = self.room;
        let index = self.blocks.get_index_of(state).unwrap_or_else(|| {
            self.room += ROOM_OF_STATE;
            self.blocks.insert_full(StateKey::from_slice(state), Block::default()).0
        });
        let block = &mut self.blocks[index];
        self.room -= block.len();
        block.add(states, weight)?;
        self.room += block.len();
        Ok(self.room - room)
    }
}
