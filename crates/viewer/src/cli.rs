//! The command line.

use std::{num::NonZeroU32, path::PathBuf};

use clap::{Args, Parser, Subcommand, ValueEnum};
use engine_core::{
    device::{Backend, LevelRequest, Restrictions},
    prelude::*,
    render::{
        RenderPath, Smoothing,
        passes::{Channel, ToneCurve},
    },
};

/// Shows a built-in scene or a glTF file in a window. Drag to orbit, right-drag to pan, scroll to zoom.
#[derive(Parser)]
#[command(name = "viewer", version, args_conflicts_with_subcommands = true)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,
    #[command(flatten)]
    pub(crate) window: WindowArgs,
}

#[derive(Args)]
pub(crate) struct WindowArgs {
    /// Starts with time standing still
    #[arg(long)]
    pub(crate) paused: bool,
    /// The controls, which H also shows and hides
    #[arg(long, default_value = "on")]
    pub(crate) panels: Switch,
    #[command(flatten)]
    pub(crate) show: ShowArgs,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Draws one picture to a PNG or JPEG file
    Render(RenderArgs),
    /// Settles a level's indirect light, and saves it for `Engine::load_light` and --light
    Bake(BakeArgs),
    /// Shows the adapter, what was asked and granted, and the G-buffer's budget
    Info(InfoArgs),
    /// Draws test scenes at each preset, compares them with the right pictures, and reports on the device. Exits with 1
    /// if one is wrong
    Doctor(DoctorArgs),
    /// Checks WGSL or WESL files against compatibility mode, with no GPU. Exits with 0 if they are portable, 1 if
    /// one breaks a rule, and 2 if one is unreadable or invalid
    Check(CheckArgs),
    /// Times frames of a scene
    Bench(BenchArgs),
    /// Draws every glTF file under the folder given as FILE to one contact sheet, and lists warnings and failures
    Sheet(RenderArgs),
}

#[derive(Args)]
pub(crate) struct RenderArgs {
    #[command(flatten)]
    pub(crate) show: ShowArgs,
    /// Where the picture goes
    #[arg(long, value_name = "PNG|JPEG")]
    pub(crate) out: PathBuf,
}

#[derive(Args)]
pub(crate) struct BakeArgs {
    #[command(flatten)]
    pub(crate) show: ShowArgs,
    /// Where the light goes [default: the file's own name, ending in .light]
    #[arg(long, value_name = "FILE")]
    pub(crate) out: Option<PathBuf>,
    /// Between the finest probes, in metres, as far as 32,768 probes allow [default: by the scene]
    #[arg(long, value_name = "M", value_parser = finite)]
    pub(crate) spacing: Option<f32>,
}

#[derive(Args)]
pub(crate) struct InfoArgs {
    /// Prints JSON
    #[arg(long)]
    pub(crate) json: bool,
    #[command(flatten)]
    pub(crate) device: DeviceArgs,
}

#[derive(Args)]
pub(crate) struct DoctorArgs {
    /// The size at which frames are timed
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    pub(crate) size: [u32; 2],
    /// No more scenes are begun after this long
    #[arg(long, value_name = "S", default_value = "45")]
    pub(crate) seconds: u64,
    /// Saves the pictures as the right ones, for `references.rgb`
    #[arg(long, value_name = "FILE", hide = true)]
    pub(crate) save_references: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) device: DeviceArgs,
}

#[derive(Args)]
pub(crate) struct CheckArgs {
    /// The shaders
    #[arg(required = true, value_name = "FILE")]
    pub(crate) files: Vec<PathBuf>,
    /// Prints JSON
    #[arg(long, conflicts_with = "emit")]
    pub(crate) json: bool,
    /// Prints one file's variant for a level, and exits with 0 if that is legal there
    #[arg(long, value_name = "compat|core|fallback")]
    pub(crate) emit: Option<Level>,
    /// Also allows lowerings that can change the picture
    #[arg(long, requires = "emit")]
    pub(crate) approximate: bool,
}

