//! The in-memory API server.

use std::ffi::c_char;
use std::ptr;

use kubepatch::{Error, ErrorKind};
use kubepatch_cluster::call::{self, TestServer};

use crate::arguments::{Arguments, Text, hand_over, null_pointer, read_options};
use crate::result::{CallResult, guarded, with_enough_stack};

/// Starts a server, and answers with its address.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kubepatch_cluster_new(
    options_json: *const c_char,
    made: *mut *mut TestServer,
) -> Box<CallResult> {
    let make = || {
        // SAFETY: the header asks that the options are null, or end with a zero.
        let options = unsafe { read_options(options_json) };
        let server = TestServer::start(&call::options(options)?).map_err(|error| {
            Error::new(ErrorKind::Limit, format!("the system cannot start a server: {error}"))
        })?;
        let address = server.address.clone();
        Ok((server, address))
    };
    // SAFETY: the header asks that `made` can be written.
    guarded(|| unsafe { hand_over(made, "cluster", make) })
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
        server.run(operation, &texts)
    })
}

/// Stops a server, and frees it.
#[unsafe(no_mangle)]
pub extern "C" fn kubepatch_cluster_free(server: Option<Box<TestServer>>) {
    with_enough_stack(|| drop(server));
}
