use crate::ShaderError;

/// The type of a scalar in a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "WGSL's own names")]
#[non_exhaustive]
pub enum ScalarType {
    F16,
    F32,
    I32,
    U32,
}

/// A field of a struct.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Member {
    /// The field's name in the shader.
    pub name: String,
    /// The field's offset, in bytes from the start of the struct.
    pub offset: u32,
    /// The layout of the field's type.
    pub layout: TypeLayout,
}

/// The memory layout of a WGSL type in a buffer. The layout depends on the shader variant: an `f16` variant's
/// is smaller.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
#[non_exhaustive]
pub enum TypeLayout {
    Scalar(ScalarType),
    /// A vector, a matrix or an array. A runtime-sized array has no `count`.
    Repeated {
        element: Box<TypeLayout>,
        stride: u32,
        count: Option<u32>,
    },
    Struct {
        members: Vec<Member>,
        size: u32,
    },
}

impl ScalarType {
    pub(crate) const ALL: [Self; 4] = [Self::F16, Self::F32, Self::I32, Self::U32];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::F16 => "f16",
            Self::F32 => "f32",
            Self::I32 => "i32",
            Self::U32 => "u32",
        }
    }

    pub(crate) fn size(self) -> u32 {
        if self == Self::F16 { 2 } else { 4 }
    }
}

impl TypeLayout {
    /// The type's size in bytes. A runtime-sized array counts as one element.
    pub fn size(&self) -> u32 {
        match *self {
            Self::Scalar(scalar) => scalar.size(),
            Self::Repeated { stride, count, .. } => stride.saturating_mul(count.unwrap_or(1)),
            Self::Struct { size, .. } => size,
        }
    }

    /// Packs numbers into bytes with this layout. Give the numbers in declaration order, with no padding;
    /// each is converted to its field's type. A runtime-sized array takes all the remaining numbers.
    pub fn pack(&self, numbers: &[f64]) -> Result<Vec<u8>, ShaderError> {
        let (fixed, each) = self.number_counts();
        let fits = match numbers.len().checked_sub(fixed) {
            Some(rest) if each > 0 => rest > 0 && rest.is_multiple_of(each),
            rest => rest == Some(0),
        };
        if !fits {
            let expected =
                if each > 0 { format!("{fixed} plus a multiple of {each}") } else { fixed.to_string() };
            return Err(ShaderError::ValueCount { expected, given: numbers.len() });
        }
        let mut bytes = Vec::new();
        self.write(0, &mut numbers.iter(), &mut bytes);
        Ok(bytes)
    }

    /// The number of scalars in the fixed-size part, and in each element of a runtime-sized array.
    fn number_counts(&self) -> (usize, usize) {
        match self {
            Self::Scalar(_) => (1, 0),
            Self::Repeated { element, count: Some(count), .. } => {
                (element.number_counts().0 * *count as usize, 0)
            }
            Self::Repeated { element, count: None, .. } => (0, element.number_counts().0),
            Self::Struct { members, .. } => {
                let counts = members.iter().map(|member| member.layout.number_counts());
                counts.fold((0, 0), |sum, counts| (sum.0 + counts.0, sum.1 + counts.1))
            }
        }
    }

    fn write(&self, at: usize, numbers: &mut std::slice::Iter<f64>, bytes: &mut Vec<u8>) {
        let pad_to = |bytes: &mut Vec<u8>, end: usize| bytes.resize(bytes.len().max(end), 0);
        match self {
            Self::Scalar(scalar) => {
                let number = numbers.next().copied().unwrap_or_default();
                pad_to(bytes, at);
                match scalar {
                    ScalarType::F16 => bytes.extend(half::f16::from_f64(number).to_le_bytes()),
                    ScalarType::F32 => bytes.extend((number as f32).to_le_bytes()),
                    ScalarType::I32 => bytes.extend((number as i32).to_le_bytes()),
                    ScalarType::U32 => bytes.extend((number as u32).to_le_bytes()),
                }
            }
            Self::Repeated { element, stride, count } => {
                let count =
                    count.map_or(numbers.len() / element.number_counts().0.max(1), |count| count as usize);
                (0..count).for_each(|index| element.write(at + index * *stride as usize, numbers, bytes));
                pad_to(bytes, at + count * *stride as usize);
            }
            Self::Struct { members, size } => {
                members
                    .iter()
                    .for_each(|member| member.layout.write(at + member.offset as usize, numbers, bytes));
                pad_to(bytes, at + *size as usize);
            }
        }
    }
}
