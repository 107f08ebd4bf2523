//! Quantities, and the names and amounts in a resource list.

use super::Field;
use super::formats::{self, expect};
use crate::quantity::Amount;

/// One whole unit, in the billionths that [`Field::amount`] counts.
pub(crate) const UNIT: i128 = 1_000_000_000;

/// The resources that are amounts. Each also has a name with `requests.` or `limits.`.
const COMPUTE: [&str; 3] = ["cpu", "memory", "ephemeral-storage"];
/// The resources that count objects.
const COUNTED: [&str; 9] = [
    "pods",
    "resourcequotas",
    "services",
    "replicationcontrollers",
    "secrets",
    "configmaps",
    "persistentvolumeclaims",
    "services.nodeports",
    "services.loadbalancers",
];

impl Field<'_> {
    /// A quantity in billionths. An absent one is zero.
    pub(crate) fn amount(self) -> i128 {
        Amount::parse(self.text()).map_or(0, |amount| amount.nanos())
    }

    pub(crate) fn nonnegative_amount(self) -> Self {
        if self.text().starts_with('-') && self.amount() < 0 {
            self.invalid("must be greater than or equal to 0");
        }
        self
    }

    pub(crate) fn positive_amount(self) -> Self {
        if self.is_set() && self.amount() <= 0 {
            self.invalid("must be greater than zero");
        }
        self
    }
}

/// The amount of the resource `name`: not negative, and whole if the resource is counted.
pub(crate) fn quantity(name: &str, quantity: Field<'_>) {
    quantity.nonnegative_amount();
    if (COUNTED.contains(&name) || is_extended(name)) && quantity.amount() % UNIT != 0 {
        quantity.invalid("must be an integer");
    }
}

pub(crate) fn is_huge_pages(name: &str) -> bool {
    name.starts_with("hugepages-")
}

/// Whether Kubernetes itself defines the resource.
pub(crate) fn is_native(name: &str) -> bool {
    !name.contains('/') || name.contains("kubernetes.io/")
}

/// Whether a vendor defines the resource, as with `nvidia.com/gpu`.
pub(crate) fn is_extended(name: &str) -> bool {
    !is_native(name)
        && !name.starts_with("requests.")
        && formats::qualified_name(&format!("requests.{name}")).is_ok()
}

/// Whether a request may be below its limit.
pub(crate) fn can_overcommit(name: &str) -> bool {
    is_native(name) && !is_huge_pages(name)
}

/// A standard resource, or a name with a domain.
pub(crate) fn resource_name(name: &str) -> Result<(), &'static str> {
    formats::qualified_name(name)?;
    let requested = name.strip_prefix("requests.").unwrap_or(name);
    expect(
        name.contains('/')
            || COMPUTE.contains(&name.strip_prefix("limits.").unwrap_or(requested))
            || requested == "storage"
            || is_huge_pages(requested)
            || COUNTED.contains(&name),
        "must be a standard resource type or fully qualified",
    )
}

pub(crate) fn container_resource_name(name: &str) -> Result<(), &'static str> {
    if COMPUTE.contains(&name) {
        return Ok(());
    }
    formats::qualified_name(name)?;
    expect(
        name.contains('/') || is_huge_pages(name),
        "must be cpu, memory, ephemeral-storage, hugepages-SIZE, or a name with a domain",
    )?;
    expect(is_native(name) || is_extended(name), "doesn't follow extended resource name standard")
}
