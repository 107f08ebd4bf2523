//! Optional values.

use super::prelude::*;

const OPTIONALS: Type<'_> = Type::List(&OPTIONAL_A);

pub(super) static OVERLOADS: &[Overload] = &[
    function("optional.of", &[A], OPTIONAL_A, |machine, args| Ok(machine.optional(Some(args[0])))),
    function("optional.ofNonZeroValue", &[A], OPTIONAL_A, |machine, args| {
        Ok(machine.optional((!is_zero(args[0])?).then_some(args[0])))
    }),
    function("optional.none", &[], OPTIONAL_A, |_, _| Ok(Value::Optional(None))),
    method("hasValue", &[OPTIONAL_A], BOOL, |_, args| Ok(Bool(args[0].optional()?.is_some()))),
    method("value", &[OPTIONAL_A], A, |_, args| {
        args[0].optional()?.copied().ok_or_else(|| failed("optional.none() dereference"))
    }),
    method("or", &[OPTIONAL_A, OPTIONAL_A], OPTIONAL_A, |_, args| {
        Ok(if args[0].optional()?.is_some() { args[0] } else { args[1] })
    })
    .with_fallback(),
    method("orValue", &[OPTIONAL_A, A], A, |_, args| match args[0] {
        Value::Optional(content) => Ok(content.copied().unwrap_or_else(|| args[1])),
        // Versions of CEL differ on whether this is an error.
        _ => Err(Stop::Unknown("it calls orValue on a value that is not optional")),
    })
    .with_fallback(),
    method("first", &[LIST_OF_A], OPTIONAL_A, |machine, args| {
        machine.select_optional(Value::List(args[0].list()?), Int(0))
    })
    .when(Since(33)),
    method("last", &[LIST_OF_A], OPTIONAL_A, |machine, args| {
        machine.select_optional(args[0], Int(args[0].list()?.len() as i64 - 1))
    })
    .when(Since(33)),
    function("optional.unwrap", &[OPTIONALS], LIST_OF_A, present).when(Since(33)),
    method("unwrapOpt", &[OPTIONALS], LIST_OF_A, present).when(Since(33)),
];

fn present<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    let mut present = Vec::new();
    for item in machine.items(args[0])? {
        present.extend(item.optional()?.copied());
    }
    machine.list(&present)
}

fn is_zero(value: Value<'_>) -> Outcome<bool> {
    use Value::{Bytes, Duration, Null};
    Ok(match value {
        Null | Bool(false) | Int(0) | Uint(0) | Double(0.0) | Str("") | Bytes([]) | Duration(0) => {
            true
        }
        // A list or map that a schema describes is never zero, even when it is empty.
        Value::List(List::Stored(_, data)) | Value::Object(_, data) if !data.is_dynamic() => false,
        Value::List(_) | Value::Map(_) | Value::Object(..) => value.len()? == 0,
        Value::Timestamp(_) | Value::Built(_) => {
            return Err(Stop::Unknown("it asks whether a time or a built object is zero"));
        }
        _ => false,
    })
}
