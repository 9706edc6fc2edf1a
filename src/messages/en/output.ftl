## Writing a file

output-cannot-write = cannot write { $name }. Check that its folder exists and is writable
output-is-folder = { $name } is a folder. Name a file in it
output-is-database = { $name } belongs to a database. Choose another file to write
output-cannot-replace = cannot replace { $name }. If it is open in Excel or WPS, close it and run this again
output-disk-full = cannot write { $name } ({ $error }). Check that the disk has space
output-too-many-rows = Excel holds only { $most } rows under a header. Write CSV instead, or filter with --status
output-cell-too-long = its `{ $name }` is longer than the 32,767 characters of a cell in Excel. Write CSV instead
output-no-room = cannot build the workbook in { $folder }. Check that the disk has space
results-replaced = { $name } was loaded again or removed while it was being read. Run this again

## Export

export-line-failed = cannot export line { $line } of the list
export-ask = ask_{ $name }
export-ask-quote = ask_{ $name }_quote
export-ask-source = ask_{ $name }_source

## Headers of a translated export

export-column-status = status
export-column-name = name
export-column-address = address
export-column-rating = rating
export-column-price = price
export-column-opening-hours = opening_hours
export-column-phone = phone
export-column-city = city
export-column-district = district
export-column-business-area = business_area
export-column-category = category
export-column-cuisine = cuisine
export-column-dishes = dishes
export-column-business-status = business_status
export-column-around-name = around_name
export-column-around-line = around_line
export-column-around-row-id = around_row_id
export-column-review-summary = review_summary
export-column-lng = lng
export-column-lat = lat
export-column-lng-wgs84 = lng_wgs84
export-column-lat-wgs84 = lat_wgs84
export-column-confidence = confidence
export-column-decided-by = decided_by
export-column-reason = reason
export-column-place-id = place_id
export-column-amap-url = amap_url
export-column-checked-at = checked_at
export-column-missing-since = missing_since
export-column-line = line
export-column-lookup-id = lookup_id
export-column-row-id = row_id
export-column-row-key = row_key
export-column-place-source = place_source
export-column-reason-code = reason_code
export-column-former-place-id = former_place_id
export-column-census = census
export-column-brand = brand
export-changes-sheet = Openings and closings
export-column-net = net
export-column-closed = closed
export-column-opened = opened
export-column-not-trading = not trading
export-column-trading = trading
export-column-by = by
export-column-around-place-id = around_place_id
export-column-metres = metres
export-column-first-seen-at = first_seen_at
export-column-last-seen-at = last_seen_at
export-column-gone-since = gone_since
export-column-typecode = typecode
export-column-adcode = adcode
export-column-alias = alias

## Explain

explain-title = { $keyword } (lookup { $id })
explain-parsed = Parsed: { $parts }
explain-call = Call to { $service }: { $request } → { $outcome }
explain-cached = { $text } (cached)
explain-candidates = Candidates:
explain-message = Message ({ $role }):
explain-role-system = system
explain-role-user = user
explain-role-assistant = assistant
explain-role-tool = tool
explain-note = Note: { $text }
explain-expired = The trace has expired (--cache-for). --redo makes a new one.
explain-verdict = Verdict: { $verdict }
explain-decided = { $verdict }, by { $by }, confidence { $confidence }
explain-reason = Reason: { $reason }
explain-usage = Used { $tokens } tokens, costing { $cost }
explain-no-such-keyword = no lookup of { $keyword } is stored. Write it as the list does, or try `enrich lookup` first

## The export command

export-no-format = { $path } names no format. End it in .csv, .xlsx, .jsonl or .geojson, or give --format
export-workbook-in-terminal = a workbook cannot be shown in a terminal. Name a file with --output
export-census-status = { $name } is a census, whose places have no status. Leave out --status
export-census-incomplete = the census { $name } is not complete, so places may be missing from this export
export-several-censuses = there are several censuses. Choose one with --name: { $names }
output-is-read = { $path } is a file that enrich reads, and would be lost. Choose another file to write
output-has-choices = { $path } holds choices that would be lost. Read them with `enrich review --import`, or choose another file

## The review screen

review-no-terminal = there is no terminal to ask in. Write a sheet with --export FILE and read it back with --import FILE, or settle one keyword with --choose or --undo
review-nothing = There is nothing to settle. To correct a match, give its keyword, --status matched or --decided.
review-no-such-keyword = no row asks for { $keyword }. Write it as the list does, or give the start of its lookup_id
review-several-lookups = that keyword has several lookups. Give one's id instead, or name one row with --id: { $lookups }
review-lookup = { $id } ({ $position })
review-line = line { $line }
review-unlisted = in no list
review-removed = no longer in its list
review-row-of-list = { $key } in { $list }
review-id-in-several-lists = several lists have a row with the id { $id }. Choose the list with --name, or give the row_key as --id: { $rows }
review-no-own-step = you have not decided this row in this session. To remove someone's decision, use `enrich review --id ID --undo`
review-progress = { $number } of { $total }
review-status-by = { $status } by { $by }
review-now = Now: { $name } ({ $id })
review-no-candidates = There are no candidates.
review-rating = rated { $stars }
review-metres-away = ({ $metres } m away)
review-km-away = ({ $km } km away)
review-number-keys = { $count ->
    [1] 1
   *[other] 1-{ $count }
} choose
review-keys = n none · s skip · i type an id · u undo · b back · q quit
review-ask-id = Place id or link:{" "}
review-outcome = { $keyword }: { $outcome }
review-decided = Decided { $decided } of { $total }.

