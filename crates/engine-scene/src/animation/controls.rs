//! Starting, fading, listing and stopping an animator's playbacks.

use std::ops::Range;

use super::{Animator, Clip, Playback, playback::Role, played_range::PlayedRange};
use crate::error::Result;

impl Animator {
    pub(super) fn find(&self, name: &str) -> Result<usize> {
        Clip::find(&self.clips, name)
    }

    /// The index of a clip's playback in `playing`. An earlier run that is fading out comes before it, and a gait does
    /// not count, since it belongs to its blend.
    fn place_of(&self, clip: usize) -> Option<usize> {
        self.playing.iter().rposition(|own| own.clip == clip && !matches!(own.role, Role::Gait { .. }))
    }

    pub(super) fn push(&mut self, clip: usize) -> &mut Playback {
        self.playing.push_mut(Playback::new(clip, self.clips[clip].duration()))
    }

    /// Starts a clip, looping, beside any that play already. A clip that is playing already plays on, and no longer
    /// fades out. A clip that does not loop restarts if it has finished or is fading out, unless it is asked for in
    /// every frame.
    pub fn play(&mut self, name: &str) -> Result<&mut Playback> {
        self.find(name).map(|clip| self.start(clip))
    }

    /// Starts every clip, as a file with one clip for each object needs. Each clip loops by itself.
    pub fn play_all(&mut self) -> &mut [Playback] {
        (0..self.clips.len()).for_each(|clip| _ = self.start(clip));
        &mut self.playing
    }

    pub(super) fn start(&mut self, clip: usize) -> &mut Playback {
        let Some(place) = self.place_of(clip) else { return self.push(clip) };
        let playback = &mut self.playing[place];
        playback.ask_again();
        playback.cancel_fade_out();
        playback
    }

    /// Fades a clip in, and every other that is neither masked nor additive out. Calling it again for the same clip
    /// changes nothing, except that the clip restarts when [`play`](Self::play) would.
    pub fn cross_fade(&mut self, name: &str, seconds: f32) -> Result<&mut Playback> {
        let clip = self.find(name)?;
        let place = match self.place_of(clip) {
            Some(place) if self.playing[place].needs_restart() => self.run_again(place, seconds),
            Some(place) => {
                self.playing[place].ask_again();
                place
            }
            None => {
                // If the clip is a gait of the blend that it replaces, it takes that gait's time, so that the feet stay
                // in step.
                let time = self.playing.iter().rfind(|gait| gait.clip == clip).map_or(0.0, |gait| gait.time);
                let playback = self.push(clip);
                (playback.time, playback.fade) = (time, 0.0);
                self.playing.len() - 1
            }
        };
        self.fade_to(place..place + 1, seconds);
        Ok(&mut self.playing[place])
    }

    /// Starts a second run while the first fades out, since rewinding the first would make the pose jump. Returns the
    /// second run's index.
    fn run_again(&mut self, place: usize, seconds: f32) -> usize {
        let mut again = self.playing[place].clone();
        again.ask_again();
        (again.fade, again.fade_rate, again.played) = (0.0, 0.0, PlayedRange::default());
        self.playing[place].fade_out(seconds);
        self.playing.insert(place + 1, again);
        place + 1
    }

    pub(super) fn fade_to(&mut self, chosen: Range<usize>, seconds: f32) {
        let needs_fade_in = |own: &Playback| own.is_fading_out() || (own.fade_rate == 0.0 && own.fade < 1.0);
        // All fades then end together, so the weights keep their sum and the rest pose does not show through.
        let is_new = self.playing[chosen.clone()].iter().any(needs_fade_in);
        for (place, playback) in self.playing.iter_mut().enumerate() {
            if chosen.contains(&place) {
                if is_new {
                    playback.fade_in_from(playback.fade, seconds);
                }
            } else if playback.is_base() && (is_new || !playback.is_fading_out()) {
                playback.fade_out(seconds);
            }
        }
    }

    /// A clip's playback, if it is playing.
    pub fn playback(&self, name: &str) -> Option<&Playback> {
        let clip = self.find(name).ok()?;
        self.playing.iter().rfind(|playback| playback.clip == clip)
    }

    /// A clip's playback, if it is playing.
    pub fn playback_mut(&mut self, name: &str) -> Option<&mut Playback> {
        let clip = self.find(name).ok()?;
        self.playing.iter_mut().rfind(|playback| playback.clip == clip)
    }

    /// Every playback with its clip, in the order in which they started. A clip is listed twice while it cross-fades
    /// into itself.
    pub fn playbacks(&self) -> impl Iterator<Item = (&Clip, &Playback)> {
        self.playing.iter().map(|playback| (&self.clips[playback.clip], playback))
    }

    /// As [`playbacks`](Self::playbacks), to change them.
    pub fn playbacks_mut(&mut self) -> impl Iterator<Item = (&Clip, &mut Playback)> {
        self.playing.iter_mut().map(|playback| (&self.clips[playback.clip], playback))
    }

    /// Stops every clip. The nodes stay as they are.
    pub fn stop(&mut self) {
        self.playing.clear();
    }

    /// Whether any clip is playing.
    pub fn is_playing(&self) -> bool {
        !self.playing.is_empty()
    }
}
