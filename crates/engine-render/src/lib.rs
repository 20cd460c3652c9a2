//! The frame, its pass API and the built-in passes
