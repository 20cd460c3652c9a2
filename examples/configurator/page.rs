//! What the page calls. Each call leaves an order, and wakes the game to carry it out.

use std::{cell::RefCell, task::Waker};

use engine_core::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::HtmlElement;

use crate::mug::Mug;

enum Order {
    Glaze(Vec3),
    Print(HtmlElement),
    Close,
}

thread_local! {
    static ORDERS: RefCell<Vec<Order>> = RefCell::default();
    static WAKER: RefCell<Waker> = RefCell::new(Waker::noop().clone());
}

fn give(order: Order) {
    ORDERS.with_borrow_mut(|orders| orders.push(order));
    WAKER.with_borrow(Waker::wake_by_ref);
}

/// The colour is linear.
#[wasm_bindgen]
pub fn glaze(red: f32, green: f32, blue: f32) {
    give(Order::Glaze(vec3(red, green, blue)));
}

/// It takes a canvas or an image.
#[wasm_bindgen]
pub fn print(picture: HtmlElement) {
    give(Order::Print(picture));
}

/// Frees the device. `open` starts afresh.
#[wasm_bindgen]
pub fn close() {
    give(Order::Close);
}

/// A failure reaches the page as an `engine-error` event.
#[wasm_bindgen]
pub fn open() {
    _ = run(Config::default().canvas("#product"), async |engine| {
        let mut mug = Mug::new(engine.scene_mut())?;
        anyhow::Ok(move |engine: &mut Engine, tick: &Tick| {
            WAKER.set(tick.waker().clone());
            for order in ORDERS.take() {
                match order {
                    Order::Glaze(color) => mug.glaze(engine.scene_mut(), color)?,
                    Order::Print(picture) => match engine.read_element(&picture) {
                        Ok(image) => mug.print(engine.scene_mut(), image)?,
                        Err(error) => log::warn!("nothing is printed: {error}"),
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
