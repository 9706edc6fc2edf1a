help-usage = 用法：
help-commands = 命令
help-arguments = 参数
help-options = 选项
help-help = 显示帮助
help-version = 显示版本
help-default = {"["}默认：{ $default }]
help-choices = {"["}可选：{ $choices }]
help-examples =
    示例：
      enrich --input keywords.csv --city 杭州          在高德上查一份名单（需要 AMAP_API_KEY）
      enrich --input keywords.csv --places places.csv  改在本地文件里查，无需密钥
      enrich --input keywords.xlsx --dry-run           先看看要花多少
      enrich lookup 离故宫最近的四季民福烤鸭店
      enrich export --output results.xlsx

    设置的优先级从高到低：命令行选项、ENRICH_* 环境变量和 .env、enrich.toml。
    例如 --amap-qps 也可写作 ENRICH_AMAP_QPS 或 amap_qps。密钥只从环境变量或 .env 读取。
    关闭开关可写 --no-reviews 或 --reviews=false。

    退出码：0 完成；1 部分行失败；2 需要人工处理；75 提前停止，稍后再运行；130、143 被中断。

## 命令及其参数

command-enrich = 在高德地图上逐一查找名单里的餐厅，选对分店，并把记录存入数据库
command-init = 在当前文件夹写入示例名单、示例地点、enrich.toml 和 .env，不覆盖已有文件
command-lookup = 查询并保存一个关键词，以 JSON 输出
arg-lookup-keyword = 店名、店名加分店名，或一句话，如“离故宫最近的四季民福烤鸭店”
arg-lookup-format = 选 `full` 时输出完整记录，包括判定和候选
command-census = 普查一个连锁品牌的全部分店，或一个区域的全部餐厅。请先确认高德许可是否允许
command-status = 显示最近的运行、各状态的行数、未解决的失败和已用配额
arg-status-max-age = 只检查这段时间（如 26h）内是否有过运行；没有则以退出码 1 结束
arg-status-notify = 运行中断和恢复时，同时通知群聊
command-changes = 按时间倒序显示关店、开店和其他变化
command-explain = 显示一个关键词的结果是怎么得出的
arg-explain-keyword = 名单里原样的关键词，或 lookup_id 的开头
arg-explain-format = 选 `mermaid` 时画成时序图
command-review = 在终端或表格里确认存疑的行、纠正匹配或撤销决定
arg-review-keyword = 只处理这个关键词（照名单原样写），也可写 lookup_id 的开头
arg-review-status = 只处理这些状态的行，用逗号分隔 [默认：待确认、未找到或猜测，且尚无人工决定的行]
arg-review-decided = 已有人工决定的行
arg-review-export = 导出一张 `choice` 列留空的表格（.xlsx 或 .csv），`-` 表示标准输出
arg-review-import = 导入填好的表格
arg-review-choose = 为该关键词或 --id 的行做决定：候选的序号、地点 ID，或 `none`
arg-review-undo = 撤销这些行的决定，无论是谁做的
command-history = 显示一行的结果的每次变动，以及由谁、通过什么方式做出
arg-history-keyword = 名单里原样的关键词，或 lookup_id 的开头
arg-history-id = 某一行：它在 --id-column 中的值，或它的 row_key
arg-review-id = 只处理这一行：它在 --id-column 中的值，或它的 row_key
arg-review-overwrite = 与 --import 同用：连比表格更新的决定也一并覆盖
command-export = 把名单连同结果导出为 CSV、XLSX、JSON Lines 或 GeoJSON
arg-export-output = 要写入的文件（.csv、.xlsx、.jsonl 或 .geojson），`-` 表示标准输出
arg-export-format = 文件格式 [默认：按扩展名；标准输出为 csv]
arg-export-status = 只导出这些状态的行，用逗号分隔
command-report = 生成一页可离线查看的报告，含地图、图表和表格
arg-report-output = 要写入的网页文件，`-` 表示标准输出
command-serve = 启动网页，在浏览器里上传名单、运行、确认和下载
command-forget = 删除一份名单或一次普查；餐厅、查询结果和人工决定仍然保留
arg-forget-list = 名称或路径，照 `enrich status` 显示的写
arg-forget-erase = 同时彻底删除为它输入或决定的一切：单元格、人工决定、历史、查询过程和上传的文件
arg-forget-id = 只删除这一行：它在 --id-column 中的值，或它的 row_key
command-copy = 完整复制数据库：用于备份，或在 SQLite 与 Postgres 之间迁移
arg-copy-to = 新的 SQLite 文件，或 postgres:// 地址（其模式须是新的或空的）
command-doctor = 检查设置、数据库和各项服务
command-completions = 输出命令行补全脚本
arg-completions-shell = 所用的命令行解释器

