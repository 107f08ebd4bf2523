//! Input at each limit is handled on a small stack, and input past it is refused.

use kubepatch::limits::MAX_DEPTH;
use kubepatch::{
    ClientSideApply, Diff, ErrorKind, Ownership, Patch, PatchType, Preview, Result, Schema, Via,
    Write,
};
use kubepatch_conformance::past_limits::{EXCESSES, Excess};
use serde_json::{Value, json};

const SMALL_STACK: usize = 512 << 10;
const PATCH_TYPES: [PatchType; 3] = [PatchType::Strategic, PatchType::Merge, PatchType::Json];
/// `managedFields` repeats an object's nesting, this many levels down.
const FIELDS_DEPTH: usize = 5;

/// A way to nest: the object around it, the levels that takes, and the text of each further step.
struct Nesting {
    outer: &'static str,
    levels: usize,
    open: &'static str,
    close: &'static str,
}

const TREE: &str =
    r#"{"apiVersion":"example.com/v1","kind":"Tree","metadata":{"name":"t"},"spec":@}"#;
const CRD: &str = r#"{"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition",
    "metadata":{"name":"t"},"spec":{"versions":[{"name":"v1","schema":{"openAPIV3Schema":@}}]}}"#;

const NESTINGS: [Nesting; 5] = [
    Nesting { outer: TREE, levels: 1, open: r#"{"not":"#, close: "}" },
    Nesting { outer: TREE, levels: 1, open: r#"{"items":[{"title":"a","not":"#, close: "}]}" },
    Nesting {
        outer: TREE,
        levels: 1,
        open: r#"{"items":[{"title":"b"},{"title":"a","items":[{"title":"a","not":"#,
        close: "}]}]}",
    },
    Nesting { outer: CRD, levels: 5, open: r#"{"not":"#, close: "}" },
    Nesting { outer: CRD, levels: 5, open: r#"{"allOf":["#, close: "]}" },
];

impl Nesting {
    fn object(&self, depth: usize, leaf: &str) -> String {
        let inner = depth - self.levels - 1;
        let (steps, rest) = (inner / self.close.len(), inner % self.close.len());
        let opening = self.open.repeat(steps) + &r#"{"not":"#.repeat(rest);
        let closing = "}".repeat(rest) + &self.close.repeat(steps);
        self.outer.replace('@', &format!(r#"{opening}{{"{leaf}":"x"}}{closing}"#))
    }
}

/// A kind that holds itself in a field and in a merged list, and the built-in kinds for the rest.
fn schema_for(nesting: &Nesting) -> Result<Schema> {
    let (node, text) = (json!({"$ref": "#/definitions/Node"}), json!({"type": "string"}));
    let items = json!({
        "type": "array", "items": node,
        "x-kubernetes-patch-strategy": "merge", "x-kubernetes-patch-merge-key": "title",
        "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["title"],
    });
    let definitions = json!({
        "Node": {"type": "object", "properties": {"not": node, "items": items, "title": text, "type": text, "id": text}},
        "Tree": {
            "type": "object",
            "properties": {"apiVersion": text, "kind": text, "spec": node, "metadata": {"type": "object"}},
            "x-kubernetes-group-version-kind": [{"group": "example.com", "version": "v1", "kind": "Tree"}],
        },
    });
    match nesting.outer {
        TREE => Schema::from_openapi(&json!({"swagger": "2.0", "definitions": definitions})),
        _ => Ok(Schema::builtin()),
    }
}

fn on_small_stack(test: fn(&Nesting, &Schema) -> Result<()>) {
    let run = move || NESTINGS.iter().try_for_each(|nesting| test(nesting, &schema_for(nesting)?));
    let thread = std::thread::Builder::new().stack_size(SMALL_STACK).spawn(run);
    thread.expect("a thread starts").join().expect("no panic").expect("the input is accepted");
}

fn assert_limit<T>(result: Result<T>) {
    assert_eq!(result.err().map(|error| error.kind()), Some(ErrorKind::Limit));
}

#[test]
fn the_deepest_objects_are_diffed_and_patched_on_a_small_stack() {
    on_small_stack(|nesting, schema| {
        let [a, b, c] = ["type", "id", "title"].map(|leaf| nesting.object(MAX_DEPTH, leaf));
        for patch_type in PATCH_TYPES {
            let diff = Diff::new().schema(schema).patch_type(patch_type);
            let patch = diff.two_way(&a, &b)?;
            let patched = Patch::new().schema(schema).patch_type(patch_type).apply(&a, &patch)?;
            assert!(patched.contains(r#""id":"x""#) && !patched.contains(r#""type":"x""#));
            if patch_type != PatchType::Json {
                diff.three_way(&a, &b, &c)?;
                diff.faithful(true).three_way(&a, &b, &c)?;
            }
        }
        Diff::new().schema(schema).overwrite(false).three_way(&a, &b, &a)?;
        Patch::new().schema(schema).combine(&[&a, &b])?;
        let live = ClientSideApply::new().schema(schema).plan(None, &a)?.manifest;
        assert!(ClientSideApply::new().schema(schema).plan(Some(&live), &b)?.patch.is_some());

        let [a, b] = [a, b].map(|text| kubepatch::load_yaml(format!("# YAML\n{text}")));
        assert_ne!(Diff::new().schema(schema).two_way(&a?[0], &b?[0])?, json!({}));
        Ok(())
    });
}

#[test]
fn the_deepest_objects_are_written_and_previewed_on_a_small_stack() {
    on_small_stack(|nesting, schema| {
        let write = |manager| Write::by(manager).validate(false).schema(schema).force(true);
        write("ci").apply(None, &nesting.object(MAX_DEPTH, "type"))?;

        let [a, b] = ["type", "id"].map(|leaf| nesting.object(MAX_DEPTH - FIELDS_DEPTH, leaf));
        // A CustomResourceDefinition takes no update without its version.
        let versioned =
            |text: String| text.replace(r#""name":"t""#, r#""name":"t","resourceVersion":"1""#);
        let (live, b) = (versioned(write("ci").apply(None, &a)?), versioned(b));
        assert!(!write("ci").apply(Some(&live), &b)?.contains(r#""type":"x""#));
        write("other").patch(Some(&live), &b, PatchType::Merge)?;
        let updated = write("other").update(Some(&live), &b)?;

        let ownership = Ownership::new().schema(schema);
        assert!(!ownership.owners(&live)?.is_empty());
        assert!(ownership.extract(&live, "ci")?.contains(r#""type":"x""#));
        ownership.migrate(&updated, &["other"], "ci")?;
        for via in [Via::ServerSide, Via::ClientSide, Via::Update, Via::Merge] {
            let report =
                Preview::new().schema(schema).via(via).field_manager("ci").run(Some(&live), &b)?;
            assert!(report.to_string().contains("id"));
        }
        Ok(())
    });
}

#[test]
fn the_deepest_schemas_and_yaml_blocks_load_on_a_small_stack() {
    on_small_stack(|_, _| {
        let steps = MAX_DEPTH - 7;
        let nested = r#"{"type":"array","items":"#.repeat(steps)
            + r#"{"type":"string"}"#
            + &"}".repeat(steps);
        Schema::from_openapi(&format!(r#"{{"swagger":"2.0","definitions":{{"Deep":{nested}}}}}"#))?;
        let names = r#""spec":{"group":"example.com","names":{"kind":"Deep"},"#;
        let root = format!(r#"{{"type":"object","additionalProperties":{nested}}}"#);
        Schema::builtin().with_crds(&CRD.replace(r#""spec":{"#, names).replace('@', &root))?;
        assert_eq!(kubepatch::load_yaml(format!("a:\n{}x", "- ".repeat(MAX_DEPTH - 1)))?.len(), 1);
        Ok(())
    });
}

#[test]
fn deeper_input_is_refused() {
    on_small_stack(|nesting, schema| {
        let shallow = nesting.object(10, "type");
        for depth in [MAX_DEPTH + 1, 100_000] {
            let deep = nesting.object(depth, "id");
            assert_limit(Diff::new().schema(schema).two_way(&shallow, &deep));
            assert_limit(Patch::new().schema(schema).apply(&deep, &shallow));
            assert_limit(Write::by("ci").validate(false).schema(schema).apply(None, &deep));
            assert_limit(Schema::from_openapi(&deep));
            assert_limit(kubepatch::load_yaml(format!("# YAML\n{deep}")));
            assert_limit(kubepatch::load_yaml(format!("a:\n{}x", "- ".repeat(depth))));
        }
        let deep = (0..=MAX_DEPTH).fold(Value::Null, |inner, _| Value::Array(vec![inner]));
        assert_limit(kubepatch::diff(&deep, &deep));
        Ok(())
    });
}

#[test]
fn input_past_each_limit_is_refused_on_a_small_stack() {
    for Excess { name, text, refusal } in EXCESSES {
        let thread = std::thread::Builder::new().stack_size(SMALL_STACK);
        let error = thread.spawn(move || refusal(&text())).unwrap().join().unwrap();
        assert_eq!(error.map(|error| error.kind()), Some(ErrorKind::Limit), "{name}");
    }
}
