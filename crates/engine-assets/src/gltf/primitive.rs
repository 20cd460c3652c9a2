//! Plans the mesh of each primitive, so that equal primitives are decoded once.

use engine_scene::{AlphaMode, TextureRole, UvSet};
use glam::Affine2;
use serde_json::Value;

use super::{
    document::Document,
    material::{TextureUses, plain_material},
    schema::Primitive,
};

/// What a primitive's materials ask of its mesh.
#[derive(Clone, Copy, Debug)]
pub(super) struct Wants {
    /// For each [`UvSet`], the `TEXCOORD_n` that fills it.
    pub(super) sets: [Option<u32>; UvSet::ALL.len()],
    /// The UV set from which tangents are generated, and its texture transform.
    pub(super) tangents: Option<(UvSet, Affine2)>,
    pub(super) is_blended: bool,
}

impl Wants {
    const PLAIN: Self = Self { sets: [Some(0), Some(1), None, None], tangents: None, is_blended: false };

    /// What one material asks of a mesh. An invalid material is reported later, when a node uses it.
    pub(super) fn of_material(written: &Value) -> Self {
        let (Ok(material), Ok(uses)) = (plain_material(written), TextureUses::of(written)) else {
            return Self::PLAIN;
        };
        let mut wants = Self { is_blended: material.alpha_mode == AlphaMode::Blend, ..Self::PLAIN };
        for (used, set) in uses.by_role.values().filter_map(|used| Some((used, uses.place_of(used)?))) {
            wants.sets[set as usize] = Some(used.uv_set);
        }
        let roles = [TextureRole::Normal, TextureRole::ClearcoatNormal, TextureRole::Anisotropy];
        let mapped = roles
            .iter()
            .find_map(|role| uses.by_role.get(role))
            .and_then(|used| Some((uses.place_of(used)?, used.transform)));
        wants.tangents = mapped.or((material.anisotropy > 0.0).then_some((UvSet::First, Affine2::IDENTITY)));
        wants
    }

    /// What all of a primitive's materials ask. The primitive's own material takes precedence over its variants'.
    pub(super) fn of(primitive: &Primitive, by_material: &[Self]) -> Self {
        let materials =
            primitive.material.into_iter().chain(primitive.mappings.iter().map(|mapping| mapping.material));
        let both = |first: Self, other: Self| Self {
            sets: std::array::from_fn(|set| first.sets[set].or(other.sets[set])),
            tangents: first.tangents.or(other.tangents),
            is_blended: first.is_blended || other.is_blended,
        };
        materials
            .filter_map(|index| by_material.get(index as usize).copied())
            .reduce(both)
            .unwrap_or(Self::PLAIN)
    }
}

/// Equal primitives of different glTF meshes are shared only above this many vertices, so small meshes keep their names.
const VERTICES_FOR_SHARING: u64 = 1024;

pub(super) struct Planned<'d> {
    pub(super) mesh: usize,
    pub(super) number: usize,
    pub(super) primitive: &'d Primitive,
    pub(super) json: &'d Value,
    pub(super) wants: Wants,
}

impl Planned<'_> {
    /// A key that is equal for primitives that decode to the same mesh.
    pub(super) fn key(&self, document: &Document) -> String {
        let mut counts = self
            .primitive
            .attributes
            .0
            .iter()
            .filter_map(|(_, index)| document.root.accessors.get(index.value()));
        let owner =
            counts.next().is_none_or(|first| first.count <= VERTICES_FOR_SHARING).then_some(self.mesh);
        let members =
            ["/attributes", "/indices", "/mode", "/targets", "/extensions/KHR_draco_mesh_compression"];
        let Wants { sets, tangents, is_blended } = self.wants;
        let tangents = tangents
            .map(|(set, transform)| (set as u32, transform.matrix2.to_cols_array().map(f32::to_bits)));
        let written = members.map(|member| self.json.pointer(member).unwrap_or_default().to_string());
        format!("{owner:?} {sets:?} {tangents:?} {is_blended} {}", written.join(" "))
    }
}
