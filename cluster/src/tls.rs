//! What the listener and the webhook client share of TLS.

use std::sync::Arc;

use tokio_rustls::rustls::crypto::CryptoProvider;
use tokio_rustls::rustls::crypto::ring::kx_group;

/// It is named, because the application may have built in another one too.
pub(crate) fn provider() -> Arc<CryptoProvider> {
    #[allow(deprecated, reason = "loopback needs no post-quantum keys, and ring builds quickly")]
    let mut provider = tokio_rustls::rustls::crypto::ring::default_provider();
    provider.kx_groups = vec![kx_group::X25519, kx_group::SECP256R1];
    provider.into()
}
