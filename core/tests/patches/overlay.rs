//! Each way in which an overlay differs from a strategic patch.

use kubepatch::internal::{Arena, LabelSelector, value};
use kubepatch::{Error, ErrorKind, Overlay, Schema, UnkeyedLists, dump_yaml, overlay, patch};
use serde_json::{Value, json};

use crate::{env, pod, service, with_finalizers};

#[track_caller]
fn edit(kind: &str, object: Value, patch: Value) -> Value {
    Overlay::new().kind(kind).apply(&object, &patch).expect("it applies").expect("it stays")
}

#[track_caller]
fn refusal(kind: &str, object: Value, patch: Value) -> Error {
    Overlay::new().kind(kind).apply(&object, &patch).expect_err("it is refused")
}

#[track_caller]
fn ports(before: Value, patch: Value) -> Value {
    edit("ServiceSpec", json!({"ports": before}), json!({"ports": patch}))["ports"].take()
}

#[test]
fn an_item_is_known_by_all_its_keys() {
    let (bare, udp) = (json!({"port": 443}), json!({"port": 443, "protocol": "UDP"}));
    assert_eq!(ports(json!([bare]), json!([udp])), json!([bare, udp]));
    let tcp = json!({"port": 443, "protocol": "TCP", "name": "a"});
    assert_eq!(ports(json!([udp, bare]), json!([tcp])), json!([udp, tcp]));
    assert_eq!(ports(json!([{"port": 443, "protocol": null}]), json!([tcp])), json!([tcp]));
    let named = json!({"port": 443, "protocol": "UDP", "name": "quic"});
    assert_eq!(ports(json!([udp]), json!([{"port": 443, "name": "quic"}])), json!([named]));
    let deletion = json!({"port": 443, "protocol": "TCP", "$patch": "delete"});
    assert_eq!(ports(json!([bare, udp]), json!([deletion])), json!([udp]));
    // A patch's own new items are not there to be matched.
    assert_eq!(ports(json!([]), json!([udp, bare])), json!([udp, bare]));
}

#[test]
fn keys_that_match_two_items_are_an_error() {
    for item in [json!({"port": 53, "name": "a"}), json!({"port": 53, "$patch": "delete"})] {
        let both = service(&[(53, "TCP"), (53, "UDP")]);
        let error = overlay(&both, &json!({"spec": {"ports": [item]}})).expect_err("ambiguous");
        assert_eq!(
            error.to_string(),
            r#".spec.ports[port=53]: this matches 2 items ([port=53,protocol="TCP"], [port=53,protocol="UDP"]); add "protocol" to say which"#
        );
    }
    for item in [json!({"name": "a"}), json!({"protocol": "UDP"})] {
        let error = refusal("ServiceSpec", json!({}), json!({"ports": [item]}));
        assert_eq!(error.kind(), ErrorKind::MissingMergeKey, "{error}");
    }
}

#[test]
fn new_items_go_last_and_old_ones_stay_in_place() {
    let edited =
        edit("Container", json!({"env": env("A=1 B=1")}), json!({"env": env("C=1 B=2 A=2 C=2")}));
    assert_eq!(edited["env"], env("A=2 B=2 C=2"));
    let more = json!({"metadata": {"finalizers": ["c", "a"]}});
    let edited = overlay(&with_finalizers(&["a", "b"]), &more).expect("it applies");
    assert_eq!(edited, Some(with_finalizers(&["a", "b", "c"])));
}

#[test]
fn append_adds_to_any_list() {
    let container = json!({"args": ["-v"], "env": env("A=1"), "command": null});
    let additions = json!({
        "$append/args": ["-v"], "$append/env": env("B=1 A=2"), "$append/command": ["sh"],
        "$append/envFrom": [{"prefix": "P"}], "$append/ports": [],
    });
    assert_eq!(
        edit("Container", container, additions),
        json!({"args": ["-v"], "env": env("A=2 B=1"), "command": ["sh"], "envFrom": [{"prefix": "P"}]})
    );
    let both = json!({"$append/args": ["c"], "args": ["b"], "$retainKeys": ["args"]});
    assert_eq!(
        edit("Container", json!({"args": ["a"], "tty": true}), both),
        json!({"args": ["b", "c"]})
    );
    let udp = json!({"port": 53, "protocol": "UDP"});
    let edited =
        edit("ServiceSpec", json!({"ports": [udp]}), json!({"$append/ports": [{"port": 53}]}));
    assert_eq!(edited["ports"], json!([udp, {"port": 53}]));
}

