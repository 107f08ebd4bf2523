//! The in-memory API server.

use std::ffi::c_char;
use std::ptr;

use kubepatch::{Error, ErrorKind};
use kubepatch_cluster::call::{self, TestServer};

use crate::arguments::{Arguments, Text, null_pointer};
use crate::result::{CallResult, guarded, with_enough_stack};

/// Starts a server, and answers with its address.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kubepatch_cluster_new(
    options_json: *const c_char,
    made: *mut *mut TestServer,
) -> Box<CallResult> {
    guarded(|| {
        if made.is_null() {
            return Err(null_pointer("the place for the new cluster").into());
        }
        // SAFETY: `made` is not null, so the header asks that it can be written.
        let hand_over = |server| unsafe { made.write(server) };
        hand_over(ptr::null_mut());
        // SAFETY: the header asks the caller for what `read` needs.
        let options =
            unsafe { Arguments::read(c"".as_ptr(), ptr::null(), 0, options_json) }?.options;
        let server = TestServer::start(&call::release(options)?).map_err(|error| {
            Error::new(ErrorKind::Limit, format!("the system cannot start a server: {error}"))
        })?;
        let address = server.address.clone();
        hand_over(Box::into_raw(Box::new(server)));
        Ok(address)
    })
}

/// Runs one of a test's operations on a cluster.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kubepatch_cluster_call(
    server: Option<&TestServer>,
    operation: *const c_char,
    documents: *const Text,
    count: usize,
) -> Box<CallResult> {
    guarded(|| {
        let server = server.ok_or_else(|| null_pointer("the cluster"))?;
        // SAFETY: the header asks the caller for what `read` needs.
        let Arguments { operation, texts, .. } =
            unsafe { Arguments::read(operation, documents, count, ptr::null()) }?;
        call::run(&server.cluster, operation, &texts)
    })
}

/// Stops a server, and frees it.
#[unsafe(no_mangle)]
pub extern "C" fn kubepatch_cluster_free(server: Option<Box<TestServer>>) {
    with_enough_stack(|| drop(server));
}
