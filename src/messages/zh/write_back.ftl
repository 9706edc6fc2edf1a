## Differences

command-diff = 列出名单中为空、或与匹配地点不一致的店名、地址、电话和坐标
arg-diff-output = 写成带有空白 `accept` 列的表格：.xlsx 或 .csv。`-` 表示标准输出
difference-field-name = 店名
difference-field-address = 地址
difference-field-phone = 电话
difference-field-coordinates = 坐标
difference-kind-blank = 为空
difference-kind-differs = 不一致
differences-column-accept = 是否接受
differences-column-keyword = 关键词
differences-column-field = 字段
differences-column-kind = 类型
differences-column-yours = 原值
differences-column-found = 查到的值
differences-column-metres = 相距_米
differences-column-note = 说明
differences-column-amap-url = 高德链接
differences-column-row-id = 行ID
differences-column-line = 行号
differences-column-input = 名单
differences-column-row-key = 行标识
differences-column-place-source = 地点来源
differences-yes = 是
differences-no = 否
differences-hint = 是：把查到的值写入原表。否：保持不变，即使原来为空。
differences-blank = （空）
differences-counts = { $blank } 处为空，{ $differs } 处不一致
differences-title = { $name }：{ $counts }
differences-line = 第 { $line } 行，{ $keyword }，{ $field }：{ $yours } → { $found }
differences-none = 已匹配的行中，没有为空或与地点不一致的单元格。
differences-in-summary = 名单与匹配地点相比：{ $counts }。可用 `enrich diff` 查看。
differences-run-first = { $name } 上次是由旧版本读取的，没有记录各列的含义。请对它再运行一次 enrich
    .page = 这份名单需要再运行一次，才能找出差异
differences-no-format = 无法从 { $path } 判断格式。请以 .xlsx 或 .csv 结尾
differences-has-marks = { $path } 中已接受的差异还没有回写，覆盖后会丢失。请先用 `enrich write-back --accept` 回写，或换一个文件名
differences-no-column = { $path } 中没有 `{ $name }` 列。请使用 `enrich diff --output` 生成的表格
differences-bad-mark = { $path } 第 { $line } 行：“是否接受”（accept）列填的是 { $text }。请填“是”或“否”，或留空。未写入任何内容
differences-bad-line = { $path } 第 { $line } 行：“字段”（field）或“行标识”（row_key）被改动过。请改回去，或用 `enrich diff` 重新生成表格。未写入任何内容

## Writing back

command-write-back = 用结果填写原数据表中为空的地址、电话和坐标
arg-write-back-accept = 同时写入在这份 `enrich diff` 表格中被接受的差异
arg-write-back-set = 同时让某一列与某项信息保持一致，如 `stars=rating`。可重复使用
arg-write-back-undo = 撤销上一次回写；之后被人修改过的单元格保持不变
write-back-wrote = 已写入 { $table }：{ $rows } 行，共 { $cells } 个单元格。
write-back-would-write = 未写入任何内容。实际执行会改动 { $table } 的 { $rows } 行，共 { $cells } 个单元格。
write-back-restored = 已恢复 { $table }：{ $rows } 行，共 { $cells } 个单元格。
write-back-hint-undo = 可用 `enrich write-back --undo` 撤销。
write-back-change = ID { $id }，{ $column }：{ $old } → { $new }
write-back-skipped-row = 已跳过 ID { $id }：{ $reason }
write-back-skipped-cell = 已跳过 ID { $id } 的 { $column }：{ $reason }
write-back-skip-edited = 其间被人修改过
write-back-skip-deleted = 表中已没有这一行
write-back-skip-guess = 匹配结果只是猜测
write-back-skip-not-trading = 该店已不在营业，只有 business_status 可以写入
write-back-skip-outdated = 表格中的差异与现状已不一致
write-back-skip-unread = 其中的值还没有被任何一次运行读取过
write-back-datum = 表中原有坐标符合 { $datum }，因此新坐标也按 { $datum } 写入。请用 --input-datum { $datum } 明确指定。
write-back-nothing-to-undo = 没有可撤销的回写。
write-back-left-nothing = 上一次回写或撤销被中断，表中已没有那次回写的任何内容。
write-back-not-recorded = 数据表已改动，但 enrich 未能记下这一点。下一次 write-back 或 --undo 会补记
write-back-file = { $name } 是从文件读取的，而 write-back 只写数据表。请使用 `enrich export` 和 `enrich diff`
write-back-query = { $name } 是用查询读取的，无法回写。请先用 --input-table 和 --id-column 运行 enrich
write-back-view = { $name } 是视图，write-back 不会写入视图。请先把 --input-table 设为它的基表并运行 enrich。未写入任何内容
write-back-needs-id = 读取 { $name } 时没有指定 --id-column，无法在表中定位各行。请先加上 --id-column 运行 enrich
write-back-other-database = { $name } 在 { $origin } 中，而不在 { $given } 中。请用 --input-db 指定该数据库
write-back-other-table = { $name } 是从表 { $read } 读取的，而不是 { $given }。请先对 { $given } 运行 enrich
write-back-table-gone = 没有名为 { $name } 的表。请检查 --input-db
write-back-table-refused = 无法写入 { $name }：{ $cause }。当前用户需要该表的读取和更新权限。未写入任何内容
write-back-value-refused = 数据表拒绝为 ID { $id } 写入 { $cells }：{ $cause }。请加宽该列或修改其类型，或在 `enrich diff` 的表格中对这一项填“否”。未写入任何内容
write-back-misfit = { $column } 列存不下 { $value }，ID { $id } 的值会变成 { $kept }。请加宽该列或修改其类型。未写入任何内容
write-back-no-column = 表中没有 { $column } 列。现有的列：{ $columns }。未写入任何内容
write-back-id-not-unique = ID { $id } 在表中不能唯一确定一行。请把唯一键用作 --id-column。未写入任何内容
write-back-unknown-rows = 表格中有 { $count } 行不在当前数据库中。请检查 --db，或用 `enrich diff` 重新生成表格。未写入任何内容
write-back-bad-set = --set { $text }：请写成“列名=信息名”，如 --set stars=rating
write-back-no-fact = --set：没有“{ $fact }”这项信息。可用的有：{ $facts }
write-back-set-id = --set：{ $column } 是 ID 列，不能写入
write-back-set-twice = --set 两次指定了 { $column } 列。请只保留一个

## MySQL and MariaDB

mysql-bad-url = { $flag } 不是有效的 mysql:// 地址。密码中的 @ / : # ? 需要百分号编码，并请检查 ssl-mode
mysql-only-for-lists = enrich 自己的表只能放在 SQLite 或 Postgres 中。请用 --input-db 指定 MySQL 数据库，用 --db 指定文件或 postgres:// 地址
mysql-no-table = 没有当前用户可读取的表或视图 { $name }。请检查名称、连接地址中的库名和用户权限
mysql-not-a-select = --input-query 必须是一条 SELECT 语句
mysql-no-transactions = { $name } 不支持事务，回写可能只完成一半。请用 ALTER TABLE … ENGINE = InnoDB 转换。未写入任何内容
mysql-tls-failed = 与 MySQL 的 TLS 连接失败。请检查服务器的 TLS 设置和连接地址中的 ssl-ca，或设置 ssl-mode=disabled 以不加密方式连接（{ $cause }）
