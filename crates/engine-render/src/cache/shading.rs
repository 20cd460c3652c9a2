//! A material without its numbers: all of its state that can split a draw.

use engine_cull::Variation;
use engine_resources::{
    BlendComponent, BlendFactor, BlendOperation, BlendState, CompareFunction, DepthState, PipelineDesc,
};
use engine_scene::{AlphaMode, Filter, Material, Sides, TextureRole, TextureSlot};

use super::{
    custom_code::{Code, HookKind},
    layers::{Layer, LayerSet},
    material_record::shares_mappings,
    shading_inputs::{Bindings, BoundCode, ShadingInputs},
    texture_arrays::can_use_texture_arrays,
    textures::Textures,
};
use crate::{Needs, Result};

macro_rules! texture_names {
    ($($name:literal)*) => {
        [$([concat!("has_", $name, "_texture"), concat!($name, "_texture"), concat!($name, "_sampler")]),*]
    };
}

/// For each [`TextureRole`]: the shader's flag, texture and sampler.
const TEXTURE_NAMES: [[&str; 3]; 20] = texture_names! {
    "base_color" "normal" "metallic_roughness" "emissive" "lightmap" "transmission" "occlusion" "clearcoat"
    "sheen_color" "specular_color" "specular" "clearcoat_roughness" "clearcoat_normal" "sheen_roughness" "thickness"
    "iridescence" "iridescence_thickness" "anisotropy" "diffuse_transmission" "diffuse_transmission_color"
};

const MULTIPLY: BlendState = BlendState {
    color: BlendComponent {
        src_factor: BlendFactor::Dst,
        dst_factor: BlendFactor::Zero,
        operation: BlendOperation::Add,
    },
    alpha: BlendComponent {
        src_factor: BlendFactor::Zero,
        dst_factor: BlendFactor::One,
        operation: BlendOperation::Add,
    },
};

/// [`AlphaMode`] without its number. Cut-outs lose early depth tests, so they sort after solid surfaces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Alpha {
    #[default]
    Opaque,
    Masked,
    /// Premultiplied and additive too, which differ only in the record.
    Blended,
    Multiply,
}

/// The pipeline state that a material needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PipelineClass {
    alpha: Alpha,
    pub(super) sides: Sides,
    pub(super) is_unlit: bool,
    layers: LayerSet,
    tests_depth: bool,
    writes_depth: bool,
    is_biased: bool,
    has_packed_occlusion: bool,
    /// Whether the material has no metal.
    is_dielectric: bool,
    /// Whether its dielectric part reflects all colours alike.
    has_gray_specular: bool,
    /// Whether two UV mappings serve all of its textures.
    shares_mappings: bool,
    /// Whether a texture has no filter or no mips, so that a tile of an atlas needs no padding.
    has_sharp_texels: bool,
    /// Whether the material's textures are layers of texture arrays.
    uses_texture_arrays: bool,
    /// A bit for each [`TextureRole`] that has a texture.
    textures: u32,
    /// The hash of the material's custom code and its plugins', or 0.
    code: u64,
    pub(crate) variation: Variation,
}

/// A material's pipeline state, code and bindings. Equal shadings share one allocation.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shading {
    pub(crate) class: PipelineClass,
    pub(crate) draw_order: i8,
    code: Option<Code>,
    /// Mesa's software driver gets derivatives wrong if they depend on a storage buffer, as those of texture
    /// coordinates and mapped normals do on a material's record.
    reads_record_as_texture: bool,
    pub(crate) bindings: Bindings,
}

/// Exporters pack occlusion with roughness and metalness, so that one sample gives all three.
fn has_packed_occlusion(material: &Material) -> bool {
    let [occlusion, packed] =
        [TextureRole::Occlusion, TextureRole::MetallicRoughness].map(|role| material.textures.get(&role));
    !material.unlit && occlusion.is_some() && occlusion == packed
}

/// The textures that change a material's picture, most important first.
pub(super) fn kept_textures<'m>(
    material: &'m Material,
    textures: &Textures,
) -> Vec<(TextureRole, &'m TextureSlot)> {
    let layers = LayerSet::of(material);
    let matters = |role| match role {
        TextureRole::BaseColor | TextureRole::Emissive => true,
        _ if material.unlit => false,
        TextureRole::Occlusion => !has_packed_occlusion(material),
        _ => layers.reads(role),
    };
    let all = material.textures.iter().map(|(&role, slot)| (role, slot));
    all.filter(|&(role, slot)| matters(role) && textures.mips(slot.texture).is_some()).collect()
}

