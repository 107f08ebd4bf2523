//! Functions on text. Positions count code points.

use super::prelude::*;

pub(super) static OVERLOADS: &[Overload] = &[
    method("contains", &[STRING, STRING], BOOL, |_, args| {
        Ok(Bool(args[0].text()?.contains(args[1].text()?)))
    })
    .cost(|call| Estimate::of(call.size(0).scan().saturating_mul(call.size(1).scan()))),
    method("startsWith", &[STRING, STRING], BOOL, |_, args| {
        Ok(Bool(args[0].text()?.starts_with(args[1].text()?)))
    })
    .cost(scans_affix),
    method("endsWith", &[STRING, STRING], BOOL, |_, args| {
        Ok(Bool(args[0].text()?.ends_with(args[1].text()?)))
    })
    .cost(scans_affix),
    method("lowerAscii", &[STRING], STRING, |machine, args| {
        machine.text(&args[0].text()?.to_ascii_lowercase())
    })
    .cost(rewrites_text),
    method("upperAscii", &[STRING], STRING, |machine, args| {
        machine.text(&args[0].text()?.to_ascii_uppercase())
    })
    .cost(rewrites_text),
    method("trim", &[STRING], STRING, |_, args| Ok(Str(args[0].text()?.trim())))
        .cost(rewrites_text),
    method("charAt", &[STRING, INT], STRING, char_at),
    method("substring", &[STRING, INT], STRING, substring).cost(rewrites_text),
    method("substring", &[STRING, INT, INT], STRING, substring).cost(rewrites_text),
    method("indexOf", &[STRING, STRING], INT, index_of).cost(scans_text),
    method("indexOf", &[STRING, STRING, INT], INT, index_of).cost(scans_text),
    method("lastIndexOf", &[STRING, STRING], INT, last_index_of).cost(scans_text),
    method("lastIndexOf", &[STRING, STRING, INT], INT, last_index_of).cost(scans_text),
    method("replace", &[STRING, STRING, STRING], STRING, replace).cost(replace_cost),
    method("replace", &[STRING, STRING, STRING, INT], STRING, replace).cost(replace_cost),
    method("split", &[STRING, STRING], STRINGS, split).cost(split_cost),
    method("split", &[STRING, STRING, INT], STRINGS, split).cost(split_cost),
    method("join", &[STRINGS], STRING, join).cost(join_cost),
    method("join", &[STRINGS, STRING], STRING, join).cost(join_cost),
    function("strings.quote", &[STRING], STRING, quote).cost(|call| {
        scans_text(call).giving(call.size(0).times(Size { min: 1, max: 2 }).plus(Size::exactly(2)))
    }),
    function("jsonpatch.escapeKey", &[STRING], STRING, |machine, args| {
        machine.text(&args[0].text()?.replace('~', "~0").replace('/', "~1"))
    })
    .cost(rewrites_text)
    .when(WithPatchTypes),
];

fn scans_affix(call: &Costed<'_>) -> Estimate {
    Estimate::of(call.size(1).scan())
}

/// The byte at which a code point starts. The end of the text counts as one.
fn offset(text: &str, index: i64) -> Outcome<usize> {
    let mut starts = text.char_indices().map(|(at, _)| at).chain([text.len()]);
    let found = usize::try_from(index).ok().and_then(|index| starts.nth(index));
    found.ok_or_else(|| failed(format!("index out of range: {index}")))
}

fn char_at<'a>(_: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    let text = args[0].text()?;
    let rest = &text[offset(text, args[1].int()?)?..];
    Ok(Str(&rest[..rest.chars().next().map_or(0, char::len_utf8)]))
}

fn substring<'a>(_: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    let text = args[0].text()?;
    let start = offset(text, args[1].int()?)?;
    let end = args.optional_int(2)?.map_or(Ok(text.len()), |end| offset(text, end))?;
    text.get(start..end).map(Str).ok_or_else(|| failed("invalid substring range"))
}

fn index_of<'a>(_: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    search(args, |text, part, start| {
        let start = start.unwrap_or(0);
        text[start..].find(part).map(|at| start + at)
    })
}

fn last_index_of<'a>(_: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    search(args, |text, part, start| {
        let furthest = start.map_or(text.len(), |start| start + part.len());
        let end = (0..=furthest).rfind(|&end| text.is_char_boundary(end))?;
        text[..end].rfind(part)
    })
}

