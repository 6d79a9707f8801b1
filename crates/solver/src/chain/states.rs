//! The state distribution at one moment of a fight.

use hitcurve_program::fight::SlotId;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::effort::{Playing, STATE, WorkMeter, hold};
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
    pub lines: OrderedMap<StateKey, HpVector>,
    /// The total over all the states.
    pub chance: f64,
    /// The memory that it takes, in chances.
    pub room: usize,
}

impl StateDistribution {
    /// Adds `slice` times `weight` to a state's vector. Returns how much more room the distribution takes.
    pub fn add(&mut self, state: &[i64], stretch: HpSlice<'_>, weight: f64) -> Playing<usize> {
        let room = self.room;
        let index = self.lines.get_index_of(state).unwrap_or_else(|| {
            self.room += ROOM_OF_STATE;
            self.lines.insert_full(StateKey::from_slice(state), HpVector::default()).0
        });
        let line = &mut self.lines[index];
        self.room -= line.len();
        line.add(stretch, weight)?;
        self.room += line.len();
        self.chance += stretch.chance() * weight;
        Ok(self.room - room)
    }

    /// The same distribution, with its vectors indexed by the slot `to` in place of `from`.
    pub fn turned(self, from: Option<SlotId>, to: Option<SlotId>, effort: &mut WorkMeter) -> Playing<Self> {
        if from == to {
            return Ok(self);
        }
        effort.spend(self.lines.len() * STATE)?;
        // States that differ only in these two slots form a matrix, and each is transposed by itself.
        let mut sheets: OrderedMap<StateKey, Vec<(i64, HpSlice<'_>)>> = OrderedMap::default();
        for (state, line) in &self.lines {
            let mut rest = state.clone();
            let position = to.map_or(0, |slot| std::mem::take(&mut rest[usize::from(slot)]));
            sheets.entry(rest).or_default().push((position, line.whole()));
        }
        let mut turned = Self { chance: self.chance, ..Self::default() };
        for (mut state, sheet) in sheets {
            let (low, high) = ends(sheet.iter().map(|(_, stretch)| (stretch.low, stretch.high())));
            let (first, last) = ends(sheet.iter().map(|&(position, _)| (position, position)));
            let area = (high.abs_diff(low) + 1).saturating_mul(last.abs_diff(first) + 1);
            hold(area.saturating_add(turned.room as u64))?;
            effort.spend(2 * area as usize + (high - low + 1) as usize * STATE)?;
            let mut lines =
                (low..=high).map(|_| HpVector::blank(first, last)).collect::<Playing<Vec<_>>>()?;
            for (position, stretch) in sheet {
                for (line, &chance) in lines[(stretch.low - low) as usize..].iter_mut().zip(stretch.chances) {
                    line.set(position, chance);
                }
            }
            for (hp, line) in (low..).zip(lines) {
                if let Some(slot) = from {
                    state[usize::from(slot)] = hp;
                }
                if line.whole().entries().next().is_some() {
                    turned.room += ROOM_OF_STATE + line.len();
                    turned.lines.insert(state.clone(), line);
                }
            }
        }
        Ok(turned)
    }
}

fn ends(spans: impl Iterator<Item = (i64, i64)>) -> (i64, i64) {
    spans.fold((i64::MAX, i64::MIN), |(low, high), span| (low.min(span.0), high.max(span.1)))
}
