//! What only a cluster can choose.

use crate::document::{Arena, Map};
use crate::error::Result;
use crate::schema::Kind;
use crate::time::Time;

/// The clock, names and addresses of a cluster. What it does not choose stays unset, or as it was.
pub(crate) trait Environment {
    fn now(&self) -> Time;

    /// The five characters that follow a `generateName`.
    fn name_suffix(&self) -> String;

    /// For an object that is created.
    fn new_uid(&self) -> Option<String> {
        None
    }

    /// For a write that is stored.
    fn new_resource_version(&self) -> Option<String> {
        None
    }

    /// `object` with the cluster IPs and node ports that it still lacks.
    fn allocate<'a>(&self, _: &'a Arena, _: &Kind, object: Map<'a>) -> Result<Map<'a>> {
        Ok(object)
    }
}

/// No cluster at all.
pub(super) struct DryRun {
    pub(super) now: Time,
}

impl Environment for DryRun {
    fn now(&self) -> Time {
        self.now
    }

    /// One of the suffixes that a server may draw, and plainly a placeholder.
    fn name_suffix(&self) -> String {
        "xxxxx".to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::apiserver::{Effect, Request, Verb, WriteOptions};
    use crate::document::{Node, json};
    use crate::patch::PatchType;

    struct Cluster(std::cell::Cell<u32>);

    impl Environment for Cluster {
        fn now(&self) -> Time {
            Time { seconds: 0, nanos: 0 }
        }

        fn name_suffix(&self) -> String {
            "bcdfg".to_owned()
        }

        fn new_uid(&self) -> Option<String> {
            Some("first".to_owned())
        }

        fn new_resource_version(&self) -> Option<String> {
            self.0.set(self.0.get() + 1);
            Some(self.0.get().to_string())
        }
    }

    #[test]
    fn a_cluster_names_new_objects_and_versions_only_what_it_stores() -> Result<()> {
        let (arena, cluster) = (&Arena::new(), &Cluster(0.into()));
        let request = WriteOptions::default().request(arena, Verb::Create)?;
        let send = |verb, live: Option<_>, body| {
            Request { environment: cluster, verb, ..request }
                .send(live.map(Node::Map), json::parse(arena, body)?)
        };
        let body = r#"{"apiVersion":"v1","kind":"ConfigMap","metadata":{"generateName":"a-","finalizers":["a/b"]}}"#;
        let created = send(Verb::Create, None, body)?;
        let metadata = |object: Map<'_>, key| object.get_at(&["metadata", key]).map(json::write);
        assert_eq!(created.effect, Effect::Created);
        assert_eq!(metadata(created.object, "name").as_deref(), Some(r#""a-bcdfg""#));
        assert_eq!(metadata(created.object, "uid").as_deref(), Some(r#""first""#));

        let deleting = created.object.with_at(
            arena,
            &["metadata", "deletionTimestamp"],
            "2026-01-02T15:04:05Z",
        );
        for (live, patch, effect, version) in [
            (created.object, "{}", Effect::Unchanged, r#""1""#),
            (created.object, r#"{"data":{"a":"1"}}"#, Effect::Updated, r#""2""#),
            (deleting, r#"{"metadata":{"finalizers":null}}"#, Effect::Deleted, r#""3""#),
        ] {
            let outcome = send(Verb::Patch(PatchType::Merge), Some(live), patch)?;
            assert_eq!(outcome.effect, effect, "{patch}");
            assert_eq!(metadata(outcome.object, "resourceVersion").as_deref(), Some(version));
        }
        Ok(())
    }
}
