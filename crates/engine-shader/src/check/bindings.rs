//! Checks the resources that entry points use.

use std::collections::BTreeSet;

use engine_compat::{Feature, Level, Limit, Rule, Violation, format_name};
use naga::{AddressSpace, GlobalVariable, Handle, ImageClass, ImageDimension, StorageAccess, TypeInner};
use wgpu_types::{TextureFormat, TextureUsages};

use super::Checker;
use crate::ShaderStage;

type Global = Handle<GlobalVariable>;

/// wgpu's GL backend has this many texture slots and sampler slots, and panics beyond them.
const GL_SLOTS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Uniform,
    StorageBuffer,
    StorageTexture,
    Texture,
    ExternalTexture,
    Sampler,
    Unbound,
}

impl Checker<'_> {
    fn kind(&self, global: Global) -> Kind {
        match (self.module.ir.global_variables[global].space, self.module.type_of(global)) {
            (AddressSpace::Uniform, _) => Kind::Uniform,
            (AddressSpace::Storage { .. }, _) => Kind::StorageBuffer,
            (_, TypeInner::Image { class: ImageClass::Storage { .. }, .. }) => Kind::StorageTexture,
            (_, TypeInner::Image { class: ImageClass::External, .. }) => Kind::ExternalTexture,
            (_, TypeInner::Image { .. }) => Kind::Texture,
            (_, TypeInner::Sampler { .. }) => Kind::Sampler,
            _ => Kind::Unbound,
        }
    }

    fn of_kind(&self, entries: &[usize], kind: Kind) -> BTreeSet<Global> {
        let (all, mut globals) =
            (entries.iter().flat_map(|&entry| self.module.globals_of(entry)), BTreeSet::new());
        globals.extend(all.filter(|&global| self.kind(global) == kind));
        globals
    }

    fn names(&self, globals: &BTreeSet<Global>) -> String {
        let names = globals.iter().map(|&global| format!("`{}`", self.name_as_written(global)));
        names.collect::<Vec<_>>().join(", ")
    }

    fn place_of_last(&self, globals: &BTreeSet<Global>) -> Option<usize> {
        globals.last().and_then(|&global| self.place_of(global))
    }

    pub(super) fn stage_bindings(&mut self, entry: usize) {
        self.module.globals_of(entry).into_iter().for_each(|global| self.binding(global));
        self.storage_counts(entry);
        // An external texture takes one uniform buffer, four textures and one sampler.
        let external = self.of_kind(&[entry], Kind::ExternalTexture);
        let counted = [
            (Kind::Uniform, Limit::UniformBuffersPerShaderStage, "a uniform buffer count of", 1),
            (Kind::Texture, Limit::SampledTexturesPerShaderStage, "a texture count of", 4),
            (Kind::Sampler, Limit::SamplersPerShaderStage, "a sampler count of", 1),
        ];
        for (kind, limit, what, per_external) in counted {
            let globals = self.of_kind(&[entry], kind);
            self.within(
                limit,
                self.place_of_last(&globals),
                what,
                (globals.len() + per_external * external.len()) as u64,
            );
        }

        let samplers = self.possible_samplers(entry);
        self.helper_pairs(&samplers);
        let pairs_of = |texture: &Global| samplers.get(texture).map_or(1, BTreeSet::len);
        let textures = self.of_kind(&[entry], Kind::Texture);
        let pairs: usize = textures
            .iter()
            .map(pairs_of)
            .chain(external.iter().map(|texture| 1 + 3 * pairs_of(texture)))
            .sum();
        let allowed = self
            .profile
            .limit(Limit::SampledTexturesPerShaderStage)
            .min(self.profile.limit(Limit::SamplersPerShaderStage));
        if pairs as u64 > allowed {
            let problem = format!("uses {pairs} texture-sampler pairs; this device allows {allowed}");
            self.forbid(Rule::TextureSamplerPairs, self.place_of_last(&(&textures | &external)), problem);
        }
    }

    fn binding(&mut self, global: Global) {
        let Some(slot) = self.module.ir.global_variables[global].binding else { return };
        let (name, at) = (self.name_as_written(global), self.place_of(global));
        let (group, binding) = (u64::from(slot.group), u64::from(slot.binding));
        self.within(
            Limit::BindGroups,
            at,
            format_args!("@group({group}) for `{name}`, so a count of"),
            group + 1,
        );
        self.within(
            Limit::BindingsPerBindGroup,
            at,
            format_args!("@binding({binding}) for `{name}`, so a count of"),
            binding + 1,
        );
        if self.kind(global) == Kind::Uniform {
            let size = self.module.size_of(global);
            self.within(Limit::UniformBufferBindingSize, at, format_args!("for `{name}` a size of"), size);
            if !size.is_multiple_of(16) {
                self.forbid(Rule::UniformSize, at, format_args!("has the uniform `{name}` of {size} bytes"));
            }
        }
        let &TypeInner::Image { dim, arrayed, class } = self.module.type_of(global) else { return };
        if dim == ImageDimension::D1 {
            self.forbid(Rule::GlShaderBuiltin, at, format_args!("uses the 1d texture `{name}`"));
        }
        if dim == ImageDimension::Cube && arrayed {
            self.forbid(Rule::CubeArray, at, format_args!("uses the cube array `{name}`"));
        }
        match class {
            ImageClass::Storage { format, access } => {
                let format = wgpu_naga_bridge::map_storage_format_from_naga(format);
                self.storage_texture(
                    name,
                    format,
                    access.contains(StorageAccess::LOAD | StorageAccess::STORE),
                    at,
                );
            }
            ImageClass::Sampled { multi: true, .. } | ImageClass::Depth { multi: true } => {
                self.forbid(
                    Rule::GlMultisampledBinding,
                    at,
                    format_args!("reads the multisampled texture `{name}`"),
                );
            }
            _ => {}
        }
    }

    fn storage_texture(&mut self, name: &str, format: TextureFormat, is_read_write: bool, at: Option<usize>) {
        use TextureFormat::{Bgra8Unorm, R32Float, R32Sint, R32Uint, Rg32Float, Rg32Sint, Rg32Uint};
        let what = format!(
            "`{name}`, a {}storage texture of {}",
            if is_read_write { "read_write " } else { "" },
            format_name(format)
        );
        let core = wgpu_types::Features::CORE_FEATURES_AND_LIMITS | wgpu_types::Features::BGRA8UNORM_STORAGE;
        let is_storable = format.required_features().is_empty()
            && format
                .guaranteed_format_features(core)
                .allowed_usages
                .contains(TextureUsages::STORAGE_BINDING);
        if !is_storable || (is_read_write && !matches!(format, R32Float | R32Sint | R32Uint)) {
            let problem = format!("uses {what}, which needs a texture format tier that no device is granted");
            let help =
                "use an r32, rgba8, rgba16 or rgba32 format; only r32 formats are both read and written";
            self.report(at, Err(Violation::new(Rule::Feature, &self.subject, problem).with_help(help)));
        } else if format == Bgra8Unorm {
            self.report(at, self.profile.needs(Feature::Bgra8UnormStorage, &self.subject, what));
        } else if matches!(format, Rg32Float | Rg32Sint | Rg32Uint) {
            self.forbid(Rule::Rg32Storage, at, format_args!("uses {what}"));
        }
    }

    fn storage_counts(&mut self, entry: usize) {
        let (rule, buffers, textures) = match ShaderStage::of(&self.module.ir.entry_points[entry]) {
            ShaderStage::Vertex => {
                (Rule::VertexStorage, Limit::StorageBuffersInVertexStage, Limit::StorageTexturesInVertexStage)
            }
            ShaderStage::Fragment => (
                Rule::FragmentStorage,
                Limit::StorageBuffersInFragmentStage,
                Limit::StorageTexturesInFragmentStage,
            ),
            ShaderStage::Compute => {
                (Rule::Limit, Limit::StorageBuffersPerShaderStage, Limit::StorageTexturesPerShaderStage)
            }
        };
        for (kind, limit, noun) in
            [(Kind::StorageBuffer, buffers, "buffer"), (Kind::StorageTexture, textures, "texture")]
        {
            let globals = self.of_kind(&[entry], kind);
            let (count, allowed) = (globals.len() as u64, self.profile.limit(limit));
            if count > allowed {
                let rule = match self.profile.level {
                    Level::Fallback => Rule::NoStorage,
                    Level::Compat => rule,
                    Level::Core => Rule::Limit,
                };
                let names = self.names(&globals);
                let problem = format!(
                    "needs a storage {noun} count of {count} ({names}); this device's {limit} is {allowed}"
                );
                self.forbid(rule, self.place_of_last(&globals), problem);
            }
        }
    }

    /// Checks the binding rules that count across a pipeline's stages, which GL links into one program.
    pub(super) fn pipeline_bindings(&mut self, entries: &[usize]) {
        for (kind, noun) in [(Kind::Texture, "textures"), (Kind::Sampler, "samplers")] {
            let globals = self.of_kind(entries, kind);
            if globals.len() > GL_SLOTS {
                let problem = format!("uses {} {noun}; GL allows {GL_SLOTS}", globals.len());
                self.forbid(Rule::GlBindingCount, self.place_of_last(&globals), problem);
            }
        }
        for (texture, samplers) in self.used_samplers(entries) {
            if samplers.len() > 1 {
                let problem =
                    format!("samples `{}` with {}", self.name_as_written(texture), self.names(&samplers));
                self.forbid(Rule::GlTwoSamplers, self.place_of(texture), problem);
            }
        }
    }
}
