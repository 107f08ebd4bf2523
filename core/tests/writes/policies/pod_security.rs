use kubepatch::{ErrorKind, WarningCode};
use serde_json::{Value, json};

use super::{World, deployment, namespace, pod};
use crate::support::{assert_refused, merged};

/// `labels` are without their prefix.
fn labelled(labels: &[(&str, &str)]) -> Value {
    let full =
        |(key, value): &(&str, &str)| (format!("pod-security.kubernetes.io/{key}"), json!(value));
    namespace(labels.iter().map(full).collect())
}

fn with_container(fields: Value) -> Value {
    json!({"containers": [merged(&json!({"name": "app", "image": "app:1"}), &fields)]})
}

/// A Pod that the restricted level allows, but for these merge patches.
fn hardened(spec: Value, container_context: Value) -> Value {
    let context = json!({"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}});
    let mut base = with_container(json!({"securityContext": merged(&context, &container_context)}));
    base["securityContext"] =
        json!({"runAsNonRoot": true, "seccompProfile": {"type": "RuntimeDefault"}});
    pod(merged(&base, &spec))
}

/// What a release says of a Pod under a standard such as `baseline:v1.30`. Empty if it is allowed.
fn verdict(release: &str, standard: &str, pod: &Value) -> String {
    let (level, version) = standard.split_once(':').expect("LEVEL:VERSION");
    let world =
        World::at(release, &[labelled(&[("enforce", level), ("enforce-version", version)])]);
    let Err(error) = world.create(pod) else { return String::new() };
    let opening = format!(r#"pods "web" is forbidden: violates PodSecurity "{standard}": "#);
    error.message().strip_prefix(&opening).unwrap_or_else(|| panic!("{error}")).to_owned()
}

#[test]
fn each_baseline_control_refuses_at_its_field() {
    let context = |fields| with_container(json!({"securityContext": fields}));
    let probe = json!({"livenessProbe": {"tcpSocket": {"port": 1, "host": "db"}}});
    let app = r#".spec.containers[name="app"]"#;
    let cases = [
        (json!({"hostPID": true}), "host namespaces", ".spec.hostPID".to_owned()),
        (
            json!({"volumes": [{"name": "root", "hostPath": {"path": "/"}}]}),
            "hostPath volumes",
            r#".spec.volumes[name="root"].hostPath"#.to_owned(),
        ),
        (
            json!({"securityContext": {"sysctls": [{"name": "kernel.msgmax", "value": "1"}]}}),
            "forbidden sysctls",
            ".spec.securityContext.sysctls".to_owned(),
        ),
        (
            with_container(json!({"ports": [{"containerPort": 80, "hostPort": 80}]})),
            "hostPort",
            format!("{app}.ports"),
        ),
        (with_container(probe), "probe or lifecycle host", format!("{app}.livenessProbe")),
        (
            context(json!({"privileged": true})),
            "privileged",
            format!("{app}.securityContext.privileged"),
        ),
        (
            context(json!({"capabilities": {"add": ["CHOWN", "NET_RAW"]}})),
            "non-default capabilities",
            format!("{app}.securityContext.capabilities.add"),
        ),
        (
            context(json!({"seLinuxOptions": {"user": "root"}})),
            "seLinuxOptions",
            format!("{app}.securityContext.seLinuxOptions.user"),
        ),
        (
            context(json!({"seccompProfile": {"type": "Unconfined"}})),
            "seccompProfile",
            format!("{app}.securityContext.seccompProfile.type"),
        ),
        (
            context(json!({"appArmorProfile": {"type": "Unconfined"}})),
            "forbidden AppArmor profile",
            format!("{app}.securityContext.appArmorProfile.type"),
        ),
    ];
    let world = World::new(&[labelled(&[("enforce", "baseline")])]);
    assert!(world.create(&pod(json!({}))).is_ok());
    for (spec, control, path) in cases {
        let pod = pod(spec);
        assert!(verdict("1.37", "baseline:latest", &pod).starts_with(control), "{control}");
        assert_refused(world.create(&pod), 403, ErrorKind::Rejected, &path);
    }
}

#[test]
fn the_restricted_level_names_all_that_a_plain_pod_lacks() {
    let both = json!([{"name": "a", "image": "i"}, {"name": "b", "image": "i"}]);
    assert_eq!(
        verdict("1.37", "restricted:v1.21", &pod(json!({"containers": both}))),
        "allowPrivilegeEscalation != false (container \"a\", container \"b\": \
        securityContext.allowPrivilegeEscalation must be set to false), \
        runAsNonRoot != true (container \"a\", container \"b\": \
        securityContext.runAsNonRoot must be true, here or in the pod), \
        seccompProfile (container \"a\", container \"b\": \
        securityContext.seccompProfile.type must be RuntimeDefault or Localhost, here or in the pod)"
    );
    assert_eq!(verdict("1.37", "restricted:latest", &hardened(json!({}), json!({}))), "");
}

#[test]
fn a_standard_is_that_of_its_version_or_else_of_the_server() {
    let sysctl = json!({"sysctls": [{"name": "net.ipv4.tcp_rmem", "value": "1"}]});
    let tuned = hardened(json!({"securityContext": sysctl}), json!({}));
    let as_root = hardened(json!({"hostUsers": false}), json!({"runAsUser": 0}));
    let unmasked = hardened(json!({"hostUsers": false}), json!({"procMount": "Unmasked"}));
    let windows =
        pod(json!({"os": {"name": "windows"}, "securityContext": {"runAsNonRoot": true}}));
    for (release, standard, pod, is_allowed) in [
        ("1.37", "baseline:v1.32", &tuned, true),
        ("1.37", "baseline:v1.31", &tuned, false),
        ("1.31", "baseline:v1.999", &tuned, false),
        ("1.35", "restricted:latest", &as_root, true),
        ("1.35", "restricted:v1.34", &as_root, false),
        ("1.35", "restricted:v1.22", &as_root, true),
        ("1.34", "restricted:latest", &as_root, false),
        ("1.35", "baseline:latest", &unmasked, true),
        ("1.35", "restricted:latest", &unmasked, false),
        ("1.37", "restricted:v1.25", &windows, true),
        ("1.37", "restricted:v1.24", &windows, false),
    ] {
        let verdict = verdict(release, standard, pod);
        assert_eq!(verdict.is_empty(), is_allowed, "{release} {standard} {pod}: {verdict}");
    }
}

#[test]
fn a_workload_only_draws_a_warning() {
    let workload = deployment(&pod(json!({"hostIPC": true})));
    let enforcing = World::new(&[labelled(&[("enforce", "baseline")])]);
    assert!(enforcing.create(&workload).is_ok());
    assert_eq!(
        enforcing.warnings(&workload),
        [
            r#"would violate PodSecurity "baseline:latest": host namespaces (pod: hostIPC may not be true)"#
        ]
    );
    let quiet = World::new(&[labelled(&[("enforce", "baseline"), ("warn", "privileged")])]);
    assert_eq!(quiet.warnings(&workload), [""; 0]);
}

#[test]
fn a_running_pod_is_judged_again_only_for_a_new_image() {
    let live = World::new(&[]).create(&pod(json!({"hostIPC": true}))).unwrap();
    let world = World::new(&[labelled(&[("enforce", "baseline")])]);
    let relabelled = merged(&live, &json!({"metadata": {"labels": {"a": "b"}}}));
    assert!(world.write().update(Some(&live), &relabelled).is_ok());
    let mut upgraded = live.clone();
    upgraded["spec"]["containers"][0]["image"] = json!("app:2");
    assert_refused(
        world.write().update(Some(&live), &upgraded),
        403,
        ErrorKind::Rejected,
        ".spec.hostIPC",
    );
}

#[test]
fn a_namespace_may_keep_a_bad_label_but_not_get_one() {
    let world = World::new(&[]);
    for (key, value) in
        [("enforce", "strict"), ("audit-version", "1.30"), ("warn-version", "v1.01")]
    {
        let bad = labelled(&[(key, value)]);
        let path = format!(".metadata.labels.pod-security.kubernetes.io/{key}");
        assert_refused(world.create(&bad), 422, ErrorKind::Rejected, &path);
        assert!(world.write().update(Some(&bad), &bad).is_ok());
    }
}

#[test]
fn a_stricter_level_is_tried_on_the_pods_of_the_namespace() {
    let named = |name, spec| merged(&pod(spec), &json!({"metadata": {"name": name}}));
    let host_ipc = json!({"hostIPC": true});
    let world =
        World::new(&[named("b", host_ipc.clone()), named("a", host_ipc), named("c", json!({}))]);
    let relabel = |from, to| {
        let live = world.write().apply(None, &labelled(&[("enforce", from)])).unwrap();
        world.notes(WarningCode::ServerWarning, Some(&live), &labelled(&[("enforce", to)]))
    };
    assert_eq!(
        relabel("privileged", "baseline"),
        [
            r#"existing pods in namespace "shop" violate the new PodSecurity enforce level "baseline:latest""#,
            "a (and 1 other pod): host namespaces",
        ]
    );
    assert_eq!(relabel("restricted", "baseline"), [""; 0]);
}

#[test]
fn a_pod_that_an_earlier_plugin_refuses_draws_no_warning() {
    let limits = json!([{"type": "Container", "max": {"cpu": "1"}}]);
    let range = json!({"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "r", "namespace": "shop"}, "spec": {"limits": limits}});
    let world = World::new(&[labelled(&[("warn", "restricted")]), range]);
    let using = |cpu| pod(with_container(json!({"resources": {"limits": {"cpu": cpu}}})));
    assert_eq!(world.warnings(&using("1")).len(), 1);
    assert!(world.create(&using("2")).is_err());
    assert_eq!(world.warnings(&using("2")), [""; 0]);
}
