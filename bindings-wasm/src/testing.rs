//! The WebAssembly module of `kubepatch/testing`: the in-memory API server. Node does its I/O.
//!
//! An error is thrown as a string of JSON.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use kubepatch::internal::call::framing::Failure;
use kubepatch::{Error, ErrorKind};
use kubepatch_cluster::{Body, MAX_BODY_BYTES, call};
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = Date)]
    fn now() -> f64;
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

/// A server and its objects.
#[wasm_bindgen]
pub struct Cluster(kubepatch_cluster::Cluster);

#[wasm_bindgen]
impl Cluster {
    /// `options` is JSON. Uids and generated names come from `random`.
    #[wasm_bindgen(constructor)]
    pub fn new(options: &str, random: u64) -> Result<Self, String> {
        let release = call::release(options.as_bytes()).map_err(thrown)?;
        Ok(Self(kubepatch_cluster::Cluster::on_host(&release, || now() as i64 / 1000, random)))
    }

    /// Runs one of a test's operations.
    pub fn call(&self, operation: &str, texts: Vec<String>) -> Result<String, String> {
        let texts = Vec::from_iter(texts.iter().map(String::as_bytes));
        call::run(&self.0, operation, &texts).map_err(thrown)
    }

    /// Answers a client. `headers` has names and values in turn.
    pub fn handle(
        &self,
        method: &str,
        url: &str,
        headers: Vec<String>,
        body: Vec<u8>,
    ) -> Result<Response, String> {
        let request = http::Request::builder().method(method).uri(url);
        let pairs = headers.as_chunks().0.iter();
        let request = pairs.fold(request, |request, [name, value]| request.header(name, value));
        let malformed = |error: http::Error| Error::new(ErrorKind::Syntax, error.to_string());
        Ok(Response(self.0.handle(request.body(body.into()).map_err(malformed).map_err(thrown)?)))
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
