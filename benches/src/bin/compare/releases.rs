//! Real releases through each interface: beside Go, and then one call beside another.

use kubepatch_benches::Result;
use kubepatch_benches::releases::{self, Half};
use kubepatch_benches::tasks::{self, Op, Task};
use kubepatch_benches::worker::{Program, Worker};

use crate::interfaces::*;
use crate::rounds::{self, Side, Timing};
use crate::{Row, check_loaded, figure};

pub(crate) fn tables(go: &mut Worker) -> Result<Vec<Row>> {
    let half = Half::chosen()?;
    let tasks = releases::changed_objects(go, half)?;
    let [_, diff, _, patch, apply] = &tasks[..] else { return Ok(Vec::new()) };
    let mut misses = Vec::new();
    println!("\n{half:?} half, {} objects. Times faster than Go (µs a call):", diff.calls.len());
    let mut rows = beside_go(&tasks, &OF_ALL_KINDS, &mut misses)?;
    let deployments: Vec<_> = tasks.iter().map(releases::deployments).collect();
    println!("\nIts {} Deployments:", deployments[0].calls.len());
    rows.extend(beside_go(&deployments, &[RUST_TYPED], &mut misses)?);
    beside_each_other(&pairs(diff, &releases::deployments(patch), apply)?, &mut misses)?;
    if PYTHON_TEXT.is_chosen() {
        large_preview()?;
    }
    if !misses.is_empty() {
        println!("\nShort of the goal:\n- {}", misses.join("\n- "));
    }
    Ok(rows)
}

/// The rows of the interfaces that have goals, for the diff and the apply.
pub(crate) fn charted(rows: &[Row]) -> Vec<Row> {
    let mut charted = Vec::new();
    for (task, label) in [("releases/diff", "Diff"), ("releases/server_side_apply", "Apply")] {
        for interface in OF_ALL_KINDS.iter().filter(|it| !it.goals.is_empty()) {
            let row = rows.iter().find(|row| row.name == row_name(task, interface));
            let name = format!("{label}: {}", interface.name);
            charted.extend(row.map(|row| Row { name, ..*row }));
        }
    }
    charted
}

fn row_name(task: &str, interface: &Interface) -> String {
    format!("{task}/{}", interface.name)
}

/// An interface with its process.
struct Caller {
    interface: Interface,
    worker: Worker,
}

impl Caller {
    fn start(interface: Interface) -> Result<Self> {
        Ok(Self { interface, worker: Worker::start(interface.program)? })
    }

    fn load(&mut self, task: &Task) -> Result<()> {
        let loaded = self.worker.load(task, self.interface.form)?;
        let has_output = !matches!(task.op, Op::ValidatingApply | Op::NeedsWrite | Op::Preview);
        if has_output && self.interface.gives_our_answers() {
            let named = |error| format!("{}: {error}", self.interface.name);
            check_loaded(task, loaded).map_err(named)?;
        }
        Ok(())
    }
}

