//! Tasks on the objects of public projects, from one release to a later one.

use std::fs;
use std::path::{Path, PathBuf};

use kubepatch::Write;
use kubepatch::internal::{Arena, json, yaml};
use serde_json::{Value, json};

use crate::Result;
use crate::tasks::{MANAGER, Op, Task};
use crate::worker::Worker;

const MAX_OBJECT_BYTES: usize = 20_000;

/// One object's manifest in both releases, as compact JSON with its author's key order.
struct Upgrade {
    old: String,
    new: String,
}

/// Each folder of `MANIFESTS`, or else of `../shared/manifests`. It holds `old.yaml` and `new.yaml`.
fn projects() -> Result<Vec<PathBuf>> {
    let shared = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/manifests");
    let manifests = std::env::var_os("MANIFESTS").map_or_else(shared, PathBuf::from);
    let Ok(entries) = fs::read_dir(&manifests) else {
        eprintln!("skipped the real releases: {} is absent", manifests.display());
        return Ok(Vec::new());
    };
    let mut projects = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    projects.retain(|project| project.is_dir());
    projects.sort();
    Ok(projects)
}

/// The objects that both releases of a project have.
fn upgrades(project: &Path) -> Result<Vec<Upgrade>> {
    let load = |file| -> Result<Vec<([Value; 3], String)>> {
        let (arena, text) = (Arena::new(), fs::read_to_string(project.join(file))?);
        let texts = yaml::load_yaml_nodes(&arena, &text)?.into_iter().map(json::write);
        texts.map(|text| Ok((identity(&serde_json::from_str(&text)?), text))).collect()
    };
    let newer = load("new.yaml")?;
    let paired = load("old.yaml")?.into_iter().filter_map(|(identity, old)| {
        let (_, new) = newer.iter().find(|(other, _)| *other == identity)?;
        Some(Upgrade { old, new: new.clone() })
    });
    Ok(paired.collect())
}

fn identity(object: &Value) -> [Value; 3] {
    let metadata = &object["metadata"];
    [&object["kind"], &metadata["namespace"], &metadata["name"]].map(Value::clone)
}

impl Upgrade {
    /// A built-in object of an ordinary size, other than a CRD, that changes within one API version.
    fn is_timed(&self) -> bool {
        let read = |text| serde_json::from_str::<Value>(text).unwrap_or_default();
        let (old, new) = (read(&self.old), read(&self.new));
        old != new
            && old["apiVersion"] == new["apiVersion"]
            && old["kind"] != "CustomResourceDefinition"
            && self.old.len().max(self.new.len()) < MAX_OBJECT_BYTES
            && kubepatch::patch_type(&old).is_ok_and(|it| it == kubepatch::PatchType::Strategic)
    }
}

/// What a client reads after `manifest` was applied.
///
/// # Errors
/// When a server would refuse it.
pub fn live_object(manifest: &str) -> Result<Value> {
    let mut live = Write::by(MANAGER).apply(None, &serde_json::from_str::<Value>(manifest)?)?;
    live["metadata"]["uid"] = json!("6f1c2b7e-3d4a-4c58-9e0f-a1b2c3d4e5f6");
    live["metadata"]["resourceVersion"] = json!("48213");
    Ok(live)
}

/// The object's text with its keys in the order that a server writes them.
fn as_served(go: &mut Worker, object: &Value) -> Result<String> {
    Ok(go.run_op("encode", &[vec![object.to_string()]], 1)?.outputs.concat())
}

/// The work of a deploy or a controller on the changed objects of all projects. It has no tasks
/// when there are none.
///
/// # Errors
/// When a release is there but cannot be read.
pub fn changed_objects(go: &mut Worker) -> Result<Vec<Task>> {
    let mut tasks = [
        ("diff-label", Op::Diff),
        ("diff", Op::Diff),
        ("diff3", Op::Diff3),
        ("patch", Op::Patch),
        ("server_side_apply", Op::ServerSideApply),
        ("preview", Op::Preview),
    ]
    .map(|(name, op)| Task { name: format!("releases/{name}"), op, calls: Vec::new() });
    for project in projects()? {
        for Upgrade { old, new } in upgrades(&project)?.iter().filter(|it| it.is_timed()) {
            let mut object = live_object(old)?;
            let live = &as_served(go, &object)?;
            object["metadata"]["labels"]["example.com/team"] = json!("shop");
            let labelled = &as_served(go, &object)?;
            let patch = &kubepatch::diff3(old, new, live)?;
            let calls: [&[&String]; 6] = [
                &[live, labelled],
                &[old, new],
                &[old, new, live],
                &[live, patch],
                &[live, new],
                &[live, new],
            ];
            for (task, documents) in tasks.iter_mut().zip(calls) {
                task.calls.push(documents.iter().copied().cloned().collect());
            }
        }
    }
    Ok(tasks.into_iter().filter(|task| !task.calls.is_empty()).collect())
}

/// The diff and the patch of each project's manifests, changed or not.
///
/// # Errors
/// When a release is there but cannot be read.
pub fn whole_projects() -> Result<Vec<Task>> {
    let mut tasks = Vec::new();
    for project in projects()? {
        let name = project.file_name().unwrap_or_default().to_string_lossy();
        let [mut diff, mut patch] = [Op::Diff, Op::Patch].map(|op| Task::new(op, &name, &[]));
        for Upgrade { old, new } in upgrades(&project)? {
            // Go has no struct for a custom resource.
            let Ok(change) = kubepatch::diff(&old, &new) else { continue };
            patch.calls.push(vec![old.clone(), change]);
            diff.calls.push(vec![old, new]);
        }
        tasks.extend([diff, patch]);
    }
    Ok(tasks)
}
