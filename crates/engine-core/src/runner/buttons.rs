//! The engine's own key and mouse button types, so that upgrading winit breaks no game.

macro_rules! mirror {
    ($(#[$doc:meta])* $name:ident of $theirs:ty { $($variant:ident)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        #[allow(missing_docs, reason = "the names say it")]
        pub enum $name {
            $($variant),*
        }

        impl $name {
            pub(super) fn of(theirs: $theirs) -> Option<Self> {
                type Theirs = $theirs;
                match theirs {
                    $(Theirs::$variant => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

mirror! {
    /// A physical key, named for what a US keyboard has in that position.
    KeyCode of winit::keyboard::KeyCode {
        Backquote Backslash BracketLeft BracketRight Comma Equal Minus Period Quote Semicolon Slash
        IntlBackslash IntlRo IntlYen Digit0 Digit1 Digit2 Digit3 Digit4 Digit5 Digit6 Digit7 Digit8 Digit9
        KeyA KeyB KeyC KeyD KeyE KeyF KeyG KeyH KeyI KeyJ KeyK KeyL KeyM KeyN KeyO KeyP KeyQ KeyR KeyS KeyT
        KeyU KeyV KeyW KeyX KeyY KeyZ AltLeft AltRight ControlLeft ControlRight ShiftLeft ShiftRight
        SuperLeft SuperRight Backspace CapsLock ContextMenu Enter Escape Space Tab Delete End Home Insert
        PageDown PageUp Pause PrintScreen ScrollLock ArrowDown ArrowLeft ArrowRight ArrowUp NumLock Numpad0
        Numpad1 Numpad2 Numpad3 Numpad4 Numpad5 Numpad6 Numpad7 Numpad8 Numpad9 NumpadAdd NumpadDecimal
        NumpadDivide NumpadEnter NumpadMultiply NumpadSubtract F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12
    }
}

mirror! {
    /// A button of the mouse.
    MouseButton of winit::event::MouseButton { Left Right Middle Back Forward }
}
