//! The controllers of `Controllers::Workloads`, which stand in for a cluster's control plane and nodes.
//!
//! No container runs and no time passes. So a Pod is ready as soon as it has a Node, and what a real
//! controller does after a delay, such as waiting for `minReadySeconds`, is done at once or never.

mod budgets;
mod daemon_sets;
mod deployments;
mod jobs;
mod kubelet;
mod node;
mod owner;
mod pod;
mod replica_sets;
mod revisions;
mod scheduler;
mod services;
mod stateful_sets;
mod volumes;

use kubepatch::internal::server::Decoded;
use kubepatch::internal::{Arena, Map, Node};

pub(crate) use self::node::create_node;
use super::Controller;
use crate::store::{Id, Store};

const CLAIMS: &str = "persistentvolumeclaims";
const NODES: &str = "nodes";
const PODS: &str = "pods";
const REPLICA_SETS: &str = "replicasets.apps";

/// From the Pods upwards, so that an owner counts its Pods once they have all come to rest.
pub(super) static CONTROLLERS: [&Controller; 12] = [
    &volumes::BINDER,
    &volumes::RECLAIMER,
    &scheduler::CONTROLLER,
    &kubelet::CONTROLLER,
    &jobs::TRACKER,
    &replica_sets::CONTROLLER,
    &deployments::CONTROLLER,
    &stateful_sets::CONTROLLER,
    &daemon_sets::CONTROLLER,
    &jobs::CONTROLLER,
    &services::CONTROLLER,
    &budgets::CONTROLLER,
];

/// With no namespace, those of all.
fn ids(store: &Store, collection: &str, namespace: &str) -> Vec<Id> {
    store.list(collection, namespace).map(|stored| stored.id.clone()).collect()
}

/// `status` with these numbers. A zero is left out, as a server leaves it out.
fn with_counts<'a>(arena: &'a Arena, status: Map<'a>, counts: &[(&'static str, i64)]) -> Map<'a> {
    counts.iter().fold(status, |status, &(key, count)| match status.get(key) {
        Some(Node::Int(old)) if old == count => status,
        _ => status.set(arena, key, (count != 0).then_some(Node::Int(count))),
    })
}

fn count<T>(items: &[T], is_counted: impl Fn(&T) -> bool) -> i64 {
    items.iter().filter(|&item| is_counted(item)).count() as i64
}

#[derive(Clone, Copy)]
enum Rounding {
    Down,
    Up,
}

/// A number, or a text such as `25%` of `total`.
fn scaled(amount: Option<Node<'_>>, total: i64, rounding: Rounding) -> i64 {
    let Some(Node::Str(text)) = amount else { return amount.and_then(Node::as_int).unwrap_or(0) };
    let hundredths = text.trim_end_matches('%').parse::<i64>().unwrap_or(0).saturating_mul(total);
    match rounding {
        Rounding::Down => hundredths / 100,
        Rounding::Up => hundredths.saturating_add(99) / 100,
    }
}

/// A short name for a text. It looks like a real controller's hash, but has another value.
fn hash(text: &str) -> String {
    // FNV-1a. Each decimal digit then becomes a letter that can spell no word.
    const LETTERS: &[u8; 10] = b"456789bcdf";
    let sum = text
        .bytes()
        .fold(0x811c_9dc5_u32, |sum, byte| (sum ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    sum.to_string().bytes().map(|digit| char::from(LETTERS[usize::from(digit - b'0')])).collect()
}
