//! A webhook server on loopback, and the certificates that tests need.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use rcgen::{BasicConstraints, CertificateParams, DnType, IsCa, Issuer, KeyPair};
use serde_json::{Value, json};
use tokio_rustls::rustls::crypto::CryptoProvider;
use tokio_rustls::rustls::pki_types::PrivateKeyDer;
use tokio_rustls::rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::client::DEADLINE;

pub fn provider() -> Arc<CryptoProvider> {
    #[allow(deprecated, reason = "it is the server's provider")]
    Arc::new(tokio_rustls::rustls::crypto::ring::default_provider())
}

pub struct Identity {
    pub certificate: rcgen::Certificate,
    pub key: KeyPair,
}

impl Identity {
    pub fn key_der(&self) -> PrivateKeyDer<'static> {
        PrivateKeyDer::Pkcs8(self.key.serialize_der().into())
    }
}

pub struct Authority {
    pub pem: String,
    issuer: Issuer<'static, KeyPair>,
}

impl Authority {
    pub fn new() -> Self {
        let mut params = CertificateParams::default();
        params.distinguished_name.push(DnType::CommonName, "authority");
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        let key = KeyPair::generate().unwrap();
        Self { pem: params.self_signed(&key).unwrap().pem(), issuer: Issuer::new(params, key) }
    }

    pub fn sign(&self, params: CertificateParams) -> Identity {
        let key = KeyPair::generate().unwrap();
        Identity { certificate: params.signed_by(&key, &self.issuer).unwrap(), key }
    }
}

pub fn for_host(name: &str) -> CertificateParams {
    CertificateParams::new([name.to_owned()]).unwrap()
}

/// A call that a [`Hook`] has had.
#[derive(Clone)]
pub struct Seen {
    /// With the query.
    pub path: String,
    pub review: Value,
}

/// It serves until the test's process ends.
pub struct Hook {
    pub url: String,
    /// As PEM.
    pub trusted: String,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl Hook {
    /// `respond` gets the path and the review's `request`, and gives its `response` less the uid.
    pub fn start(respond: impl Fn(&str, &Value) -> Value + Send + Sync + 'static) -> Self {
        Self::raw(move |seen| answer(seen, &respond))
    }

    /// `reply` gives the whole HTTP answer.
    pub fn raw(reply: impl Fn(&Seen) -> String + Send + Sync + 'static) -> Self {
        let authority = Authority::new();
        Self::with_identity(&authority.sign(for_host("127.0.0.1")), authority.pem, reply)
    }

    pub fn with_identity(
        identity: &Identity,
        trusted: String,
        reply: impl Fn(&Seen) -> String + Send + Sync + 'static,
    ) -> Self {
        let config = ServerConfig::builder_with_provider(provider());
        let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
        let chain = vec![identity.certificate.der().clone()];
        let config = Arc::new(config.with_single_cert(chain, identity.key_der()).unwrap());
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("https://{}", listener.local_addr().unwrap());
        let seen = Arc::new(Mutex::new(Vec::new()));
        let log = seen.clone();
        let reply = Arc::new(move |call: Seen| {
            log.lock().unwrap().push(call.clone());
            reply(&call)
        });
        std::thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let session = ServerConnection::new(config.clone()).unwrap();
                let reply = reply.clone();
                std::thread::spawn(move || serve(StreamOwned::new(session, socket), &*reply));
            }
        });
        Self { url, trusted, seen }
    }

    pub fn ca_bundle(&self) -> String {
        BASE64_STANDARD.encode(&self.trusted)
    }

    pub fn client_config(&self, path: &str) -> Value {
        json!({"url": format!("{}{path}", self.url), "caBundle": self.ca_bundle()})
    }

    /// The calls since the last time.
    pub fn take_calls(&self) -> Vec<Seen> {
        std::mem::take(&mut self.seen.lock().unwrap())
    }
}

/// A well-formed HTTP answer to a review.
pub fn answer(Seen { path, review }: &Seen, respond: &impl Fn(&str, &Value) -> Value) -> String {
    let mut response = respond(path.split('?').next().unwrap(), &review["request"]);
    response["uid"] = review["request"]["uid"].clone();
    ok(&json!({"apiVersion": review["apiVersion"], "kind": review["kind"], "response": response})
        .to_string())
}

pub fn ok(body: &str) -> String {
    format!("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{body}", body.len())
}

fn serve(
    stream: StreamOwned<ServerConnection, TcpStream>,
    reply: &dyn Fn(Seen) -> String,
) -> io::Result<()> {
    stream.sock.set_nodelay(true)?;
    let mut stream = BufReader::new(stream);
    let lines =
        stream.by_ref().lines().take_while(|line| !line.as_ref().is_ok_and(String::is_empty));
    let head: Vec<_> = lines.collect::<io::Result<_>>()?;
    let length = head.iter().find_map(|line| line.strip_prefix("Content-Length: "));
    let mut body = vec![0; length.unwrap().parse().unwrap()];
    stream.read_exact(&mut body)?;
    let path = head[0].split(' ').nth(1).unwrap().to_owned();
    let answer = reply(Seen { path, review: serde_json::from_slice(&body)? });
    stream.get_mut().write_all(answer.as_bytes())?;
    stream.get_mut().flush()
}

/// For what follows a controller's or a watch's webhook call, which no request waits for.
#[track_caller]
pub fn eventually(mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + DEADLINE;
    while !condition() {
        assert!(Instant::now() < deadline);
        std::thread::sleep(Duration::from_millis(10));
    }
}
