//! The stable diagnostic codes. Each has its explanation in `explain/CODE.md`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Severity;

macro_rules! codes {
    ($($variant:ident $name:literal $severity:ident,)*) => {
        /// Names a kind of diagnostic. Users' files hold these names, so they never change.
        #[derive(
            Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize,
            JsonSchema,
        )]
        pub enum Code {
            $(#[serde(rename = $name)] $variant,)*
        }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Code::$variant => $name,)*
                }
            }

            /// The severity in code that nvcc compiles.
            pub fn severity(self) -> Severity {
                match self {
                    $(Code::$variant => Severity::$severity,)*
                }
            }

            /// Markdown: a summary line, then why it matters and what to do.
            pub fn explanation(self) -> &'static str {
                match self {
                    $(Code::$variant => include_str!(concat!("explain/", $name, ".md")),)*
                }
            }
        }
    };
}

codes! {
    // Names
    UnknownName "unknown-name" Error,
    NoEquivalent "no-equivalent" Error,
    Differs "differs" Warning,

    // Device code
    UnreadConstruct "unread-construct" Error,
    ExitBeforeBarrier "exit-before-barrier" Error,
    DivergentWarp "divergent-warp" Error,
    SpinWait "spin-wait" Error,
    Recursion "recursion" Error,
    VirtualCall "virtual-call" Error,
    FunctionPointer "function-pointer" Error,
    DeviceAllocation "device-allocation" Error,
    DeviceLaunch "device-launch" Error,

    // Runtime
    ModuleLoading "module-loading" Error,
    RuntimeCompilation "runtime-compilation" Error,
    GraphicsInterop "graphics-interop" Error,
    InterProcess "inter-process" Error,
    VirtualMemory "virtual-memory" Error,

    // Inline PTX
    InlinePtx "inline-ptx" Error,

    // Libraries
    UnportedLibrary "unported-library" Error,
    RandomStreamDiffers "random-stream-differs" Warning,

    // HIP
    DeviceBinary "device-binary" Error,
    NvidiaAssembly "nvidia-assembly" Error,
    VectorOperator "vector-operator" Warning,
    WavefrontLock "wavefront-lock" Warning,

    // Exported kernels
    NotExportable "not-exportable" Error,

    // Build files
    BuildSource "build-source" Error,
    BuildOption "build-option" Error,
    BuildStep "build-step" Error,
    BuildSystem "build-system" Error,

    // Input files
    OutsideRoot "outside-root" Error,
    Excluded "excluded" Error,
    OldName "old-name" Error,
    OtherLanguage "other-language" Error,
    Encoding "encoding" Error,
    TooLarge "too-large" Error,
    BinaryFile "binary-file" Warning,
    BrokenLink "broken-link" Warning,
    MissingInclude "missing-include" Error,
    TooDeep "too-deep" Error,
    Internal "internal" Error,
}

impl Code {
    pub fn from_name(name: &str) -> Option<Code> {
        Code::ALL.iter().copied().find(|code| code.name() == name)
    }

    /// The explanation under a line that names the code, in Markdown.
    pub fn article(self) -> String {
        let (name, severity) = (self.name(), self.severity().name());
        format!("`{name}` ({severity})\n\n{}", self.explanation())
    }

    /// The first line of the explanation.
    pub fn summary(self) -> &'static str {
        self.explanation().lines().next().unwrap_or_default()
    }
}
