value-open-at = 请写星期和时间，如“周五 22:00”
