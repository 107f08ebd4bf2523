//! The WebAssembly module of `kubepatch/testing`: the in-memory API server. Node does its I/O.
//!
//! An error is thrown as a string of JSON.

use std::collections::VecDeque;
use std::pin::{Pin, pin};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};

use kubepatch::internal::call::framing::Failure;
use kubepatch::{Error, ErrorKind};
use kubepatch_cluster::call::{
    self, Host, HostKey, MAX_REPLY_BYTES, OnReply, Reply, WebhookClient,
};
use kubepatch_cluster::{Body, MAX_BODY_BYTES};
use serde_json::json;
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = Date)]
    fn now() -> f64;

    /// A pair of P-256 keys that Node holds.
    pub type Key;

    #[wasm_bindgen(method, getter)]
    fn point(this: &Key) -> Vec<u8>;

    #[wasm_bindgen(method)]
    fn sign(this: &Key, message: &[u8]) -> Vec<u8>;
}

/// Gives JSON with the `authority` and the server's `cert`, each as PEM.
#[wasm_bindgen]
pub fn issue_certificates(authority: &Key, server: &Key) -> Result<String, String> {
    let issued = call::issue_certificates(
        &HostKey { public: &authority.point(), sign: &|message| authority.sign(message) },
        &HostKey { public: &server.point(), sign: &|message| server.sign(message) },
    );
    let issued =
        issued.map_err(|it| thrown(Error::new(ErrorKind::InvalidValue, it.to_string())))?;
    Ok(json!({"authority": issued.authority, "cert": issued.server}).to_string())
}

/// Gives the hash tables their secret seed. Call it before anything else.
#[wasm_bindgen]
pub fn seed_hashes(random: u64) {
    kubepatch::internal::seed_hashes(random);
}

/// A longer body gets a 413, so the rest of it need not be kept.
#[wasm_bindgen]
pub fn max_body_bytes() -> usize {
    MAX_BODY_BYTES
}

/// A longer answer of a webhook is a failure, so the rest of it need not be read.
#[wasm_bindgen]
pub fn max_reply_bytes() -> usize {
    MAX_REPLY_BYTES
}

/// A server and its objects.
#[wasm_bindgen]
pub struct Cluster {
    cluster: kubepatch_cluster::Cluster,
    outbox: Arc<Outbox>,
}

#[wasm_bindgen]
impl Cluster {
    /// `options` is JSON. Uids and generated names come from `random`.
    #[wasm_bindgen(constructor)]
    pub fn new(options: &str, random: u64) -> Result<Self, String> {
        let outbox = Arc::new(Outbox::default());
        let host = Host {
            clock: || now() as i64 / 1000,
            seed: random,
            webhook_client: Some(outbox.clone()),
        };
        let cluster = call::options(options.as_bytes()).map_err(thrown)?.build_on(host);
        Ok(Self { cluster, outbox })
    }

    /// Runs one of a test's operations.
    pub fn call(&self, operation: &str, texts: Vec<String>) -> Result<String, String> {
        let texts = Vec::from_iter(texts.iter().map(String::as_bytes));
        call::run(&self.cluster, operation, &texts).map_err(thrown)
    }

    /// Takes a client's request. `headers` has names and values in turn.
    pub fn receive(
        &self,
        method: &str,
        url: &str,
        headers: Vec<String>,
        body: Vec<u8>,
        token: Option<String>,
        is_administrator: bool,
    ) -> Result<Request, String> {
        let request = http::Request::builder().method(method).uri(url);
        let pairs = headers.as_chunks().0.iter();
        let request = pairs.fold(request, |request, [name, value]| request.header(name, value));
        let malformed = |error: http::Error| Error::new(ErrorKind::Syntax, error.to_string());
        let request = request.body(body.into()).map_err(malformed).map_err(thrown)?;
        let user = match token {
            _ if is_administrator => Ok(call::administrator()),
            Some(token) => self.cluster.user_of(&token),
            None => call::anonymous(request.uri().path()),
        };
        let cluster = self.cluster.clone();
        Ok(Request(Box::pin(async move {
            match user {
                Ok(user) => cluster.respond(request, user).await,
                Err(status) => status.into_response(),
            }
        })))
    }

    /// The oldest webhook call that Node has not been given yet.
    pub fn next_call(&self) -> Option<WebhookCall> {
        self.outbox.calls().pop_front()
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        // Each call holds the cluster's way out, and that holds the calls.
        self.outbox.calls().clear();
    }
}

