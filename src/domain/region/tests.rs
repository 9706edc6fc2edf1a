use super::*;

fn gazetteer() -> Gazetteer {
    let areas = [
        ("北京城区", "110100"),
        ("朝阳区", "110105"),
        ("朝阳市", "211300"),
        ("朝阳区", "220104"),
        ("泰州市", "321200"),
        ("西湖区", "330106"),
        ("义乌市", "330782"),
        ("台州市", "331000"),
        ("宿州市", "341300"),
        ("西湖区", "360103"),
        ("大理白族自治州", "532900"),
    ];
    Gazetteer::major_and(areas.map(|(name, adcode)| City::coded(name, adcode)))
}

fn code(text: &str) -> Option<String> {
    gazetteer().find(text)?.adcode
}

#[test]
fn every_spelling_of_a_city_is_that_city() {
    let spellings = [
        "杭州",
        "杭州市",
        "浙江省杭州市",
        "浙江 杭州",
        "中国浙江杭州",
        "Hangzhou",
        "Hangzhou, China",
        "HANG ZHOU",
        "Hangzhou City, Zhejiang Province",
        "330100",
        "330100.0",
        "\u{3000}杭州\u{200b}",
    ];
    for text in spellings {
        assert_eq!(code(text).as_deref(), Some("330100"), "{text}");
    }
}

#[test]
fn odd_names_and_readings_are_found() {
    let cases = [
        ("北京市北京市", "110000"),
        ("110100", "110000"),
        ("Chongqing", "500000"),
        ("Xi'an", "610100"),
        ("Xiamen", "350200"),
        ("Changsha", "430100"),
        ("Hong Kong", "810000"),
        ("廣州", "440100"),
        ("大理", "532900"),
        ("义乌", "330782"),
        ("朝阳", "211300"),
        ("北京朝阳区", "110105"),
        ("杭州市西湖区", "330106"),
        ("Suzhou", "320500"),
        ("Suzhou, Anhui", "341300"),
        ("Taizhou, Zhejiang", "331000"),
    ];
    for (text, adcode) in cases {
        assert_eq!(code(text).as_deref(), Some(adcode), "{text}");
    }
}

#[test]
fn an_unknown_or_shared_name_is_no_city() {
    for text in ["杭洲", "火星市", "", "China", "西湖区", "Taizhou", "江苏省杭州市", "杭州 上海", "999999"]
    {
        assert_eq!(code(text), None, "{text}");
    }
}

#[test]
fn a_place_is_placed_by_adcode_else_by_name_and_passes_without_either() {
    let place = |adcode: Option<&str>, city: Option<&str>, district: Option<&str>| Place {
        adcode: adcode.map(Into::into),
        city: city.map(Into::into),
        district: district.map(Into::into),
        ..Place::default()
    };
    let cases = [
        ("杭州", place(Some("330106"), None, None), true),
        ("杭州", place(Some("360103"), Some("杭州市"), None), false),
        ("杭州", place(None, Some("Hangzhou"), None), true),
        ("杭州", place(None, Some("宁波市"), None), false),
        ("杭州", place(None, None, Some("西湖区")), true),
        ("浙江", place(None, Some("宁波市"), None), true),
        ("浙江", place(None, Some("南京市"), None), false),
        ("杭州西湖区", place(None, Some("杭州市"), Some("西湖区")), true),
        ("杭州西湖区", place(None, Some("南昌市"), Some("西湖区")), false),
        ("杭州西湖区", place(Some("330102"), None, None), false),
    ];
    for (city, place, inside) in cases {
        assert_eq!(gazetteer().find(city).unwrap().contains(&place), inside, "{city} {place:?}");
    }
}

#[test]
fn a_short_form_means_what_people_mean_by_it() {
    let areas = [
        ("海南省", "460000"),
        ("海南藏族自治州", "632500"),
        ("陵水黎族自治县", "469028"),
        ("大理白族自治州", "532900"),
        ("大理市", "532901"),
        ("长沙县", "430121"),
        ("吉林省", "220000"),
        ("吉林市", "220200"),
    ];
    let gazetteer = Gazetteer::major_and(areas.map(|(name, adcode)| City::coded(name, adcode)));
    for (text, adcode) in [
        ("海南", "460000"),
        ("海南州", "632500"),
        ("陵水县", "469028"),
        ("海南陵水", "469028"),
        ("大理州", "532900"),
        ("大理市", "532901"),
        ("长沙", "430100"),
        ("长沙县", "430121"),
        ("吉林市", "220200"),
        ("吉林 吉林", "220200"),
        ("Shanghai, China Mainland", "310000"),
    ] {
        assert_eq!(gazetteer.find(text).and_then(|area| area.adcode).as_deref(), Some(adcode), "{text}");
    }
}
