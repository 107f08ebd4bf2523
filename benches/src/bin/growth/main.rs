//! Peak memory on the five workloads, and how time and memory grow with the input.
//!
//! It fails if a tenfold step takes over 30 times the time or 25 times the memory, where quadratic
//! growth would take 100 times. Arguments select rows by a part of their name. It is a program of
//! its own because its allocator, which counts bytes, must not touch the comparison with Go.

mod operations;
mod shapes;

use std::cell::LazyCell;

use kubepatch_benches::{Result, clock, selected, tasks};
use peak_alloc::PeakAlloc;

use operations::{OPERATIONS, Prepare};
use shapes::{Inputs, SHAPES};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const SIZES: [usize; 3] = [1_000, 10_000, 100_000];
const ROUNDS: usize = 2;
const MAX_TIME_STEP: f64 = 30.0;
const MAX_MEMORY_STEP: f64 = 25.0;

/// The largest growth of a tenfold step, and the shape that had it.
#[derive(Clone, Copy, Default)]
struct Worst(f64, &'static str);

impl Worst {
    fn update(&mut self, values: [f64; 3], shape: &'static str) -> f64 {
        let step = f64::max(values[1] / values[0], values[2] / values[1]);
        if step > self.0 {
            *self = Worst(step, shape);
        }
        step
    }
}

fn main() -> Result<()> {
    println!("\n| Task | Peak memory over input size |\n|---|--:|");
    for task in tasks::standard()?.iter().filter(|task| selected(&format!("memory/{}", task.name)))
    {
        task.run_and_discard()?;
        let peak = peak_bytes(|| task.run_and_discard().is_ok());
        println!("| `{}` | {:.1} |", task.name, peak / float(task.input_bytes()));
    }

    println!("\n| Operation | Time | Memory | Slowest at 100,000, ms |\n|---|---|---|--:|");
    let mut too_fast = 0;
    let inputs = SHAPES.map(|(shape, make)| (shape, LazyCell::new(move || SIZES.map(make))));
    for (operation, prepare) in OPERATIONS {
        let [mut time, mut memory] = [Worst::default(); 2];
        let mut slowest = 0_f64;
        for (shape, sizes) in &inputs {
            let name = format!("growth/{operation}/{shape}");
            if !selected(&name) {
                continue;
            }
            let Some((seconds, bytes)) = measure(&name, *prepare, sizes)? else { continue };
            slowest = slowest.max(seconds[2]);
            let steps = (time.update(seconds, shape), memory.update(bytes, shape));
            if steps.0 > MAX_TIME_STEP || steps.1 > MAX_MEMORY_STEP {
                eprintln!("{name} grows too fast: {seconds:.6?} seconds, {bytes:.0?} bytes");
                too_fast += 1;
            }
        }
        if slowest > 0.0 {
            let worst = [time, memory].map(|Worst(step, shape)| format!("{step:.1} ({shape})"));
            println!("| {operation} | {} | {:.0} |", worst.join(" | "), slowest * 1e3);
        }
    }
    if too_fast == 0 { Ok(()) } else { Err(format!("{too_fast} rows grow too fast").into()) }
}

/// Seconds and bytes at each size, unless the call is refused at some sizes and not at others.
fn measure(
    name: &str,
    prepare: Prepare,
    sizes: &[Inputs; 3],
) -> Result<Option<([f64; 3], [f64; 3])>> {
    let calls = [prepare(&sizes[0])?, prepare(&sizes[1])?, prepare(&sizes[2])?];
    let refusals = calls.each_ref().map(|call| call().err().map(|error| error.kind()));
    if refusals.iter().any(|refusal| *refusal != refusals[0]) {
        eprintln!("{name} is left out, because its refusals are {refusals:?}");
        return Ok(None);
    }
    // Every batch handles the same number of items, and the sizes take turns.
    let mut seconds = [f64::MAX; 3];
    for _ in 0..ROUNDS {
        for ((best, call), repeat) in seconds.iter_mut().zip(&calls).zip([100, 10, 1]) {
            *best = best.min(clock::time(repeat, call) / f64::from(repeat));
        }
    }
    Ok(Some((seconds, calls.map(|call| peak_bytes(|| call().is_ok())))))
}

/// Runs on a new thread, so that no buffer kept from an earlier call hides its size.
fn peak_bytes(call: impl FnOnce() -> bool + Send) -> f64 {
    let mut peak = 0;
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let before = HEAP.current_usage();
            HEAP.reset_peak_usage();
            std::hint::black_box(call());
            peak = HEAP.peak_usage() - before;
        });
    });
    float(peak)
}

fn float(bytes: usize) -> f64 {
    u32::try_from(bytes).map_or(f64::INFINITY, f64::from)
}
