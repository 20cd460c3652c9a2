//! A compat-first 3D renderer for games
