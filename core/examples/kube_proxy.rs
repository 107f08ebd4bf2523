//! kubeadm and kubectl have written the kube-proxy DaemonSet. Would a third manager's apply go through?

use kubepatch::{ErrorKind, Write};
use serde_json::{Value, json};

fn kube_proxy(spec: Value) -> Value {
    json!({
        "apiVersion": "apps/v1",
        "kind": "DaemonSet",
        "metadata": {"name": "kube-proxy", "namespace": "kube-system"},
        "spec": spec,
    })
}

fn installed(image: &str) -> Value {
    let labels = json!({"k8s-app": "kube-proxy"});
    let container = json!({"name": "kube-proxy", "image": image, "command": ["kube-proxy"]});
    kube_proxy(json!({
        "selector": {"matchLabels": labels},
        "template": {"metadata": {"labels": labels}, "spec": {"containers": [container]}},
    }))
}

pub(crate) fn main() -> kubepatch::Result<()> {
    let live = Write::by("kubeadm").create(&installed("kube-proxy:v1.27.0"))?;

    let plan = kubepatch::client_side_apply(Some(&live), &installed("kube-proxy:v1.27.1"))?;
    let patch = plan.patch.expect("the image differs");
    let live =
        Write::by("kubectl-client-side-apply").patch(Some(&live), &patch, plan.patch_type)?;

    let container = json!({"name": "kube-proxy", "image": "kube-proxy:v1.27.2", "command": ["kube-proxy", "--v=2"]});
    let manifest = kube_proxy(json!({"template": {"spec": {"containers": [container]}}}));
    let refusal =
        Write::by("deployer").apply(Some(&live), &manifest).expect_err("others own both fields");
    println!("{refusal}\n");
    assert_eq!(refusal.kind(), ErrorKind::Conflict);
    assert_eq!(
        refusal.to_string(),
        r#"Apply failed with 2 conflicts: conflicts with "kubeadm" using apps/v1:
- .spec.template.spec.containers[name="kube-proxy"].command
conflicts with "kubectl-client-side-apply" using apps/v1:
- .spec.template.spec.containers[name="kube-proxy"].image"#
    );

    let stored = Write::by("deployer").force(true).apply(Some(&live), &manifest)?;
    let owners = kubepatch::owners(&stored)?;
    for conflict in refusal.conflicts() {
        let of_field = owners.iter().filter(|owner| owner.path == conflict.path);
        let managers: Vec<_> = of_field.map(|owner| owner.manager.as_str()).collect();
        println!("with force, {} belongs to {managers:?}", conflict.path);
        assert_eq!(managers, ["deployer"]);
    }
    Ok(())
}
