//! All of a state but its slots: whose turn it is, and when the others' come.
//!
//! Times count from the turn that is being taken, so a fight with no limit comes back to the same moments.

use std::collections::BTreeSet;

use hitcurve_program::fight::{Fight, FighterId, Team};

/// Times are taken for one if they would tie so late in a fight. Delays such as 1/17 drift until they come round.
const LONGEST_PERIOD: f64 = 30.0;

/// A time that is never negative, as its bits.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Time(u64);

/// One fighter's place in the timetable.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Clock {
    pub fighter: FighterId,
    /// The time until its next turn; `None` if it has no more.
    pub wait: Option<Time>,
    /// The turns that it has begun; 0 unless the scenario caps them.
    pub strikes: u64,
}

/// What happens next.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Stage {
    /// A wave begins.
    Start,
    /// A turn begins, with an opening or a roll for its `repeat`.
    Opening,
    /// The first of so many moves is made.
    Move(i64),
    /// The side that does not play best fires its volley, and the copies are merged.
    Merge,
    /// Nothing, with each side beaten or not.
    Ended([bool; 2]),
}

/// A volley that is under way. The state is then the copy of the side that plays best.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Volley {
    /// The numbers of the state that it began in.
    pub before: [usize; 2],
    /// All who were due.
    pub shooters: Vec<FighterId>,
    /// What each side's delay reads of its attack.
    pub watched: [Option<u32>; 2],
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Moment {
    pub wave: usize,
    pub stage: Stage,
    /// The side that won the toss, while a later wave needs it.
    pub first: Team,
    /// In the order that settles a tie.
    pub clocks: Vec<Clock>,
    /// The time in the wave; 0 unless there is a limit, or the rules read the clock.
    pub time: Time,
    /// The time at which the wave began; 0 unless the rules read the clock.
    pub wave_start: Time,
    /// The fighter whose turn it is, and then those of its side who follow it in a volley.
    pub due: Vec<FighterId>,
    pub volley: Option<Box<Volley>>,
}

/// The times that have been met.
#[derive(Default)]
pub(super) struct Times {
    known: BTreeSet<Time>,
    /// Whether one has been taken for another, so that a sum of them may be a little off a fight's own clock.
    pub have_drifted: bool,
}

impl Time {
    pub fn of(time: f64) -> Self {
        Self((time.max(0.0) + 0.0).to_bits())
    }

    pub fn get(self) -> f64 {
        f64::from_bits(self.0)
    }
}

impl Moment {
    /// A moment of a `wave` in which nobody is due.
    pub fn at(wave: usize, stage: Stage) -> Self {
        let (clocks, time, wave_start, due, volley) = Default::default();
        Self { wave, stage, first: Team::Attacker, clocks, time, wave_start, due, volley }
    }

    pub fn clock_of(&mut self, fighter: FighterId) -> &mut Clock {
        self.clocks.iter_mut().find(|clock| clock.fighter == fighter).expect("each of a wave has a clock")
    }
}

impl Times {
    /// The known time that differs from this one only by rounding, or else itself.
    pub fn settled(&mut self, fight: &Fight<'_>, time: f64) -> Time {
        let new = Time::of(time);
        let neighbours = [self.known.range(..=new).next_back(), self.known.range(new..).next()];
        let known = neighbours.into_iter().flatten().find(|known| is_tie(fight, known.get(), time)).copied();
        self.have_drifted |= known.is_some_and(|known| known != new);
        known.unwrap_or_else(|| {
            self.known.insert(new);
            new
        })
    }
}

pub(super) fn is_tie(fight: &Fight<'_>, a: f64, b: f64) -> bool {
    fight.ties(LONGEST_PERIOD + a, LONGEST_PERIOD + b)
}
