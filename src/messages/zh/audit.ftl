## 抽样核对匹配结果

command-audit = 随机抽样并由人工核对，估算名单中自动匹配的准确率
arg-audit-sample = 重新随机抽取这么多已匹配的行，取代上一份样本
arg-audit-export = 把样本中尚未核对的行写入这张确认表（.xlsx 或 .csv）
audit-next-step = 匹配正确的，在“选择”列填“对”；否则填正确候选的序号或“都不是”。填好后用 `enrich review --import` 导入，再运行 `enrich audit`
audit-none = 还没有抽过样。可运行 `enrich audit --sample 100 --export audit.xlsx` 抽样。
    .page = 还没有抽样。
audit-no-matches = { $name } 没有可供核对的自动匹配。请先运行这份名单
    .page = 这份名单没有可抽查的自动匹配
audit-unchecked = { $date } 抽取了 { $sampled } 条匹配，目前还没有核对。
    .page = 已抽取 { $sampled } 条匹配，还没有核对。
audit-result = 随机抽查了 { $checked } 条匹配，其中 { $right } 条正确（{ $share }）。据此有 95% 的把握认为，{ $date } 的全部 { $matches } 条自动匹配，准确率在 { $low } 到 { $high } 之间。
    .page = 随机抽查了 { $checked } 条匹配，其中 { $right } 条正确（{ $share }）。据此有 95% 的把握认为，全部 { $matches } 条自动匹配的准确率在 { $low } 到 { $high } 之间。
audit-part = 由{ $by }判定的：{ $checked } 条中 { $right } 条正确，准确率在 { $low } 到 { $high } 之间。
audit-left = 样本中还有 { $count } 条未核对，不计入结果。
