use kubepatch::{Diff, Patch, Schema, Write};
use serde_json::Value;

use super::{NOW, refused};
use crate::promises::{Finding, is_right_for};
use crate::types::Field;

/// Any schema is loaded or refused, and under one that is loaded a computed patch is right.
///
/// The three lines are an `OpenAPI` document or a CRD, and two objects.
///
/// # Errors
/// The broken promise.
pub fn schema(input: &[u8]) -> Finding {
    let mut lines = input.split(|&byte| byte == b'\n');
    let document = lines.next().unwrap_or_default();
    let schemas = [Schema::from_openapi(document), Schema::builtin().with_crds(document)];
    let objects: Vec<Value> = lines.flat_map(serde_json::from_slice).collect();
    let [original, modified] = &objects[..] else {
        return Ok(());
    };
    let is_same_kind = ["apiVersion", "kind"].iter().all(|&key| original[key] == modified[key]);
    for schema in schemas.iter().flatten() {
        let write = Write::by("ci").validate(false).schema(schema).now(NOW);
        if let Ok(live) = write.apply(None, original) {
            let _ = (write.apply(Some(&live), modified), write.update(Some(&live), modified));
        }
        if let Ok(patch) = Diff::new().schema(schema).two_way(original, modified)
            && is_same_kind
        {
            let result = Patch::new().schema(schema).apply(original, &patch);
            let result = result.map_err(refused("our own patch"))?;
            is_right_for(&objects, &Field::default(), &result)
                .map_err(|what| format!("{patch} gives {result}: {what}"))?;
        }
    }
    Ok(())
}
