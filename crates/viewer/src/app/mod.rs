//! The viewer's window. The panels edit the same flags that the command line sets.

mod chooser;
mod controls;
mod device_panel;
mod drops;
mod layout;
mod openings;

use std::{
    collections::VecDeque,
    path::PathBuf,
    task::{Context, Poll},
};

use anyhow::{Result, anyhow};
use clap::Parser;
use engine_core::{Screenshot, gpu::Readback, prelude::*};
use openings::{Openings, Part};

use crate::{
    cli::{Cli, ShowArgs, WindowArgs},
    files::Files,
    show::Show,
};

const GRAPHED_FRAMES: usize = 120;

/// Nothing is played while a file arrives, so a frame may take longer than a game's.
const UPLOAD_BYTES: u64 = 16 << 20;
/// Until the first picture is whole, there is nothing to steer either.
const FIRST_UPLOAD_BYTES: u64 = 128 << 20;

struct Clock {
    seconds: f32,
    speed: f32,
    is_running: bool,
}

/// What to go back to if the next frame cannot be drawn.
enum Undo {
    Flags(Box<ShowArgs>),
    Show(Box<(Scene, Show)>),
}

#[derive(Clone, Copy, PartialEq)]
enum Panels {
    Shown,
    /// Only a button is left, which brings them back.
    Tucked,
    Hidden,
}

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Scene,
    Device,
}

enum Message {
    Note(String),
    Failure(String),
}

impl Message {
    fn of_notes(notes: &[String]) -> Option<Self> {
        (!notes.is_empty()).then(|| Self::Note(drops::with_plain_names(&notes.join("\n"))))
    }

    fn of_failure(error: &anyhow::Error) -> Self {
        Self::Failure(drops::with_plain_names(&format!("{error:#}")))
    }
}

/// What the user asks for, beyond other flags.
enum Wish {
    Open(Vec<PathBuf>),
    OpenTyped,
    #[cfg(target_arch = "wasm32")]
    AskForUrl,
    Choose,
    Cancel(Part),
    ClearEnvironment,
    ResetCamera,
    Screenshot,
}

struct App {
    show: Show,
    clock: Clock,
    openings: Openings,
    chooser: Option<chooser::Chooser>,
    undo: Option<Undo>,
    message: Option<Message>,
    screenshot: Option<Readback<Screenshot>>,
    /// The number in the name of the last picture. A page cannot see what it has saved.
    last_saved: u32,
    /// They are carried out before the next HUD is laid out, so that a screenshot has none.
    wishes: Vec<Wish>,
    typed_path: String,
    panels: Panels,
    open_tab: Option<Tab>,
    frame_seconds: VecDeque<f32>,
    /// For how many frames indirect light has been settling in a still scene.
    settling_frames: u32,
}

/// Loads what the flags ask for. A page has no command line to try again from, so there a failure is returned beside the
/// most that can be shown.
async fn first_show(engine: &mut Engine, mut args: ShowArgs) -> Result<(Show, Option<anyhow::Error>)> {
    let failure = match Show::load(engine, &args).await {
        Err(failure) if cfg!(target_arch = "wasm32") => failure,
        loaded => return Ok((loaded?, None)),
    };
    let defaults = Cli::parse_from(["viewer"]).window.show;
    args.forget_subject_flags();
    (args.env, args.scale) = (None, defaults.scale);
    *engine.scene_mut() = Scene::default();
    if let Ok(show) = Show::load(engine, &args).await {
        return Ok((show, Some(failure)));
    }
    *engine.scene_mut() = Scene::default();
    Ok((Show::load(engine, &ShowArgs { subject: defaults.subject, ..args }).await?, Some(failure)))
}

