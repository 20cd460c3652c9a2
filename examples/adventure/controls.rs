use engine_core::{egui, prelude::*};

/// What the player asks for in one frame.
#[derive(Default)]
pub(crate) struct Wish {
    /// To the right and backwards, up to 1 long.
    pub(crate) heading: Vec2,
    /// In radians.
    pub(crate) turn: Vec2,
    pub(crate) strikes: bool,
    pub(crate) rolls: bool,
}

/// In points.
const RADIUS: f32 = 40.0;
/// From the bottom right.
const BUTTONS: [(&str, Vec2); 2] = [("Strike", vec2(65.0, 65.0)), ("Roll", vec2(160.0, 50.0))];

#[derive(Default)]
pub(crate) struct Controls {
    /// Its finger, where that came down, and where it is.
    stick: Option<(u64, Vec2, Vec2)>,
    has_touch: bool,
}

impl Controls {
    pub(crate) fn read(&mut self, Tick { input, .. }: &Tick, [width, height]: [u32; 2]) -> Wish {
        use KeyCode::*;
        let (ratio, corner) = (input.pixel_ratio(), vec2(width as f32, height as f32) / input.pixel_ratio());
        let mut wish = Wish {
            heading: vec2(input.axis(KeyA, KeyD), input.axis(KeyW, KeyS))
                + vec2(input.axis(ArrowLeft, ArrowRight), input.axis(ArrowUp, ArrowDown)),
            turn: input.drag(MouseButton::Left),
            strikes: input.was_pressed(Space),
            rolls: input.was_pressed(ShiftLeft),
        };
        self.has_touch |= !input.touches().is_empty();
        for finger in input.touches() {
            let at = finger.position / ratio;
            let [strikes, rolls] =
                BUTTONS.map(|(_, place)| finger.is_new && at.distance(corner - place) < RADIUS);
            (wish.strikes, wish.rolls) = (wish.strikes || strikes, wish.rolls || rolls);
            match self.stick.or((finger.is_new && at.x < corner.x / 2.0).then_some((finger.id, at, at))) {
                Some((id, start, _)) if id == finger.id => {
                    self.stick = (!finger.is_lifted).then_some((id, start, at))
                }
                _ => wish.turn += finger.motion,
            }
        }
        let pushed = self.stick.map_or(Vec2::ZERO, |(_, start, at)| (at - start) / RADIUS);
        Wish {
            heading: (wish.heading + pushed).clamp_length_max(1.0),
            turn: wish.turn / ratio * 0.006,
            ..wish
        }
    }

    pub(crate) fn paint(&self, ui: &egui::Ui) {
        let (corner, glass) = (ui.ctx().content_rect().max, egui::Color32::from_black_alpha(90));
        for (name, place) in BUTTONS.into_iter().filter(|_| self.has_touch) {
            let center = corner - egui::vec2(place.x, place.y);
            ui.painter().circle_filled(center, RADIUS, glass);
            ui.painter().text(
                center,
                egui::Align2::CENTER_CENTER,
                name,
                egui::FontId::default(),
                egui::Color32::WHITE,
            );
        }
        if let Some((_, start, at)) = self.stick {
            ui.painter().circle_filled(start.to_array().into(), RADIUS, glass);
            ui.painter().circle_filled(
                (start + (at - start).clamp_length_max(RADIUS)).to_array().into(),
                RADIUS / 2.0,
                glass,
            );
        }
    }
}
