//! Programs that use engine-core as a game would
