//! Files to scene data: glTF, images and environments
