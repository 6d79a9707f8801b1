//! Tests of the product as its users meet it, nearly all through the binary.

mod bad_input;
mod charts;
mod compare;
mod diff;
mod expect;
mod folders;
mod kill;
mod language;
mod limits;
mod manual;
mod moddamage;
mod mutations;
mod percent;
mod process;
mod published;
mod random_programs;
mod rare;
mod reference;
mod released;
mod reports;
mod reproducible;
mod sandbox;
mod scenarios;
mod tables;
mod watch;
mod workflow;