## Choices. `Choice` must read the first three

choice-none = none
choice-unsure = unsure
choice-yes = yes
choice-undo = undo
choice-matched = matched to { $name } ({ $id })
choice-matched-none = none of the candidates
choice-undone = the decision is undone
choice-nothing-to-undo = there was no decision to undo
choice-left-open = left as it is
choice-for-rows = { $chosen }, for { $rows } rows
choice-only-borrowed = there was no decision of its own to undo. It uses another row's, which its reason names: undo that one, or choose for this row
choice-no-such-row = no row has the id or row_key { $id }. Check it, and --name and --db
    .page = no list here has this row ({ $id })
choice-rows-differ = this names { $count } rows, which are not decided alike: { $rows }. Nothing was changed. Choose for one row with `enrich review --id ID`, or by its row_key
    .page = this stands for { $count } rows that are not decided alike. Decide each of them in the results
choice-row = { $position }, --id { $id }
choice-row-now = { $row }: { $now }
choice-now = { $who } chose { $what } on { $time }
    .page = { $who } chose { $what }
choice-now-undecided = it has no decision
choice-decided-meanwhile = someone has decided this row since it was shown, so this choice was not stored. Now: { $now }. { $advice }
    .page = Someone decided this row while you had it open: { $now }
choice-advice-sheet = Export a new sheet, or import this one with --overwrite to replace that
choice-advice-terminal = Choose again to replace that
choice-advice-page = Choose again to replace that
choice-advice-assistant = Tell the user, and read the row again before you choose
choice-row-edited = the row was edited since it was shown, and this choice may no longer fit it, so it was not stored. It now reads: { $cells }. Look at it afresh and choose again
choice-id-reused = the id of { $old } now belongs to { $new }, so this choice was not stored. Look at the row afresh and choose again
choice-is-a-persons = an assistant cannot replace or undo a person's decision: { $now }. A person can, with `enrich review` or on the page
choice-cannot-take-back = the row has changed since your step, so that cannot be undone. Now: { $now }
choice-unreadable = { $typed } is not a choice. Write a candidate's number or name, a place id, yes, none or undo
choice-nothing-to-confirm = this row shows no match to confirm. Write a candidate's number, or none
choice-namesakes = several candidates are called { $typed }. Write the id of one, or its number on a sheet that has the candidates' ids
choice-no-such-candidate = there is no candidate { $number }. Write { $count ->
    [0] none
    [1] 1, none
   *[other] 1 to { $count }, none
}, or a place id with its source
choice-no-such-lookup = this database has no lookup_id { $id }. Restore that cell, or check --db
    .page = no list here has this row ({ $id })
choice-no-such-place = there is no place { $id }. Check the id, or write a candidate's number
choice-other-source = { $typed } is not a place of the file in which this row was looked up. Write its id as local:NAME:ID
choice-place-unreadable = { $id } could not be read: { $why }
choice-needs-amap = it is not from { $configured }. Leave out --places
    .page = it is not from { $configured }, which this page searches
choice-needs-file = it is not from { $configured }. Give its file with --places
    .page = it is not from { $configured }, which this page searches

## The decision sheet. An import looks for these headers, so they never change

sheet-column-lookup-id = lookup_id
sheet-column-choice = choice
sheet-column-status = status
sheet-column-decided-by = decided_by
sheet-column-place-id = place_id
sheet-column-place-name = place_name
sheet-column-reason = reason
sheet-column-input = input
sheet-column-line = line
sheet-column-row-key = row_key
sheet-column-state = state
sheet-column-place-source = place_source
sheet-candidate = candidate_{ $number }
sheet-candidate-address = candidate_{ $number }_address
sheet-candidate-id = candidate_{ $number }_id
sheet-candidate-url = candidate_{ $number }_url
sheet-your-column = your_{ $name }

## Writing and reading the sheet

sheet-hint =
    A candidate's number or name, an Amap id, yes, none, unsure or undo.
    填候选的序号或完整店名、高德 ID、“对”（匹配正确）、“都不是”、“不确定”或“撤销”。
sheet-next-step = fill in `choice` with a candidate's number, a place id, none or undo; then use --import
sheet-bad-name = { $path } is not a sheet's name. End it in .xlsx or .csv
sheet-no-column = { $path } has no `{ $name }` column. Fill in a sheet from `enrich review --export`
sheet-several-columns = { $path } has several `{ $name }` columns. Keep one
sheet-conflict = line { $line } has another choice for the same row. Keep one of them
sheet-refused = { $path }, line { $line }: { $why }
sheet-imported = { $decided } decided, { $undone } undone, { $unchanged } unchanged, { $blank } blank, { $refused } refused
sheet-imported-rows = That changed { $rows } rows, since a line without a row_key stands for every row of its lookup.
sheet-row-is-gone = no row of that list asks this any more: it was edited or removed since the sheet was written. Export a new sheet
