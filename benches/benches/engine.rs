//! Criterion benchmarks of every operation on the five workloads.

use criterion::{Criterion, Throughput};
use kubepatch_benches::{Result, tasks};

fn main() -> Result<()> {
    let mut criterion = Criterion::default().configure_from_args();
    for task in tasks::standard()? {
        task.run_and_discard()?;
        let (op, workload) = task.name.split_once('/').ok_or("a task has no workload")?;
        criterion
            .benchmark_group(op)
            .throughput(Throughput::Bytes(task.input_bytes() as u64))
            .bench_function(workload, |bencher| bencher.iter(|| task.run_and_discard()));
    }
    criterion.final_summary();
    Ok(())
}