## 设置

group-list = 名单
group-main = 常用设置
flag-input = 关键词名单：CSV、纯文本或工作簿。`-` 表示标准输入，此时需要 --name
flag-input-table = 改从这张表或视图读取名单
flag-input-query = 改用这条查询读取名单，需要 --name
flag-input-db = 上述表或查询所在的数据库：SQLite 文件，或 postgres://、mysql:// 地址 [默认：同 --db]
flag-name = 名单或普查在数据库中的名称 [默认：文件的绝对路径加工作表名、表名，或普查的范围]
flag-city = 在哪个城市查找；行里写了城市的以行为准
flag-list-brand = 名单里只有分店名时，所属的连锁品牌。`none` 表示店名是完整的
flag-sheet = 读取工作簿中的哪张工作表
flag-encoding = 文本编码，如 big5 [默认：自动识别]
flag-delimiter = 分隔符：一个字符，或 `tab` [默认：自动识别]
flag-no-header = 第一行就是数据，没有表头
flag-input-datum = 名单所用的坐标系 [默认：gcj02，表头注明或匹配结果表明不是的除外]

group-columns = 列：写表头、从 1 起的序号或 `none` [默认：按表头识别]
flag-keyword-column = 餐厅的名称或描述
flag-branch-column = 分店名（与品牌分列存放时）
flag-city-column = 城市
flag-district-column = 区县
flag-address-column = 地址
flag-near-column = 附近的地标
flag-phone-column = 电话
flag-lng-column = 经度
flag-lat-column = 纬度
flag-notes-column = 给模型看的备注
flag-id-column = 名单自己的主键，写入 results.row_id；不会自动识别
flag-priority-column = 一列数字，如销售额；数字大的先查询、先刷新，空白的排在最后

group-census = 范围
flag-brand = 要在 --city 内普查的品牌，可重复指定
flag-around = 列出这份名单中每家已匹配餐厅附近的餐厅
flag-radius = 以 --around 的每一行或 --near 为中心的半径（米） [默认：census 为 500，search 为 2000]

group-places = 地点（高德密钥为 AMAP_API_KEY，签名私钥为 AMAP_SECRET）
flag-places = 不用高德，改在这个 CSV 或 GeoJSON 文件里查找
flag-places-name = 该文件在地点 ID 中的名称 [默认：不含扩展名的文件名]
flag-places-datum = 该文件的坐标系 [默认：gcj02；GeoJSON 和 OpenStreetMap 为 wgs84]
flag-types = 要搜索的高德分类编码，用 `|` 分隔；留空表示不限
flag-amap-base-url = 高德服务的地址
flag-amap-version = 高德地点搜索的版本
flag-amap-qps = 每秒调用次数；搜索与其他接口分别计算
flag-amap-monthly-calls = 密钥的每月搜索次数上限，按本用户的所有数据库累计；0 表示不限
flag-amap-timeout = 单次调用的超时时间
flag-amap-concurrency = 同时进行的调用数 [默认：不限]

group-matching = 匹配
flag-on-ambiguous = 选 `best` 时仍取第一个候选，并标为猜测 [默认：hold；lookup 为 best]
flag-min-confidence = 概率低于此值的匹配留作待确认
flag-aliases = 品牌别名文件，含 `name` 和 `aliases` 两列
flag-known-places = 是否先用以前返回过的地点来匹配，以省去搜索

