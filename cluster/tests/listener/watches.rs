//! Watches, in chunks and over WebSocket.

use std::io::{ErrorKind, Read};
use std::net::TcpStream;
use std::thread;
use std::time::{Duration, Instant};

use kubepatch_cluster::{Cluster, Server};
use serde_json::{Value, json};
use tokio_rustls::rustls::{ClientConnection, StreamOwned};
use tokio_tungstenite::tungstenite::protocol::Role;
use tokio_tungstenite::tungstenite::{Error, Message, WebSocket};

use crate::client::Client;
use crate::{CREATE, LIST, config_map, server};

const WATCH: &str = "/api/v1/namespaces/default/configmaps?watch=true";
const OBJECT: &str = "/api/v1/namespaces/default/configmaps/a";
/// The key and its answer are the example in RFC 6455.
const UPGRADE: &str = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n\
                       Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n";
const ACCEPTED: &str = "sec-websocket-accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=";

fn websocket(server: &Server, path: &str) -> WebSocket<StreamOwned<ClientConnection, TcpStream>> {
    let mut client = Client::of(server);
    client.send_head(&format!("GET {path}"), UPGRADE);
    let (code, headers) = client.head();
    assert_eq!(code, 101);
    assert!(headers.iter().any(|header| header == ACCEPTED), "{headers:?}");
    let read = client.stream.buffer().to_vec();
    WebSocket::from_partially_read(client.stream.into_inner(), read, Role::Client, None)
}

/// Reads what was sent before the server closed the connection, and fails if it stays open.
fn bytes_until_closed(stream: &mut impl Read) -> usize {
    let mut bytes = Vec::new();
    if let Err(error) = stream.read_to_end(&mut bytes) {
        let is_closed =
            matches!(error.kind(), ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset);
        assert!(is_closed, "{error}");
    }
    bytes.len()
}

#[test]
fn racing_clients_lose_no_update_and_a_watcher_sees_each_once_in_order() {
    const CLIENTS: usize = 8;
    const UPDATES: usize = 25;
    let count = |object: &Value| object["data"]["k"].as_str().unwrap().parse::<usize>().unwrap();
    let server = server();
    assert_eq!(Client::of(&server).request(CREATE, &config_map("a", "0")).0, 201);
    let mut watcher = Client::of(&server).watch(WATCH);
    // All start from one version, so that all but one must meet a conflict.
    let (_, first) = Client::of(&server).request(&format!("GET {OBJECT}"), "");
    let increment = || {
        let (mut client, mut object) = (Client::of(&server), first.clone());
        let (mut updates, mut conflicts) = (0, 0);
        while updates < UPDATES {
            object["data"]["k"] = json!((count(&object) + 1).to_string());
            match client.request(&format!("PUT {OBJECT}"), &object.to_string()) {
                (200, _) => updates += 1,
                (409, _) => conflicts += 1,
                other => panic!("{other:?}"),
            }
            object = client.request(&format!("GET {OBJECT}"), "").1;
        }
        conflicts
    };
    let conflicts: usize = thread::scope(|scope| {
        let clients = [(); CLIENTS].map(|()| scope.spawn(increment));
        for expected in 0..=CLIENTS * UPDATES {
            assert_eq!(count(&watcher.event().unwrap()["object"]), expected);
        }
        clients.into_iter().map(|client| client.join().unwrap()).sum()
    });
    assert!(conflicts >= CLIENTS - 1);
    assert_eq!(Client::of(&server).request(&format!("DELETE {OBJECT}"), "").0, 200);
    let last = watcher.event().unwrap();
    assert_eq!((&last["type"], count(&last["object"])), (&json!("DELETED"), CLIENTS * UPDATES));
}

#[test]
fn a_watch_ends_at_its_timeout_and_its_connection_serves_on() {
    let cluster = Cluster::new();
    let server = cluster.listen(0).unwrap();
    cluster.seed(config_map("a", "")).unwrap();
    let mut client = Client::of(&server).watch(&format!("{WATCH}&timeoutSeconds=1"));
    assert_eq!(client.event().unwrap()["type"], "ADDED");
    assert_eq!(client.event(), None);
    assert_eq!(client.request(LIST, "").0, 200);
}

