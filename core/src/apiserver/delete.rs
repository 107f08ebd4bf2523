//! DELETE: whether an object goes at once, or is marked and waits for finalizers or a grace period.

use super::admission::Admission;
use super::kinds::strategy::{DELETION_TIMESTAMP, FINALIZERS};
use super::refusal::Code;
use super::{Endpoint, metadata_text, set};
use crate::document::{Decoded, Map, Node};
use crate::error::{ErrorKind, Result};
use crate::path::Printable;
use crate::time::Time;

const GRACE_PERIOD: [&str; 2] = ["metadata", "deletionGracePeriodSeconds"];

/// What becomes of a deleted object's dependents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Propagation {
    /// They stay.
    Orphan,
    /// They are deleted after it.
    Background,
    /// They are deleted before it.
    Foreground,
}

impl Propagation {
    /// With this finalizer, the garbage collector frees an object's dependents before it goes.
    pub const ORPHAN_FINALIZER: &str = "orphan";
    /// With this one, it deletes them first.
    pub const FOREGROUND_FINALIZER: &str = "foregroundDeletion";

    /// The policy that this finalizer asks of the garbage collector.
    pub fn of_finalizer(finalizer: &str) -> Option<Self> {
        match finalizer {
            Self::ORPHAN_FINALIZER => Some(Self::Orphan),
            Self::FOREGROUND_FINALIZER => Some(Self::Foreground),
            _ => None,
        }
    }

    fn finalizer(self) -> Option<&'static str> {
        match self {
            Self::Orphan => Some(Self::ORPHAN_FINALIZER),
            Self::Foreground => Some(Self::FOREGROUND_FINALIZER),
            Self::Background => None,
        }
    }
}

/// Kubernetes' `DeleteOptions`.
#[derive(Clone, Debug, Default)]
pub struct DeleteOptions {
    /// A precondition.
    pub uid: Option<String>,
    /// A precondition.
    pub resource_version: Option<String>,
    /// Only Pods have a grace period.
    pub grace_period_seconds: Option<i64>,
    /// With none, the object's finalizers decide, or else its kind.
    pub propagation: Option<Propagation>,
}

/// What a DELETE does to the store.
pub struct Deletion<'a> {
    /// A new state of the object, to store first.
    pub marked: Option<Map<'a>>,
    /// The object then goes.
    pub removes: bool,
    /// The answer is the object's last state, and not a `Status`.
    pub returns_object: bool,
}

