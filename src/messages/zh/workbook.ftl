## The user's own workbook

workbook-reader-ended = 读取工作簿的进程被终止了（{ $status }）。请重新运行；如果再次出现，请检查内存是否充足，或把工作表另存为 CSV
workbook-not-kept = 无法按原样交还 { $path }，因此改为按上次运行时的各行生成了新工作簿。原因：{ $cause }
    .page = 无法保持原工作簿的样子，所以下载的是一个新工作簿，行都在。原因：{ $cause }
workbook-not-replaced = 无法按原样交还 { $path }，覆盖它会丢失其中的内容。请换一个文件名。原因：{ $cause }
workbook-gone = 文件已不在原处。请放回原处，或用同一个 --name 对新位置的文件重新运行 enrich
    .page = 服务器上已没有这个文件，请点“更新名单”重新上传
workbook-not-xlsx = 它不是普通的 .xlsx。请另存为 .xlsx，再对新文件运行 enrich
    .page = 它不是普通的 .xlsx。请另存为 .xlsx，再点“更新名单”
workbook-no-header = 工作表没有表头。请加上表头后重新运行 enrich
    .page = 工作表没有表头。请加上表头，再点“更新名单”
workbook-other-rows = 其中没有一行与上次运行时读到的相同。请对它重新运行 enrich
    .page = 上次运行之后，它的行全都变了
workbook-part-missing = 文件中缺少“{ $part }”。请用 Excel 或 WPS 重新保存
workbook-row-missing = 第 { $line } 行不在应有的位置。请用 Excel 或 WPS 重新保存
workbook-no-room-for-columns = 工作表中已没有位置添加新列。请删除最右侧多余的单元格
workbook-rows-pending = { $path } 中有 { $count } 行是上次运行之后新增或修改的，暂标为待处理。请重新运行 enrich 后再导出
    .page = 有 { $count } 行是上次运行后新增或修改的，还没有结果
workbook-rows-removed = 上次运行时的 { $count } 行已不在 { $path } 中，因此没有导出
    .page = 上次运行的行中有 { $count } 行已不在工作簿里
export-no-such-column = --columns：没有“{ $name }”这一列。请填 `all`，或从这些列中选择：{ $known }
arg-export-columns = 要添加哪些结果列，用逗号分隔，或填 `all` [默认：原工作簿中加十来列，其他情况加全部]
