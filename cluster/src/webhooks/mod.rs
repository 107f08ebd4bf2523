//! Calling out: where a webhook is, who makes the call, and the answers that a request has so far.

mod admission;
mod calls;
mod conversion;
#[cfg(feature = "webhooks")]
mod https;
mod outbound;
mod review;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

pub(crate) use self::admission::Reviewer;
pub(crate) use self::calls::Calls;
pub(crate) use self::conversion::{ConversionConfig, Converter};
pub(crate) use self::outbound::{ClientConfig, Outbound};

/// A longer answer is a failed call. It leaves room for a patch that replaces the largest object.
pub const MAX_REPLY_BYTES: usize = 16 << 20;

/// A POST of JSON over HTTPS. It follows no redirect and uses no proxy.
#[derive(Clone, Debug)]
pub struct WebhookCall {
    /// To try in turn. All are on loopback.
    pub addresses: Vec<SocketAddr>,
    /// The certificate must be valid for one of these. The first is the one to ask for.
    pub server_names: Vec<String>,
    /// The certificates to trust, as PEM. It may hold the server's own.
    pub ca_bundle: String,
    /// The `Host` header.
    pub host: String,
    /// With the query.
    pub path: String,
    /// The review.
    pub body: String,
    /// For the whole call.
    pub timeout: Duration,
}

/// How a call ended.
#[derive(Debug)]
pub enum Reply {
    /// With at most [`MAX_REPLY_BYTES`].
    Answer {
        /// The HTTP status code.
        code: u16,
        /// Whatever its content type is.
        body: Vec<u8>,
    },
    /// Nothing listens at any of the addresses.
    Refused,
    /// The timeout passed.
    TimedOut,
    /// The answer is longer than [`MAX_REPLY_BYTES`].
    TooLong,
    /// With the cause, such as a certificate that is not trusted.
    Failed(String),
}

/// It takes the cluster's lock, so the client must hold nothing that a request could need.
pub type OnReply = Box<dyn FnOnce(Reply) + Send>;

/// Makes a cluster's webhook calls.
pub trait WebhookClient: Send + Sync {
    /// Returns at once. `on_reply` runs later, and within the call's timeout.
    fn start(&self, call: WebhookCall, on_reply: OnReply);
}

pub(crate) fn native_client() -> Option<Arc<dyn WebhookClient>> {
    #[cfg(feature = "webhooks")]
    return Some(Arc::new(https::HttpsClient));
    #[cfg(not(feature = "webhooks"))]
    None
}