#[derive(Args)]
pub(crate) struct BenchArgs {
    #[command(flatten)]
    pub(crate) show: ShowArgs,
    /// How many frames are timed
    #[arg(long, default_value = "300")]
    pub(crate) frames: NonZeroU32,
    /// What the camera does meanwhile, at 36 degrees a second
    #[arg(long, default_value = "still")]
    pub(crate) motion: Motion,
    /// Prints JSON
    #[arg(long)]
    pub(crate) json: bool,
    /// Also saves frame 100
    #[arg(long, value_name = "PNG|JPEG")]
    pub(crate) out: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Motion {
    /// Only what the scene makes it do
    Still,
    /// It circles its target
    Orbit,
    /// It turns on the spot
    Turn,
}

#[derive(Args, Clone, PartialEq)]
#[command(next_help_heading = "Device")]
pub(crate) struct DeviceArgs {
    /// [default: compat, or fallback where the adapter offers no more]
    #[arg(long)]
    pub(crate) level: Option<LevelName>,
    /// Grants nothing optional
    #[arg(long)]
    pub(crate) floor: bool,
    /// Tries only one graphics API
    #[arg(long)]
    backend: Option<BackendName>,
}

#[derive(Args, Clone, PartialEq)]
pub(crate) struct ShowArgs {
    /// A .gltf or .glb file, or showcase, cubemap, gbuffer, garden, courtyard, streaming, one-cube, cubes, cubes-moving, lights, shadows, many-meshes, crowd or town
    #[arg(value_name = "SCENE|FILE", default_value = "showcase")]
    pub(crate) subject: PathBuf,
    /// How many objects or lights a benchmark scene has, up to 20 times its own number
    #[arg(long, value_name = "N")]
    pub(crate) count: Option<NonZeroU32>,
    /// In pixels [default: 1280x720; for bench, 1920x1080]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub(crate) size: Option<[u32; 2]>,
    /// How opaque surfaces are lit [default: by what the passes need]
    #[arg(long)]
    pub(crate) path: Option<PathName>,
    /// Chooses the effects and the size of shadow maps
    #[arg(long, default_value = "high")]
    pub(crate) quality: QualityName,
    /// Multiplies the size at which the scene is drawn; above 1 it supersamples
    #[arg(long, value_name = "X", default_value = "1", value_parser = finite)]
    pub(crate) scale: f32,
    /// Shows a channel of the G-buffer, the shadow cascades or the light clusters
    #[arg(long, value_name = "NAME")]
    pub(crate) view: Option<ChannelName>,
    /// Where the camera is [default: where it frames the model]
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    pub(crate) eye: Option<Vec3>,
    /// What it looks at
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    pub(crate) target: Option<Vec3>,
    /// Its vertical field of view
    #[arg(long, value_name = "DEG", value_parser = finite)]
    pub(crate) fov: Option<f32>,
    /// Looks through one of the file's cameras, counted in the order of its scene
    #[arg(long, value_name = "NAME|INDEX", conflicts_with_all = ["eye", "target", "fov"])]
    pub(crate) camera: Option<String>,
    /// An equirectangular image, a KTX2 cube, or a folder of six faces
    #[arg(long, value_name = "FILE|DIR")]
    pub(crate) env: Option<PathBuf>,
    /// Indirect light from `viewer bake`. With --gi on, tracing goes on from it
    #[arg(long, value_name = "FILE")]
    pub(crate) light: Option<PathBuf>,
    /// What shows where nothing is drawn
    #[arg(long)]
    pub(crate) background: Option<BackgroundName>,
    /// The tone curve, of which a model that is all unlit gets none [default: aces]
    #[arg(long)]
    pub(crate) tonemap: Option<CurveName>,
    /// Multiplies radiance before the tone curve [default: 1, the scene's own, or what a file's lights need]
    #[arg(long, value_name = "X", value_parser = finite)]
    pub(crate) exposure: Option<f32>,
    /// One of the file's clips [default: its first, or all if each moves other things]
    #[arg(long, value_name = "NAME|INDEX|all|none")]
    pub(crate) animation: Option<String>,
    /// The moment of the clip, or of a built-in scene, to show
    #[arg(long, value_name = "S", default_value = "0", value_parser = finite, allow_hyphen_values = true)]
    pub(crate) time: f32,
    /// One of the file's material variants
    #[arg(long, value_name = "NAME")]
    pub(crate) variant: Option<String>,
    /// One of the file's scenes [default: its own choice]
    #[arg(long, value_name = "INDEX")]
    pub(crate) scene: Option<usize>,
    #[command(flatten)]
    pub(crate) effects: EffectArgs,
    #[command(flatten)]
    pub(crate) device: DeviceArgs,
}

#[derive(Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "Effects [default: by what the passes need]")]
pub(crate) struct EffectArgs {
    /// A glow around what is bright
    #[arg(long)]
    pub(crate) bloom: Option<Switch>,
    /// Ambient occlusion
    #[arg(long)]
    pub(crate) ao: Option<Switch>,
    /// Shadows
    #[arg(long)]
    pub(crate) shadows: Option<Switch>,
    /// Anti-aliasing, of edges and of highlights: on is the preset's, edge is a filter, msaa is 4x MSAA, and temporal is TAA
    #[arg(long)]
    pub(crate) aa: Option<SmoothingName>,
    /// Levels of detail: on makes them for any scene, and poses far characters less often [default: for dense scenes]
    #[arg(long)]
    pub(crate) lod: Option<Switch>,
    /// Occlusion culling [default: off]
    #[arg(long)]
    pub(crate) cull_hidden: Option<Switch>,
    /// Indirect light [default: off, but in courtyard]
    #[arg(long)]
    pub(crate) gi: Option<Switch>,
    /// Shows its finest probes as balls [default: off]
    #[arg(long)]
    pub(crate) gi_probes: Option<Switch>,
    /// Screen-space reflections [default: off, but in courtyard]
    #[arg(long)]
    pub(crate) reflections: Option<Switch>,
    /// Exposure that adapts to the picture [default: off, but in courtyard]
    #[arg(long)]
    pub(crate) auto_exposure: Option<Switch>,
}

/// Declares the names that a flag takes, and what each stands for.
macro_rules! names {
    ($($name:ident for $value:ty { $($variant:ident => $meaning:expr),+ $(,)? })*) => {$(
        #[derive(Clone, Copy, PartialEq, ValueEnum)]
        pub(crate) enum $name { $($variant),+ }

        impl From<$name> for $value {
            fn from(name: $name) -> Self {
                match name { $($name::$variant => $meaning),+ }
            }
        }
    )*};
}

names! {
    LevelName for LevelRequest {
        Compat => Self::Exactly(Level::Compat),
        Core => Self::Exactly(Level::Core),
        Auto => Self::Auto,
        Fallback => Self::Exactly(Level::Fallback),
    }
    BackendName for Backend { Vulkan => Self::Vulkan, Metal => Self::Metal, Dx12 => Self::Dx12, Gl => Self::Gl }
    PathName for RenderPath { Deferred => Self::Deferred, Forward => Self::Forward }
    QualityName for Quality { Low => Self::Low, Medium => Self::Medium, High => Self::High }
    SmoothingName for Smoothing { On => Self::Edge, Off => Self::Off, Edge => Self::Edge, Msaa => Self::Msaa, Temporal => Self::Temporal }
    Switch for bool { On => true, Off => false }
    BackgroundName for Background { Sky => Self::Sky, Transparent => Self::Transparent }
    CurveName for ToneCurve { Aces => Self::Aces, Agx => Self::Agx, Neutral => Self::Neutral, None => Self::None }
    ChannelName for Channel {
        BaseColor => Self::BaseColor,
        Normal => Self::Normal,
        Roughness => Self::Roughness,
        Metallic => Self::Metallic,
        Occlusion => Self::Occlusion,
        Emissive => Self::Emissive,
        Depth => Self::Depth,
        Cascades => Self::Cascades,
        Clusters => Self::Clusters,
    }
}

impl DeviceArgs {
    pub(crate) fn requirements(&self) -> Requirements {
        let requirements = Requirements::default().level(self.level.map(Into::into).unwrap_or_default());
        let requirements = self.backend.map(Into::into).into_iter().fold(requirements, Requirements::backend);
        if self.floor { requirements.restrict(Restrictions::default().floor()) } else { requirements }
    }
}

impl ShowArgs {
    /// Clears the flags that name parts of the subject, or suit only it.
    pub(crate) fn forget_subject_flags(&mut self) {
        (self.animation, self.camera, self.variant, self.scene) = (None, None, None, None);
        (self.eye, self.target, self.exposure, self.count, self.light) = (None, None, None, None, None);
    }

