//! Input with one sensible meaning gets it. Input with two stops the run, and the line that the error offers is right.

mod columns;
mod defaults;
mod fight_values;
mod headings;
mod hit_points;
mod layout;
mod numbers;
