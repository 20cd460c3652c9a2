use engine_device::Requirements;
use engine_render::Streaming;

/// The start-up options of an [`Engine`](crate::Engine).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// What the game needs from a device.
    pub requirements: Requirements,
    /// The picture's width and height in pixels. A canvas has the size that its page gives it.
    pub size: [u32; 2],
    /// The window's title, where the engine opens the window.
    pub title: String,
    /// In a browser, the CSS selector of the canvas that the runner draws to.
    pub canvas: String,
    /// The initial value of [`Renderer::streaming`](engine_render::Renderer::streaming). With `None`, only `run` streams.
    pub streaming: Option<Streaming>,
    #[cfg(all(feature = "runner", target_os = "android"))]
    pub(crate) android: Option<crate::AndroidApp>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            requirements: Requirements::default(),
            size: [1280, 720],
            title: "engine".to_owned(),
            canvas: "canvas".to_owned(),
            streaming: None,
            #[cfg(all(feature = "runner", target_os = "android"))]
            android: None,
        }
    }
}

impl Config {
    /// Sets the level, features and limits that the game needs from a device.
    pub fn requirements(self, requirements: Requirements) -> Self {
        Self { requirements, ..self }
    }

    /// Sets the picture's size in pixels.
    pub fn size(self, width: u32, height: u32) -> Self {
        Self { size: [width, height], ..self }
    }

    /// Chooses a page's canvas by a CSS selector. The default is the page's first canvas.
    pub fn canvas(self, selector: impl Into<String>) -> Self {
        Self { canvas: selector.into(), ..self }
    }

    /// Turns on streaming, so that frames do not wait for shader compilation or large uploads.
    pub fn streaming(self, streaming: Streaming) -> Self {
        Self { streaming: Some(streaming), ..self }
    }

    /// Sets the window's title.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }
}
