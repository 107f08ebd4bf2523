//! Prints the CPU seconds that `validate` takes for one object, from JSON text.
//!
//! Standard input has an object on each line. `benches/kubeconform.py` runs this.

use kubepatch_benches::{Result, clock};

const BATCH_SECONDS: f64 = 0.3;

fn main() -> Result<()> {
    let objects = std::io::stdin().lines().collect::<std::io::Result<Vec<_>>>()?;
    for object in &objects {
        if let Some(error) = kubepatch::validate(object)?.first() {
            return Err(format!("a workload is refused: {error}").into());
        }
    }
    let pass = || objects.iter().filter(|&object| kubepatch::validate(object).is_ok()).count();
    let (repeat, seconds) =
        clock::calibrate(BATCH_SECONDS, |repeat| Ok(clock::time(repeat, pass)))?;
    println!("{}", seconds / f64::from(repeat) / f64::from(u32::try_from(objects.len())?));
    Ok(())
}
