database-at = { $location }：{ $problem }
database-status-counts = 已匹配 { $matched }，待确认 { $ambiguous }，未找到 { $not_found }，失败 { $failed }，待处理 { $pending }

## 查找与创建

database-bad-url = { $flag } 不是有效的 postgres:// 地址。密码中的 @ / : # ? 需要百分号编码，并请检查 sslmode
database-bad-location = { $flag } 必须是 SQLite 文件的路径，或 postgres:// 地址；--input-db 还可以是 mysql:// 地址
database-schema-needs-postgres = --schema 只用于 Postgres，而 --db 是 SQLite 文件。请去掉 --schema，或改用 postgres:// 地址
database-cannot-create = 无法创建数据库（{ $cause }）。请确认所在文件夹存在且可写
database-may-not-create = 数据库不存在，当前用户也无权创建。请检查库名，或请管理员先建库
database-vanished = 数据库刚创建就被删除了。请重新运行
database-unknown = 数据库不存在。请检查连接地址中的库名（{ $cause }）
database-encoding = { $encoding } 编码存不下所有店名。--db 请使用以 ENCODING 'UTF8' 创建的数据库；名单可以留在原库，用 --input-db 读取
database-no-schema = 搜索路径（{ $path }）中的模式都不存在，或当前用户无权使用。请改正，或用 --schema 指定一个模式，程序会自动创建

## 表

database-newer = 该数据库由更新版本的 enrich 写入（结构版本 { $version }，本程序只支持到 { $latest }），未作任何改动。请升级 enrich，或换一个 --db
database-migration-changed = 该数据库中的第 { $version } 号迁移与本程序的不一致，表结构可能不同。未作任何改动。请使用写入它的那个 enrich 版本，或恢复备份
database-clash-in-schema = 模式 { $schema } 中已有 { $names }，并非 enrich 所建，却与 enrich 要用的名称冲突。未作任何改动。请用 --schema 给 enrich 指定单独的模式
database-clash-in-file = 文件中已有 { $names }，并非 enrich 所建，却与 enrich 要用的名称冲突。未作任何改动。请用 --db 给 enrich 指定单独的文件（SQLite 不支持 --schema），再用 --input-db 读取本文件
database-clash-on-upgrade = 此版本的 enrich 要用到 { $names }，但数据库中已有同名对象。未作任何改动。请给这些对象改名
database-clash-move = 或按 docs/database.md 的做法把 enrich 的表移出 { $schema }，再加上 --schema
database-not-upgraded = 这些表来自旧版 enrich，需要有写权限的所有者先运行一次 enrich（如 `enrich status`）来升级。未作任何改动：{ $problem }
database-unreadable-value = 数据库的 `{ $column }` 列中有不是 enrich 写入的值（{ $cause }），请将其还原

## 使用

database-unreachable = 连不上数据库。请等它恢复后重新运行，已保存的数据不受影响（{ $cause }）
database-no-reply = 等待响应超时
database-unusable = 数据库无法使用。请检查 --db，以及当前用户的写入权限（{ $cause }）
database-full = 无法写入数据库，磁盘可能已满。请腾出空间后重新运行，已保存的数据不受影响（{ $cause }）
database-damaged = 数据库已损坏，或不是 SQLite 文件。请检查 --db，或从备份恢复（{ $cause }）
database-read-only = 无法打开或写入数据库。请检查 --db，以及当前用户对该文件和所在文件夹的写入权限（{ $cause }）
database-changed = 读取期间数据库被改写了。请重新运行
database-replaced = enrich 使用期间数据库文件被替换或删除，因此本次操作没有保存。请重新操作
database-login-refused = 数据库拒绝了该用户或密码。请检查连接地址中的用户名、密码和 sslmode（{ $cause }）
database-no-right = 当前用户缺少数据库权限。请申请授权，或用 --schema 指定该用户自己的模式（{ $cause }）
database-no-right-to-tables = 当前用户无权读写 { $names }。请表的所有者授予 SELECT、INSERT、UPDATE 和 DELETE 权限
database-pooler-refused = 连接池拒绝了连接。请检查连接地址中的用户名、密码、库名和 sslmode；模式请用 --schema 指定，不要用 options=（{ $cause }）
database-pooler-mode = 连接池按事务复用连接，而 enrich 需要独占会话。请设置 pool_mode = session，或直连 Postgres（{ $cause }）
database-session-shared = 连接没有固定使用同一个服务器进程

## 锁

database-waiting = 本次运行要写入的数据被其他程序锁住了。正在等待其事务结束，最多等 { $seconds } 秒
database-locked = 数据库被其他程序锁住了。请结束该程序的事务后重新运行（{ $cause }）
database-no-lock-file = 无法在 { $folder } 中创建锁文件（{ $cause }）。数据库所在的文件夹必须可写且有剩余空间
database-cannot-lock = 无法锁定数据库旁的文件（{ $cause }）。请把数据库放在本地磁盘上，或改用 Postgres

## TLS

database-without-tls = 与数据库的 TLS 握手失败（{ $cause }），已按 sslmode=prefer 改用未加密连接。请为服务器配置 X.509 第 3 版证书和 TLS 1.2 以上版本，或设置 sslmode=disable
database-tls-old-certificate = 数据库的证书是 X.509 第 1 版，enrich 无法用它建立 TLS 连接。请为服务器换用第 3 版证书；在此之前只能用 sslmode=disable，且需服务器允许（{ $cause }）
database-tls-untrusted = 数据库的 TLS 证书不受信任。请用 sslrootcert= 指定签发机构的证书文件，并使用证书上的主机名；或设置 sslmode=require，只加密不校验（{ $cause }）
database-tls-failed = 与数据库的 TLS 连接失败。请检查服务器的 TLS 设置，以及连接地址中的 sslrootcert、sslcert 和 sslkey；或设置 sslmode=disable，不加密连接（{ $cause }）
database-tls-file = 无法读取 TLS 证书或密钥。请检查 sslrootcert、sslcert、sslkey 或 PGSSL 环境变量中的路径（{ $cause }）

## enrich doctor

arg-doctor-notify = 同时向 ENRICH_NOTIFY_URL 发送一条测试消息
