//! Makes the user's folders read-only for a command and all that it starts, whatever path it takes.
//!
//! The command gets a mount namespace of its own, which needs Linux 5.12 and no privileges.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

/// Real, absolute paths.
#[derive(Clone, Debug, Default)]
pub struct Shield {
    pub read_only: BTreeSet<PathBuf>,
    /// Folders that stay writable though they lie inside one of those.
    scratch: Vec<PathBuf>,
}

impl Shield {
    pub fn new(build_dir: PathBuf) -> Shield {
        let caches = ["CCACHE_DIR", "SCCACHE_DIR"].map(std::env::var_os);
        let caches = caches.into_iter().flatten().map(PathBuf::from);
        let all = [build_dir, std::env::temp_dir()]
            .into_iter()
            .chain(dirs::cache_dir());
        Shield {
            read_only: BTreeSet::new(),
            scratch: all.chain(caches).flat_map(std::fs::canonicalize).collect(),
        }
    }

    /// Whether this system allows it. Containers often do not.
    pub fn works() -> bool {
        static WORKS: LazyLock<bool> = LazyLock::new(|| {
            let mut trial = Command::new("/bin/sh");
            let mut shield = Shield::default();
            shield.read_only.insert(std::env::temp_dir());
            shield.raise(trial.args(["-c", ""])) && trial.status().is_ok_and(|end| end.success())
        });
        *WORKS
    }

    pub fn cover(&self, command: &mut Command) {
        if Shield::works() {
            self.raise(command);
        }
    }

    #[cfg(not(target_os = "linux"))]
    fn raise(&self, _: &mut Command) -> bool {
        false
    }

    #[cfg(target_os = "linux")]
    fn raise(&self, command: &mut Command) -> bool {
        use std::os::unix::process::CommandExt;

        let is_inside = |path: &&PathBuf| {
            let mut above = path.ancestors().skip(1);
            above.any(|folder| self.read_only.contains(folder))
        };
        // Compilers need somewhere to write, even for a project that is the temporary folder.
        if (std::env::temp_dir().canonicalize()).is_ok_and(|it| self.read_only.contains(&it)) {
            command.envs(self.scratch.first().map(|build_dir| ("TMPDIR", build_dir)));
        }
        let read_only = self.read_only.iter().map(|path| (path, true));
        let scratch = self
            .scratch
            .iter()
            .filter(is_inside)
            .map(|path| (path, false));
        // A later mount hides those below it, so outer folders go first.
        let mounts = BTreeSet::from_iter(read_only.chain(scratch));
        let namespace = linux::Namespace::new(mounts, command.get_current_dir());
        // SAFETY: `enter` makes system calls only. It neither allocates nor locks.
        unsafe { command.pre_exec(move || namespace.enter()) };
        true
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use std::collections::BTreeSet;
    use std::ffi::{CStr, CString};
    use std::io;
    use std::os::unix::ffi::OsStrExt;
    use std::path::{Path, PathBuf};
    use std::ptr::null;

    use rustix::process::{chdir, getegid, geteuid};

    /// Everything is spelt out beforehand, since the child of a threaded process must not allocate.
    pub struct Namespace {
        mounts: Vec<(CString, bool)>,
        folder: CString,
        /// What makes the user the same in a user namespace.
        identity: [(&'static CStr, String); 3],
    }

    fn checked(result: impl Into<i64>) -> io::Result<i64> {
        Some(result.into())
            .filter(|&result| result >= 0)
            .ok_or_else(io::Error::last_os_error)
    }

    impl Namespace {
        pub fn new(mounts: BTreeSet<(&PathBuf, bool)>, folder: Option<&Path>) -> Namespace {
            let spelt = |path: &Path| CString::new(path.as_os_str().as_bytes()).unwrap_or_default();
            let same = |id: u32| format!("{id} {id} 1");
            Namespace {
                mounts: Vec::from_iter(mounts.iter().map(|&(path, fixed)| (spelt(path), fixed))),
                folder: spelt(folder.unwrap_or(Path::new("."))),
                identity: [
                    (c"/proc/self/setgroups", "deny".to_owned()),
                    (c"/proc/self/uid_map", same(geteuid().as_raw())),
                    (c"/proc/self/gid_map", same(getegid().as_raw())),
                ],
            }
        }

        pub fn enter(&self) -> io::Result<()> {
            // SAFETY: Every pointer is null, or to a C string or a value that outlives the call.
            unsafe {
                if libc::unshare(libc::CLONE_NEWNS) != 0 {
                    checked(libc::unshare(libc::CLONE_NEWUSER | libc::CLONE_NEWNS))?;
                    for (path, text) in &self.identity {
                        let file =
                            checked(libc::open(path.as_ptr(), libc::O_WRONLY | libc::O_CLOEXEC))?;
                        checked(libc::write(file as i32, text.as_ptr().cast(), text.len()) as i64)?;
                    }
                }
                // Or the mounts would show outside.
                let apart = libc::MS_REC | libc::MS_SLAVE;
                checked(libc::mount(null(), c"/".as_ptr(), null(), apart, null()))?;
                for (path, is_read_only) in &self.mounts {
                    let (path, bind) = (path.as_ptr(), libc::MS_REC | libc::MS_BIND);
                    checked(libc::mount(path, path, null(), bind, null()))?;
                    let mut change: libc::mount_attr = std::mem::zeroed();
                    match is_read_only {
                        true => change.attr_set = libc::MOUNT_ATTR_RDONLY,
                        false => change.attr_clr = libc::MOUNT_ATTR_RDONLY,
                    }
                    let (call, size) = (libc::SYS_mount_setattr, size_of_val(&change));
                    let (here, below) = (libc::AT_FDCWD, libc::AT_RECURSIVE);
                    checked(libc::syscall(
                        call,
                        here,
                        path,
                        below,
                        &raw const change,
                        size,
                    ))?;
                }
            }
            // The working folder was entered on the old mount.
            Ok(chdir(&*self.folder)?)
        }
    }
}