impl<'a> Endpoint<'a> {
    pub(super) fn delete(
        &self,
        live: Map<'a>,
        options: &DeleteOptions,
        admission: &mut Admission<'a>,
    ) -> Result<Deletion<'a>> {
        self.check_preconditions(live, options)?;
        let deletion = self.deletion(live, options);
        // A server does not ask again about an object that it is already taking its time over.
        let is_under_way = !deletion.removes
            && deletion.marked.is_none()
            && (grace_period(live) != 0 || self.is_namespace());
        if !is_under_way {
            self.mutating_admission(admission, Map::EMPTY)?;
            self.validating_admission(admission, Map::EMPTY)?;
        }
        Ok(deletion)
    }

    fn is_namespace(&self) -> bool {
        !self.kind.custom && self.kind.name == "Namespace"
    }

    fn deletion(&self, live: Map<'a>, options: &DeleteOptions) -> Deletion<'a> {
        let (arena, rules) = (self.request.arena, self.strategy.on_delete);
        let stays = |object: Map<'a>| Deletion {
            marked: Some(object).filter(|&object| object != live),
            removes: false,
            returns_object: true,
        };
        let goes =
            |marked| Deletion { marked, removes: true, returns_object: rules.returns_object };
        let is_deleting = live.get_at(DELETION_TIMESTAMP).is_some();
        let is_namespace = self.is_namespace();
        if let Some(terminate) = rules.terminate.filter(|_| !is_deleting) {
            let preparation = self.preparation();
            let object = if is_namespace { self.propagated(live, options) } else { live };
            let object = object.with_at(arena, DELETION_TIMESTAMP, preparation.now);
            return stays(terminate(&preparation, object));
        }
        if is_namespace && !live.part(&["spec"]).items("finalizers").is_empty() {
            return stays(live);
        }

        let object = self.propagated(live, options);
        let is_held = object.get_at(FINALIZERS).is_some();
        // A server takes a negative period for one second.
        let positive = |seconds: i64| if seconds < 0 { 1 } else { seconds };
        let asked = options.grace_period_seconds.map(positive);
        let running = grace_period(live);
        let now = self.request.environment.now().seconds;
        let (deadline, period) = match rules.grace_period {
            Some(period) if !is_deleting => {
                let period = positive(period(live, asked));
                (now.saturating_add(period), period)
            }
            Some(_) if running != 0 => match asked.filter(|&asked| asked < running) {
                Some(shorter) => match deadline(live).unwrap_or(now) - running + shorter {
                    past if past < now => (now, shorter.min(1)),
                    deadline => (deadline, shorter),
                },
                None => return stays(live),
            },
            _ if is_held => (deadline(live).map_or(now, |deadline| deadline.min(now)), 0),
            _ => return goes(None),
        };
        let object = self.marked(object, deadline, period);
        if is_held || period > 0 { stays(object) } else { goes(Some(object)) }
    }

    fn marked(&self, mut object: Map<'a>, deadline: i64, period: i64) -> Map<'a> {
        let arena = self.request.arena;
        let generation = object.part(&["metadata"]).number("generation");
        if generation > 0 && object.get_at(DELETION_TIMESTAMP).is_none() {
            object = object.with_at(arena, &["metadata", "generation"], generation + 1);
        }
        let deadline = Some(Time { seconds: deadline, nanos: 0 }).filter(|it| it.is_printable());
        let deadline = deadline.unwrap_or_else(|| self.request.environment.now());
        let object = object.with_at(arena, DELETION_TIMESTAMP, deadline.text(arena));
        object.with_at(arena, &GRACE_PERIOD, period)
    }

    /// `live` with the garbage collector's finalizer for the policy, and without the other.
    fn propagated(&self, live: Map<'a>, options: &DeleteOptions) -> Map<'a> {
        let arena = self.request.arena;
        let rules = self.strategy.on_delete;
        let finalizers = live.part(&["metadata"]).items("finalizers");
        let policy_of = |name: &Node<'_>| name.as_str().and_then(Propagation::of_finalizer);
        let present = finalizers.iter().find_map(policy_of);
        let wanted = match options.propagation {
            _ if rules.ignores_propagation => None,
            Some(Propagation::Background) => None,
            Some(policy) => Some(policy),
            None => present.or(rules.orphans_by_default.then_some(Propagation::Orphan)),
        };
        if wanted == present {
            return live;
        }
        let others = finalizers.iter().copied().filter(|name| policy_of(name).is_none());
        let finalizers =
            arena.list(others.chain(wanted.and_then(Propagation::finalizer).map(Node::Str)));
        set(arena, live, FINALIZERS, (!finalizers.is_empty()).then_some(finalizers.into()))
    }

    fn check_preconditions(&self, live: Map<'a>, options: &DeleteOptions) -> Result<()> {
        for (key, label, expected, guess) in [
            ("uid", "UID", &options.uid, "deleted and then recreated"),
            ("resourceVersion", "ResourceVersion", &options.resource_version, "modified"),
        ] {
            let actual = metadata_text(live, key);
            let Some(expected) = expected.as_deref().filter(|&it| it != actual).map(Printable)
            else {
                continue;
            };
            if self.strategy.on_delete.terminate.is_some() {
                let cause = format!(
                    "Precondition failed: {label} in precondition: {expected}, \
                    {label} in object meta: {actual}"
                );
                return Err(self.stale(key, cause));
            }
            let mut subject = self.subject();
            // The server names the internal type, which the Events of both groups share.
            if subject.group == "events.k8s.io" {
                subject.group = "";
            }
            let message = format!(
                "Operation cannot be fulfilled on {subject}: the {label} in the precondition \
                ({expected}) does not match the {label} in record ({actual}). \
                The object might have been {guess}"
            );
            return Err(subject.refuse(ErrorKind::Stale, Code::Conflict, message));
        }
        Ok(())
    }
}

fn grace_period(object: Map<'_>) -> i64 {
    object.get_at(&GRACE_PERIOD).and_then(Node::as_int).unwrap_or(0)
}

fn deadline(object: Map<'_>) -> Option<i64> {
    Time::parse(metadata_text(object, "deletionTimestamp")).map(|time| time.seconds)
}
