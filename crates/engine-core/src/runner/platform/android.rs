//! Android support: the activity, and the assets in its APK.

use std::{
    ffi::CString,
    io::{self, Read},
};

use engine_assets::Package;
pub use winit::platform::android::activity::AndroidApp;
use winit::{event_loop::EventLoopBuilder, platform::android::EventLoopBuilderExtAndroid};

use crate::{Config, Error, Result};

impl Config {
    /// Gives [`run`](crate::run) the activity that `android_main` was called with. Relative paths then name
    /// the APK's assets.
    pub fn android(self, app: AndroidApp) -> Self {
        Self { android: Some(app), ..self }
    }
}

/// Binds the event loop to the activity. winit panics without an activity.
pub(super) fn attach(config: &Config, event_loop: &mut EventLoopBuilder<()>) -> Result<()> {
    let missing = || Error::NoDisplay("on Android, `Config::android` must give the activity".to_owned());
    event_loop.with_android_app(config.android.clone().ok_or_else(missing)?);
    Ok(())
}

pub(crate) fn package(app: &AndroidApp) -> Package {
    let assets = app.asset_manager();
    Package::new(move |path| {
        let missing = || io::Error::new(io::ErrorKind::NotFound, "the APK's assets have no such file");
        let mut asset =
            assets.open(&CString::new(path.as_os_str().as_encoded_bytes())?).ok_or_else(missing)?;
        let mut bytes = Vec::with_capacity(asset.length());
        asset.read_to_end(&mut bytes).map(|_| bytes)
    })
}
