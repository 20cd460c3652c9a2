use anyhow::{Context, Result, ensure};
use engine_core::{Engine, effects::IndirectLight};

use crate::{
    cli::{BakeArgs, Switch},
    files::Subject,
    show::Show,
};

/// The frames that a bake draws are never looked at.
const FRAME_SIZE: [u32; 2] = [64, 36];

pub(crate) async fn bake(args: &BakeArgs) -> Result<()> {
    let mut show = args.show.clone();
    Subject::of(&show)?;
    let out = args.out.clone().unwrap_or_else(|| show.subject.with_extension("light"));
    let is_level =
        out.canonicalize().is_ok_and(|out| show.subject.canonicalize().is_ok_and(|level| level == out));
    ensure!(!is_level, "cannot write {out:?}: it is the level itself");
    (show.size, show.light, show.effects.gi) = (Some(FRAME_SIZE), None, Some(Switch::Off));
    let mut engine = Engine::new(&show.config()).await?;
    Show::load(&mut engine, &show).await?.seek(&mut engine, show.time)?;
    let mut settings = IndirectLight::default();
    // The scene gets as many more probes as it needs, and the file no more than that.
    (settings.probes, settings.spacing) = (512, args.spacing);
    let light = engine.bake_light(&settings).await?;
    light.save(&out).with_context(|| format!("cannot write {out:?}"))?;
    let kilobytes = out.metadata()?.len().div_ceil(1000);
    let (probes, spacing) = (light.probes(), light.spacing());
    Ok(super::print(format_args!(
        "{}: {probes} probes, {spacing:.2} m apart, in {kilobytes} kB",
        out.display()
    ))?)
}