group-model = 模型（密钥取预设自己的变量，否则取 LLM_API_KEY）
flag-model = 写成 预设:名称，如 deepseek:deepseek-flash；配合 --llm-base-url 可用任意名称
flag-llm-base-url = 模型对话接口的地址 [默认：预设的地址]
flag-agent = 何时询问模型；`auto` 表示只在规则无法判定时
flag-prefer = 用自己的话说明更想要哪家分店
flag-tool-mode = 向模型提供工具的方式；服务商不支持时 `auto` 会改用 `prompt`
flag-llm-rpm = 每分钟请求数 [默认：不限]
flag-llm-tpm = 每分钟 token 数 [默认：不限]
flag-llm-timeout = 单次调用的超时时间
flag-llm-concurrency = 同时进行的调用数 [默认：ollama 为 1，其他不限]
flag-llm-context = 模型上下文能容纳的 token 数，更长的对话不会发送 [默认：ollama 为 4096，其他不限]
flag-max-tokens = 一次运行最多使用的 token 数
flag-max-cost = 一次运行在模型上的最高花费，需要先设置价格
flag-price-input = 每百万输入 token 的价格
flag-price-cached-input = 每百万命中缓存的输入 token 的价格 [默认：同输入价格]
flag-price-output = 每百万输出 token 的价格
flag-agent-max-calls = 每个关键词最多调用模型的次数，含整理答案的调用
flag-agent-max-tool-calls = 每个关键词最多调用工具的次数
flag-agent-max-tokens = 每个关键词最多使用的 token 数

group-research = 网评与提问（密钥为 BOCHA_API_KEY 或 TAVILY_API_KEY）
flag-reviews = 为每家已匹配的餐厅补充网上的评价
flag-ask = 对每家餐厅提自己的问题，如 'room=有包间吗'。类型为 yes_no、number 或 text；可重复指定
flag-language = 评价摘要的语言
flag-search-provider = 网页搜索服务；指定后模型也能使用它 [默认：bocha]
flag-search-base-url = 搜索服务的地址 [默认：服务商的地址]
flag-search-qps = 每秒网页搜索次数 [默认：服务商的限额]
flag-search-monthly-calls = 每月网页搜索次数上限，按整个数据库累计；0 表示不限
flag-search-timeout = 单次调用的超时时间
flag-search-concurrency = 同时进行的调用数 [默认：不限]
flag-reviews-refresh-after = 过多久重新搜索评价

group-run = 运行
flag-refresh-after = 过多久重新读取餐厅信息；也可写 0s 或 never
flag-cache-for = 服务的回复和查询过程保留多久；也可写 0s 或 never
flag-redo = 借助缓存重新判定每个查询
flag-retry-failed = 永久性的失败也重试
flag-limit = 最多做 N 个查询；`search` 则最多显示 N 家，默认 10 家
flag-dry-run = 只显示将要做的事：不产生费用，也不保存任何内容
flag-shard = 分片运行：只处理键除以 N 余 I 的查询
flag-concurrency = 同时进行的查询数 [默认：两秒的搜索量，4 到 64]
flag-outage-after = 某项服务持续出错多久后停止

group-notify = 通知（地址为 ENRICH_NOTIFY_URL，加签密钥为 ENRICH_NOTIFY_SECRET）
flag-notify-format = 群机器人的类型 [默认：按地址的域名判断，否则为 json]
flag-notify-on = 选 `news` 时，没有新情况就不发通知

group-page = 网页
flag-listen = 监听的地址和端口
flag-map-tiles = 地图瓦片的网址，含 {"{z}、{x}、{y}"}；可重复指定，按顺序叠加
flag-map-datum = 瓦片的坐标系
flag-map-credit = 显示在地图上的版权说明

group-results = 显示内容
flag-translate = 表头、状态和原因使用 --locale 的语言
flag-since = 往前看多久；`never` 表示不限
flag-by = 做决定的人，记入历史［默认：系统用户名］

group-general = 通用
group-decisions = 人工决定
flag-db = SQLite 文件路径，或 postgres:// 地址
flag-schema = enrich 的表放在 Postgres 的哪个模式下
flag-locale = 界面语言 [默认：跟随系统，否则为 en]
flag-json = 以 JSON 输出结果
flag-quiet = 只输出警告和错误
flag-log-format = 日志格式；级别由 RUST_LOG 决定
flag-config = 不读 enrich.toml，改读这个文件；.env 和相对路径都以它所在的目录为准
