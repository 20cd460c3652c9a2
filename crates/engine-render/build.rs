//! Two tables for image-based light, by the angle of view and the roughness: how much the GGX and sheen lobes reflect in
//! all, and which prefiltered lobe is most like the GGX one. They are worked out here, so every device has the same, and no start waits for them.

use std::{env, f32::consts::TAU, fs, io, path::Path};

use glam::{Vec2, Vec3, Vec4};
use half::f16;

/// `ALBEDO_TABLE_SIDE` in `modules/tables.wesl`.
const SIDE: u32 = 32;
const SAMPLES: u32 = 256;
/// `MIN_SHEEN_ALPHA` in `modules/brdf.wesl`.
const MIN_SHEEN_ALPHA: f32 = 0.05;

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let out = env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("cargo sets OUT_DIR"))?;
    let bytes = texels()
        .into_iter()
        .flat_map(|texel| texel.to_array())
        .flat_map(|value| f16::from_f32(value).to_le_bytes());
    fs::write(Path::new(&out).join("albedo_tables"), Vec::from_iter(bytes))
}

/// The two tables, side by side.
fn texels() -> Vec<Vec4> {
    let turns =
        (0..SAMPLES).map(|index| Vec2::from_angle(index.reverse_bits() as f32 / 2_f32.powi(32) * TAU));
    let turns: Vec<_> = turns.collect();
    let squared = |step: u32| (step as f32 / (SIDE - 1) as f32).powi(2);
    let alphas = (0..SIDE).map(|step| squared(step).max(1e-4));
    let spreads: Vec<_> = alphas.clone().map(|alpha| prefiltered_spread(alpha, &turns)).collect();
    let row = |alpha| {
        let texels = (0..SIDE).map(|step| {
            let n_dot_v = squared(step).clamp(1e-3, 0.999);
            let parts = ggx_parts(n_dot_v, alpha, &turns);
            let [base, rise] = parts.map(|part| part.fit(n_dot_v, &spreads));
            let albedos =
                Vec4::new(parts[0].albedo, parts[1].albedo, sheen_albedo(n_dot_v, alpha, &turns), 0.0);
            (albedos, Vec4::from((base, rise)))
        });
        <[Vec<_>; 2]>::from(texels.unzip()).concat()
    };
    alphas.flat_map(row).collect()
}

/// Weighted sums over a lobe's directions. Offsets from the mirror direction keep a narrow lobe precise.
#[derive(Clone, Copy, Default)]
struct Moments {
    albedo: f32,
    offset: Vec3,
    offset_squared: f32,
}

impl Moments {
    fn add(&mut self, offset: Vec3, weight: f32) {
        self.albedo += weight;
        self.offset += offset * weight;
        self.offset_squared += offset.length_squared() * weight;
    }

    fn spread(&self) -> f32 {
        self.offset_squared / self.albedo - (self.offset / self.albedo).length_squared()
    }

    /// The prefiltered lobe with the same mean and spread: how far it lies from the normal towards the mirror
    /// direction, and its roughness.
    #[expect(clippy::manual_clamp, reason = "`clamp` would keep a NaN")]
    fn fit(&self, n_dot_v: f32, spreads: &[f32]) -> Vec2 {
        let sine = (1.0 - n_dot_v * n_dot_v).sqrt();
        let mean = Vec3::new(-sine, 0.0, n_dot_v) + self.offset / self.albedo;
        let lean = -mean.x / (sine * mean.z - mean.x * (1.0 - n_dot_v));
        let above = spreads.partition_point(|&spread| spread < self.spread()).clamp(1, spreads.len() - 1);
        let between = (self.spread() - spreads[above - 1]) / (spreads[above] - spreads[above - 1]);
        // `max` turns the NaN of a part that reflects nothing into 0.
        Vec2::new(
            lean.max(0.0).min(2.0),
            ((above - 1) as f32 + between.max(0.0).min(1.0)) / (SIDE - 1) as f32,
        )
    }
}

/// Directions that a GGX surface reflects the viewer to, with the cosine of each reflection. Normals are drawn from the
/// visible ones, as spherical caps (Dupuy and Benyoub, 2023).
fn reflections(viewer: Vec3, alpha: f32, turns: &[Vec2]) -> impl Iterator<Item = (Vec3, f32)> {
    let stretch = Vec3::new(alpha, alpha, 1.0);
    let stretched = (viewer * stretch).normalize();
    let sample = move |(index, turn): (usize, &Vec2)| {
        let height = (index as f32 + 0.5) / turns.len() as f32 * (1.0 + stretched.z) - stretched.z;
        let halfway =
            (((turn * (1.0 - height * height).sqrt()).extend(height) + stretched) * stretch).normalize();
        ((-viewer).reflect(halfway), viewer.dot(halfway))
    };
    turns.iter().enumerate().map(sample).filter(|(light, _)| light.z > 0.0)
}

/// The parts of the lobe that `f0` and `f90` multiply.
fn ggx_parts(n_dot_v: f32, alpha: f32, turns: &[Vec2]) -> [Moments; 2] {
    let viewer = Vec3::new((1.0 - n_dot_v * n_dot_v).sqrt(), 0.0, n_dot_v);
    let lambda = |cos: f32| ((1.0 + alpha * alpha * (1.0 / (cos * cos) - 1.0)).sqrt() - 1.0) / 2.0;
    let (unmasked, mut parts) = (1.0 + lambda(n_dot_v), [Moments::default(); 2]);
    for (light, v_dot_h) in reflections(viewer, alpha, turns) {
        let (offset, fresnel) = (light - viewer.with_x(-viewer.x), (1.0 - v_dot_h).max(0.0).powi(5));
        let weight = unmasked / (unmasked + lambda(light.z)) / turns.len() as f32;
        parts[0].add(offset, weight * (1.0 - fresnel));
        parts[1].add(offset, weight * fresnel);
    }
    parts
}

/// The spread of the lobe in `resources/prefilter.wesl`.
fn prefiltered_spread(alpha: f32, turns: &[Vec2]) -> f32 {
    let mut cameras = Moments::default();
    reflections(Vec3::Z, alpha, turns).for_each(|(light, _)| cameras.add(light - Vec3::Z, light.z));
    cameras.spread()
}

/// The sheen lobe's directional albedo. The lobe is wide, so samples are spread evenly over the hemisphere.
fn sheen_albedo(n_dot_v: f32, alpha: f32, turns: &[Vec2]) -> f32 {
    let (viewer, exponent) =
        (Vec3::new((1.0 - n_dot_v * n_dot_v).sqrt(), 0.0, n_dot_v), 1.0 / alpha.max(MIN_SHEEN_ALPHA));
    let sample = |(index, turn): (usize, &Vec2)| {
        let n_dot_l = (index as f32 + 0.5) / turns.len() as f32;
        let halfway = ((turn * (1.0 - n_dot_l * n_dot_l).sqrt()).extend(n_dot_l) + viewer).normalize();
        let distribution = (2.0 + exponent) * (1.0 - halfway.z * halfway.z).max(0.0).powf(exponent / 2.0);
        distribution * n_dot_l / (4.0 * (n_dot_l + n_dot_v - n_dot_l * n_dot_v))
    };
    (turns.iter().enumerate().map(sample).sum::<f32>() / turns.len() as f32).min(1.0)
}
