//! What the engine's checks are for. This goes around them, and asks wgpu for an sRGB view of a plain texture. A desktop
//! lets that pass, and a compat device in a browser does not.

use engine_core::{
    device::wgpu,
    gpu::{TextureDesc, TextureFormat},
    prelude::*,
};

fn main() -> anyhow::Result<()> {
    run(examples::config("unchecked"), async |engine| {
        let checked = TextureDesc::d2("twin", TextureFormat::Rgba8Unorm, 4, 4)
            .view_format(TextureFormat::Rgba8UnormSrgb);
        if let Err(refusal) = engine.gpu().texture(&checked) {
            println!("{refusal}");
        }
        _ = engine.gpu().device().unchecked_wgpu().device.create_texture(&wgpu::TextureDescriptor {
            label: Some("twin"),
            size: wgpu::Extent3d { width: 4, height: 4, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: TextureFormat::Rgba8Unorm,
            usage: wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[TextureFormat::Rgba8UnormSrgb],
            texture_binding_view_dimension: None,
        });
        engine.scene_mut().add(Node::camera(Camera::perspective(1.0, 0.1)))?;
        Ok(|_: &mut Engine, _: &Tick| Ok(()))
    })
}
