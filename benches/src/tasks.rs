//! The timed tasks: an operation on the JSON texts of a workload.

use std::hint::black_box;

use kubepatch::{Document, Form, Preview, Write};

use crate::documents::{as_current, config_map, deployment, pod};
use crate::{Result, layout, releases};

/// Who applies, in every language.
pub const MANAGER: &str = "ci";

/// An operation. Go has the first four.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    /// Takes the original and the modified object.
    Diff,
    /// Takes the original, the modified and the current object.
    Diff3,
    /// Takes an object and a patch.
    Patch,
    /// Takes the live object and a manifest, as do the rest. Validation is off, as Go has none.
    ServerSideApply,
    /// An apply with the default options. A refusal is an answer too.
    ValidatingApply,
    /// A preview of which only `needs_write` is read.
    NeedsWrite,
    /// A preview of which the changes and the warnings are read.
    Preview,
}

/// What a call gives.
pub enum Answer<F: Form> {
    /// That of a diff.
    Patch(F::Patch),
    /// That of a patch or an apply.
    Object(F::Object),
    /// Go has no answer to hold this one against.
    Unchecked,
}

impl Op {
    /// The operation's name in `ratios.json`, and for a worker.
    #[must_use]
    pub fn name(self) -> &'static str {
        match self {
            Op::Diff => "diff",
            Op::Diff3 => "diff3",
            Op::Patch => "patch",
            Op::ServerSideApply => "server_side_apply",
            Op::ValidatingApply => "validating_apply",
            Op::NeedsWrite => "needs_write",
            Op::Preview => "preview",
        }
    }

    /// The operation of that name.
    #[must_use]
    pub fn named(name: &str) -> Option<Self> {
        use Op::*;
        let all = [Diff, Diff3, Patch, ServerSideApply, ValidatingApply, NeedsWrite, Preview];
        all.into_iter().find(|op| op.name() == name)
    }

    /// Makes one call.
    ///
    /// # Errors
    /// When kubepatch refuses it.
    pub fn call<F: Form>(self, documents: &[impl Document<F>]) -> Result<Answer<F>> {
        let first = &documents[0];
        let second = &documents[1];
        let write = Write::by(MANAGER);
        let preview = Preview::new().field_manager(MANAGER);
        Ok(match self {
            Op::Diff => Answer::Patch(kubepatch::diff(first, second)?),
            Op::Diff3 => Answer::Patch(kubepatch::diff3(first, second, &documents[2])?),
            Op::Patch => Answer::Object(kubepatch::patch(first, second)?),
            Op::ServerSideApply => {
                Answer::Object(write.validate(false).apply(Some(first), second)?)
            }
            Op::ValidatingApply => {
                black_box(write.validate(true).apply(Some(first), second).ok());
                Answer::Unchecked
            }
            Op::NeedsWrite => {
                black_box(preview.needs_write(Some(first), second)?);
                Answer::Unchecked
            }
            Op::Preview => {
                black_box(preview.run(Some(first), second)?);
                Answer::Unchecked
            }
        })
    }
}

/// One row of the results.
#[derive(Clone, Debug)]
pub struct Task {
    /// Such as `diff/deployment`.
    pub name: String,
    /// What is timed.
    pub op: Op,
    /// The documents of each call. Only the tasks on real releases have more than one call.
    pub calls: Vec<Vec<String>>,
}

impl Task {
    pub(crate) fn new(op: Op, workload: &str, calls: &[&[&str]]) -> Self {
        let owned = |call: &&[&str]| call.iter().map(|&text| text.to_owned()).collect();
        Task {
            name: format!("{}/{workload}", op.name()),
            op,
            calls: calls.iter().map(owned).collect(),
        }
    }

    /// The answer of each call.
    ///
    /// # Errors
    /// When kubepatch refuses a call.
    pub fn outputs(&self) -> Result<Vec<String>> {
        let output = |documents: &Vec<String>| {
            Ok(match self.op.call(documents)? {
                Answer::Patch(text) | Answer::Object(text) => text,
                Answer::Unchecked => String::new(),
            })
        };
        self.calls.iter().map(output).collect()
    }

    /// Makes every call once, and keeps the optimiser from dropping any.
    ///
    /// # Errors
    /// When kubepatch refuses a call.
    pub fn run_and_discard(&self) -> Result<()> {
        for documents in &self.calls {
            black_box(self.op.call(documents)?);
        }
        Ok(())
    }

    /// The same documents for another operation.
    #[must_use]
    pub fn with_op(&self, op: Op) -> Self {
        Self { op, ..self.clone() }
    }

