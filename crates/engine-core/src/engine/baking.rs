//! Indirect light that is settled once, and loaded from a file.

use engine_assets::Source;
use engine_effects::{BakedLight, IndirectLight};
use engine_render::PassId;

use super::Engine;
use crate::{Error, Result};

impl Engine {
    /// Settles the scene's indirect light, with an [`IndirectLight`]'s settings, in probes that cover the whole level.
    /// It draws frames until that is done, so the scene needs a camera.
    ///
    /// ```no_run
    /// # use engine_core::{Engine, effects::IndirectLight};
    /// # async fn bake(engine: &mut Engine) -> Result<(), Box<dyn std::error::Error>> {
    /// engine.bake_light(&IndirectLight::default()).await?.save("level.light")?;
    /// # Ok(()) }
    /// ```
    pub async fn bake_light(&mut self, settings: &IndirectLight) -> Result<BakedLight> {
        let pass = self.add_built_in(settings.baking())?;
        let baked = self.settle_and_read(pass).await;
        self.renderer.passes_mut().remove(pass)?;
        baked
    }

    async fn settle_and_read(&mut self, pass: PassId<IndirectLight>) -> Result<BakedLight> {
        self.screenshot().await?;
        let state = self.renderer.passes().state(pass)?;
        state.read(self.gpu(), &self.scene).await?.ok_or(Error::NothingToBake)
    }

    /// Loads a file of baked light for the level that the scene holds. Add the result as a pass, or give it to an
    /// [`IndirectLight`] to go on from.
    pub async fn load_light(&self, source: impl Into<Source>) -> Result<BakedLight> {
        let source = source.into();
        let path = source.path().to_owned();
        let bytes = self.load_bytes(source).await?;
        BakedLight::from_bytes(&bytes, &self.scene).map_err(|problem| Error::BakedLight { path, problem })
    }
}
