//! Where the evaluator's rolls come from: every way in turn, or a seeded generator.

use rand::RngExt;
use rand_xoshiro::Xoshiro128PlusPlus;

/// A roll of more faces than this is not worth listing.
const MOST_FACES: u64 = 200;

pub trait Luck {
    /// Both ends are included.
    fn between(&mut self, low: i64, high: i64) -> i64;
    /// `p` lies strictly between 0 and 1.
    fn chance(&mut self, p: f64) -> bool;
    /// A real from 0 up to 1.
    fn fraction(&mut self) -> f64;
    /// Which of so many options a side takes, where it plays best.
    fn choice(&mut self, _side: usize, _options: usize) -> usize {
        unreachable!("only a search through the choices makes one")
    }
}

impl Luck for Xoshiro128PlusPlus {
    fn between(&mut self, low: i64, high: i64) -> i64 {
        self.random_range(low..=high)
    }

    fn chance(&mut self, p: f64) -> bool {
        self.random_bool(p)
    }

    fn fraction(&mut self) -> f64 {
        self.random()
    }
}

/// Counts through the ways that a trial's rolls can fall, the last roll fastest.
pub struct Odometer {
    wheels: Vec<Wheel>,
    rolled: usize,
    /// The chance of the way that the current trial has taken.
    pub weight: f64,
    /// Some roll had too many ways, so the count means nothing.
    pub is_lost: bool,
}

struct Wheel {
    face: i64,
    last: i64,
}

impl Odometer {
    pub fn new() -> Self {
        Self { wheels: Vec::new(), rolled: 0, weight: 1.0, is_lost: false }
    }

    /// Gets ready for the next trial, and returns whether there is one.
    pub fn advance(&mut self) -> bool {
        self.rolled = 0;
        self.weight = 1.0;
        while self.wheels.pop_if(|wheel| wheel.face == wheel.last).is_some() {}
        let Some(wheel) = self.wheels.last_mut() else { return false };
        wheel.face += 1;
        true
    }

    fn face(&mut self, first: i64, last: i64) -> i64 {
        if self.rolled == self.wheels.len() {
            self.wheels.push(Wheel { face: first, last });
        }
        self.rolled += 1;
        self.wheels[self.rolled - 1].face
    }
}

impl Luck for Odometer {
    fn between(&mut self, low: i64, high: i64) -> i64 {
        self.is_lost |= high.abs_diff(low) >= MOST_FACES;
        self.weight /= high.abs_diff(low) as f64 + 1.0;
        self.face(low, high)
    }

    fn chance(&mut self, p: f64) -> bool {
        let happens = self.face(0, 1) == 0;
        self.weight *= if happens { p } else { 1.0 - p };
        happens
    }

    fn fraction(&mut self) -> f64 {
        self.is_lost = true;
        0.5
    }
}
