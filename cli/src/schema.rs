//! The schema of a run: the built-in one or a cluster's, with the definitions that the files hold.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use kubepatch::internal::call::schemas;
use kubepatch::internal::check::with_definitions;
use kubepatch::internal::{Arena, Map, Node, Printable};
use kubepatch::{Error, Release, Schema};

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
    /// Predict this release of Kubernetes, from 1.31 on [default: 1.37]
    #[arg(long, global = true, value_name = "VERSION", display_order = 103)]
    kubernetes_version: Option<String>,
    /// The cluster's feature gates, as kube-apiserver takes them; may be repeated
    #[arg(long, global = true, value_name = "NAME=true|false,...", display_order = 104)]
    feature_gates: Vec<String>,
    /// The admission plugins that the cluster has switched off; may be repeated
    #[arg(
        long,
        global = true,
        value_name = "NAME,...",
        value_delimiter = ',',
        display_order = 105
    )]
    disable_admission_plugins: Vec<String>,
}

impl SchemaFiles {
    /// The schema of the options, which also knows the definitions among `inputs`.
    pub fn load<'a>(&self, files: &Files<'a>, inputs: &[&Objects<'a>]) -> Result<Schema> {
        let arena = Arena::new();
        let release = self.release(&arena)?;
        let mut schema = schemas::build("builtin", &Schema::builtin(), &[], release)?;
        if !self.openapi.is_empty() {
            let mut documents = Vec::new();
            for path in &self.openapi {
                let found = files.documents_of_type(path, "OpenAPI document", is_openapi)?;
                documents.extend(found.into_iter().map(|(document, _)| document));
            }
            let documents = [arena.list(documents).into()];
            schema =
                schemas::build("fromOpenapi", &schema, &documents, release).context("--openapi")?;
        }
        let named = self.named_definitions(files)?;
        Ok(with_definitions(&extended(&schema, inputs)?, named, &mut |definition, error| {
            Err(Error::new(error.kind(), unreadable(definition, &error)))
        })?)
    }

    /// The release of a server, and the definitions that it starts with.
    pub fn for_server<'a>(&self, files: &Files<'a>) -> Result<(Release, Vec<Object<'a>>)> {
        ensure!(
            self.openapi.is_empty(),
            "a server cannot take --openapi; use --kubernetes-version, and --crd for custom resources"
        );
        Ok((schemas::release(self.release(&Arena::new())?)?, self.named_definitions(files)?))
    }

    fn named_definitions<'a>(&self, files: &Files<'a>) -> Result<Vec<Object<'a>>> {
        let mut named = Vec::new();
        for path in &self.crd {
            let (objects, count) = (files.objects(path)?, named.len());
            named.extend(definitions(&objects));
            let source = objects.source;
            ensure!(named.len() > count, "{source}: there is no CustomResourceDefinition in it");
        }
        Ok(named)
    }

    /// As the options of a built-in schema.
    pub fn release<'a>(&'a self, arena: &'a Arena) -> Result<Node<'a>> {
        let mut gates = Map::EMPTY;
        let settings = self.feature_gates.iter().flat_map(|list| list.split(','));
        for setting in settings.map(str::trim).filter(|setting| !setting.is_empty()) {
            let (name, enabled) = feature_gate(setting)?;
            gates = gates.with(arena, name, Node::Bool(enabled));
        }
        let version = self.kubernetes_version.as_deref().map_or(Node::Null, Node::Str);
        let plugins = self.disable_admission_plugins.iter().map(|name| name.trim());
        let plugins = arena.list(plugins.filter(|name| !name.is_empty()));
        let options = [
            ("version", version),
            ("featureGates", gates.into()),
            ("disableAdmissionPlugins", plugins.into()),
        ];
        Ok(arena.map(options).into())
    }
}

/// Reads `NAME=true` or `NAME=false`.
pub fn feature_gate(setting: &str) -> Result<(&str, bool)> {
    let (name, value) = setting.split_once('=').unwrap_or((setting, ""));
    let enabled = value.trim().to_ascii_lowercase().parse().ok().with_context(|| {
        format!("--feature-gates: write {0}=true or {0}=false", Printable(name))
    })?;
    Ok((name.trim(), enabled))
}

/// `schema` with the definitions among `inputs`, which replace those that it has.
fn extended(schema: &Schema, inputs: &[&Objects<'_>]) -> Result<Schema> {
    let objects = inputs.iter().flat_map(|objects| objects.items.iter().copied());
    // A definition that is only being edited need not be whole, so the command goes on.
    Ok(with_definitions(schema, objects, &mut |definition, error| {
        let problem = unreadable(definition, &error);
        output::note(format!("{problem}; its kind is not learned from this definition"));
        Ok(())
    })?)
}

fn unreadable(definition: Object<'_>, error: &Error) -> String {
    format!("{}: {}: {}", definition.origin, Identity::of(definition.map), describe(error))
}

fn is_openapi(document: Node<'_>) -> bool {
    document.get("openapi").or(document.get("swagger")).is_some()
}

fn definitions<'a>(objects: &Objects<'a>) -> impl Iterator<Item = Object<'a>> {
    let is_definition =
        |object: &Object<'_>| object.map.get_str("kind") == Some("CustomResourceDefinition");
    objects.items.iter().copied().filter(is_definition)
}
