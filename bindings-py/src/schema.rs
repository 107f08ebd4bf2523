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
use crate::held::Held;
use crate::read::Reader;

/// The JSON texts of the documents of one call.
type Sources = Arc<[String]>;

/// The arguments that choose a release.
struct ReleaseArguments {
    version: Option<String>,
    gates: BTreeMap<String, bool>,
    disabled_plugins: Vec<String>,
}

const WITH_CRDS: &str = "withCrds";
const WITH_JSON_SCHEMAS: &str = "withJsonSchemas";

/// The patch metadata and types of a set of kinds. It is immutable, and it pickles.
#[pyclass(name = "Schema", module = "kubepatch", frozen, weakref)]
pub(crate) struct PySchema {
    schema: Schema,
    /// What the schema was loaded from, which a pickle holds and loads again.
    release: Arc<ReleaseArguments>,
    openapi: Option<Sources>,
    crds: Option<Arc<Addition>>,
}

/// One call of `with_crds` or `with_json_schemas`. A schema shares the earlier ones with the schema
/// that it came from.
struct Addition {
    operation: &'static str,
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
    #[pyo3(signature = (version=None, feature_gates=None, disable_admission_plugins=None))]
    fn builtin(
        version: Option<&str>,
        feature_gates: Option<&Any<'_>>,
        disable_admission_plugins: Option<&Any<'_>>,
    ) -> Outcome<Self> {
        let release = ReleaseArguments::read(version, feature_gates, disable_admission_plugins)?;
        let schema =
            schemas::build("builtin", &Schema::builtin(), &[], release.options(&Arena::new()))?;
        Ok(Self { schema, release: release.into(), openapi: None, crds: None })
    }

    /// A cluster's own schema, from one OpenAPI v2 or v3 document or a list of them.
    #[staticmethod]
    #[pyo3(signature = (document, version=None, feature_gates=None, disable_admission_plugins=None))]
    fn from_openapi(
        document: &Any<'_>,
        version: Option<&str>,
        feature_gates: Option<&Any<'_>>,
        disable_admission_plugins: Option<&Any<'_>>,
    ) -> Outcome<Self> {
        let release = ReleaseArguments::read(version, feature_gates, disable_admission_plugins)?;
        let (schema, sources) =
            load("fromOpenapi", &Schema::builtin(), document, |arena| release.options(arena))?;
        Ok(Self { schema, release: release.into(), openapi: Some(sources), crds: None })
    }

    /// A new schema that also knows these CustomResourceDefinitions.
    fn with_crds(&self, crds: &Any<'_>) -> Outcome<Self> {
        self.with_addition(WITH_CRDS, crds)
    }

    /// A new schema that also knows the kinds of a catalogue.
    fn with_json_schemas(&self, schemas: &Any<'_>) -> Outcome<Self> {
        self.with_addition(WITH_JSON_SCHEMAS, schemas)
    }

    /// The Kubernetes version that was chosen, such as "1.36".
    #[getter]
    fn version(&self) -> Option<&str> {
        self.schema.version()
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<impl IntoPyObject<'py>> {
        let Self { release, openapi, crds, .. } = this.get();
        let additions = std::iter::successors(crds.as_deref(), |it| it.earlier.as_deref());
        let mut additions = Vec::from_iter(additions);
        additions.reverse();
        let sources_of = |operation| {
            let wanted = additions.iter().filter(|it| it.operation == operation);
            Vec::from_iter(wanted.map(|it| &*it.sources))
        };
        let crds = sources_of(WITH_CRDS);
        let catalogues = sources_of(WITH_JSON_SCHEMAS);
        let ReleaseArguments { version, gates, disabled_plugins } = &**release;
        let arguments = (openapi.as_deref(), crds, version, gates, disabled_plugins, catalogues)
            .into_pyobject(this.py())?;
        Ok((this.get_type().getattr("_restore")?, arguments))
    }

    #[classmethod]
    #[pyo3(signature = (openapi, crds, version=None, gates=None, plugins=None, catalogues=Vec::new()))]
    fn _restore(
        _class: &Bound<'_, PyType>,
        openapi: Option<&Any<'_>>,
        crds: Vec<Any<'_>>,
        version: Option<&str>,
        gates: Option<&Any<'_>>,
        plugins: Option<&Any<'_>>,
        catalogues: Vec<Any<'_>>,
    ) -> Outcome<Self> {
        let base = match openapi {
            Some(document) => Self::from_openapi(document, version, gates, plugins)?,
            None => Self::builtin(version, gates, plugins)?,
        };
        // A definition wins over a catalogue, so their order among each other does not matter.
        let base = catalogues.iter().try_fold(base, |schema, it| schema.with_json_schemas(it))?;
        crds.iter().try_fold(base, |schema, crds| schema.with_crds(crds))
    }

    fn __repr__(&self) -> String {
        format!("<kubepatch.{:?}>", self.schema)
    }
}

impl PySchema {
    fn with_addition(&self, operation: &'static str, documents: &Any<'_>) -> Outcome<Self> {
        let (schema, sources) = load(operation, &self.schema, documents, |_| Node::Null)?;
        let crds = Some(Arc::new(Addition { operation, sources, earlier: self.crds.clone() }));
        Ok(Self { schema, release: self.release.clone(), openapi: self.openapi.clone(), crds })
    }
}

impl ReleaseArguments {
    fn read(
        version: Option<&str>,
        gates: Option<&Any<'_>>,
        disabled_plugins: Option<&Any<'_>>,
    ) -> PyResult<Self> {
        Ok(Self {
            version: version.map(str::to_owned),
            gates: gates.map(read_gates).transpose()?.unwrap_or_default(),
            disabled_plugins: disabled_plugins.map(read_plugins).transpose()?.unwrap_or_default(),
        })
    }

    /// As the call layer takes them.
    fn options<'a>(&self, arena: &'a Arena) -> Node<'a> {
        let version = self.version.as_deref().map_or(Node::Null, |it| Node::Str(arena.str(it)));
        let gates = arena.map(self.gates.iter().map(|(name, &on)| (arena.str(name), on)));
        let plugins = arena.list(self.disabled_plugins.iter().map(|name| arena.str(name)));
        let options = [
            ("version", version),
            ("featureGates", gates.into()),
            ("disableAdmissionPlugins", plugins.into()),
        ];
        arena.map(options).into()
    }
}

fn read_gates(mapping: &Any<'_>) -> PyResult<BTreeMap<String, bool>> {
    let items = mapping.cast::<PyMapping>().ok().map(PyMappingMethods::items).transpose()?;
    let gates = items.and_then(|items| items.extract::<Vec<(String, bool)>>().ok());
    let message = "argument 'feature_gates': it must map names to True or False";
    gates.map(BTreeMap::from_iter).ok_or_else(|| PyTypeError::new_err(message))
}

fn read_plugins(names: &Any<'_>) -> PyResult<Vec<String>> {
    let names =
        items_of(names)?.and_then(|items| items.iter().map(|it| it.extract().ok()).collect());
    let message = "argument 'disable_admission_plugins': it must be a list of names";
    names.ok_or_else(|| PyTypeError::new_err(message))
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
