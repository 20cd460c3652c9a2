use std::ops::Range;

use engine_compat::{Feature, Rule};
use wgpu::BufferUsages;

use crate::{Buffer, Gpu, error::Result};

/// The arguments of one indirect draw.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum IndirectDraw {
    /// A non-indexed draw, which takes 16 bytes of the buffer.
    Plain { vertices: Range<u32>, instances: Range<u32> },
    /// An indexed draw, which takes 20 bytes of the buffer.
    Indexed { indices: Range<u32>, base_vertex: i32, instances: Range<u32> },
}

impl Gpu {
    /// Creates a buffer of indirect draw arguments, which compute shaders may then change. A shader's writes
    /// cannot be checked: below core, the shader must leave the first instance and the base vertex at 0.
    pub fn indirect_buffer(&self, label: &str, draws: &[IndirectDraw]) -> Result<Buffer> {
        let (profile, subject) = (self.profile(), format!("buffer {label:?}"));
        let mut words = Vec::new();
        for draw in draws {
            let (elements, base_vertex, instances) = match draw {
                IndirectDraw::Plain { vertices, instances } => (vertices, None, instances),
                IndirectDraw::Indexed { indices, base_vertex, instances } => {
                    (indices, Some(*base_vertex), instances)
                }
            };
            if instances.start != 0 || base_vertex.is_some_and(|base| base != 0) {
                profile.forbid(
                    Rule::GlIndirectFirstInstance,
                    &subject,
                    format_args!("holds the draw {draw:?}"),
                )?;
            }
            if instances.start != 0 {
                profile.needs(Feature::IndirectFirstInstance, &subject, "a first instance")?;
            }
            words.extend([elements.len() as u32, instances.len() as u32, elements.start]);
            words.extend(base_vertex.map(i32::cast_unsigned).into_iter().chain([instances.start]));
        }
        self.buffer_with(label, BufferUsages::INDIRECT | BufferUsages::STORAGE, &words)
    }
}
