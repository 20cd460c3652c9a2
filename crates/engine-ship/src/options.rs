//! What to build.

/// The choices of a build. Those that cargo also has mean the same.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Options {
    /// The package with the game, in a workspace. Several are built together.
    #[arg(long = "package", short, value_name = "NAME")]
    pub packages: Vec<String>,
    /// The binary to ship, if there are several.
    #[arg(long = "bin", value_name = "NAME")]
    pub bins: Vec<String>,
    /// An example to ship.
    #[arg(long = "example", value_name = "NAME")]
    pub examples: Vec<String>,
    /// The game's features to turn on.
    #[arg(long, short = 'F', value_name = "LIST")]
    pub features: Vec<String>,
    /// Turns the game's default features off.
    #[arg(long)]
    pub no_default_features: bool,
    /// Builds quickly, and keeps every check and message. The site is several times as large.
    #[arg(long)]
    pub dev: bool,
    /// Keeps the functions' names, for a profiler.
    #[arg(long)]
    pub keep_names: bool,
}

impl Options {
    pub(crate) fn feature_flags(&self) -> impl Iterator<Item = String> {
        let features = self.features.iter().map(|list| format!("--features={list}"));
        features.chain(self.no_default_features.then(|| "--no-default-features".to_owned()))
    }
}
