//! How the engine follows its window.

use super::Engine;

impl Engine {
    /// The picture's width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.output.size
    }

    /// Follows a window's new size, or changes the size of screenshots. A window above the texture limit is drawn
    /// smaller, and scaled up.
    pub fn resize(&mut self, width: u32, height: u32) {
        self.output.size = [width, height];
    }

    /// The pixels along one logical pixel of the display.
    pub fn pixel_ratio(&self) -> f32 {
        self.output.pixel_ratio
    }

    /// Follows a window's scale factor. Above the preset's
    /// [`max_pixel_ratio`](engine_render::Quality::max_pixel_ratio), the scene is drawn smaller. What is not a number
    /// above 0 counts as 1.
    pub fn set_pixel_ratio(&mut self, ratio: f32) {
        self.output.pixel_ratio = if ratio.is_normal() && ratio > 0.0 { ratio } else { 1.0 };
    }

    /// Whether frames wait for the display, as they do at first.
    pub fn set_vsync(&mut self, is_on: bool) {
        self.output.has_vsync = is_on;
    }

    /// Lets go of the window's surface, as Android demands. Nothing is drawn until [`resume`](Self::resume).
    pub fn suspend(&mut self) {
        self.output.release();
        self.output.is_suspended = true;
    }

    /// Draws again, on a new surface.
    pub fn resume(&mut self) {
        self.output.is_suspended = false;
        // A phone that slept may have lost its GL context, which the game must not reach before the next frame.
        self.notice_loss();
    }
}
