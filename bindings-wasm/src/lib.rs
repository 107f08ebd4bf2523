//! The WebAssembly module of the npm package, with every operation.

mod exports;

use kubepatch::internal::call::operations::find;
