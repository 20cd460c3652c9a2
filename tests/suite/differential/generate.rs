//! Writes a random shader from a seed.

use std::rc::Rc;

use super::{
    statements::{Context, hashed},
    types::{Kind, Type},
};

#[derive(Clone)]
pub(super) struct Variable {
    pub(super) name: String,
    pub(super) ty: Type,
    pub(super) is_mutable: bool,
    /// Its address space, if a pointer to it can be passed.
    pub(super) space: Option<&'static str>,
}

#[derive(Clone)]
pub(super) struct Parameter {
    pub(super) ty: Type,
    pub(super) pointer_space: Option<&'static str>,
}

#[derive(Clone)]
pub(super) struct Function {
    pub(super) name: String,
    pub(super) parameters: Vec<Parameter>,
    pub(super) result: Option<Type>,
}

pub(super) struct Writer {
    pub(super) random: fastrand::Rng,
    pub(super) is_fallback: bool,
    pub(super) is_compute: bool,
    /// Those in scope.
    pub(super) variables: Vec<Variable>,
    pub(super) functions: Vec<Function>,
    structs: Vec<Type>,
    declarations: String,
    names: u32,
}

pub(super) fn shader(seed: u64, is_fallback: bool) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let is_compute = !is_fallback && random.u32(..3) == 0;
    let (variables, functions, structs, declarations) = Default::default();
    Writer { random, is_fallback, is_compute, variables, functions, structs, declarations, names: 0 }.module()
}

impl Writer {
    pub(super) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    pub(super) fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    pub(super) fn any_type(&mut self) -> Type {
        match self.random.u32(..12) {
            0 => Type::Matrix { columns: self.random.usize(2..5), rows: self.random.usize(2..5) },
            1 => match self.any_type() {
                Type::Array(..) if self.is_fallback => self.any_type(),
                element => Type::Array(Rc::new(element), self.random.usize(1..3)),
            },
            2 | 3 if !self.structs.is_empty() => {
                self.structs[self.random.usize(..self.structs.len())].clone()
            }
            _ => Type::Vector(self.pick(&Kind::ALL), self.pick(&[1, 1, 2, 3, 4])),
        }
    }

    /// Declares a struct. One for a uniform keeps that space's alignments, and may still have any gaps.
    fn add_struct(&mut self, for_space: Option<&str>) -> Type {
        let (name, mut members, mut text) = (self.name("S"), Vec::new(), String::new());
        let (is_uniform, mut must_align) = (for_space == Some("uniform"), for_space == Some("uniform"));
        for index in 0..self.random.usize(1..5) {
            let ty = loop {
                match self.any_type() {
                    Type::Struct { .. } if for_space.is_some() && self.random.u32(..3) == 0 => {}
                    Type::Struct { .. } if for_space.is_some() => break self.add_struct(for_space),
                    Type::Array(_, count) if is_uniform => {
                        let element = if self.random.u32(..3) == 0 {
                            self.add_struct(for_space)
                        } else {
                            Type::Vector(Kind::F32, 3)
                        };
                        break Type::Array(Rc::new(element), count);
                    }
                    ty if for_space.is_none() || !ty.has_bool() => break ty,
                    _ => {}
                }
            };
            let is_composite = matches!(ty, Type::Struct { .. } | Type::Array(..));
            let attribute = match (&ty, self.random.u32(..8)) {
                (Type::Vector(..), 0) => format!("@size({}) ", self.pick(&[16, 20, 32, 44])),
                _ => String::new(),
            };
            let alignment = match self.random.u32(..12) {
                0 => "@align(32) ",
                choice if choice == 1 || must_align || (is_uniform && is_composite) => "@align(16) ",
                _ => "",
            };
            // Mostly it avoids an alignment that is less than the type's own.
            let is_wider = is_composite
                && !alignment.is_empty()
                && self.declarations.contains("@align(32)")
                && self.random.u32(..20) > 0;
            text +=
                &format!("{}{attribute}m{index}: {ty}, ", if is_wider { "@align(32) " } else { alignment });
            must_align = is_uniform && is_composite;
            members.push(ty);
        }
        self.declarations += &format!("struct {name} {{ {text}}}\n");
        Type::Struct { name, members: members.into() }
    }

    fn add_global(&mut self, head: &str, name: String, ty: Type, value: Option<String>) {
        let is_private = head == "var<private>";
        self.declarations += &format!(
            "{head} {name}: {ty}{};\n",
            value.map(|value| format!(" = {value}")).unwrap_or_default()
        );
        self.variables.push(Variable {
            name,
            ty,
            is_mutable: is_private,
            space: is_private.then_some("private"),
        });
    }

