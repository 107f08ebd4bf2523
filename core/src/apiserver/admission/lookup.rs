//! What a write can learn of the cluster's other objects.

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, PoisonError, RwLock};

use crate::document::group_of;
use crate::release::Release;

/// A kind, at any version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct GroupKind<'a> {
    /// As in `Deployment`.
    pub kind: &'a str,
    /// Empty for the core group.
    pub group: &'a str,
}

impl<'a> GroupKind<'a> {
    /// The kind that an object with these two fields has.
    pub fn of(api_version: &'a str, kind: &'a str) -> Self {
        Self { kind, group: group_of(api_version) }
    }
}

/// The answer to a lookup by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence<T> {
    /// The cluster has this object.
    Found(T),
    /// The cluster has none.
    Absent,
    /// It may have one. This never refuses a write, and leaves a field as it is.
    Unknown,
}

/// The other objects of a cluster: a snapshot, or the store of the in-memory server.
pub trait Lookup: Sync {
    /// `namespace` is empty for a kind that has none.
    fn get(&self, kind: GroupKind<'_>, namespace: &str, name: &str) -> Presence<Known<'_>>;

    /// The known objects of one namespace, or with an empty one all, by namespace and name. No
    /// others are assumed.
    fn list(&self, kind: GroupKind<'_>, namespace: &str) -> Vec<Known<'_>>;

    /// False only if [`list`](Self::list) has none of this kind, in any namespace.
    fn may_have_any(&self, _kind: GroupKind<'_>) -> bool {
        true
    }

    /// For what is worked out from several objects. A lookup whose objects change has none.
    fn cache(&self) -> Option<&Cache> {
        None
    }

    /// A message for each object that had to be left out.
    fn unreadable(&self) -> &[String] {
        &[]
    }
}

impl fmt::Debug for dyn Lookup + '_ {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Lookup").finish_non_exhaustive()
    }
}

/// One state of one object. It is text, since threads cannot share an arena.
#[derive(Clone, Copy)]
pub struct Known<'a> {
    /// Empty for a kind that has none.
    pub namespace: &'a str,
    /// As in its metadata.
    pub name: &'a str,
    /// JSON, with the `apiVersion` and `kind`. It may lack the defaults.
    pub text: &'a str,
    /// It lives as long as this state of the object.
    pub cache: Option<&'a Cache>,
}

/// What has been worked out from objects, such as a policy's compiled expressions.
#[derive(Default)]
pub struct Cache(RwLock<BTreeMap<String, Vec<Prepared>>>);

struct Prepared {
    release: Release,
    value: Arc<dyn Any + Send + Sync>,
}

impl Cache {
    /// What `prepare` makes. It is kept for each label, type and release.
    pub(super) fn prepared<T: Any + Send + Sync>(
        &self,
        label: &str,
        release: &Release,
        prepare: impl FnOnce() -> T,
    ) -> Arc<T> {
        let find = |labelled: &Vec<Prepared>| {
            let mut of_release = labelled.iter().filter(|it| it.release == *release);
            of_release.find_map(|it| it.value.clone().downcast::<T>().ok())
        };
        let kept = self.0.read().unwrap_or_else(PoisonError::into_inner).get(label).and_then(find);
        if let Some(value) = kept {
            return value;
        }
        // No lock is held, so `prepare` may use this cache too. Of threads that race, the first wins.
        let value = Arc::new(prepare());
        let mut entries = self.0.write().unwrap_or_else(PoisonError::into_inner);
        let labelled = entries.entry(label.to_owned()).or_default();
        find(labelled).unwrap_or_else(|| {
            labelled.push(Prepared { release: release.clone(), value: value.clone() });
            value
        })
    }
}

impl Known<'_> {
    /// What `prepare` makes of this object. It is kept for each type and release.
    pub fn prepared<T: Any + Send + Sync>(
        self,
        release: &Release,
        prepare: impl FnOnce() -> T,
    ) -> Arc<T> {
        match self.cache {
            Some(cache) => cache.prepared("", release, prepare),
            None => Arc::new(prepare()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_object_is_prepared_once_for_each_type_and_release() {
        let cache = Cache::default();
        let known = Known { namespace: "", name: "a", text: "{}", cache: Some(&cache) };
        let release = Release::default();
        assert_eq!(*known.prepared(&release, || 1), 1);
        assert_eq!(*known.prepared(&release, || 2), 1);
        assert_eq!(*known.prepared(&release, || "text"), "text");
        assert_eq!(*known.prepared(&Release::new("1.31").unwrap(), || 3), 3);
    }
}
