//! All that a controller can do to a cluster. Its writes pass the engine, as those of any client.

use std::sync::Arc;

use kubepatch::internal::server::{Decoded, DeleteOptions, Propagation, Verb, minor_version};
use kubepatch::internal::{Arena, Map, Node, json, value};
use serde_json::Value;

use super::Pace;
use super::conditions::{Condition, with_conditions};
use crate::access;
use crate::exchange::Exchange;
use crate::registry::{Served, Target};
use crate::state::State;
use crate::status::Result;
use crate::store::{Id, Store, Stored};
use crate::verbs::{Run, WriteOptions};

/// The program that a controller is a part of, in a real cluster.
#[derive(Clone, Copy)]
pub(crate) enum Program {
    /// It does its own work below admission, so that passes no webhook.
    ApiServer,
    /// Its writes are those of a ServiceAccount of this name in `kube-system`.
    ControllerManager(&'static str),
    Scheduler,
    Kubelet,
}

impl Program {
    pub(crate) fn begin(self, state: &mut State) -> Exchange {
        match self {
            Self::ApiServer => state.begin_without_webhooks(access::authenticated(
                "system:apiserver",
                &["system:masters"],
            )),
            Self::ControllerManager(account) => state.begin(access::authenticated(
                &format!("system:serviceaccount:kube-system:{account}"),
                &["system:serviceaccounts", "system:serviceaccounts:kube-system"],
            )),
            Self::Scheduler => state.begin(access::authenticated("system:kube-scheduler", &[])),
            Self::Kubelet => {
                state.begin(access::authenticated("system:node:kubepatch", &["system:nodes"]))
            }
        }
    }

    fn field_manager(self) -> &'static str {
        match self {
            Self::ApiServer => "kube-apiserver",
            Self::ControllerManager(_) => "kube-controller-manager",
            Self::Scheduler => "kube-scheduler",
            Self::Kubelet => "kubelet",
        }
    }
}

/// A write that must wait for a webhook fails, and so does each later one of that reconcile. The
/// earlier ones stay, and the reconcile runs again when the answer has come.
pub(crate) struct Client<'a> {
    state: &'a mut State,
    exchange: &'a Exchange,
    program: Program,
    pace: Pace,
    is_postponed: bool,
}

impl<'a> Client<'a> {
    pub(crate) fn new(state: &'a mut State, exchange: &'a Exchange, program: Program) -> Self {
        Self { state, exchange, program, pace: Pace::AtOnce, is_postponed: false }
    }

    pub(super) fn at_pace(self, pace: Pace) -> Self {
        Self { pace, ..self }
    }

    pub(super) fn store(&self) -> &Store {
        &self.state.store
    }

    /// As an object spells a time.
    pub(super) fn now(&self) -> String {
        self.exchange.timestamp()
    }

    pub(super) fn minor_version(&self) -> u8 {
        minor_version(&self.state.registry.schema)
    }

    pub(super) fn find_kind(&self, api_version: &str, kind: &str) -> Option<&Arc<Served>> {
        self.state.registry.find_kind(api_version, kind)
    }

    pub(super) fn is_custom(&self, id: &Id) -> bool {
        self.state.registry.is_custom(&id.collection)
    }

    /// Each served version of each resource.
    pub(super) fn served(&self) -> impl Iterator<Item = &Arc<Served>> {
        self.state.registry.served()
    }

    /// Whether a seed named this owner and did not hold it.
    pub(super) fn is_assumed_owner(&self, uid: &str) -> bool {
        self.state.assumed_owners.contains(uid)
    }

    /// Asks to run at a later request, if this one allows it. Returns whether it does.
    pub(super) fn try_postpone(&mut self) -> bool {
        self.is_postponed = self.pace == Pace::MayPostpone;
        self.is_postponed
    }

    pub(super) fn is_postponed(&self) -> bool {
        self.is_postponed
    }

    /// `collection` is a built-in one, such as `replicasets.apps`.
    pub(crate) fn create(
        &mut self,
        collection: &str,
        namespace: &str,
        object: Node<'_>,
    ) -> Result<Arc<Stored>> {
        let served = &self.state.registry.builtin(collection);
        self.write(Target { served, namespace, name: "", subresource: "" }, Verb::Create, object)
    }

    pub(crate) fn create_value(
        &mut self,
        collection: &str,
        namespace: &str,
        object: &Value,
    ) -> Result<Arc<Stored>> {
        self.create(collection, namespace, value::read(&Arena::new(), object)?)
    }

    /// Updates an object, if it exists and `edit` changes it.
    pub(super) fn edit(
        &mut self,
        id: &Id,
        subresource: &str,
        edit: impl for<'b> FnOnce(&'b Arena, Map<'b>) -> Map<'b>,
    ) -> Result<()> {
        let arena = &Arena::new();
        self.edit_in(arena, id, subresource, |object| edit(arena, object))
    }

