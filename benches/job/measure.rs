//! What one run of the binary takes. Reads `/proc`, so it needs Linux.

use std::time::{Duration, Instant};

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
}

/// Runs the main job on `list.csv`, and insists that all of its `rows` match.
pub fn measure(scene: &Scene, rows: usize, flags: &[&str]) -> Measured {
    let (cpu_before, start) = (cpu_of_finished_children(), Instant::now());
    let mut child = scene.start(&[&["--quiet", "--json", "--amap-monthly-calls", "0"], flags].concat());
    let (mut peak_megabytes, mut searches) = (0.0, 0);
    while child.try_wait().unwrap().is_none() {
        peak_megabytes = peak_memory(child.id()).unwrap_or(peak_megabytes);
        searches += scene.server.take_searches().len();
        std::thread::sleep(TICK);
    }
    let (wall, cpu) = (start.elapsed(), cpu_of_finished_children().saturating_sub(cpu_before));
    assert_eq!(Ran::from(child).exits(0).json()["matched"], rows);
    Measured { wall, cpu, peak_megabytes, searches: searches + scene.server.take_searches().len() }
}

fn peak_memory(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?;
    Some(kilobytes.parse::<f64>().ok()? / 1024.0)
}

/// `cutime` and `cstime`, the 16th and 17th fields. The second field is a name, which may hold spaces.
fn cpu_of_finished_children() -> Duration {
    let stat = std::fs::read_to_string("/proc/self/stat").unwrap();
    let after_name = stat.rsplit_once(')').unwrap().1.split_whitespace();
    TICK * after_name.skip(13).take(2).map(|ticks| ticks.parse::<u32>().unwrap()).sum()
}
