//! The objects of a glTF file, with the members that the engine reads. Materials, animations and morph targets are read
//! from the JSON where they are used.

use engine_scene::{Filter, Wrap};
use serde_json::Value;

use super::json::{Checked, Index, Members, codes, objects};

objects! {
    Root {
        accessors: Vec<Accessor> = "/accessors" or(Vec::new()),
        buffers: Vec<Buffer> = "/buffers" or(Vec::new()),
        buffer_views: Vec<View> = "/bufferViews" or(Vec::new()),
        cameras: Vec<Camera> = "/cameras" or(Vec::new()),
        extensions_required: Vec<String> = "/extensionsRequired" or(Vec::new()),
        extensions_used: Vec<String> = "/extensionsUsed" or(Vec::new()),
        images: Vec<Image> = "/images" or(Vec::new()),
        lights: Vec<Light> = "/extensions/KHR_lights_punctual/lights" or(Vec::new()),
        meshes: Vec<Mesh> = "/meshes" or(Vec::new()),
        nodes: Vec<Node> = "/nodes" or(Vec::new()),
        samplers: Vec<Sampler> = "/samplers" or(Vec::new()),
        scene: Option<Index<Scene>> = "/scene" optional,
        scenes: Vec<Scene> = "/scenes" or(Vec::new()),
        skins: Vec<Skin> = "/skins" or(Vec::new()),
        textures: Vec<Texture> = "/textures" or(Vec::new()),
        variants: Vec<Variant> = "/extensions/KHR_materials_variants/variants" or(Vec::new()),
    }
    Buffer {
        uri: Option<String> = "/uri" optional,
        extensions: Option<Value> = "/extensions" optional,
    }
    View {
        buffer: Index<Buffer> = "/buffer" required,
        byte_length: u64 = "/byteLength" required,
        byte_offset: u64 = "/byteOffset" or(0),
        /// 0 if the elements are packed.
        byte_stride: usize = "/byteStride" or(0),
        #[cfg_attr(not(feature = "meshopt"), expect(dead_code, reason = "only meshopt extends a view"))]
        extensions: Option<Value> = "/extensions" optional,
    }
    Accessor {
        buffer_view: Option<Index<View>> = "/bufferView" optional,
        byte_offset: u64 = "/byteOffset" or(0),
        count: u64 = "/count" required,
        component_type: Checked<ComponentType> = "/componentType" required,
        width: Checked<Width> = "/type" required,
        normalized: bool = "/normalized" or(false),
        sparse: Option<Sparse> = "/sparse" optional,
    }
    Sparse {
        count: u64 = "/count" required,
        index_view: Index<View> = "/indices/bufferView" required,
        index_offset: u64 = "/indices/byteOffset" or(0),
        index_type: Checked<ComponentType> = "/indices/componentType" required,
        value_view: Index<View> = "/values/bufferView" required,
        value_offset: u64 = "/values/byteOffset" or(0),
    }
    Camera {
        name: Option<String> = "/name" optional,
        perspective: Option<Perspective> = "/perspective" optional,
        orthographic: Option<Orthographic> = "/orthographic" optional,
    }
    Perspective {
        yfov: f32 = "/yfov" required,
        znear: f32 = "/znear" required,
    }
    Orthographic {
        ymag: f32 = "/ymag" required,
        znear: f32 = "/znear" required,
        zfar: f32 = "/zfar" required,
    }
    Light {
        kind: Checked<LightKind> = "/type" required,
        color: [f32; 3] = "/color" or([1.0; 3]),
        intensity: f32 = "/intensity" or(1.0),
        range: Option<f32> = "/range" optional,
        inner_angle: f32 = "/spot/innerConeAngle" or(0.0),
        outer_angle: f32 = "/spot/outerConeAngle" or(std::f32::consts::FRAC_PI_4),
    }
    Image {
        uri: Option<String> = "/uri" optional,
        buffer_view: Option<Index<View>> = "/bufferView" optional,
    }
    Sampler {
        magnify: Checked<Minify> = "/magFilter" or(Checked(None)),
        minify: Checked<Minify> = "/minFilter" or(Checked(None)),
        wrap_s: Checked<Wrap> = "/wrapS" or(Checked(None)),
        wrap_t: Checked<Wrap> = "/wrapT" or(Checked(None)),
    }
    Texture {
        sampler: Option<Index<Sampler>> = "/sampler" optional,
        source: Option<Index<Image>> = "/source" optional,
        extensions: Option<Value> = "/extensions" optional,
    }
    Mesh {
        name: Option<String> = "/name" optional,
        extras: Option<Value> = "/extras" optional,
        primitives: Vec<Primitive> = "/primitives" required,
        weights: Option<Vec<f32>> = "/weights" optional,
    }
    Primitive {
        attributes: Members<Index<Accessor>> = "/attributes" required,
        indices: Option<Index<Accessor>> = "/indices" optional,
        material: Option<u32> = "/material" optional,
        mode: Checked<Mode> = "/mode" or(Checked(Some(Mode::Triangles))),
        targets: Option<Value> = "/targets" optional,
        mappings: Vec<Mapping> = "/extensions/KHR_materials_variants/mappings" or(Vec::new()),
        #[cfg_attr(not(feature = "draco"), expect(dead_code, reason = "only Draco is read from here"))]
        extensions: Option<Value> = "/extensions" optional,
    }
    Mapping {
        material: u32 = "/material" required,
        variants: Vec<u32> = "/variants" required,
    }
    Variant {
        name: String = "/name" required,
    }
    Node {
        name: Option<String> = "/name" optional,
        extras: Option<Value> = "/extras" optional,
        children: Vec<Index<Node>> = "/children" or(Vec::new()),
        matrix: Option<[f32; 16]> = "/matrix" optional,
        translation: Option<[f32; 3]> = "/translation" optional,
        rotation: Option<[f32; 4]> = "/rotation" optional,
        scale: Option<[f32; 3]> = "/scale" optional,
        mesh: Option<Index<Mesh>> = "/mesh" optional,
        skin: Option<Index<Skin>> = "/skin" optional,
        weights: Option<Vec<f32>> = "/weights" optional,
        camera: Option<Index<Camera>> = "/camera" optional,
        light: Option<Index<Light>> = "/extensions/KHR_lights_punctual/light" optional,
        is_visible: Option<bool> = "/extensions/KHR_node_visibility/visible" optional,
        instancing: Option<Instancing> = "/extensions/EXT_mesh_gpu_instancing" optional,
    }
    Instancing {
        translation: Option<Index<Accessor>> = "/attributes/TRANSLATION" optional,
        rotation: Option<Index<Accessor>> = "/attributes/ROTATION" optional,
        scale: Option<Index<Accessor>> = "/attributes/SCALE" optional,
    }
    Scene {
        name: Option<String> = "/name" optional,
        extras: Option<Value> = "/extras" optional,
        nodes: Vec<Index<Node>> = "/nodes" or(Vec::new()),
    }
    Skin {
        joints: Vec<Index<Node>> = "/joints" required,
        inverse_bind_matrices: Option<Index<Accessor>> = "/inverseBindMatrices" optional,
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ComponentType {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl ComponentType {
    pub(super) fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }
}

/// How many components an accessor's element has.
#[derive(Clone, Copy)]
pub(super) struct Width(pub(super) usize);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Points,
    Lines,
    LineLoop,
    LineStrip,
    Triangles,
    TriangleStrip,
    TriangleFan,
}

#[derive(Clone, Copy)]
pub(super) enum LightKind {
    Directional,
    Point,
    Spot,
}

/// The filter within a mip, and any between mips.
#[derive(Clone, Copy)]
pub(super) struct Minify(pub(super) Filter, pub(super) Option<Filter>);

codes! {
    ComponentType {
        5120 => ComponentType::I8,
        5121 => ComponentType::U8,
        5122 => ComponentType::I16,
        5123 => ComponentType::U16,
        5125 => ComponentType::U32,
        5126 => ComponentType::F32,
    }
    Width {
        "SCALAR" => Width(1),
        "VEC2" => Width(2),
        "VEC3" => Width(3),
        "VEC4" => Width(4),
        "MAT2" => Width(4),
        "MAT3" => Width(9),
        "MAT4" => Width(16),
    }
    Mode {
        0 => Mode::Points,
        1 => Mode::Lines,
        2 => Mode::LineLoop,
        3 => Mode::LineStrip,
        4 => Mode::Triangles,
        5 => Mode::TriangleStrip,
        6 => Mode::TriangleFan,
    }
    LightKind {
        "directional" => LightKind::Directional,
        "point" => LightKind::Point,
        "spot" => LightKind::Spot,
    }
    Minify {
        9728 => Minify(Filter::Nearest, None),
        9729 => Minify(Filter::Linear, None),
        9984 => Minify(Filter::Nearest, Some(Filter::Nearest)),
        9985 => Minify(Filter::Linear, Some(Filter::Nearest)),
        9986 => Minify(Filter::Nearest, Some(Filter::Linear)),
        9987 => Minify(Filter::Linear, Some(Filter::Linear)),
    }
    Wrap {
        33071 => Wrap::Clamp,
        33648 => Wrap::Mirror,
        10497 => Wrap::Repeat,
    }
}
