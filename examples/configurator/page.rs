//! The game behind the page. The page's buttons send it orders, and it tells the page what it has done.

use engine_core::prelude::*;
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use crate::mug::Mug;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Order {
    /// The colour is linear.
    Glaze([f32; 3]),
    /// The ID of a canvas or an image.
    Print(String),
    /// Frees the device. `open` starts afresh.
    Close,
}

fn print(engine: &mut Engine, mug: &Mug, id: &str) -> anyhow::Result<()> {
    let element =
        web_sys::window().and_then(|window| window.document()?.get_element_by_id(id)?.dyn_into().ok());
    let image = engine.read_element(&element.ok_or_else(|| anyhow::anyhow!("the page has no {id:?}"))?)?;
    mug.print(engine.scene_mut(), image)
}

/// A failure reaches the page as an `engine-error` event.
#[wasm_bindgen]
pub fn open() {
    _ = run(Config::default().canvas("#product"), async |engine| {
        let mut mug = Mug::new(engine.scene_mut())?;
        anyhow::Ok(move |engine: &mut Engine, tick: &Tick| {
            for order in tick.orders() {
                match order? {
                    Order::Glaze(color) => mug.glaze(engine.scene_mut(), color.into())?,
                    Order::Print(id) => match print(engine, &mug, &id) {
                        Ok(()) => tick.send_event(&"Printed.")?,
                        Err(error) => tick.send_event(&format!("Nothing is printed: {error}"))?,
                    },
                    Order::Close => tick.exit(),
                }
            }
            mug.turn(engine.scene_mut(), &tick.input)?;
            tick.sleep();
            Ok(())
        })
    });
}
