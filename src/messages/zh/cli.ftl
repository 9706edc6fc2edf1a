cli-error = 错误：{ $error }
cli-cannot-start = 无法启动
cli-no-signals = 无法监听系统信号
cli-no-stdout = 无法写入标准输出
cli-dry-run-misplaced = --dry-run 只能用于主任务（enrich --input 文件 --dry-run）、census 和 write-back
cli-wrote-rows = 已将 { $count } 行写入 { $path }
cli-wrote-restaurants = 已将 { $count } 家餐厅写入 { $path }
init-written = 已写入 { $names }。
init-kept = 已存在，未改动：{ $names }。
init-next = 下一步：enrich --input keywords.csv --places places.csv
init-taken = { $name } 不是示例文件。想试用示例，请在空文件夹里再运行一次。

## 命令行错误

usage-unknown-argument = 无法识别参数“{ $name }”
usage-unknown-command = 没有“{ $name }”这个命令
usage-missing = 缺少必需的参数：{ $name }
usage-conflict = “{ $name }”不能与“{ $other }”同时使用
usage-invalid-value = { $name } 的值“{ $value }”无效
usage-needs-value = “{ $name }”后面缺少取值
usage-see-help = 用 --help 查看用法。

## 单次查询

lookup-not-found = 未找到：{ $reason }
lookup-uncertain = 无法确定是哪家分店：{ $reason }
lookup-not-trading = { $name } 不在营业：{ $status }
lookup-also-possible = 也可能是：{ $name }，{ $address }
