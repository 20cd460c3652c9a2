//! The variant generator: a [`Shader`] and a profile go in, and WGSL for that profile comes out.
//!
//! [`generate`] links WESL modules, lowers (rewrites) forbidden constructs that have a legal form, then checks and
//! reflects the result. Lowering edits the author's text, because naga's WGSL writer changes a shader's meaning.
//! Only the checks and [`module_for_gl`] use naga, and a shipped site for WebGPU has neither. Nothing here needs a GPU.

mod alone;
mod check;
mod emit;
mod error;
mod flags;
mod gl;
mod hooks;
mod ir;
mod layout;
mod link;
mod lower;
mod options;
mod portability;
mod program;
mod reflect;
mod shader;
mod stage;
mod syntax;
mod variant;

pub use alone::check_alone;
pub use error::ShaderError;
pub use gl::{GlOptions, module_for_gl};
#[doc(hidden)]
pub use hooks::Hook;
pub use layout::{Member, ScalarType, TypeLayout};
pub use lower::{BindingRole, data_texture_side};
pub use options::{Lowering, VariantOptions};
pub use portability::{check_shader, portable_profile};
pub use reflect::{Binding, EntryPoint};
pub use shader::Shader;
pub use stage::ShaderStage;
pub use variant::{Variant, generate, generate_unchecked};
