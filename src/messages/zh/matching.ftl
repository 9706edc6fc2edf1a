## Why a row was matched. The id gives `results.reason_code`.

reason-same-name = 名称完全相同
reason-same-brand = 品牌相同
reason-similar-name = 名称相近
reason-only-place = 只找到这一家同名的店
reason-only-similar-place = 只找到这一家名称几乎相同的店
reason-only-place-in-city = { $city }只找到这一家名称相符的店，未查其他城市
reason-only-listing = 该品牌只找到这一家，未标分店名，很可能就是{ $branch }
reason-nearest = 最近的营业中门店，距{ $landmark } { $metres } 米

## Why it was not

reason-close-call = { $first }和{ $second }都相符，难分高下
reason-chain-name-alone = 找到 { $places } 家同名的店，这一行没有说明是哪一家
reason-none-singled-out = 找到 { $places } 家同名的店，这一行的其他信息都确定不了是哪一家
reason-landmark-unknown = 无法定位地标“{ $landmark }”
reason-landmark-too-wide = 地标“{ $landmark }”范围太大，无法据此测距
reason-no-landmark = 这一行没有给出可供测距的地标
reason-none-open = { $landmark }附近找到的门店都未在营业
reason-none-near = { $landmark }附近没有门店，最近的一家在 { $metres } 米外
reason-equally-far = { $first }和{ $second }离{ $landmark }一样远
reason-no-place = 没有搜到任何地点
reason-kind-of-place = 关键词是一类店，不是店名
reason-no-such-name = 搜到的地点中没有名称相近的
reason-unconfirmed = { $name }名称相近，但没有其他信息可以佐证
reason-no-such-branch = 找到了该品牌，但没有与“{ $branch }”相符的门店
reason-address-unchecked = { $name }名称相符，但这一行的地址无法定位，也无法与之比对
reason-elsewhere = { $name }名称相符，但不在这一行所说的位置
reason-low-confidence = 匹配概率 { $confidence } 低于 --min-confidence { $least }
    .page = 概率为 { $confidence }，低于这份名单要求的 { $least }
reason-no-longer-holds = 此前匹配到{ $name }，按现行规则已不成立

## Further clauses of a reason

match-and = ，
match-so-is-branch = 分店名也相同
match-branch-fits = 分店名或地址与“{ $place }”相符
match-lies-at = 位置就在“{ $place }”
match-cell-address = 地址一致
match-cell-located-address = 位置与地址吻合
match-cell-coordinates = 位置与坐标吻合
match-cell-phone = 电话是该店独有的号码
match-suspended = 该店暂停营业
match-closed = 该店已关闭
match-next-nearest = 第二近的在 { $metres } 米外
match-row-coordinates = 这一行的坐标
match-ip-city = 未指定城市，按 IP 定位优先选择{ $city }
match-wider-city = 行政区列表中没有“{ $name }”，已改在整个{ $city }搜索
match-unknown-district = 行政区列表中没有“{ $name }”，因此未采用这个区县
match-district-agrees = 它在这一行所说的区县
match-rules-chose = 规则选的是{ $name }
veto-not-a-restaurant = 它不是餐厅本身
veto-elsewhere = 它不在这一行所说的位置
veto-other-district = 它在另一个区县
veto-other-floor = 它在另一个楼层
veto-other-branch = 它不是这一行所说的分店

## Failures and traces

match-unknown-city = 行政区列表中没有城市“{ $name }”，或有多个地区同名
match-searching-everywhere = IP 定位的城市中没有相符的店，改为全国搜索
match-geocoder-guessed = 查“{ $text }”时地理编码返回的是{ $name }，并非同一地点，不予采用
row-part-name = 名称
row-part-branch = 分店
row-part-hotel = 酒店
row-part-near = 靠近
row-part-nearest-to = 最靠近
row-part-city = 城市
row-part-district = 区县
row-part-possible-city = 可能的城市
row-part-address = 地址
row-part-phone = 电话
row-part-coordinates = 坐标

## Place sources

places-search = 搜索“{ $words }”
places-in = ，限{ $city }
places-preferring = ，优先{ $city }
places-within = ，{ $centre } 周边 { $metres } 米内
places-any-type = ，不限类型
places-page = ，第 { $page } 页
places-none = 没有地点
places-found = { $places } 个地点，第一个是{ $first }
places-locate = 定位“{ $text }”
places-locate-in = 在{ $city }定位“{ $text }”
places-located = { $name }，坐标 { $point }
places-not-located = 未找到
places-check-key = 检查密钥
places-list-districts = 获取行政区列表
places-locate-machine = 定位本机
places-read = 读取 { $ids }
places-control = 对照查询
places-read-count = 读取 { $ids } 个 ID
places-repeated-id = 与前面的某一行是同一地点（{ $id }）
places-cause = （{ $problem }）
places-no-usable-place = { $path } 中没有可用的地点{ $cause }；每个地点至少要有名称
places-problem = { $path }，{ $problem }
places-more-problems = { $path } 中另有 { $rows } 行存在问题
places-loaded = 已从 { $path } 读取 { $places } 个地点

## --aliases

aliases-unreadable = 无法使用 --aliases 指定的文件
aliases-no-columns = { $path } 需要有 name（名称）和 aliases（别名）两列，多个别名用 | 分隔
