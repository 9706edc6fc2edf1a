## The summary

run-rows = { $rows ->
        [one] 1 row
       *[other] { $rows } rows
    }: { $counts }
run-effort = Run { $id }: { $used }.
run-effort-of-shard = Run { $id }, shard { $shard }: { $used }.
run-lookups = { $count ->
        [one] 1 lookup
       *[other] { $count } lookups
    }
run-refreshed = { $count ->
        [one] 1 restaurant
       *[other] { $count } restaurants
    } refreshed
run-reviewed = { $count } checked for reviews
run-searches = { $count ->
        [one] 1 Amap search
       *[other] { $count } Amap searches
    }
run-other-calls = { $count ->
        [one] 1 other Amap call
       *[other] { $count } other Amap calls
    }
run-web-calls = { $count ->
        [one] 1 web search
       *[other] { $count } web searches
    }
run-model-calls = { $count ->
        [one] 1 model call
       *[other] { $count } model calls
    }
run-tokens = { $count } tokens
run-cost = { $effort } costing { $cost }
run-filled = Of { $matched } matched rows, { $rating } have a rating, { $price } a price, { $opening_hours } opening hours and { $phone } a phone.
run-reused = { $count ->
        [one] 1 lookup was
       *[other] { $count } lookups were
    } settled from known places, with no search.
run-duplicates = { $count } rows share their restaurant with another row; the view duplicate_rows lists them.
run-not-trading = { $count } of the list's shops no longer trade: they are closed, suspended or missing.
run-overturned = { $count } earlier matches no longer hold under the present rules and settings.
run-events = Events: { $counts }. See them with `enrich changes`.
run-answered = Questions answered: { $each }.
run-answered-question = { $name } for { $count ->
        [one] 1 restaurant
       *[other] { $count } restaurants
    }
run-rules-only = No model was asked: the rules alone decided.
run-failures = { $count } × { $kind } at { $stage } ({ $example }). { $remedy }
run-warning = Warning: { $warning }
run-earlier-failures = { $count } earlier failures are still open. `enrich status` gives each remedy, such as --retry-failed.
run-city-from-ip = { $lookups ->
        [one] 1 lookup
       *[other] { $lookups } lookups
    } had no city, so { $city } was preferred, going by this machine's IP address. Add a city column or --city to be sure.
    .page = { $lookups } rows had no city, so { $city } was searched first. If that is wrong, press “Run again” and fill in “City”.
run-hint-review = Settle the ambiguous rows with `enrich review`.
run-hint-export = See the results with `enrich export --output results.xlsx` or `enrich report`. Among several lists, add --name.

## Failures. The English is the code that the tables hold

run-stage-input = input
run-stage-city = city
run-stage-search = search
run-stage-geocode = geocode
run-stage-agent = agent
run-stage-refresh = refresh
run-stage-web-search = web_search
run-stage-summary = summary
run-stage-census = census
run-kind-network = network
run-kind-timeout = timeout
run-kind-server = server
run-kind-bad-reply = bad_reply
run-kind-blocked = blocked
run-kind-invalid-row = invalid_row
run-kind-unknown-city = unknown_city
run-kind-city-needed = city_needed
run-kind-rejected = rejected
run-kind-moderation = moderation
run-kind-too-large = too_large
run-kind-invalid-answer = invalid_answer
run-kind-cut-reply = cut_reply
run-kind-cap-reached = cap_reached
run-kind-truncated = truncated
run-kind-panic = panic

## How a run ends

run-stopped-early = Stopped early. { $message }
run-stopped-see-log = Stopped early; the log says why.
run-sentence = { $problem }.
run-interrupted = The run was interrupted. The same command carries on.
    .page = What it had found is kept.
run-terminated = The run was terminated. The same command carries on.
    .page = What it had found is kept.
run-limit-reached = --limit was reached.
    .page = The server limits how many rows one run does.
run-left = Left to do: { $left }.
run-left-in-phase = { $count } { $phase }
run-panic = enrich panicked: { $text }
run-died = run { $id } of { $name } died without finishing; its results are kept
run-overlap = { $name } is already running: run { $run } started at { $time } UTC and holds its lock. Run again when it has ended
    .page = This list is running already. Wait for that run to end
run-with-shard = { $id } (shard { $shard })

## Progress

run-phase-recheck = answers to judge again
run-phase-lookups = lookups
run-phase-refresh = refreshes
run-phase-stale-lookups = repeat searches
run-phase-reviews = reviews
run-phase-census = census searches
run-progress-start = { $phase }: { $total } to do
run-progress-waiting = { $phase }: 0 of { $total } done
run-progress = { $phase }: { $done } of { $total } done, { $left } left { $outcomes }
run-outcomes = ({ $matched } matched, { $ambiguous } ambiguous, { $not_found } not found, { $failed } failed)

## `enrich status`

overview-database = Database: { $database }
overview-none = none
overview-lists = Lists
overview-list = { $name }: { $rows ->
        [one] 1 row
       *[other] { $rows } rows
    }; { $counts }
overview-censuses = Censuses (UTC)
overview-census = { $name }: { $places } places in { $calls } calls; { $state }, started { $time }
overview-complete = complete
overview-incomplete = not complete
overview-events = Events in the last { $days } days
overview-runs = Recent runs (UTC)
overview-run = { $name }: { $end }; { $used }
overview-one-lookup = (one lookup)
overview-shard = { $name } shard { $shard }
overview-not-ended = not ended
overview-exit = { $end }, exit { $code }
overview-failures = Open failures
overview-quota = Quota used in { $month } (UTC+8)
overview-meter-amap-search = Amap searches
overview-meter-web-search = Web searches
overview-used = { $service }: { $used } of { $cap }
overview-used-freely = { $service }: { $used }, with no cap
