//! CUDA's function and variable qualifiers, and PyTorch's macros for them.

use bitflags::bitflags;

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Qualifiers: u8 {
        const GLOBAL = 1;
        const DEVICE = 2;
        const HOST = 4;
        const SHARED = 8;
        const CONSTANT = 16;
        const MANAGED = 32;
        /// A function with one of these is compiled for the device.
        const ON_DEVICE = 1 | 2;
        /// A variable with one of these lives on the device.
        const STORAGE = 2 | 8 | 16 | 32;
    }
}

impl Qualifiers {
    pub fn of(word: &str) -> Self {
        match word {
            "__global__" => Self::GLOBAL,
            "__device__" | "C10_DEVICE" => Self::DEVICE,
            "__host__" | "C10_HOST" => Self::HOST,
            "C10_HOST_DEVICE" => Self::HOST | Self::DEVICE,
            "__shared__" => Self::SHARED,
            "__constant__" => Self::CONSTANT,
            "__managed__" => Self::MANAGED,
            _ => Self::empty(),
        }
    }

    pub fn any(self, of: Self) -> bool {
        self.intersects(of)
    }

    /// The function never runs on the host.
    pub fn is_device_only(self) -> bool {
        self.any(Self::ON_DEVICE) && !self.any(Self::HOST)
    }
}