fn in_turns(callers: &mut [&mut Caller]) -> Result<Vec<Timing>> {
    let mut sides: Vec<_> = callers.iter_mut().map(|it| |repeat| it.worker.time(repeat)).collect();
    rounds::in_turns(&mut sides.iter_mut().map(|side| side as Side<'_>).collect::<Vec<_>>())
}

fn micros(timing: &Timing, task: &Task) -> String {
    figure(timing.seconds() * 1e6 / task.calls.len() as f64)
}

fn beside_go(
    tasks: &[Task],
    interfaces: &[Interface],
    misses: &mut Vec<String>,
) -> Result<Vec<Row>> {
    let chosen = interfaces.iter().copied().filter(Interface::is_chosen);
    let mut callers =
        [GO].into_iter().chain(chosen).map(Caller::start).collect::<Result<Vec<_>>>()?;
    let mut lines: Vec<_> = callers.iter().map(|it| format!("| {} |", it.interface.name)).collect();
    let mut rows = Vec::new();
    for (column, task) in tasks.iter().enumerate() {
        let mut timed: Vec<_> =
            callers.iter_mut().filter(|it| it.interface.is_timed_on(task.op)).collect();
        timed.iter_mut().try_for_each(|caller| caller.load(task))?;
        let timings = in_turns(&mut timed)?;
        let mut remaining = timings.iter();
        for (Caller { interface, .. }, line) in callers.iter().zip(&mut lines) {
            let Some(timing) = interface.is_timed_on(task.op).then(|| remaining.next()).flatten()
            else {
                line.push_str(" |");
                continue;
            };
            let row = Row::new(&row_name(&task.name, interface), &timings[0], timing);
            line.push_str(&format!(" {} ({}) |", figure(row.ratio()), micros(timing, task)));
            if let Some(goal) = interface.goals.get(column).filter(|&&goal| row.ratio() < goal) {
                misses.push(format!("{}: {}, against {goal}", row.name, figure(row.ratio())));
            }
            rows.push(row);
        }
    }
    println!("\n| Interface | Label diff | Diff | Diff3 | Patch | Apply, validation off |");
    println!("|---|--:|--:|--:|--:|--:|\n{}", lines.join("\n"));
    Ok(rows)
}

/// A call that Go does not have, and the one that it is held against.
struct Pair {
    name: String,
    ours: (Interface, Task),
    baseline: (Interface, Task),
    /// The most times the baseline's time.
    goal: Option<f64>,
}

fn pairs(diff: &Task, live_patch: &Task, apply: &Task) -> Result<Vec<Pair>> {
    let manifest_patch = tasks::standard()?.into_iter().find(|it| it.name == "patch/deployment");
    let typed = |what: &str, task: &Task| Pair {
        name: format!("Rust: a typed patch of {what}, against the text's"),
        ours: (RUST_TYPED, task.clone()),
        baseline: (RUST_TEXT, task.clone()),
        goal: Some(6.0),
    };
    let mut pairs = vec![
        typed("the workload `deployment`", &manifest_patch.ok_or("there is no such workload")?),
        typed("the live Deployments", live_patch),
        Pair {
            name: "Java: a diff of fabric8's models, against zjsonpatch's".to_owned(),
            ours: (JAVA_MODELS, diff.clone()),
            baseline: (ZJSONPATCH, diff.clone()),
            goal: Some(0.5),
        },
    ];
    let mut add = |interface: Interface, what, op, baseline, goal| {
        pairs.push(Pair {
            name: format!("{}: {what}", interface.name),
            ours: (interface, apply.with_op(op)),
            baseline: (interface, apply.with_op(baseline)),
            goal,
        });
    };
    let what = "an apply with validation, against one without";
    add(PYTHON_TEXT, what, Op::ValidatingApply, Op::ServerSideApply, Some(1.5));
    for interface in [PYTHON_TEXT, PYTHON_DICTS, NODE_OBJECTS, RUST_TEXT] {
        let what = "a preview's `needs_write`, against a validating apply";
        add(interface, what, Op::NeedsWrite, Op::ValidatingApply, Some(1.25));
    }
    let what = "a preview's changes and warnings, against a validating apply";
    add(PYTHON_TEXT, what, Op::Preview, Op::ValidatingApply, None);
    Ok(pairs)
}

fn beside_each_other(pairs: &[Pair], misses: &mut Vec<String>) -> Result<()> {
    println!("\n| Call | µs | The other, µs | Times the other's time |\n|---|--:|--:|--:|");
    for Pair { name, ours, baseline, goal } in pairs.iter().filter(|it| it.ours.0.is_chosen()) {
        let loaded = |(interface, task): &(Interface, Task)| -> Result<Caller> {
            let mut caller = Caller::start(*interface)?;
            caller.load(task).map(|()| caller)
        };
        let timings = in_turns(&mut [&mut loaded(ours)?, &mut loaded(baseline)?])?;
        let ratio = timings[0].over(&timings[1]);
        let times = [micros(&timings[0], &ours.1), micros(&timings[1], &baseline.1)];
        println!("| {name} | {} | {ratio:.2} |", times.join(" | "));
        if let Some(goal) = goal.filter(|&goal| ratio > goal) {
            misses.push(format!("{name}: {ratio:.2}, against {goal}"));
        }
    }
    Ok(())
}

fn large_preview() -> Result<()> {
    let task = tasks::large_pod()?;
    let mut python = Worker::start(Program::Python)?;
    let peak = python.load(&task, "text")?.peak_bytes.ok_or("Python did not tell its memory")?;
    let milliseconds = figure(python.time(3)? / 3.0 * 1e3);
    println!(
        "\n`{}` takes {milliseconds} ms, and Python peaks at {} MB.",
        task.name,
        figure(peak / 1e6)
    );
    Ok(())
}
