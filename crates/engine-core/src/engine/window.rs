//! The engine's window state: size, pixel ratio, vsync and suspension.

use super::Engine;

impl Engine {
    /// The picture's width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.output.size
    }

    /// Sets the picture's size, to match a resized window or to change the size of screenshots. A window
    /// above the texture limit is drawn smaller, and scaled up.
    pub fn resize(&mut self, width: u32, height: u32) {
        self.output.size = [width, height];
    }

    /// The device pixel ratio: the display's physical pixels per logical pixel.
    pub fn pixel_ratio(&self) -> f32 {
        self.output.pixel_ratio
    }

    /// Sets the device pixel ratio, to match a window's scale factor. Above the preset's
    /// [`max_pixel_ratio`](engine_render::Quality::max_pixel_ratio), the scene is drawn smaller. A ratio that
    /// is not a finite number above 0 counts as 1.
    pub fn set_pixel_ratio(&mut self, ratio: f32) {
        self.output.pixel_ratio = if ratio.is_normal() && ratio > 0.0 { ratio } else { 1.0 };
    }

    /// Turns vsync on or off. Vsync is on by default.
    pub fn set_vsync(&mut self, is_on: bool) {
        self.output.has_vsync = is_on;
    }

    /// Releases the window's surface, as Android requires. Nothing is drawn until [`resume`](Self::resume).
    pub fn suspend(&mut self) {
        self.output.release();
        self.output.is_suspended = true;
    }

    /// Resumes drawing, on a new surface.
    pub fn resume(&mut self) {
        self.output.is_suspended = false;
        // A phone that slept may have lost its GL context. The loss is handled now, so that the game cannot
        // use that context before the next frame.
        self.notice_loss();
    }
}
