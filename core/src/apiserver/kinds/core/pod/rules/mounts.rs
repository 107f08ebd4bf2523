//! A container's volume mounts and block devices.

use super::volumes::Kind;
use super::{Pod, descending_path, texts_of};
use crate::document::hash::HashSet;
use crate::error::Reason;
use crate::validation::enums::core::MOUNT_PROPAGATION_MODE;
use crate::validation::{Field, formats};

pub(super) fn mounts<'a>(mounts: Field<'a>, container: Field<'a>, pod: &Pod<'a>) {
    uses(mounts, "mountPath", container.get("volumeDevices"), "devicePath", pod);
    let is_privileged = container.at(&["securityContext", "privileged"]).is_true();
    for mount in mounts.items() {
        if let Some(expression) = mount.optional("subPathExpr") {
            let is_alone = mount.optional("subPath").is_none();
            expression.must(is_alone, "subPathExpr and subPath are mutually exclusive");
        }
        if let Some(options) = mount.optional("bindMountOptions") {
            let mut seen = HashSet::default();
            for option in options.items() {
                option.one_of(&["nodev", "noexec", "nosuid"]).unique(&mut seen);
            }
            let is_image = matches!(pod.volumes.get(mount.get("name").text()), Some(Kind::Image));
            options.must(!is_image, "an image volume takes no mount options");
        }
        // The server leaves the mount's index out of these.
        for (key, field) in mount.unnamed().members() {
            match (key, field.text()) {
                ("subPath" | "subPathExpr", _) => {
                    field.format(descending_path);
                }
                ("mountPropagation", "Bidirectional") if !is_privileged => {
                    field.forbidden("Bidirectional is available only to privileged containers");
                }
                ("mountPropagation", _) => {
                    field.in_enum(MOUNT_PROPAGATION_MODE);
                }
                ("recursiveReadOnly", "Enabled" | "IfPossible") => {
                    let propagation = mount.optional("mountPropagation").map(Field::text);
                    if !mount.get("readOnly").is_true()
                        || propagation.is_some_and(|it| it != "None")
                    {
                        field.forbidden("needs readOnly, and no mountPropagation but None");
                    }
                }
                ("recursiveReadOnly", _) => {
                    field.one_of(&["Disabled", "Enabled", "IfPossible"]);
                }
                _ => {}
            }
        }
    }
}

pub(super) fn devices<'a>(devices: Field<'a>, container: Field<'a>, pod: &Pod<'a>) {
    uses(devices, "devicePath", container.get("volumeMounts"), "mountPath", pod);
    let mut names = HashSet::default();
    for device in devices.items() {
        let name = device.get("name");
        name.must(name.text().is_empty() || names.insert(name.text()), "must be unique").must(
            matches!(pod.volumes.get(name.text()), None | Some(Kind::Claim)),
            "only a persistentVolumeClaim or ephemeral volume can be a block device",
        );
        device.get("devicePath").format(formats::no_backsteps);
    }
}

/// Each item names a volume and has a path of its own, and shares neither with the `others`.
fn uses<'a>(list: Field<'a>, path_key: &'a str, others: Field<'a>, other_key: &str, pod: &Pod<'a>) {
    const SHARED: &str = "must not be in both volumeMounts and volumeDevices";
    let other_names = texts_of(others.list(), "name");
    let other_paths = texts_of(others.list(), other_key);
    let mut paths = HashSet::default();
    for item in list.items() {
        let name = item.get("name").or_empty();
        let path = item.get(path_key).or_empty();
        name.must(!other_names.contains(name.text()), SHARED).required();
        if !pod.volumes.contains_key(name.text()) {
            name.error(Reason::NotFound, "no valid volume has this name");
        }
        path.must(paths.insert(path.text()), "must be unique")
            .must(!other_paths.contains(path.text()), SHARED)
            .required();
    }
}
