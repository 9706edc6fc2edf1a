notifier-bad-url = ENRICH_NOTIFY_URL 必须是 http 或 https 地址。请复制机器人完整的 Webhook 地址
notifier-refused = 机器人返回错误 { $code }：{ $words }
notifier-no-confirmation = 对方没有确认收到消息；请检查 --notify-format
notifier-too-many = 机器人发送过于频繁，几分钟后才能再发
notifier-check-url = 请检查 ENRICH_NOTIFY_URL 和 --notify-format，并确认机器人仍在群里
notifier-check-secret = 请检查 ENRICH_NOTIFY_SECRET 和本机时间
notifier-check-keyword = 请在机器人的安全设置中把 `enrich` 加为自定义关键词
notifier-check-address = 请在机器人的安全设置中放行本机的 IP 地址
