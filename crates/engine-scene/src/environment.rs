use std::mem::discriminant;

use glam::{Quat, Vec3};

use crate::{
    Image, SceneError,
    error::{Result, ensure},
};

/// The light that arrives from every direction. An 8-bit image is sRGB.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum EnvironmentMap {
    /// A panorama. Its top is +Y, its middle is +X, and +Z is a quarter turn to the right of that.
    Equirectangular(Image),
    /// Six faces as seen from inside: right (+X), left, top, bottom, front (-Z) and back. These are the files
    /// usually named `posx`, `negx`, `posy`, `negy`, `posz` and `negz`.
    Cube(Box<[Image; 6]>),
}

/// Image-based lighting from far away, which can also be the scene's sky.
#[derive(Clone, Debug, PartialEq)]
pub struct Environment {
    map: EnvironmentMap,
    /// Multiplies the map's radiance.
    pub intensity: f32,
    /// The map's rotation in the world.
    pub rotation: Quat,
}

impl Environment {
    /// See [`EnvironmentMap::Equirectangular`].
    pub fn equirectangular(image: Image) -> Self {
        Self { map: EnvironmentMap::Equirectangular(image), intensity: 1.0, rotation: Quat::IDENTITY }
    }

    /// See [`EnvironmentMap::Cube`].
    pub fn cube(faces: [Image; 6]) -> Result<Self> {
        let first @ [side, _] = faces[0].size();
        for face in &faces {
            let is_alike =
                face.size() == [side; 2] && discriminant(face.texels()) == discriminant(faces[0].texels());
            ensure(is_alike, SceneError::CubeFaces { first, other: face.size() })?;
        }
        Ok(Self { map: EnvironmentMap::Cube(Box::new(faces)), intensity: 1.0, rotation: Quat::IDENTITY })
    }

    /// The environment's image or images.
    pub fn map(&self) -> &EnvironmentMap {
        &self.map
    }
}

/// What shows where nothing is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Background {
    /// The environment, or black if there is none.
    #[default]
    Sky,
    /// A colour that the exposure does not change. It is tone mapped.
    Color(Vec3),
    /// A background with an alpha of 0.
    Transparent,
}
