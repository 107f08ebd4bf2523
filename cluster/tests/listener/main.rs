//! The server over HTTPS.
#![allow(clippy::unwrap_used)]

#[allow(dead_code)]
#[path = "../server/client.rs"]
mod api;
mod certificates;
mod client;
mod conversion;
mod hook;
mod kubeconfig;
mod watches;
mod webhooks;

use std::io::{ErrorKind, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use client::{Client, address, socket};
use kubepatch_cluster::{Cluster, MAX_BODY_BYTES, Server};
use serde_json::json;

const LIST: &str = "GET /api/v1/namespaces/default/configmaps";
const CREATE: &str = "POST /api/v1/namespaces/default/configmaps";
const CHUNKED: &str = "Transfer-Encoding: chunked\r\n";

fn server() -> Server {
    Cluster::new().listen(0).unwrap()
}

fn config_map(name: &str, value: &str) -> String {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": {"k": value}})
        .to_string()
}

/// A valid object, with as many spaces after it as make `length`.
fn padded(name: &str, length: usize) -> String {
    let object = config_map(name, "");
    let padding = " ".repeat(length - object.len());
    object + &padding
}

#[test]
fn the_certificate_is_for_loopback_and_for_one_server() {
    let (server, other) = (server(), server());
    assert!(server.url().starts_with("https://127.0.0.1:"));
    let trusts = |kubeconfig, host| {
        let mut stream = Client::new(kubeconfig, host, socket(&server)).stream.into_inner();
        stream.conn.complete_io(&mut stream.sock).is_ok()
    };
    assert!(trusts(server.kubeconfig(), "127.0.0.1"));
    assert!(trusts(server.kubeconfig(), "localhost"));
    assert!(!trusts(server.kubeconfig(), "example.com"));
    assert!(!trusts(other.kubeconfig(), "127.0.0.1"));
}

#[test]
fn a_request_without_the_token_is_refused_and_does_nothing() {
    let (server, other) = (server(), server());
    let mut client = Client::of(&server);
    let right = client.authorization.clone();
    for wrong in [
        String::new(),
        "Authorization: Bearer\r\n".to_owned(),
        Client::of(&other).authorization,
        right.replace("Bearer", "Basic"),
        right.replace("\r\n", "x\r\n"),
        format!("{}\r\n", &right[..right.len() - 3]),
    ] {
        client.authorization = wrong;
        for target in [CREATE, "POST /kubepatch/seed", "GET /version"] {
            let (code, status) = client.request(target, &config_map("a", ""));
            assert_eq!((code, &status["reason"]), (401, &json!("Unauthorized")), "{target}");
        }
    }
    client.authorization = right.replace("Bearer", "bearer");
    assert_eq!(client.request(LIST, "").1["items"], json!([]));
}

#[test]
fn plain_http_is_told_to_use_https() {
    let server = server();
    let (mut socket, mut answer) = (socket(&server), String::new());
    socket.write_all(b"GET /version HTTP/1.1\r\n\r\n").unwrap();
    socket.read_to_string(&mut answer).unwrap();
    assert!(answer.starts_with("HTTP/1.0 400") && answer.contains("HTTPS server"), "{answer}");
}

#[test]
fn a_body_may_fill_the_limit_whole_or_in_chunks() {
    let server = server();
    let mut client = Client::of(&server);
    assert_eq!(client.request(CREATE, &padded("whole", MAX_BODY_BYTES)).0, 201);
    let body = padded("chunks", MAX_BODY_BYTES);
    client.send_head(CREATE, CHUNKED);
    [&body[..20], &body[20..], ""].into_iter().for_each(|chunk| client.send_chunk(chunk));
    assert_eq!(client.response().0, 201);
}

#[test]
fn a_body_is_refused_as_soon_as_it_is_past_the_limit() {
    let server = server();
    let mut announced = Client::of(&server);
    announced.send_head(CREATE, &format!("Content-Length: {}\r\n", MAX_BODY_BYTES + 1));
    let mut asking = Client::of(&server);
    asking.send_head(CREATE, "Content-Length: 99999999999999\r\nExpect: 100-continue\r\n");
    let mut unfinished = Client::of(&server);
    unfinished.send_head(CREATE, CHUNKED);
    unfinished.send_chunk(&padded("a", MAX_BODY_BYTES + 1));
    for mut client in [announced, asking, unfinished] {
        let (code, status) = client.response();
        assert_eq!((code, &status["reason"]), (413, &json!("RequestEntityTooLarge")));
    }
}

#[test]
fn a_client_that_sends_all_before_it_reads_gets_its_refusal() {
    let server = server();
    let mut client = Client::of(&server);
    // More than the sockets can hold.
    assert_eq!(client.request(CREATE, &padded("a", 8 * MAX_BODY_BYTES)).0, 413);
    assert_eq!(client.request(LIST, "").1["items"], json!([]));
}

#[test]
fn a_broken_chunk_is_a_bad_request_and_stores_nothing() {
    let server = server();
    let mut client = Client::of(&server);
    client.send_head(CREATE, CHUNKED);
    client.send_chunk(&config_map("a", ""));
    client.write("no length\r\n");
    assert_eq!(client.response().0, 400);
    assert_eq!(Client::of(&server).request(LIST, "").1["items"], json!([]));
}

#[test]
fn a_stalled_client_holds_up_no_other() {
    let server = server();
    let (_silent, mut unfinished) = (socket(&server), Client::of(&server));
    unfinished.send_head(CREATE, "Content-Length: 100\r\n");
    assert_eq!(Client::of(&server).request(LIST, "").0, 200);
}

#[test]
fn a_panic_fails_one_request() {
    static IS_BROKEN: AtomicBool = AtomicBool::new(false);
    fn clock() -> i64 {
        assert!(!IS_BROKEN.swap(false, Ordering::SeqCst), "the clock is broken");
        1_700_000_000
    }
    let host = kubepatch_cluster::call::Host { clock, seed: 1, webhook_client: None };
    let server = Cluster::builder().build_on(host).listen(0).unwrap();
    let mut client = Client::of(&server);
    IS_BROKEN.store(true, Ordering::SeqCst);
    let (code, status) = client.request(CREATE, &config_map("a", ""));
    assert_eq!((code, &status["reason"]), (500, &json!("InternalError")));
    assert!(status["message"].as_str().unwrap().ends_with("the clock is broken"));
    assert_eq!(client.request(CREATE, &config_map("a", "")).0, 201);
}

#[test]
fn a_taken_port_is_an_error() {
    let server = server();
    let port = address(&server).split_once(':').unwrap().1.parse().unwrap();
    assert_eq!(Cluster::new().listen(port).unwrap_err().kind(), ErrorKind::AddrInUse);
}

#[test]
fn another_user_and_a_service_account_may_do_only_what_roles_grant() {
    let server = server();
    let mut administrator = Client::of(&server);
    let client_for = |user, groups| {
        Client::new(&server.kubeconfig_for(user, groups).unwrap(), "localhost", socket(&server))
    };
    assert_eq!(client_for("dev", &["system:masters"]).request(LIST, "").0, 200);
    let mut client = client_for("dev", &[]);
    assert_eq!(client.request(LIST, "").0, 403);
    client.authorization += "Impersonate-User: admin\r\nImpersonate-Group: system:masters\r\n";
    assert_eq!(client.request(LIST, "").0, 403);

    let accounts = "/api/v1/namespaces/default/serviceaccounts";
    let request = administrator.request(&format!("POST {accounts}/default/token"), "{}").1;
    let token = request["status"]["token"].as_str().unwrap();
    let mut code_with = |token: &str| {
        client.authorization = format!("Authorization: Bearer {token}\r\n");
        client.request(LIST, "").0
    };
    assert_eq!(code_with(token), 403);
    assert_eq!(code_with(&token[..token.len() - 1]), 401);
    administrator.request(&format!("DELETE {accounts}/default"), "");
    assert_eq!(code_with(token), 401);
}
