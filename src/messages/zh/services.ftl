## The services

service-amap-search = 高德搜索
service-amap-other = 高德地理编码
service-model = 模型
service-web-search = 网页搜索

## What to do about each kind of failure

remedy-network = 下次运行会自动重试。
    .page = 请点“重试失败的行”，或等下次运行。
remedy-timeout = 下次运行会自动重试。
    .page = 请点“重试失败的行”，或等下次运行。
remedy-server = 下次运行会自动重试。
    .page = 请点“重试失败的行”，或等下次运行。
remedy-bad-reply = 下次运行会自动重试。
    .page = 请点“重试失败的行”，或等下次运行。
remedy-blocked = 下次运行会自动重试。若一直如此，请在 SearXNG 中启用其他搜索引擎。
remedy-invalid-row = 请改正名单中的这一行，再重新运行。
    .page = 请改正文件中的这一行，再点“更新名单”。
remedy-unknown-city = 请按高德的写法填写城市（杭州、杭州市或 330100），再重新运行。
    .page = 请把城市写成 杭州 或 杭州市 这样的形式：改文件后点“更新名单”，或在“再次运行”中修改“城市”。
remedy-city-needed = 请为这一行填上城市，或用 --city 指定，再重新运行。
    .page = 请点“再次运行”并填写“城市”。
remedy-rejected = 请换一种写法，或排除原因后加 --retry-failed 运行。
    .page = 请换个写法后点“更新名单”，或在结果中点这一行的“确认”。
remedy-moderation = 请用 `enrich review` 人工确认，或换一家服务商并加 --retry-failed 运行。
    .page = 请在结果中点这一行的“确认”，或点“重试失败的行”。
remedy-too-large = 请检查接口地址和模型的上下文长度，再加 --retry-failed 运行。
    .page = 请在结果中点这一行的“确认”，或点“重试失败的行”。
remedy-invalid-answer = 请换用更强的模型并加 --retry-failed 运行，或用 `enrich review` 人工确认。
    .page = 请在结果中点这一行的“确认”，或点“重试失败的行”。
remedy-cut-reply = 请在 enrich.toml 的 [llm_extra] 中调高 max_tokens，或关闭模型的思考模式，再加 --retry-failed 运行。
    .page = 请在结果中点这一行的“确认”，或点“重试失败的行”。
remedy-cap-reached = 请调高智能体的上限并加 --retry-failed 运行，或用 `enrich review` 人工确认。
    .page = 请在结果中点这一行的“确认”，或点“重试失败的行”。
remedy-truncated = 数据源对同一地点的结果数有上限。请用更细的 --types，或按 --brand 统计。
    .page = 这个位置的地点太多，数据源只给出了一部分。
remedy-panic = 这是 enrich 自身的缺陷，请附上关键词反馈。
remedy-quota = 配额恢复或充值后，再运行同一条命令即可。
    .page = 剩下的要等有额度时再查。
remedy-abroad-quota = 只有中国大陆以外的行需要等待。相应配额恢复后，再运行同一条命令即可。
    .page = 只有境外的行要等有额度时再查。
remedy-budget = 请再运行同一条命令，或调高 --max-tokens 或 --max-cost。
    .page = 下次运行会有新的预算。
remedy-refresh-share = 它们有剩余时或下个月，这部分工作会继续；也可以调高 --amap-monthly-calls。
    .page = 等它们有剩余额度或到下个月时，这部分会继续。
remedy-outage = 请稍后再运行同一条命令；可用 `enrich doctor` 检查。
    .page = 请过几分钟再试。
remedy-database = 请稍后再运行同一条命令；可用 `enrich doctor` 检查。
    .page = 请过几分钟再试。
remedy-setup = 请修改设置；可用 `enrich doctor` 检查。
    .page = 这个问题解决之前无法继续查询。

## Any call

call-problem = { $service }：{ $problem }
call-failed = 失败：{ $problem }
call-not-cached = 缓存中没有这次请求的结果
call-check-key = 请检查密钥和代理设置
call-check-url = 请检查接口地址
call-reply-cut = 响应为空或不完整（{ $bytes } 字节）
call-reply-not-json = 响应不是预期的 JSON（{ $bytes } 字节）
call-reply-too-large = 响应超过了 { $megabytes } MB
call-timed-out = { $deadline } 内没有收到完整响应
call-blocked-alone = 只有这个请求返回 HTTP { $status }
call-refuses-all = { $problem }。所有请求都被拒绝，连测试请求也不例外
call-then-retry = 解决后请加 --retry-failed 运行
    .page = 解决之后请点“重试失败的行”
