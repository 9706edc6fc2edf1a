//! The provinces and the largest cities, for sources that have no district list of their own.

/// The start of each adcode (GB/T 2260), then the name.
pub(super) const AREAS: &str = "\
    11北京市 12天津市 13河北省 14山西省 15内蒙古自治区 21辽宁省 22吉林省 23黑龙江省 31上海市 32江苏省 33浙江省 34安徽省 \
    35福建省 36江西省 37山东省 41河南省 42湖北省 43湖南省 44广东省 45广西壮族自治区 46海南省 50重庆市 51四川省 52贵州省 \
    53云南省 54西藏自治区 61陕西省 62甘肃省 63青海省 64宁夏回族自治区 65新疆维吾尔自治区 71台湾省 81香港特别行政区 \
    82澳门特别行政区 \
    1301石家庄市 1302唐山市 1306保定市 1401太原市 1501呼和浩特市 2101沈阳市 2102大连市 2201长春市 2301哈尔滨市 \
    3201南京市 3202无锡市 3203徐州市 3204常州市 3205苏州市 3206南通市 3210扬州市 3301杭州市 3302宁波市 3303温州市 \
    3304嘉兴市 3305湖州市 3306绍兴市 3307金华市 3401合肥市 3501福州市 3502厦门市 3505泉州市 3601南昌市 3701济南市 \
    3702青岛市 3706烟台市 3707潍坊市 4101郑州市 4103洛阳市 4201武汉市 4301长沙市 4401广州市 4403深圳市 4404珠海市 \
    4405汕头市 4406佛山市 4413惠州市 4419东莞市 4420中山市 4501南宁市 4503桂林市 4601海口市 4602三亚市 5101成都市 \
    5201贵阳市 5301昆明市 5401拉萨市 6101西安市 6201兰州市 6301西宁市 6401银川市 6501乌鲁木齐市";

/// English names that are not plain pinyin.
pub(super) const EXONYMS: [(&str, &str); 16] = [
    ("北京", "peking"),
    ("广州", "canton"),
    ("香港", "hongkong"),
    ("澳门", "macau"),
    ("澳门", "macao"),
    ("哈尔滨", "harbin"),
    ("呼和浩特", "hohhot"),
    ("乌鲁木齐", "urumqi"),
    ("拉萨", "lhasa"),
    ("西藏", "tibet"),
    ("陕西", "shaanxi"),
    ("内蒙古", "innermongolia"),
    ("齐齐哈尔", "qiqihar"),
    ("鄂尔多斯", "ordos"),
    ("喀什", "kashgar"),
    ("六安", "luan"),
];

/// Characters that place names read differently from their commonest way.
pub(super) const READINGS: [(char, &str); 12] = [
    ('重', "chong"),
    ('长', "chang"),
    ('厦', "xia"),
    ('都', "du"),
    ('蚌', "beng"),
    ('乐', "le"),
    ('朝', "chao"),
    ('什', "shi"),
    ('番', "pan"),
    ('藏', "zang"),
    ('莞', "guan"),
    ('漯', "luo"),
];
