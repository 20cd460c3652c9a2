//! Writes random expressions.
//!
//! Every float is a multiple of 1/8 of at most 64, so that sums and products are exact on any device. Functions that
//! round otherwise are only called last, in [`Writer::inexact`].

use super::{
    generate::Writer,
    types::{Kind, Type},
};

/// In a template `{T}` is an expression of the result's type, and `@` is that type. `{F}`, `{I}`, `{U}` and `{B}` have the
/// result's shape and another kind; `{f3}` has a kind and a size; `{fn}` has a size that is the same throughout, and `{tn}` the
/// result's kind too. `~(…)` makes a float a small multiple of 1/8 again. A leading `!` marks what the fallback level lacks.
///
/// Each list has the kinds and the sizes of its results. Mesa 22 folds a negative constant's snorm packing wrongly, and
/// a constant's upper half float, so those operands vary.
const TEMPLATES: &[(&str, &str, &[&str])] = &[
    ("fiub", "1234", &["select({T}, {T}, {B})", "select({T}, {T}, {b1})", "@({T})", "@({B})", "@({t1})"]),
    ("fiu", "1234", &["min({T}, {T})", "max({T}, {T})", "abs({T})"]),
    ("fiu", "1", &["{tn}.x", "{t4}[{u1} % 4u]"]),
    ("fiub", "2", &["{t4}.wy", "{t2}.yy"]),
    ("fiub", "3", &["{t4}.bgr", "@({t2}, {t1})"]),
    ("fiub", "4", &["{t2}.xyyx", "@({t1}, {t3})", "@({t2}, {t2})"]),
    (
        "iu",
        "1234",
        &[
            "({T} + {T})",
            "({T} - {T})",
            "({T} * {T})",
            "({T} / {T})",
            "({T} % {T})",
            "({T} * {t1})",
            "({t1} / {T})",
            "({T} % {t1})",
            "({T} & {T})",
            "({T} | {T})",
            "({T} ^ {T})",
            "(~{T})",
            "({T} << {U})",
            "({T} >> {U})",
            "clamp({T}, {T}, {T})",
            "@({F})",
            "@({F} * 1e9)",
            "@({I})",
            "@({U})",
            "bitcast<@>({I})",
            "bitcast<@>({U})",
            "countOneBits({T})",
            "reverseBits({T})",
            "countLeadingZeros({T})",
            "countTrailingZeros({T})",
            "firstLeadingBit({T})",
            "firstTrailingBit({T})",
            "extractBits({T}, {u1}, {u1})",
            "insertBits({T}, {T}, {u1} % 16u, {u1})",
        ],
    ),
    ("i", "1234", &["(-({T}))", "sign({T})", "frexp({F} + 65.0).exp"]),
    ("iu", "1", &["dot({tn}, {tn})"]),
    (
        "u",
        "1",
        &[
            "pack4x8unorm({f4} / 16.0 + 0.001)",
            "pack4x8snorm(({f4} + f32(id)) / 16.0 + 0.001)",
            "pack2x16unorm({f2} / 16.0 + 0.000003)",
            "pack2x16snorm(({f2} + f32(id)) / 16.0 + 0.000003)",
            "pack2x16float({f2} + 65.0)",
            "pack4xU8({u4})",
            "pack4xI8({i4})",
            "pack4xU8Clamp({u4})",
            "pack4xI8Clamp({i4})",
            "dot4U8Packed({u1}, {u1})",
            "textureNumLayers(layers)",
            "textureDimensions(line)",
        ],
    ),
    ("i", "1", &["dot4I8Packed({u1}, {u1})"]),
    (
        "u",
        "2",
        &[
            "textureDimensions(flat)",
            "textureDimensions(layers, 0)",
            "textureDimensions(cube, 0u)",
            "textureDimensions(depths)",
        ],
    ),
    ("u", "3", &["textureDimensions(volume)"]),
    ("u", "4", &["unpack4xU8({u1})", "textureLoad(words, {u2} % 4u, 0u)"]),
    ("i", "4", &["unpack4xI8({u1})"]),
    (
        "f",
        "1234",
        &[
            "~({T} + {T})",
            "~({T} - {T})",
            "~({T} * {T})",
            "~({T} * {f1})",
            "~({f1} - {T})",
            "~({T} / 4.0)",
            "({T} % 2.0)",
            "(-({T}))",
            "floor({T})",
            "ceil({T})",
            "round({T})",
            "trunc({T})",
            "fract({T})",
            "sign({T})",
            "saturate({T})",
            "step({T}, {T})",
            "clamp({T}, @(-2.0), @(3.5))",
            "~(fma({T}, {T}, {T}))",
            "~(mix({T}, {T}, {T}))",
            "modf({T}).whole",
            "modf({T}).fract",
            "~(smoothstep(@(0.0), @(2.0), {T}))",
            "~(smoothstep(@(2.0), @(0.0), {T}))",
            "@({I} % 64)",
            "@({U} % 64u)",
            "quantizeToF16({T})",
            "~(ldexp({T}, {I} % 3))",
            "~(frexp({T} + 65.0).fract)",
        ],
    ),
    (
        "f",
        "234",
        &[
            "~(mix({T}, {T}, {f1}))",
            "~({M} * {fn})",
            "~({fn} * transpose({M}))",
            "faceForward({T}, {T}, {T})",
            "~(reflect({T}, sign({T})))",
        ],
    ),
    (
        "f",
        "1",
        &[
            "~(dot({fn}, {fn}))",
            "~(determinant(mat2x2f({f2}, {f2})))",
            "textureSampleCompareLevel(depths, comparison, vec2f(0.5), {u1} % 2u, {f1} / 8.0 + 0.01)",
            "textureSampleCompare(depths, comparison, vec2f(0.5), 1, {f1} / 8.0 + 0.01)",
            "textureLoad(depths, {u2} % 4u, {u1} % 2u, 0)",
            "textureSampleCompareLevel(depths, comparison, vec2f(0.5), 0, 0.3, vec2(1))",
        ],
    ),
    (
        "f",
        "2",
        &[
            "~(unpack2x16snorm({u1}) + 0.01)",
            "~(unpack2x16unorm({u1}) + 0.01)",
            "~(unpack2x16float(({u1} ^ seed) & 0x4f804f80u))",
        ],
    ),
    ("f", "3", &["~(cross({T}, {T}))"]),
    (
        "f",
        "4",
        &[
            "~(unpack4x8snorm({u1}) + 0.001)",
            "~(unpack4x8unorm({u1}) + 0.001)",
            "shade(textureLoad(flat, {u2} % 4u, 0))",
            "shade(textureLoad(layers, vec2i({u2} % 4u), {u1} % 2u, 0u))",
            "shade(textureLoad(volume, {u3} % 2u, 0))",
            "shade(textureLoad(line, {u1} % 4u, 0))",
            "shade(textureSample(flat, nearest, center({u2})))",
            "shade(textureSampleBias(flat, nearest, center({u2}), 0.5, vec2i(1, -1)))",
            "shade(textureSampleLevel(flat, nearest, center({u2}), 0.0, vec2(-2)))",
            "shade(textureSampleLevel(layers, nearest, center({u2}), {u1} % 2u, 0.0))",
            "shade(textureSampleGrad(layers, nearest, center({u2}), 1, {f2}, {f2}, vec2i()))",
            "shade(textureSampleLevel(cube, nearest, vec3f(center({u2}) - 0.5, 0.5), 0.0))",
            "shade(textureSampleLevel(volume, nearest, center({u2}).xyx, 0.0, vec3(vec2(1), 0)))",
            "shade(textureSampleBaseClampToEdge(flat, nearest, center({u2}) + floor({f2})))",
            "shade(tap(flat, nearest, center({u2})))",
            "!shade(textureGather(1, flat, nearest, center({u2}) + 0.1))",
            "!shade(textureGather(2u, layers, nearest, center({u2}) + 0.1, 1, vec2(1)))",
        ],
    ),
    (
        "b",
        "1234",
        &[
            "({F} < {F})",
            "({F} >= {F})",
            "({I} > {I})",
            "({U} <= {U})",
            "({I} == {I})",
            "({T} != {T})",
            "({T} & {T})",
            "({T} | {T})",
            "(!{T})",
            "@({I})",
            "@({F})",
        ],
    ),
    ("b", "1", &["({T} && {T})", "({T} || {T})", "any({bn})", "all({bn})"]),
];

