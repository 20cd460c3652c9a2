//! What is drawn, as plain data. Nothing here needs a GPU.
//!
//! The world is right-handed, with +Y up, in metres and radians. Cameras and lights point along their node's -Z.
//! Colours are linear RGB. The [`Scene`] is the truth, and a renderer's GPU objects are a cache of it.

mod bounds;
mod camera;
mod environment;
mod error;
mod image;
mod light;
mod material;
mod mesh;
mod model;
mod node;
mod scene;
mod shapes;
mod transform;

pub use bounds::Bounds;
pub use camera::{Camera, Projection};
pub use environment::{Background, Environment, EnvironmentMap};
pub use error::SceneError;
pub use image::{ColorSpace, Image, Texels, Texture};
pub use light::{Light, LightKind};
pub use material::{AlphaMode, Filter, Material, Sampling, TextureSlot, UvSet, Wrap};
pub use mesh::Mesh;
pub use model::Model;
pub use node::{Node, Renderable};
pub use scene::{MaterialId, MeshId, NodeId, Object, Revision, Scene, SceneId, TextureId};
pub use transform::Transform;
