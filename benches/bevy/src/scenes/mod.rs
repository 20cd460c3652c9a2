//! What the scenes share: the camera, the floor, the sun and the materials.

mod crowd;
mod instanced;
mod rocks;
mod sheets;
mod texture;
mod town;

use std::f32::consts::TAU;

use bevy::{
    camera::{Hdr, RenderTarget, ShadowLodOrigin, visibility::NoCpuCulling},
    core_pipeline::{
        prepass::{DeferredPrepass, DepthPrepass},
        tonemapping::{DebandDither, Tonemapping},
    },
    ecs::system::SystemParam,
    light::{
        CascadeShadowConfig, DirectionalLightShadowMap, NotShadowCaster,
        cluster::{ClusterConfig, ClusterZConfig, GlobalClusterSettings},
    },
    pbr::DefaultOpaqueRendererMethod,
    prelude::*,
    render::occlusion_culling::OcclusionCulling,
};

use crate::{
    args::{Args, Benchmark},
    probe::{Target, Tick},
};

pub fn plugin(app: &mut App) {
    let args = app.world().resource::<Args>().clone();
    if args.deferred {
        app.insert_resource(DefaultOpaqueRendererMethod::deferred());
    }
    app.insert_resource(ClearColor(Color::linear_rgb(0.02, 0.03, 0.05)))
        .insert_resource(DirectionalLightShadowMap { size: 2048 })
        .add_systems(Startup, spawn_camera)
        .add_systems(Update, move_camera);
    match args.scene {
        Benchmark::OneCube => app.add_systems(Startup, instanced::one_cube),
        Benchmark::Cubes => app.add_systems(Startup, instanced::cubes),
        Benchmark::CubesMoving => {
            app.add_systems(Startup, instanced::cubes).add_systems(Update, instanced::move_cubes)
        }
        Benchmark::Lights => {
            app.add_systems(Startup, instanced::lights).add_systems(Update, instanced::move_lights)
        }
        Benchmark::Shadows => app.add_systems(Startup, instanced::shadows),
        Benchmark::ManyMeshes => app.add_systems(Startup, rocks::spawn),
        Benchmark::Crowd => app.add_systems(Startup, crowd::spawn).add_systems(Update, crowd::bend),
        Benchmark::Town => app.add_plugins(town::plugin),
    };
}

/// The coordinate of cell `k` of `n`, which are `step` apart and centred on zero.
fn cell(k: u32, n: u32, step: f32) -> f32 {
    (k as f32 - (n - 1) as f32 / 2.0) * step
}

fn roughness(m: u32) -> f32 {
    0.3 + 0.1 * (m % 7) as f32
}

#[derive(SystemParam)]
struct Builder<'w, 's> {
    commands: Commands<'w, 's>,
    args: Res<'w, Args>,
    meshes: ResMut<'w, Assets<Mesh>>,
    materials: ResMut<'w, Assets<StandardMaterial>>,
}

impl Builder<'_, '_> {
    /// Each object's material in turn.
    fn palette(&mut self) -> impl Iterator<Item = Handle<StandardMaterial>> + use<> {
        let material = |m: u32| {
            let channel = |shift: u32| 0.1 + 0.25 * (m >> shift & 3) as f32;
            let base_color = Color::linear_rgb(channel(0), channel(2), channel(4));
            self.materials.add(StandardMaterial {
                base_color,
                perceptual_roughness: roughness(m),
                ..default()
            })
        };
        (0..64).map(material).collect::<Vec<_>>().into_iter().cycle()
    }

    fn object(
        &mut self,
        mesh: Handle<Mesh>,
        material: Handle<StandardMaterial>,
        more: impl Bundle,
    ) -> Entity {
        let object = (Mesh3d(mesh), MeshMaterial3d(material), more);
        match self.args.gpu_cull {
            true => self.commands.spawn((object, NoCpuCulling)).id(),
            false => self.commands.spawn(object).id(),
        }
    }

    fn floor(&mut self, side: f32) {
        let base_color = Color::linear_rgb(0.5, 0.5, 0.5);
        self.commands.spawn((
            Mesh3d(self.meshes.add(Plane3d::new(Vec3::Y, Vec2::splat(side / 2.0)))),
            MeshMaterial3d(self.materials.add(StandardMaterial {
                base_color,
                perceptual_roughness: 0.8,
                ..default()
            })),
            NotShadowCaster,
        ));
    }

    fn sun(&mut self) {
        let shadow_maps_enabled = matches!(self.args.scene, Benchmark::Shadows | Benchmark::Town);
        let mut sun = self.commands.spawn((
            DirectionalLight { illuminance: 4_000.0, shadow_maps_enabled, ..default() },
            CascadeShadowConfig {
                bounds: vec![40.0, 80.0, 160.0, 320.0],
                overlap_proportion: 0.2,
                minimum_distance: 0.1,
            },
            Transform::default().looking_to(Vec3::new(-1.0, -2.0, -1.5), Vec3::Y),
        ));
        if self.args.occlusion {
            sun.insert(OcclusionCulling);
        }
    }
}

fn spawn_camera(
    mut commands: Commands,
    args: Res<Args>,
    target: Res<Target>,
    mut clusters: ResMut<GlobalClusterSettings>,
) {
    let far = if args.scene == Benchmark::Town { town::FAR } else { 1000.0 };
    let mut camera = commands.spawn((
        Camera3d::default(),
        RenderTarget::Image(target.0.clone().into()),
        Projection::Perspective(PerspectiveProjection { fov: TAU / 6.0, far, ..default() }),
        Hdr,
        ShadowLodOrigin,
        Msaa::Off,
        Tonemapping::AcesFitted,
        DebandDither::Disabled,
    ));
    if args.deferred {
        camera.insert((DepthPrepass, DeferredPrepass));
    } else if args.prepass || args.occlusion {
        camera.insert(DepthPrepass);
    }
    if args.occlusion {
        camera.insert(OcclusionCulling);
    }
    if let Some(dimensions) = args.clusters {
        // Nothing in `lights` is nearer than about 25, so no slices are spent there.
        let z_config = ClusterZConfig { first_slice_depth: 25.0, ..default() };
        camera.insert(ClusterConfig::XYZ {
            dimensions: dimensions.into(),
            z_config,
            dynamic_resizing: false,
        });
    }
    if args.cpu_cluster {
        clusters.gpu_clustering = None;
    }
    // Bevy's default lists overflow on `lights`, which spoils the first frames until they grow.
    if let (Benchmark::Lights, Some(gpu)) = (args.scene, &mut clusters.gpu_clustering) {
        gpu.initial_z_slice_list_capacity = 8192;
        gpu.initial_index_list_capacity = 131_072;
    }
}

fn move_camera(tick: Res<Tick>, args: Res<Args>, mut camera: Single<&mut Transform, With<Camera>>) {
    let (sin, cos) = (TAU * tick.seconds() / 10.0).sin_cos();
    let orbit = |radius: f32, height: f32| {
        Transform::from_xyz(radius * cos, height, radius * sin).looking_at(Vec3::ZERO, Vec3::Y)
    };
    **camera = match args.scene {
        Benchmark::OneCube => orbit(3.0, 2.0),
        Benchmark::Cubes | Benchmark::CubesMoving => orbit(75.0, 40.0),
        Benchmark::Lights => orbit(45.0, 25.0),
        Benchmark::Shadows => orbit(75.0, 25.0),
        Benchmark::ManyMeshes => orbit(100.0, 60.0),
        Benchmark::Crowd => orbit(30.0, 15.0),
        Benchmark::Town => town::viewpoint(tick.seconds()),
    };
}
