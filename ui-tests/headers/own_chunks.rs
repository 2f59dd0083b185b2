use batch::batch;

struct Stereo(Vec<f32>);

impl std::ops::Deref for Stereo {
    type Target = [f32];
    fn deref(&self) -> &[f32] { &self.0 }
}

impl Stereo {
    fn chunks(&self, frames: usize) -> std::slice::Chunks<'_, f32> { self.0.chunks(2 * frames) }
}

fn own_chunks(sound: &mut Stereo, mut peak: f32) -> f32 {
    batch!(for frames in sound.chunks(64) { peak = peak.max(frames[0]); });
    peak
}

fn main() {}