/// What WGSL may refuse, depending on the operands, and naga may take. They are chosen seldom.
const RISKY: &[(&str, &str, &[&str])] = &[
    (
        "iu",
        "1234",
        &[
            "({T} & {T} | {T})",
            "({T} ^ {T} * {T})",
            "({T} + {T} << {U})",
            "({T} >> {U} >> {U})",
            "({T} / @())",
            "({T} * {T} + {T} % {T})",
        ],
    ),
    (
        "b",
        "1",
        &[
            "({T} && {T} || {T})",
            "({i1} == {i1} == {T})",
            "({T} & {T} && {T})",
            "({u1} + {u1} > {u1} && {T} && {T})",
        ],
    ),
    (
        "f",
        "1",
        &[
            "min({T}, 3.4028235e38)",
            "min({T}, bitcast<f32>(0x7f800000u))",
            "clamp({T}, 1.0, 0.0)",
            "smoothstep(1.0, 1.0, {T})",
        ],
    ),
    (
        "f",
        "4",
        &[
            "shade(textureSampleLevel(flat, nearest, center({u2}), 0.0, vec2(8, 0)))",
            "shade(textureSampleLevel(cube, nearest, vec3f(0.5, 0.1, 0.1), 0.0, vec3(1)))",
        ],
    ),
];

