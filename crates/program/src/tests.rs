//! Holds the worked examples in the comments to what the code does.

use std::fmt::Display;

use hitcurve_base::index::List;
use hitcurve_base::source::Place;
use hitcurve_rules::Rules;

use super::{Program, specialise};

/// The example that runs through `program` and `sampler`.
const ATTACK: &str = "outcomes hit, miss\nif d20 + 5 < 15 { result miss }\nresult hit";

fn rules(text: &str) -> Rules {
    Rules::parse(&Place::whole("example", text.to_owned())).unwrap()
}

fn program(rules: &Rules) -> Program<'_> {
    specialise(rules, &[], &List::new(), None).unwrap()
}

/// Asserts that `printed` is a whole block in the comment that heads `file`.
fn assert_shown(file: &str, printed: &impl Display) {
    let lines: String = printed.to_string().lines().map(|line| format!("//! {line}\n")).collect();
    let block = format!("//! ```text\n{lines}//! ```\n");
    assert!(file.replace('\r', "").contains(&block), "the comment should show:\n{block}");
}

#[test]
fn the_attack_is_printed_as_shown() {
    assert_shown(include_str!("lib.rs"), &program(&rules(ATTACK)));
}

#[test]
fn the_branches_are_printed_as_shown() {
    let rules = rules("outcomes done\noutput x: int\nif d6 == 1 or d8 == 1 { x = 5 }\nresult done");
    assert_shown(include_str!("specialise/branch.rs"), &program(&rules));
}
