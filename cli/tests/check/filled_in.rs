//! What a deploy tool fills in, or does, after the manifests are written.

use super::files::tree;
use super::*;

#[test]
fn a_variable_is_unchecked_and_hides_no_other_error() {
    let counted = WEB.replace(": 2", ": ${COUNT:=2}");
    let with_limit = format!(
        "{WEB}        resources:\n          requests: {{cpu: 2}}\n          limits:\n            cpu: ${{CPU}}\n"
    );
    let disabled = "name: ${APP}\n  labels: {kustomize.toolkit.fluxcd.io/substitute: disabled}";
    for (manifest, expected) in [
        (WEB.replace("web:1", "web:${TAG}"), "created"),
        (WEB.replace("name: web", "name: ${APP}-web"), "unchecked unchecked"),
        (counted.clone(), "unchecked unchecked"),
        (with_limit, "unchecked unchecked"),
        (counted.replace("name: app", "name: App"), "refused FieldValueInvalid unchecked"),
        (WEB.replace("replicas: 2", "replikas: ${COUNT}"), "refused FieldValueNotSupported"),
        (WEB.replace("name: web", "name: $${APP}"), "refused FieldValueInvalid"),
        (WEB.replace("name: web", disabled), "refused FieldValueInvalid"),
    ] {
        Folder::with(&[("a", &manifest)]).assert_outcomes("a", &[expected]);
    }
    let folder = Folder::with(&[("old", &counted), ("new", &counted.replace("web:1", "web:2"))]);
    folder.assert_prints("check new --base old", "+ ");
    assert_eq!(folder.run("check old --base old --fail-on change").code, 0);
    assert_eq!(folder.run("check new --base old --fail-on change").code, 1);
}

#[test]
fn a_sops_file_is_checked_without_its_encrypted_values() {
    let secret = |name: &str, ciphertext: &str| {
        format!(
            "apiVersion: v1\nkind: Secret\nmetadata: {{name: {name}}}\n\
             type: kubernetes.io/dockerconfigjson\nimmutable: true\n\
             data:\n  a: ENC[AES256_GCM,data:{ciphertext},type:str]\n\
             stringData:\n  .dockerconfigjson: ENC[AES256_GCM,data:AA,type:str]\nsops: {{version: 3.9.0}}\n"
        )
    };
    let live = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nimmutable: true\n\
        type: kubernetes.io/dockerconfigjson\ndata: {a: MQ==, .dockerconfigjson: e30=}\n";
    let folder = Folder::with(&[
        ("a", &secret("s", "AA")),
        ("b", &secret("s", "BB")),
        ("bad", &secret("S", "AA")),
        ("live", live),
    ]);
    folder.assert_outcomes("a", &["created"]);
    folder.assert_outcomes("a --base a", &["unchanged"]);
    folder.assert_outcomes("a --live live", &["unchanged"]);
    // A new ciphertext may hold the same value.
    folder.assert_verdicts("b --base a", 0, "unchecked");
    folder.assert_verdicts("bad", 1, "refused");
}

#[test]
fn what_a_kustomization_overrides_is_unchecked() {
    let namespace = "apiVersion: v1\nkind: Namespace\nmetadata: {name: _}\n";
    let patch =
        "- target: {kind: Deployment}\n  patch: '[{op: replace, path: /spec/replicas, value: 1}]'";
    let folder = tree(&[
        ("base/kustomization.yaml", "resources: [namespace.yaml, web.yaml, other.yaml]\n"),
        ("base/namespace.yaml", namespace),
        ("base/other.yaml", &config_map("_", "1")),
        ("base/web.yaml", &WEB.replace(": 2", ": -2")),
        (
            "prod/kustomization.yaml",
            &format!("namespace: a\nresources: [../base]\npatches:\n{patch}"),
        ),
    ]);
    folder.assert_verdicts(".", 1, "unchecked refused unchecked");
    folder.assert_verdicts(
        ". --base . --server-side --exclude other.yaml",
        0,
        "unchecked unchecked",
    );
    folder.assert_verdicts("base", 1, "refused refused refused");
}

#[test]
fn an_object_that_its_deploy_tool_replaces_passes() {
    for (annotations, verdict) in [
        ("argocd.argoproj.io/hook: PreSync", "changed"),
        ("argocd.argoproj.io/hook: Skip", "needs-replace"),
        ("argocd.argoproj.io/sync-options: 'Force=true,Replace=true'", "changed"),
        ("argocd.argoproj.io/sync-options: Replace=true", "needs-replace"),
        ("kustomize.toolkit.fluxcd.io/force: enabled", "changed"),
        ("kustomize.toolkit.fluxcd.io/force: disabled", "needs-replace"),
        ("helm.sh/hook: pre-upgrade", "changed"),
        ("helm.sh/hook: pre-upgrade, helm.sh/hook-delete-policy: hook-failed", "needs-replace"),
    ] {
        let old = WEB.replace("name: web", &format!("name: web\n  annotations: {{{annotations}}}"));
        let new = old.replace("app: web", "app: b");
        let folder =
            Folder::with(&[("old", &old), ("new", &new), ("bad", &new.replace(": 2", ": -2"))]);
        folder.assert_verdicts("new --base old", i32::from(verdict != "changed"), verdict);
        folder.assert_verdicts("bad --base old", 1, "refused");
    }
    let claim = |mode| {
        format!(
            "apiVersion: v1\nkind: PersistentVolumeClaim\n\
             metadata: {{name: a, annotations: {{kustomize.toolkit.fluxcd.io/force: enabled}}}}\n\
             spec: {{accessModes: [{mode}], resources: {{requests: {{storage: 1Gi}}}}}}\n"
        )
    };
    let folder =
        Folder::with(&[("old", &claim("ReadWriteOnce")), ("new", &claim("ReadWriteMany"))]);
    folder.assert_outcomes("new --base old", &["changed data-loss replaced"]);
}

#[test]
fn a_placeholder_neither_hides_nor_causes_a_replacement() {
    let counted = WEB.replace(": 2", ": ${COUNT}");
    let service = "apiVersion: v1\nkind: Service\nmetadata: {name: a}\n\
        spec: {type: '${TYPE}', externalTrafficPolicy: Local, ports: [{port: 80}]}\n";
    let mounted = format!(
        "{WEB}        volumeMounts: [{{name: data, mountPath: /a}}]\n      volumes: [{{name: '${{V}}'}}]\n"
    );
    let folder = Folder::with(&[
        ("counted", &counted),
        ("renamed", &counted.replace("app: web", "app: b")),
        ("variable", &WEB.replace("app: web", "app: '${APP}'")),
        ("web", WEB),
        ("service", service),
        ("mounted", &mounted),
    ]);
    folder.assert_verdicts("renamed --base counted", 1, "needs-replace");
    assert_eq!(folder.verdicts("web --base variable").0, 0);
    folder.assert_verdicts("service mounted", 0, "unchecked unchecked");
}

#[test]
fn a_kustomizations_labels_excuse_only_what_they_set() {
    let folder = tree(&[
        ("old/web.yaml", WEB),
        ("new/web.yaml", &WEB.replace("app: web", "app: b")),
        ("new/kustomization.yaml", "{resources: [web.yaml], commonLabels: {team: a}}"),
    ]);
    folder.assert_verdicts("new --base old", 1, "needs-replace");
    folder.write("new/web.yaml", WEB.replace("  selector:\n    matchLabels: {app: web}\n", ""));
    folder.assert_verdicts("new", 0, "unchecked");
}
