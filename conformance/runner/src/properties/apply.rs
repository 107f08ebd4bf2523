use kubepatch::{Diff, ErrorKind, PatchType, Write};
use serde_json::{Value, json};

use super::{NOW, refused};
use crate::generate::{Dice, Generator};
use crate::promises::{Finding, require};

/// A server rewrites these to agree with another field, so a second apply can change them.
const MIRRORED: [&str; 6] =
    ["podCIDR", "podCIDRs", "clusterIP", "clusterIPs", "ipFamilies", "stringData"];

/// In a history of writes by several managers, force settles every conflict and nothing else. Where
/// the manifests are plain, a second apply changes nothing, nor does applying what a manager owns.
///
/// The bytes make the generator's choices.
///
/// # Errors
/// The broken promise, and the write.
pub fn apply(input: &[u8]) -> Finding {
    let mut generator = Generator::new(Dice::scripted(input));
    if generator.definition.api_version.is_none() {
        return Ok(());
    }
    let is_plain = !generator.oddities.faults && !generator.oddities.nulls;
    let mut manifest = generator.object();
    let mut live = None;
    for _ in 0..4 {
        manifest = generator.edited(&manifest);
        if is_plain {
            make_plain(&mut manifest);
        }
        name(&mut manifest);
        let manager = *generator.dice.pick(&["a", "b", "kubectl"]);
        let written = if live.is_some() && generator.dice.one_in(4) {
            Write::by(manager).validate(false).now(NOW).update(live.as_ref(), &manifest).ok()
        } else {
            let context =
                |finding| format!("{finding}\n{manager}: {manifest}\nlive: {}", json!(live));
            let stored = checked_apply(manager, live.as_ref(), &manifest).map_err(context)?;
            if let Some(stored) = stored.as_ref().filter(|_| is_plain) {
                is_settled(manager, stored, &manifest).map_err(context)?;
            }
            stored
        };
        live = written.or(live);
    }
    Ok(())
}

/// Gives the object a fixed name, and takes out what a server would refuse at once.
fn name(object: &mut Value) {
    if !object["metadata"].is_object() {
        object["metadata"] = json!({});
    }
    if let Some(metadata) = object["metadata"].as_object_mut() {
        metadata
            .retain(|name, _| !["namespace", "uid", "resourceVersion"].contains(&name.as_str()));
        metadata.insert("name".to_owned(), json!("web"));
    }
}

/// Takes out empty values, which a server owns but may drop or fill in, and mirrored fields.
fn make_plain(value: &mut Value) {
    let stays = |value: &mut Value| {
        make_plain(value);
        *value != json!({}) && *value != json!([]) && value != ""
    };
    match value {
        Value::Object(members) => {
            members.retain(|name, member| !MIRRORED.contains(&name.as_str()) && stays(member));
        }
        Value::Array(items) => items.retain_mut(stays),
        _ => {}
    }
}

fn checked_apply(
    manager: &str,
    live: Option<&Value>,
    manifest: &Value,
) -> Result<Option<Value>, String> {
    let write = |force| Write::by(manager).validate(false).now(NOW).force(force);
    match (write(false).apply(live, manifest), write(true).apply(live, manifest)) {
        (_, Err(error)) if error.kind() == ErrorKind::Conflict => Err("force conflicts".to_owned()),
        (Ok(_), Err(error)) => Err(refused("only the forced apply")(error)),
        (_, Err(error)) => require(error.status().is_some(), "no status").map(|()| None),
        (Ok(gentle), Ok(forced)) => {
            require(gentle == forced, "force matters though nothing conflicts")?;
            Ok(Some(forced))
        }
        (Err(error), Ok(forced)) => {
            require(!error.conflicts().is_empty(), "force cures an error that is no conflict")?;
            Ok(Some(forced))
        }
    }
}

fn is_settled(manager: &str, stored: &Value, manifest: &Value) -> Finding {
    let write = Write::by(manager).validate(false).now(NOW);
    let again = write.force(true).apply(Some(stored), manifest);
    let again = again.map_err(refused("a second apply"))?;
    unchanged("a second apply", [stored, &again])?;
    // Other managers can still lose a field that the server drops, and so sees change each time.
    let entry = |object: &Value| {
        let mut entries = object["metadata"]["managedFields"].as_array()?.iter();
        entries.find(|entry| entry["manager"] == manager && entry["operation"] == "Apply").cloned()
    };
    require(entry(stored) == entry(&again), "a second apply changes what its manager owns")?;

    let owned = kubepatch::extract(&again, manager).map_err(refused("extract"))?;
    let extracted = write.apply(Some(&again), &owned).map_err(refused("the extract"))?;
    unchanged("applying the extract", [&again, &extracted])
}

fn unchanged(what: &str, objects: [&Value; 2]) -> Finding {
    let [before, after] = objects.map(|object| {
        let mut object = object.clone();
        // A server counts a generation for some changes that it does not store.
        object["metadata"]["generation"].take();
        object["metadata"]["managedFields"].take();
        object
    });
    if before == after {
        return Ok(());
    }
    let changes = Diff::new().patch_type(PatchType::Json).two_way(&before, &after);
    Err(format!("{what} changes {}\nof {before}", changes.unwrap_or_default()))
}