#[test]
fn setting_one_exclusive_field_drops_the_others() {
    let from = json!({"secretKeyRef": {"name": "s", "key": "k"}});
    let surge = json!({"maxSurge": 1});
    #[rustfmt::skip]
    let cases = [
        ("EnvVar", json!({"name": "A", "value": "1"}), json!({"valueFrom": from}), json!({"name": "A", "valueFrom": from})),
        ("EnvVar", json!({"valueFrom": from}), json!({"value": ""}), json!({"value": ""})),
        ("EnvVar", json!({"valueFrom": from}), json!({"value": null}), json!({"valueFrom": from})),
        ("EnvVarSource", from.clone(), json!({"fieldRef": {}}), json!({"fieldRef": {}})),
        ("Probe", json!({"httpGet": {}, "periodSeconds": 1}), json!({"exec": {}}), json!({"exec": {}, "periodSeconds": 1})),
        ("Volume", json!({"name": "v", "emptyDir": {}}), json!({"secret": {}}), json!({"name": "v", "secret": {}})),
        ("Volume", json!({"emptyDir": {}}), json!({"emptyDir": {"$patch": "delete"}, "nfs": {}}), json!({"nfs": {}})),
        ("Volume", json!({"nfs": {}}), json!({"emptyDir": {"$patch": "delete"}}), json!({"nfs": {}})),
        ("DeploymentStrategy", json!({"rollingUpdate": surge}), json!({"type": "Recreate"}), json!({"type": "Recreate"})),
        ("DeploymentStrategy", json!({"type": "Recreate"}), json!({"rollingUpdate": surge}), json!({"rollingUpdate": surge})),
        ("DeploymentStrategy", json!({"rollingUpdate": surge}), json!({"type": "RollingUpdate"}), json!({"type": "RollingUpdate", "rollingUpdate": surge})),
        ("DaemonSetUpdateStrategy", json!({"rollingUpdate": surge}), json!({"type": "OnDelete"}), json!({"type": "OnDelete"})),
        ("SeccompProfile", json!({"type": "Unconfined"}), json!({"localhostProfile": "p"}), json!({"type": "Localhost", "localhostProfile": "p"})),
        ("PersistentVolumeSpec", json!({"nfs": {}, "volumeMode": "Block"}), json!({"csi": {}}), json!({"csi": {}, "volumeMode": "Block"})),
    ];
    for (kind, object, patch, expected) in cases {
        assert_eq!(edit(kind, object, patch), expected, "{kind}");
    }
}

