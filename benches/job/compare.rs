//! Two lists of the same shops, spelt differently, of which a tenth are the branches of one chain.

use std::fmt::Write;

use crate::measure::measure_commands;
use crate::support::Scene;
use crate::word;

pub fn run() {
    for (rows, has_points) in [(5_000, true), (50_000, true), (50_000, false)] {
        let scene = Scene::new();
        let header = if has_points { "name,city,address,lng,lat\n" } else { "name,city,address\n" };
        let (mut ours, mut theirs) = (header.to_owned(), header.to_owned());
        for number in 0..rows {
            let brand = if number % 10 == 0 { "赤岩火锅".into() } else { format!("{}小馆", word(number)) };
            let (branch, address) =
                (word(number * 7 % 70_000), format!("{}路{}号", word(number / 40), number % 40 * 9 + 1));
            let (lng, lat) = (120.0 + (number % 250) as f64 * 0.002, 30.0 + (number / 250) as f64 * 0.002);
            let point = |shift: f64| if has_points { format!(",{:.6},{lat:.6}", lng + shift) } else { String::new() };
            writeln!(ours, "{brand}({branch}店),杭州,{address}{}", point(0.0)).unwrap();
            writeln!(theirs, "{brand} {branch}店,杭州市,西湖区{address}1层{}", point(0.0002)).unwrap();
        }
        scene.write("a.csv", ours);
        scene.write("b.csv", theirs);
        let run = measure_commands(&scene, &[&["compare", "a.csv", "b.csv", "--output", "out.xlsx"]]);
        let how = if has_points { "with" } else { "without" };
        println!("{rows} rows against {rows}, {how} coordinates: {run}, {} pairs", run.summaries[0]["both"]);
    }
}
