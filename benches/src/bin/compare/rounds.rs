//! Timing several sides in turns, so that a machine's changing speed touches all alike.

use kubepatch_benches::{Result, clock};

const BATCH_SECONDS: f64 = 0.05;
const ROUNDS: usize = 7;

/// Runs a task so many times, and gives the CPU seconds.
pub(crate) type Side<'s> = &'s mut dyn FnMut(u32) -> Result<f64>;

/// The seconds that one side took for one run, in each round.
#[derive(Clone)]
pub(crate) struct Timing([f64; ROUNDS]);

impl Timing {
    pub(crate) fn seconds(&self) -> f64 {
        median(self.0)
    }

    /// How many times as long as `other` this side takes.
    pub(crate) fn over(&self, other: &Self) -> f64 {
        median(std::array::from_fn(|round| self.0[round] / other.0[round]))
    }
}

fn median(mut values: [f64; ROUNDS]) -> f64 {
    values.sort_by(f64::total_cmp);
    values[ROUNDS / 2]
}

pub(crate) fn in_turns(sides: &mut [Side<'_>]) -> Result<Vec<Timing>> {
    let repeat = |side| Ok(clock::calibrate(BATCH_SECONDS, side)?.0);
    let repeats = sides.iter_mut().map(repeat).collect::<Result<Vec<_>>>()?;
    let mut timings = vec![Timing([0.0; ROUNDS]); sides.len()];
    for round in 0..ROUNDS {
        for ((timing, side), &repeat) in timings.iter_mut().zip(&mut *sides).zip(&repeats) {
            timing.0[round] = side(repeat)? / f64::from(repeat);
        }
    }
    Ok(timings)
}