/// `notes` are its first message.
pub(crate) fn open(window: &WindowArgs, mut notes: Vec<String>) -> Result<()> {
    let (args, panels) =
        (window.show.clone(), if window.panels.into() { Panels::Shown } else { Panels::Hidden });
    let clock = Clock { seconds: args.time, speed: 1.0, is_running: !window.paused };
    run(
        args.config().streaming(
            Streaming::default().upload_bytes(UPLOAD_BYTES).first_upload_bytes(FIRST_UPLOAD_BYTES),
        ),
        async move |engine| {
            let (show, failure) = first_show(engine, args).await?;
            notes.extend(show.note_on_emptiness());
            let shown = show.args.clone();
            let mut app = App {
                show,
                clock,
                openings: Openings::default(),
                chooser: None,
                // The title follows once a frame has been drawn.
                undo: failure.is_some().then(|| Undo::Flags(Box::new(shown))),
                message: failure.map(|error| Message::of_failure(&error)).or(Message::of_notes(&notes)),
                screenshot: None,
                last_saved: 0,
                wishes: Vec::new(),
                typed_path: String::new(),
                panels,
                open_tab: None,
                frame_seconds: VecDeque::new(),
                settling_frames: 0,
            };
            Ok(move |engine: &mut Engine, tick: &Tick| app.update(engine, tick))
        },
    )
}

impl App {
    fn update(&mut self, engine: &mut Engine, tick: &Tick) -> Result<()> {
        let is_whole = engine.renderer().progress().is_done();
        if let Some(failure) = &tick.failure {
            self.fail(engine, &anyhow!("{failure}"))?;
            tick.set_title(self.show.args.config().title);
        } else if engine.last_frame().is_some() && is_whole && self.undo.take().is_some() {
            tick.set_title(self.show.args.config().title);
        }
        self.read_keys(tick);
        if let Err(error) = self.follow_wishes(engine, tick) {
            self.fail(engine, &error)?;
        }

        self.show.fit(engine)?;
        let mut orbit = self.show.orbit();
        let is_steered = orbit.update(&tick.input);
        if is_steered {
            self.show.follow(engine.scene_mut(), &orbit)?;
        }
        self.frame_seconds.extend((tick.delta > 0.0).then_some(tick.delta));
        self.frame_seconds.drain(..self.frame_seconds.len().saturating_sub(GRAPHED_FRAMES));
        let mut args = self.show.args.clone();
        engine.renderer_mut().is_timed = false;
        engine.hud(|ui, engine| self.lay_out(ui.ctx(), engine, &mut args))?;
        if args.animation != self.show.args.animation {
            self.clock.seconds = 0.0;
        }
        if args != self.show.args {
            self.undo.get_or_insert_with(|| Undo::Flags(Box::new(self.show.args.clone())));
            self.show.change(engine, args).or_else(|error| self.fail(engine, &error))?;
        }

        let is_moving = self.clock.is_running && self.show.is_animated();
        self.clock.seconds += if is_moving { tick.delta * self.clock.speed } else { 0.0 };
        self.show.seek(engine, self.clock.seconds)?;
        let is_settling = self.show.light_transport()[0] && !engine.renderer().is_settled();
        self.settling_frames =
            if is_settling && !is_moving && !is_steered { self.settling_frames + 1 } else { 0 };
        if self.undo.is_some() {
            tick.allow_failure();
        } else if !is_moving
            && is_whole
            && self.openings.is_empty()
            && self.screenshot.is_none()
            && self.wishes.is_empty()
        {
            tick.sleep();
        }
        Ok(())
    }

    fn read_keys(&mut self, tick: &Tick) {
        let pressed = |key| tick.input.was_pressed(key);
        if pressed(KeyCode::Escape) && !cfg!(target_arch = "wasm32") {
            tick.exit();
        }
        self.clock.is_running ^= pressed(KeyCode::Space);
        if pressed(KeyCode::KeyH) {
            self.panels = if self.panels == Panels::Shown { Panels::Hidden } else { Panels::Shown };
        }
        // With no keyboard, a tap is the only way back.
        if self.panels == Panels::Hidden && tick.input.touches().iter().any(|finger| finger.is_new) {
            self.panels = Panels::Tucked;
        }
        self.wishes.extend(pressed(KeyCode::KeyF).then_some(Wish::ResetCamera));
        self.wishes.extend(pressed(KeyCode::KeyP).then_some(Wish::Screenshot));
        let dropped = tick.input.dropped_files();
        self.wishes.extend((!dropped.is_empty()).then(|| Wish::Open(dropped.to_vec())));
    }

