## Writing a file

output-cannot-write = 无法写入 { $name }。请检查所在文件夹是否存在、是否可写
output-is-folder = { $name } 是文件夹，请指定其中的一个文件名
output-is-database = { $name } 是数据库文件，请换一个文件名
output-cannot-replace = 无法覆盖 { $name }。如果它正在 Excel 或 WPS 中打开，请关闭后重试
output-disk-full = 无法写入 { $name }（{ $error }）。请检查磁盘空间
output-too-many-rows = Excel 的表头下最多只能有 { $most } 行。请改为导出 CSV，或用 --status 筛选
output-cell-too-long = “{ $name }”列超过了 Excel 单元格 32,767 个字符的上限。请改为导出 CSV
output-no-room = 无法在 { $folder } 中生成工作簿。请检查磁盘空间
results-replaced = 读取期间，{ $name } 被重新导入或删除了。请重试

## Export

export-line-failed = 无法导出名单的第 { $line } 行
export-ask = 问题_{ $name }
export-ask-quote = 问题_{ $name }_原文
export-ask-source = 问题_{ $name }_来源

## Headers of a translated export

export-column-status = 状态
export-column-name = 名称
export-column-address = 地址
export-column-rating = 评分
export-column-price = 人均
export-column-opening-hours = 营业时间
export-column-phone = 电话
export-column-city = 城市
export-column-district = 区县
export-column-business-area = 商圈
export-column-category = 类别
export-column-cuisine = 菜系
export-column-dishes = 推荐菜
export-column-business-status = 营业状态
export-column-around-name = 中心店名
export-column-around-line = 中心店行号
export-column-around-row-id = 中心店编号
export-column-review-summary = 点评摘要
export-column-lng = 经度
export-column-lat = 纬度
export-column-lng-wgs84 = WGS84经度
export-column-lat-wgs84 = WGS84纬度
export-column-confidence = 置信度
export-column-decided-by = 判定方式
export-column-reason = 原因
export-column-place-id = 地点ID
export-column-amap-url = 高德链接
export-column-checked-at = 核对时间
export-column-missing-since = 查无此店时间
export-column-line = 行号
export-column-lookup-id = 查询ID
export-column-row-id = 行ID
export-column-row-key = 行标识
export-column-place-source = 地点来源
export-column-reason-code = 原因代码
export-column-former-place-id = 原地点ID
export-column-census = 普查
export-column-brand = 品牌
export-changes-sheet = 新开与关闭
export-column-net = 净变化
export-column-closed = 关闭
export-column-opened = 新开
export-column-not-trading = 未营业
export-column-trading = 营业中
export-column-by = 统计口径
export-column-around-place-id = 中心地点ID
export-column-metres = 距离_米
export-column-first-seen-at = 首次发现时间
export-column-last-seen-at = 最近发现时间
export-column-gone-since = 消失时间
export-column-typecode = 类别代码
export-column-adcode = 行政区划代码
export-column-alias = 别名

## Explain

explain-title = { $keyword }（查询 { $id }）
explain-parsed = 解析：{ $parts }
explain-call = 调用{ $service }：{ $request } → { $outcome }
explain-cached = { $text }（缓存）
explain-candidates = 候选：
explain-message = 消息（{ $role }）：
explain-role-system = 系统
explain-role-user = 提问
explain-role-assistant = 模型
explain-role-tool = 工具
explain-note = 说明：{ $text }
explain-expired = 过程记录已过期（--cache-for）。加上 --redo 可重新生成。
explain-verdict = 结论：{ $verdict }
explain-decided = { $verdict }，由{ $by }判定，置信度 { $confidence }
explain-reason = 原因：{ $reason }
explain-usage = 用量 { $tokens } 个 token，费用 { $cost }
explain-no-such-keyword = 没有 { $keyword } 的查询记录。请照名单原样填写，或先运行 `enrich lookup`

## The export command

