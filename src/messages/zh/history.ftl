## Kinds of event

event-replaced = 换成别家店
event-closed = 已关闭
event-suspended = 暂停营业
event-missing = 已查不到
event-disappeared = 不再出现
event-appeared = 新出现
event-reopened = 恢复营业
event-returned = 重新上线
event-relisted = 换了编号
event-renamed = 更名
event-moved = 迁址

## Events and changed facts

history-count = { $kind } { $count } 家
history-event = { $name }：{ $kind }
history-replaced = { $old }：已变成另一家店“{ $new }”
history-renamed = { $old }：更名为“{ $new }”
history-moved = { $name }：从 { $old } 迁至 { $new }
history-fact = { $name }：{ $field }由 { $old } 变为 { $new }
history-no-value = （无）
fact-name = 名称
fact-address = 地址
fact-city = 城市
fact-district = 区县
fact-business-area = 商圈
fact-category = 类别
fact-cuisine = 菜系
fact-dishes = 招牌菜
fact-lng = 经度
fact-lat = 纬度
fact-rating = 评分
fact-price = 人均消费
fact-opening-hours = 营业时间
fact-phone = 电话
fact-business-status = 营业状态

## Reasons

reason-place-replaced = “{ $old }”已被替换：{ $date } 发现它的 ID 已属于另一家店“{ $new }”
    .page = “{ $old }”已换成另一家店“{ $new }”
reason-place-missing = 自 { $date } 起，数据源中已查不到“{ $name }”
    .page = 数据源中已查不到“{ $name }”
reason-decision-set-aside = 人工确认的结果已搁置，因为{ $what }
reason-person-chose = 人工选定了这家店
reason-person-chose-none = 人工确认候选中没有这家店
reason-assistant-chose = AI 助手选定了这个地点
reason-assistant-chose-none = AI 助手认为候选都不是
borrowed-from-row = 该决定来自 { $list } 中同一家店的行 { $key }
    .page = 沿用了“{ $list }”中对同一家店的确认
borrowed-from-lookup = 该决定来自一次单独查询
borrowed-lenders-disagree = 同一家店的其他行（{ $keys }）有不同的决定，因此都不沿用
set-aside-points-away = 该行的{ $part }现在与 { $name } 不符
set-aside-other-customer = 该行的大部分内容或编号已改变，可能是另一位客户
edited-part-keyword = 分店名
edited-part-city = 城市
edited-part-address = 地址
edited-part-coordinates = 坐标
review-reason-before = 此前：{ $before }
channel-terminal = 终端
channel-sheet = 表格
channel-page = 网页
channel-assistant = AI 助手
channel-run = 自动运行
author-by-channel = { $actor }（{ $channel }）
row-history-title = { $row }（时间为 UTC）
row-history-change = { $time }  { $who }：{ $old } → { $new }
history-searched-again = 重新搜索的结果：{ $reason }

## `enrich changes`

changes-events = 门店变动（UTC）
changes-facts = 信息变化（UTC）

## Notifications

news-title = enrich 通知：{ $name }
news-title-alone = enrich 通知
news-title-of-shard = enrich 通知：{ $name }（分片 { $shard }）
news-needs-person = 运行已停止（退出码 { $code }），需要有人处理后才能继续：
news-stopped = 运行提前结束（退出码 { $code }）：
news-failures = 新增 { $count } 个失败，可用 `enrich status` 查看。
news-quota = { $month } 的配额已用掉 80%（{ $usage }）。如套餐允许，请调高每月上限，否则超出的工作要等到下个月。
news-item = - { $item }
news-more = 另有 { $count } 条
news-test = enrich 通知：这是一条测试消息，今后的通知会发到这里。
news-no-url = 没有可用的通知地址。请在环境变量或 .env 中设置 ENRICH_NOTIFY_URL
news-not-sent = 通知未能发出，其中的内容会随下一条通知补发：{ $error }
news-earlier = { $time }（UTC）的消息：{ $text }
news-in-folder = { $problem }（任务所在文件夹：{ $folder }）
news-ended = 已恢复：自 { $time }（UTC）起使运行停止的问题（{ $reason }）已经解除。
news-runs-again = 已恢复：任务又开始运行了。
news-names-left-out = 机器人因内容拒收了完整消息，因此略去店名。
news-refused = 有新情况，但机器人因内容拒收。请用 `enrich status` 查看。
watch-any-list = 所有名单
watch-in-time = { $name } 最近一次运行开始于 { $time }（UTC），未超过 --max-age。
watch-overdue = { $name } 最近一次运行开始于 { $time }（UTC），已超过 --max-age。请检查定时任务及其日志。
watch-never-ran = 没有 { $name } 的运行记录。请检查定时任务、--db 和 --name。
watch-cannot-see = 无法确认任务是否在运行：{ $error }

## Why a run ended

end-reason-finished = 已完成
end-reason-limit = 达到 --limit 上限
end-reason-interrupted = 被中断
end-reason-terminated = 被终止
end-reason-dead = 意外退出
end-reason-quota = 配额用尽
end-reason-abroad-quota = 境外配额用尽
end-reason-budget = 预算用尽
end-reason-refresh-share = 这类工作的配额份额已用完
end-reason-outage = 服务不可用
end-reason-setup = 配置有误
end-reason-database = 数据库出错
end-reason-bad-input = 输入有误
end-reason-panic = 内部错误
