//! How each kind locks, is created and counts generations, as observed on kube-apiserver.

use kubepatch::{PatchType, Result, Write};
use serde_json::{Map, Value, json};

use crate::support::*;

#[test]
fn kinds_follow_their_observed_rules() -> Result<()> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../conformance/cases/kinds.json");
    let text = std::fs::read_to_string(path).expect(path);
    let kinds: Map<String, Value> = serde_json::from_str(&text).expect("an object");
    assert!(kinds.len() > 40);
    let ci = Write::by("ci").schema(&RECORDED).validate(false);
    for (kind, observed) in kinds {
        let manifest = object(observed["apiVersion"].as_str().expect("text"), &kind, json!({}));
        let live = ci.apply(None, &manifest)?;
        let generation = &live["metadata"]["generation"];
        let counts = |field: &str| -> Result<bool> {
            let patch = json!({"metadata": {field: {"new": "1"}}});
            let patched = ci.patch(Some(&live), &patch, PatchType::Merge)?;
            Ok(patched["metadata"]["generation"] != *generation)
        };
        for (rule, predicted) in [
            ("has_generation", !generation.is_null()),
            ("labels_bump_generation", counts("labels")?),
            ("annotations_bump_generation", counts("annotations")?),
            ("unconditional_update", ci.update(Some(&live), &manifest).is_ok()),
            ("create_on_update", ci.update(None, &manifest).is_ok()),
        ] {
            // Text is the message with which validation refused the probe.
            assert!(observed[rule] == predicted || observed[rule].is_string(), "{kind}: {rule}");
        }
    }
    Ok(())
}
