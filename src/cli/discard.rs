//! The system frees a large fleet faster than its destructors do.

/// Whether the process is about to end.
#[derive(Clone, Copy)]
pub struct Discard(pub bool);

impl Discard {
    pub fn leak<T>(self, value: T) {
        if self.0 {
            std::mem::forget(value);
        }
    }

    /// Many packages together could use up the memory.
    pub fn if_single_package(self, packages: usize) -> Discard {
        Discard(self.0 && packages == 1)
    }
}
