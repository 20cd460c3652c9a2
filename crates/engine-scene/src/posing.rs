//! A mesh's joint influences and morph targets, and skinning and morphing on the CPU.

use glam::{Affine3A, Vec2, Vec3, Vec3A};

use crate::{
    Bounds, Influences, Mesh, MorphTarget, SceneError, UvSet,
    deform::{JointBounds, Pose},
    error::{Result, ensure},
};

impl Pose<'_> {
    /// A joint's skinning matrix. An index past the end means the last joint, here and in the shader.
    fn joint(&self, index: u16) -> &Affine3A {
        &self.joints[usize::from(index).min(self.joints.len() - 1)]
    }
}

impl Mesh {
    /// Adds one or two sets of influences for each vertex. A vertex's weights are scaled to sum to 1.
    pub fn with_influences(mut self, mut sets: Vec<Vec<Influences>>) -> Result<Self> {
        ensure(
            matches!(sets.len(), 1 | 2),
            SceneError::OutOfRange("a mesh has one or two sets of influences"),
        )?;
        sets.iter().try_for_each(|set| self.check_count("influences", set.len()))?;
        let (mut bounds, is_used) = (Vec::new(), self.used_vertices());
        for (vertex, &position) in self.positions.iter().enumerate() {
            let usable = |weight: f32| if weight.is_normal() { weight.clamp(0.0, 1e9) } else { 0.0 };
            let sum: f32 = sets.iter().flat_map(|set| set[vertex].weights).map(usable).sum();
            for (number, set) in sets.iter_mut().enumerate() {
                let Influences { joints, weights } = &mut set[vertex];
                *weights = if sum > 0.0 {
                    weights.map(|weight| usable(weight) / sum)
                } else {
                    [f32::from(number == 0), 0.0, 0.0, 0.0]
                };
                for (&joint, _) in
                    joints.iter().zip(weights).filter(|(_, weight)| **weight > 0.0 && is_used[vertex])
                {
                    let joint = usize::from(joint);
                    bounds.resize(bounds.len().max(joint + 1), Bounds::EMPTY);
                    bounds[joint] = bounds[joint].union(Bounds { min: position, max: position });
                }
            }
        }
        let used = (0..=u16::MAX).zip(bounds).filter(|(_, bounds)| !bounds.is_empty());
        let of_joint = |(joint, bounds): (u16, Bounds)| JointBounds {
            joint,
            center: bounds.center().into(),
            half_size: bounds.half_size().into(),
        };
        self.deformation.joint_bounds = used.map(of_joint).collect();
        self.deformation.influences = sets;
        Ok(self)
    }

    /// Adds morph targets.
    pub fn with_morph_targets(mut self, targets: Vec<MorphTarget>) -> Result<Self> {
        for (numbers, width) in targets.iter().flat_map(MorphTarget::lists) {
            ensure(numbers.iter().all(|number| number.is_finite()), SceneError::NotFinite("a morph target"))?;
            if !numbers.is_empty() {
                self.check_count("morph deltas", numbers.len() / width)?;
            }
        }
        let is_used = self.used_vertices();
        let reach = |target: &MorphTarget| {
            let used = target.positions.iter().zip(&is_used).filter(|(_, is_used)| **is_used);
            Bounds::around(used.map(|(&delta, _)| delta).chain([Vec3::ZERO]))
        };
        self.deformation.target_bounds = targets.iter().map(reach).collect();
        self.deformation.targets = targets;
        Ok(self)
    }

    fn used_vertices(&self) -> Vec<bool> {
        let mut is_used = vec![false; self.positions.len()];
        self.indices.iter().for_each(|&index| is_used[index as usize] = true);
        is_used
    }

    /// The mesh's sets of joint influences: none, one or two.
    pub fn influences(&self) -> &[Vec<Influences>] {
        &self.deformation.influences
    }

