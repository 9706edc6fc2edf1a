use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn config() -> ProptestConfig {
    ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() }
}

/// Pieces that the rules give a meaning to, among arbitrary characters.
fn text() -> impl Strategy<Value = String> {
    let words = "云边小馆|云边|松果咖啡|Pinecone|雾岭酒店|东门|星河广场|白桦街|店|的|离|最近|附近|帮我查一下|杭州|市|滨江区|号|二|里";
    prop::collection::vec(
        prop_oneof![4 => words, 2 => "[()（）·，| 0-9-]", 1 => any::<char>().prop_map(String::from)],
        0..9,
    )
    .prop_map(|pieces| pieces.concat())
}

fn row() -> impl Strategy<Value = Query> {
    let cell = || prop::option::weighted(0.2, text());
    (text(), cell(), cell(), cell()).prop_map(|(keyword, address, near, phone)| Query {
        keyword,
        address,
        near,
        phone,
        ..Query::default()
    })
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn no_row_or_place_causes_a_panic_or_a_figure_out_of_range(query in row(), names in prop::collection::vec((text(), text()), 0..5)) {
        let parsed = parse(&query, &gazetteer(), None);
        let words = [parsed.search_words(), parsed.brand_words(), parsed.simpler_words()];
        let mut case = Matcher::with_options(parsed, None, options());
        case.add(names.iter().map(|(name, address)| Place { alias: Some(address.clone()), ..place(name, address, 0.0) }));
        let _ = (case.unexplained_branch(), case.listed_brand());
        let verdict = case.finish(words.into()).verdict;
        prop_assert!((0.0..=1.0).contains(&verdict.confidence) && !verdict.reason.to_string().is_empty());
        prop_assert!(verdict.candidates.iter().all(|one| (0.0..=1.0).contains(&one.score)));
    }

    #[test]
    fn neither_the_order_of_places_nor_their_pages_change_the_verdict(query in row(), shuffled in Just(town()).prop_shuffle(), cut in 0..town().len()) {
        let verdict = |pages: &[&[Place]]| {
            let mut case = case(&query, Vec::new());
            case.geocoded.landmark = case.parsed.landmark.as_ref().map(|_| spot(1_500.0));
            for page in pages {
                case.add(page.to_vec());
            }
            case.finish(Vec::new()).verdict
        };
        prop_assert_eq!(verdict(&[&town()]), verdict(&[&shuffled[..cut], &shuffled]));
    }

    #[test]
    fn a_number_in_a_name_must_be_the_same_number(wanted in 0_u32..300, other in 0_u32..300) {
        let name = |number| format!("云边餐厅{number}号");
        let found = outcome(case(&keyword(&name(wanted)), vec![place(&name(other), &format!("云杉路{wanted}号"), 0.0)]));
        prop_assert_eq!(found == name(other), wanted == other);
    }
}
