tables-in-file = { $path }：{ $cause }
tables-in-file-at-line = { $path } 第 { $line } 行：{ $cause }

## 无法读取的文件

tables-missing = 文件不存在。请检查路径
tables-unreadable = 无法读取：{ $cause }
tables-not-a-file = 这是文件夹或管道，不是文件。请指定文件；如需通过管道传入名单，请用 `--input -`
tables-empty = 文件是空的
tables-no-rows = 文件只有表头，没有数据。如果这一行其实是店名，请加 --no-header
    .page = 只有表头，没有数据。请换一个“工作表”；如果这一行其实是店名，请把“表头”改为“没有表头”
tables-no-records = 没有任何数据，名单为空。请检查表或查询语句
tables-binary = 这是二进制数据，不是文本或工作簿。请另存为 CSV UTF-8 或 .xlsx。不带 BOM 的 UTF-16 文件请加 --encoding utf-16le
    .page = 这不是文本或工作簿。请另存为 .xlsx 或 CSV UTF-8，再点“换一个文件”
tables-nul = 这一行含有 NUL 字节，像是二进制数据。请将其删除；UTF-16 文件请加 --encoding utf-16le，UTF-32 文件请另存为 UTF-8
    .page = 这一行含有二进制数据。请选择“文件编码”，或把文件另存为 .xlsx
tables-other-format = 这不是表格，而是{ $format }。请用表格软件另存为 CSV 或 .xlsx
tables-format-web-page = 网页或 XML
tables-format-document = 排版文档
tables-format-archive = 压缩包或文档
tables-format-xlsb = 二进制工作簿（.xlsb）
tables-unknown-encoding = --encoding { $label } 不是已知的编码。可用 utf-8、gbk、big5、utf-16le、shift_jis 或 windows-1252
tables-undecodable = 这一行不是有效的 { $encoding } 文本。请重新输入该行、把文件另存为 UTF-8，或指定编码，如 --encoding gbk、--encoding big5、--encoding windows-1252
    .page = 这一行不是有效的 { $encoding } 文本。请换一个“文件编码”，或把文件另存为 .xlsx
tables-bad-delimiter = --delimiter { $mark } 不能用作分隔符。请改用逗号、分号、制表符或其他符号
tables-unclosed-quote = 这里的引号（"）没有闭合。请补全或删除
tables-backslash = 跨行单元格里的引号用反斜杠转义（\"），无法可靠读取。请改用双写引号（""）重新导出，或导出为 .xlsx
tables-record-too-long = 从这里开始的记录超过 { $megabytes } MB 的上限。请缩短，或检查是否有未闭合的引号
tables-too-many-columns = 列数超过 { $limit } 的上限。请删除一些列，或检查 --delimiter
    .page = 列数超过 { $limit } 的上限。请删除一些列，再点“换一个文件”
tables-rows-too-large = 每行都会连同列名一起保存，合计已超过这个文件的上限 { $megabytes } MB。请删除空列或缩短表头
tables-damaged-workbook = 无法读取工作簿：{ $cause }。请用表格软件打开后重新保存
tables-invalid-structure = 文件结构已损坏
tables-encrypted = 工作簿已加密。请另存一份不带密码的副本
tables-too-large = 工作簿展开后超过 { $megabytes } MB 的上限。请删除多余的单元格、另存为 CSV，或拆分文件
tables-no-temporary-file = 无法把工作表解压到临时文件：{ $cause }。请清理磁盘空间，或设置 TMPDIR
tables-no-reader = 无法启动 { $program } 来读取工作簿：{ $cause }。请重新启动 enrich，或把工作表另存为 CSV
tables-several-sheets = 多个工作表都有数据：{ $found }。请用 --sheet 指定一个
    .page = 多个工作表都有数据：{ $found }。请在“工作表”中选一个
tables-only-hidden-sheets = 只有隐藏的工作表有数据：{ $found }。请用 --sheet 指定一个
    .page = 只有隐藏的工作表有数据：{ $found }。请在“工作表”中选一个
tables-no-such-sheet = 找不到 --sheet 指定的工作表 { $wanted }。现有工作表：{ $found }
    .page = 找不到工作表 { $wanted }。请在“工作表”中选一个
tables-no-keyword-column = 认不出哪一列是店名。现有的列：{ $found }。请用 --keyword-column 指定。如果这一行是数据，请加 --no-header；如果每行整体是一个店名，请加 --delimiter tab；如果显示为乱码，请指定编码，如 --encoding big5
    .page = 不知道哪一列是店名。请在那一列右边选择“店名”
tables-no-such-column = 找不到 --{ $role }-column 指定的列 { $choice }。现有的列：{ $found }
    .page = 找不到列 { $choice }。请重新选择各列的用途

## 无法查询的行

tables-empty-keyword = 店名为空
tables-no-keyword = 这一行有其他内容，但没有店名。请补上，或删除该行
tables-keyword-too-long = 店名有 { $length } 个字，超过 { $limit } 字的上限。请缩短
tables-keyword-is-error = 店名是表格的错误值 { $keyword }。请修正公式
tables-keyword-garbled = 店名是乱码。请把原文件重新另存为 CSV UTF-8 或 .xlsx，或用 --encoding 指定文件的编码
    .page = 店名是乱码。请把原文件重新另存为 CSV UTF-8 或 .xlsx
