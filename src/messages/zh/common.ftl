separator-list = 、
separator-phrases = ，
separator-clauses = ；
separator-sentences = {""}
worded = { $zh }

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

business-status-open = 营业中
business-status-suspended = 暂停营业
business-status-closed = 已关闭
separator-or = {" 或 "}
nothing = 无
file-line = { $path } 第 { $line } 行
