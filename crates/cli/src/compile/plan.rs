//! Where each input's output goes. Clashes are refused before anything is written.

use super::Args;
use crate::input::{is_standard, name};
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
    if args.output.is_some() && args.files.len() > 1 {
        return Err(usage("-o names the output of one input; use --out-dir for several"));
    }
    let jobs: Vec<_> = args.files.iter().map(|input| Job { input, output: output(args, input) }).collect();

    // Only paths that end alike are looked at more closely, so the usual batch costs no system call.
    let mut uses: HashMap<Option<&OsStr>, Vec<(&Path, Option<&Path>)>> = HashMap::with_capacity(2 * jobs.len());
    for job in jobs.iter().filter(|job| !is_standard(job.input)) {
        uses.entry(job.input.file_name()).or_default().push((job.input, None));
    }
    let outputs = jobs.iter().map(|job| (job.output.as_path(), job.input));
    for (path, writer) in outputs.chain(args.stats.as_deref().map(|path| (path, Path::new("--stats")))) {
        let namesakes = uses.entry(path.file_name()).or_default();
        if let Some((_, earlier)) = namesakes.iter().find(|(other, _)| same_file(path, other)) {
            let (path, writer) = (path.display(), name(writer));
            return Err(usage(match earlier {
                Some(earlier) => format!("{} and {writer} would both write {path}", name(earlier)),
                None => format!("the output {path} would overwrite an input"),
            }));
        }
        namesakes.push((path, Some(writer)));
    }
    Ok(jobs)
}

fn output(args: &Args, input: &Path) -> PathBuf {
    let stem = match (&args.output, &args.out_dir) {
        (Some(output), _) => return output.clone(),
        (None, None) if is_standard(input) => return input.into(),
        _ if is_standard(input) => Some(OsStr::new("stdin")),
        _ if input.extension().is_some_and(|extension| extension == "ll") => input.file_stem(),
        _ => input.file_name(),
    };
    let mut file = stem.unwrap_or_default().to_owned();
    file.push(args.emit.suffix());
    args.out_dir.as_deref().unwrap_or(Path::new("")).join(file)
}

/// For two paths with the same last part, which need not exist yet.
fn same_file(a: &Path, b: &Path) -> bool {
    let folder = |path: &Path| Path::new(".").join(path.parent()?).canonicalize().ok();
    a == b || folder(a).is_some_and(|folder_of_a| Some(folder_of_a) == folder(b))
}
