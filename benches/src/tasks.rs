//! The timed tasks: an operation on a workload, JSON bytes in and out.

use std::path::Path;

use serde_json::Value;

use crate::documents::{as_current, config_map, deployment};
use crate::{Result, layout};

/// An operation that both kubepatch and Go have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    /// Takes the original and the modified object.
    Diff,
    /// Takes the original, the modified and the current object.
    Diff3,
    /// Takes an object and a patch.
    Patch,
    /// Takes the live object and a manifest.
    ServerSideApply,
}

impl Op {
    /// The operation's name in `ratios.json`.
    #[must_use]
    pub fn name(self) -> &'static str {
        match self {
            Op::Diff => "diff",
            Op::Diff3 => "diff3",
            Op::Patch => "patch",
            Op::ServerSideApply => "server_side_apply",
        }
    }

    fn call(self, documents: &[String]) -> Result<Vec<u8>> {
        let bytes = |index: usize| documents[index].as_bytes();
        Ok(match self {
            Op::Diff => kubepatch::diff(bytes(0), bytes(1))?,
            Op::Diff3 => kubepatch::diff3(bytes(0), bytes(1), bytes(2))?,
            Op::Patch => kubepatch::patch(bytes(0), bytes(1))?,
            Op::ServerSideApply => kubepatch::Write::by("ci").apply(Some(bytes(0)), bytes(1))?,
        })
    }
}

/// One row of the results.
#[derive(Debug)]
pub struct Task {
    /// Such as `diff/deployment`.
    pub name: String,
    /// What is timed.
    pub op: Op,
    /// The documents of each call. Only a whole release has more than one call.
    pub calls: Vec<Vec<String>>,
}

impl Task {
    fn new(op: Op, workload: &str, calls: &[&[&str]]) -> Self {
        let owned = |call: &&[&str]| call.iter().map(|&text| text.to_owned()).collect();
        Task {
            name: format!("{}/{workload}", op.name()),
            op,
            calls: calls.iter().map(owned).collect(),
        }
    }

    /// Makes every call once.
    ///
    /// # Errors
    /// When kubepatch refuses a call.
    pub fn run(&self, mut output: impl FnMut(Vec<u8>)) -> Result<()> {
        for documents in &self.calls {
            output(self.op.call(documents)?);
        }
        Ok(())
    }

    /// Makes every call once, and keeps the optimiser from dropping any.
    ///
    /// # Errors
    /// When kubepatch refuses a call.
    pub fn run_and_discard(&self) -> Result<()> {
        self.run(|output| drop(std::hint::black_box(output)))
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

/// The diff and the patch of every object in two real releases, where those are at hand.
///
/// # Errors
/// When a release is there but cannot be read.
pub fn releases() -> Result<Vec<Task>> {
    let manifests = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/manifests");
    if !manifests.is_dir() {
        eprintln!("skipped the real releases: ../shared/manifests is absent");
        return Ok(Vec::new());
    }
    let mut tasks = Vec::new();
    for name in ["ingress-nginx", "microservices-demo"] {
        let load = |file: &str| -> Result<Vec<Value>> {
            let text = std::fs::read_to_string(manifests.join(name).join(file))?;
            Ok(kubepatch::load_yaml(&text)?)
        };
        let (mut diff, mut patch) =
            (Task::new(Op::Diff, name, &[]), Task::new(Op::Patch, name, &[]));
        let modified = load("new.yaml")?;
        for old in load("old.yaml")? {
            let is_partner = |new: &&Value| {
                old["kind"] == new["kind"] && old["metadata"]["name"] == new["metadata"]["name"]
            };
            if let Some(new) = modified.iter().find(is_partner) {
                let (old, new) = (old.to_string(), new.to_string());
                patch.calls.push(vec![old.clone(), patch_between(&old, &new)?]);
                diff.calls.push(vec![old, new]);
            }
        }
        tasks.extend([diff, patch]);
    }
    Ok(tasks)
}