    /// Whether no pose can deform the mesh.
    #[doc(hidden)]
    pub fn is_rigid(&self) -> bool {
        self.influences().is_empty() && self.morph_targets().is_empty()
    }

    /// The mesh's morph targets.
    pub fn morph_targets(&self) -> &[MorphTarget] {
        &self.deformation.targets
    }

    fn is_skinned_by(&self, pose: &Pose) -> bool {
        !pose.joints.is_empty() && !self.deformation.influences.is_empty()
    }

    pub(crate) fn is_deformed_by(&self, pose: &Pose) -> bool {
        let mut weights = pose.weights.iter().take(self.deformation.targets.len());
        self.is_skinned_by(pose) || weights.any(|&weight| weight != 0.0)
    }

    /// A vertex's first set of texture coordinates, after morphing.
    pub(crate) fn posed_uv(&self, vertex: usize, pose: &Pose) -> Option<Vec2> {
        let targets = self.deformation.targets.iter().zip(pose.weights);
        let deltas = targets
            .filter_map(|(target, weight)| Some(target.uvs[UvSet::First as usize].get(vertex)? * weight));
        Some(self.uvs(UvSet::First)?[vertex] + deltas.sum::<Vec2>())
    }

    /// The box around the posed mesh. A skinned vertex is a weighted mean of its joints' results, so it lies within the
    /// box around theirs.
    pub(crate) fn posed_bounds(&self, world: &Affine3A, pose: &Pose) -> Bounds {
        let (mut low, mut high) = (Vec3::ZERO, Vec3::ZERO);
        for (reach, &weight) in self.deformation.target_bounds.iter().zip(pose.weights) {
            low += (reach.min * weight).min(reach.max * weight);
            high += (reach.min * weight).max(reach.max * weight);
        }
        if !self.is_skinned_by(pose) {
            return Bounds { min: self.bounds().min + low, max: self.bounds().max + high }.transformed(world);
        }
        let (shift, growth) = (Vec3A::from(low.midpoint(high)), Vec3A::from((high - low) / 2.0));
        let (mut min, mut max) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
        for bounds in &self.deformation.joint_bounds {
            let matrix = pose.joint(bounds.joint);
            let center = matrix.transform_point3a(bounds.center + shift);
            let half_size = matrix.matrix3.abs() * (bounds.half_size + growth);
            (min, max) = (min.min(center - half_size), max.max(center + half_size));
        }
        Bounds { min: min.into(), max: max.into() }
    }

    pub(crate) fn posed_positions(&self, world: &Affine3A, pose: &Pose) -> Vec<Vec3> {
        (0..self.positions.len()).map(|vertex| self.posed_position(vertex, world, pose)).collect()
    }

    /// A vertex after morphing and skinning, relative to the scene's origin.
    #[inline]
    pub(crate) fn posed_position(&self, vertex: usize, world: &Affine3A, pose: &Pose) -> Vec3 {
        let targets = self.deformation.targets.iter().zip(pose.weights);
        let deltas = targets.filter_map(|(target, weight)| Some(target.positions.get(vertex)? * weight));
        let morphed = deltas.fold(self.positions[vertex], |position, delta| position + delta);
        if !self.is_skinned_by(pose) {
            return world.transform_point3(morphed);
        }
        let influences =
            self.influences().iter().flat_map(|set| set[vertex].joints.into_iter().zip(set[vertex].weights));
        influences.map(|(joint, weight)| pose.joint(joint).transform_point3(morphed) * weight).sum()
    }

    /// One matrix that stands for the whole mesh's placement: `world` or, if the mesh is skinned, that of a joint.
    pub(crate) fn rough_placement(&self, world: &Affine3A, pose: &Pose) -> Affine3A {
        let joint = self.deformation.joint_bounds.first().filter(|_| self.is_skinned_by(pose));
        *joint.map_or(world, |bounds| pose.joint(bounds.joint))
    }
}
