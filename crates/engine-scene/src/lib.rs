//! What is drawn, as plain data. Nothing here needs a GPU.
//!
//! The world is right-handed, with +Y up, in metres and radians. Cameras and lights point along their node's -Z.
//! Colours are linear RGB. The [`Scene`] is the source of truth, and a renderer's GPU objects are a cache of it.

mod animation;
mod appearance;
mod blocks;
mod bounds;
mod bvh;
mod camera;
mod contact;
mod deform;
mod detail;
mod environment;
mod error;
mod hull;
mod id;
mod image;
mod label;
mod light;
mod material;
mod mesh;
mod model;
mod node;
mod posing;
mod probe;
mod ray;
mod scene;
mod shapes;
mod solid;
mod threads;
mod transform;
mod triangle_tree;
mod variant;
mod view_camera;

pub use animation::{
    AdditiveBase, Animator, Clip, ClipEvent, Gait, Interpolation, LookAt, MaterialProperty, Playback,
    Property, RestPose, Retarget, RetargetReport, RootMotion, Subject, Track, TwoBoneIk,
};
pub use appearance::{Appearance, Layers};
pub use blocks::{BlockFamily, BlockFormat};
pub use bounds::Bounds;
pub use bvh::{Bvh, BvhContent, BvhNode};
pub use camera::{Camera, Projection};
pub use deform::{Influences, MorphTarget, Pose, Skin};
pub use detail::DetailLevel;
pub use environment::{Background, Environment, EnvironmentMap};
pub use error::SceneError;
pub use id::{ArrayId, HandleKind, MaterialId, MeshId, NodeId, PluginId, TextureId};
pub use image::{ColorSpace, Image, Texels, Texture};
pub use label::Label;
pub use light::{Light, LightKind};
pub use material::{
    AlphaMode, CustomMaterial, Filter, Global, Material, Parameter, ParameterValue, Sampling, ShaderFile,
    Sides, TextureRole, TextureSlot, UvSet, Wrap, uses_custom_code,
};
pub use mesh::{Mesh, Topology};
pub use model::{Arrangement, Model, ModelParts};
pub use node::{Node, Renderable};
pub use probe::Probe;
pub use ray::{Cast, Hit, Ray};
pub use scene::{
    AssetCount, Extension, Line, Object, Patch, PatchQuery, PluginSet, Revision, Scene, SceneId, Scope, Table,
};
pub use solid::connected_roots;
pub use transform::Transform;
pub use variant::Variant;
pub use view_camera::ViewCamera;
