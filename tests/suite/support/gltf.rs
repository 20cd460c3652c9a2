//! Writes small glTF files.

use std::path::{Path, PathBuf};

use engine_core::{
    assets::{LoadOptions, Source, load_model},
    bytemuck::{self, NoUninit},
    scene::Model,
};
use serde_json::{Value, json};

#[derive(Clone)]
pub(crate) struct Gltf {
    pub(crate) json: Value,
    pub(crate) binary: Vec<u8>,
}

impl Gltf {
    /// A square from -1 to 1 that faces +Z, with normals, texture coordinates and one material.
    pub(crate) fn square() -> Self {
        let json = json!({
            "asset": { "version": "2.0" },
            "scene": 0,
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "mesh": 0, "name": "square" }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2 }, "indices": 3, "material": 0 }] }],
            "materials": [{ "pbrMetallicRoughness": { "metallicFactor": 0.0 } }],
            "accessors": [], "bufferViews": [], "images": [], "textures": [],
        });
        let mut file = Self { json, binary: Vec::new() };
        file.accessor(
            &[[-1.0_f32, 1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, -1.0, 0.0], [1.0, -1.0, 0.0]],
            5126,
            "VEC3",
        );
        file.accessor(&[[0.0_f32, 0.0, 1.0]; 4], 5126, "VEC3");
        file.accessor(&[[0.0_f32, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]], 5126, "VEC2");
        file.accessor(&[0_u16, 2, 1, 1, 2, 3], 5123, "SCALAR");
        file
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        let items = self.json[list].as_array_mut().unwrap();
        items.push(item);
        items.len() - 1
    }

    pub(crate) fn view<T: NoUninit>(&mut self, values: &[T]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": size_of_val(values) });
        self.binary.extend_from_slice(bytemuck::cast_slice(values));
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    pub(crate) fn accessor<T: NoUninit>(&mut self, values: &[T], component_type: u32, shape: &str) -> usize {
        let view = self.view(values);
        self.push("accessors", json!({ "bufferView": view, "componentType": component_type, "type": shape, "count": values.len() }))
    }

    /// A texture of one row of texels, without filtering.
    pub(crate) fn texture(&mut self, texels: &[[u8; 4]]) -> Value {
        let mut png = std::io::Cursor::new(Vec::new());
        let image = image::RgbaImage::from_raw(texels.len() as u32, 1, texels.concat()).unwrap();
        image.write_to(&mut png, image::ImageFormat::Png).unwrap();
        self.texture_of(png.get_ref())
    }

    /// A texture of an image file, without filtering.
    pub(crate) fn texture_of(&mut self, file: &[u8]) -> Value {
        let view = self.view(file);
        let source = self.push("images", json!({ "bufferView": view, "mimeType": "image/png" }));
        self.json["samplers"] = json!([{ "magFilter": 9728, "minFilter": 9728 }]);
        json!({ "index": self.push("textures", json!({ "source": source, "sampler": 0 })) })
    }

    pub(crate) fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub(crate) fn require(&mut self, extension: &str) {
        (self.json["extensionsUsed"], self.json["extensionsRequired"]) =
            (json!([extension]), json!([extension]));
    }

    pub(crate) fn source(&self) -> Source {
        Source::bytes("model.glb", self.glb())
    }

    pub(crate) fn load(&self) -> super::Result<Model> {
        Ok(pollster::block_on(load_model(self.source(), &LoadOptions::default()))?)
    }

    pub(crate) fn glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{ "byteLength": self.binary.len() }]);
        let mut text = json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |value: usize| (value as u32).to_le_bytes();
        let total = 28 + text.len() + self.binary.len();
        [
            &b"glTF"[..],
            &word(2),
            &word(total),
            &word(text.len()),
            b"JSON",
            &text,
            &word(self.binary.len()),
            b"BIN\0",
            &self.binary,
        ]
        .concat()
    }

    /// The JSON of a `.gltf` whose buffer is at a URI.
    pub(crate) fn text(&self, uri: &str) -> String {
        let mut json = self.json.clone();
        json["buffers"] = json!([{ "byteLength": self.binary.len(), "uri": uri }]);
        format!("{json:#}")
    }

    pub(crate) fn save(&self, folder: &Path) -> PathBuf {
        let path = folder.join("model.glb");
        std::fs::write(&path, self.glb()).unwrap();
        path
    }
}
