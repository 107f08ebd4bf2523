//! A blocking client that leaves every byte of a request to the test.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use kubepatch_cluster::Server;
use serde_json::Value;
use tokio_rustls::rustls::pki_types::{CertificateDer, pem::PemObject};
use tokio_rustls::rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};

pub const DEADLINE: Duration = Duration::from_secs(60);

pub struct Client {
    pub stream: BufReader<StreamOwned<ClientConnection, TcpStream>>,
    /// The header's line, with its end.
    pub authorization: String,
}

pub fn address(server: &Server) -> &str {
    server.url().strip_prefix("https://").unwrap()
}

pub fn socket(server: &Server) -> TcpStream {
    let socket = TcpStream::connect(address(server)).unwrap();
    socket.set_nodelay(true).unwrap();
    socket.set_read_timeout(Some(DEADLINE)).unwrap();
    socket.set_write_timeout(Some(DEADLINE)).unwrap();
    socket
}

impl Client {
    pub fn of(server: &Server) -> Self {
        Self::new(server.kubeconfig(), "127.0.0.1", socket(server))
    }

    pub fn new(kubeconfig: &str, host: &'static str, socket: TcpStream) -> Self {
        let config = kubepatch::load_yaml(kubeconfig).unwrap().remove(0);
        let authority = config["clusters"][0]["cluster"]["certificate-authority-data"].as_str();
        let authority = BASE64_STANDARD.decode(authority.unwrap()).unwrap();
        let mut roots = RootCertStore::empty();
        roots.add(CertificateDer::from_pem_slice(&authority).unwrap()).unwrap();
        #[allow(deprecated, reason = "it is the server's provider")]
        let provider = Arc::new(tokio_rustls::rustls::crypto::ring::default_provider());
        let tls =
            ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
        let tls = tls.unwrap().with_root_certificates(roots).with_no_client_auth();
        let tls = ClientConnection::new(Arc::new(tls), host.try_into().unwrap()).unwrap();
        let token = config["users"][0]["user"]["token"].as_str().unwrap();
        let authorization = format!("Authorization: Bearer {token}\r\n");
        Self { stream: BufReader::new(StreamOwned::new(tls, socket)), authorization }
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.stream.get_mut().write_all(bytes.as_ref()).unwrap();
        self.stream.get_mut().flush().unwrap();
    }

    /// `target` is as `GET /version`, and each of the `headers` has its line's end.
    pub fn send_head(&mut self, target: &str, headers: &str) {
        let common = "Host: localhost\r\nContent-Type: application/json\r\n";
        self.write(format!("{target} HTTP/1.1\r\n{common}{}{headers}\r\n", self.authorization));
    }

    pub fn send_chunk(&mut self, chunk: &str) {
        self.write(format!("{:x}\r\n{chunk}\r\n", chunk.len()));
    }

    pub fn request(&mut self, target: &str, body: &str) -> (u16, Value) {
        self.send_head(target, &format!("Content-Length: {}\r\n", body.len()));
        self.write(body);
        self.response()
    }

    pub fn watch(mut self, path: &str) -> Self {
        self.send_head(&format!("GET {path}"), "");
        assert_eq!(self.head().0, 200);
        self
    }

    /// The code and the header lines.
    pub fn head(&mut self) -> (u16, Vec<String>) {
        let code = self.line().split(' ').nth(1).unwrap().parse().unwrap();
        (code, std::iter::repeat_with(|| self.line()).take_while(|line| !line.is_empty()).collect())
    }

    pub fn response(&mut self) -> (u16, Value) {
        let (code, headers) = self.head();
        let length = headers.iter().find_map(|line| line.strip_prefix("content-length: "));
        (code, self.json(length.unwrap().parse().unwrap()))
    }

    /// `None` is the proper end of a watch.
    pub fn event(&mut self) -> Option<Value> {
        let length = usize::from_str_radix(&self.line(), 16).unwrap();
        let event = (length > 0).then(|| self.json(length));
        assert_eq!(self.line(), "");
        event
    }

    fn json(&mut self, length: usize) -> Value {
        let mut bytes = vec![0; length];
        self.stream.read_exact(&mut bytes).unwrap();
        serde_json::from_slice(&bytes).unwrap()
    }

    fn line(&mut self) -> String {
        let mut line = String::new();
        self.stream.read_line(&mut line).unwrap();
        line.strip_suffix("\r\n").unwrap().to_owned()
    }
}