    fn follow_wishes(&mut self, engine: &mut Engine, tick: &Tick) -> Result<()> {
        for wish in std::mem::take(&mut self.wishes) {
            match wish {
                Wish::Open(paths) => self.open(engine, &paths)?,
                Wish::OpenTyped => self.open_typed(engine)?,
                #[cfg(target_arch = "wasm32")]
                Wish::AskForUrl => {
                    if let Some(url) = chooser::ask_for_url(&self.typed_path) {
                        self.typed_path = url;
                        self.open_typed(engine)?;
                    }
                }
                Wish::Choose => _ = self.chooser.get_or_insert_with(chooser::open),
                Wish::Cancel(part) => self.openings.cancel(part),
                Wish::ClearEnvironment => self.openings.clear_environment(),
                Wish::ResetCamera => self.show.reset_camera(engine)?,
                Wish::Screenshot => self.screenshot = Some(engine.begin_screenshot()?),
            }
        }
        if let Some(mut readback) = self.screenshot.take() {
            match readback.take().transpose()? {
                Some(picture) => self.save(&picture)?,
                None => self.screenshot = Some(readback),
            }
        }
        let chosen =
            self.chooser.as_mut().map(|open| open.as_mut().poll(&mut Context::from_waker(tick.waker())));
        if let Some(Poll::Ready(paths)) = chosen {
            self.chooser = None;
            self.open(engine, &paths)?;
        }
        if self.undo.is_none()
            && let Some((args, files)) = self.openings.poll(&self.show)?
        {
            self.replace_show(engine, args, files)?;
        }
        Ok(())
    }

    fn open(&mut self, engine: &Engine, paths: &[PathBuf]) -> Result<()> {
        self.message.take_if(|_| !paths.is_empty());
        self.openings.start(engine, drops::interpret(paths))
    }

    fn open_typed(&mut self, engine: &Engine) -> Result<()> {
        let path = Some(self.typed_path.trim().trim_matches('"')).filter(|path| !path.is_empty());
        self.open(engine, path.map(PathBuf::from).as_slice())
    }

    fn save(&mut self, picture: &Screenshot) -> Result<()> {
        let name = |number| PathBuf::from(format!("viewer-{number}.png"));
        self.last_saved = (self.last_saved + 1..).find(|&number| !name(number).exists()).unwrap_or_default();
        let path = name(self.last_saved);
        picture.save(&path)?;
        self.message = Some(Message::Note(format!("Saved {}", path.display())));
        Ok(())
    }

    fn replace_show(&mut self, engine: &mut Engine, args: ShowArgs, files: Files) -> Result<()> {
        let scene = std::mem::take(engine.scene_mut());
        let mut show = match Show::new(engine, &args, files) {
            Ok(show) => show,
            Err(error) => {
                *engine.scene_mut() = scene;
                return self.show.configure(engine).and(Err(error));
            }
        };
        if args.subject == self.show.args.subject && args.env != self.show.args.env {
            show.keep_view_of(engine.scene_mut(), &self.show)?;
        } else {
            self.clock.seconds = 0.0;
            let warnings = show.files.model.as_ref().map_or(&[][..], |model| model.warnings());
            let notes = Vec::from_iter(warnings.iter().cloned().chain(show.note_on_emptiness()));
            self.message = Message::of_notes(&notes).or(self.message.take());
        }
        self.undo = Some(Undo::Show(Box::new((scene, std::mem::replace(&mut self.show, show)))));
        Ok(())
    }

    /// Shows what went wrong, and takes back the change that caused it.
    fn fail(&mut self, engine: &mut Engine, error: &anyhow::Error) -> Result<()> {
        log::warn!(target: "engine", "{error:#}");
        self.message = Some(Message::of_failure(error));
        match self.undo.take() {
            Some(Undo::Flags(args)) => self.show.change(engine, *args),
            Some(Undo::Show(earlier)) => {
                (*engine.scene_mut(), self.show) = *earlier;
                self.show.configure(engine)
            }
            None => Ok(()),
        }
    }
}
