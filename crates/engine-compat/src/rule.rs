use std::fmt;

use crate::Level;

macro_rules! rules {
    ($($level:ident { $($rule:ident $id:literal $summary:literal $remedy:literal)* })*) => {
        /// A validation rule, which forbids something that a weaker device would reject or get wrong. Each
        /// rule has a stable ID.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Rule {
            $($(#[doc = $summary] $rule,)*)*
        }

        impl Rule {
            /// Every rule.
            pub const ALL: &[Self] = &[$($(Self::$rule,)*)*];

            /// The rule's ID as messages show it, such as `compat::cube-array`. IDs never change.
            pub fn id(self) -> &'static str {
                match self { $($(Self::$rule => $id,)*)* }
            }

            /// What the rule says.
            pub fn summary(self) -> &'static str {
                match self { $($(Self::$rule => $summary,)*)* }
            }

            /// Advice on how to comply with the rule.
            pub fn remedy(self) -> &'static str {
                match self { $($(Self::$rule => $remedy,)*)* }
            }

            /// The strongest level at which the rule applies.
            pub fn applies_up_to(self) -> Level {
                match self { $($(Self::$rule => Level::$level,)*)* }
            }
        }
    };
}

rules! {
    Compat {
        BindingDimension "compat::binding-dimension"
            "A texture is bound with the view dimension that it was created with. Attachments are exempt."
            "create the texture with the dimension that the shader declares"
        DimensionLayers "compat::dimension-layers"
            "A texture's dimension fits its size: 2d has 1 layer, and a cube has 6."
            "make it a 2d-array, or give it the right number of layers"
        CubeArray "compat::cube-array"
            "There are no cube arrays."
            "use separate cubes, or octahedral maps in a 2d-array"
        AllLayers "compat::all-layers"
            "A bound view covers all of its texture's layers."
            "bind the whole texture and choose the layer in the shader"
        MatchingViews "compat::matching-views"
            "Views of one texture in one draw or dispatch agree on mip range, aspect and swizzle."
            "bind one view and choose the mip in the shader, or use two textures"
        ViewFormat "compat::view-format"
            "A view has its texture's own format: there is no sRGB reinterpretation."
            "convert between sRGB and linear in the shader, or use two textures"
        BgraSrgb "compat::bgra-srgb"
            "There is no `bgra8unorm-srgb`."
            "use rgba8unorm-srgb, or bgra8unorm and encode in the shader"
        Rg32Storage "compat::rg32-storage"
            "A storage texture is not `rg32uint`, `rg32sint` or `rg32float`."
            "use an rgba32 format, or two r32 textures"
        MultisampledFloat "compat::multisampled-float"
            "`rgba16float` and `r32float` are not multisampled."
            "multisample an 8-bit or rgb10a2unorm target, or anti-alias in a post pass"
        MultisampledInteger "compat::multisampled-integer"
            "Integer formats are not multisampled."
            "use one sample, or a unorm format"
        CompressedCopy "compat::compressed-copy"
            "A compressed texture is not copied to a buffer, and is neither end of a texture copy."
            "upload the blocks again from the CPU, or draw the texture into a plain one"
        MultisampledCopy "compat::multisampled-copy"
            "A multisampled texture is not copied."
            "resolve it, and copy the result"
        UniformBlend "compat::uniform-blend"
            "All colour targets of a pipeline share one blend state and one write mask."
            "give the targets the same state, or draw them in separate passes"
        DepthBiasClamp "compat::depth-bias-clamp"
            "`depthBiasClamp` is 0."
            "set the clamp to 0, and limit the bias in the shader"
        VertexStorage "compat::vertex-storage"
            "The vertex stage has no storage buffers or storage textures, unless a higher limit was granted."
            "read the data as `var<storage, read>` with lowering on, or as vertex attributes"
        FragmentStorage "compat::fragment-storage"
            "The fragment stage has 4 storage buffers and 4 storage textures, unless a higher limit was granted."
            "merge buffers, or require a higher limit for the fragment stage"
        IndexAttributes "compat::index-attributes"
            "`vertex_index` and `instance_index` each use one of the vertex attributes."
            "pack attributes into fewer vectors"
        SampleMask "compat::sample-mask"
            "There is no `sample_mask`, in or out."
            "use alpha-to-coverage, or discard"
        SampleIndex "compat::sample-index"
            "There is no `sample_index`."
            "shade once a pixel, or supersample with a larger target"
        Interpolation "compat::interpolation"
            "There is no `linear` interpolation and no `sample` sampling."
            "use perspective interpolation at the center or centroid; for linear, multiply by w and divide it out"
        FlatEither "compat::flat-either"
            "Flat interpolation is `@interpolate(flat, either)`."
            "write `@interpolate(flat, either)`, and give each vertex of a triangle the same value"
        DepthLoad "compat::depth-load"
            "There is no `textureLoad` on a `texture_depth_*`."
            "leave lowering on, or bind it as `texture_2d<f32>` and sample it with a non-filtering sampler"
        DepthSampler "compat::depth-sampler"
            "A `texture_depth_*` is sampled only with a `sampler_comparison`."
            "leave lowering on, or bind it as `texture_2d<f32>` and sample it with a non-filtering sampler"
        FineDerivative "compat::fine-derivative"
            "There is no `dpdxFine`, `dpdyFine` or `fwidthFine`."
            "use `dpdx`, `dpdy` or `fwidth`"
        TextureSamplerPairs "compat::texture-sampler-pairs"
            "A stage uses at most 16 texture-sampler pairs. A texture without a sampler counts as one."
            "sample each texture with one sampler, or merge textures into an array"

        GlTwoSamplers "gl::two-samplers"
            "A texture binding is sampled with one sampler only."
            "declare the texture twice, once for each sampler"
        GlBindingCount "gl::binding-count"
            "A pipeline has at most 16 textures and 16 samplers, all stages together."
            "merge textures into an array, and share samplers"
        GlSampledDepthAttachment "gl::sampled-depth-attachment"
            "A depth attachment is not also bound, even when it is read-only."
            "draw the depth into a second texture first, or test depth in the shader"
        GlDepthCopy "gl::depth-copy"
            "A depth texture is not copied to a buffer or a texture."
            "draw it into the destination; `Gpu::read_texture` does so"
        GlCubeCopy "gl::cube-copy"
            "A cube face is not copied to a buffer."
            "draw it into a 2d texture; `Gpu::read_texture` does so"
        GlUnrenderableCopy "gl::unrenderable-copy"
            "A texture whose format cannot be drawn to, such as snorm or `rgb9e5ufloat`, is not the source of a copy."
            "draw it into the destination; `Gpu::read_texture` does so"
        GlCompressedFromBuffer "gl::compressed-from-buffer"
            "A compressed texture is not filled from a buffer."
            "upload its blocks with `Gpu::write_texture`"
        GlMultisampledBinding "gl::multisampled-binding"
            "A multisampled texture is an attachment only: shaders do not read it."
            "resolve it, and bind the result"
        GlTextureNumLevels "gl::texture-num-levels"
            "There is no `textureNumLevels`."
            "pass the mip count in a uniform"
        GlDepthAsFloatLoad "gl::depth-as-float-load"
            "A depth texture bound as `texture_2d<f32>` is not read with `textureLoad`."
            "declare it `texture_depth_2d`, which is lowered to a form that works everywhere"
        GlBaseVertex "gl::base-vertex"
            "An indexed draw has a base vertex of 0."
            "add the base to the indices, or offset the vertex buffer"
        GlIndirectFirstInstance "gl::indirect-first-instance"
            "An indirect draw has a first instance and a base vertex of 0."
            "write 0, and offset the vertex buffers"
    }
    Fallback {
        NoCompute "fallback::compute"
            "There are no compute pipelines and no indirect draws."
            "do the work in a render pass or on the CPU, or require the compat level"
        NoStorage "fallback::storage"
            "There are no storage textures, and storage buffers are read-only data arrays."
            "render to a texture, or require the compat level"
        ShaderBuiltin "fallback::shader-builtin"
            "Shaders have no `textureGather` and no arrays of arrays, which GLSL 330 and GLSL ES 300 lack."
            "use plain samples and one array, or require the compat level"
        IndexBufferUsage "fallback::index-buffer-usage"
            "An index buffer has no other use."
            "keep indices in a buffer of their own"
        UniformSize "fallback::uniform-size"
            "The size of a uniform is a multiple of 16 bytes."
            "pad the struct, or use a vec4"
    }
    Core {
        Limit "device::limit"
            "Every size and count is within the granted limit."
            "use less, or require a higher limit"
        AttachmentBytes "device::attachment-bytes"
            "The colour targets of a pass fit `maxColorAttachmentBytesPerSample`."
            "rgba8unorm and rgba16float cost 8, rgba8uint and r32uint 4; or require a higher maxColorAttachmentBytesPerSample"
        Feature "device::feature"
            "An optional feature is used only when it was granted."
            "require the feature, or prefer it and ask the profile whether it was granted"
        LanguageFeature "device::language-feature"
            "A shader uses or `requires` only WGSL language features that the device has."
            "write the shader without it"
        FxcIndexedWrite "fxc::indexed-write"
            "A vector or a matrix outside storage is not written at a variable index. FXC, which Direct3D 12 uses without `dxcompiler.dll`, refuses that unless it can unroll every loop around it."
            "write the whole value, with `select`, or use an array"
    }
    Compat {
        GlReadbackFormat "gl::readback-format"
            "Only `rgba8unorm`, `rgba8unorm-srgb`, `rgb10a2unorm` and the `rgba32` formats are copied to a buffer. GLES and WebGL2 promise no others."
            "draw it into one of those; `Gpu::read_texture` does so"
        GlBgraFromBuffer "gl::bgra-from-buffer"
            "`bgra8unorm` is not filled from a buffer. WebGL2 has no such upload."
            "use rgba8unorm, or upload with `Gpu::write_texture`"
    }
    Fallback {
        Float32Target "fallback::float32-target"
            "32-bit floats are not drawn to. Some WebGL2 and GL 3.3 devices have only 16-bit float targets."
            "draw to a 16-bit float format, or the floats' bits to a uint format"
        ShaderLimit "fallback::shader-limit"
            "Shaders keep WebGL2's limits: structs nest 4 deep, or 3 in a uniform, expressions 120 and calls 250; a variable outside buffers has at most 64 KiB; and a name has at most 1,000 bytes, and does not start with `webgl_` or `_webgl_`."
            "flatten, shorten or rename it, or require the compat level"
    }
    Compat {
        GlLayout "gl::layout"
            "A buffer has a layout that the engine can give to GLSL. It pads for `@size` and `@align`, unless the struct is also a stage's input or output. It unpacks a uniform with a `matCx2`, if that has a multiple of 16 bytes and no pointer to it is passed on."
            "write the padding as members, and a `matCx2` as vectors"
        GlShaderBuiltin "gl::shader-builtin"
            "There is no `texture_1d`, no storage texture as a parameter or in `textureNumLayers`, and no `textureSampleCompare` of an array with an offset."
            "use a 2d texture of height 1, name the storage texture itself, pass its layers in a uniform, or call `textureSampleCompareLevel`"
        GlAliasing "gl::aliasing"
            "A function that is given a pointer writes that variable in no other way, even if it never uses the pointer."
            "remove the parameter"
        GlStructPrecision "gl::struct-precision"
            "A fragment shader returns no integer and no depth beside another output, and has no array of structs that hold arrays. Adreno 6xx keeps 16 bits of a struct's members on GL, and these are the structs that the engine cannot take apart. It is logged only on such a driver."
            "use 16 bits of an integer, or draw that output in a pass of its own; move the inner array out of the struct"
    }
    Core {
        Precedence "wgsl::precedence"
            "Parentheses separate `&&` from `||`, a comparison from another, a shift from arithmetic, and `&`, `|` or `^` from any other operator."
            "add parentheses"
        Constant "wgsl::constant"
            "A constant is finite and fits its type, and a constant argument is within its function's range."
            "use a value in range; the largest f32 is 3.4028234e38"
        Aliasing "wgsl::aliasing"
            "A function that writes through a pointer reaches that variable in no other way."
            "pass a copy, or return the new value"
        ControlFlow "wgsl::control-flow"
            "A loop can end, a function with a result ends in `return`, and no `continue` skips a declaration that `continuing` uses."
            "add a `break` or a `return`, or move the declaration up"
        Uniformity "wgsl::uniformity"
            "Every invocation of a workgroup reaches a barrier. So it is with derivatives, unless lowering or a `diagnostic` allows them."
            "move the call out of the branch, and before any early `return`"
        DerivativeUniformity "wgsl::derivative-uniformity"
            "A derivative, or a sample that takes one, is not in a branch that neighbouring pixels may skip. Lowering has browsers accept that, but the mip level at the branch's edge is the driver's choice."
            "sample before the branch, or use `textureSampleLevel` or `textureSampleGrad`"
        Validity "wgsl::validity"
            "Attributes, atomics, `case` values and texture functions are used only as WGSL allows, where naga allows more."
            "write it as the message says"
        Complexity "wgsl::complexity"
            "Blocks nest 60 deep, where an `else if` counts as half a level; an expression has 500 operators in a chain; a function has 255 parameters; and an array outside buffers 32,767 elements."
            "split it into functions, or move the data to a buffer"
        StageInterface "wgsl::stage-interface"
            "Each input of the fragment stage has the type and the interpolation of the vertex stage's output."
            "use one struct for both"
        SpirvConstant "wgsl::spirv-constant"
            "A `var` does not start with a `bitcast` or the like of an override, and a constant vector is not built from a vector in `S()` or `array<…>()`. With overrides, no expression is split by a part of a `let` of a constant. naga's SPIR-V for these panics, or loses the device."
            "give the `var` its value through a `let`; write the zeros out; make the `let` a `const` or a `var`"
        HelperPairs "wgsl::helper-pairs"
            "No function is given an unfilterable texture in one call and a filtering sampler in another. Chrome pairs each texture that a function is given with each sampler."
            "write a second function for the unfilterable texture"
    }
}

impl Rule {
    /// Whether breaking the rule is a warning rather than an error. Many devices do not need an advisory
    /// rule, and on those the program keeps working.
    pub fn is_advisory(self) -> bool {
        matches!(
            self,
            Self::FxcIndexedWrite
                | Self::GlReadbackFormat
                | Self::GlBgraFromBuffer
                | Self::Float32Target
                | Self::GlStructPrecision
                | Self::DerivativeUniformity
        )
    }

    /// Whether the rule forbids valid WebGPU that only wgpu's GL backend gets wrong (a "GL trap").
    pub fn is_gl_trap(self) -> bool {
        self.id().starts_with("gl::")
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.id())
    }
}
