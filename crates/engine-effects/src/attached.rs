//! Attachments: components on nodes. The scene stores them, and one pass draws all of a type.

use std::marker::PhantomData;

use engine_render::{FrameTarget, Needs, Pass, PassId, Passes, Result, Stage, View};
use engine_resources::Gpu;
use engine_scene::{Extension, NodeId, Scene, TextureId};
use glam::{Affine3A, DAffine3, DVec3, Vec3};
use rustc_hash::FxHashMap;

use crate::{followers, owned::Owned};

/// A type that `Engine::attach` can put on a node: one of this crate's. An attachment moves with its node, is hidden
/// with it, is seen in its layers, and is removed with it.
pub trait Attachable: Drawable {}

impl<T: Drawable> Attachable for T {}

/// How a type of attachment is drawn. The trait is sealed, so it may change.
#[allow(missing_docs, unreachable_pub, reason = "it seals a public trait")]
pub trait Drawable: Sized + Send + Sync + std::fmt::Debug + 'static {
    /// The GPU state that the type's pass keeps.
    type State: 'static;

    /// The stage of the type's pass. The default comes after every lighting term, and before the blended objects.
    const STAGE: Stage = Stage::Sky;

    /// Validates the attachment. Its fields are public, so this is called after the game has changed it too.
    fn check(&self) -> Result<()>;

    fn textures(&self) -> impl Iterator<Item = TextureId> {
        std::iter::empty()
    }

    /// Brings what follows from the attachment's fields up to date, after the game has changed it.
    fn rebuild(&mut self) {}

    /// Whether the scene's time moves the attachment.
    fn is_animating(&self) -> bool {
        false
    }

    /// Updates the attachment from its node, before each frame.
    fn update(&mut self, _node: NodeId, _scene: &mut Scene) -> Result<()> {
        Ok(())
    }

    /// Brings what the attachment has added to the scene up to date, before each frame, and adds any views to the frame.
    fn maintain(
        &self,
        _node: NodeId,
        _owned: &mut Owned,
        _scene: &mut Scene,
        _targets: &mut [FrameTarget],
    ) -> Result<()> {
        Ok(())
    }

    fn create(gpu: &Gpu) -> Result<Self::State>;

    fn needs(&self) -> Needs {
        Needs::NOTHING
    }

    /// Plans the draws of `all`, which are valid, on live nodes, and in the order in which they were attached.
    fn plan<'f>(all: &[(NodeId, &Self)], state: &'f Self::State, view: &mut View<'f>) -> Result<()>;
}

/// From an attachment's space to the view's camera-relative one, if the view shows its node. A rig's units are left out.
pub(crate) fn placement(view: &View, node: NodeId) -> Option<Affine3A> {
    Some(view.placement(node)? * Affine3A::from_scale(Vec3::splat(view.scene().rig_scale(node).recip())))
}

/// From an attachment's space to the world, in doubles. A rig's units are left out.
pub(crate) fn exact_transform(scene: &Scene, node: NodeId) -> DAffine3 {
    scene.exact_transform(node) * DAffine3::from_scale(DVec3::splat(scene.rig_scale(node).recip().into()))
}

/// Whether a node and all of its ancestors are visible.
pub(crate) fn is_shown(scene: &Scene, node: NodeId) -> bool {
    scene.ancestors(node).all(|above| scene.is_visible(above) == Ok(true))
}

fn validate<T: Drawable>(scene: &Scene, value: &T) -> Result<()> {
    value.check()?;
    Ok(value.textures().try_for_each(|texture| scene.texture(texture).map(drop))?)
}

#[derive(Debug)]
struct Entry<T> {
    node: NodeId,
    /// The attachment, or `None` from when it is detached until the next frame.
    value: Option<T>,
    /// Whether the game may have changed the value since it was last found valid.
    is_changed: bool,
    /// The warning that says why the attachment is not drawn.
    warning: Option<String>,
    owned: Owned,
}

/// A scene's attachments of one type.
#[derive(Debug)]
#[doc(hidden)]
pub struct Attached<T> {
    entries: Vec<Entry<T>>,
    indices: FxHashMap<NodeId, usize>,
}

impl<T> Default for Attached<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), indices: FxHashMap::default() }
    }
}

impl<T: Attachable> Extension for Attached<T> {
    fn list_textures(&self, scene: &Scene, textures: &mut Vec<TextureId>) {
        textures.extend(self.live(scene).flat_map(|(_, value)| value.textures()));
    }

    fn is_animating(&self, scene: &Scene) -> bool {
        self.live(scene).any(|(entry, value)| {
            value.is_animating() && entry.warning.is_none() && is_shown(scene, entry.node)
        })
    }
}

