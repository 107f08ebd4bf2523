//! One version of one resource.

use std::cmp::Reverse;
use std::sync::Arc;

use kubepatch::Schema;
use kubepatch::internal::server::{Decoded, Resource, Url, minor_version};
use kubepatch::internal::{Arena, Map, Node, value};
use serde_json::Value;

use crate::route::Verb;
use crate::selector::SelectableField;
use crate::webhooks::{Calls, ConversionConfig, Converter};

pub(crate) const DEFINITIONS: &str = "customresourcedefinitions.apiextensions.k8s.io";
pub(crate) const EVENTS: &str = "events";
pub(crate) const NAMESPACES: &str = "namespaces";

pub(crate) struct Served {
    pub(crate) resource: Resource,
    /// It knows `resource`, and no other custom one.
    pub(crate) schema: Schema,
    /// Where its objects are stored, as in `deployments.apps`. Its versions share it.
    pub(crate) collection: Arc<str>,
    pub(crate) singular: String,
    pub(crate) list_kind: String,
    pub(crate) short_names: Vec<String>,
    pub(crate) categories: Vec<String>,
    /// What field selectors take beside the name and the namespace.
    pub(crate) selectable_fields: Vec<SelectableField>,
    /// A definition's `additionalPrinterColumns`.
    pub(crate) printer_columns: Vec<Value>,
    /// Set if a webhook converts between its versions.
    conversion: Option<ConversionConfig>,
    /// The warning for every request.
    pub(crate) deprecation: Option<String>,
}

impl Served {
    pub(super) fn builtin(schema: &Schema, resource: Resource) -> Self {
        let entry = resource.catalog_entry();
        let owned = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect();
        let is_deprecated = resource.kind == "Endpoints" && minor_version(schema) >= 33;
        Self {
            schema: schema.clone(),
            collection: resource.collection().into(),
            singular: resource.kind.to_lowercase(),
            list_kind: format!("{}List", resource.kind),
            short_names: owned(entry.short_names),
            categories: owned(entry.categories),
            selectable_fields: entry.selectable.iter().map(SelectableField::builtin).collect(),
            conversion: None,
            printer_columns: Vec::new(),
            deprecation: is_deprecated.then(|| {
                "v1 Endpoints is deprecated in v1.33+; use discovery.k8s.io/v1 EndpointSlice".into()
            }),
            resource,
        }
    }

    pub(super) fn custom(schema: &Schema, resource: Resource, definition: Map<'_>) -> Self {
        let names = definition.part(&["status", "acceptedNames"]);
        let listed = |key| names.items(key).iter().filter_map(|it| it.as_str()).map(str::to_owned);
        let mut versions = definition.part(&["spec"]).objects("versions");
        let version =
            versions.find(|it| it.text("name") == resource.version()).unwrap_or(Map::EMPTY);
        let paths = version.objects("selectableFields").map(|field| field.text("jsonPath"));
        let columns = version.items("additionalPrinterColumns").iter().copied();
        let usual_warning = || deprecation(&resource, definition);
        Self {
            schema: schema.clone(),
            collection: resource.collection().into(),
            singular: names.text("singular").to_owned(),
            list_kind: names.text("listKind").to_owned(),
            short_names: listed("shortNames").collect(),
            categories: listed("categories").collect(),
            selectable_fields: paths.map(SelectableField::custom).collect(),
            conversion: ConversionConfig::of(definition),
            printer_columns: columns.map(value::write).collect(),
            deprecation: (version.get("deprecated") == Some(Node::Bool(true))).then(|| {
                version.get_str("deprecationWarning").map_or_else(usual_warning, str::to_owned)
            }),
            resource,
        }
    }

    pub(crate) fn has_conversion_webhook(&self) -> bool {
        self.conversion.is_some()
    }

    /// The verbs of the resource itself, or of one of its subresources.
    pub(crate) fn verbs(&self, subresource: &str) -> impl Iterator<Item = Verb> {
        Verb::ALL.into_iter().filter(move |&verb| match subresource {
            "" => verb != Verb::DeleteCollection || self.resource.has_delete_collection(),
            "finalize" => verb == Verb::Update,
            _ => matches!(verb, Verb::Get | Verb::Patch | Verb::Update),
        })
    }
}

/// The warning for a deprecated version, with the best of the later ones that are not.
fn deprecation(resource: &Resource, definition: Map<'_>) -> String {
    let is = |version: Map<'_>, key| version.get(key) == Some(Node::Bool(true));
    let rank = |&name: &_| (priority(name), Reverse(name));
    let versions = definition.part(&["spec"]).objects("versions");
    let usable = versions.filter(|&it| is(it, "served") && !is(it, "deprecated"));
    let best = usable.map(|it| it.text("name")).max_by_key(rank);
    let (group, kind) = (resource.group(), &resource.kind);
    let later = best.filter(|best| rank(best) > rank(&resource.version()));
    let advice = later.map(|name| format!("; use {group}/{name} {kind}")).unwrap_or_default();
    format!("{} {kind} is deprecated{advice}", resource.api_version)
}

/// An object, a subresource of it, or with no name a collection.
#[derive(Clone, Copy)]
pub(crate) struct Target<'a> {
    pub(crate) served: &'a Arc<Served>,
    pub(crate) namespace: &'a str,
    pub(crate) name: &'a str,
    pub(crate) subresource: &'a str,
}

impl<'a> Target<'a> {
    /// With no `calls`, nothing is converted by a webhook.
    pub(crate) fn url(self, arena: &'a Arena, calls: Option<&'a Calls>) -> Url<'a> {
        let Self { served, namespace, name, subresource } = self;
        let converter = served.conversion.as_ref().zip(calls);
        let converter = converter.map(|(config, calls)| arena.alloc(Converter { config, calls }));
        Url {
            conversion_webhook: converter.map(|converter| converter as _),
            arena,
            schema: &served.schema,
            resource: &served.resource,
            namespace,
            name,
            subresource,
        }
    }
}

/// Stable versions come before betas, and those before alphas. Any other name comes last.
pub(crate) fn priority(version: &str) -> Option<(u8, u32, u32)> {
    let version = version.strip_prefix('v')?;
    let (stability, (major, minor)) =
        match (version.split_once("beta"), version.split_once("alpha")) {
            (Some(numbers), _) => (1, numbers),
            (_, Some(numbers)) => (0, numbers),
            _ => (2, (version, "0")),
        };
    Some((stability, major.parse().ok()?, minor.parse().ok()?))
}
