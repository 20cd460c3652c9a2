//! Values that nodes carry. They are kept in the scene, and one pass draws all of a type.

use std::marker::PhantomData;

use engine_render::{Needs, Pass, Passes, Result, Stage, View};
use engine_resources::Gpu;
use engine_scene::{Extension, NodeId, Scene, TextureId};
use rustc_hash::FxHashMap;

/// What `Engine::attach` puts on a node: one of this crate's types. It follows the node, is hidden with it, is seen in its
/// layers, and goes when it goes.
pub trait Attachable: Drawn {}

impl<T: Drawn> Attachable for T {}

/// How a type of attachment is drawn. No game can name it, so it may change.
#[allow(missing_docs, unreachable_pub, reason = "it seals a public trait")]
pub trait Drawn: Sized + Send + Sync + std::fmt::Debug + 'static {
    /// What its pass keeps on the GPU.
    type State: 'static;

    /// After every term of the lighting, and before the blended objects.
    const STAGE: Stage = Stage::Sky;

    /// Fields are public, so it is called before each frame too.
    fn check(&self) -> Result<()>;

    fn textures(&self) -> impl Iterator<Item = TextureId> {
        std::iter::empty()
    }

    /// Called before each frame.
    fn follow(&mut self, _node: NodeId, _scene: &mut Scene) -> Result<()> {
        Ok(())
    }

    fn create(gpu: &Gpu) -> Result<Self::State>;

    fn needs(&self) -> Needs {
        Needs::NOTHING
    }

    /// `all` are sound, and on live nodes. The first that was attached comes first.
    fn plan<'f>(all: &[(NodeId, &Self)], state: &'f Self::State, view: &mut View<'f>) -> Result<()>;
}

fn check_in<T: Drawn>(scene: &Scene, value: &T) -> Result<()> {
    value.check()?;
    Ok(value.textures().try_for_each(|texture| scene.texture(texture).map(drop))?)
}

#[derive(Debug)]
struct Entry<T> {
    node: NodeId,
    /// `None` from when it is detached until the next frame.
    value: Option<T>,
    /// Why it is left out.
    fault: Option<String>,
}

/// A scene's attachments of one type.
#[derive(Debug)]
#[doc(hidden)]
pub struct Attached<T> {
    entries: Vec<Entry<T>>,
    places: FxHashMap<NodeId, usize>,
}

impl<T> Default for Attached<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), places: FxHashMap::default() }
    }
}

impl<T: Attachable> Extension for Attached<T> {
    fn uses(&self, scene: &Scene, texture: TextureId) -> bool {
        let shows_it = |entry: &&Entry<T>| entry.value.iter().flat_map(T::textures).any(|own| own == texture);
        self.entries.iter().filter(shows_it).any(|entry| scene.transform(entry.node).is_ok())
    }
}

impl<T: Attachable> Attached<T> {
    /// Puts a value on a node, in place of any of its type.
    pub fn insert(scene: &mut Scene, node: NodeId, value: T) -> Result<()> {
        scene.transform(node)?;
        check_in(scene, &value)?;
        let Self { entries, places } = scene.extension_mut();
        let place = *places.entry(node).or_insert(entries.len());
        if place == entries.len() {
            entries.push(Entry { node, value: None, fault: None });
        }
        entries[place].value = Some(value);
        Ok(())
    }

    pub fn get(scene: &Scene, node: NodeId) -> Option<&T> {
        let Self { entries, places } = scene.extension()?;
        entries[*places.get(&node)?].value.as_ref()
    }

    pub fn slot(scene: &mut Scene, node: NodeId) -> Option<&mut Option<T>> {
        let Self { entries, places } = scene.extension_mut();
        Some(&mut entries[*places.get(&node)?].value)
    }

    /// Adds their pass, if there is none. Returns whether it did.
    pub fn add_pass(passes: &mut Passes) -> Result<bool> {
        let is_new = passes.find::<Drawing<T>>().is_err();
        if is_new {
            passes.add(T::STAGE, Drawing::<T> { needs: Needs::NOTHING, of: PhantomData })?;
        }
        Ok(is_new)
    }

    /// Forgets what is gone, and brings the rest up to date. It is called before each frame.
    pub fn follow(passes: &mut Passes, scene: &mut Scene) -> Result<()> {
        let (pass, mut all) =
            (passes.get_mut(passes.find::<Drawing<T>>()?)?, std::mem::take(scene.extension_mut::<Self>()));
        all.entries.retain(|entry| entry.value.is_some() && scene.transform(entry.node).is_ok());
        if all.entries.len() < all.places.len() {
            all.places = all.entries.iter().enumerate().map(|(place, entry)| (entry.node, place)).collect();
        }
        for Entry { node, value, fault } in &mut all.entries {
            let Some(value) = value else { continue };
            *fault = check_in(scene, value).and_then(|()| value.follow(*node, scene)).err().map(|error| {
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

struct Drawing<T> {
    /// All that any has ever had, so that shaders do not change as they come and go.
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
        entries.iter().filter_map(|entry| entry.fault.as_ref()).for_each(|fault| view.gpu().warn_once(fault));
        let sound = entries.iter().filter(|entry| entry.fault.is_none());
        T::plan(
            &Vec::from_iter(sound.filter_map(|entry| Some((entry.node, entry.value.as_ref()?)))),
            state,
            view,
        )
    }
}
