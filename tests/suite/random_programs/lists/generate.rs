//! Makes a program of lists, small enough for its rolls to be listed.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

use super::tree::{List, Number, Program};

pub fn program(seed: u64) -> Program {
    let mut generator = Generator { random: Xoshiro128PlusPlus::seed_from_u64(seed), named: 0 };
    let mut lists = Vec::new();
    for _ in 0..generator.up_to(2) {
        lists.push(generator.list(1));
        generator.named += 1;
    }
    let x = match generator.up_to(2) {
        0 => generator.question(1),
        1 => Number::Operation("-", Box::new([generator.question(1), generator.question(0)])),
        _ => Number::If(Box::new([
            generator.question(0),
            generator.number(1),
            generator.question(1),
            generator.number(1),
        ])),
    };
    Program { lists, x }
}

struct Generator {
    random: Xoshiro128PlusPlus,
    /// How many lists have names so far.
    named: i64,
}

impl Generator {
    fn up_to(&mut self, most: i64) -> i64 {
        self.random.random_range(0..=most)
    }

    fn one_of(&mut self, words: &[&'static str]) -> &'static str {
        words[self.random.random_range(0..words.len())]
    }

    fn list(&mut self, depth: u32) -> List {
        match self.up_to(9) {
            0..=4 if self.named > 0 => List::Named(self.up_to(self.named - 1) as usize),
            0 | 5 => List::Literal((0..2 + self.up_to(1)).map(|_| self.number(0)).collect()),
            1 | 6 => List::Descending(Box::new(self.list(depth))),
            _ => List::Of(Box::new([self.small(2), self.number(depth)])),
        }
    }

    /// A count or a position, most often `usual` or one more.
    fn small(&mut self, usual: i64) -> Number {
        let shifted = |by: i64| Number::Operation("+", Box::new([Number::Die(2), Number::Constant(by)]));
        match self.up_to(19) {
            0 => shifted(-1),
            1 => Number::Constant(self.up_to(4)),
            2 => self.question(0),
            3..=7 => shifted(usual - 1),
            _ => Number::Constant(usual + self.up_to(1)),
        }
    }

    fn number(&mut self, depth: u32) -> Number {
        match self.up_to(if depth == 0 { 9 } else { 14 }) {
            0 | 1 => Number::Constant(self.up_to(4)),
            2..=6 => Number::Die(2 + self.up_to(2)),
            7 => Number::Exploding(2 + self.up_to(1)),
            8 => Number::Rerolled(2 + self.up_to(1)),
            9 => Number::Tick,
            10 | 11 => {
                Number::Operation(self.one_of(&["+", "-"]), Box::new([(); 2].map(|()| self.number(0))))
            }
            12 => Number::If(Box::new([(); 4].map(|()| self.number(0)))),
            _ => self.question(0),
        }
    }

    fn question(&mut self, depth: u32) -> Number {
        let list = self.list(depth);
        match self.up_to(7) {
            0 | 1 => Number::Whole(self.one_of(&["sum", "min", "max", "len"]), Box::new(list)),
            2 | 3 => Number::Kept(self.one_of(&["highest", "lowest"]), Box::new((self.small(1), list))),
            4 | 5 => {
                let op = self.one_of(&["<", "<=", ">", ">=", "==", "!="]);
                Number::Count(op, Box::new((list, self.number(depth))))
            }
            _ => Number::Item(Box::new((list, self.small(1)))),
        }
    }
}