/// Each is well-conditioned for any operands.
const INEXACT: &[&str] = &[
    "sin({f1} / 32.0)",
    "cos({f1} / 32.0)",
    "tan({f1} / 64.0)",
    "asin({f1} / 128.0)",
    "acos({f1} / 128.0)",
    "atan({f1})",
    "atan2({f1} + 0.01, {f1} + 0.01)",
    "sinh({f1} / 32.0)",
    "cosh({f1} / 32.0)",
    "tanh({f1} / 16.0)",
    "asinh({f1} / 8.0)",
    "acosh(abs({f1}) + 2.0)",
    "atanh({f1} / 128.0)",
    "exp({f1} / 16.0)",
    "exp2({f1} / 16.0)",
    "log(abs({f1}) + 0.5)",
    "log2(abs({f1}) + 0.5)",
    "pow(abs({f1}) + 0.5, {f1} / 32.0)",
    "sqrt(abs({f1}))",
    "inverseSqrt(abs({f1}) + 0.5)",
    "length({f3})",
    "length({f1})",
    "distance({f2}, {f2})",
    "normalize({f4} + 0.01).y",
    "degrees({f1})",
    "radians({f1})",
    "{f1} / (abs({f1}) + 0.5)",
    "refract(vec2f(0.6, -0.8), vec2f(0.0, 1.0), abs({f1}) / 64.0).y",
    "determinant(mat3x3f({f3}, {f3}, sign({f3})))",
    "smoothstep(65.0, {f1}, {f1})",
];

impl Writer {
    pub(super) fn expression(&mut self, ty: &Type, depth: u32) -> String {
        let choice = self.random.u32(..10);
        let chosen = match ty {
            _ if depth == 0 || choice < 2 => self.place(ty, false).filter(|_| choice < 8),
            _ if choice == 2 => self.call(Some(ty), depth - 1),
            &Type::Vector(kind, size) if choice < 9 => {
                let template = self.template(kind, size);
                Some(self.fill(template, kind, size, depth - 1))
            }
            Type::Matrix { columns, rows } if choice < 6 => {
                let transposed = self.expression(&Type::Matrix { columns: *rows, rows: *columns }, depth - 1);
                Some(format!("transpose({transposed})"))
            }
            _ => self.place(ty, false).filter(|_| choice < 8),
        };
        chosen.unwrap_or_else(|| self.construct(ty, Some(depth.saturating_sub(1))))
    }

    /// A constructor or a literal. With no depth it is a constant.
    pub(super) fn construct(&mut self, ty: &Type, depth: Option<u32>) -> String {
        let &Type::Vector(kind, 1) = ty else {
            let parts = if self.random.u32(..8) == 0 { Vec::new() } else { ty.parts() };
            let part = |part| match depth {
                Some(depth) => self.expression(part, depth),
                None => self.construct(part, None),
            };
            return format!("{ty}({})", parts.iter().map(part).collect::<Vec<_>>().join(", "));
        };
        let is_extreme = self.random.u32(..12) == 0;
        match kind {
            Kind::F32 => format!("f32({:?})", f64::from(self.random.i32(-40..40)) / 8.0),
            Kind::I32 if is_extreme => format!("i32({})", self.pick(&[i32::MIN, i32::MAX, -1, 0])),
            Kind::I32 => format!("i32({})", self.pick(&[-7, -2, 1, 2, 3, 9])),
            Kind::U32 if is_extreme => format!("{}u", self.pick(&[u32::MAX, 1 << 31, 0x8080_8000, 32, 0])),
            Kind::U32 => format!("{}u", self.random.u32(1..12)),
            Kind::Bool => self.random.bool().to_string(),
        }
    }

