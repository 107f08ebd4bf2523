//! `kubepatch envtest`. `make conformance-envtest` runs controller-runtime's own tests on its programs.
#![cfg(unix)]

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::{Folder, Run};

/// A folder whose `bin` has the two programs.
fn installed() -> Folder {
    // Beside the command, so that it is linked. A copy cannot be run while another test forks.
    let folder = Folder(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).expect("a folder"));
    let run = folder.run("envtest bin --kubernetes-version 1.31");
    assert_eq!(run.out.trim_end(), folder.0.path().join("bin").to_string_lossy(), "{}", run.err);
    folder
}

fn apiserver(folder: &Folder, flags: &str) -> Run {
    let program = folder.0.path().join("bin/kube-apiserver");
    Run::of(Command::new(program).args(flags.split(' ')).current_dir(&folder.0))
}

#[track_caller]
fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        match attempt() {
            Some(result) => return result,
            None => assert!(Instant::now() < deadline),
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn it_fills_its_own_folder_again_and_spares_real_programs() {
    let folder = installed();
    assert_eq!(folder.run("envtest bin").code, 0);
    assert_eq!(apiserver(&folder, "--help").code, 0);
    folder.write("etcd", "the real one");
    folder.run("envtest .").assert_fails("that kubepatch did not put there");
    assert_eq!(std::fs::read(folder.0.path().join("etcd")).unwrap(), b"the real one");
}

#[test]
fn a_flag_that_is_not_modelled_is_refused() {
    let folder = installed();
    folder.write("apiserver.crt", "");
    folder.write("apiserver.key", "");
    for (flags, message) in [
        ("--token-auth-file=tokens", "--token-auth-file is not modelled"),
        ("--allow-privileged=false", "only true is modelled"),
        (
            "--enable-admission-plugins=Priority,AlwaysPullImages",
            "AlwaysPullImages is not modelled",
        ),
        ("--authorization-mode=Webhook", "only RBAC and AlwaysAllow"),
        ("--service-cluster-ip-range=10.0.0.0/24,fd00::/108", "one IPv4 range"),
        ("--runtime-config=api/all=false", "switches off"),
        ("--bind-address=example", "must be on loopback"),
        // The release is the one that the folder was filled for.
        ("--feature-gates=PodLevelResources=true", "1.31 has no feature gate"),
        // These pass, and the empty certificate is the first fault.
        ("--v=4 --audit-log-path - --etcd-servers=x --allow-privileged", "the server's key"),
    ] {
        apiserver(&folder, &format!("--secure-port=0 --cert-dir=. {flags}")).assert_fails(message);
    }
}

#[test]
fn etcd_is_healthy_until_its_parent_ends() {
    let folder = installed();
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let script = format!("bin/etcd --listen-client-urls=http://{address} --data-dir=x & read line");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script]).current_dir(&folder.0).stdin(Stdio::piped());
    let mut parent = shell.spawn().unwrap();

    let mut socket = eventually(|| TcpStream::connect(address).ok());
    socket.write_all(b"GET /health HTTP/1.1\r\nHost: etcd\r\n\r\n").unwrap();
    let mut answer = String::new();
    socket.read_to_string(&mut answer).unwrap();
    assert!(answer.starts_with("HTTP/1.1 200 "), "{answer}");

    // Waiting closes its input.
    parent.wait().unwrap();
    eventually(|| TcpListener::bind(address).ok());
}
