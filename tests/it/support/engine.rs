//! The private container engines that `.ci/run` starts, and the images that they have.

use std::os::unix::fs::symlink;

use super::Project;

/// The address that the machine has on the engine's own bridge, which leads nowhere else.
pub const BRIDGE: &str = "192.0.2.1";

impl Project {
    /// Docker has the images `busybox`, `python`, `agents` and `no-shell`.
    pub fn with_docker(self) -> Self {
        self.with_engine("docker")
    }

    /// Podman has only `busybox`.
    pub fn with_engine(self, name: &str) -> Self {
        let engines = std::env::var("SPINLOOP_TEST_ENGINES").expect("`.ci/run` sets it");
        let client = format!("{engines}/{name}/bin/{name}");
        symlink(client, self.path(&format!("../bin/{name}"))).unwrap();
        self
    }

    /// The ids of Docker's containers that have the workdir mounted, running or not.
    pub fn containers(&self) -> Vec<String> {
        let listing = self.sh(r#"docker ps --all --quiet --filter "volume=$(pwd -P)""#);
        listing.lines().map(String::from).collect()
    }
}
