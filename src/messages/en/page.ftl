## Shared by the page and the report

page-other-language = 中文
page-loading = Loading…
page-retry = Try again
page-metres = { $number } m
page-kilometres = { $number } km
page-line = line { $line }
page-rows = { $count ->
    [one] { $count } row
   *[other] { $count } rows
}
page-restaurants = { $count ->
    [one] { $count } restaurant
   *[other] { $count } restaurants
}
page-written-at = written by enrich at { $time }

## The map and the charts

page-map = The restaurants by their coordinates. Arrow keys move, + and - zoom
page-map-hint = Drag to move. Double-click or Ctrl + wheel to zoom.
page-map-empty = No restaurants with coordinates
page-not-trading = { $count } more no longer trade, and are not on the map or in the charts
page-map-outside = { $count } more outside this view
page-map-sample = A sample of { $count }; filter to see them all
page-map-tiles-failed = The street map did not load
page-zoom-in = Zoom in
page-zoom-out = Zoom out
page-zoom-all = All
page-show-more = Show more ({ $count })
page-unrated = unrated
page-rated-low = under 4
page-rated-middle = 4 to 4.4
page-rated-high = 4.5 and up
page-price-chart = Price a person, ¥
page-median = median { $number }
page-unknown-for = unknown for { $count }

## Filters

page-search = Search names, dishes, reviews
page-search-rows = Search these rows
page-all-statuses = All statuses
page-all-cities = All cities
page-all-districts = All districts
page-all-brands = All brands
page-all-cuisines = All cuisines
page-any-rating = Any rating
page-rating-from = Rated { $number } and up
page-any-price = Any price
page-price-to = Up to ¥{ $number }
page-answer = { $question }: { $value }
page-any-answer = any
page-filtered-by = Filtered by: { $filters }
page-clear-filters = Clear

## The table of results

page-results = Results
page-restaurant = Restaurant
page-district = District
page-cuisine = Cuisine
page-rating = Rating
page-price = Price
page-hours-and-phone = Hours and phone
page-your-row = Your row
page-distance = Distance
page-answers = Your questions
page-reviews = Reviews
page-status = Status
page-reason = Reason
page-candidates = Candidates
page-mark-missing = no longer listed
page-mark-decided = confirmed
page-mark-assistant = by an assistant
page-source = source
page-sources = { $count ->
    [one] { $count } source
   *[other] { $count } sources
}
page-summary-by-model = A model's summary
label-aspect-taste = taste
label-aspect-service = service
label-aspect-environment = environment
label-aspect-value = value
label-aspect-waiting = waiting
label-aspect-location = location
label-sentiment-positive = positive
label-sentiment-neutral = neutral
label-sentiment-negative = negative
page-no-rows = No rows fit
page-position = { $first }–{ $last } of { $total }
page-previous = Previous
page-next = Next
page-doubts = Rows that need a decision
page-no-doubts = No row needs a decision
page-how-to-decide = Settle them with “enrich serve” or “enrich review”. A repeated row is listed once.

## Changes, failures and runs

page-changes = Changes
page-no-changes = No refresh has found a change yet. Closures, renames and moves will show here.
page-changed-facts = Changed facts
page-change = Change
page-before = Before
page-after = After
page-seen = Seen
page-latest-of = The latest { $count } of { $total }
page-newer = Newer
page-older = Older
page-failures = Open failures
page-no-failures = Nothing has failed
page-kind = Kind
label-failure-network = network
label-failure-timeout = timeout
label-failure-server = the service's error
label-failure-bad-reply = unreadable reply
label-failure-blocked = blocked
label-failure-invalid-row = unusable row
label-failure-unknown-city = unknown city
label-failure-city-needed = a city is needed
label-failure-rejected = rejected
label-failure-moderation = content filter
label-failure-too-large = too large
label-failure-invalid-answer = unusable answer
label-failure-cut-reply = reply cut off
label-failure-cap-reached = cap reached
label-failure-truncated = too many places
label-failure-panic = internal error
label-stage-input = reading the list
label-stage-city = finding the city
label-stage-search = searching
label-stage-geocode = locating an address
label-stage-agent = asking the model
label-stage-refresh = refreshing
label-stage-web-search = searching the web
label-stage-summary = summarising
label-stage-census = taking the census
page-count = Count
page-example = Example
page-remedy = Remedy
page-keyword-or-restaurant = Keyword or restaurant
page-list = List
page-message = Message
page-first-failures = The first { $count }
page-each-failure = Each of them
page-runs = Recent runs
page-no-runs = No run yet
page-started = Started
page-run-number = run { $number }
page-one-lookup = (one lookup)
page-shard = shard { $shard }
page-end = End
page-not-ended = not ended
page-lookups = Lookups
page-refreshed = Refreshed
page-amap-searches = Amap searches
page-amap-other = Other Amap calls
page-web-searches = Web searches
page-model-calls = Model calls
page-tokens = Tokens
page-model-cost = Model cost

