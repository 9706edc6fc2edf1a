## 设置

dotenv-unreadable = { $place }：请写成 名称=值，值里有空格或反斜杠时要加单引号
settings-unreadable = { $place }：无法解析（{ $problem }）。请写成 键 = "文字" 或 键 = 3
setting-in-file = { $file } 中的 `{ $key }`
setting-source-unnamed = 设置
setting-invalid = { $place }：{ $advice }
setting-invalid-value = { $place } 的值“{ $value }”无效：{ $advice }
setting-not-one-value = { $place } 只能是单个值，不能是列表或小节
setting-bad-section = { $file } 中的 [{ $name }] 有误（{ $problem }）
setting-unknown-key = { $file }：没有 `{ $key }` 这项设置。{ $advice }
setting-unknown-flag = 没有 --{ $flag } 这个选项。{ $advice }
setting-misspelt-variable = 没有 { $variable } 这项设置，是不是 ENRICH_{ $nearest }？
setting-is-a-secret = 密钥只从环境变量读取，请把它移到 .env
setting-holds-password = { $place } 的值是带密码的连接地址。数据库地址请写在 --db 或 --input-db 中
setting-did-you-mean = 是不是 `{ $nearest }`？
setting-see-help = 设置名与 `enrich --help` 中的选项相同，只是把连字符换成下划线

## 取值的写法

value-blank = 不能为空
value-not-unicode = 请使用 UTF-8 文字
value-switch = 请写 true 或 false
value-whole-number = 请写 0 到 { $most } 之间的整数
value-at-least-one = 请写不小于 1 的整数
value-concurrency = 请写 1 到 4096 之间的整数
value-rate = 请写大于 0 的数，如 3 或 0.5
value-amount = 请写一个数，如 2 或 0.35
value-probability = 请写 0 到 1 之间的数，如 0.95
value-time = 请写时长，如 30s 或 2m，最长 24h
value-period = 请写周期，如 30d、12h、0s 或 never
value-shard = 请写成 I/N，I 取 0 到 N-1，如 0/4
value-character = 请写一个字符，或 `tab`
value-url = 请写以 http:// 或 https:// 开头的网址
value-choice = 可选的值有 { $choices }

## 设置所需的服务

wiring-no-https = 无法启用 HTTPS，请安装 ca-certificates
wiring-no-source = 没有可查询的地点来源。请在环境变量或 .env 中把 AMAP_API_KEY 设为高德“Web服务”类型的密钥，或用 --places 指定地点文件
    .page = 还没有设置高德 Key。请点“全部名单”，在首页填写
wiring-agent-needs-model = --agent always 需要模型。请用 --model 指定，如 deepseek:deepseek-flash
wiring-model-needs-key = --model { $name } 需要密钥。请在环境变量或 .env 中设置 { $variables }
wiring-cost-needs-prices = --max-cost 需要知道模型的价格。请在 enrich.toml 中设置 price_input 和 price_output（每百万 token 的价格）
wiring-search-needs-url = { $provider } 需要服务地址，请设置 --search-base-url
wiring-search-needs-key = 用 { $provider } 搜索网页需要密钥。请设置 { $variable }，或换一个 --search-provider

## 数据库和名单

database-was-created = 已新建数据库：{ $location }
database-is-absent = { $location } 处没有数据库。请检查 --db 和 --schema，或先运行 `enrich --input 文件`
list-not-given = 没有要处理的名单。请用 --input 指定文件或用 --input-table 指定表，详见 `enrich --help`
lists-none-yet = 数据库里还没有名单。请先运行 `enrich --input 文件`
lists-several = 数据库里有多份名单，请用 --name 选一份：{ $names }
lists-several-fit = 有多份名单符合 { $wanted }，请写全名：{ $names }
lists-no-such = 数据库里没有名为 { $wanted } 的名单。现有名单：{ $names }
forgot-list = 已从结果中移除 { $name } 的 { $rows } 行。再次运行该名单时，这些行及其决定会恢复。
dry-run-not-embedded = dry-run 只用于命令行，从 Rust 调用时不支持试运行
forgot-census = 已删除普查 { $name }，相关事件仍然保留。
erase-done = 已从 { $name } 彻底删除：{ $rows } 行、{ $decisions } 个人工决定、{ $history } 条历史、{ $lookups } 条查询、{ $traces } 条查询过程、{ $cached_replies } 条缓存的响应、{ $uploads } 个上传文件和 { $alerts } 条提醒。地点和其他名单需要的内容仍然保留；您自己的文件或表、导出文件和备份也不受影响。
erase-no-such-row = { $name } 中没有编号为 { $id } 的行。请给出它在 --id-column 中的值，或它的 row_key
erase-cannot-remove = 无法删除上传的文件 { $path }
erase-log-in-use = 另一个程序正在读取数据库，已删除的文字可能还留在日志文件中。请关闭该程序，再运行同一条命令
copy-done = 已把 { $tables } 张表共 { $rows } 行复制到 { $database }，行数核对无误。
copy-target-in-use = 它不是空的。请复制到新文件，或新的、空的模式（用 --schema，或在地址中写 ?currentSchema=）
copy-counts-differ = { $name } 有 { $expected } 行，副本却有 { $found } 行，因此没有生成副本
copy-unknown-type = { $table }.{ $name } 的类型是 { $kind }，无法复制。请删除该列，或改用数据库自带的工具
