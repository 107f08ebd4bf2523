//! Many patches to one object, as the command applies them, against applying one at a time.

use std::cell::Cell;

use fastrand::Rng;
use kubepatch::internal::call::Call;
use kubepatch::internal::call::operations::PATCH;
use kubepatch::internal::{Arena, InTurn, json};
use kubepatch::{Patch, PatchType, Result, Schema};
use serde_json::{Value, json};

fn variable(rng: &mut Rng) -> Value {
    json!({"name": format!("V{}", rng.u8(..40)), "value": rng.u8(..).to_string()})
}

fn pod(env: impl Into<Value>) -> Value {
    json!({"apiVersion": "v1", "kind": "Pod", "spec": {"containers": [{"name": "a", "env": env.into()}]}})
}

fn random_patch(rng: &mut Rng, patch_type: PatchType) -> Value {
    let (label, item, other) = (format!("l{}", rng.u8(..30)), variable(rng), variable(rng));
    let deletion = json!({"name": other["name"], "$patch": "delete"});
    if patch_type == PatchType::Json {
        let path = format!("/spec/containers/0/env/{}", rng.u8(..22));
        return json!([{"op": rng.choice(["add", "remove"]), "path": path, "value": item}]);
    }
    match rng.u8(..100) {
        0 => pod(Value::Null),
        1 => pod([item, other, json!({"$patch": "replace"})]),
        2 if rng.bool() => pod([json!({"value": "no key"})]),
        3 => json!({"metadata": {"labels": {"$retainKeys": ["l1", "l7", "l20"]}}}),
        4..15 => {
            let order = json!([{"name": variable(rng)["name"]}, {"name": item["name"]}]);
            let mut patch = pod([item, deletion]);
            patch["spec"]["containers"][0]["$setElementOrder/env"] = order;
            patch
        }
        15..25 => json!({"metadata": {"labels": {label: null}}}),
        25..40 => json!({"metadata": {"labels": {label: item["value"]}}}),
        40..45 => json!({"spec": {"containers": [{"name": label, "image": "x"}]}}),
        45..55 => pod([deletion]),
        55..65 => pod([item, deletion]),
        65..80 => pod([item, other]),
        _ => pod([item]),
    }
}

/// The result as text, and how many bytes of objects the engine was given on the way.
fn in_turn(
    patch_type: PatchType,
    object: &str,
    patches: &[String],
) -> (Result<String, (usize, kubepatch::Error)>, usize) {
    let (arena, schema, bytes) = (Arena::new(), Schema::builtin(), Cell::new(0));
    let parse = |text| json::parse(&arena, text).expect("the text is JSON");
    let patches: Vec<_> = patches.iter().map(|patch| parse(patch)).collect();
    let apply = |object, patch| {
        bytes.set(bytes.get() + json::write(object).len());
        let documents = arena.list([object, patch]).items();
        let options = arena.map([("type", patch_type.as_str())]);
        PATCH.run(Call { arena: &arena, schema: &schema, snapshot: None, documents, options })
    };
    let in_turn = InTurn { arena: &arena, schema: &schema, kind: None, patch_type, apply: &apply };
    (in_turn.run(parse(object), &patches).map(json::write), bytes.get())
}

#[test]
fn the_result_and_its_order_are_those_of_one_patch_at_a_time() {
    let mut outcomes = [0, 0];
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let types = [PatchType::Strategic, PatchType::Strategic, PatchType::Merge, PatchType::Json];
        let patch_type = types[seed as usize % types.len()];
        let mut object = pod(Vec::from_iter((0..25).map(|_| variable(rng))));
        object["metadata"]["labels"] = (0..20).map(|n| (format!("l{n}"), "x")).collect();
        let object = object.to_string();
        let patches: Vec<_> =
            (0..rng.u8(9..50)).map(|_| random_patch(rng, patch_type).to_string()).collect();
        let expected =
            patches.iter().enumerate().try_fold(object.clone(), |object, (at, patch)| {
                Patch::new()
                    .patch_type(patch_type)
                    .apply(&object, patch)
                    .map_err(|error| (at, error))
            });
        assert_eq!(in_turn(patch_type, &object, &patches).0, expected, "seed {seed}");
        outcomes[usize::from(expected.is_ok())] += 1;
    }
    assert!(outcomes[0] > 10 && outcomes[1] > 100, "{outcomes:?}");
}

#[test]
fn ten_times_the_patches_are_not_a_hundred_times_the_work() {
    let variable = |n: usize| pod([json!({"name": format!("V{n}")})]);
    let label = |n: usize| json!({"metadata": {"labels": {format!("l{n}"): ""}}});
    let operation = |n: usize| json!([{"op": "add", "path": format!("/spec/l{n}"), "value": ""}]);
    for (patch_type, patch) in [
        (PatchType::Strategic, variable as fn(usize) -> Value),
        (PatchType::Strategic, label),
        (PatchType::Merge, label),
        (PatchType::Json, operation),
    ] {
        let [few, many] = [100, 1000].map(|count| {
            let patches: Vec<_> = (0..count).map(|n| patch(n).to_string()).collect();
            let (patched, bytes) = in_turn(patch_type, &variable(0).to_string(), &patches);
            assert!(patched.unwrap().len() > 5 * count);
            bytes
        });
        assert!(many < 15 * few, "{patch_type:?}: {few} and {many} bytes");
    }
}
