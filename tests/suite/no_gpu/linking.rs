//! WESL's imports and conditions.

use engine_core::{
    gpu::{Profile, VariantOptions},
    prelude::*,
    wgsl::{generate, generate_unchecked},
};

use crate::support::{Result, variants};

fn shader(root: &str, modules: &[(&str, &str)]) -> Shader {
    modules.iter().fold(Shader::new("root", root), |shader, &(name, text)| {
        shader.with_module(name, Shader::new(name, text))
    })
}

/// The linked text, with no blank space.
fn linked(shader: &Shader, flags: &[&'static str]) -> Result<String> {
    let options = flags.iter().fold(VariantOptions::default(), |options, &flag| options.flag(flag, true));
    Ok(generate(shader, &Profile::floor(Level::Core), &options)?.wgsl.split_whitespace().collect())
}

fn main_with(body: &str) -> String {
    format!("@compute @workgroup_size(1) fn main() {{ var x = 0; {body} }}")
}

#[test]
fn a_condition_keeps_or_drops_each_kind_of_statement() -> Result {
    let cases = [
        ("@if(a) x = 1; @elif(b) x = 2; @else x = 3; x = 4;", ["x=1;x=4;", "x=2;x=4;", "x=3;x=4;"]),
        (
            "@if(a) if x > 0 { x = 1; } else if x < 0 { x = 2; } else { x = 3; } @else { x = 4; }",
            ["ifx>0{x=1;}elseifx<0{x=2;}else{x=3;}", "{x=4;}", "{x=4;}"],
        ),
        (
            "@if(b) for (var i = 0; i < 2; i++) { @if(a) x++; @else x--; } x = 1;",
            ["x=1;", "for(vari=0;i<2;i++){x--;}x=1;", "x=1;"],
        ),
        (
            "switch x { @if(a) case 1, 2: { x = 1; } default { } }",
            ["switchx{case1,2:{x=1;}default{}}", "switchx{default{}}", "switchx{default{}}"],
        ),
        (
            "@if(!(a || b)) x = 1; @if(!a && b || fallback) x = 2; @if(core && !!a) x = 3;",
            ["x=3;", "x=2;", "x=1;"],
        ),
        (
            "let p = &x; @if(a) (*p) = 1; @else (*p) = 2;",
            ["letp=&x;(*p)=1;", "letp=&x;(*p)=2;", "letp=&x;(*p)=2;"],
        ),
    ];
    for (body, expected) in cases {
        for (flags, expected) in [&["a"][..], &["b"], &[]].into_iter().zip(expected) {
            let expected: String = main_with(expected).split_whitespace().collect();
            assert_eq!(linked(&shader(&main_with(body), &[]), flags)?, expected, "{flags:?}");
        }
    }
    Ok(())
}

#[test]
fn a_condition_keeps_or_drops_members_parameters_and_declarations() -> Result {
    let root = "struct S { @size(16) @if(a) first: array<f32, 2>, last: f32, @if(a) more: u32 }
        @if(a) const N = 1; @else const N = 2;
        fn helper(@if(a) extra: array<u32, 2>, s: S) {}
        @compute @workgroup_size(N) fn main() { @if(a) helper(array(1, 2), S()); @else helper(S()); }";
    assert_eq!(
        linked(&shader(root, &[]), &[])?,
        "structS{last:f32,}constN=2;fnhelper(s:S){}@compute@workgroup_size(N)fnmain(){helper(S());}"
    );
    assert!(
        linked(&shader(root, &[]), &["a"])?
            .starts_with("structS{@size(16)first:array<f32,2>,last:f32,more:u32}constN=1;")
    );
    Ok(())
}

#[test]
fn every_form_of_import_finds_its_declaration_and_nothing_else_is_linked() -> Result {
    let modules = [
        ("lib/a", "import super::b::TWO; const ONE = TWO - 1; const UNUSED = 9; const_assert ONE == 1;"),
        ("lib/b", "const TWO = 2; const THREE = 3;"),
        ("front", "@publish import package::lib::b::THREE;"),
    ];
    let imports =
        "import package::{lib::{a::ONE as FIRST, b}, front::THREE}; import package::missing::unused;";
    let root = format!("{imports} {}", main_with("x = FIRST + b::TWO + THREE + package::lib::b::TWO;"));
    assert_eq!(
        linked(&shader(&root, &modules), &[])?,
        "@compute@workgroup_size(1)fnmain(){varx=0;x=ONE+TWO+THREE+TWO;}constONE=TWO-1;const_assertONE==1;constTWO=2;constTHREE=3;"
    );
    Ok(())
}

#[test]
fn names_mean_what_they_do_in_their_own_module() -> Result {
    // Each assertion fails if a name finds the other module's declaration, or a module's for WGSL's own.
    let helper = "const N = 2; fn n() -> i32 { const_assert N == 2 && max(1, 3) == 3; return N; }";
    let root = "import package::helper::n; const N = 1; fn max() {}
        @compute @workgroup_size(1) fn main() { const_assert N == 1; max(); _ = n(); { const n = 5; const_assert n == 5; } _ = n(); }";
    linked(&shader(root, &[("helper", helper)]), &[]).map(drop)
}

#[test]
fn a_mistake_is_named_at_its_place() {
    let helper = [("helper", "import engine::brdf::PI;\nconst N = 2;")];
    let cases = [
        (
            "import package::helper::M;",
            "x = M;",
            "root:1:25: module `package::helper` has no declaration `M`",
        ),
        (
            "import package::helper::PI;",
            "_ = PI;",
            "root:1:25: module `package::helper` imports `PI`, but does not publish it",
        ),
        ("import other::helper::N;", "x = N;", "root:1:23: module not found: `other::helper`"),
        ("import package::helper::N", "", "root:1:25: expected `;` after this"),
        ("import package::helper::N; const N = 1;", "", "root:1:34: `N` is declared twice"),
        ("import package::helper::N; fun f() {}", "", "root:1:28: expected a declaration"),
        ("@if(a + b) const N = 1;", "", "root:1:1: a condition has only flags"),
        (
            "@if(a) const N = 1; const M = 1; @else const N = 2;",
            "",
            "root:1:34: this `@else` follows no `@if`",
        ),
        ("", "let N = 1; x = package::helper::N;", "root:2:67: the local `N` hides this"),
    ];
    for (head, body, expected) in cases {
        let message =
            linked(&shader(&format!("{head}\n{}", main_with(body)), &helper), &[]).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{message}");
    }
}

/// A shipped site has no naga to refuse a text first.
#[test]
fn without_the_checks_no_text_panics_or_hangs() {
    let profile = Profile::floor(Level::Fallback);
    let mut random = fastrand::Rng::with_seed(25);
    let programs = [engine_shaders::DEFERRED_LIGHTING, engine_shaders::SHADOWS, engine_shaders::SNAPSHOT];
    let texts = programs
        .map(|file| variants::legal_variant(&variants::with_providers(file.into()), &[], Level::Core).wgsl);
    let marks = [
        "@if(", "@else ", "::", "import ", "(", ")", "{", "}", "<", ">", ",", ";", "[", ".", "let ", "é",
        "0", "@", "=",
    ];
    for round in 0..3000 {
        let mut text = Vec::from_iter(texts[round % 3].chars());
        for _ in 0..random.usize(1..6) {
            let start = random.usize(..text.len());
            let end = text.len().min(start + if random.u8(..20) == 0 { 100_000 } else { random.usize(..12) });
            text.splice(start..end, random.choice(marks).unwrap().chars());
        }
        _ = generate_unchecked(
            &Shader::new("broken", String::from_iter(text)),
            &profile,
            &VariantOptions::default(),
        );
    }
    let deep = [
        format!("const N = {}1{};", "(".repeat(50_000), ")".repeat(50_000)),
        format!("const N = {}1;", "- ".repeat(50_000)),
        "const N = N;".to_owned(),
        String::from_iter((0..60).map(|n| format!("const N{n} = N{} + N{0};", n + 1)))
            + "const N60 = 1; const N = N0;",
    ];
    for constants in deep {
        let shader = Shader::new("deep", constants + "@compute @workgroup_size(N) fn main() {}");
        let error = generate_unchecked(&shader, &profile, &VariantOptions::default()).unwrap_err();
        assert!(error.to_string().contains("nest too deeply"), "{error}");
    }
}
