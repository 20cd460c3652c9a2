use engine_core::{
    gpu::{AttachmentCost, Profile, Rule, TextureFormat::*},
    prelude::*,
    render::{GBufferChannel, GBufferLayout},
};

#[test]
fn each_format_costs_what_the_specification_says() {
    let table = [
        (1, &[R8Unorm, R8Uint][..]),
        (2, &[Rg8Unorm, R16Float, R16Uint]),
        (4, &[Rgba8Uint, Rgba8Sint, Rg16Float, R32Float, R32Uint]),
        (8, &[Rgba8Unorm, Rgba8UnormSrgb, Bgra8Unorm, Rgba16Float, Rg32Uint, Rgb10a2Unorm, Rg11b10Ufloat]),
        (16, &[Rgba32Float, Rgba32Uint]),
    ];
    for (cost, formats) in table {
        formats.iter().for_each(|&format| assert_eq!(AttachmentCost(&[format]).total(), cost, "{format:?}"));
    }
}

#[test]
fn the_total_is_rounded_up_to_each_alignment() {
    assert_eq!(AttachmentCost(&[R8Unorm, R32Float]).to_string(), "r8unorm 1 + padding 3 + r32float 4 = 8");
    assert_eq!(AttachmentCost(&[R32Float, R8Unorm]).total(), 5);
    assert_eq!(AttachmentCost(&[R8Unorm, Rgba16Float, Rgb10a2Unorm]).total(), 1 + 1 + 8 + 2 + 8);
    assert_eq!(AttachmentCost(&[R8Unorm, Rgba8Unorm]).total(), 9);
}

#[test]
fn the_gbuffer_leaves_a_game_one_rgba8unorm() {
    let channel = |format| GBufferChannel::new("extra", format);
    for level in Level::ALL {
        let plan = |extra: &[GBufferChannel]| GBufferLayout::plan(&Profile::floor(level), extra);
        assert_eq!(plan(&[]).unwrap().to_string(), "rgba8unorm-srgb 8 + rgba32uint 16 = 24");
        assert_eq!(plan(&[channel(Rgba8Unorm)]).unwrap().bytes_per_sample(), 32);
        // In the order given, these would need 3 bytes of padding.
        assert_eq!(plan(&[channel(R8Unorm), channel(R32Float)]).unwrap().bytes_per_sample(), 29);

        let refused = plan(&[channel(Rgba8Unorm), channel(R8Unorm)]).unwrap_err();
        assert_eq!(refused.rule(), Rule::AttachmentBytes);
        let sum = "rgba8unorm-srgb 8 + rgba32uint 16 + rgba8unorm 8 + r8unorm 1 = 33";
        assert_eq!(
            refused.message(),
            format!("the G-buffer needs 33 bytes per sample; this device allows 32: {sum}")
        );
        assert_eq!(plan(&[channel(R8Unorm); 3]).is_ok(), level == Level::Core);
    }
}
