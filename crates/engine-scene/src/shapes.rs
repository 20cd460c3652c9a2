//! Basic shapes, centred on the origin, with normals and texture coordinates.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};

use crate::Mesh;

#[derive(Default)]
struct ShapeBuilder {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
    indices: Vec<u32>,
}

impl ShapeBuilder {
    /// Adds a grid. Seen from the front, u runs right and v runs down. Triangles with no area are left out.
    fn grid(mut self, columns: u32, rows: u32, point_and_normal: impl Fn(Vec2) -> (Vec3, Vec3)) -> Self {
        let first = self.positions.len() as u32;
        for (row, column) in (0..=rows).flat_map(|row| (0..=columns).map(move |column| (row, column))) {
            let uv = Vec2::new(column as f32 / columns as f32, row as f32 / rows as f32);
            let (position, normal) = point_and_normal(uv);
            self.positions.push(position);
            self.normals.push(normal);
            self.uvs.push(uv);
        }
        for corner in
            (0..rows).flat_map(|row| (0..columns).map(move |column| first + row * (columns + 1) + column))
        {
            let below = corner + columns + 1;
            for triangle in [[corner, below, corner + 1], [corner + 1, below, below + 1]] {
                let [a, b, c] =
                    triangle.map(|index| (self.positions[index as usize], self.uvs[index as usize].y));
                if a != b && b != c && c != a {
                    self.indices.extend(triangle);
                }
            }
        }
        self
    }

    fn square(self, center: Vec3, right: Vec3, down: Vec3, normal: Vec3) -> Self {
        self.grid(1, 1, |uv| (center + right * (uv.x - 0.5) + down * (uv.y - 0.5), normal))
    }

    fn mesh(mut self) -> Mesh {
        // A shape of no size has lost every triangle, and a mesh needs one.
        if self.indices.is_empty() {
            self.indices = vec![0; 3];
        }
        let mut mesh = Mesh::unchecked(crate::Topology::Triangles, self.positions, self.indices);
        (mesh.normals, mesh.uvs[0]) = (Some(self.normals), Some(self.uvs));
        mesh
    }
}

impl Mesh {
    /// A box of 24 vertices and 12 triangles.
    pub fn cuboid(size: Vec3) -> Self {
        let sides = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];
        let add_side = |builder: ShapeBuilder, normal: Vec3| {
            let down = if normal.y == 0.0 { Vec3::NEG_Y } else { Vec3::Z * normal.y };
            builder.square(normal * size / 2.0, normal.cross(down) * size, down * size, normal)
        };
        sides.into_iter().fold(ShapeBuilder::default(), add_side).mesh()
    }

    /// A square of two triangles that faces +Y.
    pub fn plane(side: f32) -> Self {
        ShapeBuilder::default().square(Vec3::ZERO, Vec3::X * side, Vec3::Z * side, Vec3::Y).mesh()
    }

    /// A sphere with its poles on Y, cut into `sectors` around them and `stacks` between them.
    pub fn sphere(radius: f32, sectors: u16, stacks: u16) -> Self {
        let surface = |uv: Vec2| {
            // The poles are exact, so that `grid` recognises the degenerate triangles there.
            let ring = if uv.y == 1.0 { 0.0 } else { (uv.y * PI).sin() };
            let (sin, cos) = (uv.x * TAU).sin_cos();
            let normal = Vec3::new(ring * sin, (uv.y * PI).cos(), ring * cos);
            (normal * radius, normal)
        };
        ShapeBuilder::default().grid(sectors.max(3).into(), stacks.max(2).into(), surface).mesh()
    }

    /// A square of two triangles that faces +Z.
    pub fn quad(side: f32) -> Self {
        ShapeBuilder::default().square(Vec3::ZERO, Vec3::X * side, Vec3::NEG_Y * side, Vec3::Z).mesh()
    }

    /// A square that faces +Y, cut into `cells` along each side.
    pub fn grid(side: f32, cells: u16) -> Self {
        let surface = |uv: Vec2| (Vec3::new(uv.x - 0.5, 0.0, uv.y - 0.5) * side, Vec3::Y);
        ShapeBuilder::default().grid(cells.max(1).into(), cells.max(1).into(), surface).mesh()
    }

    /// A closed cylinder along Y, cut into `sectors` around it and `stacks` along it. A top radius of 0 makes a cone.
    pub fn cylinder(bottom_radius: f32, top_radius: f32, height: f32, sectors: u16, stacks: u16) -> Self {
        let outward = |uv: Vec2| Vec3::new((uv.x * TAU).sin(), 0.0, (uv.x * TAU).cos());
        let (top, sectors) = (Vec3::Y * height / 2.0, sectors.max(3).into());
        let wall = |uv: Vec2| {
            let normal =
                (outward(uv) * height + Vec3::Y * (bottom_radius - top_radius)).normalize_or(Vec3::Y);
            ((top + outward(uv) * top_radius).lerp(outward(uv) * bottom_radius - top, uv.y), normal)
        };
        ShapeBuilder::default()
            .grid(sectors, stacks.max(1).into(), wall)
            .grid(sectors, 1, |uv| (top + outward(uv) * top_radius * uv.y, Vec3::Y))
            .grid(sectors, 1, |uv| (outward(uv) * bottom_radius * (1.0 - uv.y) - top, Vec3::NEG_Y))
            .mesh()
    }

    /// A ring around Y, cut into `sectors` along it and `sides` around its tube.
    pub fn torus(radius: f32, tube_radius: f32, sectors: u16, sides: u16) -> Self {
        let surface = |uv: Vec2| {
            let outward = Vec3::new((uv.x * TAU).sin(), 0.0, (uv.x * TAU).cos());
            let normal = outward * (uv.y * TAU).sin() + Vec3::Y * (uv.y * TAU).cos();
            (outward * radius + normal * tube_radius, normal)
        };
        ShapeBuilder::default().grid(sectors.max(3).into(), sides.max(3).into(), surface).mesh()
    }
}