    fn add_function(&mut self) {
        let (name, outer, mut parameters, mut heads) =
            (self.name("f"), self.variables.len(), Vec::new(), Vec::new());
        for _ in 0..self.random.usize(..3) {
            let (name, pointer_space) = (
                self.name("p"),
                self.pick(&[None, None, None, Some("function"), Some("function"), Some("private")]),
            );
            let private = self
                .variables
                .iter()
                .rfind(|variable| variable.space == Some("private"))
                .map(|variable| variable.ty.clone());
            let ty = private.filter(|_| pointer_space == Some("private")).unwrap_or_else(|| self.any_type());
            heads.push(
                pointer_space.map_or(format!("{name}: {ty}"), |space| format!("{name}: ptr<{space}, {ty}>")),
            );
            let name = if pointer_space.is_some() { format!("(*{name})") } else { name };
            self.variables.push(Variable {
                name,
                ty: ty.clone(),
                is_mutable: pointer_space.is_some(),
                space: pointer_space,
            });
            parameters.push(Parameter { ty, pointer_space });
        }
        let result = (self.random.u32(..4) > 0).then(|| self.any_type());
        let body = self.statements(2, Context { nesting: 1, is_in_loop: false, result: Some(&result) });
        let (arrow, end) = result
            .as_ref()
            .map(|ty| (format!(" -> {ty}"), format!("return {};\n", self.expression(ty, 2))))
            .unwrap_or_default();
        self.declarations += &format!("fn {name}({}){arrow} {{\n{body}{end}}}\n", heads.join(", "));
        self.variables.truncate(outer);
        self.functions.push(Function { name, parameters, result });
    }

    fn module(mut self) -> String {
        for _ in 0..2 {
            let ty = self.add_struct(None);
            self.structs.push(ty);
        }
        let (uniform, storage) = (self.add_struct(Some("uniform")), self.add_struct(Some("storage")));
        self.add_global("@group(1) @binding(0) var<uniform>", "given".to_owned(), uniform.clone(), None);
        self.add_global(
            "@group(1) @binding(1) var<storage>",
            "stored".to_owned(),
            Type::Array(Rc::new(storage.clone()), 2),
            None,
        );
        self.structs.extend([uniform.clone(), storage.clone()]);
        for head in ["const", "var<private>", "var<private>", "override"] {
            let ty =
                if head == "override" { Type::Vector(self.pick(&Kind::ALL), 1) } else { self.any_type() };
            let (name, value) = (self.name("g"), self.construct(&ty, None));
            let value = (head != "var<private>" || self.random.bool()).then_some(value);
            self.add_global(head, name, ty, value);
        }
        for name in ["id", "seed"] {
            self.variables.push(Variable {
                name: name.to_owned(),
                ty: Type::Vector(Kind::U32, 1),
                is_mutable: false,
                space: None,
            });
        }
        (0..2).for_each(|_| self.add_function());

        let mut body = hashed("given", &uniform) + &hashed("stored[id % 2u]", &storage);
        for parameter in self.functions.clone().into_iter().flat_map(|function| function.parameters) {
            body.extend(
                (parameter.pointer_space == Some("function")).then(|| self.declare("var", parameter.ty)),
            );
        }
        body += &self.statements(6, Context { nesting: 0, is_in_loop: false, result: None });
        body.extend(
            self.variables
                .iter()
                .filter(|variable| variable.is_mutable)
                .map(|variable| hashed(&variable.name, &variable.ty)),
        );
        body += &format!(
            "let inexact = bitcast<vec3u>(vec3f({}, {}, {}));\n",
            self.inexact(),
            self.inexact(),
            self.inexact()
        );
        let entry = if self.is_compute {
            let copy = self.expression(&storage, 1);
            format!(
                "struct Results {{ texels: array<vec4u, 4>, copies: array<{storage}> }}
@group(1) @binding(2) var<storage, read_write> results: Results;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) index: u32) {{
begin(index);\n{body}results.copies[id] = {copy};\n{}results.texels[id] = vec4u(hash, inexact);\n}}",
                hashed("results.copies[id]", &storage)
            )
        } else {
            format!(
                "@vertex fn vertex(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {{
return vec4f(vec2f(vec2u(corner & 1u, corner >> 1u)) * 4.0 - 1.0, 0.5, 1.0);\n}}
@fragment fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4u {{
begin(u32(pixel.x) + 2u * u32(pixel.y));\n{body}return vec4u(hash, inexact);\n}}"
            )
        };
        [include_str!("common.wgsl"), &self.declarations, &entry].concat()
    }
}