    /// As [`Client::edit`], for an edit that uses other values of `arena`.
    pub(super) fn edit_in<'b>(
        &mut self,
        arena: &'b Arena,
        id: &Id,
        subresource: &str,
        edit: impl FnOnce(Map<'b>) -> Map<'b>,
    ) -> Result<()> {
        let Some(stored) = self.state.store.get(id) else { return Ok(()) };
        let Some(served) = self.state.registry.serving(&stored) else { return Ok(()) };
        let target = id.target(&served);
        let scratch = &Arena::for_text(stored.text.len());
        let read =
            target.url(scratch, self.exchange.calls.as_ref()).read(stored.object(scratch))?;
        let object = json::parse(arena, arena.str(&json::write(read.into())))?;
        let object = object.as_map().unwrap_or(Map::EMPTY);
        let edited = edit(object);
        if edited == object {
            return Ok(());
        }
        self.write(Target { subresource, ..target }, Verb::Update, edited.into()).map(drop)
    }

    /// Writes the status of what `edit` gives, unless a client has written that object's status.
    pub(super) fn edit_status<'b>(
        &mut self,
        arena: &'b Arena,
        id: &Id,
        edit: impl FnOnce(Map<'b>) -> Map<'b>,
    ) -> Result<()> {
        if self.state.store.borrow(id).is_some_and(|stored| stored.has_clients_status) {
            return Ok(());
        }
        self.edit_in(arena, id, "status", edit)
    }

    /// Stores a Pod that has been given its Node, which no update may do.
    pub(super) fn bind<'b>(&mut self, arena: &'b Arena, id: &Id, pod: Map<'b>) -> Result<()> {
        self.exchange.check_not_waiting()?;
        let store = &mut self.state.store;
        store.put(store.next(arena, &id.collection, pod));
        Ok(())
    }

    pub(super) fn set_conditions(&mut self, id: &Id, conditions: &[Condition<'_>]) -> Result<()> {
        let now = self.now();
        self.edit(id, "status", |arena, object| with_conditions(arena, object, conditions, &now))
    }

    pub(super) fn add_finalizer(&mut self, id: &Id, finalizer: &'static str) -> Result<()> {
        self.edit(id, "", |arena, object| {
            let others = object.part(&["metadata"]).items("finalizers").iter().copied();
            let finalizers = arena.list(others.chain([Node::Str(finalizer)]));
            object.with_at(arena, &["metadata", "finalizers"], finalizers)
        })
    }

    pub(super) fn remove_finalizer(&mut self, id: &Id, finalizer: &str) -> Result<()> {
        self.edit(id, "", |arena, object| without_finalizer(arena, object, "metadata", finalizer))
    }

    /// With no `propagation`, the object's finalizers decide, or else its kind.
    pub(super) fn delete(
        &mut self,
        stored: &Stored,
        propagation: Option<Propagation>,
    ) -> Result<()> {
        self.delete_with(stored, &DeleteOptions { propagation, ..DeleteOptions::default() })
    }

    /// As a kubelet does once a Pod's containers have stopped.
    pub(super) fn delete_at_once(&mut self, pod: &Stored) -> Result<()> {
        let options = DeleteOptions { grace_period_seconds: Some(0), ..DeleteOptions::default() };
        self.delete_with(pod, &options)
    }

    fn delete_with(&mut self, stored: &Stored, options: &DeleteOptions) -> Result<()> {
        self.exchange.check_not_waiting()?;
        let Some(served) = self.state.registry.serving(stored) else {
            // With no version served, nobody could ever take a finalizer off.
            self.purge(&stored.id);
            return Ok(());
        };
        let target = stored.id.target(&served);
        self.state.delete(self.exchange, target, options, Run::Real, &mut Vec::new()).map(drop)
    }

    /// Takes an object out of the store, whatever it waits for.
    pub(super) fn purge(&mut self, id: &Id) {
        self.state.store.remove(id);
    }

    /// Serves the resource of a CustomResourceDefinition as it now says.
    pub(super) fn serve(&mut self, definition: Map<'_>) -> kubepatch::Result<()> {
        self.state.registry.define(definition)
    }

    pub(super) fn stop_serving(&mut self, name: &str) {
        self.state.registry.undefine(name);
    }

    /// The objects of the CustomResourceDefinition of this name.
    pub(super) fn instances(&self, name: &str) -> Vec<Arc<Stored>> {
        if !self.state.registry.is_custom(name) {
            return Vec::new();
        }
        self.state.store.list(name, "").cloned().collect()
    }

    fn write(&mut self, target: Target<'_>, verb: Verb, body: Node<'_>) -> Result<Arc<Stored>> {
        self.exchange.check_not_waiting()?;
        let options =
            WriteOptions { manager: self.program.field_manager(), ..WriteOptions::default() };
        let warnings = &mut Vec::new();
        Ok(self.state.write(self.exchange, target, verb, body, options, warnings)?.stored)
    }
}

/// `parent` is `metadata`, or a Namespace's `spec`.
pub(super) fn without_finalizer<'a>(
    arena: &'a Arena,
    object: Map<'a>,
    parent: &'static str,
    finalizer: &str,
) -> Map<'a> {
    object.edit(arena, &[parent], |parent| {
        retain(arena, parent, "finalizers", |name| name.as_str() != Some(finalizer))
    })
}

/// `parent` with the items of one list that pass, and without the list if none do.
pub(super) fn retain<'a>(
    arena: &'a Arena,
    parent: Map<'a>,
    list: &'static str,
    keep: impl Fn(Node<'a>) -> bool,
) -> Map<'a> {
    let kept = arena.list(parent.items(list).iter().copied().filter(|&item| keep(item)));
    parent.set(arena, list, (!kept.is_empty()).then_some(kept.into()))
}
