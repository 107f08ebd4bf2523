//! A controller updates a Pod's status after it was read. Which ways of writing still succeed?

use kubepatch::{Diff, ErrorKind, PatchType, Write};
use serde_json::json;

pub(crate) fn main() -> kubepatch::Result<()> {
    let mut read = Write::by("kubectl-run").create(&json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": "httpd", "namespace": "default"},
        "spec": {"containers": [{"name": "httpd", "image": "httpd:2.4"}]},
    }))?;
    // A dry run leaves resourceVersion to the cluster, whose part these lines play.
    read["metadata"]["resourceVersion"] = json!("100");
    let running = json!({"status": {"phase": "Running"}});
    let mut live = Write::by("kubelet").subresource("status").patch(
        Some(&read),
        &running,
        PatchType::Strategic,
    )?;
    live["metadata"]["resourceVersion"] = json!("101");

    let editor = Write::by("editor");
    let mut edited = read.clone();
    edited["metadata"]["labels"] = json!({"tier": "web"});

    let refusal = editor.update(Some(&live), &edited).expect_err("version 100 is stale");
    println!("replace: {}", refusal.message());
    assert_eq!(refusal.status().map(|status| &status["code"]), Some(&json!(409)));

    let patched =
        editor.patch(Some(&live), &kubepatch::diff(&read, &edited)?, PatchType::Strategic)?;
    println!(
        "patch: labels {}, phase {}",
        patched["metadata"]["labels"], patched["status"]["phase"]
    );
    assert_eq!(patched["metadata"]["labels"]["tier"], "web");
    assert_eq!(patched["status"]["phase"], "Running");

    let locked = Diff::new().lock(true).two_way(&read, &edited)?;
    let refusal =
        editor.patch(Some(&live), &locked, PatchType::Strategic).expect_err("it holds version 100");
    println!("locked patch: {}", refusal.message());
    assert_eq!(refusal.kind(), ErrorKind::Stale);

    edited["metadata"]["resourceVersion"].take();
    let replaced = editor.update(Some(&live), &edited)?;
    println!("replace with no version: labels {}", replaced["metadata"]["labels"]);
    assert_eq!(replaced["metadata"]["labels"]["tier"], "web");
    assert_eq!(replaced["status"]["phase"], "Running");
    Ok(())
}
