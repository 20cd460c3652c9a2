//! Tests that need no device.

mod animation;
mod budget;
mod compression;
mod confinement;
mod exporters;
mod exposure;
mod far_characters;
mod governor;
mod guide_code;
mod guides;
mod hierarchy;
mod image_headers;
mod joining;
mod linking;
mod loading;
mod mutation;
mod negotiation;
mod pointers;
mod queries;
mod reflection;
mod rules_page;
mod scene;
mod shader_files;
mod shaders;
