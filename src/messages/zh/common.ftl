separator-list = 、
separator-phrases = ，
separator-clauses = ；
separator-sentences = {""}
worded = { $zh }
by-audience = { $terminal }
    .page = { $page }

## 结果中的固定用语

status-matched = 已匹配
status-ambiguous = 待确认
status-not-found = 未找到
status-failed = 失败
status-pending = 待处理

decided-by-rules = 规则
decided-by-agent = 模型
decided-by-person = 人工
decided-by-guess = 猜测
decided-by-assistant = AI 助手

business-status-open = 营业中
business-status-suspended = 暂停营业
business-status-closed = 已关闭
business-status-missing = 已查不到
separator-or = {" 或 "}
nothing = 无
file-line = { $path } 第 { $line } 行
## 操作系统的错误

io-not-found = 文件或文件夹不存在
io-denied = 没有权限
io-is-folder = 这是一个文件夹
io-full = 磁盘已满
io-refused = 连接被拒绝
io-address-in-use = 地址已被占用
