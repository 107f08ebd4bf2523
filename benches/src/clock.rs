//! Timing by CPU time, which other processes disturb less than they do the wall clock.

use cpu_time::ProcessTime;

/// The CPU seconds that `repeat` calls take.
pub fn time<T>(repeat: u32, mut call: impl FnMut() -> T) -> f64 {
    let start = ProcessTime::now();
    for _ in 0..repeat {
        std::hint::black_box(call());
    }
    start.elapsed().as_secs_f64()
}

/// Doubles the number of calls until a batch lasts `seconds`. Returns it, and the time it took.
///
/// # Errors
/// The first that `batch` returns.
pub fn calibrate(
    seconds: f64,
    mut batch: impl FnMut(u32) -> crate::Result<f64>,
) -> crate::Result<(u32, f64)> {
    let mut repeat = 1;
    loop {
        let taken = batch(repeat)?;
        if taken >= seconds {
            return Ok((repeat, taken));
        }
        repeat *= 2;
    }
}
