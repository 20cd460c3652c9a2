//! Shows, renders and benchmarks scenes