## The first screen

page-unreachable = The server does not answer. Check that “enrich serve” is still running.
page-all-lists = All lists
page-home-title = Fill in a list of restaurants
page-home-about = Each name gets the right branch, with its address, phone, rating, price and hours.
page-drop = Drop a list here
page-drop-hint = Excel, CSV or text, up to { $megabytes } MB. One column of names is enough. Nothing is spent until you start.
page-choose-file = Choose a file
page-uploading = Uploading { $name }…
page-too-large = The file is larger than { $megabytes } MB. Remove the columns that are not needed, or split it.
page-lists = Lists
page-no-lists = No list yet. Drop in the first one above.
page-censuses = Censuses
page-complete = complete
page-incomplete = incomplete
page-running = running
page-run-failed = could not run
page-rows-left = { $count ->
    [one] { $count } row left to do
   *[other] { $count } rows left to do
}
page-doubts-left = { $count } to decide
page-matched-of = { $count ->
    [one] { $matched } of { $count } row matched
   *[other] { $matched } of { $count } rows matched
}
page-quota-used = Amap searches this month: { $used } of { $cap }

## Before a run

page-cancel = Cancel
page-step-columns = 1. Check the columns
page-columns-hint = This is how the file was read. Only the name is needed, and every column stays in the results.
page-role-none = Not searched
label-role-keyword = Name
label-role-branch = Branch
label-role-city = City
label-role-district = District
label-role-address = Address
label-role-near = Nearby landmark
label-role-phone = Phone
label-role-lng = Longitude
label-role-lat = Latitude
label-role-coordinates = Both coordinates
label-role-housenumber = House number
label-role-notes = Notes
label-role-id = Row id
page-detected = Detect
page-sheet = Sheet
page-encoding = Encoding
page-header = Header
page-header-yes = Detect
page-header-no = There is none
page-datum = Coordinates from
label-datum-gcj02 = Amap or Tencent (GCJ-02)
label-datum-wgs84 = GPS (WGS-84)
label-datum-bd09 = Baidu (BD-09)
page-step-city = 2. Choose a city
page-default-city = City
page-city-example = Such as 杭州
page-default-city-hint = For rows that name none
page-list-name = The list's name
page-step-cost = 3. See the cost, and start
page-cost-rows = Rows
page-cost-unusable = Unusable
page-cost-done = Already done
page-cost-lookups = To look up
page-cost-time = Time
page-about = about { $number }
page-minutes = about { $number } minutes
page-under-a-minute = under a minute
page-quota-cost = { $left } of this month's { $cap } searches are left. This run takes about { $searches }.
page-no-quota = No monthly cap applies.
page-over-quota = It does not fit this month's quota. The run will stop when that is spent, keep what it has found, and can continue next month.
page-replaces = { $count ->
    [one] This replaces the list of the same name ({ $count } row). Rows that are unchanged keep their results and decisions. Change the name to keep both.
   *[other] This replaces the list of the same name ({ $count } rows). Rows that are unchanged keep their results and decisions. Change the name to keep both.
}
page-start = Start
page-other-file = Choose another file

## A list

