use kubepatch::{ErrorKind, Write};
use serde_json::{Value, json};

use super::{NOW, refused};
use crate::generate::{Dice, Generator};
use crate::promises::{Finding, require};

/// In a history of writes by several managers, a second apply changes nothing, force settles every
/// conflict, and applying what a manager owns changes no field.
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
    let mut manifest = generator.object();
    let mut live = None;
    for _ in 0..4 {
        manifest = named(generator.edited(&manifest));
        let manager = *generator.dice.pick(&["a", "b", "kubectl"]);
        let written = if live.is_some() && generator.dice.one_in(4) {
            Write::by(manager).now(NOW).update(live.as_ref(), &manifest).ok()
        } else {
            let context =
                |finding| format!("{finding}\n{manager}: {manifest}\nlive: {}", json!(live));
            checked_apply(manager, live.as_ref(), &manifest).map_err(context)?
        };
        live = written.or(live);
    }
    Ok(())
}

/// Gives the object a fixed name, and takes out what a server would refuse at once.
fn named(mut object: Value) -> Value {
    if !object["metadata"].is_object() {
        object["metadata"] = json!({});
    }
    if let Some(metadata) = object["metadata"].as_object_mut() {
        metadata
            .retain(|name, _| !["namespace", "uid", "resourceVersion"].contains(&name.as_str()));
        metadata.insert("name".to_owned(), json!("web"));
    }
    object
}

fn checked_apply(
    manager: &str,
    live: Option<&Value>,
    manifest: &Value,
) -> Result<Option<Value>, String> {
    let write = |force| Write::by(manager).now(NOW).force(force);
    let stored = match (write(false).apply(live, manifest), write(true).apply(live, manifest)) {
        (_, Err(error)) if error.kind() == ErrorKind::Conflict => {
            return Err("force conflicts".to_owned());
        }
        (Ok(_), Err(error)) => return Err(refused("only the forced apply")(error)),
        (_, Err(error)) => return require(error.status().is_some(), "no status").map(|()| None),
        (Ok(gentle), Ok(forced)) => {
            require(gentle == forced, "force matters though nothing conflicts")?;
            forced
        }
        (Err(error), Ok(forced)) => {
            require(!error.conflicts().is_empty(), "force cures an error that is no conflict")?;
            forced
        }
    };
    let again = write(true).apply(Some(&stored), manifest).map_err(refused("a second apply"))?;
    unchanged("a second apply", &stored, &again)?;

    let owned = kubepatch::extract(&again, manager).map_err(refused("extract"))?;
    let extracted = write(false).apply(Some(&again), &owned).map_err(refused("the extract"))?;
    unchanged("applying the extract", &again, &extracted)?;
    Ok(Some(stored))
}

fn unchanged(what: &str, before: &Value, after: &Value) -> Finding {
    let [before, after] = [before, after].map(|object| {
        let mut object = object.clone();
        object["metadata"]["managedFields"].take();
        object
    });
    require(before == after, &format!("{what} changes\n{before} to\n{after}"))
}
