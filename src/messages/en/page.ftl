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
page-from-amap = Places: 高德地图 (Amap)
page-and-more = and { $count } more

## The map and the charts

page-map = The restaurants by their coordinates. Arrow keys move, + and - zoom
page-map-hint = Drag to move. Double-click or Ctrl + wheel to zoom.
page-map-empty = No restaurants with coordinates
page-own-shops = ★ your shops
page-not-trading = { $count ->
    [one] { $count } more no longer trades
   *[other] { $count } more no longer trade
}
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

page-search = Search ids, names, dishes, reviews
page-filters = Filters
page-all-rows = All rows
page-any-trade = Trading or not
page-ceased-trading = no longer trading
page-around-all = Around all your shops
page-around = Around { $name }
page-unanswered = no answer
page-at-least = from
page-at-most = to
page-view-table = Table
page-view-map = Map and charts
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
page-also-near = also near { $count } more
page-answers = Your questions
page-reviews = Reviews
page-status = Status
page-reason = Reason
page-candidates = Candidates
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
page-how-to-decide = They are decided on the page of enrich, or in a decision sheet.
page-brand = Brand
page-other-brands = Other brands
page-brands-by-district = Brands by district
page-unknown-district = (district unknown)
page-total = Total
page-openings = Openings and closings since the pass before
page-trading-now = Trading
page-opened = Opened
page-closed = Closed
page-net = Net

## Changes, failures and runs

page-changes = Changes
page-no-changes = No refresh has found a change yet. Closures, renames and moves will show here.
page-changed-facts = Changed facts
page-change = Change
page-before = Before
page-after = After
page-seen = Seen
page-latest-of = The latest { $count } of { $total }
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
label-end-finished = finished
label-end-limit = reached its limit of rows
label-end-interrupted = stopped
label-end-terminated = ended from outside
label-end-dead = broke off
label-end-quota = quota spent
label-end-abroad-quota = quota for abroad spent
label-end-budget = model's budget spent
label-end-refresh-share = its share of the quota spent
label-end-outage = service not answering
label-end-setup = bad key or setting
label-end-database = database error
label-end-bad-input = file not readable
label-end-panic = internal error
page-lookups = Lookups
page-refreshed = Refreshed
page-amap-searches = Amap searches
page-amap-other = Other Amap calls
page-web-searches = Web searches
page-model-calls = Model calls
page-tokens = Tokens
page-model-cost = Model cost

## The first screen

page-unreachable = The server does not answer. Check that the window in which enrich runs is still open.
page-no-key = There is no Amap key yet
page-sample-title = Look around first
page-sample-about = Twelve rows and a few invented shops. They need no key and cost nothing.
page-try-sample = Try the sample data
page-key-title = Or look up your own list
page-key = Amap key of the type Web服务
page-key-hint = It is checked with one search, saved on this machine, and never shown again.
page-key-save = Check and save
page-key-checking = Checking…
page-key-saved = The key works, and is saved.
page-key-elsewhere = The key can be set only in a browser on the machine where enrich runs.
page-change-key = Change the Amap key
page-terms = Amap's terms ask for its written agreement before its results are stored, and for a licence when a company uses them.
page-all-lists = All lists
page-home-title = Fill in a list of restaurants
page-home-about = Each name gets the right branch, with its address, phone, rating, price and hours.
page-drop = Drop a list or a filled decision sheet here
page-one-file = Only one file can be taken at a time. Please drop them in one after the other.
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
page-failed-count = { $count } failed
page-from-table = from a database
page-from-server-file = from a file on the server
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
page-quota-refused = The latest run was refused for quota, so less may be left than was counted here. { $message }

## Before a run

page-cancel = Cancel
page-step-list = 1. Choose the list and the city
page-save-as = Use this file for
page-as-new-list = A new list
page-as-update = Updating { $title }
page-namesake = The list { $title } has the same file name and mostly other rows, so this is offered as a new list. Updating it instead would keep { $kept } rows, add { $added } and remove { $removed }.
page-namesake-unlike = The list { $title } has the same file name, but this file cannot be read as that one was, so it is offered as a new list.
page-step-columns = 2. Check the columns
page-columns-hint = This is how the file was read. Only the name is needed, and every column stays in the results.
page-role-none = Not searched
label-role-keyword = Name (keyword)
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
label-role-priority = Priority
page-detected = Detect
page-sheet = Sheet
page-choose-sheet = Choose a sheet
page-encoding = Encoding
page-header = Header
page-header-no = There is none
page-datum = Coordinates from
label-datum-gcj02 = Amap or Tencent (GCJ-02)
label-datum-wgs84 = GPS (WGS-84)
label-datum-bd09 = Baidu (BD-09)
page-default-city = City
page-city-example = Such as 杭州
page-default-city-hint = For rows that name none
page-default-brand = Chain
page-usually-blank = Usually left blank
page-default-brand-hint = For a list of branch names alone
page-list-name = The list's name
page-step-cost = 3. See what changes and what it costs
page-cannot-start = The run cannot start until the problem at the top is solved.
page-load-kept = Rows kept
page-load-edited = Edited
page-load-added = Added
page-load-removed = Removed
page-load-which = Which rows?
page-load-decisions-stay = Every decision stays.
page-load-set-aside = { $count ->
    [one] { $count } decision is set aside, because the row now points elsewhere. Such rows wait for a person again.
   *[other] { $count } decisions are set aside, because the row now points elsewhere. Such rows wait for a person again.
}
page-load-ended = { $count ->
    [one] { $count } decision ends, because the row now names another business.
   *[other] { $count } decisions end, because the row now names another business.
}
page-load-leave = { $count ->
    [one] { $count } decision leaves with its row, to resume if the row comes back.
   *[other] { $count } decisions leave with their rows, to resume if the row comes back.
}
page-load-resting = { $count ->
    [one] { $count } decision was made for another source of places, and cannot be used with this one.
   *[other] { $count } decisions were made for another source of places, and cannot be used with this one.
}
page-load-mostly-other = Most of this list's rows would be removed. If this is another list, choose “A new list” in step 1.
page-load-borrowed = { $count ->
    [one] { $count } row gets a decision that was made earlier for the same shop.
   *[other] { $count } rows get a decision that was made earlier for the same shop.
}
page-cost-rows = Rows
page-cost-unusable = Unusable
page-cost-done = Already done
page-cost-lookups = To look up
page-cost-time = Time
page-cost-month = Done in
page-about = about { $number }
page-minutes = about { $number } minutes
page-under-a-minute = under a minute
page-quota-cost = { $left } of this month's { $cap } searches are left. This run takes about { $searches }.
page-no-quota = No monthly cap applies.
page-over-quota = It does not fit this month's quota. The run will stop when that is spent, keep what it has found, and can continue next month.
page-start = Start
page-other-file = Choose another file

