## 打开名单

loading-several-sources = --input、--input-table 和 --input-query 只能给一个。其中某一项可能设在 enrich.toml 或 ENRICH_ 环境变量里
loading-stream-needs-name = 来自标准输入或管道的名单没有路径可作名称，请用 --name 命名
loading-query-needs-name = 来自 --input-query 的名单没有表名可作名称，请用 --name 命名
loading-no-temporary-file = 无法把名单复制到临时文件（{ $cause }）。请把 TMPDIR 设为可写且有剩余空间的文件夹
loading-unreadable = 无法读取 { $path }
loading-reader-died = 名单未能读完，请另存为 CSV（UTF-8）后重试
loading-no-database = 找不到存放名单的 SQLite 文件。请检查 --input-db，未指定时请检查 --db
loading-no-table = 当前用户的搜索路径中没有名为 { $name } 的表或视图。请检查 --input-table，或写成“模式.表名”
loading-table-refused = 无法读取表 { $name }。请检查 --input-table，以及当前用户的读取权限（{ $cause }）
loading-query-refused = --input-query 被拒绝。它必须是一条有效的只读 SELECT 语句，且当前用户有权读取其中的表（{ $cause }）
loading-no-rows = { $name } 没有任何数据行，未载入。请检查表或查询
loading-needs-brand = 名单未载入：其中的名称（如“{ $example }”）看起来只是分店名，没有品牌。请用 --list-brand 品牌名 指明连锁品牌；如果店名本来就是完整的，请加 --list-brand none
    .page = 店名（如“{ $example }”）看起来只是分店名。请填写“连锁品牌”；如果店名本来就是完整的，请在那里填 none
loading-bad-ids = 名单未载入：有 { $rows } 行的 --id-column 为空或重复：{ $problems }。请给每行一个唯一的编号，或改用别的列
    .page = 有 { $rows } 行的“行编号”为空或重复：{ $problems }。请给每行一个唯一的编号，或在那一列右边改选“不参与查找”
loading-id-blank = 第 { $line } 行没有编号
loading-id-repeated = 第 { $first } 行和第 { $line } 行的编号都是 { $id }

## 载入

loading-name-of-census = { $name } 已是一个普查的名称，请用 --name 给名单另起一个名字
loading-layout = { $name }：{ $layout }
loading-other-datum = 名单的坐标已按 { $datum } 读取，因为只有这样，已匹配的行才落在各自的店址上。可用 --input-datum { $datum } 确认，或用 --input-datum gcj02 否决
    .page = 坐标已按 { $datum } 读取，因为只有这样才与匹配到的门店吻合。可在“再次运行”的“坐标来源”中更改
loading-unchanged = 名单没有变化，共 { $rows } 行
loading-loaded = 已载入 { $rows } 行
loading-counts = { $rows } 行：{ $kept } 行未变，{ $edited } 行被修改，{ $added } 行新增，{ $removed } 行移除；{ $set_aside } 个决定被搁置
loading-decisions-ended = { $count } 个决定已终止，因为所在行现在是另一家店
loading-decisions-removed = { $count } 个决定随所在行一起移除，这些行回来时会恢复
loading-like-other-list = 列表 { $other } 中有 { $count } 个已决定的行与本列表的行查询相同，但其他单元格不同，因此这里不沿用那些决定。如果这是该列表的新版本，请加上 --name "{ $other }" 运行
    .page = 另一份名单中有 { $count } 个已确认的行与这里的查询相同，但其他单元格不同，所以没有沿用那些确认。如果这是它的新版本，请打开那份名单，点“更新名单”
loading-decisions-lost = 列表 { $name } 的修改使 { $set_aside } 个决定被搁置、{ $ended } 个决定终止。`enrich review` 会列出需要重新确认的行，`enrich history` 可查看原先的选择
    .page = 这次修改使 { $set_aside } 条人工确认被搁置、{ $ended } 条失效。需要重新确认的行在“人工确认”中，并附有之前的记录
loading-decisions-resting = { $count } 个决定是针对另一个地点来源做出的，换回该来源时会恢复
loading-decisions-resumed = { $count } 个决定随所在行一起恢复
loading-decisions-borrowed = { $count } 行沿用了此前对同一家店做出的决定
loading-matches-followed = { $count } 个被修改的行保留原有匹配
loading-other-table = 名单 { $name } 此前来自 { $other }，而 { $origin } 中的这张表大部分行都不同。未作任何改动。请用 --name 给它另起一个名字。如果确实是同一张表，请先运行 `enrich forget { $name }`，之后各行及其决定会恢复
loading-unknown-origin = 另一个来源
run-load = 名单共 { $load }。
places-name-in-use = 名称 { $name } 已用于 { $other } 中的地点，而 { $path } 缺少其中大部分。未作任何改动。请用 --places-name 给这个文件另起一个名字。如果它是同一文件的新版本，请加 --redo 运行一次
places-cut-short = { $path } 现有 { $places } 个地点，此前有 { $before } 个。文件可能不完整，因此没有做任何改动。如果文件无误，请加上 --redo 运行一次
places-earlier-file = 此前的一个文件
loading-list-shrank = { $name } 从 { $before } 行减少到 { $rows } 行，不足原来的一半。如果名单被截断了，请用完整名单重新运行，已有的结果都还在
    .page = 名单从 { $before } 行减少到 { $rows } 行。如果文件不完整，请点“更新名单”重新上传，已有结果都还在
