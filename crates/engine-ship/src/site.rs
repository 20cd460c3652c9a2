//! Puts a site together: a page, `game.js`, a folder of code, and the game's assets.

use std::{
    fmt, fs,
    hash::{DefaultHasher, Hasher},
    io::Write,
    path::{Path, PathBuf},
    thread,
};

use anyhow::{Context, Result};
use flate2::{Compression, write::GzEncoder};
use walkdir::WalkDir;

use crate::{
    Options, assets,
    bindings::Binder,
    cargo::{self, Built, Flavor},
    project::{Program, Project, folder_of},
    script::{self, Entry, Manifest},
    shaders, shrink,
};

const GLUE_FILE: &str = "program.js";
const WASM_FILE: &str = "program_bg.wasm";

/// A site that is built.
#[derive(Debug)]
pub struct Site {
    /// The folder to publish.
    pub folder: PathBuf,
    /// For each backend, the gzipped bytes of the page, the scripts and the program. A dev site has none.
    pub downloads: Vec<(&'static str, usize)>,
    /// The files that are asked for before the program has arrived.
    pub preloaded: Vec<String>,
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "The site is in {}", self.folder.display())?;
        self.downloads.iter().try_for_each(|(name, bytes)| {
            write!(f, "\n  {name}: {} kB of code, gzipped", bytes.div_ceil(1000))
        })?;
        self.preloaded.iter().try_for_each(|path| write!(f, "\n  preloads {path:?}"))
    }
}

/// What the sites of one build share.
struct Parts<'p> {
    project: &'p Project,
    binder: Binder,
    options: &'p Options,
    flavors: Vec<(Flavor, Built)>,
    /// Each worker's name and wasm file.
    workers: Vec<(&'p str, PathBuf)>,
}

/// Builds the game in the current folder. Each program's site replaces `sites/NAME` in cargo's target folder.
pub fn build(options: &Options) -> Result<Vec<Site>> {
    let project = Project::find(options)?;
    let (programs, binder) =
        (project.programs(options)?, project.engine_crate("engine-site").and_then(|_| Binder::of(&project))?);
    cargo::ensure_target()?;

    let targets = Vec::from_iter(programs.iter().map(|program| (program.package, program.target)));
    let first = if options.dev { Flavor::Dev } else { Flavor::WebGpu };
    let built = cargo::build(&project, options, first, &targets)?;
    for program in programs.iter().filter(|_| !options.dev) {
        shaders::check(&project, program, built.program(program.package, program.target)?)?;
    }
    let worker_targets = cargo::workers(&project, &built)?;
    let built_workers = cargo::build(&project, options, first, &worker_targets)?;
    let mut workers = Vec::new();
    for (package, target) in worker_targets {
        workers.push((
            target.name.trim_start_matches("worker-"),
            built_workers.program(package, target)?.to_owned(),
        ));
    }
    let needs_second = !options.dev && built.has_feature(project.engine_crate("engine-device")?, "webgl");
    let mut flavors = vec![(first, built)];
    if needs_second {
        flavors.push((Flavor::WebGl2, cargo::build(&project, options, Flavor::WebGl2, &targets)?));
    }

    let parts = Parts { project: &project, binder, options, flavors, workers };
    let shared = parts.write_workers()?;
    let mut sites = Vec::new();
    for batch in programs.chunks(thread::available_parallelism()?.get()) {
        thread::scope(|scope| {
            let threads = Vec::from_iter(
                batch.iter().map(|program| scope.spawn(|| parts.write_site(program, &shared))),
            );
            sites.extend(
                threads
                    .into_iter()
                    .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))),
            );
        });
    }
    sites.into_iter().collect()
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().collect::<Result<Vec<_>, _>>()?;
    Ok(entries
        .into_iter()
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path)
        .collect())
}

fn emptied(folder: PathBuf) -> Result<PathBuf> {
    if folder.exists() {
        fs::remove_dir_all(&folder).with_context(|| format!("cannot remove {folder:?}"))?;
    }
    fs::create_dir_all(&folder).with_context(|| format!("cannot make {folder:?}"))?;
    Ok(folder)
}

fn gzipped_bytes(file: &Path) -> Result<usize> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(&fs::read(file)?)?;
    Ok(encoder.finish()?.len())
}

