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
const BUTTONS: [(&str, Vec2); 2] = [("Strike", vec2(55.0, 65.0)), ("Roll", vec2(115.0, 135.0))];

const KEY_HELP: &str = "WASD or arrows: walk\nDrag: look\nSpace: strike\nShift: roll\nEscape: settings";
const TOUCH_HELP: &str = "Touch the left half: walk\nThe right half: look";

#[derive(Default)]
pub(crate) struct Controls {
    /// Its finger, where that came down, and where it is.
    stick: Option<(u64, Vec2, Vec2)>,
    has_touch: bool,
    has_keys: bool,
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
        self.has_keys |= wish.heading != Vec2::ZERO || wish.strikes;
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
        // Until the player has used either, nothing tells which the device has.
        let shows_touch = self.has_touch || !self.has_keys;
        let help = [(self.has_keys || !self.has_touch, KEY_HELP), (shows_touch, TOUCH_HELP)];
        let help =
            Vec::from_iter(help.into_iter().filter_map(|(shows, text)| shows.then_some(text))).join("\n\n");
        let help = ui.painter().layout_no_wrap(help, egui::FontId::default(), egui::Color32::WHITE);
        let area = egui::Align2::LEFT_BOTTOM.anchor_size(egui::pos2(18.0, corner.y - 18.0), help.size());
        ui.painter().rect_filled(area.expand(6.0), 6.0, glass);
        ui.painter().galley(area.min, help, egui::Color32::WHITE);
        for (name, place) in BUTTONS.into_iter().filter(|_| shows_touch) {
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
