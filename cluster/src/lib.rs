//! An in-memory Kubernetes API for tests.
#![forbid(unsafe_code)]
