//! The viewer's window. The panels edit the same flags that the command line sets.

mod controls;
mod device_panel;
mod drops;

use std::{collections::VecDeque, path::PathBuf};

use anyhow::{Result, anyhow};
use engine_core::{Screenshot, gpu::Readback, prelude::*};

use crate::{
    cli::{ShowArgs, WindowArgs},
    files::{Files, Opening},
    show::Show,
};

const GRAPHED_FRAMES: usize = 120;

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

enum Message {
    Note(String),
    Failure(String),
}

/// What the user asks for, beyond other flags.
enum Wish {
    Open(Vec<PathBuf>),
    ResetCamera,
    Screenshot,
}

struct App {
    show: Show,
    clock: Clock,
    opening: Option<(Opening, Vec<PathBuf>)>,
    undo: Option<Undo>,
    message: Option<Message>,
    screenshot: Option<Readback<Screenshot>>,
    /// They are carried out before the next HUD is laid out, so that a screenshot has none.
    wishes: Vec<Wish>,
    typed_path: String,
    shows_panels: bool,
    frame_seconds: VecDeque<f32>,
}

pub(crate) fn open(window: &WindowArgs) -> Result<()> {
    let (args, shows_panels) = (window.show.clone(), window.panels.into());
    let clock = Clock { seconds: args.time, speed: 1.0, is_running: !window.paused };
    run(args.config(), async move |engine| {
        let mut app = App {
            show: Show::load(engine, &args).await?,
            clock,
            opening: None,
            undo: None,
            message: None,
            screenshot: None,
            wishes: Vec::new(),
            typed_path: String::new(),
            shows_panels,
            frame_seconds: VecDeque::new(),
        };
        Ok(move |engine: &mut Engine, tick: &Tick| app.update(engine, tick))
    })
}

impl App {
    fn update(&mut self, engine: &mut Engine, tick: &Tick) -> Result<()> {
        if let Some(failure) = &tick.failure {
            self.fail(engine, &anyhow!("{failure}"))?;
            tick.set_title(self.show.args.config().title);
        } else if engine.last_frame().is_some() {
            self.undo = None;
        }
        self.read_keys(tick);
        if let Err(error) = self.follow_wishes(engine, tick) {
            self.fail(engine, &error)?;
        }

        let mut orbit = self.show.orbit();
        if orbit.update(&tick.input) {
            self.show.follow(engine.scene_mut(), &orbit)?;
        }
        self.frame_seconds.extend((tick.delta > 0.0).then_some(tick.delta));
        self.frame_seconds.drain(..self.frame_seconds.len().saturating_sub(GRAPHED_FRAMES));
        let mut args = self.show.args.clone();
        engine.renderer_mut().is_timed = false;
        engine.hud(|ui, engine| self.lay_out(ui.ctx(), engine, &mut args))?;
        if args != self.show.args {
            self.undo.get_or_insert_with(|| Undo::Flags(Box::new(self.show.args.clone())));
            self.show.change(engine, args).or_else(|error| self.fail(engine, &error))?;
        }

        let is_moving = self.clock.is_running && self.show.is_animated();
        self.clock.seconds += if is_moving { tick.delta * self.clock.speed } else { 0.0 };
        self.show.seek(engine.scene_mut(), self.clock.seconds)?;
        if self.undo.is_some() {
            tick.allow_failure();
        } else if !is_moving && self.opening.is_none() && self.screenshot.is_none() && self.wishes.is_empty()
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
        self.shows_panels ^= pressed(KeyCode::KeyH);
        self.wishes.extend(pressed(KeyCode::KeyF).then_some(Wish::ResetCamera));
        self.wishes.extend(pressed(KeyCode::KeyP).then_some(Wish::Screenshot));
        let dropped = tick.input.dropped_files();
        self.wishes.extend((!dropped.is_empty()).then(|| Wish::Open(dropped.to_vec())));
    }

    fn follow_wishes(&mut self, engine: &mut Engine, tick: &Tick) -> Result<()> {
        for wish in std::mem::take(&mut self.wishes) {
            match wish {
                Wish::Open(mut paths) => {
                    // The newest come first, so a sky joins a model that is still loading, and a model replaces it.
                    paths.extend(self.opening.take().into_iter().flat_map(|(_, earlier)| earlier));
                    let (args, kept) = drops::interpret(&paths, &self.show);
                    (self.opening, self.message) = (Some((Opening::new(engine, &args, kept)?, paths)), None);
                }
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
        if let Some((mut opening, paths)) = self.opening.take_if(|_| self.undo.is_none()) {
            match opening.poll()? {
                Some(files) => self.replace_show(engine, drops::interpret(&paths, &self.show).0, files)?,
                None => self.opening = Some((opening, paths)),
            }
            tick.set_title(self.show.args.config().title);
        }
        Ok(())
    }

    fn save(&mut self, picture: &Screenshot) -> Result<()> {
        let mut names = (1_u32..).map(|number| PathBuf::from(format!("viewer-{number}.png")));
        let path = names.find(|path| !path.exists()).unwrap_or_default();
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
            show.follow(engine.scene_mut(), &self.show.orbit())?;
        }
        let warnings = show.files.model.iter().flat_map(|model| model.warnings());
        self.message = warnings.cloned().reduce(|all, next| format!("{all}\n{next}")).map(Message::Note);
        self.undo = Some(Undo::Show(Box::new((scene, std::mem::replace(&mut self.show, show)))));
        Ok(())
    }

    /// Shows what went wrong, and takes back the change that caused it.
    fn fail(&mut self, engine: &mut Engine, error: &anyhow::Error) -> Result<()> {
        log::warn!(target: "engine", "{error:#}");
        self.message = Some(Message::Failure(format!("{error:#}")));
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