page-last-run = last run { $time }
page-tab-review = To decide
page-tab-runs = Runs and failures
page-download = Download the workbook
page-preparing = Preparing…
page-workbook-name = { $title } results
page-stop = Stop
page-continue = Continue
page-run-again = Run again…
page-reading-list = Reading the list…
page-progress = Running: { $done } of { $total } rows done
page-finishing = Running: bringing the results up to date
page-stopping = Stopping, and saving what has been found…
page-may-close = You can close this tab
page-started-elsewhere = Started by a command or a schedule, and only stopped there
page-continue-here = Continue carries on where it stopped
page-continue-elsewhere = The command that loaded this list will carry on
page-rows-failed = { $count ->
    [one] { $count } row could not be looked up.
   *[other] { $count } rows could not be looked up.
}
page-see-why = See why
page-doubts-advice = { $count ->
    [one] { $count } row has no sure match, and you can decide.
   *[other] { $count } rows have no sure match, and you can decide.
}
page-start-deciding = Decide
page-correct = Correct
page-decide = Decide

## Deciding

page-review-hint = Each choice is saved at once, and can be undone. Later runs keep it.
page-which = Which one is it?
label-compared-name = name
label-compared-branch = branch
label-compared-address = address
label-compared-phone = phone
label-compared-city = city
page-agrees = ✓ { $aspect } agrees
page-similar = ≈ { $aspect } is similar
page-differs = ✕ { $aspect } differs
page-away-from = { $distance } from { $origin }
page-own-position = ★ is where your row says it is.
page-current-match = present match
page-open-amap = See on Amap ↗
page-choose = This one
page-none = None of these
page-skip = Skip
page-back = Back
page-withdraw = Withdraw the decision
page-keys = Press a place's number or letter to choose it
page-no-candidates = No candidate was found. Try other words below.
page-search-other = Search for another
page-nothing-else-found = Nothing else was found. Try fewer words, or another spelling.
page-chosen = “{ $keyword }” is now { $name }.
page-chosen-none = “{ $keyword }” is none of the candidates.
page-withdrawn = The decision on “{ $keyword }” is withdrawn.
page-skipped = “{ $keyword }” is left for later.
page-undo = Undo
page-undo-earlier = Undo the one before
page-undone = “{ $keyword }” is as it was.
page-only-skipped = Only what you skipped is left: { $count }
page-finished-hint = A wrong match can be corrected from the results.
page-revisit = Go through them
page-see-results = See the results

## The server and the report command

serve-open = Open that address in a browser. It is the key to this database, so share it with care. Ctrl-C stops the server.
serve-exposed = listening on { $address }, where other machines can reach the page. Its traffic is not encrypted, so use it only on a network that you trust
serve-cannot-listen = cannot listen on { $address }. If another program has that port, choose one with --listen
serve-bad-tiles = --map-tiles needs an http(s) URL with a fixed host and {"{z}"}, {"{x}"} and {"{y}"} in it, and number { $number } is not one
serve-no-token = This page needs its token. Open the whole address that “enrich serve” printed, which is new each time that it starts.
serve-foreign = This request came through another site or host name, and is refused. Open the address that “enrich serve” printed.
serve-no-upload = That file is no longer kept. Drop it in again.
serve-cannot-keep = cannot keep the uploaded file. Check that the database's folder is writable and that the disk has space
serve-upload-broken = The upload was cut off. Drop the file in again.
serve-unknown = There is no list or census called { $name }. It may have been removed.
serve-no-lookup = That row is no longer in the list. Reload the page.
serve-already-running = { $name } is running already. Wait for it to end, or stop it first.
serve-bad-name = A list's name needs 1 to { $most } characters, and no control characters.
serve-run-broke = The run ended unexpectedly. What it had found is kept, so run it again.
report-nothing = there is no list to report on. Load one with `enrich --input FILE`
report-not-html = a report is a web page, and { $path } is named as another kind of file. Name it .html, or use `enrich export` for a table
report-list-replaced = { $name } was loaded again or removed while it was being read. Run this again
report-needs-script = This report needs JavaScript. Open it in a browser.
