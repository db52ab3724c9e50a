//! `cuport migrate --beside`: the migrated project as one more back end, in a folder of the project.

use std::path::{Path, PathBuf};

use anstream::eprintln;
use anyhow::{Result, bail};

use crate::build::beside::{Beside, differ_by_switch};
use crate::output::findings::shown;
use crate::output::guard;
use crate::output::terminal::printable;
use crate::output::tree::{self, Tree};
use crate::source::{STATE_FOLDER, Target};

/// The folder for the copy: one that is named for the target, unless the project has such a one.
pub fn default_folder(root: &Path, target: Target) -> PathBuf {
    let own = root.join(target.name());
    match own.symlink_metadata().is_ok() && !own.join(STATE_FOLDER).exists() {
        true => root.join(format!("cuport-{}", target.name())),
        false => own,
    }
}

/// Takes what the CUDA build has made out of `tree`, which is to be written to `out`.
pub fn prepare(tree: &mut Tree, out: &Path) -> Result<Beside> {
    let beside = Beside::new(tree.project, &tree::relative(out, &tree.project.root));
    if let Some(path) = &beside.searches_all {
        bail!(
            "{} takes in the sources of every folder, so it would build the copy too: \
             name a folder outside the project, as in --beside=../copy",
            path.display()
        );
    }
    for product in &beside.products {
        tree.entries.remove(product.as_path());
    }
    Ok(beside)
}

/// Adds the switch to the project's own build files, and says how to use it.
pub fn add_switches(beside: &Beside, tree: &Tree) -> Result<()> {
    let (project, name) = (tree.project, tree.project.settings.target.name());
    for (path, text) in &beside.switches {
        let full = project.root.join(path);
        guard::amend(&full, text, |old| differ_by_switch(old, text))?;
        let option = match path.ends_with("CMakeLists.txt") {
            true => format!("-DCUPORT_BACKEND={name}"),
            false => format!("CUPORT_BACKEND={name}"),
        };
        let file = printable(&shown(&full));
        eprintln!("{file} builds CUDA as before, and the copy with {option}.");
    }
    if beside.switches.is_empty() {
        eprintln!(
            "No Makefile or CMakeLists.txt could get a switch: build the copy in its folder."
        );
    }
    Ok(())
}
