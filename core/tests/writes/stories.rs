//! The examples check their own results.

#[path = "../../examples/kube_proxy.rs"]
mod kube_proxy;
#[path = "../../examples/smallest_patch.rs"]
mod smallest_patch;
#[path = "../../examples/stale_replace.rs"]
mod stale_replace;

#[test]
fn a_third_manager_conflicts_with_kubeadm_and_kubectl() -> kubepatch::Result<()> {
    kube_proxy::main()
}

#[test]
fn only_writes_that_hold_a_stale_version_are_refused() -> kubepatch::Result<()> {
    stale_replace::main()
}

#[test]
fn the_smallest_patch_keeps_another_writers_change() -> kubepatch::Result<()> {
    smallest_patch::main()
}