    fn template(&mut self, kind: Kind, size: usize) -> &'static str {
        let fits = |(kinds, sizes, _): &&(&str, &str, &[&str])| {
            kinds.contains(kind.letter()) && sizes.contains(&size.to_string())
        };
        let of = |table: &'static [(&str, &str, &[&'static str])]| {
            Vec::from_iter(table.iter().filter(fits).flat_map(|list| list.2).copied())
        };
        let mut templates = if self.random.u32(..250) == 0 { of(RISKY) } else { Vec::new() };
        if templates.is_empty() {
            templates = of(TEMPLATES);
        }
        loop {
            let template = self.pick(&templates);
            let is_refused = (template.starts_with('!') && self.is_fallback)
                || (self.is_compute
                    && ["textureSample(", "Bias(", "Compare("].iter().any(|name| template.contains(name)))
                || template.contains("(line");
            if !is_refused || self.random.u32(..40) == 0 {
                return template.trim_start_matches('!');
            }
        }
    }

    fn fill(&mut self, template: &str, kind: Kind, size: usize, depth: u32) -> String {
        let shared = self.random.usize(2..5);
        let template = template
            .replace("~(", &format!("exact{size}("))
            .replace('@', &Type::Vector(kind, size).to_string());
        let mut pieces = template.split(['{', '}']);
        let mut text = pieces.next().unwrap().to_owned();
        while let Some((hole, after)) = pieces.next().zip(pieces.next()) {
            let letter = hole.chars().next().unwrap().to_ascii_lowercase();
            let kind = Kind::ALL.into_iter().find(|kind| kind.letter() == letter).unwrap_or(kind);
            let ty = match &hole[1..] {
                _ if hole == "M" => Type::Matrix { columns: shared, rows: size },
                "" => Type::Vector(kind, size),
                "n" => Type::Vector(kind, shared),
                digit => Type::Vector(kind, digit.parse().unwrap()),
            };
            text += &(self.expression(&ty, depth) + after);
        }
        text
    }

    /// A float that may differ by the accuracy that WGSL allows.
    pub(super) fn inexact(&mut self) -> String {
        let template = self.pick(INEXACT);
        self.fill(template, Kind::F32, 1, 1)
    }

    /// A variable of a type, or a part of one.
    pub(super) fn place(&mut self, wanted: &Type, is_written: bool) -> Option<String> {
        let fitting = self
            .variables
            .iter()
            .filter(|variable| variable.ty.contains(wanted) && (variable.is_mutable || !is_written));
        let variable = self.random.choice(Vec::from_iter(fitting.cloned()))?;
        let (mut text, mut ty) = (variable.name, variable.ty);
        while ty != *wanted {
            let parts = ty.parts();
            let index = self
                .random
                .choice(Vec::from_iter((0..parts.len()).filter(|&index| parts[index].contains(wanted))))?;
            text += &if matches!(ty, Type::Struct { .. }) || self.random.u32(..4) > 0 {
                ty.accessor(index)
            } else {
                format!("[{} % {}u]", self.pick(&["id", "seed", "(seed >> id)"]), parts.len())
            };
            ty = parts[index].clone();
        }
        Some(text)
    }

    /// A call of a function with a result type.
    pub(super) fn call(&mut self, result: Option<&Type>, depth: u32) -> Option<String> {
        let fitting =
            self.functions.iter().filter(|function| result.is_none() || function.result.as_ref() == result);
        let function = self.random.choice(Vec::from_iter(fitting.cloned()))?;
        let mut arguments = Vec::new();
        for parameter in &function.parameters {
            arguments.push(match parameter.pointer_space {
                None => self.expression(&parameter.ty, depth),
                space => {
                    let fitting = self
                        .variables
                        .iter()
                        .filter(|variable| variable.ty == parameter.ty && variable.space == space);
                    format!("&{}", self.random.choice(Vec::from_iter(fitting))?.name)
                }
            });
        }
        Some(format!("{}({})", function.name, arguments.join(", ")))
    }
}
