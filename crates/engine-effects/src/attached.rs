//! Values that nodes carry, and the pass that draws all of one type.

use std::cell::RefCell;

use engine_render::{Needs, Pass, Result, Stage, View};
use engine_resources::Gpu;
use engine_scene::{NodeId, Scene, TextureId};
use rustc_hash::FxHashMap;

/// What `Engine::attach` puts on a node. It follows the node, is hidden with it, is seen in its layers, and goes when it goes.
pub trait Attachment: Drawn {}

impl<T: Drawn> Attachment for T {}

/// How a type of attachment is drawn. No game can name it, so it may change.
#[allow(missing_docs, unreachable_pub, reason = "it seals a public trait")]
pub trait Drawn: Sized + 'static {
    /// What its pass keeps on the GPU.
    type State: 'static;

    /// After every term of the lighting, and before the blended objects.
    const STAGE: Stage = Stage::Sky;

    /// Fields are public, so it is called before each frame too.
    fn check(&self) -> Result<()>;

    /// Those that its node is to keep in the scene.
    fn textures(&self) -> impl Iterator<Item = TextureId> {
        std::iter::empty()
    }

    /// Called before each frame, for what needs to query the scene.
    fn follow(&mut self, _node: NodeId, _scene: &mut Scene) -> Result<()> {
        Ok(())
    }

    fn create(gpu: &Gpu) -> Result<Self::State>;

    fn needs(&self) -> Needs {
        Needs::NOTHING
    }

    /// `all` are on live nodes, from the first that was attached.
    fn plan<'f>(all: &mut [(NodeId, Self)], state: &'f Self::State, view: &mut View<'f>) -> Result<()>;
}

/// The pass that holds and draws every attachment of a type. `Engine::attach` adds it.
#[derive(Debug)]
pub struct Attached<T>(RefCell<Register<T>>);

#[derive(Debug)]
struct Register<T> {
    all: Vec<(NodeId, T)>,
    places: FxHashMap<NodeId, usize>,
}

impl<T> Register<T> {
    fn note_places(&mut self) {
        self.places = self.all.iter().enumerate().map(|(place, &(node, _))| (node, place)).collect();
    }
}

impl<T> Default for Attached<T> {
    fn default() -> Self {
        Self(RefCell::new(Register { all: Vec::new(), places: FxHashMap::default() }))
    }
}

impl<T: Attachment> Attached<T> {
    /// Where it belongs in the frame.
    pub const STAGE: Stage = T::STAGE;

    /// Puts a value on a node, in place of any of its type.
    pub fn insert(&mut self, scene: &mut Scene, node: NodeId, value: T) -> Result<()> {
        scene.transform(node)?;
        value.check()?;
        value.textures().try_for_each(|texture| scene.hold_texture(node, texture))?;
        let Register { all, places } = self.0.get_mut();
        let place = *places.entry(node).or_insert(all.len());
        match all.get_mut(place) {
            Some(held) => held.1 = value,
            None => all.push((node, value)),
        }
        Ok(())
    }

    /// A node's value.
    pub fn get_mut(&mut self, node: NodeId) -> Option<&mut T> {
        let Register { all, places } = self.0.get_mut();
        Some(&mut all[*places.get(&node)?].1)
    }

    /// Forgets removed nodes, and checks the values. An `Engine` calls it before each frame.
    pub fn follow(&mut self, scene: &mut Scene) -> Result<()> {
        let register = self.0.get_mut();
        register.all.retain(|&(node, _)| scene.transform(node).is_ok());
        if register.all.len() < register.places.len() {
            register.note_places();
        }
        register
            .all
            .iter_mut()
            .try_for_each(|(node, value)| value.check().and_then(|()| value.follow(*node, scene)))
    }

    /// Takes a node's value off.
    pub fn remove(&mut self, node: NodeId) -> Option<T> {
        let register = self.0.get_mut();
        let (_, value) = register.all.remove(*register.places.get(&node)?);
        register.note_places();
        Some(value)
    }
}

impl<T: Attachment> Pass for Attached<T> {
    type State = T::State;

    fn create(&self, gpu: &Gpu) -> Result<T::State> {
        T::create(gpu)
    }

    fn needs(&self, _: &T::State) -> Needs {
        self.0.borrow().all.iter().map(|(_, value)| value.needs()).collect()
    }

    fn plan<'f>(&'f self, state: &'f T::State, view: &mut View<'f>) -> Result<()> {
        T::plan(&mut self.0.borrow_mut().all, state, view)
    }
}
