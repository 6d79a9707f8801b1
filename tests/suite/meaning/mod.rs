//! Input with one sensible meaning gets it. Input with two stops the run, and the line that the error offers is right.

mod defaults;
mod fight_values;
mod hit_points;
