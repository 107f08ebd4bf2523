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

/// The projects are split, so that the reported figures are of objects that no change was tuned on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Half {
    /// For profiling: `../shared/manifests`, and every second chart of `../shared/charts`.
    Tuning,
    /// For reporting: the other charts, from the first by name.
    Untuned,
}

impl Half {
    /// The one that the variable `HALF` names.
    ///
    /// # Errors
    /// When it names neither.
    pub fn chosen() -> Result<Self> {
        match std::env::var("HALF").unwrap_or_default().as_str() {
            "tuning" => Ok(Self::Tuning),
            "untuned" | "" => Ok(Self::Untuned),
            other => Err(format!("HALF is `tuning` or `untuned`, not `{other}`").into()),
        }
    }

    /// Folders with an `old.yaml` and a `new.yaml`. Those in `MANIFESTS`, if set, replace either half.
    fn projects(self) -> Result<Vec<PathBuf>> {
        if let Some(manifests) = std::env::var_os("MANIFESTS") {
            return folders(Path::new(&manifests));
        }
        let shared = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared");
        let charts = folders(&shared.join("charts"))?.into_iter();
        Ok(match self {
            Self::Untuned => charts.step_by(2).collect(),
            Self::Tuning => {
                charts.skip(1).step_by(2).chain(folders(&shared.join("manifests"))?).collect()
            }
        })
    }
}

fn folders(parent: &Path) -> Result<Vec<PathBuf>> {
    let Ok(entries) = fs::read_dir(parent) else {
        eprintln!("skipped the real releases of {}, which is absent", parent.display());
        return Ok(Vec::new());
    };
    let mut folders = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    folders.retain(|folder| folder.is_dir());
    folders.sort();
    Ok(folders)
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
    /// An object of an ordinary size that changes within one API version, and whose struct client-go has.
    fn is_timed(&self) -> bool {
        let read = |text| serde_json::from_str::<Value>(text).unwrap_or_default();
        let (old, new) = (read(&self.old), read(&self.new));
        old != new
            && old["apiVersion"] == new["apiVersion"]
            && !matches!(old["kind"].as_str(), Some("CustomResourceDefinition" | "APIService"))
            && self.old.len().max(self.new.len()) < MAX_OBJECT_BYTES
            && kubepatch::patch_type(&old).is_ok_and(|it| it == kubepatch::PatchType::Strategic)
    }
}

/// What a client reads after `manifest` was applied.
///
/// # Errors
/// When a server would refuse it.
pub fn live_object(manifest: &str) -> Result<Value> {
    let manifest: Value = serde_json::from_str(manifest)?;
    let mut live = Write::by(MANAGER).validate(false).apply(None, &manifest)?;
    live["metadata"]["uid"] = json!("6f1c2b7e-3d4a-4c58-9e0f-a1b2c3d4e5f6");
    live["metadata"]["resourceVersion"] = json!("48213");
    Ok(live)
}

/// The object's text with its keys in the order that a server writes them.
fn as_served(go: &mut Worker, object: &Value) -> Result<String> {
    Ok(go.load_calls("encode", "text", &[vec![object.to_string()]])?.outputs.concat())
}

/// The work of a deploy or a controller on the changed objects of one half: a task for each column
/// of the table, or none when the projects are absent.
///
/// # Errors
/// When a release is there but cannot be read.
pub fn changed_objects(go: &mut Worker, half: Half) -> Result<Vec<Task>> {
    let mut tasks = [
        ("diff-label", Op::Diff),
        ("diff", Op::Diff),
        ("diff3", Op::Diff3),
        ("patch", Op::Patch),
        ("server_side_apply", Op::ServerSideApply),
    ]
    .map(|(name, op)| Task { name: format!("releases/{name}"), op, calls: Vec::new() });
    for project in half.projects()? {
        for Upgrade { old, new } in upgrades(&project)?.iter().filter(|it| it.is_timed()) {
            let mut object = live_object(old)?;
            let live = &as_served(go, &object)?;
            object["metadata"]["labels"]["example.com/team"] = json!("shop");
            let labelled = &as_served(go, &object)?;
            let patch = &kubepatch::diff3(old, new, live)?;
            let calls: [&[&String]; 5] =
                [&[live, labelled], &[old, new], &[old, new, live], &[live, patch], &[live, new]];
            for (task, documents) in tasks.iter_mut().zip(calls) {
                task.calls.push(documents.iter().copied().cloned().collect());
            }
        }
    }
    Ok(tasks.into_iter().filter(|task| !task.calls.is_empty()).collect())
}

/// The same task for the Deployments alone.
#[must_use]
pub fn deployments(task: &Task) -> Task {
    let is_deployment = |documents: &Vec<String>| {
        serde_json::from_str::<Value>(&documents[0]).is_ok_and(|it| it["kind"] == "Deployment")
    };
    let mut task = task.clone();
    task.name.push_str("-deployments");
    task.calls.retain(is_deployment);
    task
}
