## Known places

known-settled = 无需搜索：该品牌已有 { $places } 个已知地点，本行能确定其中一个。
known-settled-by-census = 无需搜索：该区域已有完整普查，其中该品牌有 { $places } 个地点。

## A census

census-headline = 普查 { $name }：{ $places } 个地点，{ $calls } 次搜索。{ $state }
census-complete = 结果完整。
census-incomplete = 结果不完整。
census-unfinished = 尚未完成，还剩 { $cells } 个网格。已有的结果可以先导出。
census-tally = { $name } { $places } 家
census-file-lacks-districts = 地点文件没有区县，无法判断哪些地点位于{ $area }。请添加区县列，或统计整个城市
census-file-lacks-areas = 地点文件没有城市或区县，无法判断哪些地点位于{ $area }。请添加城市列，或用 --around 统计某个列表周边
census-since-last-pass = 与上一轮相比：{ $change }
census-change-of = { $name }：{ $change }
census-change = 新开 { $opened } 家，关闭 { $closed } 家，净变化 { $net }
census-not-trading = 其中 { $trading } 家在营业。以下统计不含已关闭、暂停营业或已查不到的 { $count } 家。
census-brand = { $name } { $places } 家：{ $districts }
census-districts = 按区县：{ $districts }
census-gap-capped = 被数据源截断：{ $listing }
census-gap-failed = 查询失败：{ $listing }
census-more-gaps = 另有 { $cells } 个网格被截断或失败，用 --json 可查看全部。
census-listing-area = 整个区域内的“{ $what }”
census-listing-rectangle = { $corners } 范围内的“{ $what }”
census-scope = { $extent }（类型 { $types }，数据源 { $source }）
census-scope-around = 名单 { $list } 各行周边 { $radius } 米
census-no-branch = 没有找到“{ $brand }”的门店。请检查写法，或用 --aliases 补充它的别名。
census-call-list = 列出 { $listing }，第 { $page } 页
census-call-outline = 读取{ $area }的边界
census-outline-points = { $points } 个点
census-estimate = 普查 { $census }：需要 { $least } 到 { $most } 次高德搜索，视地点多少而定
census-estimate-free = 普查 { $census }：不需要付费搜索
census-may-not-fit = 配额：可能不够，本月还剩 { $left } 次搜索。用完后普查会以退出码 75 停止，下月可以继续。购买不足的部分最多约需 ¥{ $yuan }

## Requests that are refused

census-needs-extent = 请指定普查范围：--city 区域（可加任意个 --brand 品牌），或 --around 名单
census-brand-with-around = --brand 不能和 --around 一起使用。请先普查周边，再按 census_places 的 brand 列筛选
census-radius-without-around = --radius 需要和 --around 名单一起使用
census-bad-radius = --radius 必须在 1 到 { $most } 米之间
census-blank-brand = --brand“{ $brand }”里没有名称。请按门店招牌填写品牌，例如 --brand 肯德基
census-no-shards = 普查不能用 --shard 分片。请去掉它，或让每台机器各负责一个区县或品牌
census-name-of-list = { $name } 已是一份名单的名称，请用 --name 给普查另起一个名字
census-other-scope = 普查 { $name } 的范围是{ $scope }。请用 --name 另起一个名字，或先用 `enrich forget` 删除原来的普查
census-unknown-city = --city { $city } 不在行政区划表中，或有多个同名区域。请加上所属城市（如 杭州市西湖区），或填写 adcode
census-unknown-list = --around { $list } 必须是已经用 `enrich --input` 运行过的名单
census-no-centres = 名单 { $list } 中没有匹配到带坐标地点的行，无法普查周边。请先运行这份名单
census-needs-types = 不带 --brand 的普查需要 --types，例如 050000 表示所有餐饮
census-source-cannot-list = 这个数据源不支持按区域列出地点
census-forgotten = 普查 { $name } 在运行中被删除了，请重新运行

## The dry run

estimate-headline = 试运行：没有发出付费调用，也没有写入任何数据。
estimate-list = 名单：{ $name }（{ $layout }）
estimate-recognised = 已识别的列：{ $columns }
estimate-column = “{ $column }”作为{ $role }
estimate-ignored = 未使用的列：{ $columns }
estimate-none = 无
estimate-sample = {"  "}第 { $line } 行：{ $keyword } → { $parts }
estimate-part = { $label }：{ $text }
estimate-rows = 共 { $rows } 行（{ $invalid_rows } 行无法使用），去重后 { $distinct } 条，已完成 { $already_done } 条；待查询 { $lookups } 条
estimate-unusable = {"  "}第 { $line } 行无法使用：{ $problem }
estimate-searches = 高德搜索：新增行约 { $new } 次，刷新约 { $refreshes } 次
estimate-reused = 已知地点：约 { $reused } 条查询无需搜索
estimate-judging-again = 重新判定：没有缓存时最多再需 { $more } 次
estimate-web-searches = 网页搜索：最多 { $web_searches } 次
estimate-time = 用时：按设定的速率约 { $time }
estimate-seconds = { $count } 秒
estimate-minutes = { $count } 分钟
estimate-hours = { $count } 小时
estimate-no-model = 模型费用：无
estimate-model-cost = 模型费用：约 { $cost }，共 { $tokens } 个 token
estimate-model-tokens = 模型费用：约 { $tokens } 个 token；设置 price_input 和 price_output 可换算成金额
estimate-no-cap = 配额：不设上限
estimate-fits = 配额：够用，本月还剩 { $left } 次搜索
estimate-does-not-fit = 配额：不够，本月还剩 { $left } 次搜索，由各名单和普查共用。运行会以退出码 75 停止，下月继续。购买不足的部分约需 ¥{ $yuan }
forecast-done-in = 按每月 { $cap } 次搜索计，名单将在 { $month } 查完。
forecast-never = 按每月 { $cap } 次搜索计，名单在 { $years } 年内查不完。
forecast-upkeep = 让整份名单保持最新，每月约需 { $searches } 次搜索。
forecast-over-cap = 这超过了配额：请调高 --refresh-after 或 --amap-monthly-calls。
estimate-chain-census = 有 { $rows } 行属于同一连锁品牌。如果它在当地的门店不超过 { $up_to_places } 家，先运行 `enrich census --city { $city } --brand { $brand }` 更省
estimate-district-census = 有 { $rows } 行位于同一区县。如果那里的地点不超过 { $up_to_places } 个，先运行 `enrich census --city { $city }` 更省
estimate-warning = 警告：{ $warning }
