//! glTF files that use more of the format: compressed, skinned and morphed ones.

use draco_core::{
    DataType, EncoderBuffer, EncoderOptions, GeometryAttributeType, MeshEncoder, PointAttribute,
};
use engine_core::{bytemuck::cast_slice, glam::Mat4, prelude::*};
use meshoptimizer_rs::{Workspace, codec};
use serde_json::json;

use super::gltf::Gltf;

pub(crate) fn ring() -> Mesh {
    Mesh::torus(0.6, 0.25, 12, 8)
}

pub(crate) fn plain(mesh: &Mesh) -> Gltf {
    let mut file = Gltf::square();
    let [position, normal] =
        [mesh.positions(), mesh.normals().unwrap()].map(|values| file.accessor(values, 5126, "VEC3"));
    let indices = file.accessor(mesh.indices(), 5125, "SCALAR");
    *file.primitive() =
        json!({ "attributes": { "POSITION": position, "NORMAL": normal }, "indices": indices });
    file
}

/// Positions are whole multiples of the node's scale, and normals are bytes.
pub(crate) fn quantized(mesh: &Mesh) -> Gltf {
    let mut file = plain(mesh);
    let positions: Vec<_> =
        mesh.positions().iter().map(|&at| (at * 8192.0).round().extend(0.0).as_i16vec4()).collect();
    let normals: Vec<_> =
        mesh.normals().unwrap().iter().map(|&to| (to * 127.0).round().extend(0.0).as_i8vec4()).collect();
    let (position, normal) = (file.accessor(&positions, 5122, "VEC3"), file.accessor(&normals, 5120, "VEC3"));
    file.json["bufferViews"][position]["byteStride"] = 8.into();
    file.json["bufferViews"][normal]["byteStride"] = 4.into();
    file.json["accessors"][normal]["normalized"] = true.into();
    file.json["nodes"][0]["scale"] = json!([1.0 / 8192.0; 3].as_slice());
    file.primitive()["attributes"] = json!({ "POSITION": position, "NORMAL": normal });
    file.require("KHR_mesh_quantization");
    file
}

pub(crate) fn draco(mesh: &Mesh) -> Gltf {
    let (mut file, mut source, mut options) = (plain(mesh), draco_core::Mesh::new(), EncoderOptions::new());
    source.set_num_points(mesh.positions().len());
    for (kind, values) in [
        (GeometryAttributeType::Position, mesh.positions()),
        (GeometryAttributeType::Normal, mesh.normals().unwrap()),
    ] {
        let mut attribute = PointAttribute::new();
        attribute.init(kind, 3, DataType::Float32, false, values.len());
        attribute.buffer_mut().write(0, cast_slice(values));
        options.set_attribute_int(source.add_attribute(attribute), "quantization_bits", 14);
    }
    source.set_num_faces(mesh.indices().len() / 3);
    source.set_faces_from_flat_indices(mesh.indices());
    let (mut encoder, mut encoded) = (MeshEncoder::new(), EncoderBuffer::new());
    encoder.set_mesh(source);
    encoder.encode(&options, &mut encoded).unwrap();
    let view = file.view(encoded.data());
    file.primitive()["extensions"] = json!({ "KHR_draco_mesh_compression": { "bufferView": view, "attributes": { "POSITION": 0, "NORMAL": 1 } } });
    for accessor in file.json["accessors"].as_array_mut().unwrap() {
        accessor.as_object_mut().unwrap().remove("bufferView");
    }
    file.require("KHR_draco_mesh_compression");
    file
}

pub(crate) fn meshopt(mesh: &Mesh, extension: &str) -> Gltf {
    let (mut file, mut workspace, count) = (plain(mesh), Workspace::default(), mesh.positions().len());
    let vertices = codec::encode_vertex_buffer(
        cast_slice(mesh.positions()),
        count,
        12,
        Default::default(),
        &mut workspace,
    );
    let indices = codec::encode_index_buffer(mesh.indices(), Default::default(), &mut workspace);
    for (view, encoded, stride, count, mode) in
        [(4, vertices, 12, count, "ATTRIBUTES"), (6, indices, 4, mesh.indices().len(), "TRIANGLES")]
    {
        // The plain bytes are wiped, so that only the decoder can give the mesh.
        let start = file.json["bufferViews"][view]["byteOffset"].as_u64().unwrap() as usize;
        file.binary[start..][..stride * count].fill(0);
        let stream = file.view(&encoded.unwrap());
        let mut stream = file.json["bufferViews"][stream].clone();
        (stream["byteStride"], stream["count"], stream["mode"]) = (stride.into(), count.into(), mode.into());
        file.json["bufferViews"][view]["extensions"] = json!({ extension: stream });
    }
    file.require(extension);
    file
}

/// The square, whose top corners follow the joint `tip`, which the clip `bend` turns a quarter around Z in a second.
/// The clip `swell` takes the weight of a morph target, which pushes the right corners 1 along X, from 0 to 1.
pub(crate) fn bending() -> Gltf {
    let mut file = Gltf::square();
    let joints = file.accessor(&[[1_u8, 0, 0, 0]; 4], 5121, "VEC4");
    let weights =
        file.accessor(&[[255_u8, 0, 0, 0], [255, 0, 0, 0], [0, 255, 0, 0], [0, 255, 0, 0]], 5121, "VEC4");
    file.json["accessors"][weights]["normalized"] = true.into();
    let binds = file.accessor(&[Mat4::IDENTITY, Mat4::from_translation(Vec3::NEG_Y)], 5126, "MAT4");
    let deltas = file.accessor(&[Vec3::ZERO, Vec3::X, Vec3::ZERO, Vec3::X], 5126, "VEC3");
    let times = file.accessor(&[0.0_f32, 1.0], 5126, "SCALAR");
    let turns =
        file.accessor(&[Quat::IDENTITY, Quat::from_rotation_z(std::f32::consts::FRAC_PI_2)], 5126, "VEC4");
    let primitive = file.primitive();
    (primitive["attributes"]["JOINTS_0"], primitive["attributes"]["WEIGHTS_0"]) =
        (joints.into(), weights.into());
    primitive["targets"] = json!([{ "POSITION": deltas }]);
    file.json["nodes"] = json!([
        { "mesh": 0, "skin": 0, "translation": [50, 0, 0] },
        { "name": "root", "children": [2] },
        { "name": "tip", "translation": [0, 1, 0] },
    ]);
    file.json["scenes"][0]["nodes"] = json!([0, 1]);
    file.json["skins"] = json!([{ "joints": [1, 2], "inverseBindMatrices": binds }]);
    let clip = |name, output, node, path| {
        json!({
            "name": name,
            "samplers": [{ "input": times, "output": output }],
            "channels": [{ "sampler": 0, "target": { "node": node, "path": path } }],
        })
    };
    file.json["animations"] = json!([clip("bend", turns, 2, "rotation"), clip("swell", times, 0, "weights")]);
    file
}