/// `find` gets the text, the part to look for, and the byte at which to start, if one is given.
fn search<'a>(
    args: &Arguments<'a>,
    find: fn(&str, &str, Option<usize>) -> Option<usize>,
) -> Answer<'a> {
    let text = args[0].text()?;
    let part = args[1].text()?;
    let found = match args.optional_int(2)? {
        None => find(text, part, None),
        Some(from) if part.is_empty() => return Ok(Int(from)),
        Some(from) if from < 0 => return Err(failed(format!("index out of range: {from}"))),
        Some(from) => {
            let start = offset(text, from).ok().filter(|&start| start < text.len());
            start.and_then(|start| find(text, part, Some(start)))
        }
    };
    Ok(found.map_or(Int(-1), |at| Value::count(text[..at].chars().count())))
}

fn replace<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    let text = args[0].text()?;
    let old = args[1].text()?;
    let new = args[2].text()?;
    let limit = args.limit(3)?;
    let count = text.matches(old).take(limit).count();
    machine.spend(count.saturating_mul(new.len() + 1) / 16)?;
    machine.text(&text.replacen(old, new, limit))
}

fn replace_cost(call: &Costed<'_>) -> Estimate {
    let text = call.size(0);
    let old = call.size(1);
    let new = call.size(2);
    // An empty `old` matches around every character.
    let interleaved =
        |text: u64, new: u64| text.saturating_add(1).saturating_mul(new).saturating_add(text);
    let replaced = |text: u64, old: u64, new: u64| text.div_ceil(old).saturating_mul(new);
    let max = match old.min {
        0 => interleaved(text.max, new.max),
        shortest if new.max <= shortest => text.max,
        shortest => replaced(text.max, shortest, new.max),
    };
    let min = match old.max {
        0 => interleaved(text.min, new.min),
        longest if longest <= new.min => text.min,
        longest => replaced(text.min, longest, new.min),
    };
    Estimate::of(text.cost(0.2)).giving(Size { min, max })
}

fn split<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    let text = args[0].text()?;
    let separator = args[1].text()?;
    // More parts than there are steps could never be paid for.
    let most = args.limit(2)?.min(machine.steps as usize + 1);
    let parts: Vec<_> = if separator.is_empty() {
        let starts = text.char_indices().map(|(at, _)| at).take(most);
        let bounds: Vec<_> = starts.chain([text.len()]).collect();
        bounds.windows(2).map(|pair| Str(&text[pair[0]..pair[1]])).collect()
    } else {
        text.splitn(most, separator).map(Str).collect()
    };
    machine.list(&parts)
}

fn split_cost(call: &Costed<'_>) -> Estimate {
    // A server reads a negative limit as a huge one.
    let parts = call.literal(2).map_or(call.size(0).max, i64::cast_unsigned);
    Estimate::of(call.size(0).cost(0.2)).giving(Size::up_to(parts))
}

fn join<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    let separator = args.get(1).map_or(Ok(""), |separator| separator.text())?;
    let mut parts = Vec::new();
    for item in machine.items(args[0])? {
        let part = item.text()?;
        machine.spend((part.len() + separator.len()) / 16)?;
        parts.push(part);
    }
    machine.text(&parts.join(separator))
}

fn join_cost(call: &Costed<'_>) -> Estimate {
    let count = call.size(0);
    let mut size = match call.arguments[0].ty {
        Type::List(_) => count.times(call.arguments[0].item_size),
        _ => Size::exactly(0),
    };
    if call.arguments.len() > 1 {
        let gaps = Size { min: count.min.saturating_sub(1), max: count.max.saturating_sub(1) };
        size = size.plus(gaps.times(call.size(1)));
    }
    Estimate::of(size.scan()).giving(size)
}

fn quote<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    let mut quoted = String::from('"');
    for next in args[0].text()?.chars() {
        match next {
            '\x07' => quoted += "\\a",
            '\x08' => quoted += "\\b",
            '\x0b' => quoted += "\\v",
            '\x0c' => quoted += "\\f",
            '\n' | '\r' | '\t' | '\\' | '"' => quoted.extend(next.escape_default()),
            _ => quoted.push(next),
        }
    }
    quoted.push('"');
    machine.text(&quoted)
}
