//! One version of one resource.

use std::sync::Arc;

use kubepatch::Schema;
use kubepatch::internal::server::{Decoded, Resource, Url};
use kubepatch::internal::{Arena, Map, value};
use serde_json::Value;

use crate::route::Verb;
use crate::selector::SelectableField;
use crate::verbs::Action;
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
    /// What a POST to it, or to one of its subresources, does in place of storing an object.
    actions: Vec<&'static Action>,
    /// Set if a webhook converts between its versions.
    conversion: Option<ConversionConfig>,
}

impl Served {
    pub(super) fn builtin(schema: &Schema, resource: Resource) -> Self {
        let entry = resource.catalog_entry();
        let owned = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect();

        Self {
            schema: schema.clone(),
            collection: resource.collection().into(),
            singular: resource.kind.to_lowercase(),
            list_kind: format!("{}List", resource.kind),
            short_names: owned(entry.short_names),
            categories: owned(entry.categories),
            selectable_fields: entry.selectable.iter().map(SelectableField::builtin).collect(),
            actions: Action::all_of(&resource),
            conversion: None,
            printer_columns: Vec::new(),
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

        Self {
            schema: schema.clone(),
            collection: resource.collection().into(),
            singular: names.text("singular").to_owned(),
            list_kind: names.text("listKind").to_owned(),
            short_names: listed("shortNames").collect(),
            categories: listed("categories").collect(),
            selectable_fields: paths.map(SelectableField::custom).collect(),
            actions: Vec::new(),
            conversion: ConversionConfig::of(definition),
            printer_columns: columns.map(value::write).collect(),
            resource,
        }
    }

    pub(crate) fn has_conversion_webhook(&self) -> bool {
        self.conversion.is_some()
    }

    pub(crate) fn action(&self, subresource: &str) -> Option<&'static Action> {
        self.actions.iter().copied().find(|action| action.subresource == subresource)
    }

    pub(crate) fn subresources(&self) -> impl Iterator<Item = &'static str> {
        let actions = self.actions.iter().map(|action| action.subresource);
        self.resource.subresources.iter().copied().chain(actions.filter(|name| !name.is_empty()))
    }

    /// The verbs of the resource itself, or of one of its subresources.
    pub(crate) fn verbs(&self, subresource: &str) -> impl Iterator<Item = Verb> {
        Verb::ALL.into_iter().filter(move |&verb| match subresource {
            _ if self.action(subresource).is_some() => verb == Verb::Create,
            "" => verb != Verb::DeleteCollection || self.resource.has_delete_collection(),
            "finalize" => verb == Verb::Update,
            _ => matches!(verb, Verb::Get | Verb::Patch | Verb::Update),
        })
    }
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