tables-cell-garbled = { $role }{ $text }不是可读的文字。请重新输入或清空，或把原始数据重新导出为 UTF-8
tables-bad-coordinates = 坐标 { $text } 不是有效的经纬度。请写成 120.15 和 30.25 这样的形式，或留空

## 警告

tables-counted = 第 { $line } 行：{ $cause }{ $rows ->
    [1] {""}
   *[other] （共 { $rows } 行有此问题）
    }
tables-backslash-at-end = 有单元格以反斜杠结尾；如果它是用来转义分隔符或换行的，这一行就在那里被截断了，请改用带引号的格式重新导出
tables-swallowed-rows = 一个引号（"）把直到第 { $last } 行的内容并成了一行，但它们看起来是各自独立的行；若确实如此，请删除该引号
tables-lost-digits = 号码 { $text } 已丢失部分数字，未被采用；请把该列设为文本格式，或直接提供工作簿
tables-half-a-point = 经度和纬度只填了一个，未被采用；请两个都填上
tables-unknown-datum = 坐标系 { $name } 不是 GCJ-02、WGS-84 或 BD-09，因此这一行的位置不会参与比对，也不会回写
tables-placeholder-point = 坐标 { $text } 远离该行所在的国家，已按空值处理
tables-unread-rating = 评分 { $text } 不是数字，未被采用
tables-unread-price = 价格 { $text } 不是单个数字，未被采用
tables-unread-typecode = 类型编码 { $text } 不是 050100 这样的编码，未被采用
tables-cell-without-header = 第 { $line } 行有单元格上方没有表头，内容已保留；如果是分隔符把一个单元格切成了两半，请给它加上引号
tables-guessed-header = 第 { $line } 行被当作表头；如果它是数据，请加 --no-header
    .page = 第 { $line } 行被当作表头。如果它其实是一家店，请把“表头”改为“没有表头”
tables-guessed-keyword = 店名取自第 { $number } 列；可用 --keyword-column 更改
    .page = 店名取自第 { $number } 列。如果不对，请在正确的列右边选择“店名”
tables-keyword-runner-up = 店名取自 { $best } 列，而不是 { $next } 列；可用 --keyword-column 更改；如果那一列是分店名，请用 --branch-column
    .page = 店名取自 { $best } 列，而不是 { $next } 列。可以在那一列右边选择“店名”或“分店名”
tables-title-is-searched = 名单没有表头，因此 { $text } 也会被查询；如果它是标题，请删除
tables-skipped-titles = 已跳过表头上方的 { $rows } 行，从第 { $line } 行起：{ $text }
tables-lone-coordinate = 第 { $number } 列没有同时给出经度和纬度，未被采用
tables-name-both = 请用 --lng-column 和 --lat-column 分别指定
    .page = 请在这两列右边分别选择“经度”和“纬度”
tables-datum-overruled = { $name } 列的表头注明是 { $named }，但已按所设坐标系 { $used } 读取
tables-unused-brand = 查询 { $name } 列时没有带上第 { $brand } 列的品牌；如果它只是分店名，请加 --keyword-column { $brand } --branch-column { $branch }
    .page = 查询 { $name } 列时没有带上第 { $brand } 列的品牌。如果它只是分店名，请在它右边选择“分店名”，在品牌列右边选择“店名”
tables-unused-hint = { $name } 列看起来有助于定位，但未被采用；如需使用，请加 --{ $flag }-column { $number }
    .page = { $name } 列看起来有助于找到门店，但没有用上。如需使用，请在它右边选择用途

## 名单的读取方式

tables-layout-text = 编码 { $encoding }，分隔符：{ $separator }
tables-layout-workbook = { $kind } 工作簿，工作表 { $sheet }
tables-layout-database = 来自数据库
tables-layout-header = { $format }，表头在第 { $line } 行
tables-layout-no-header = { $format }，无表头
tables-layout-roles = 采用的列：{ $roles }
tables-layout-ignored = 保留但不用于查询：{ $names }
tables-separator-none = 无（每行一个单元格）
tables-separator-comma = 逗号
tables-separator-semicolon = 分号
tables-separator-tab = 制表符
tables-role-keyword = 店名
tables-role-branch = 分店
tables-role-city = 城市
tables-role-district = 区县
tables-role-coordinates = 坐标
tables-role-address = 地址
tables-role-housenumber = 门牌号
tables-role-near = 附近地标
tables-role-phone = 电话
tables-role-lng = 经度
tables-role-lat = 纬度
tables-role-notes = 备注
tables-role-id = 编号
tables-role-priority = 优先级

## 地点文件

tables-places-need-name = { $path } 需要有“名称”（name）列；现有的列：{ $found }
tables-places-unused = { $path }：未采用的列：{ $names }
tables-not-geojson = { $path } 既不是 GeoJSON 要素集合，也不是 Overpass 的 JSON
tables-left-out = 第 { $line } 行已略过：{ $cause }
tables-kept-without-point = 第 { $line } 行已保留，但不含坐标：{ $cause }
tables-not-a-feature = 不是 GeoJSON 要素
tables-no-name = 没有名称
tables-bad-geometry = 几何图形不在有效的经纬度范围内
