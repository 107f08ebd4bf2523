//! What holds for any overlay and any dump, on seeded inputs.

use fastrand::Rng;
use kubepatch::{diff, dump_yaml, load_yaml, overlay};
use serde_json::{Value, json};

fn some(rng: &mut Rng, all: impl IntoIterator<Item = Value>) -> Vec<Value> {
    let mut chosen: Vec<_> = all.into_iter().filter(|_| rng.bool()).collect();
    rng.shuffle(&mut chosen);
    chosen
}

/// `fields` with some of `optional`.
fn with_some(rng: &mut Rng, mut fields: Value, optional: Value) -> Value {
    for (key, value) in optional.as_object().into_iter().flatten().filter(|_| rng.bool()) {
        fields[key] = value.clone();
    }
    fields
}

fn container(rng: &mut Rng, name: &str) -> Value {
    let ports = [(53, "TCP"), (53, "UDP"), (80, "TCP"), (80, "SCTP")].map(|(port, protocol)| {
        let optional = json!({"hostPort": rng.u8(1..), "name": rng.lowercase()});
        with_some(rng, json!({"containerPort": port, "protocol": protocol}), optional)
    });
    let env = ["A", "B", "C"].map(|name| json!({"name": name, "value": rng.lowercase()}));
    let optional = json!({
        "ports": some(rng, ports), "env": some(rng, env), "tty": rng.bool(),
        "resources": {"limits": with_some(rng, json!({}), json!({"cpu": "1", "memory": "1Gi"}))},
    });
    let required = json!({"name": name, "image": rng.lowercase()});
    with_some(rng, required, optional)
}

fn pod(rng: &mut Rng) -> Value {
    let containers = ["a", "b", "c"].map(|name| container(rng, name));
    let metadata = json!({"finalizers": some(rng, ["x", "y", "z"].map(Value::from))});
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"containers": some(rng, containers)}})
}

fn identity(item: &Value) -> Value {
    match item {
        Value::Object(_) if item["containerPort"].is_null() => item["name"].clone(),
        Value::Object(_) => json!([item["containerPort"], item["protocol"]]),
        _ => item.clone(),
    }
}

/// All that either side has, with the patch's scalars and its new items last.
fn union(object: &Value, patch: &Value) -> Value {
    let mut result = object.clone();
    match (&mut result, patch) {
        (Value::Object(members), Value::Object(edits)) => edits.iter().for_each(|(key, edit)| {
            members.insert(key.clone(), union(&object[key], edit));
        }),
        (Value::Array(items), Value::Array(edits)) => edits.iter().for_each(|edit| {
            match items.iter_mut().find(|item| identity(item) == identity(edit)) {
                Some(item) => *item = union(item, edit),
                None => items.push(edit.clone()),
            }
        }),
        _ => return patch.clone(),
    }
    result
}

#[test]
fn an_overlay_loses_nothing_that_the_patch_does_not_name() {
    for seed in 0..1000 {
        let rng = &mut Rng::with_seed(seed);
        let (object, patch) = (pod(rng), pod(rng));
        let expected = union(&object, &patch);
        assert_eq!(overlay(&object, &patch), Ok(Some(expected.clone())), "seed {seed}");
        assert_eq!(overlay(&expected, &patch), Ok(Some(expected)), "seed {seed}, a second time");
    }
}

/// A server's patch names a port by its number alone, which an overlay may find ambiguous.
#[test]
fn a_computed_patch_without_ports_is_an_overlay_too() {
    for seed in 0..1000 {
        let rng = &mut Rng::with_seed(seed);
        let [old, new] = [pod(rng), pod(rng)].map(|mut pod| {
            let containers = pod["spec"]["containers"].as_array_mut().into_iter().flatten();
            containers.filter_map(Value::as_object_mut).for_each(|it| _ = it.remove("ports"));
            pod
        });
        let patch = diff(&old, &new).expect("there is a patch");
        assert_eq!(overlay(&old, &patch), Ok(Some(new)), "seed {seed}: {patch}");
    }
}

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "a", "y", "No", "null", "~", "0", "010", "0x1", "1e3", "1_0", ".", ".inf", "-", "---", "...", "<<",
    ":", "#", " ", "\n", "\r", "\t", "'", "\"", "\\", "{", "[", "*", "&", "!", "|", "%", "é", "\u{85}",
    "\u{2028}", "\u{feff}", "\0", "2001-01-01",
];

fn text(rng: &mut Rng) -> String {
    (0..rng.usize(..5)).map(|_| PIECES[rng.usize(..PIECES.len())]).collect()
}

fn any_value(rng: &mut Rng, depth: usize) -> Value {
    match rng.u8(..if depth == 0 { 5 } else { 8 }) {
        0 => json!([null, true, rng.i64(..), 0.5, 1e-7])[rng.usize(..5)].take(),
        1..5 => text(rng).into(),
        5 => (0..rng.usize(..3)).map(|_| any_value(rng, depth - 1)).collect(),
        _ => any_object(rng, depth - 1),
    }
}

fn any_object(rng: &mut Rng, depth: usize) -> Value {
    (0..rng.usize(..4)).map(|_| (text(rng), any_value(rng, depth))).collect()
}

#[test]
fn dumped_yaml_reads_back_the_same() {
    for seed in 0..2000 {
        let rng = &mut Rng::with_seed(seed);
        let documents: Vec<_> = (0..rng.usize(..4)).map(|_| any_object(rng, 3)).collect();
        let dumped = dump_yaml(&documents).expect("any value can be dumped");
        assert_eq!(load_yaml(&dumped), Ok(documents), "seed {seed}:\n{dumped}");
    }
}
