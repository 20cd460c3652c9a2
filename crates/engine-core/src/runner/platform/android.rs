//! Android support: the activity, and the assets in its APK.

use std::{
    ffi::CString,
    io::{self, Read},
};

use engine_assets::Package;
use jni::{JavaVM, jni_sig, jni_str, objects::JObject};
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

/// `Activity.isDestroyed`, which is true from just before `onDestroy`.
#[allow(unsafe_code, reason = "the activity and its VM are given only as pointers")]
pub(super) fn is_destroyed(app: &AndroidApp) -> bool {
    // SAFETY: the pointer is the process's VM, which outlives every activity.
    let vm = unsafe { JavaVM::from_raw(app.vm_as_ptr().cast()) };
    let asked = vm.attach_current_thread(|env| {
        let activity: jni::sys::jobject = app.activity_as_ptr().cast();
        // SAFETY: the reference is valid while `app` lives, and the cast does not take it over.
        let activity = unsafe { env.as_cast_raw::<JObject>(&activity)? };
        env.call_method(&activity, jni_str!("isDestroyed"), jni_sig!("()Z"), &[])?.z()
    });
    asked.unwrap_or(false)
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
