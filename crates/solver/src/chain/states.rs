//! The state distribution at one moment of a fight.

use hitcurve_program::fight::SlotId;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::effort::{ChainResult, STATE_COST, WorkMeter, hold};
use super::hp_vector::{HpSlice, HpVector};

/// A state takes the room of so many chances.
const ROOM_OF_STATE: usize = 16;

/// The [rank](hitcurve_data::value::Value::rank) of each slot's value, then that of each total that is carried.
/// The slot that indexes the vectors is 0 here.
pub(super) type StateKey = SmallVec<[i64; 8]>;

pub(super) type OrderedMap<K, V> = IndexMap<K, V, FxBuildHasher>;

/// The chance of each state, as a vector by hit points for each value of the other slots.
#[derive(Default)]
pub(super) struct StateDistribution {
    pub vectors: OrderedMap<StateKey, HpVector>,
    /// The total over all the states.
    pub chance: f64,
    /// The memory that it takes, in chances.
    pub room: usize,
}

impl StateDistribution {
    /// Adds `slice` times `weight` to a state's vector. Returns how much more room the distribution takes.
    pub fn add(&mut self, state: &[i64], slice: HpSlice<'_>, weight: f64) -> ChainResult<usize> {
        let room = self.room;
        let index = self.vectors.get_index_of(state).unwrap_or_else(|| {
            self.room += ROOM_OF_STATE;
            self.vectors.insert_full(StateKey::from_slice(state), HpVector::default()).0
        });
        let vector = &mut self.vectors[index];
        self.room -= vector.len();
        vector.add(slice, weight)?;
        self.room += vector.len();
        self.chance += slice.chance() * weight;
        Ok(self.room - room)
    }

    /// The same distribution, with its vectors indexed by the slot `to` in place of `from`.
    pub fn transposed(
        self,
        from: Option<SlotId>,
        to: Option<SlotId>,
        meter: &mut WorkMeter,
    ) -> ChainResult<Self> {
        if from == to {
            return Ok(self);
        }
        meter.spend(self.vectors.len() * STATE_COST)?;
        // States that differ only in these two slots form a matrix, and each is transposed by itself.
        let mut matrices: OrderedMap<StateKey, Vec<(i64, HpSlice<'_>)>> = OrderedMap::default();
        for (state, vector) in &self.vectors {
            let mut rest = state.clone();
            let position = to.map_or(0, |slot| std::mem::take(&mut rest[usize::from(slot)]));
            matrices.entry(rest).or_default().push((position, vector.whole()));
        }
        let mut transposed = Self { chance: self.chance, ..Self::default() };
        for (mut state, matrix) in matrices {
            let (low, high) = hull(matrix.iter().map(|(_, slice)| (slice.low, slice.high())));
            let (first, last) = hull(matrix.iter().map(|&(position, _)| (position, position)));
            let area = (high.abs_diff(low) + 1).saturating_mul(last.abs_diff(first) + 1);
            hold(area.saturating_add(transposed.room as u64))?;
            meter.spend(2 * area as usize + (high - low + 1) as usize * STATE_COST)?;
            let mut vectors =
                (low..=high).map(|_| HpVector::blank(first, last)).collect::<ChainResult<Vec<_>>>()?;
            for (position, slice) in matrix {
                for (vector, &chance) in vectors[(slice.low - low) as usize..].iter_mut().zip(slice.chances) {
                    vector.set(position, chance);
                }
            }
            for (hp, vector) in (low..).zip(vectors) {
                if let Some(slot) = from {
                    state[usize::from(slot)] = hp;
                }
                if vector.whole().entries().next().is_some() {
                    transposed.room += ROOM_OF_STATE + vector.len();
                    transposed.vectors.insert(state.clone(), vector);
                }
            }
        }
        Ok(transposed)
    }
}

fn hull(spans: impl Iterator<Item = (i64, i64)>) -> (i64, i64) {
    spans.fold((i64::MAX, i64::MIN), |(low, high), span| (low.min(span.0), high.max(span.1)))
}
