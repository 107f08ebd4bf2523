//! The `Schema` class.

use std::sync::Arc;

use kubepatch::internal::{Arena, Node, json};
use kubepatch::{Result, Schema};
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::call::{Any, Input, items_of, run};
use crate::error::Outcome;
use crate::read::{Held, Reader};

/// The JSON texts of the documents of one call.
type Sources = Arc<[String]>;

/// The patch metadata and types of a set of kinds. It is immutable, and it pickles.
#[pyclass(name = "Schema", module = "kubepatch", frozen, weakref)]
pub(crate) struct PySchema {
    schema: Schema,
    /// What the schema was loaded from, which a pickle holds and loads again.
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
    /// The built-in kinds, which every call uses by default.
    #[staticmethod]
    fn builtin() -> Self {
        Self { schema: Schema::builtin(), openapi: None, crds: None }
    }

    /// A cluster's own schema, from one OpenAPI v2 or v3 document or a list of them.
    #[staticmethod]
    fn from_openapi(document: &Any<'_>) -> Outcome<Self> {
        let (schema, sources) = load(document, Schema::from_openapi_nodes)?;
        Ok(Self { schema, openapi: Some(sources), crds: None })
    }

    /// A new schema that also knows these CustomResourceDefinitions.
    fn with_crds(&self, crds: &Any<'_>) -> Outcome<Self> {
        let (schema, sources) = load(crds, |documents| self.schema.with_crds_nodes(documents))?;
        let crds = Some(Arc::new(Addition { sources, earlier: self.crds.clone() }));
        Ok(Self { schema, openapi: self.openapi.clone(), crds })
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<impl IntoPyObject<'py>> {
        let Self { openapi, crds, .. } = this.get();
        let additions = std::iter::successors(crds.as_deref(), |it| it.earlier.as_deref());
        let mut crds: Vec<&[String]> = additions.map(|it| &*it.sources).collect();
        crds.reverse();
        let arguments = (openapi.as_deref(), crds).into_pyobject(this.py())?;
        Ok((this.get_type().getattr("_restore")?, arguments))
    }

    #[classmethod]
    fn _restore(
        _class: &Bound<'_, PyType>,
        openapi: Option<&Any<'_>>,
        crds: Vec<Any<'_>>,
    ) -> Outcome<Self> {
        let base = openapi.map_or_else(|| Ok(Self::builtin()), Self::from_openapi)?;
        crds.iter().try_fold(base, |schema, crds| schema.with_crds(crds))
    }

    fn __repr__(&self) -> String {
        format!("<kubepatch.{:?}>", self.schema)
    }
}

/// Builds a schema from one document or from several, each of which has limits of its own.
fn load(
    argument: &Any<'_>,
    build: impl FnOnce(Node<'_>) -> Result<Schema> + Send,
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
        let schema =
            build(if let [only] = nodes[..] { only } else { arena.list(nodes.clone()).into() })?;
        Ok((schema, nodes.into_iter().map(json::write).collect()))
    });
    Ok(loaded?)
}
