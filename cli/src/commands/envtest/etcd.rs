//! The stand-in for etcd. It stores nothing: envtest only waits until it is healthy.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::time::Duration;

use anyhow::{Context, Result};

use super::flags::Flags;

const MAX_HEAD_BYTES: u64 = 8 << 10;
const PATIENCE: Duration = Duration::from_secs(5);

/// No flag of etcd changes an answer of the API, so the others are passed over.
pub fn run(mut flags: Flags) -> Result<()> {
    let urls = flags.take_list("listen-client-urls");
    let address = urls.first().and_then(|url| loopback_address(url));
    let address = address.context("--listen-client-urls must be as http://127.0.0.1:PORT")?;
    let listener =
        TcpListener::bind(address).with_context(|| format!("cannot listen on {address}"))?;
    for socket in listener.incoming().flatten() {
        std::thread::spawn(move || answer(&socket));
    }
    Ok(())
}

fn loopback_address(url: &str) -> Option<SocketAddr> {
    let address = url.strip_prefix("http://")?.trim_end_matches('/');
    let address: SocketAddr = address.replace("localhost:", "127.0.0.1:").parse().ok()?;
    address.ip().is_loopback().then_some(address)
}

fn answer(mut socket: &TcpStream) -> io::Result<()> {
    socket.set_read_timeout(Some(PATIENCE))?;
    // Closing with a part of the request unread would reset the connection.
    let lines = BufReader::new(socket.take(MAX_HEAD_BYTES)).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let (status, body) = match head.first() {
        Some(line) if line.starts_with("GET /health") => ("200 OK", r#"{"health":"true"}"#),
        _ => ("501 Not Implemented", r#"{"error":"kubepatch keeps its objects in memory"}"#),
    };
    let headers = format!("Content-Type: application/json\r\nContent-Length: {}", body.len());
    socket.write_all(
        format!("HTTP/1.1 {status}\r\n{headers}\r\nConnection: close\r\n\r\n{body}").as_bytes(),
    )
}
