//! What a call returns, however it ends.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use kubepatch::internal::call::framing::Failure;
use kubepatch::internal::{Arena, Node, json};
use kubepatch::{Error, ErrorKind};

/// The deepest accepted input needs at most 512 KiB. The rest is for guard pages, such as a JVM's.
const NEEDED_STACK: usize = 640 << 10;
const SPARE_STACK: usize = 2 << 20;

/// `KubepatchResult`.
pub struct CallResult {
    is_ok: bool,
    terminated_json: String,
}

impl CallResult {
    fn new(is_ok: bool, mut json: String) -> Self {
        json.push('\0');
        Self { is_ok, terminated_json: json }
    }

    pub(crate) fn failed(failure: Failure) -> Self {
        Self::new(false, failure.to_json())
    }

    /// An error with the usual members, and a kind that the engine never gives.
    fn panicked(payload: &(dyn Any + Send)) -> Self {
        // A formatted message is left out, since it may quote a Secret.
        let reason = payload.downcast_ref::<&str>().unwrap_or(&"see standard error");
        let message = format!("kubepatch has a bug, and gave up this call: {reason}");
        let usual = Failure::from(Error::new(ErrorKind::InvalidValue, message));
        let arena = &Arena::new();
        let error = usual.to_tree(arena).with(arena, "kind", Node::Str("internal"));
        Self::new(false, json::write(error.into()))
    }

    pub(crate) fn is_ok(&self) -> bool {
        self.is_ok
    }

    /// The JSON, and a zero byte.
    pub(crate) fn terminated_json(&self) -> &str {
        &self.terminated_json
    }
}

/// Runs `call`, which gives JSON, so that neither a panic nor a small stack ends the host.
pub(crate) fn guarded(call: impl FnOnce() -> Result<String, Failure>) -> Box<CallResult> {
    let finish = || call().map_or_else(CallResult::failed, |json| CallResult::new(true, json));
    // A call changes nothing that outlives it, so a panic leaves nothing half done.
    let outcome = catch_unwind(AssertUnwindSafe(|| with_enough_stack(finish)));
    Box::new(outcome.unwrap_or_else(|payload| CallResult::panicked(&*payload)))
}

/// Threads of musl have 128 KiB, and those of a JVM what its user chose.
pub(crate) fn with_enough_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(NEEDED_STACK, SPARE_STACK, work)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_an_error_result_on_either_stack() {
        for stack in [128 << 10, 4 << 20] {
            let thread = std::thread::Builder::new().stack_size(stack);
            let result = thread.spawn(|| guarded(|| panic!("on purpose"))).unwrap().join().unwrap();
            assert!(!result.is_ok());
            assert!(result.terminated_json().contains(r#""kind":"internal""#));
            assert!(result.terminated_json().contains("on purpose"));
        }
    }
}
