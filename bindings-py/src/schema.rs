//! The `Schema` class.

use std::collections::BTreeMap;
use std::sync::Arc;

use kubepatch::Schema;
use kubepatch::internal::call::schemas;
use kubepatch::internal::{Arena, Node, json};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyMapping, PyType};

use crate::call::{Any, Input, items_of, run};
use crate::error::Outcome;
use crate::read::{Held, Reader};

/// The JSON texts of the documents of one call.
type Sources = Arc<[String]>;

type Gates = BTreeMap<String, bool>;

/// The patch metadata and types of a set of kinds. It is immutable, and it pickles.
#[pyclass(name = "Schema", module = "kubepatch", frozen, weakref)]
pub(crate) struct PySchema {
    schema: Schema,
    /// What the schema was loaded from, which a pickle holds and loads again.
    gates: Arc<Gates>,
    openapi: Option<Sources>,
    crds: Option<Arc<Addition>>,
}

/// One call of `with_crds`. A schema shares the earlier ones with the schema that it came from.
struct Addition {
    sources: Sources,
    earlier: Option<Arc<Addition>>,
}

impl Drop for Addition {
    /// In a loop, as a long chain would overflow the stack.
    fn drop(&mut self) {
        while let Some(mut earlier) = self.earlier.take().and_then(Arc::into_inner) {
            self.earlier = earlier.earlier.take();
        }
    }
}

pub(crate) type SchemaArgument<'a, 'py> = Option<&'a Bound<'py, PySchema>>;

pub(crate) fn engine_schema<'a>(argument: SchemaArgument<'a, '_>) -> Option<&'a Schema> {
    argument.map(|schema| &schema.get().schema)
}

#[pymethods]
impl PySchema {
    /// The built-in kinds of a release. With no version, it is what every call uses by default.
    #[staticmethod]
    #[pyo3(signature = (version=None, feature_gates=None))]
    fn builtin(version: Option<&str>, feature_gates: Option<&Any<'_>>) -> Outcome<Self> {
        let (arena, gates) = (Arena::new(), read_gates(feature_gates)?);
        let options = release_options(&arena, version, &gates);
        let schema = schemas::build("builtin", &Schema::builtin(), &[], options)?;
        Ok(Self { schema, gates: gates.into(), openapi: None, crds: None })
    }

    /// A cluster's own schema, from one OpenAPI v2 or v3 document or a list of them.
    #[staticmethod]
    #[pyo3(signature = (document, version=None, feature_gates=None))]
    fn from_openapi(
        document: &Any<'_>,
        version: Option<&str>,
        feature_gates: Option<&Any<'_>>,
    ) -> Outcome<Self> {
        let gates = read_gates(feature_gates)?;
        let (schema, sources) = load("fromOpenapi", &Schema::builtin(), document, |arena| {
            release_options(arena, version, &gates)
        })?;
        Ok(Self { schema, gates: gates.into(), openapi: Some(sources), crds: None })
    }

    /// A new schema that also knows these CustomResourceDefinitions.
    fn with_crds(&self, crds: &Any<'_>) -> Outcome<Self> {
        let (schema, sources) = load("withCrds", &self.schema, crds, |_| Node::Null)?;
        let crds = Some(Arc::new(Addition { sources, earlier: self.crds.clone() }));
        Ok(Self { schema, gates: self.gates.clone(), openapi: self.openapi.clone(), crds })
    }

    /// The Kubernetes version that was chosen, such as "1.36".
    #[getter]
    fn version(&self) -> Option<&str> {
        self.schema.version()
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<impl IntoPyObject<'py>> {
        let Self { schema, gates, openapi, crds } = this.get();
        let additions = std::iter::successors(crds.as_deref(), |it| it.earlier.as_deref());
        let mut crds: Vec<&[String]> = additions.map(|it| &*it.sources).collect();
        crds.reverse();
        let arguments =
            (openapi.as_deref(), crds, schema.version(), &**gates).into_pyobject(this.py())?;
        Ok((this.get_type().getattr("_restore")?, arguments))
    }

    #[classmethod]
    #[pyo3(signature = (openapi, crds, version=None, gates=None))]
    fn _restore(
        _class: &Bound<'_, PyType>,
        openapi: Option<&Any<'_>>,
        crds: Vec<Any<'_>>,
        version: Option<&str>,
        gates: Option<&Any<'_>>,
    ) -> Outcome<Self> {
        let base = match openapi {
            Some(document) => Self::from_openapi(document, version, gates)?,
            None => Self::builtin(version, gates)?,
        };
        crds.iter().try_fold(base, |schema, crds| schema.with_crds(crds))
    }

    fn __repr__(&self) -> String {
        format!("<kubepatch.{:?}>", self.schema)
    }
}

pub(crate) fn read_gates(mapping: Option<&Any<'_>>) -> PyResult<Gates> {
    let Some(mapping) = mapping else { return Ok(Gates::new()) };
    let items = mapping.cast::<PyMapping>().ok().map(PyMappingMethods::items).transpose()?;
    let gates = items.and_then(|items| items.extract::<Vec<(String, bool)>>().ok());
    let message = "argument 'feature_gates': it must map names to True or False";
    gates.map(Gates::from_iter).ok_or_else(|| PyTypeError::new_err(message))
}

pub(crate) fn release_options<'a>(
    arena: &'a Arena,
    version: Option<&str>,
    gates: &Gates,
) -> Node<'a> {
    let gates = arena.map(gates.iter().map(|(name, &on)| (arena.str(name), Node::Bool(on))));
    let version = version.map_or(Node::Null, |version| Node::Str(arena.str(version)));
    arena.map([("version", version), ("featureGates", gates.into())]).into()
}

/// Builds a schema from one document or from several, each of which has limits of its own.
fn load(
    operation: &str,
    base: &Schema,
    argument: &Any<'_>,
    options: impl for<'a> FnOnce(&'a Arena) -> Node<'a> + Send,
) -> Outcome<(Schema, Sources)> {
    let py = argument.py();
    let documents = items_of(argument)?.unwrap_or_else(|| vec![argument.clone()]);
    let (arena, mut held, mut spare) = (Arena::new(), Held::default(), None);
    let mut reader = Reader::new(py, &arena, &mut held);
    reader.rounds_integers = true;
    let (mut inputs, mut bytes) = (Vec::new(), 0);
    for document in &documents {
        let input = match Input::text(&arena, document)? {
            Some(text) => text,
            None => Input::Tree(reader.read(document, Node::Null)?),
        };
        bytes += input.text_length() + reader.restart_limits();
        inputs.push(input);
    }
    let loaded = run(py, bytes, &arena, &mut spare, |arena| {
        let nodes = arena.try_collect(inputs.iter().map(|input| input.parse(arena, Node::Null)))?;
        let schema = schemas::build(operation, base, &nodes, options(arena))?;
        Ok((schema, nodes.into_iter().map(json::write).collect()))
    });
    Ok(loaded?)
}
