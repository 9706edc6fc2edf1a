## Kinds of event

event-replaced = replaced
event-closed = closed
event-suspended = suspended
event-missing = missing
event-disappeared = disappeared
event-appeared = appeared
event-reopened = reopened
event-returned = returned
event-relisted = relisted
event-renamed = renamed
event-moved = moved

## Events and changed facts

history-count = { $count } { $kind }
history-event = { $name }: { $kind }
history-replaced = { $old }: replaced by { $new }
history-renamed = { $old }: renamed to { $new }
history-moved = { $name }: moved from { $old } to { $new }
history-fact = { $name }: { $field } changed from { $old } to { $new }
history-no-value = (none)
fact-name = name
fact-address = address
fact-city = city
fact-district = district
fact-business-area = business area
fact-category = category
fact-cuisine = cuisine
fact-dishes = dishes
fact-lng = longitude
fact-lat = latitude
fact-rating = rating
fact-price = price
fact-opening-hours = opening hours
fact-phone = phone
fact-business-status = business status

## Reasons

reason-place-replaced = { $old } was replaced: on { $date } its id belonged to another shop, { $new }
    .page = { $old } was replaced: its id now belongs to another shop, { $new }
reason-place-missing = { $name } has been missing from the source since { $date }
    .page = { $name } is missing from the source
reason-decision-set-aside = a person's decision was set aside, because { $what }
reason-person-chose = A person chose this place
reason-person-chose-none = A person chose none of the candidates
reason-assistant-chose = An assistant chose this place
reason-assistant-chose-none = An assistant chose none of the candidates
borrowed-from-row = the decision was made for the same shop, on row { $key } of { $list }
    .page = the decision was made for the same shop, on a row of { $list }
borrowed-from-lookup = the decision was made on a single lookup
borrowed-lenders-disagree = other rows for the same shop ({ $keys }) have different decisions, so none is used
set-aside-points-away = the row's { $part } now points away from { $name }
set-aside-other-customer = most of the row, or its id, has changed, so it may be another customer
edited-part-keyword = branch
edited-part-city = city
edited-part-address = address
edited-part-coordinates = position
review-reason-before = before that: { $before }
channel-terminal = terminal
channel-sheet = sheet
channel-page = page
channel-assistant = assistant
channel-run = a run
author-by-channel = { $actor } ({ $channel })
row-history-title = { $row } (times in UTC)
row-history-change = { $time }  { $who }: { $old } → { $new }
history-searched-again = a new search: { $reason }

## `enrich changes`

changes-events = Events (UTC)
changes-facts = Changed facts (UTC)

## Notifications

news-title = enrich: { $name }
news-title-alone = enrich
news-title-of-shard = enrich: { $name }, shard { $shard }
news-needs-person = The run stopped with exit code { $code }. It will stop again until someone fixes this:
news-stopped = The run stopped early, with exit code { $code }:
news-failures = { $count ->
        [one] 1 new failure. `enrich status` lists it
       *[other] { $count } new failures. `enrich status` lists them
    }.
news-quota = 80% of the quota for { $month } is used ({ $usage }). Raise the monthly cap if your plan allows, or the rest waits for next month.
news-item = - { $item }
news-more = and { $count } more
news-test = enrich: this is a test message. Notifications will arrive here.
news-no-url = there is nowhere to send a notification. Set ENRICH_NOTIFY_URL in the environment or in .env
news-not-sent = the notification was not sent, so its news goes out with the next one: { $error }
news-earlier = From { $time } UTC: { $text }
news-in-folder = { $problem } (the job in { $folder })
news-ended = Resolved: what had stopped the runs since { $time } UTC ({ $reason }) is over.
news-runs-again = Resolved: the job is running again.
news-names-left-out = The robot refused the full message for its words, so the shops' names are left out.
news-refused = There is news, and the robot refused it for its words. See `enrich status`.
watch-any-list = any list
watch-in-time = The last run of { $name } began at { $time } UTC, within --max-age.
watch-overdue = The last run of { $name } began at { $time } UTC, longer ago than --max-age. Check the scheduler and its log.
watch-never-ran = No run of { $name } is recorded. Check the scheduler, --db and --name.
watch-cannot-see = The watchdog cannot see whether the job runs: { $error }

## Why a run ended

end-reason-finished = finished
end-reason-limit = limit
end-reason-interrupted = interrupted
end-reason-terminated = terminated
end-reason-dead = dead
end-reason-quota = quota
end-reason-abroad-quota = abroad_quota
end-reason-budget = budget
end-reason-refresh-share = refresh_share
end-reason-outage = outage
end-reason-setup = setup
end-reason-database = database
end-reason-bad-input = bad_input
end-reason-panic = panic