## A list

page-last-run = last run { $time }
page-tab-review = To decide
page-tab-audit = Audit
page-tab-differences = Differences
page-tab-runs = Runs and failures
page-download = Download all rows
page-download-filtered = { $count ->
    [one] Download this row
   *[other] Download these { $count } rows
}
page-download-doubts = Download a decision sheet
page-download-differences = Download the differences
page-preparing = Preparing…
page-workbook-name = { $title } results
page-filtered-name = { $title } selection
page-doubts-name = { $title } decision sheet
page-differences-name = { $title } differences
page-update-list = Update this list…
page-retry-failed = Retry failed rows
page-stop = Stop
page-continue = Continue
page-run-again = Run again…
page-reading-list = Reading the list…
page-progress = Running: { $done } of { $total } rows done
page-finishing = Running: bringing the results up to date
page-retrying = Amap is not answering, and is being tried again. If that lasts, the run stops by itself
page-stopping = Stopping, and saving what has been found…
page-may-close = You can close this tab
page-started-elsewhere = It was not started on this page, and cannot be stopped here
page-continue-here = Press “Continue” to carry on where it stopped.
page-continue-again = Press “Run again”, check the city and the columns, and start.
page-continue-elsewhere = This list is run on the server, and its next run carries on.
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
page-is-it-right = Is the present match right?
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
page-confirm = It is right
page-history = This row's history
page-none = None of these
page-skip = Skip
page-back = Back
page-withdraw = Withdraw the decision
page-keys = Press a place's number or letter to choose it
page-no-candidates = No candidate was found. Try other words below.
page-search-other = Search for another
page-all-branches = Search for more branches of this name
page-more-places = Show more
page-searching = Searching…
page-nothing-else-found = Nothing else was found. Try fewer words, or another spelling.
page-chosen = “{ $keyword }” is now { $name }.
page-chosen-none = “{ $keyword }” is none of the candidates.
page-withdrawn = The decision on “{ $keyword }” is withdrawn.
page-skipped = “{ $keyword }” is left for later.
page-undo = Undo
page-undone = “{ $keyword }” is as it was.
page-back-at = Back at “{ $keyword }”. Nothing was changed.
page-not-undone = Your step on “{ $keyword }” was not undone. The row is shown as it is stored.
page-not-saved = Your choice for “{ $keyword }” is not saved: { $name }
page-maybe-saved = No reply came to your choice for “{ $keyword }”: { $name }. The row is shown as it is stored.
page-use-mine = Use my choice instead: { $name }
page-keep-stored = Leave it as it is
page-left-as-stored = “{ $keyword }” is left as it is.
page-row-gone = “{ $keyword }” is no longer in the list, so it cannot be decided.
page-only-held = { $count ->
    [one] { $count } row is open on colleagues' screens
   *[other] { $count } rows are open on colleagues' screens
}
page-see-decided = See the decided rows
page-sheet-hint = A sheet can be filled in Excel, and dropped in here.
page-your-name = What is your name?
page-your-name-hint = Colleagues see it beside your decisions. This browser asks only once.
page-change-name = Change your name
page-save = Save
page-name-needed = Decisions are stored under a name. Press “Try again” and give yours.
page-sheet-title = The decision sheet
page-overwrite = Replace the newer decisions with this sheet's
page-audit-about = Check a random sample of the automatic matches, to learn how many of them all are right.
page-audit-hint = Press “It is right” or Y if the present match is. Otherwise choose the right place, or none.
page-audit-done = The whole sample is checked
page-sample-size = Rows in the sample
page-draw = Draw a sample
page-draw-again = Draw a new sample in place of this one
page-drawn-at = drawn { $time }
page-differences-about = Your cells that are blank, or that disagree with the matched place.
page-all-fields = All fields
page-field = Field
page-yours = Yours
page-found = Found
page-hidden-cell = (in a hidden column)
page-no-differences = There is no difference
page-differing-rows = Rows { $first }–{ $last } of the { $total } that have a difference
page-compare = Compare two lists
page-compare-about = Finds the shops that are in both, and those in only one. It makes no search.
page-duplicates = Find duplicates
page-duplicates-about = Groups the rows of one list that are the same shop. It makes no search.
page-side = List { $letter }
page-or-stored-list = Or a list that is here already
page-side-missing = Press “Choose a file” for each list first.
page-compare-now = Start, and download the result
page-comparing = Working…
page-only-skipped = Only what you skipped is left: { $count }
page-finished-hint = A wrong match can be corrected from the results.
page-revisit = Go through them
page-see-results = See the results
