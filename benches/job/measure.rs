//! What one run of the binary takes. Reads `/proc`, so it needs Linux.

use std::fmt;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::Scene;
use crate::support::scene::Ran;

/// Linux reports times to programs in hundredths of a second, whatever its own clock.
const TICK: Duration = Duration::from_millis(10);

pub struct Measured {
    pub wall: Duration,
    /// User and system time of the binary alone.
    pub cpu: Duration,
    pub peak_megabytes: f64,
    pub searches: usize,
    /// What each command printed with `--json`.
    pub summaries: Vec<Value>,
}

impl fmt::Display for Measured {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { wall, cpu, peak_megabytes, searches, .. } = self;
        write!(out, "{wall:.1?}, {cpu:.1?} of CPU, peak {peak_megabytes:.0} MB, {searches} searches")
    }
}

/// Runs the main job on `list.csv`, and insists that all of its `rows` match.
pub fn measure(scene: &Scene, rows: usize, flags: &[&str]) -> Measured {
    let run = measure_commands(scene, &[&[&["--input", "list.csv"], flags].concat()]);
    assert_eq!(run.summaries[0]["matched"], rows);
    run
}

/// Runs the commands at the same time, and insists that they succeed. The peak is that of the largest.
pub fn measure_commands(scene: &Scene, commands: &[&[&str]]) -> Measured {
    let quiet = |arguments: &&[&str]| {
        let mut command = scene.command(arguments);
        command.args(["--quiet", "--json", "--amap-monthly-calls", "0"]);
        command
    };
    let (run, outputs) = measure_processes(scene, commands.iter().map(quiet).collect());
    Measured { summaries: outputs.iter().map(|output| serde_json::from_str(output).unwrap()).collect(), ..run }
}

/// Writes the report of the whole database.
pub fn measure_report(scene: &Scene) -> Measured {
    measure_processes(scene, vec![scene.command(&["report"])]).0
}

/// Also returns what each one printed.
fn measure_processes(scene: &Scene, mut commands: Vec<Command>) -> (Measured, Vec<String>) {
    let (cpu_before, start) = (cpu_of_finished_children(), Instant::now());
    let mut children: Vec<_> = commands.iter_mut().map(|command| command.spawn().unwrap()).collect();
    let (mut peak_megabytes, mut searches) = (0.0, 0);
    while children.iter_mut().any(|child| child.try_wait().unwrap().is_none()) {
        peak_megabytes = children.iter().filter_map(|child| peak_memory(child.id())).fold(peak_megabytes, f64::max);
        searches += scene.server.take_searches().len();
        std::thread::sleep(TICK);
    }
    let (wall, cpu) = (start.elapsed(), cpu_of_finished_children().saturating_sub(cpu_before));
    let outputs = children.into_iter().map(|child| Ran::from(child).exits(0).stdout.clone()).collect();
    searches += scene.server.take_searches().len();
    (Measured { wall, cpu, peak_megabytes, searches, summaries: Vec::new() }, outputs)
}

/// With that of the process which is reading a workbook for it, if there is one.
pub fn peak_memory(process: u32) -> Option<f64> {
    let threads = std::fs::read_dir(format!("/proc/{process}/task")).ok()?.flatten();
    let children = threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok());
    let of_children: f64 = children.filter_map(|child| peak_memory(child.trim().parse().ok()?)).sum();
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?;
    Some(kilobytes.parse::<f64>().ok()? / 1024.0 + of_children)
}

/// `cutime` and `cstime`, the 16th and 17th fields. The second field is a name, which may hold spaces.
fn cpu_of_finished_children() -> Duration {
    let stat = std::fs::read_to_string("/proc/self/stat").unwrap();
    let after_name = stat.rsplit_once(')').unwrap().1.split_whitespace();
    TICK * after_name.skip(13).take(2).map(|ticks| ticks.parse::<u32>().unwrap()).sum()
}
