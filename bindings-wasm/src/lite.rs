//! The WebAssembly module of `kubepatch/lite`. The linker drops what these operations do not use.

mod exports;
mod tape;

use kubepatch::internal::call::OperationSpec;
use kubepatch::internal::call::operations::{
    COMBINE, CONTENT_TYPE, DIFF, DIFF3, PATCH, PATCH_TYPE, find_among,
};

fn find(name: &str) -> kubepatch::Result<&'static OperationSpec> {
    find_among(&[&DIFF, &PATCH, &DIFF3, &COMBINE, &PATCH_TYPE, &CONTENT_TYPE], name)
}
