## The services

service-amap-search = 高德搜索
service-amap-other = 高德地理编码
service-model = 模型
service-web-search = 网页搜索

## What to do about each kind of failure

remedy-network = 下次运行会自动重试。
remedy-timeout = 下次运行会自动重试。
remedy-server = 下次运行会自动重试。
remedy-bad-reply = 下次运行会自动重试。
remedy-blocked = 下次运行会自动重试。若一直如此，请在 SearXNG 中启用其他搜索引擎。
remedy-invalid-row = 请改正名单中的这一行，再重新运行。
remedy-unknown-city = 请按高德的写法填写城市（杭州、杭州市或 330100），再重新运行。
remedy-city-needed = 请为这一行填上城市，或用 --city 指定，再重新运行。
remedy-rejected = 请换一种写法，或排除原因后加 --retry-failed 运行。
remedy-moderation = 请用 `enrich review` 人工确认，或换一家服务商并加 --retry-failed 运行。
remedy-too-large = 请检查接口地址和模型的上下文长度，再加 --retry-failed 运行。
remedy-invalid-answer = 请换用更强的模型并加 --retry-failed 运行，或用 `enrich review` 人工确认。
remedy-cut-reply = 请在 enrich.toml 的 [llm_extra] 中调高 max_tokens，或关闭模型的思考模式，再加 --retry-failed 运行。
remedy-cap-reached = 请调高智能体的上限并加 --retry-failed 运行，或用 `enrich review` 人工确认。
remedy-truncated = 数据源对同一地点的结果数有上限。请用更细的 --types，或按 --brand 统计。
remedy-panic = 这是 enrich 自身的缺陷，请附上关键词反馈。
remedy-quota = 配额恢复或充值后，再运行同一条命令即可。
remedy-abroad-quota = 只有中国大陆以外的行需要等待。相应配额恢复后，再运行同一条命令即可。
remedy-budget = 请再运行同一条命令，或调高 --max-tokens 或 --max-cost。
remedy-refresh-share = 刷新将在下个月继续，也可以调高 --amap-monthly-calls。
remedy-outage = 请稍后再运行同一条命令；可用 `enrich doctor` 检查。
remedy-database = 请稍后再运行同一条命令；可用 `enrich doctor` 检查。
remedy-setup = 请修改设置；可用 `enrich doctor` 检查。

## Any call

call-problem = { $service }：{ $problem }
call-failed = 失败：{ $problem }
call-not-cached = 缓存中没有这次请求的结果

## Amap

amap-areas = { $count } 个行政区
amap-ip-unknown = 未知

## The model

model-reply-cut = 模型的回复超出 token 上限（max_tokens），被截断了

## Web search

web-pages = { $count } 个网页
web-no-result-list = 响应中没有结果列表
web-engines-blocked = 没有可用的结果，且这些搜索引擎未响应：{ $engines }
web-all-blocked = 搜索接连被拦截：{ $problem }
web-set-bocha-key = 请设置 BOCHA_API_KEY
web-enable-json = 请在它的 settings.yml 中把 `json` 加入 `search.formats`
