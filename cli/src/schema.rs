//! The schema of a run: the built-in one or a cluster's, with the definitions that the files hold.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use kubepatch::Schema;
use kubepatch::internal::{Arena, Node};

use crate::errors::describe;
use crate::input::{Files, Object, Objects};
use crate::output;
use crate::pairing::Identity;

#[derive(clap::Args)]
pub struct SchemaFiles {
    /// Learn custom resources from the CustomResourceDefinitions in this file; may be repeated
    #[arg(long, global = true, value_name = "FILE", display_order = 101)]
    crd: Vec<PathBuf>,
    /// Use a cluster's own OpenAPI document, v2 or v3, in place of the built-in schema; may be repeated
    #[arg(long, global = true, value_name = "FILE", display_order = 102)]
    openapi: Vec<PathBuf>,
}

impl SchemaFiles {
    /// The schema of the options, which also knows the definitions among `inputs`.
    pub fn load<'a>(&self, files: &Files<'a>, inputs: &[&Objects<'a>]) -> Result<Schema> {
        let mut schema = Schema::builtin();
        if !self.openapi.is_empty() {
            let mut documents = Vec::new();
            for path in &self.openapi {
                let found = files.documents_of_type(path, "OpenAPI document", is_openapi)?;
                documents.extend(found.into_iter().map(|(document, _)| document));
            }
            let arena = Arena::new();
            schema =
                Schema::from_openapi_nodes(arena.list(documents).into()).context("--openapi")?;
        }
        let mut named = Vec::new();
        for path in &self.crd {
            let (objects, count) = (files.objects(path)?, named.len());
            named.extend(definitions(&objects));
            let source = objects.source;
            ensure!(named.len() > count, "{source}: there is no CustomResourceDefinition in it");
        }
        let found = inputs.iter().flat_map(|objects| definitions(objects)).collect();
        // A definition that is only being edited need not be whole, so the command goes on.
        let schema = with_readable(schema, found, |problem| {
            output::note(format!("{problem}; its kind is not learned from this definition"));
            Ok(())
        })?;
        with_readable(schema, named, |problem| Err(anyhow::anyhow!(problem)))
    }
}

fn is_openapi(document: Node<'_>) -> bool {
    document.get("openapi").or(document.get("swagger")).is_some()
}

fn definitions<'a>(objects: &Objects<'a>) -> impl Iterator<Item = Object<'a>> {
    let is_definition =
        |object: &Object<'_>| object.map.get_str("kind") == Some("CustomResourceDefinition");
    objects.items.iter().copied().filter(is_definition)
}

/// `schema` with those of `definitions` that can be read. `on_problem` hears of each other one.
fn with_readable(
    schema: Schema,
    definitions: Vec<Object<'_>>,
    on_problem: impl Fn(String) -> Result<()>,
) -> Result<Schema> {
    let with_all = |definitions: &[Object<'_>]| {
        schema.with_crds_nodes(Arena::new().list(definitions.iter().map(|found| found.map)).into())
    };
    if definitions.is_empty() {
        return Ok(schema);
    }
    if let Ok(schema) = with_all(&definitions) {
        return Ok(schema);
    }
    let mut readable = Vec::new();
    for definition in definitions {
        // Each is tried on the built-in schema, which does not grow from one try to the next.
        match Schema::builtin().with_crds_nodes(definition.map.into()) {
            Ok(_) => readable.push(definition),
            Err(error) => {
                let (origin, identity) = (definition.origin, Identity::of(definition.map));
                on_problem(format!("{origin}: {identity}: {}", describe(&error)))?;
            }
        }
    }
    Ok(with_all(&readable)?)
}