impl<T: Attachable> Attached<T> {
    fn live(&self, scene: &Scene) -> impl Iterator<Item = (&Entry<T>, &T)> {
        let on_live_nodes = self.entries.iter().filter(|entry| scene.transform(entry.node).is_ok());
        on_live_nodes.filter_map(|entry| Some((entry, entry.value.as_ref()?)))
    }

    /// Attaches a value to a node, replacing any attachment of the same type.
    pub fn insert(scene: &mut Scene, node: NodeId, value: T) -> Result<()> {
        scene.transform(node)?;
        validate(scene, &value)?;
        followers::add::<Self>(scene, Self::follow);
        let Self { entries, indices } = scene.extension_mut();
        let index = *indices.entry(node).or_insert(entries.len());
        if index == entries.len() {
            entries.push(Entry {
                node,
                value: None,
                is_changed: true,
                warning: None,
                owned: Owned::default(),
            });
        }
        (entries[index].value, entries[index].is_changed) = (Some(value), true);
        Ok(())
    }

    pub fn get(scene: &Scene, node: NodeId) -> Option<&T> {
        let Self { entries, indices } = scene.extension()?;
        entries[*indices.get(&node)?].value.as_ref()
    }

    pub(crate) fn owned(scene: &Scene, node: NodeId) -> Option<&Owned> {
        let Self { entries, indices } = scene.extension()?;
        Some(&entries[*indices.get(&node)?].owned)
    }

    pub fn slot(scene: &mut Scene, node: NodeId) -> Option<&mut Option<T>> {
        let Self { entries, indices } = scene.extension_mut();
        let entry = &mut entries[*indices.get(&node)?];
        entry.is_changed = true;
        Some(&mut entry.value)
    }

    /// The pass that draws this type, which is added if it is missing.
    pub fn find_or_add_pass(passes: &mut Passes) -> Result<PassId<Drawing<T>>> {
        passes.find().or_else(|_| passes.add(T::STAGE, Drawing { needs: Needs::NOTHING, of: PhantomData }))
    }

    /// Drops detached values and those of removed nodes, and updates the rest. It is called before each frame.
    fn follow(passes: &mut Passes, scene: &mut Scene, targets: &mut [FrameTarget]) -> Result<()> {
        let pass = Self::find_or_add_pass(passes)?;
        let (pass, mut all) = (passes.get_mut(pass)?, std::mem::take(scene.extension_mut::<Self>()));
        let gone =
            all.entries.extract_if(.., |entry| entry.value.is_none() || scene.transform(entry.node).is_err());
        Vec::from_iter(gone).into_iter().for_each(|entry| entry.owned.release(scene));
        if all.entries.len() < all.indices.len() {
            all.indices = all.entries.iter().enumerate().map(|(index, entry)| (entry.node, index)).collect();
        }
        for Entry { node, value, is_changed, warning, owned } in &mut all.entries {
            let Some(value) = value else { continue };
            let checked = if *is_changed { validate(scene, value).map(|()| value.rebuild()) } else { Ok(()) };
            *is_changed = checked.is_err();
            let updated = checked.and_then(|()| value.update(*node, scene));
            *warning =
                updated.and_then(|()| value.maintain(*node, owned, scene, targets)).err().map(|error| {
                    std::mem::take(owned).release(scene);
                    let name = scene
                        .name(*node)
                        .ok()
                        .flatten()
                        .map_or("a node".to_owned(), |name| format!("node {name:?}"));
                    format!("what is attached to {name} is left out: {error}")
                });
            pass.needs = pass.needs.union(value.needs());
        }
        *scene.extension_mut() = all;
        Ok(())
    }
}

/// The pass that draws all attachments of a type.
#[allow(unreachable_pub, reason = "a hidden function returns its handle")]
pub struct Drawing<T> {
    /// The union of all needs that this type's attachments have ever had, so that shaders do not change as attachments
    /// come and go.
    needs: Needs,
    of: PhantomData<T>,
}

impl<T: Attachable> Pass for Drawing<T> {
    type State = T::State;

    fn create(&self, gpu: &Gpu) -> Result<T::State> {
        T::create(gpu)
    }

    fn needs(&self, _: &T::State) -> Needs {
        self.needs
    }

    fn plan<'f>(&'f self, state: &'f T::State, view: &mut View<'f>) -> Result<()> {
        let entries = view.scene().extension::<Attached<T>>().map_or(&[][..], |all| &all.entries);
        entries
            .iter()
            .filter_map(|entry| entry.warning.as_ref())
            .for_each(|warning| view.gpu().warn_once(warning));
        let valid = entries.iter().filter(|entry| entry.warning.is_none());
        T::plan(
            &Vec::from_iter(valid.filter_map(|entry| Some((entry.node, entry.value.as_ref()?)))),
            state,
            view,
        )
    }
}