export-no-format = 无法从 { $path } 判断格式。请以 .csv、.xlsx、.jsonl 或 .geojson 结尾，或指定 --format
export-workbook-in-terminal = 工作簿无法在终端中显示。请用 --output 指定文件
export-census-status = { $name } 是普查，其中的地点没有匹配状态。请去掉 --status
export-census-incomplete = 普查 { $name } 尚不完整，导出的结果可能缺少部分地点
export-several-censuses = 数据库中有多个普查，请用 --name 指定一个：{ $names }
output-is-read = { $path } 是 enrich 要读取的文件，覆盖后会丢失。请换一个文件名
output-has-choices = { $path } 中填写的选择还没有导入，覆盖后会丢失。请先用 `enrich review --import` 导入，或换一个文件名

## The review screen

review-no-terminal = 当前没有可交互的终端。请用 --export 导出表格，填好后用 --import 导入；也可以用 --choose 或 --undo 处理单个关键词
review-nothing = 没有需要确认的行。要更正已有的匹配，请给出关键词，或使用 --status matched、--decided。
review-no-such-keyword = 没有哪一行是 { $keyword }。请照名单原样填写，或给出 lookup_id 的开头
review-several-lookups = 该关键词对应多个查询。请改用其中一个的 ID，或用 --id 指定一行：{ $lookups }
review-lookup = { $id }（{ $position }）
review-line = 第 { $line } 行
review-unlisted = 不在任何名单中
review-removed = 已不在名单中
review-row-of-list = { $list } 中的 { $key }
review-id-in-several-lists = 多个名单里都有 ID 为 { $id } 的行。请用 --name 指定名单，或把 row_key 作为 --id：{ $rows }
review-no-own-step = 你在本次操作中没有决定过这一行。要撤销别人的决定，请用 `enrich review --id ID --undo`
review-progress = 第 { $number }/{ $total } 条
review-status-by = { $status }（{ $by }）
review-now = 当前匹配：{ $name }（{ $id }）
review-no-candidates = 没有候选。
review-rating = { $stars } 分
review-metres-away = （相距 { $metres } 米）
review-km-away = （相距 { $km } 公里）
review-number-keys = { $count ->
    [1] 1
   *[other] 1-{ $count }
} 选择
review-keys = n 都不是 · s 跳过 · i 输入 ID · u 撤销 · b 上一条 · q 退出
review-ask-id = 地点 ID 或链接：
review-outcome = { $keyword }：{ $outcome }
review-decided = 共 { $total } 条，已确认 { $decided } 条。

## Choices. `Choice` must read the first three

choice-none = 都不是
choice-unsure = 不确定
choice-yes = 对
choice-undo = 撤销
choice-matched = 已匹配到 { $name }（{ $id }）
choice-matched-none = 候选都不是
choice-undone = 已撤销
choice-nothing-to-undo = 没有可撤销的决定
choice-left-open = 保持不变
choice-for-rows = { $chosen }，共 { $rows } 行
choice-only-borrowed = 这一行没有自己的决定可撤销。它沿用的是另一行的决定（见其原因）：请撤销那一行的，或为这一行另作选择
choice-no-such-row = 没有哪一行的 ID 或 row_key 是 { $id }。请检查它，以及 --name 和 --db
    .page = 这里的名单中没有这一行（{ $id }）
choice-rows-differ = 这对应 { $count } 行，而它们的决定不一致：{ $rows }。未作任何改动。请用 `enrich review --id ID` 或 row_key 逐行选择
    .page = 这一条对应 { $count } 行，而它们的确认结果不一致。请在结果中逐行确认
choice-row = { $position }，--id { $id }
choice-row-now = { $row }：{ $now }
choice-now = { $who } 于 { $time } 的选择是：{ $what }
    .page = { $who } 的选择是：{ $what }
choice-now-undecided = 目前没有决定
choice-decided-meanwhile = 这一行在显示之后已被别人处理，因此本次选择没有保存。现状：{ $now }。{ $advice }
    .page = 你打开这一行之后，已有人先做了确认：{ $now }
