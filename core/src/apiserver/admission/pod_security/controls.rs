//! Which controls a standard has, and what they find in a Pod.

use std::fmt::{self, Display};
use std::ops::Range;

use super::labels::Level;
use super::pod::{Field, Place, Pod};
use super::{baseline, restricted};
use crate::document::hash::KeyIndex;
use crate::path::{Path, Quoted};

struct Control {
    /// As a server's messages have it.
    name: &'static str,
    /// The versions of the baseline standard that have it.
    baseline: Range<u8>,
    /// Those of the restricted standard, where a stricter control may take its place.
    restricted: Range<u8>,
    check: for<'a> fn(&Pod<'a>, &mut Faults<'a>),
}

const NEVER: Range<u8> = 0..0;
const ALWAYS: Range<u8> = since(0);
const APP_ARMOR: &str = "forbidden AppArmor profile";

const fn since(minor: u8) -> Range<u8> {
    minor..u8::MAX
}

const fn control(
    name: &'static str,
    baseline: Range<u8>,
    restricted: Range<u8>,
    check: for<'a> fn(&Pod<'a>, &mut Faults<'a>),
) -> Control {
    Control { name, baseline, restricted, check }
}

/// In the order of a server's messages.
const CONTROLS: &[Control] = &[
    control(APP_ARMOR, ALWAYS, ALWAYS, baseline::app_armor),
    control("non-default capabilities", ALWAYS, 0..22, baseline::capabilities),
    control("host namespaces", ALWAYS, ALWAYS, baseline::host_namespaces),
    control("hostPath volumes", ALWAYS, NEVER, baseline::host_paths),
    control("hostPort", ALWAYS, ALWAYS, baseline::host_ports),
    control("probe or lifecycle host", since(34), since(34), baseline::probe_hosts),
    control("privileged", ALWAYS, ALWAYS, baseline::privileged),
    control("procMount", ALWAYS, 0..35, baseline::proc_mount),
    control("seLinuxOptions", ALWAYS, ALWAYS, baseline::se_linux),
    control("seccompProfile", 0..19, 0..19, baseline::seccomp_annotations),
    control("seccompProfile", since(19), NEVER, baseline::seccomp),
    control("forbidden sysctls", ALWAYS, ALWAYS, baseline::sysctls),
    control("hostProcess", ALWAYS, ALWAYS, baseline::host_process),
    control("allowPrivilegeEscalation != false", NEVER, since(8), restricted::escalation),
    control("unrestricted capabilities", NEVER, since(22), restricted::capabilities),
    control("procMount", NEVER, since(35), restricted::proc_mount),
    control("restricted volume types", NEVER, ALWAYS, restricted::volume_types),
    control("runAsNonRoot != true", NEVER, ALWAYS, restricted::run_as_non_root),
    control("runAsUser=0", NEVER, since(23), restricted::run_as_user),
    control("seccompProfile", NEVER, since(19), restricted::seccomp),
];

impl Control {
    /// One name has a plural. The fields can only hold one forbidden profile, and each annotation counts.
    fn name_for(&self, faults: &Faults<'_>) -> &'static str {
        let is_annotation = |fault: &Fault<'_>| matches!(fault.place, Place::Annotation(_));
        match self.name {
            APP_ARMOR if faults.0.len() > 1 && faults.0.iter().any(is_annotation) => {
                "forbidden AppArmor profiles"
            }
            name => name,
        }
    }

    fn applies_to(&self, pod: &Pod<'_>) -> bool {
        match pod.level {
            Level::Privileged => false,
            Level::Baseline => self.baseline.contains(&pod.version),
            Level::Restricted => self.restricted.contains(&pod.version),
        }
    }
}

/// What one control finds.
#[derive(Default)]
pub(super) struct Faults<'a>(Vec<Fault<'a>>);

struct Fault<'a> {
    place: Place<'a>,
    field: Field,
    /// The field, and what is asked of it.
    demand: String,
}

impl<'a> Faults<'a> {
    /// `demand` goes on from the field's name, as in "must be false".
    pub(super) fn add(&mut self, place: Place<'a>, field: Field, demand: impl Display) {
        let space = if field.is_empty() { "" } else { " " };
        self.0.push(Fault { place, field, demand: format!("{field}{space}{demand}") });
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Each demand once, after all the places that fail it.
impl Display for Faults<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut demands = KeyIndex::with_capacity(self.0.len());
        let mut groups: Vec<Vec<&Fault<'_>>> = Vec::new();
        for fault in &self.0 {
            match groups.get_mut(demands.insert(fault.demand.as_str())) {
                Some(group) => group.push(fault),
                None => groups.push(vec![fault]),
            }
        }
        for (index, group) in groups.iter().enumerate() {
            f.write_str(if index == 0 { "" } else { "; " })?;
            for (index, fault) in group.iter().enumerate() {
                let (noun, name) = fault.place.described();
                write!(f, "{}{noun}", if index == 0 { "" } else { ", " })?;
                name.into_iter().try_for_each(|name| write!(f, " {}", Quoted(name)))?;
            }
            write!(f, ": {}", group[0].demand)?;
        }
        Ok(())
    }
}

/// The controls that a Pod breaks. There is at least one.
pub(super) struct Violations<'a>(Vec<Violation<'a>>);

struct Violation<'a> {
    name: &'static str,
    faults: Faults<'a>,
}

impl<'a> Violations<'a> {
    pub(super) fn of(pod: &Pod<'a>) -> Option<Self> {
        let mut violations = Vec::new();
        for control in CONTROLS.iter().filter(|control| control.applies_to(pod)) {
            let mut faults = Faults::default();
            (control.check)(pod, &mut faults);
            if !faults.is_empty() {
                violations.push(Violation { name: control.name_for(&faults), faults });
            }
        }
        (!violations.is_empty()).then_some(Self(violations))
    }

    /// `pod_keys` lead from the object to the Pod.
    pub(super) fn first_path(&self, pod_keys: &[&str]) -> Path {
        let first = &self.0[0].faults.0[0];
        first.place.path(pod_keys, first.field)
    }

    pub(super) fn names(&self) -> String {
        Vec::from_iter(self.0.iter().map(|violation| violation.name)).join(", ")
    }
}

impl Display for Violations<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, Violation { name, faults }) in self.0.iter().enumerate() {
            write!(f, "{}{name} ({faults})", if index == 0 { "" } else { ", " })?;
        }
        Ok(())
    }
}
