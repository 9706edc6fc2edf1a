//! Accuracy and calibration on the invented cities of `fixtures/accuracy/held-out`, which the weights never saw.

use crate::support::Scene;
use crate::support::scene::FIXTURES;

struct Outcome {
    status: String,
    has_right_place: bool,
    best_is_right: bool,
    probability: f64,
}

fn outcomes(city: &str) -> Vec<Outcome> {
    let (scene, folder) = (Scene::new(), format!("{FIXTURES}/accuracy/held-out/{city}"));
    let cases = std::fs::read_to_string(format!("{folder}/cases.csv")).unwrap();
    scene.write("list.csv", &cases);
    scene.run(&["--places", &format!("{folder}/places.csv")]).exits(0);
    let rows = scene.rows(
        "SELECT r.status, COALESCE(c.probability, 0), COALESCE(c.place_id, 'none') FROM results r
         LEFT JOIN candidates c ON c.lookup_id = r.lookup_id AND c.rank = 1 ORDER BY r.line",
    );
    assert_eq!(rows.len(), cases.lines().count() - 1);
    let outcome = |(row, case): (&String, &str)| {
        let (cells, expected) = (row.split('|').collect::<Vec<_>>(), case.rsplit(',').next().unwrap());
        Outcome {
            status: cells[0].into(),
            has_right_place: !expected.is_empty(),
            best_is_right: expected.split('|').any(|id| cells[2].ends_with(&format!(":{id}"))),
            probability: cells[1].parse().unwrap(),
        }
    };
    rows.iter().zip(cases.lines().skip(1)).map(outcome).collect()
}

#[test]
fn cities_of_every_style_are_matched_precisely_and_with_honest_probabilities() {
    let all: Vec<_> = ["malls", "lanes", "sections", "sparse", "sides"].into_iter().flat_map(outcomes).collect();
    let share = |among: fn(&Outcome) -> bool, holds: fn(&Outcome) -> bool| {
        all.iter().filter(|one| among(one) && holds(one)).count() as f64
            / all.iter().filter(|one| among(one)).count() as f64
    };
    let mut gaps = [0.0; 10];
    for one in &all {
        gaps[(one.probability * 10.0) as usize] += one.probability - f64::from(one.best_is_right);
    }
    let precision = share(|one| one.status == "matched", |one| one.best_is_right);
    let recall = share(|one| one.has_right_place, |one| one.status == "matched" && one.best_is_right);
    let lost = share(|one| one.has_right_place, |one| one.status == "not_found");
    let needless = share(|one| !one.has_right_place, |one| one.status == "ambiguous");
    let miscalibration = gaps.iter().map(|gap| gap.abs()).sum::<f64>() / all.len() as f64;
    // The invented cities have more namesakes and renamed branches than real ones, and no rule can tell some apart.
    // The weights expect a real list's share of them.
    assert!(
        precision > 0.93 && recall > 0.86 && lost < 0.05 && needless < 0.1 && miscalibration < 0.06,
        "precision {precision}, recall {recall}, lost {lost}, needless {needless}, miscalibration {miscalibration}"
    );
}
