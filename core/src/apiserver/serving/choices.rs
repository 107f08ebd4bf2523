//! The environment of a server that has a store.

use super::{Address, ConversionWebhook, FieldCheck, ServiceRange};
use crate::apiserver::Environment;
use crate::apiserver::admission::Surroundings;
use crate::apiserver::environment::Origin;
use crate::apiserver::kinds::Pools;
use crate::document::Map;
use crate::error::Result;
use crate::time::Time;
use crate::validation::Context;

/// What a cluster decides for a request.
#[derive(Clone, Copy)]
pub struct Choices<'a> {
    /// In Unix seconds.
    pub now: i64,
    /// For names and addresses.
    pub random: &'a dyn Fn() -> u64,
    /// Whether a stored Service holds the address.
    pub is_taken: &'a dyn Fn(Address) -> bool,
    /// Where cluster IPs come from.
    pub service_range: ServiceRange,
    /// The uid of a new object, in place of a random one.
    pub uid: Option<&'a str>,
    /// Draws a random one.
    pub new_uid: &'a dyn Fn() -> String,
    /// Nothing will be stored.
    pub dry_run: bool,
    /// The object may come from another cluster, so its addresses need not be in our ranges.
    pub is_seed: bool,
    /// The store, the requester and the webhooks, for admission.
    pub surroundings: Surroundings<'a>,
}

pub(super) struct InCluster<'a> {
    pub(super) choices: Choices<'a>,
    pub(super) fields: Option<&'a FieldCheck<'a>>,
    pub(super) conversion_webhook: Option<&'a dyn ConversionWebhook>,
}

impl Environment for InCluster<'_> {
    fn now(&self) -> Time {
        Time::from_unix(self.choices.now)
    }

    fn name_suffix(&self) -> String {
        // With no vowels, and no digits that look like them, it spells no word.
        const LETTERS: &[u8] = b"bcdfghjklmnpqrstvwxz2456789";
        let letter = |_| LETTERS[((self.choices.random)() % LETTERS.len() as u64) as usize] as char;
        (0..5).map(letter).collect()
    }

    fn new_uid(&self) -> Option<String> {
        let Choices { uid, new_uid, .. } = self.choices;
        Some(uid.map_or_else(new_uid, str::to_owned))
    }

    fn conversion_webhook(&self) -> Option<&dyn ConversionWebhook> {
        self.conversion_webhook
    }

    fn sends_warnings(&self) -> bool {
        !self.choices.is_seed
    }

    fn refused_fields(&self, unknown: &dyn Fn() -> Vec<String>) -> Vec<String> {
        self.fields.map_or_else(Vec::new, |fields| fields.refused(unknown))
    }

    fn origin(&self) -> Origin {
        match self.choices {
            Choices { is_seed: false, .. } => Origin::Request,
            Choices { uid: None, .. } => Origin::Seed,
            _ => Origin::Dump,
        }
    }

    fn reaches_storage(&self) -> bool {
        !self.choices.dry_run
    }

    fn allocate<'a>(&self, context: &Context<'a>, object: Map<'a>) -> Result<Map<'a>> {
        if context.kind.custom || context.kind.name != "Service" {
            return Ok(object);
        }
        let Choices { is_taken, random, dry_run, is_seed, service_range, .. } = self.choices;
        Pools { is_taken, random, dry_run, has_ranges: !is_seed, service_range }
            .allocate(context, object)
    }
}
