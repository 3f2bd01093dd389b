//! Where each input's output goes. Clashes are refused before anything is written.

use super::Args;
use crate::input::{is_standard, name};
use crate::output;
use crate::report::usage;
use anyhow::Result;
use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

pub struct Job<'a> {
    pub input: &'a Path,
    pub output: PathBuf,
}

pub fn jobs(args: &Args) -> Result<Vec<Job<'_>>> {
    match (&args.output, &args.files[..]) {
        (Some(output), [input]) => output::spare(input, output)?,
        (Some(_), _) => return Err(usage("-o names the output of one input; use --out-dir for several")),
        (None, _) => {}
    }
    let jobs: Vec<_> = args.files.iter().map(|input| Job { input, output: destination(args, input) }).collect();

    // Only paths that end alike are looked at more closely, so the usual batch costs no system call.
    let mut uses: HashMap<Option<&OsStr>, Vec<(&Path, Option<&Path>)>> = HashMap::with_capacity(2 * jobs.len());
    for job in jobs.iter().filter(|job| !is_standard(job.input)) {
        uses.entry(job.input.file_name()).or_default().push((job.input, None));
    }
    let outputs = jobs.iter().map(|job| (job.output.as_path(), job.input));
    for (path, writer) in outputs.chain(args.stats.as_deref().map(|path| (path, Path::new("--stats")))) {
        let namesakes = uses.entry(path.file_name()).or_default();
        if let Some((_, earlier)) = namesakes.iter().find(|(other, _)| same_file(path, other)) {
            return Err(match earlier {
                Some(earlier) => {
                    usage(format!("{} and {} would both write {}", name(earlier), name(writer), path.display()))
                }
                None => output::overwrites_input(path),
            });
        }
        namesakes.push((path, Some(writer)));
    }
    Ok(jobs)
}

fn destination(args: &Args, input: &Path) -> PathBuf {
    match (&args.output, &args.out_dir) {
        (Some(output), _) => output.clone(),
        (None, None) if is_standard(input) => input.into(),
        (None, folder) => folder.as_deref().unwrap_or(Path::new("")).join(output::name_for(input, args.emit.suffix())),
    }
}

/// For two paths with the same last part, which need not exist yet.
fn same_file(a: &Path, b: &Path) -> bool {
    let folder = |path: &Path| Path::new(".").join(path.parent()?).canonicalize().ok();
    a == b || folder(a).is_some_and(|folder_of_a| Some(folder_of_a) == folder(b))
}
