//! Fights that begin together, in batches that grow fewer by stream compaction as fights end.

use fearless_simd::Level;
use hitcurve_data::value::Value;
use hitcurve_program::fight::PerTeam;

use super::columns;
use super::columns::LaneSource;
use super::layout::ColumnLayout;
use crate::batch::BATCH;
use crate::lanes::Registers;
use crate::mask::Mask;

/// The columns of all live batches should stay in the second-level cache.
const MOST_WORDS: usize = 1 << 15;
/// Below this share of lanes in use, moving fights together costs less than playing on around the gaps.
const SPARSE: f64 = 0.4;

/// Up to [`BATCH`] fights, one in each lane.
pub(super) struct Batch {
    pub columns: Registers,
    /// The lanes whose fights go on.
    pub live: Mask,
    /// The lanes in which each side has been beaten, and which are yet to be recorded. A party's turn leaves them be.
    pub beaten: PerTeam<Mask>,
    /// So many at the head of each side's line-up are known to be down in every live lane.
    pub fallen_ahead: PerTeam<usize>,
    /// The time in the wave that the column of the clock was last worked out for, if that was one for all lanes.
    pub clock_set_for: Option<Value>,
}

/// The batches in which some fight goes on.
#[derive(Default)]
pub(super) struct LiveBatches {
    pub batches: Vec<Batch>,
    /// The memory of batches that have ended.
    spare: Vec<Registers>,
}

impl LiveBatches {
    /// How many fights to begin together.
    pub fn most_fights(layout: &ColumnLayout) -> u64 {
        ((MOST_WORDS / layout.words.max(1)).max(4) * BATCH) as u64
    }

    /// Adds batches for so many new fights.
    pub fn begin(&mut self, level: Level, layout: &ColumnLayout, fights: u64) {
        for begun in (0..fights).step_by(BATCH) {
            let mut columns = self.spare.pop().unwrap_or_default();
            layout.reserve(&mut columns);
            for &(column, first) in &layout.columns {
                columns::copy(level, &mut columns, column, LaneSource::Constant(first));
            }
            let live = Mask::first((fights - begun).min(BATCH as u64) as usize);
            self.batches.push(Batch::of(columns, live));
        }
    }

    /// Takes the fights in `lanes` out of a batch that is not among these.
    pub fn take_in(&mut self, level: Level, layout: &ColumnLayout, other: &mut Batch, lanes: Mask) {
        let staying = std::mem::replace(&mut other.live, lanes) ^ lanes;
        while other.live.has_any() {
            match self.batches.last_mut().filter(|last| last.live != Mask::ALL) {
                Some(last) => last.take_from(level, layout, other),
                None => {
                    let mut columns = Registers::default();
                    layout.reserve(&mut columns);
                    self.batches.push(Batch::of(columns, Mask::NONE));
                }
            }
        }
        other.live = staying;
    }

    /// Drops the batches that have ended. If the `live` fights are sparse, those of the last batches fill the gaps
    /// in the first.
    pub fn compact(&mut self, level: Level, layout: &ColumnLayout, live: u64) {
        if (live as f64) < SPARSE * (self.batches.len() * BATCH) as f64 {
            let needed = (live as usize).div_ceil(BATCH);
            let (kept, dissolved) = self.batches.split_at_mut(needed);
            let mut kept = kept.iter_mut().peekable();
            for batch in dissolved {
                while batch.live.has_any() {
                    let other = kept.peek_mut().expect("the kept batches have room for all");
                    other.take_from(level, layout, batch);
                    kept.next_if(|other| other.live == Mask::ALL);
                }
            }
        }
        let ended = self.batches.extract_if(.., |batch| !batch.live.has_any());
        self.spare.extend(ended.map(|batch| batch.columns));
    }
}

impl Batch {
    pub fn of(columns: Registers, live: Mask) -> Self {
        Self {
            columns,
            live,
            beaten: PerTeam([Mask::NONE; 2]),
            fallen_ahead: PerTeam::default(),
            clock_set_for: None,
        }
    }

    /// Takes as many of the other's fights as there is room for.
    fn take_from(&mut self, level: Level, layout: &ColumnLayout, other: &mut Self) {
        let mut gaps = [0; BATCH];
        let mut fights = [0; BATCH];
        let gaps = columns::list(level, &!self.live, &mut gaps);
        let fights = columns::list(level, &other.live, &mut fights);
        for &(column, _) in &layout.columns {
            columns::move_lanes(&mut self.columns, &other.columns, column, gaps, fights);
        }
        (self.fallen_ahead, self.clock_set_for) = Default::default();
        let moved = gaps.len().min(fights.len());
        self.live = !from_lane_on(&!self.live, gaps.get(moved));
        other.live = from_lane_on(&other.live, fights.get(moved));
    }
}

/// The part of `lanes` that [`columns::list`] gives from `first` on.
fn from_lane_on(lanes: &Mask, first: Option<&u16>) -> Mask {
    first.map_or(Mask::NONE, |&first| *lanes & Mask::visited_from(first.into()))
}