    pub(crate) fn config(&self) -> Config {
        let config = Config::default().requirements(self.device.requirements()).title(format!(
            "viewer: {}",
            self.subject.file_name().unwrap_or(self.subject.as_os_str()).display()
        ));
        self.size.into_iter().fold(config, |config, [width, height]| config.size(width, height))
    }
}

/// What is wrong with a command line, without the usage.
pub(crate) fn one_line(error: &clap::Error) -> String {
    error.to_string().lines().take_while(|line| !line.is_empty()).map(str::trim).collect::<Vec<_>>().join(" ")
}

fn finite(text: &str) -> Result<f32, &'static str> {
    text.trim().parse().ok().filter(|number: &f32| number.is_finite()).ok_or("it must be a finite number")
}

fn point(text: &str) -> Result<Vec3, &'static str> {
    let numbers: Result<Vec<_>, _> = text.split(',').map(finite).collect();
    numbers
        .ok()
        .and_then(|numbers| numbers.try_into().ok())
        .map(Vec3::from_array)
        .ok_or("it must be three finite numbers, such as 0,1.5,-2")
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let length = |text: &str| text.parse().ok().map(NonZeroU32::get);
    let lengths =
        text.split_once(['x', 'X']).and_then(|(width, height)| Some([length(width)?, length(height)?]));
    lengths.ok_or("it must be a width and a height above 0, such as 1280x720")
}