impl Parts<'_> {
    fn target(&self, folder: &str) -> PathBuf {
        self.project.metadata.target_directory.as_std_path().join(folder)
    }

    fn write_program(&self, wasm: &Path, folder: &Path) -> Result<()> {
        self.binder.bind(wasm, folder)?;
        if !self.options.dev && !self.options.keep_names {
            let (wasm, glue) = (folder.join(WASM_FILE), folder.join(GLUE_FILE));
            let small = shrink::shrunk(&fs::read(&wasm)?, &fs::read_to_string(&glue)?)?;
            fs::write(wasm, small.wasm).and_then(|()| fs::write(glue, small.glue))?;
            // The game's own snippets stay as they are.
            let is_ours = |file: &PathBuf| {
                file.strip_prefix(folder.join("snippets"))
                    .is_ok_and(|path| path.to_string_lossy().starts_with("engine-"))
            };
            for snippet in files_in(folder)?.into_iter().filter(is_ours) {
                fs::write(
                    &snippet,
                    String::from_iter(
                        script::code_lines(&fs::read_to_string(&snippet)?).flat_map(|line| [line, "\n"]),
                    ),
                )?;
            }
        }
        Ok(())
    }

    /// Writes the workers once, and returns their folder.
    fn write_workers(&self) -> Result<PathBuf> {
        let folder = emptied(self.target("ship/workers"))?;
        self.workers.iter().try_for_each(|(name, wasm)| self.write_program(wasm, &folder.join(name)))?;
        Ok(folder)
    }

    /// The last site stays until the new one is whole.
    fn write_site(&self, program: &Program, workers: &Path) -> Result<Site> {
        let (name, sources) =
            (&program.target.name, folder_of(self.project.engine_crate("engine-site")?).join("site"));
        let draft = emptied(self.target("ship/drafts").join(name))?;
        let code = draft.join("code");
        let mut entries = Vec::new();
        for (flavor, built) in &self.flavors {
            let folder = code.join(flavor.name());
            self.write_program(built.program(program.package, program.target)?, &folder)?;
            entries.push(Entry { name: flavor.name(), bytes: folder.join(WASM_FILE).metadata()?.len() });
        }
        fs::write(code.join("worker.js"), script::worker(&sources)?)?;
        for file in files_in(workers)? {
            let copy = code.join("workers").join(file.strip_prefix(workers)?);
            fs::create_dir_all(copy.parent().unwrap_or(&code))?;
            fs::copy(file, copy)?;
        }
        let mut hasher = DefaultHasher::new();
        files_in(&code)?.into_iter().try_for_each(|file| fs::read(file).map(|bytes| hasher.write(&bytes)))?;
        let folder = format!("code-{:08x}/", hasher.finish() as u32);
        let (first, code) = (
            draft.join(&folder).join(entries[0].name),
            fs::rename(&code, draft.join(&folder)).map(|()| draft.join(&folder))?,
        );

        let preload =
            assets::to_preload(program, assets::copy(program, &draft)?, &fs::read(first.join(WASM_FILE))?)?;
        let workers = self.workers.iter().map(|&(name, _)| name.to_owned()).collect();
        let manifest = Manifest { folder, programs: entries, workers, preload };
        let (page, loader) = (draft.join("index.html"), draft.join("game.js"));
        fs::write(
            &loader,
            script::loader(&sources, &manifest, &fs::read_to_string(first.join(GLUE_FILE))?)?,
        )?;
        fs::write(&page, fs::read(program.page().unwrap_or(sources.join("page.html")))?)?;

        let mut downloads = Vec::new();
        for &Entry { name, .. } in manifest.programs.iter().filter(|_| !self.options.dev) {
            let files = files_in(&code.join(name))?;
            downloads.push((
                name,
                files.iter().chain([&page, &loader]).map(|file| gzipped_bytes(file)).sum::<Result<_>>()?,
            ));
        }
        let folder = emptied(self.target("sites").join(name))?;
        fs::remove_dir(&folder).and_then(|()| fs::rename(draft, &folder))?;
        Ok(Site { folder, downloads, preloaded: manifest.preload.into_keys().collect() })
    }
}