#[test]
fn a_websocket_has_an_event_in_each_message_and_answers_pings() {
    let cluster = Cluster::new();
    let server = cluster.listen(0).unwrap();
    let mut socket = websocket(&server, WATCH);
    socket.send(Message::Ping("there?".into())).unwrap();
    assert_eq!(socket.read().unwrap(), Message::Pong("there?".into()));
    cluster.seed([config_map("a", ""), config_map("b", "")].join("\n---\n")).unwrap();
    for name in ["a", "b"] {
        let Message::Text(event) = socket.read().unwrap() else { panic!("no text") };
        assert_eq!(event.parse::<Value>().unwrap()["object"]["metadata"]["name"], name);
    }
    socket.close(None).unwrap();
    assert!(socket.read().unwrap().is_close());
    assert!(matches!(socket.read(), Err(Error::ConnectionClosed)));
}

#[test]
fn a_websocket_is_closed_at_its_timeout_and_only_a_watch_gets_one() {
    let server = server();
    assert!(websocket(&server, &format!("{WATCH}&timeoutSeconds=1")).read().unwrap().is_close());
    let mut client = Client::of(&server);
    client.send_head("GET /api/v1/nothings?watch=true", UPGRADE);
    assert_eq!(client.response().0, 404);
    client.authorization.clear();
    client.send_head(&format!("GET {WATCH}"), UPGRADE);
    assert_eq!(client.response().0, 401);
}

#[test]
fn a_watcher_that_never_reads_is_dropped_and_blocks_nobody() {
    const VALUE_BYTES: usize = 1_000_000;
    const WRITES: usize = 100;
    let server = server();
    let mut chunked = Client::of(&server).watch(WATCH);
    let mut upgraded = websocket(&server, WATCH);
    let mut writer = Client::of(&server);
    assert_eq!(writer.request(CREATE, &config_map("a", &"x".repeat(VALUE_BYTES))).0, 201);
    for number in 0..WRITES {
        let object = config_map("a", &format!("{number}{}", "x".repeat(VALUE_BYTES)));
        assert_eq!(writer.request(&format!("PUT {OBJECT}"), &object).0, 200);
    }
    assert!(bytes_until_closed(&mut chunked.stream) < WRITES * VALUE_BYTES);
    assert!(bytes_until_closed(upgraded.get_mut()) < WRITES * VALUE_BYTES);
}

#[test]
fn dropping_the_server_closes_its_watches_and_keeps_the_cluster() {
    let cluster = Cluster::new();
    let server = cluster.listen(0).unwrap();
    assert_eq!(Client::of(&server).request(CREATE, &config_map("a", "")).0, 201);
    let mut chunked = Client::of(&server).watch(WATCH);
    let mut upgraded = websocket(&server, WATCH);
    drop(server);
    bytes_until_closed(&mut chunked.stream);
    bytes_until_closed(upgraded.get_mut());
    let server = cluster.listen(0).unwrap();
    assert_eq!(Client::of(&server).request(&format!("GET {OBJECT}"), "").0, 200);
}

#[test]
fn a_watcher_has_time_to_see_a_pod_that_is_marked_and_removed_at_once() {
    const PODS: &str = "/api/v1/namespaces/default/pods";
    let server = server();
    let mut client = Client::of(&server);
    let pod =
        json!({"metadata": {"name": "a"}, "spec": {"containers": [{"name": "a", "image": "a"}]}});
    assert_eq!(client.request(&format!("POST {PODS}"), &pod.to_string()).0, 201);
    let mut watcher = Client::of(&server).watch(&format!("{PODS}?watch=true"));
    assert_eq!(watcher.event().unwrap()["type"], "ADDED");

    let start = Instant::now();
    assert_eq!(client.request(&format!("DELETE {PODS}/a"), "").0, 200);
    assert!(watcher.event().unwrap()["object"]["metadata"]["deletionTimestamp"].is_string());
    assert_eq!(watcher.event().unwrap()["type"], "DELETED");
    assert!(start.elapsed() >= Duration::from_millis(50));
}
