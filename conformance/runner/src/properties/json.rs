use kubepatch::internal::{Arena, Node, json, value};
use serde_json::Value;

use crate::promises::{Finding, equal, require};

/// The JSON parser and writer agree with `serde_json`, also when a similar document guides them.
///
/// The first line is a text. Each further line edits the text before it: two bytes for the place,
/// one for the length to remove, and the rest to insert.
///
/// # Errors
/// The disagreement.
pub fn json(input: &[u8]) -> Finding {
    let mut lines = input.split(|&byte| byte == b'\n');
    let mut texts = vec![lines.next().unwrap_or_default().to_vec()];
    for line in lines.take(3) {
        let mut text = texts[texts.len() - 1].clone();
        if let [high, low, removed, inserted @ ..] = line {
            let start = usize::from(u16::from_be_bytes([*high, *low])) % (text.len() + 1);
            let end = text.len().min(start + usize::from(removed % 32));
            text.splice(start..end, inserted.iter().copied());
        }
        texts.push(text);
    }

    let arena = Arena::default();
    let mut parsed = vec![Node::Null];
    for text in &texts {
        let alone = json::parse_bytes_like(&arena, text, Node::Null);
        agrees_with_serde(text, alone.as_ref().ok().copied())?;
        let outcome = |result: &kubepatch::Result<Node>| {
            result.as_ref().map(|&node| json::write(node)).map_err(ToString::to_string)
        };
        let mut last = Node::Null;
        for &similar in &parsed {
            let guided = json::parse_bytes_like(&arena, text, similar);
            require(outcome(&guided) == outcome(&alone), "a similar document changes the result")?;
            if let (Ok(guided), Ok(alone)) = (guided, &alone) {
                require(value::write(guided) == value::write(*alone), "it changes the tree")?;
                last = guided;
            }
        }
        parsed.push(last);
    }
    Ok(())
}

fn agrees_with_serde(text: &[u8], ours: Option<Node>) -> Finding {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    match (serde_json::from_slice::<Value>(text), ours) {
        (Ok(theirs), Some(ours)) => {
            require(equal(&theirs, &value::write(ours)), "the values differ")?;
            let written = serde_json::from_str(&json::write(ours)).map_err(|e| e.to_string())?;
            require(equal(&theirs, &written), "the written text has another value")
        }
        (Ok(_), None) => Err("valid JSON is refused".to_owned()),
        (Err(error), Some(_)) => {
            // Like Kubernetes, we read a lone surrogate as U+FFFD, and nest deeper than 128.
            let message = error.to_string();
            let excuses = ["surrogate", "end of hex escape", "recursion limit"];
            require(excuses.iter().any(|excuse| message.contains(excuse)), &message)
        }
        (Err(_), None) => Ok(()),
    }
}