impl Shading {
    pub(super) fn of(
        inputs: ShadingInputs,
        material: &Material,
        kept: &[(TextureRole, &TextureSlot)],
        code: Vec<BoundCode>,
        variation: Variation,
    ) -> Result<Self> {
        let (ShadingInputs { gpu, textures, .. }, mut bindings) = (inputs, Bindings::new());
        let uses_texture_arrays = !kept.is_empty()
            && can_use_texture_arrays(material)
            && kept.iter().all(|(_, slot)| textures.array_layer(slot.texture).is_some());
        for &(role, slot) in kept {
            let [_, texture_name, sampler_name] = TEXTURE_NAMES[role as usize];
            let texture = match textures.array_layer(slot.texture).filter(|_| uses_texture_arrays) {
                Some((array, _)) => array,
                None => textures.or_white(gpu, slot.texture)?,
            };
            bindings.push((texture_name.into(), texture.into()));
            bindings.push((sampler_name.into(), inputs.sampler(slot.sampling)?));
        }
        let mut files = Vec::new();
        for code in code {
            files.push(code.file);
            bindings.extend(code.bindings);
        }
        let alpha = match material.alpha_mode {
            AlphaMode::Opaque => Alpha::Opaque,
            AlphaMode::Mask(_) => Alpha::Masked,
            AlphaMode::Multiply => Alpha::Multiply,
            _ => Alpha::Blended,
        };
        let layers = LayerSet::of(material);
        let code = Code::new(files, !material.unlit && !layers.has_any(&[Layer::Transmission]));
        let class = PipelineClass {
            alpha,
            sides: material.sides,
            is_unlit: material.unlit,
            layers,
            tests_depth: material.depth_test,
            writes_depth: material.depth_write.unwrap_or(alpha <= Alpha::Masked),
            has_packed_occlusion: has_packed_occlusion(material),
            is_dielectric: material.metallic <= 0.0 && !material.unlit,
            has_gray_specular: material.unlit
                || (material.specular_color.min_element() == material.specular_color.max_element()
                    && kept.iter().all(|&(role, _)| role != TextureRole::SpecularColor)),
            shares_mappings: shares_mappings(kept),
            has_sharp_texels: kept
                .iter()
                .any(|(_, slot)| slot.sampling.magnify == Filter::Nearest || slot.sampling.mips.is_none()),
            uses_texture_arrays,
            is_biased: material.depth_bias != 0.0,
            textures: kept.iter().map(|&(role, _)| 1 << role as u32).sum(),
            code: code.as_ref().map_or(0, Code::fingerprint),
            variation,
        };
        let reads_record_as_texture =
            gpu.capabilities().is_software && (class.textures != 0 || code.is_some());
        Ok(Self { class, draw_order: material.draw_order, code, reads_record_as_texture, bindings })
    }

    /// Whether all that this shading's shader reads lies within the other's material record.
    pub(super) fn can_read_record_of(&self, other: &Self) -> bool {
        let standard_bindings = &self.bindings[..2 * self.class.textures.count_ones() as usize];
        let own_module = |shading: &Self| shading.code.as_ref()?.own_module().cloned();
        self.class.textures.count_ones() <= other.class.textures.count_ones()
            && (!self.class.uses_texture_arrays || other.bindings.starts_with(standard_bindings))
            && self.has_long_record() == other.has_long_record()
            && own_module(self).is_none_or(|own| Some(own) == own_module(other))
    }

    fn has_hook(&self, hook: HookKind) -> bool {
        self.code.as_ref().is_some_and(|code| code.has(hook))
    }

    /// Whether a fade leaves pixels out. A surface that blends fades by its alpha.
    fn dithers(&self) -> bool {
        self.class.variation.fades && self.class.alpha <= Alpha::Masked
    }

    /// Whether a game's code cuts the surface open, so that its inside shows.
    pub(super) fn is_cut(&self) -> bool {
        self.has_hook(HookKind::Cut)
    }

    /// Whether a mask, a fade or a cut discards fragments, in every pass.
    pub(crate) fn has_holes(&self) -> bool {
        self.is_masked() || self.dithers() || self.is_cut()
    }

    fn has_long_record(&self) -> bool {
        self.class.layers.has_any(Layer::IN_LONG_RECORD)
    }

    pub(crate) fn is_glass(&self) -> bool {
        self.class.layers.has_any(&[Layer::Transmission])
    }

    /// Whether a material with this shading may have a part that is drawn as solid.
    pub(crate) fn can_be_solid(&self) -> bool {
        self.class.alpha == Alpha::Blended && !self.class.writes_depth && !self.reads_snapshot()
    }

    pub(crate) fn writes_depth(&self) -> bool {
        self.class.writes_depth
    }

    pub(crate) fn displaces(&self) -> bool {
        self.has_hook(HookKind::Displace)
    }

    /// Whether the shading is opaque, and leaves vertices and their depth as they are.
    pub(super) fn keeps_depth(&self) -> bool {
        !self.is_sorted() && !self.displaces() && !self.class.is_biased
    }

    /// Whether no fragment can be discarded. A game's own code may discard.
    pub(super) fn has_no_holes(&self) -> bool {
        !self.has_holes() && self.code.is_none()
    }

    /// Whether the mesh's positions alone give the depth.
    pub(crate) fn has_plain_depth(&self) -> bool {
        self.class.alpha == Alpha::Opaque && self.has_no_holes() && !self.class.is_biased
    }

