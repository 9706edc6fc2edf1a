## Known places

known-settled = 无需搜索：该品牌已有 { $places } 个已知地点，本行能确定其中一个。
known-settled-by-census = 无需搜索：该区域已有完整普查，其中该品牌有 { $places } 个地点。

## A census

census-headline = 普查 { $name }：{ $places } 个地点，{ $calls } 次搜索。{ $state }
census-complete = 结果完整。
census-incomplete = 结果不完整。
census-unfinished = 尚未完成，还剩 { $cells } 个网格。已有的结果可以先导出。
census-tally = { $name } { $places } 家
census-brand = { $name } { $places } 家：{ $districts }
census-districts = 按区县：{ $districts }
census-gap-capped = 被数据源截断：{ $listing }
census-gap-failed = 查询失败：{ $listing }
census-more-gaps = 另有 { $cells } 个网格被截断或失败，用 --json 可查看全部。
census-listing-area = 整个区域内的“{ $what }”
census-listing-rectangle = { $corners } 范围内的“{ $what }”
