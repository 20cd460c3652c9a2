//! The types that a buffer can hold, with WGSL's rules for their layout.

use std::{fmt, ops::Range};

use super::{Global, Program, constants::NO_OVERRIDES};
use crate::{
    Member, ScalarType, TypeLayout,
    syntax::{Kind, Problem},
};

/// A type as it is written, with aliases followed.
pub(crate) struct Named<'t> {
    pub(crate) word: &'t str,
    /// The items of its template list.
    pub(crate) arguments: Vec<Range<usize>>,
}

pub(crate) enum Type<'t> {
    Scalar(ScalarType),
    Vector {
        scalar: ScalarType,
        size: u32,
    },
    Matrix {
        scalar: ScalarType,
        columns: u32,
        rows: u32,
    },
    /// A runtime-sized array has no `count`.
    Array {
        element: Box<Self>,
        count: Option<u32>,
        stride: u32,
    },
    Struct {
        name: &'t str,
        fields: Vec<StructField<'t>>,
        size: u32,
        alignment: u32,
    },
}

pub(crate) struct StructField<'t> {
    pub(crate) name: &'t str,
    pub(crate) offset: u32,
    pub(crate) ty: Type<'t>,
}

fn rounded_up(size: u32, alignment: u32) -> u32 {
    size.checked_next_multiple_of(alignment).unwrap_or(u32::MAX)
}

impl Type<'_> {
    /// The bytes from one column of a matrix to the next, which is also a vector's alignment.
    pub(crate) fn column_stride(scalar: ScalarType, rows: u32) -> u32 {
        rows.next_power_of_two() * scalar.size()
    }

    /// The alignment that the type would have with no `@align` in it.
    pub(crate) fn natural_alignment(&self) -> u32 {
        match self {
            Self::Array { element, .. } => element.natural_alignment(),
            Self::Struct { fields, .. } => {
                fields.iter().map(|field| field.ty.natural_alignment()).max().unwrap_or(1)
            }
            _ => self.alignment(),
        }
    }

    pub(crate) fn alignment(&self) -> u32 {
        match *self {
            Self::Scalar(scalar) => scalar.size(),
            Self::Vector { scalar, size: rows } | Self::Matrix { scalar, rows, .. } => {
                Self::column_stride(scalar, rows)
            }
            Self::Array { ref element, .. } => element.alignment(),
            Self::Struct { alignment, .. } => alignment,
        }
    }

    /// A runtime-sized array counts as one element.
    pub(crate) fn size(&self) -> u32 {
        match *self {
            Self::Scalar(scalar) => scalar.size(),
            Self::Vector { scalar, size } => scalar.size() * size,
            Self::Matrix { scalar, columns, rows } => columns * Self::column_stride(scalar, rows),
            Self::Array { count, stride, .. } => stride.saturating_mul(count.unwrap_or(1)),
            Self::Struct { size, .. } => size,
        }
    }

    pub(crate) fn layout(&self) -> TypeLayout {
        let repeated =
            |element, stride, count| TypeLayout::Repeated { element: Box::new(element), stride, count };
        match *self {
            Self::Scalar(scalar) => TypeLayout::Scalar(scalar),
            Self::Vector { scalar, size } => repeated(TypeLayout::Scalar(scalar), scalar.size(), Some(size)),
            Self::Matrix { scalar, columns, rows } => repeated(
                Self::Vector { scalar, size: rows }.layout(),
                Self::column_stride(scalar, rows),
                Some(columns),
            ),
            Self::Array { ref element, count, stride } => repeated(element.layout(), stride, count),
            Self::Struct { ref fields, size, .. } => {
                let member = |field: &StructField| Member {
                    name: field.name.to_owned(),
                    offset: field.offset,
                    layout: field.ty.layout(),
                };
                TypeLayout::Struct { members: fields.iter().map(member).collect(), size }
            }
        }
    }
}

/// The type's name in WGSL.
impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Scalar(scalar) => f.write_str(scalar.name()),
            Self::Vector { scalar, size } => write!(f, "vec{size}<{}>", scalar.name()),
            Self::Matrix { scalar, columns, rows } => write!(f, "mat{columns}x{rows}<{}>", scalar.name()),
            Self::Array { element, count: Some(count), .. } => write!(f, "array<{element}, {count}>"),
            Self::Array { element, count: None, .. } => write!(f, "array<{element}>"),
            Self::Struct { name, .. } => f.write_str(name),
        }
    }
}