call-outage = 已有 { $seconds } 秒没有正常响应，最后一次的错误是：{ $problem }
call-monthly-cap = { $service }：本月配额 { $cap } 次（{ $flag }），已使用或预留 { $used } 次
    .page = { $service }：本月额度 { $cap } 次，已用 { $used } 次
call-refresh-share = 其余配额留给新增行、刷新或普查中的其他几类工作
call-other-databases = 其中 { $count } 次是在本数据库之外用同一个密钥调用的
network-no-connection = 无法连接（{ $cause }）
network-broke = 连接中断（{ $cause }）
network-bad-request = 无法生成请求（{ $cause }）；请检查密钥和接口地址中是否有多余字符
network-untrusted = 对方的 HTTPS 证书不受信任（{ $cause }）。如果公司网络会解密 HTTPS，请把公司的 CA 加入系统证书，或把 SSL_CERT_FILE 设为该 CA 的 PEM 文件；否则请检查地址和本机时间
network-proxy-login = 代理拒绝了登录（{ $cause }）；请写成 http://用户名:密码@主机:端口
network-bad-proxy = { $name } 不是有效的代理地址。请写成 http://127.0.0.1:7890 或 socks5h://127.0.0.1:1080
network-bad-certificates = 无法读取 { $path } 中的证书。请把 SSL_CERT_FILE 设为 PEM 文件，或取消该变量

## Amap

amap-areas = { $count } 个行政区
amap-ip-unknown = 未知
amap-not-an-answer = 响应是 JSON，但不是高德的结果格式
amap-page-missing = 某个列表的第 { $page } 页为空，下一页却有内容。该回复的内容没有保存
amap-was-empty = 有一段时间回复成功却没有内容，而同样的查询现在有结果。这些回复的内容都没有保存
amap-is-empty = 回复成功却没有内容，连以前有结果的对照查询也是如此（{ $way }）。这些回复的内容都没有保存
amap-contradicts-itself = 回复中有地点数量，却没有列出任何地点
amap-many-cities = { $cities }都有这个名称的地点，须指定城市才会列出
amap-refusal = { $meaning }（infocode { $code }）
amap-bad-key = Key 不正确或已过期；请检查 AMAP_API_KEY
    .page = Key 不正确或已失效，请在首页（“全部名单”）填写新的 Key
amap-wrong-service = 该 Key 不能使用此服务；请检查 Key 的类型、--amap-base-url 和 --amap-version
    .page = 这个 Key 不能用于搜索地点，请在首页（“全部名单”）填写类型为“Web服务”的 Key
amap-not-whitelisted = 本机 IP 不在该 Key 的白名单中；请到高德控制台添加
amap-domain-key = 该 Key 绑定了域名；请把 AMAP_API_KEY 换成“Web服务”类型的 Key
    .page = 这个 Key 不能用于搜索地点，请在首页（“全部名单”）填写类型为“Web服务”的 Key
amap-bad-signature = 数字签名缺失或有误；请检查 AMAP_SECRET
    .page = 这个 Key 需要数字签名。请在高德控制台关闭签名，或请启动 enrich 的人配置私钥
amap-wrong-platform = 该 Key 属于其他平台；请把 AMAP_API_KEY 换成“Web服务”类型的 Key
    .page = 这个 Key 不能用于搜索地点，请在首页（“全部名单”）填写类型为“Web服务”的 Key
amap-address-blocked = 本机 IP 已被封禁；请提交高德工单解封
amap-bad-protocol = 请求协议不被接受；请检查 --amap-base-url 和代理设置
amap-no-rights = 该 Key 没有此服务的权限；请到高德控制台查看，或换一个 --amap-version
    .page = 这个 Key 不能用于搜索地点，请在首页（“全部名单”）填写类型为“Web服务”的 Key
amap-key-deleted = 该 Key 已被删除；请为 AMAP_API_KEY 换一个新的
    .page = Key 不正确或已失效，请在首页（“全部名单”）填写新的 Key
