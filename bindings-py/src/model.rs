//! What an official model's class says about its kind and its fields.
//!
//! Models built by hand, and the items of a list that a server returned, have no `apiVersion` and
//! `kind`, and fragments such as `V1PodSpec` never do.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use foldhash::{HashMap, HashSet};
use kubepatch::Schema;
use kubepatch::internal::{Arena, Node};
use pyo3::prelude::*;
use pyo3::types::{PyString, PyType};

use crate::package;

/// A program may make classes without end, so the cache starts again at this size. The client has
/// under a thousand.
const MAX_CLASSES: usize = 4096;

static CLASSES: LazyLock<Mutex<SeenClasses>> = LazyLock::new(Mutex::default);

/// The classes that were seen up to some moment, which can be read with no lock. Each is found by its
/// address, which its entry keeps from being used again.
#[derive(Clone, Default)]
pub(crate) struct SeenClasses(Arc<HashMap<usize, Arc<SeenClass>>>);

struct SeenClass {
    _class: Py<PyType>,
    model: Option<Arc<ModelClass>>,
}

impl SeenClasses {
    pub(crate) fn now() -> Self {
        CLASSES.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The answer of [`ModelClass::of`], if it needs no Python code.
    #[inline]
    pub(crate) fn of(&self, value: Borrowed<'_, '_, PyAny>) -> Option<Option<&Arc<ModelClass>>> {
        self.0.get(&value.get_type_ptr().addr()).map(|seen| seen.model.as_ref())
    }
}

pub(crate) struct ModelClass {
    /// The group's first label, where the class name needs it to be unique. Otherwise empty.
    group: String,
    version: String,
    name: String,
    /// `None` when Python code must run to read a field.
    pub(crate) stored_fields: Option<StoredFields>,
}

/// The fields as an instance's `__dict__` holds them.
pub(crate) struct StoredFields(Vec<StoredField>);

struct StoredField {
    /// Interned, as are the keys of nearly every `__dict__`.
    attribute: Py<PyString>,
    attribute_text: String,
    key: &'static str,
}

impl StoredFields {
    fn new(py: Python<'_>, names: Vec<(String, String)>) -> Self {
        let field = |(attribute, key): (String, String)| StoredField {
            attribute: PyString::intern(py, &attribute).unbind(),
            attribute_text: attribute,
            key: lasting(&key),
        };
        Self(names.into_iter().map(field).collect())
    }

    /// The JSON key of a key of `__dict__`. `None` for an attribute that is no field.
    #[inline]
    pub(crate) fn key(&self, attribute: Borrowed<'_, '_, PyAny>) -> Option<&'static str> {
        let by_text = || {
            let name = attribute.cast_exact::<PyString>().ok()?;
            let name = name.to_str().ok()?;
            self.0.iter().find(|field| field.attribute_text == name)
        };
        let by_address = self.0.iter().find(|field| field.attribute.as_ptr() == attribute.as_ptr());
        by_address.or_else(by_text).map(|field| field.key)
    }
}

/// One copy of `key` for the life of the process, so that trees can borrow it.
fn lasting(key: &str) -> &'static str {
    static KEYS: LazyLock<Mutex<HashSet<&'static str>>> = LazyLock::new(Mutex::default);
    let mut keys = KEYS.lock().unwrap_or_else(PoisonError::into_inner);
    let lasting = keys.get(key).copied().unwrap_or_else(|| String::from(key).leak());
    keys.insert(lasting);
    lasting
}

impl ModelClass {
    /// `None` unless `value` is an official model.
    pub(crate) fn of(value: &Bound<'_, PyAny>) -> PyResult<Option<Arc<Self>>> {
        let seen = SeenClasses::now().of(value.as_borrowed()).map(|class| class.cloned());
        seen.map_or_else(|| Self::describe(value.get_type()), Ok)
    }

    /// No Python code runs while the cache is locked, as it might call the package.
    #[cold]
    fn describe(class: Bound<'_, PyType>) -> PyResult<Option<Arc<Self>>> {
        let model = match package::definition_of(&class)? {
            Some([group, version, name]) => {
                let names = package::stored_fields(&class)?;
                let stored_fields = names.map(|names| StoredFields::new(class.py(), names));
                Some(Arc::new(Self { group, version, name, stored_fields }))
            }
            None => None,
        };
        let address = class.as_ptr().addr();
        let seen = SeenClass { _class: class.unbind(), model: model.clone() };
        let mut classes = CLASSES.lock().unwrap_or_else(PoisonError::into_inner);
        let _forgotten = (classes.0.len() == MAX_CLASSES).then(|| std::mem::take(&mut *classes));
        let _replaced = Arc::make_mut(&mut classes.0).insert(address, Arc::new(seen));
        drop(classes);
        Ok(model)
    }

    /// The name for `kind=`, such as `v1.PodSpec`. `None` when the class name does not tell.
    pub(crate) fn definition(&self) -> Option<String> {
        let Self { group, version, name, .. } = self;
        let dot = if group.is_empty() { "" } else { "." };
        (!name.is_empty()).then(|| format!("{group}{dot}{version}.{name}"))
    }

    /// `object` with the `apiVersion` and `kind` that it lacks, if this is a built-in kind.
    pub(crate) fn identify<'a>(&self, arena: &'a Arena, object: Node<'a>) -> Node<'a> {
        let Some(map) = object.as_map().filter(|_| !is_identified(object)) else { return object };
        let schema = Schema::builtin();
        let mut candidates = schema.api_versions(&self.name).filter(|api_version| {
            let (group, version) = api_version.split_once('/').unwrap_or(("core", api_version));
            version == self.version && group.starts_with(&self.group)
        });
        let (Some(api_version), None) = (candidates.next(), candidates.next()) else {
            return object;
        };
        let identity = [("apiVersion", api_version), ("kind", &self.name)]
            .into_iter()
            .filter(|(key, _)| map.get(key).is_none())
            .map(|(key, value)| (key, arena.str(value)).into());
        arena.map(identity.chain(map)).into()
    }
}

pub(crate) fn is_identified(object: Node<'_>) -> bool {
    object.get("apiVersion").is_some() && object.get("kind").is_some()
}
