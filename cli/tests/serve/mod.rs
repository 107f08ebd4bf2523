//! `kubepatch serve`. What it answers is tested with the cluster, and with kubectl.
#![cfg(unix)]

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};

use crate::{Folder, config_map, config_maps};

/// A server that has said that it is ready.
struct Serving(Child);

impl Serving {
    fn start(folder: &Folder, arguments: &str) -> Self {
        let child = folder.command(arguments).stdout(Stdio::piped()).spawn();
        let (mut serving, mut line) = (Self(child.expect("the command starts")), String::new());
        let out = serving.0.stdout.take().expect("the output is piped");
        BufReader::new(out).read_line(&mut line).expect("the output is text");
        assert!(line.starts_with("Serving https://127.0.0.1:"), "{line}");
        serving
    }

    fn stop(mut self, signal: &str) {
        let kill = format!("kill -{signal} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().is_ok_and(|it| it.success()));
        assert_eq!(self.0.wait().expect("the command exits").code(), Some(0));
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn kubeconfig(folder: &Folder) -> Option<String> {
    std::fs::read_to_string(folder.0.path().join("config")).ok()
}

#[test]
fn a_signal_ends_it_cleanly_and_takes_the_kubeconfig_away() {
    let folder = Folder::with(&[]);
    for signal in ["INT", "TERM", "HUP"] {
        let serving = Serving::start(&folder, "serve --kubeconfig config");
        let written = kubeconfig(&folder).unwrap();
        assert!(written.contains("server: https://127.0.0.1:"));
        // As `kubectl config set-context` would.
        folder.write("config", written.replace("namespace: default", "namespace: shop"));
        serving.stop(signal);
        assert_eq!(kubeconfig(&folder), None);
    }
}

#[test]
fn a_later_server_takes_over_the_kubeconfig_and_keeps_it() {
    let folder = Folder::with(&[("config", "")]);
    let earlier = Serving::start(&folder, "serve --kubeconfig config");
    let first = kubeconfig(&folder).unwrap();
    let _later = Serving::start(&folder, "serve --kubeconfig config");
    earlier.stop("TERM");
    assert_ne!(kubeconfig(&folder).unwrap(), first);
}

#[test]
fn the_users_own_kubeconfig_is_kept() {
    let real = "apiVersion: v1\nkind: Config\nclusters: [{name: production}]\n";
    let folder = Folder::with(&[("config", real)]);
    folder.run("serve --kubeconfig config").assert_fails("--kubeconfig config: it exists");
    assert_eq!(kubeconfig(&folder).unwrap(), real);
}

#[test]
fn a_namespace_may_come_after_its_objects() {
    let namespace = "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}";
    let folder = Folder::with(&[("a", &config_map("shop/a", "1")), ("b", namespace)]);
    Serving::start(&folder, "serve --kubeconfig config a b").stop("TERM");
}

#[test]
fn a_server_that_cannot_start_says_why_and_writes_no_kubeconfig() {
    let folder = Folder::with(&[
        ("two", &config_maps(&[("a", "1"), ("Bad_Name", "1")])),
        ("one", &config_map("shop/a", "1")),
        ("broken", "a: ["),
    ]);
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    for (arguments, message) in [
        ("two", "in two: document 2"),
        ("one", "namespaces \"shop\" not found\n  in one: document 1"),
        ("broken", "error: broken: "),
        ("missing", "error: missing: "),
        ("--crd one", "one: there is no CustomResourceDefinition"),
        ("--openapi one", "a server cannot take --openapi"),
        ("--kubernetes-version 1.2", "is too old"),
        ("--feature-gates NoSuchGate=true", "NoSuchGate"),
        (&format!("--port {port}"), &format!("cannot listen on port {port}")),
    ] {
        folder.run(&format!("serve --kubeconfig config {arguments}")).assert_fails(message);
        assert_eq!(kubeconfig(&folder), None);
    }
}

#[test]
fn a_refused_seed_does_not_leave_a_dead_servers_kubeconfig() {
    let folder = Folder::with(&[("refused", &config_map("Bad_Name", "1"))]);
    let living = Serving::start(&folder, "serve --kubeconfig config");
    folder.run("serve --kubeconfig config refused").assert_fails("Bad_Name");
    assert!(kubeconfig(&folder).is_some());
    // It is killed, and has no time to remove the file.
    drop(living);
    folder.run("serve --kubeconfig config refused").assert_fails("Bad_Name");
    assert_eq!(kubeconfig(&folder), None);
}

#[test]
fn a_command_gets_the_kubeconfig_and_gives_the_exit_code() {
    let script =
        "cp \"$KUBECONFIG\" config; printf %s \"$KUBECONFIG$KUBERNETES_SERVICE_HOST\"; exit 7";
    let folder = Folder::with(&[("script", script)]);
    let mut command = folder.command("serve --controllers none -- sh script");
    let output = command.env("KUBERNETES_SERVICE_HOST", "pod.invalid").output().unwrap();
    assert_eq!(output.status.code(), Some(7));
    assert!(kubeconfig(&folder).unwrap().contains("server: https://127.0.0.1:"));
    let path = String::from_utf8(output.stdout).unwrap();
    assert!(path.starts_with('/') && path.ends_with("/kubeconfig"), "{path}");
    assert!(!std::path::Path::new(&path).exists());
}

#[test]
fn a_command_gets_the_signal_and_is_not_run_without_a_server() {
    let folder = Folder::with(&[
        ("script", "kill -TERM $PPID; exec sleep 60"),
        ("refused", &config_map("Bad_Name", "1")),
    ]);
    assert_eq!(folder.command("serve -- sh script").status().unwrap().code(), Some(128 + 15));
    folder.run("serve refused -- touch config").assert_fails("Bad_Name");
    folder.run("serve --kubeconfig config -- ./absent").assert_fails("cannot run ./absent");
    assert_eq!(kubeconfig(&folder), None);
}