    /// The size of all inputs.
    #[must_use]
    pub fn input_bytes(&self) -> usize {
        self.calls.iter().flatten().map(String::len).sum()
    }
}

/// The path of a file of a stored workload.
#[must_use]
pub fn workload_file(workload: &str, name: &str) -> String {
    format!("{}/workloads/{workload}/{name}.json", env!("CARGO_MANIFEST_DIR"))
}

/// The original, modified and current object of a workload.
fn workload(name: &str) -> Result<[String; 3]> {
    let generate = |object: &dyn Fn(bool) -> String| {
        let original = object(false);
        let current = as_current(&original);
        [original, object(true), current]
    };
    Ok(match name {
        "env1k" => generate(&|modified| env(1_000, 0, modified)),
        "env10k" => generate(&|modified| env(10_000, 0, modified)),
        "env1k-sorted" => generate(&|modified| env(1_000, 5, modified)),
        "env10k-sorted" => generate(&|modified| env(10_000, 5, modified)),
        "configmap1m" => generate(&megabyte_of_files),
        _ => {
            let read = |file| std::fs::read_to_string(workload_file(name, file));
            [read("original")?, read("modified")?, read("current")?]
        }
    })
}

/// Numbers that are padded to one `width` put the names in sorted order, which is Go's best case.
fn env(count: usize, width: usize, modified: bool) -> String {
    deployment((0..count).map(|i| {
        let word = if modified && i % 100 == 50 { "changed" } else { "value" };
        (format!("VAR_{i:0width$}"), format!("{word}-{i}"))
    }))
}

fn megabyte_of_files(modified: bool) -> String {
    let file = |i: usize| {
        let mut lines: Vec<_> = (0..100)
            .map(|line| format!(r"option_{i:03}_{line:03} = some value of a setting\n"))
            .collect();
        if modified && [40, 128, 200].contains(&i) {
            lines[50] = r"changed = true\n".to_owned();
        }
        (format!("file-{i:03}.conf"), lines.concat())
    };
    config_map((0..256).map(file), std::iter::empty())
}

fn patch_between(original: &str, modified: &str) -> Result<String> {
    Ok(String::from_utf8(kubepatch::diff(original.as_bytes(), modified.as_bytes())?)?)
}

/// Every operation on the five workloads.
///
/// # Errors
/// When a workload cannot be read.
pub fn standard() -> Result<Vec<Task>> {
    let mut tasks = Vec::new();
    for name in ["small", "deployment", "env1k", "env10k", "configmap1m"] {
        let [original, modified, current] = &workload(name)?;
        let patch = &patch_between(original, modified)?;
        tasks.push(Task::new(Op::Diff, name, &[&[original, modified]]));
        tasks.push(Task::new(Op::Diff3, name, &[&[original, modified, current]]));
        tasks.push(Task::new(Op::Patch, name, &[&[original, patch]]));
        if name == "deployment" {
            let live = &std::fs::read_to_string(workload_file(name, "live"))?;
            tasks.push(Task::new(Op::ServerSideApply, name, &[&[live, modified]]));
        }
    }
    tasks.sort_by_key(|task| task.op.name());
    Ok(tasks)
}

/// Diffs in which the modified object has other whitespace or another key order, and diffs of
/// lists that are sorted.
///
/// # Errors
/// When a workload cannot be read.
pub fn other_layouts() -> Result<Vec<Task>> {
    let mut tasks = Vec::new();
    for name in ["small", "deployment", "env1k", "configmap1m"] {
        let [original, modified, _] = &workload(name)?;
        let reordered = layout::reordered(&serde_json::from_str(modified)?);
        for (layout, text) in [("indented", layout::indented(modified)), ("reordered", reordered)] {
            tasks.push(Task::new(Op::Diff, &format!("{name}-{layout}"), &[&[original, &text]]));
        }
    }
    for name in ["env1k-sorted", "env10k-sorted"] {
        let [original, modified, _] = &workload(name)?;
        tasks.push(Task::new(Op::Diff, name, &[&[original, modified]]));
    }
    Ok(tasks)
}

/// The preview of a new image for each of the 8,000 containers of a 1 MB Pod.
///
/// # Errors
/// When kubepatch refuses the Pod.
pub fn large_pod() -> Result<Task> {
    let live = releases::live_object(&pod(8_000, "1.4"))?.to_string();
    Ok(Task::new(Op::Preview, "pod8k", &[&[&live, &pod(8_000, "1.5")]]))
}