amap-banned = 账号已被封禁；请联系高德客服
amap-expired = 购买的服务已到期；请到高德控制台续费
amap-daily-quota = 今日配额已用完，北京时间零点恢复
amap-account-quota = 账号的日配额或月配额已用完，恢复时间见高德控制台
amap-no-balance = 账号余额已用完
amap-abroad-quota = 海外地点的配额已用完
amap-too-fast = 调用过于频繁
amap-busy = 服务繁忙
amap-could-not-answer = 服务未能给出结果
amap-engine-failed = 搜索引擎出错
amap-bad-value = 请求中有参数不被接受
amap-no-rights-abroad = 该 Key 不能查询海外地点；请检查坐标
amap-forbidden-words = 文本中含有高德不允许的词
amap-refused = 请求被拒绝
amap-terms = 这个数据库开始存储高德地图的地点。按其 2025-12-03 版服务协议，存储结果须取得高德的书面同意（第 3.5、4.12.3、7.3 条），企业使用须取得授权（第 3.1、3.2.1 条）
amap-credit = 编号以 amap: 开头的地点，数据来源为高德地图

## The model

model-reply-cut = 模型的回复超出 token 上限（max_tokens），被截断了
model-name-missing = --model `{ $label }` 缺少模型名；请写成 deepseek:deepseek-flash 这样
model-preset-unknown = --model `{ $label }` 没有指明服务商。请写成“服务商:模型名”，服务商可选 { $presets }；或加上 --llm-base-url
model-bad-url = --llm-base-url 必须是 http 或 https 地址，如 http://localhost:8080/v1
model-field-ignored = 已忽略 [llm_extra] 中的 `{ $field }`：该字段由 enrich 自行设置
model-tools-prompted = 模型不支持原生工具调用，改为在提示词中说明工具（{ $problem }）
model-try-prompted-tools = 请试试 --tool-mode prompt
model-check-key = 请检查密钥，并确认它与接口地址配套
model-check-name = 请检查 --model 和 --llm-base-url
model-check-extra = 请检查 enrich.toml 中的 [llm_extra]
model-check-fields = 请检查 enrich.toml 中 [llm_extra] 下的 { $fields }，以及 --model 和 --llm-base-url
model-no-rights = 账号无权使用该模型；请到服务商处开通，或换一个 --model
model-not-running = { $server } 上的模型服务似乎没有运行。请先启动它（Ollama 用 `ollama serve`），或检查 --llm-base-url
model-no-choice = { $problem }（响应中没有 choices）
model-no-message = 响应中没有消息内容
model-moderated = 回复被服务商的内容审核拦截
model-context-exceeded = 对话超出了模型的上下文长度
model-context-too-short = 对话可能需要 { $tokens } 个 token，而模型的上下文只有 { $context } 个，因此没有发送。请加大上下文（Ollama 可在启动时设置 OLLAMA_CONTEXT_LENGTH=16384），再把这个数作为 --llm-context，并加上 --retry-failed 运行
model-ended-badly = 回复因 `{ $reason }` 而中止
model-refused = 拒绝回答：{ $words }
model-tokens = { $tokens } 个 token
model-tokens-and-cost = { $tokens } 个 token，费用 { $cost }
model-budget-too-small = { $limit } 连一次模型调用（约 { $amount }）都不够，请调高
    .page = 本次运行的模型预算已用完
model-budget-spent = 已用 { $amount }，{ $limit } 的余量不够再调用一次模型
    .page = 本次运行的模型预算已用完
model-request = { $model }，约 { $tokens } 个 token
model-was-cut = 在 { $tokens } 个 token 处被截断
model-said = 一条回复，{ $tokens } 个 token
model-called-tools = { $calls } 次工具调用，{ $tokens } 个 token
model-tools-refused = 不支持原生工具调用

## Web search

web-pages = { $count } 个网页
web-no-result-list = 响应中没有结果列表
web-engines-blocked = 没有可用的结果，且这些搜索引擎未响应：{ $engines }
web-all-blocked = 搜索接连被拦截：{ $problem }
web-set-bocha-key = 请设置 BOCHA_API_KEY
web-enable-json = 请在它的 settings.yml 中把 `json` 加入 `search.formats`
web-not-running = SearXNG 似乎没有运行。请先启动它，或检查 --search-base-url