choice-advice-sheet = 请重新导出表格，或在导入时加 --overwrite 覆盖
choice-advice-terminal = 如要覆盖，请再选一次
choice-advice-page = 如要覆盖，请再选一次
choice-advice-assistant = 请告知用户，并在选择前重新读取这一行
choice-row-edited = 这一行在显示之后被修改过，本次选择可能已不适用，因此没有保存。现在的内容：{ $cells }。请重新查看后再选
choice-id-reused = { $old } 的 ID 现在属于 { $new }，因此本次选择没有保存。请重新查看这一行后再选
choice-is-a-persons = AI 助手不能覆盖或撤销人工决定：{ $now }。请由人通过 `enrich review` 或网页处理
choice-cannot-take-back = 你操作之后这一行又有变动，因此无法撤销。现状：{ $now }
choice-unreadable = 无法识别 { $typed }。请填候选的序号或完整店名、地点 ID、“对”、“都不是”或“撤销”
choice-nothing-to-confirm = 这一行没有可确认的匹配。请填候选的序号或“都不是”
choice-namesakes = 有多个候选都叫 { $typed }。请改填其 ID；表格带有候选 ID 列时也可填序号
choice-no-such-candidate = 没有第 { $number } 个候选。请填{ $count ->
    [0] “都不是”
    [1] {" "}1、“都不是”
   *[other] {" "}1 到 { $count }、“都不是”
}，或带来源前缀的地点 ID
choice-no-such-lookup = 数据库中没有查询 ID { $id }。请恢复该单元格，或检查 --db
    .page = 这里的名单中没有这一行（{ $id }）
choice-no-such-place = 找不到地点 { $id }。请检查 ID，或改填候选的序号
choice-other-source = { $typed } 不在查询这一行时所用的地点文件中。请把 ID 写成 local:名称:ID
choice-place-unreadable = 无法读取 { $id }：{ $why }
choice-needs-amap = 它不属于 { $configured }。请去掉 --places
    .page = 它不属于本页面使用的数据源 { $configured }
choice-needs-file = 它不属于 { $configured }。请用 --places 指定它所在的文件
    .page = 它不属于本页面使用的数据源 { $configured }

## The decision sheet. An import looks for these headers, so they never change

sheet-column-lookup-id = 查询ID
sheet-column-choice = 选择
sheet-column-status = 状态
sheet-column-decided-by = 判定方式
sheet-column-place-id = 当前地点ID
sheet-column-place-name = 当前匹配
sheet-column-reason = 原因
sheet-column-input = 名单
sheet-column-line = 行号
sheet-column-row-key = 行标识
sheet-column-state = 校验码
sheet-column-place-source = 地点来源
sheet-candidate = 候选{ $number }
sheet-candidate-address = 候选{ $number }地址
sheet-candidate-id = 候选{ $number }_ID
sheet-candidate-url = 候选{ $number }链接
sheet-your-column = 原表_{ $name }

## Writing and reading the sheet

sheet-hint = 填候选的序号或完整店名、高德 ID、“对”（匹配正确）、“都不是”、“不确定”或“撤销”。
sheet-next-step = 请在第二列填候选的序号、地点 ID、“对”、“都不是”或“撤销”，再用 --import 导入。导出时加上 --translate 可得到中文表头
sheet-bad-name = { $path } 不是表格文件名，请以 .xlsx 或 .csv 结尾
sheet-no-column = { $path } 缺少 `{ $name }` 列。请填写由 `enrich review --export` 导出的表格
sheet-several-columns = { $path } 有多个 `{ $name }` 列，请只保留一个
sheet-conflict = 第 { $line } 行对同一行有不同的选择。请只保留一个
sheet-refused = { $path } 第 { $line } 行：{ $why }
sheet-imported = 已确认 { $decided } 行，撤销 { $undone } 行，无变化 { $unchanged } 行，未填 { $blank } 行，有误 { $refused } 行
sheet-imported-rows = 共改动了 { $rows } 行，因为没有 row_key 的一行代表该查询的所有行。
sheet-row-is-gone = 该名单里已没有行对应这个查询：表格导出后该行被修改或移除了。请重新导出表格