#[test]
fn a_mistake_is_an_error_with_its_cure() {
    let spec = json!({"containers": [{"name": "controller", "image": "a", "args": ["a"]}]});
    let inside = |mut fields: Value| {
        fields["name"] = json!("controller");
        json!({"containers": [fields]})
    };
    #[rustfmt::skip]
    let cases = [
        (json!({"hostNetwrok": true}), ".hostNetwrok: the schema has no such field; did you mean `hostNetwork`?"),
        (json!({"hostNetwrok": null}), "did you mean `hostNetwork`?"),
        (json!({"image": "b"}), "indent it under an item of .containers?"),
        (json!({"tolerations": [{"kye": "a"}]}), ".tolerations[0].kye: the schema has no such field; did you mean `key`?"),
        (json!({"containers": [{"nmae": "controller"}]}), "did you mean `name`?"),
        (json!({"containers": [{"name": "controler"}]}), r#"new container with no image; did you mean "controller"?"#),
        (json!({"$append/containers": [{"name": "x"}]}), r#"name one that is there: "controller""#),
        (json!({"initContainers": [{"name": "x"}]}), "no image; give it one"),
        (json!({"containers": {"name": "controller"}}), ".containers: expected a list, but found an object"),
        (json!({"containers": [null]}), ".containers[0]: expected an object, but found null"),
        (json!({"tolerations": [{"key": "a", "$patch": "delete"}]}), "replaced whole"),
        (json!({"nodeSelector": {"a": true}}), ".nodeSelector.a: expected a string; quote the value"),
        (inside(json!({"ports": [{"containerPort": "80"}]})), "expected an integer"),
        (inside(json!({"resources": {"limits": {"cpu": "1 core"}}})), ".limits.cpu: "),
        (inside(json!({"$append/arg": ["b"]})), "did you mean `args`?"),
        (inside(json!({"$append/args": [1]})), r#"[name="controller"].args[0]: expected a string"#),
        (inside(json!({"$append/args": "b"})), "expected a list"),
        (inside(json!({"$apend/args": ["b"]})), "expected `$append/`"),
        (inside(json!({"$append/image": ["b"]})), "the directive is for a list"),
    ];
    for (patch, message) in cases {
        let error = refusal("PodSpec", spec.clone(), patch).to_string();
        assert!(error.contains(message), "{error}");
    }
    // The object's own mistakes are left alone, and can be removed.
    let edited = edit("PodSpec", json!({"a": 1, "b": 1}), json!({"a": null}));
    assert_eq!(edited, json!({"b": 1}));
}

#[test]
fn the_directives_of_a_strategic_patch_work() {
    let object = pod(json!({"image": "a", "env": env("A=1 B=1 C=1"), "resources": {"claims": []}}));
    let order = json!([{"name": "C"}, {"name": "D"}, {"name": "A"}]);
    for fields in [
        json!({"env": [{"name": "B", "$patch": "delete"}]}),
        json!({"env": [{"$patch": "replace"}, {"name": "D"}]}),
        json!({"env": env("D=1"), "$setElementOrder/env": order}),
        json!({"resources": {"$patch": "replace", "limits": {"cpu": 1}}}),
        json!({"resources": {"$patch": "delete"}, "lifecycle": {"$patch": "delete"}}),
        json!({"$retainKeys": ["name", "image"]}),
    ] {
        let changes = pod(fields);
        assert_eq!(overlay(&object, &changes), patch(&object, &changes).map(Some), "{changes}");
    }
    let fewer = json!({"metadata": {"$deleteFromPrimitiveList/finalizers": ["a"]}});
    assert_eq!(overlay(&with_finalizers(&["a", "b"]), &fewer), Ok(Some(with_finalizers(&["b"]))));
    let one = json!({"env": [{"name": "A", "$patch": "replace"}]});
    let edited = edit("Container", json!({"env": env("A=1 B=1")}), one);
    assert_eq!(edited["env"], json!([{"name": "A"}, {"name": "B", "value": "1"}]));
    assert_eq!(overlay(&object, &json!({"$patch": "delete"})), Ok(None));
}

#[test]
fn a_custom_resource_merges_by_its_crd() {
    let widget =
        |spec: Value| json!({"apiVersion": "example.com/v1", "kind": "Widget", "spec": spec});
    let object = widget(json!({"parts": [{"id": 1}], "tags": ["a"], "size": 1}));
    let changes = json!({"spec": {"parts": [{"id": 1, "side": "left"}], "$append/tags": ["b"], "size": null}});
    let merged = widget(json!({"parts": [{"id": 1, "side": "left"}], "tags": ["a", "b"]}));
    let replacing = Overlay::new().unkeyed_lists(UnkeyedLists::Replace);
    assert_eq!(replacing.apply(&object, &changes), Ok(Some(merged)));
    assert_eq!(overlay(&object, &json!({"$patch": "delete"})), Ok(None));

    let part = json!({"id": {"type": "integer"}, "side": {"type": "string", "default": "right"}});
    let spec = json!({"type": "object", "properties": {
        "size": {"type": "integer"},
        "tags": {"type": "array", "items": {"type": "string"}},
        "parts": {
            "type": "array", "items": {"type": "object", "properties": part},
            "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["id", "side"],
        },
    }});
    let root = json!({"type": "object", "properties": {"spec": spec}});
    let crd = json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "spec": {
        "group": "example.com", "names": {"kind": "Widget", "plural": "widgets"}, "scope": "Cluster",
        "versions": [{"name": "v1", "schema": {"openAPIV3Schema": root}}],
    }});
    let schema = Schema::builtin().with_crds(&crd).expect("the definition is valid");
    let typed = Overlay::new().schema(&schema);
    let merged =
        widget(json!({"parts": [{"id": 1}, {"id": 1, "side": "left"}], "tags": ["a", "b"]}));
    assert_eq!(typed.apply(&object, &changes), Ok(Some(merged)));
    let error = typed.apply(&object, &json!({"spec": {"szie": 2}})).expect_err("it is misspelt");
    assert!(error.message().ends_with("did you mean `size`?"), "{error}");
}

#[test]
fn the_deepest_patch_fits_a_small_stack() {
    let levels = kubepatch::limits::MAX_DEPTH - 1;
    let in_objects = (1..levels).fold(json!({}), |inner, _| json!({"a": inner}));
    let in_lists = (1..levels).fold(json!([]), |inner, _| json!([inner]));
    let widget =
        json!({"apiVersion": "example.com/v1", "kind": "Widget", "a": in_objects, "b": in_lists});
    let text = widget.to_string();
    let thread = std::thread::Builder::new().stack_size(512 << 10);
    let same = thread.spawn(move || overlay(&text, &text) == Ok(Some(text.clone())));
    assert!(same.expect("a thread starts").join().expect("it ends"));
}

#[test]
fn dumped_yaml_leaves_out_null_documents() {
    let documents = [json!(null), json!({"a": "x\n---\ny\n"}), json!(null), json!({})];
    assert_eq!(dump_yaml(&documents).as_deref(), Ok("a: |\n  x\n  ---\n  y\n---\n{}\n"));
}

#[test]
fn label_selectors_read_as_in_kubectl() {
    let (arena, labels) = (Arena::new(), json!({"app": "web", "example.com/n": "5", "blank": ""}));
    let labels = value::read(&arena, &labels).ok().and_then(|it| it.as_map()).expect("a map");
    let selects = |text: &str| text.parse::<LabelSelector>().map(|it| it.selects(labels)).ok();
    for text in [
        "",
        "app",
        "!x",
        "app = web,x!=1",
        "app==web",
        "blank=",
        "app in (a, web),x notin(a)",
        "example.com/n>4",
    ] {
        assert_eq!(selects(text), Some(true), "{text}");
    }
    for text in
        ["x", "!app", "app=web,x", "x=", "app notin (web)", "app in ()", "example.com/n<5", "app>1"]
    {
        assert_eq!(selects(text), Some(false), "{text}");
    }
    for text in ["app,", "=a", "app=a b", "app in a", "app in (a", "!app=a", "app>x", "app: web"] {
        assert_eq!(selects(text), None, "{text}");
    }
}

#[test]
fn a_selector_object_is_the_selector_of_its_text() {
    let parsed = |selector: Value| {
        let arena = Arena::new();
        let selector = value::read(&arena, &selector).ok().and_then(|it| it.as_map());
        LabelSelector::from_object(selector.expect("a map"))
    };
    let expressions = json!([
        {"key": "tier", "operator": "NotIn", "values": ["db", "cache"]},
        {"key": "canary", "operator": "DoesNotExist"},
    ]);
    let selector = parsed(json!({"matchLabels": {"app": "web"}, "matchExpressions": expressions}));
    assert_eq!(selector, "app=web,tier notin (db,cache),!canary".parse());
    assert_eq!(selector.expect("valid").to_string(), "app=web,!canary,tier notin (cache,db)");
    assert!(parsed(json!({})).expect("valid").is_empty());
    for expression in [
        json!({"key": "a", "operator": "In"}),
        json!({"key": "a", "operator": "Exists", "values": ["b"]}),
        json!({"key": "a", "operator": "Gt", "values": ["1"]}),
        json!({"key": "a b", "operator": "Exists"}),
    ] {
        let error = parsed(json!({"matchExpressions": [expression]})).expect_err("invalid");
        assert_eq!(error.path().to_string(), ".matchExpressions[0]");
    }
}
