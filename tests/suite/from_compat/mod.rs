//! Tests that need at least the compat level. They run on lavapipe and on bare GLES 3.1.

mod compute;
mod hardware_variant;
mod random_resources;
mod rules;
