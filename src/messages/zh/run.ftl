## The summary

run-rows = 共 { $rows } 行：{ $counts }
run-effort = 第 { $id } 次运行：{ $used }。
run-effort-of-shard = 第 { $id } 次运行（分片 { $shard }）：{ $used }。
run-lookups = 查询 { $count } 条
run-refreshed = 刷新 { $count } 家餐厅
run-reviewed = 为 { $count } 家查找评价
run-searches = 高德搜索 { $count } 次
run-other-calls = 其他高德调用 { $count } 次
run-web-calls = 网页搜索 { $count } 次
run-model-calls = 模型调用 { $count } 次
run-tokens = 消耗 { $count } 个 token
run-cost = { $effort }，费用 { $cost }
run-filled = 已匹配的 { $matched } 行中，{ $rating } 行有评分，{ $price } 行有人均消费，{ $opening_hours } 行有营业时间，{ $phone } 行有电话。
run-reused = { $count } 条查询直接用已知地点确定，没有消耗搜索次数。
run-duplicates = { $count } 行与其他行指向同一家餐厅，详见 duplicate_rows 视图。
run-not-trading = 列表中有 { $count } 家店已不再营业：已关闭、暂停营业或已查不到。
run-overturned = 按当前的规则和设置，{ $count } 条原有匹配不再成立。
run-events = 门店变动：{ $counts }。可用 `enrich changes` 查看详情。
run-answered = 问题的回答情况：{ $each }。
run-answered-question = { $name } 已有 { $count } 家餐厅的答案
run-rules-only = 本次未使用模型，结果全部由规则判定。
run-failures = { $stage }环节失败 { $count } 次：{ $kind }（{ $example }）。{ $remedy }
run-warning = 警告：{ $warning }
run-earlier-failures = 还有 { $count } 个此前的失败未解决。`enrich status` 会给出各自的处理办法，例如 --retry-failed。
run-city-from-ip = { $lookups } 条查询没有城市，已根据本机 IP 优先在{ $city }查找。为保证准确，请添加城市列或使用 --city。
    .page = 有 { $lookups } 条没有城市，已优先在{ $city }查找。如果不对，请点“再次运行”并填写“城市”。
run-hint-review = 待确认的行可用 `enrich review` 处理。
run-hint-export = 可用 `enrich export --output results.xlsx` 或 `enrich report` 查看结果；有多份名单时请加 --name。

## Failures. The English is the code that the tables hold

run-stage-input = 读取名单
run-stage-city = 识别城市
run-stage-search = 搜索
run-stage-geocode = 地理编码
run-stage-agent = 模型判断
run-stage-refresh = 刷新
run-stage-web-search = 网页搜索
run-stage-summary = 评价摘要
run-stage-census = 普查
run-kind-network = 网络错误 network
run-kind-timeout = 超时 timeout
run-kind-server = 服务端错误 server
run-kind-bad-reply = 响应异常 bad_reply
run-kind-blocked = 请求被拦截 blocked
run-kind-invalid-row = 无效的行 invalid_row
run-kind-unknown-city = 无法识别的城市 unknown_city
run-kind-city-needed = 缺少城市 city_needed
run-kind-rejected = 请求被拒绝 rejected
run-kind-moderation = 内容审核未通过 moderation
run-kind-too-large = 内容过大 too_large
run-kind-invalid-answer = 模型回答无效 invalid_answer
run-kind-cut-reply = 回答被截断 cut_reply
run-kind-cap-reached = 达到调用上限 cap_reached
run-kind-truncated = 结果不完整 truncated
run-kind-panic = 内部错误 panic

## How a run ends

run-stopped-early = 运行提前结束。{ $message }
run-stopped-see-log = 运行提前结束，原因见日志。
run-sentence = { $problem }。
run-interrupted = 运行被中断，再次执行同一命令即可继续。
    .page = 已查到的结果都已保留。
run-terminated = 运行被终止，再次执行同一命令即可继续。
    .page = 已查到的结果都已保留。
run-limit-reached = 已达到 --limit 上限。
    .page = 服务器限制了每次运行的条数。
run-left = 尚未完成：{ $left }。
run-left-in-phase = { $phase } { $count } 项
run-panic = enrich 发生内部错误：{ $text }
run-died = { $name } 的第 { $id } 次运行意外退出，已得到的结果仍然保留
run-overlap = { $name } 正在运行中：运行编号 { $run }，开始于 { $time } UTC。请等它结束后再试
    .page = 这份名单正在运行，请等它结束
run-with-shard = { $id }（分片 { $shard }）

## Progress

run-phase-recheck = 重新判定
run-phase-lookups = 查询
run-phase-refresh = 刷新
run-phase-stale-lookups = 重新搜索
run-phase-reviews = 评价
run-phase-census = 普查搜索
run-progress-start = { $phase }：共 { $total } 项
run-progress-waiting = { $phase }：已完成 0/{ $total }
run-progress = { $phase }：已完成 { $done }/{ $total }，预计还需 { $left }{ $outcomes }
run-outcomes = （已匹配 { $matched }，待确认 { $ambiguous }，未找到 { $not_found }，失败 { $failed }）

## `enrich status`

overview-database = 数据库：{ $database }
overview-none = 无
overview-lists = 名单
overview-list = { $name }：共 { $rows } 行；{ $counts }
overview-censuses = 普查（UTC）
overview-census = { $name }：{ $places } 家门店，调用 { $calls } 次；{ $state }，开始于 { $time }
overview-complete = 完整
overview-incomplete = 尚不完整
overview-events = 最近 { $days } 天的门店变动
overview-runs = 最近的运行（UTC）
overview-run = { $name }：{ $end }；{ $used }
overview-one-lookup = （单条查询）
overview-shard = { $name } 分片 { $shard }
overview-not-ended = 尚未结束
overview-exit = { $end }，退出码 { $code }
overview-failures = 未解决的失败
overview-quota = { $month } 已用配额（UTC+8）
overview-meter-amap-search = 高德搜索
overview-meter-web-search = 网页搜索
overview-used = { $service }：{ $used }/{ $cap } 次
overview-used-freely = { $service }：{ $used } 次，不设上限