    pub(crate) fn reads_snapshot(&self) -> bool {
        self.is_glass() || self.code.as_ref().is_some_and(|code| code.reads_snapshot())
    }

    pub(super) fn needs(&self) -> Needs {
        match &self.code {
            Some(code) if code.reads_snapshot() => Needs::NOTHING.opaque_color(),
            _ if self.is_glass() => Needs::NOTHING.hdr_color(),
            _ if self.class.alpha > Alpha::Masked => Needs::NOTHING.blending(),
            _ => Needs { coverage: self.is_masked(), ..Needs::NOTHING },
        }
    }

    /// Whether a game's own code displaces the vertices, or decides what is cut out.
    pub(crate) fn shapes_itself(&self) -> bool {
        self.displaces() || self.is_cut() || (self.code.is_some() && self.is_masked())
    }

    /// Whether a game's code may give the surface another shape in every frame.
    pub(crate) fn shape_follows_time(&self) -> bool {
        self.shapes_itself() && self.code.as_ref().is_some_and(Code::follows_time)
    }

    pub(crate) fn casts_shadow(&self) -> bool {
        self.class.alpha <= Alpha::Masked && !self.reads_snapshot()
    }

    /// Whether objects with this shading are drawn from far to near, after the opaque surfaces.
    pub(crate) fn is_sorted(&self) -> bool {
        !self.casts_shadow() || self.draw_order != 0 || !self.class.tests_depth || !self.class.writes_depth
    }

    /// Whether the G-buffer cannot hold the material.
    pub(crate) fn is_layered(&self) -> bool {
        self.class.layers != LayerSet::NONE
            || self.has_hook(HookKind::Light)
            || self.has_hook(HookKind::FinalColor)
    }

    pub(super) fn replaces_ambient_light(&self) -> bool {
        self.has_hook(HookKind::Light) || self.class.textures >> TextureRole::Lightmap as u32 & 1 == 1
    }

    pub(crate) fn is_masked(&self) -> bool {
        self.class.alpha == Alpha::Masked
    }

    /// Adds what `engine::geometry` needs.
    pub(super) fn shape(&self, desc: PipelineDesc) -> Result<PipelineDesc> {
        self.code
            .iter()
            .filter(|_| engine_scene::uses_custom_code())
            .try_fold(desc, |desc, code| code.specialize(desc))
    }

    /// Adds what `engine::material` needs.
    pub(super) fn surface(&self, desc: PipelineDesc) -> PipelineDesc {
        let class = self.class;
        let flags = [
            ("masked", self.has_holes()),
            ("alpha_tested", self.is_masked()),
            ("fading", self.dithers()),
            ("fading_alpha", class.variation.fades && !self.dithers()),
            ("blended", class.alpha > Alpha::Masked),
            ("multiply", class.alpha == Alpha::Multiply),
            ("long_record", self.has_long_record()),
            ("depth_biased", class.is_biased),
            ("packed_occlusion", class.has_packed_occlusion),
            ("sharp_texels", class.has_sharp_texels),
            ("textures_in_arrays", class.uses_texture_arrays),
        ];
        let textures =
            (0..).zip(TEXTURE_NAMES).map(|(bit, [flag, ..])| (flag, class.textures >> bit & 1 == 1));
        let desc = if self.reads_record_as_texture { desc.data_texture("object_data") } else { desc };
        flags
            .into_iter()
            .chain(textures)
            .fold(class.layers.specialize(desc), |desc, (flag, is_on)| desc.flag(flag, is_on))
    }

    /// Has the vertex stage read the material's record for the fragment stage, unless a game's code needs those varyings.
    pub(super) fn per_vertex(&self, desc: PipelineDesc) -> PipelineDesc {
        desc.flag("factors_per_vertex", self.code.is_none())
            .flag("uvs_per_vertex", self.code.is_none() && self.class.shares_mappings)
    }

    /// Adds the constants that shorten the lighting.
    pub(super) fn with_constants(&self, desc: PipelineDesc) -> PipelineDesc {
        desc.flag("dielectric", self.class.is_dielectric).flag("gray_specular", self.class.has_gray_specular)
    }

    /// Clears the layers' flags again, unless a game's code may read the layers.
    pub(super) fn without_layers(&self, desc: PipelineDesc) -> PipelineDesc {
        if self.code.is_some() { desc } else { LayerSet::NONE.specialize(desc) }
    }

    /// Adds the material's own blending and depth test.
    pub(super) fn state(&self, desc: PipelineDesc, is_solid_part: bool) -> PipelineDesc {
        let mut depth = DepthState::test(if self.class.tests_depth {
            CompareFunction::GreaterEqual
        } else {
            CompareFunction::Always
        });
        depth.write = self.class.writes_depth || is_solid_part;
        desc.depth(depth).blend(if self.class.alpha == Alpha::Multiply {
            MULTIPLY
        } else {
            BlendState::PREMULTIPLIED_ALPHA_BLENDING
        })
    }
}
