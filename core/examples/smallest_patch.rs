//! An editor sends only what it edited, so another writer's change in between survives.

use kubepatch::{Diff, PatchType, Write};
use serde_json::json;

pub(crate) fn main() -> kubepatch::Result<()> {
    let read = Write::by("ci").apply(
        None,
        &json!({
            "apiVersion": "apps/v1",
            "kind": "Deployment",
            "metadata": {"name": "web", "namespace": "default"},
            "spec": {
                "selector": {"matchLabels": {"app": "web"}},
                "template": {
                    "metadata": {"labels": {"app": "web"}},
                    "spec": {"containers": [{"name": "web", "image": "web:1"}]},
                },
            },
        }),
    )?;
    let scale_up = json!({"spec": {"replicas": 5}});
    let live = Write::by("autoscaler").subresource("scale").patch(
        Some(&read),
        &scale_up,
        PatchType::Merge,
    )?;

    let mut edited = read.clone();
    edited["spec"]["minReadySeconds"] = json!(10);
    let mut reported = edited.clone();
    reported["status"]["observedGeneration"] = json!(1);

    for patch_type in [PatchType::Strategic, PatchType::Merge] {
        let diff = Diff::new().patch_type(patch_type);
        let patch = diff.two_way(&read, &edited)?;
        println!("{patch_type:?} patch: {patch}");
        assert_eq!(patch, json!({"spec": {"minReadySeconds": 10}}));
        let stored = Write::by("editor").patch(Some(&live), &patch, patch_type)?;
        assert_eq!(stored["spec"]["minReadySeconds"], 10);
        assert_eq!(stored["spec"]["replicas"], 5);

        // This patch changes spec too, but the status subresource takes only status.
        let patch = diff.two_way(&read, &reported)?;
        let stored =
            Write::by("editor").subresource("status").patch(Some(&live), &patch, patch_type)?;
        println!("as a status patch, {patch} stores {}", stored["status"]);
        assert_eq!(stored["status"]["observedGeneration"], 1);
        assert_eq!(stored["spec"], live["spec"]);
    }
    Ok(())
}