impl<'t> Program<'t> {
    pub(crate) fn named_type(&self, written: Range<usize>) -> Result<Named<'t>, Problem> {
        let word = self.tokens.get(written.start);
        let alias = self.named(word).filter(|&global| self[global].kind == Kind::Alias);
        match alias.and_then(|alias| self[alias].value(&self.tokens)) {
            Some(target) => self.nested(&written, || self.named_type(target)),
            None => Ok(Named {
                word,
                arguments: self.tokens.split(written.start + 2..written.end.saturating_sub(1)),
            }),
        }
    }

    /// The type of a variable, as it is written.
    pub(crate) fn named_type_of(&self, variable: Global) -> Result<Named<'t>, Problem> {
        self.named_type(self[variable].written_type(&self.tokens))
    }

    /// The type of a variable that is a buffer.
    pub(crate) fn type_of(&self, variable: Global) -> Result<Type<'t>, Problem> {
        self.buffer_type(self[variable].written_type(&self.tokens))
    }

    pub(crate) fn buffer_type(&self, written: Range<usize>) -> Result<Type<'t>, Problem> {
        self.nested(&written, || {
            let Named { word, arguments } = self.named_type(written.clone())?;
            if let Some(global) = self.named(word) {
                return self.struct_type(global);
            }
            let element = arguments.first().map(|element| self.buffer_type(element.clone())).transpose()?;
            let count =
                arguments.get(1).map(|count| self.integer(count.clone(), &NO_OVERRIDES)).transpose()?;
            let unknown = || self.tokens.problem(written.start, format!("a buffer cannot hold `{word}`"));
            built_in_type(word, element, count).ok_or_else(unknown)
        })
    }

    fn struct_type(&self, global: Global) -> Result<Type<'t>, Problem> {
        let (mut fields, mut end, mut alignment) = (Vec::new(), 0, 1);
        for field in self[global].fields(&self.tokens) {
            let ty = self.buffer_type(field.ty)?;
            let own_alignment = self.integer_attribute(field.start, "align")?.unwrap_or(ty.alignment());
            let offset = rounded_up(end, own_alignment);
            end = offset.saturating_add(self.integer_attribute(field.start, "size")?.unwrap_or(ty.size()));
            alignment = alignment.max(own_alignment);
            fields.push(StructField { name: self.tokens.get(field.name_at), offset, ty });
        }
        Ok(Type::Struct { name: self[global].name, fields, size: rounded_up(end, alignment), alignment })
    }
}

/// One of WGSL's own types, from its word and the items of its template list.
fn built_in_type<'t>(word: &str, element: Option<Type<'t>>, count: Option<u32>) -> Option<Type<'t>> {
    let length = |digit: u8| matches!(digit, b'2'..=b'4').then(|| u32::from(digit - b'0'));
    let scalar = |suffix: &[u8]| match (suffix, &element) {
        (b"", &Some(Type::Scalar(scalar))) => Some(scalar),
        (b"h", _) => Some(ScalarType::F16),
        (b"f", _) => Some(ScalarType::F32),
        (b"i", _) => Some(ScalarType::I32),
        (b"u", _) => Some(ScalarType::U32),
        _ => None,
    };
    Some(match word.as_bytes() {
        b"atomic" => element?,
        b"array" => {
            let element = Box::new(element?);
            Type::Array { stride: rounded_up(element.size(), element.alignment()), element, count }
        }
        [b'v', b'e', b'c', size, suffix @ ..] => {
            Type::Vector { scalar: scalar(suffix)?, size: length(*size)? }
        }
        [b'm', b'a', b't', columns, b'x', rows, suffix @ ..] => {
            Type::Matrix { scalar: scalar(suffix)?, columns: length(*columns)?, rows: length(*rows)? }
        }
        _ => Type::Scalar(ScalarType::ALL.into_iter().find(|scalar| scalar.name() == word)?),
    })
}
