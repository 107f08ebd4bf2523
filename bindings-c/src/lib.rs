//! The C library. `include/kubepatch.h` documents each function, and what its caller must ensure.
#![allow(unsafe_code, reason = "a C ABI takes raw pointers")]
#![allow(clippy::missing_safety_doc, reason = "the header states the contract")]

mod arguments;
mod cluster;
mod result;

use std::ffi::c_char;
use std::sync::LazyLock;

use kubepatch::internal::call::{framing, operations};
use kubepatch::internal::{Arena, KeptArena, Node, json};
use kubepatch::{Schema, Snapshot};

use crate::arguments::{Arguments, Text, hand_over, null_pointer};
use crate::result::{CallResult, guarded, with_enough_stack};

static BUILTIN: LazyLock<Schema> = LazyLock::new(Schema::builtin);

/// Runs one operation of the call layer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kubepatch_call(
    schema: Option<&Schema>,
    operation: *const c_char,
    documents: *const Text,
    count: usize,
    options_json: *const c_char,
) -> Box<CallResult> {
    // SAFETY: the header asks the same of both functions' callers.
    unsafe { kubepatch_call_with_snapshot(schema, None, operation, documents, count, options_json) }
}

/// The same, in a cluster that has the objects of a snapshot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kubepatch_call_with_snapshot(
    schema: Option<&Schema>,
    snapshot: Option<&Snapshot>,
    operation: *const c_char,
    documents: *const Text,
    count: usize,
    options_json: *const c_char,
) -> Box<CallResult> {
    guarded(|| {
        // SAFETY: the header asks the caller for what `read` needs.
        let Arguments { operation, texts, options } =
            unsafe { Arguments::read(operation, documents, count, options_json) }?;
        let operation = operations::find(operation)?;
        let arena = KeptArena::for_text(texts.iter().map(|text| text.len()).sum());
        let schema = schema.unwrap_or(&BUILTIN);
        Ok(json::write(framing::run(operation, &arena, schema, snapshot, &texts, options)?))
    })
}

/// Makes a schema, and answers with its version.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kubepatch_schema_new(
    base: Option<&Schema>,
    operation: *const c_char,
    documents: *const Text,
    count: usize,
    options_json: *const c_char,
    made: *mut *mut Schema,
) -> Box<CallResult> {
    let make = || {
        // SAFETY: the header asks the caller for what `read` needs.
        let Arguments { operation, texts, options } =
            unsafe { Arguments::read(operation, documents, count, options_json) }?;
        let schema = framing::build_schema(operation, base.unwrap_or(&BUILTIN), &texts, options)?;
        let version = schema.version().map_or(Node::Null, Node::Str);
        let answer = json::write(Arena::new().map([("version", version)]).into());
        Ok((schema, answer))
    };
    // SAFETY: the header asks that `made` can be written.
    guarded(|| unsafe { hand_over(made, "schema", make) })
}

/// Frees a schema.
#[unsafe(no_mangle)]
pub extern "C" fn kubepatch_schema_free(schema: Option<Box<Schema>>) {
    with_enough_stack(|| drop(schema));
}

/// Makes a snapshot, and answers with the objects that it left out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kubepatch_snapshot_new(
    documents: *const Text,
    count: usize,
    options_json: *const c_char,
    made: *mut *mut Snapshot,
) -> Box<CallResult> {
    let make = || {
        // SAFETY: the header asks the caller for what `read` needs.
        let Arguments { texts, options, .. } =
            unsafe { Arguments::read(c"snapshot".as_ptr(), documents, count, options_json) }?;
        let snapshot = framing::build_snapshot(&texts, options)?;
        let arena = &Arena::new();
        let unreadable = arena.list(snapshot.unreadable().iter().map(String::as_str));
        let answer = json::write(arena.map([("unreadable", unreadable)]).into());
        Ok((snapshot, answer))
    };
    // SAFETY: the header asks that `made` can be written.
    guarded(|| unsafe { hand_over(made, "snapshot", make) })
}

/// Frees a snapshot.
#[unsafe(no_mangle)]
pub extern "C" fn kubepatch_snapshot_free(snapshot: Option<Box<Snapshot>>) {
    with_enough_stack(|| drop(snapshot));
}

/// Whether a result is an answer.
#[unsafe(no_mangle)]
pub extern "C" fn kubepatch_result_ok(result: Option<&CallResult>) -> bool {
    result.is_some_and(CallResult::is_ok)
}

/// The answer or the error, which lives as long as the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kubepatch_result_json(
    result: Option<&CallResult>,
    length: *mut usize,
) -> *const c_char {
    static NO_RESULT: LazyLock<CallResult> =
        LazyLock::new(|| CallResult::failed(null_pointer("the result").into()));
    let terminated = result.unwrap_or_else(|| &NO_RESULT).terminated_json();
    if !length.is_null() {
        // SAFETY: `length` is not null, so the header asks that it can be written.
        unsafe { length.write(terminated.len() - 1) };
    }
    terminated.as_ptr().cast()
}

/// Frees a result.
#[unsafe(no_mangle)]
pub extern "C" fn kubepatch_result_free(result: Option<Box<CallResult>>) {
    drop(result);
}
