//! The bearer tokens that a cluster has given out.
//!
//! None is signed. Each ends in a secret and is remembered, so any other text is refused.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use kubepatch::internal::server::User;
use serde_json::{Value, json};

use crate::store::Store;

/// It marks a kubeconfig as ours, and makes YAML read every token as text.
pub(crate) const TOKEN_PREFIX: &str = "kubepatch-";
/// The issuer of ServiceAccount tokens, and the audience that the server itself answers to.
pub(crate) const ISSUER: &str = "https://kubernetes.default.svc.cluster.local";

pub(crate) struct Tokens {
    issued: HashMap<String, Token>,
    /// Two keys, as the standard library's is not random in WebAssembly.
    keys: (RandomState, u64),
    secrets_made: u64,
    /// With this many tokens, the expired ones are forgotten.
    next_sweep: usize,
}

pub(crate) struct Token {
    pub(crate) user: User,
    /// With none, it is good for any.
    pub(crate) audiences: Vec<String>,
    /// In Unix seconds.
    pub(crate) expires: i64,
    /// It is good only while the objects with these uids exist.
    pub(crate) bound_uids: Vec<String>,
}

impl Tokens {
    pub(crate) fn new(key: u64) -> Self {
        Self {
            issued: HashMap::new(),
            keys: (RandomState::new(), key),
            secrets_made: 0,
            next_sweep: 0,
        }
    }

    /// A token that lasts as long as the cluster.
    pub(crate) fn issue_for(&mut self, user: User) -> String {
        let text = format!("{TOKEN_PREFIX}{}", self.secret());
        let token =
            Token { user, audiences: Vec::new(), expires: i64::MAX, bound_uids: Vec::new() };
        self.issued.insert(text.clone(), token);
        text
    }

    /// It has the form of a JWT, since clients read their own token's claims.
    pub(crate) fn issue_with_claims(&mut self, token: Token, claims: &Value, now: i64) -> String {
        if self.issued.len() >= self.next_sweep {
            self.issued.retain(|_, token| token.expires > now);
            self.next_sweep = self.issued.len() * 2;
        }
        let encoded = |part: &Value| BASE64_URL_SAFE_NO_PAD.encode(part.to_string());
        let header = json!({"alg": "RS256", "kid": "kubepatch"});
        let text = [encoded(&header), encoded(claims), self.secret()].join(".");
        self.issued.insert(text.clone(), token);
        text
    }

    /// The error says why `text` is no good.
    pub(crate) fn find(&self, text: &str, store: &Store, now: i64) -> Result<&Token, &'static str> {
        let token = self.issued.get(text).ok_or("invalid bearer token")?;
        if token.expires <= now {
            return Err("service account token has expired");
        }
        if token.bound_uids.iter().any(|uid| store.with_uid(uid).is_none()) {
            return Err("service account token has been invalidated");
        }
        Ok(token)
    }

    /// From a keyed hash. The generator of uids would not do, as its output gives its state away.
    fn secret(&mut self) -> String {
        self.secrets_made += 1;
        let (hasher, key) = &self.keys;
        let words =
            [0, 1, 2, 3].map(|word| hasher.hash_one((key, self.secrets_made, word)).to_le_bytes());
        BASE64_URL_SAFE_NO_PAD.encode(words.as_flattened())
    }
}

impl Token {
    pub(crate) fn is_for(&self, audience: &str) -> bool {
        self.audiences.is_empty() || self.audiences.iter().any(|it| it == audience)
    }
}