/// The calls that wait for Node to make them.
#[derive(Default)]
struct Outbox(Mutex<VecDeque<WebhookCall>>);

impl Outbox {
    fn calls(&self) -> MutexGuard<'_, VecDeque<WebhookCall>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl WebhookClient for Outbox {
    fn start(&self, call: call::WebhookCall, on_reply: OnReply) {
        self.calls().push_back(WebhookCall { call, on_reply });
    }
}

/// A call for Node to make. Each way to end it also frees it.
#[wasm_bindgen]
pub struct WebhookCall {
    call: call::WebhookCall,
    on_reply: OnReply,
}

#[wasm_bindgen]
impl WebhookCall {
    /// As JSON.
    pub fn describe(&self) -> String {
        let call = &self.call;
        let addresses = call.addresses.iter();
        let addresses = addresses.map(|it| json!({"host": it.ip().to_string(), "port": it.port()}));
        let description = json!({
            "addresses": Vec::from_iter(addresses),
            "serverNames": call.server_names,
            "caBundle": call.ca_bundle,
            "host": call.host,
            "path": call.path,
            "body": call.body,
            "timeoutMs": call.timeout.as_secs() * 1000,
        });
        description.to_string()
    }

    /// The webhook has answered.
    pub fn answer(self, code: u16, body: Vec<u8>) {
        let is_too_long = body.len() > MAX_REPLY_BYTES;
        (self.on_reply)(if is_too_long { Reply::TooLong } else { Reply::Answer { code, body } });
    }

    /// Nothing listens there.
    pub fn refuse(self) {
        (self.on_reply)(Reply::Refused);
    }

    /// Its time is up.
    pub fn time_out(self) {
        (self.on_reply)(Reply::TimedOut);
    }

    /// It failed in another way.
    pub fn fail(self, cause: String) {
        (self.on_reply)(Reply::Failed(cause));
    }
}

/// A request that has no response yet.
#[wasm_bindgen]
pub struct Request(Pin<Box<dyn Future<Output = http::Response<Body>>>>);

#[wasm_bindgen]
impl Request {
    /// Takes it as far as it can go. With no response, ask again after a webhook call has ended.
    pub fn advance(&mut self) -> Option<Response> {
        match self.0.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(response) => Some(Response(response)),
            Poll::Pending => None,
        }
    }
}

/// A whole answer, or a watch.
#[wasm_bindgen]
pub struct Response(http::Response<Body>);

#[wasm_bindgen]
impl Response {
    /// The HTTP status code.
    pub fn status(&self) -> u16 {
        self.0.status().as_u16()
    }

    /// Names and values in turn.
    pub fn headers(&self) -> Vec<String> {
        let texts =
            self.0.headers().iter().flat_map(|(name, value)| [name.as_ref(), value.as_ref()]);
        // Node writes each character as one byte.
        texts.map(|bytes: &[u8]| bytes.iter().copied().map(char::from).collect()).collect()
    }

    /// The body, unless this is a watch.
    pub fn full(&self) -> Option<Vec<u8>> {
        if let Body::Full(bytes) = self.0.body() { Some(bytes.to_vec()) } else { None }
    }

    /// The line of the next event. It is empty while there is none, and absent at the end.
    pub fn next_event(&mut self) -> Option<Vec<u8>> {
        match self.watch()?.poll_next(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(line) => line.map(Vec::from),
            Poll::Pending => Some(Vec::new()),
        }
    }

    /// Whether the server has dropped the watch, because it was not read.
    pub fn is_abandoned(&mut self) -> bool {
        let context = &mut Context::from_waker(Waker::noop());
        self.watch().is_some_and(|watch| pin!(watch.abandoned()).poll(context).is_ready())
    }

    /// The client's `timeoutSeconds`, after which to call `end`.
    pub fn timeout_seconds(&mut self) -> Option<f64> {
        Some(self.watch()?.timeout()?.as_secs_f64())
    }

    /// Queues a bookmark, if the client allows them.
    pub fn bookmark(&mut self) {
        self.watch().into_iter().for_each(kubepatch_cluster::Watch::bookmark);
    }

    /// Ends the watch after the events so far.
    pub fn end(&mut self) {
        self.watch().into_iter().for_each(kubepatch_cluster::Watch::end);
    }

    fn watch(&mut self) -> Option<&mut kubepatch_cluster::Watch> {
        if let Body::Watch(watch) = self.0.body_mut() { Some(watch) } else { None }
    }
}

fn thrown(failure: impl Into<Failure>) -> String {
    failure.into().to_json()
}
