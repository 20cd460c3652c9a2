//! The engine's integration tests
