use std::f32::consts::PI;

use glam::{Mat4, Vec4, camera::rh::proj::directx};

use crate::{
    Layers, SceneError,
    error::{Result, ensure},
};

/// How a camera maps the world to its picture.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// A perspective projection, with no far plane.
    Perspective {
        /// The vertical field of view, in radians.
        fov_y: f32,
        /// The distance to the near plane.
        near: f32,
    },
    /// An orthographic projection, whose rays are parallel.
    Orthographic {
        /// The height of the picture, in metres.
        height: f32,
        /// The distance to the near plane.
        near: f32,
        /// The distance to the far plane.
        far: f32,
    },
    /// A matrix from view space to clip space, with reversed depth. It is used whatever the picture's aspect ratio.
    Custom(Mat4),
}

impl Projection {
    /// The matrix from view space to clip space. Depth is reversed: 1 is near and 0 is far.
    pub fn matrix(&self, aspect: f32) -> Mat4 {
        match *self {
            Self::Perspective { fov_y, near } => directx::perspective_infinite_reverse(fov_y, aspect, near),
            Self::Orthographic { height, near, far } => {
                let (x, y) = (height * aspect / 2.0, height / 2.0);
                directx::orthographic(-x, x, -y, y, far, near)
            }
            Self::Custom(matrix) => matrix,
        }
    }

    /// The distance to the near plane or, if that is oblique, to its nearest point in the picture.
    pub fn near(&self) -> f32 {
        self.near_distances().into_iter().fold(f32::INFINITY, f32::min)
    }

    /// How far ahead the near plane is, in each corner of the picture. It is infinitely far where a ray never meets it.
    pub fn near_distances(&self) -> [f32; 4] {
        match *self {
            Self::Perspective { near, .. } | Self::Orthographic { near, .. } => [near; 4],
            Self::Custom(matrix) => {
                let clip_to_view = matrix.inverse();
                [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]].map(|[x, y]| {
                    let corner = clip_to_view * Vec4::new(x, y, 1.0, 1.0);
                    if corner.w > 0.0 { -corner.z / corner.w } else { f32::INFINITY }
                })
            }
        }
    }
}

/// A camera, which looks along its node's -Z.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// How the camera maps the world to its picture.
    pub projection: Projection,
    /// Multiplies radiance before tone mapping. Until a game sets it, a camera in a scene has the scene's
    /// [default](crate::Scene::choose_default_exposure), which is 1 unless a model's lights need less.
    pub exposure: f32,
    /// The layers that the camera sees.
    pub layers: Layers,
    /// The default that `exposure` was last given, or `None` once the game has set an exposure.
    default_exposure: Option<f32>,
}

impl Camera {
    /// A camera with no exposure of its own.
    pub fn new(projection: Projection) -> Self {
        Self { projection, exposure: 1.0, layers: Layers::ALL, default_exposure: Some(1.0) }
    }

    /// A camera with a vertical field of view in radians.
    pub fn perspective(fov_y: f32, near: f32) -> Self {
        Self::new(Projection::Perspective { fov_y, near })
    }

    /// Sets the layers that the camera sees.
    pub fn layers(self, layers: Layers) -> Self {
        Self { layers, ..self }
    }

    /// Sets the exposure as a factor. Any value, even 1, replaces the scene's default.
    pub fn exposure(self, exposure: f32) -> Self {
        Self { exposure, default_exposure: None, ..self }
    }

    /// Sets the exposure as a photographer's EV at ISO 100, for lights in real units.
    pub fn ev100(self, ev100: f32) -> Self {
        self.exposure((-ev100).exp2() / 1.2)
    }

    /// Gives the camera a scene's default exposure, unless the game has set one, by a method or by assigning to the field.
    pub(crate) fn with_default_exposure(self, exposure: f32) -> Self {
        if self.default_exposure == Some(self.exposure) {
            Self { exposure, default_exposure: Some(exposure), ..self }
        } else {
            self.exposure(self.exposure)
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let problem = SceneError::OutOfRange;
        ensure(
            self.exposure.is_finite() && self.exposure > 0.0,
            problem("a camera's exposure must be finite and above 0"),
        )?;
        match self.projection {
            Projection::Custom(matrix) => ensure(
                matrix.is_finite() && matrix.determinant().is_normal(),
                problem("a camera's matrix must have an inverse"),
            ),
            Projection::Perspective { fov_y, near } => {
                ensure(
                    fov_y > 0.0 && fov_y < PI,
                    problem("a camera's field of view must be between 0 and 180 degrees"),
                )?;
                ensure(
                    near > 0.0 && near.is_finite(),
                    problem("a perspective camera's near distance must be above 0"),
                )
            }
            Projection::Orthographic { height, near, far } => {
                ensure(
                    height > 0.0 && height.is_finite(),
                    problem("an orthographic camera's height must be above 0"),
                )?;
                ensure(
                    near < far && (far - near).is_finite(),
                    problem("a camera's far distance must be beyond its near one"),
                )
            }
        }
    }
}
