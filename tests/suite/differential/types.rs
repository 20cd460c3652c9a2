//! The types of generated shaders.

use std::{fmt, rc::Rc};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    F32,
    I32,
    U32,
    Bool,
}

impl Kind {
    pub(super) const ALL: [Self; 4] = [Self::F32, Self::I32, Self::U32, Self::Bool];

    /// The letter that stands for it in a template.
    pub(super) fn letter(self) -> char {
        ['f', 'i', 'u', 'b'][self as usize]
    }
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Type {
    /// A scalar has one component.
    Vector(Kind, usize),
    Matrix {
        columns: usize,
        rows: usize,
    },
    Array(Rc<Self>, usize),
    Struct {
        name: String,
        members: Rc<[Self]>,
    },
}

impl Type {
    /// The types of its components, columns, elements or members.
    pub(super) fn parts(&self) -> Vec<Self> {
        match self {
            Self::Vector(_, 1) => Vec::new(),
            &Self::Vector(kind, size) => vec![Self::Vector(kind, 1); size],
            &Self::Matrix { columns, rows } => vec![Self::Vector(Kind::F32, rows); columns],
            Self::Array(element, count) => vec![Self::clone(element); *count],
            Self::Struct { members, .. } => members.to_vec(),
        }
    }

    pub(super) fn contains(&self, wanted: &Self) -> bool {
        self == wanted || self.parts().iter().any(|part| part.contains(wanted))
    }

    pub(super) fn has_bool(&self) -> bool {
        self.contains(&Self::Vector(Kind::Bool, 1))
    }

    /// What follows a value to give one of its parts.
    pub(super) fn accessor(&self, index: usize) -> String {
        if matches!(self, Self::Struct { .. }) { format!(".m{index}") } else { format!("[{index}]") }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            &Self::Vector(kind, 1) => f.write_str(["f32", "i32", "u32", "bool"][kind as usize]),
            &Self::Vector(kind, size) => write!(f, "vec{size}<{}>", Self::Vector(kind, 1)),
            Self::Matrix { columns, rows } => write!(f, "mat{columns}x{rows}f"),
            Self::Array(element, count) => write!(f, "array<{element}, {count}>"),
            Self::Struct { name, .. } => f.write_str(name),
        }
    }
}
