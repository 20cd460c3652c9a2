import engine::camera::camera;

// The wind's strength at a place, from 0 to 1.
fn gust(place: vec3f) -> f32 {
    return 0.5 + 0.5 * sin(camera.seconds * 2.0 - place.x * 3.0 + place.z);
}
