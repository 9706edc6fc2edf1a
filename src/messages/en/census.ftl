## Known places

known-settled = No search was needed: the row singles out one of { $places } known places of this brand.
known-settled-by-census = No search was needed: a complete census covers the area, with { $places } places of this brand.

## A census

census-headline = Census { $name }: { $places } places, { $calls } searches. { $state }
census-complete = It is complete.
census-incomplete = It is not complete.
census-unfinished = It is unfinished, with { $cells ->
        [one] 1 cell
       *[other] { $cells } cells
    } left. What it has so far can be exported.
census-tally = { $name } { $places }
census-file-lacks-districts = the file of places has no districts, so nothing shows which places lie in { $area }. Add a column of districts, or count the whole city
census-file-lacks-areas = the file of places has no cities or districts, so nothing shows which places lie in { $area }. Add a column of cities, or count around a list with --around
census-since-last-pass = Since the last pass: { $change }
census-change-of = { $name }: { $change }
census-change = { $opened } opened, { $closed } closed, net { $net }
census-not-trading = { $trading } are trading. The counts below leave aside { $count } that are closed, suspended or missing.
census-brand = { $name } { $places }: { $districts }
census-districts = By district: { $districts }
census-gap-capped = Cut off by the source: { $listing }
census-gap-failed = Failed: { $listing }
census-more-gaps = { $cells } more cells were cut off or failed; --json lists them all.
census-listing-area = "{ $what }" in the whole area
census-listing-rectangle = "{ $what }" within { $corners }
census-scope = { $extent } (types { $types }, from { $source })
census-scope-around = { $radius } m around the rows of { $list }
census-no-branch = No branch of { $brand } was found. Check its spelling, or give its other names with --aliases.
census-call-list = list { $listing }, page { $page }
census-call-outline = read the outline of { $area }
census-outline-points = { $points } points
census-estimate = Census { $census }: between { $least } and { $most } Amap searches, by how many places there are
census-estimate-free = Census { $census }: no paid search is needed
census-may-not-fit = Quota: it may not fit; { $left } searches are left this month. The census would then stop with 75 and carry on next month. Buying the rest would cost up to ¥{ $yuan }

## Requests that are refused

census-needs-extent = say what to count: --city AREA, with any number of --brand NAME, or --around LIST
census-brand-with-around = --brand cannot be used with --around. Count the circles, and filter census_places by its column brand
census-radius-without-around = --radius needs --around LIST
census-bad-radius = --radius must be between 1 and { $most } metres
census-blank-brand = --brand "{ $brand }" holds no name. Write the brand as it stands on the shops, such as --brand 肯德基
census-no-shards = a census cannot be divided with --shard. Leave it out, or give each host a district or a brand of its own
census-name-of-list = { $name } is the name of a list. Give the census another with --name
census-other-scope = the census { $name } counts { $scope }. Give this one another --name, or remove that one with `enrich forget`
census-unknown-city = --city { $city } is not in the district list, or several areas share that name. Add its city, as in 杭州市西湖区, or give its adcode
census-unknown-list = --around { $list } needs a list that has been run with `enrich --input`
census-no-centres = no row of { $list } is matched to a place with coordinates, so there is nothing to count around. Run the list first
census-needs-types = a census without --brand needs --types, such as 050000 for everywhere that serves food
census-source-cannot-list = this source of places cannot list an area
census-forgotten = the census { $name } was removed while it ran. Run it again

## The dry run

estimate-headline = Dry run: no paid call was made, and nothing was stored.
estimate-list = List: { $name } ({ $layout })
estimate-recognised = Columns recognised: { $columns }
estimate-column = { $column } as { $role }
estimate-ignored = Columns ignored: { $columns }
estimate-none = none
estimate-sample = {"  "}line { $line }: { $keyword } → { $parts }
estimate-part = { $label }: { $text }
estimate-rows = { $rows ->
        [one] 1 row
       *[other] { $rows } rows
    } ({ $invalid_rows } unusable), { $distinct } distinct, { $already_done } already done; { $lookups } lookups to do
estimate-unusable = {"  "}line { $line } is unusable: { $problem }
estimate-searches = Amap searches: about { $new } for new rows and { $refreshes } for refreshes
estimate-reused = Known places: about { $reused } lookups need no search
estimate-judging-again = Judging again: up to { $more } more, where replies are not cached
estimate-web-searches = Web searches: at most { $web_searches }
estimate-time = Time: about { $time } at the set rates
estimate-seconds = { $count ->
        [one] 1 second
       *[other] { $count } seconds
    }
estimate-minutes = { $count } minutes
estimate-hours = { $count } hours
estimate-no-model = Model cost: none
estimate-model-cost = Model cost: about { $cost } for { $tokens } tokens
estimate-model-tokens = Model cost: about { $tokens } tokens; set price_input and price_output to see it in money
estimate-no-cap = Quota: no cap applies
estimate-fits = Quota: it fits; { $left } searches are left this month
estimate-does-not-fit = Quota: it does not fit; { $left } searches are left this month, for all lists and censuses. The run would stop with 75 and carry on next month. Buying the rest would cost about ¥{ $yuan }
forecast-done-in = At { $cap } searches a month, the list will be done in { $month }.
forecast-never = At { $cap } searches a month, the list will not be done within { $years } years.
forecast-upkeep = Keeping the whole list fresh takes about { $searches } searches a month.
forecast-over-cap = That is more than the quota: raise --refresh-after or --amap-monthly-calls.
estimate-chain-census = { $rows } rows name one chain. If it has up to { $up_to_places } branches there, it is cheaper to start with `enrich census --city { $city } --brand { $brand }`
estimate-district-census = { $rows } rows lie in one district. If it has up to { $up_to_places } places, it is cheaper to start with `enrich census --city { $city }`
estimate-warning = Warning: { $warning }
