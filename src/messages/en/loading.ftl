## Opening a list

loading-several-sources = give only one of --input, --input-table and --input-query. One of them may be set in enrich.toml or an ENRICH_ variable
loading-stream-needs-name = a list from stdin or a pipe has no path to be called by; name it with --name
loading-query-needs-name = a list from --input-query has no table to be called by; name it with --name
loading-no-temporary-file = cannot copy the list to a temporary file ({ $cause }). Set TMPDIR to a writable folder with space
loading-unreadable = cannot read { $path }
loading-reader-died = the list could not be read to its end; save it as CSV (UTF-8) and try again
loading-no-database = there is no such SQLite file to read the list from. Check --input-db, or else --db
loading-no-table = there is no table or view called { $name } on this user's search path. Check --input-table, or write it as SCHEMA.TABLE
loading-table-refused = the table { $name } cannot be read. Check --input-table, and this user's right to read it ({ $cause })
loading-query-refused = --input-query was refused. It must be one valid SELECT that only reads, on tables that this user may read ({ $cause })
loading-no-rows = { $name } has no rows, so nothing was loaded. Check the table or the query
loading-needs-brand = the list was not loaded, because its names, such as { $example }, look like branches without their brand. Name the chain with --list-brand NAME, or pass --list-brand none if the names are whole
    .page = the names, such as { $example }, look like branches without their brand. Fill in “Chain”; if the names are whole, write none there
loading-bad-ids = the list was not loaded, because --id-column is blank or repeated in { $rows } of its rows: { $problems }. Give every row an id of its own, or choose another column
    .page = “Row id” is blank or repeated in { $rows } rows: { $problems }. Give every row an id of its own, or choose “Not searched” beside that column
loading-id-blank = line { $line } has no id
loading-id-repeated = lines { $first } and { $line } both have the id { $id }

## Loading it

loading-name-of-census = { $name } is the name of a census. Give the list another --name
loading-layout = { $name }: { $layout }
loading-other-datum = the list's coordinates are read as { $datum }, because its matched rows lie on their places only then. --input-datum { $datum } confirms that, and --input-datum gcj02 overrules it
    .page = the coordinates are read as { $datum }, because the matched rows lie on their places only then. “Coordinates from”, under “Run again”, overrules that
loading-unchanged = the list is unchanged: { $rows ->
        [one] 1 row
       *[other] { $rows } rows
    }
loading-loaded = loaded { $rows ->
        [one] 1 row
       *[other] { $rows } rows
    }
loading-counts = { $rows ->
        [one] 1 row
       *[other] { $rows } rows
    }: { $kept } kept, { $edited } edited, { $added } added, { $removed } removed; { $set_aside ->
        [one] 1 decision
       *[other] { $set_aside } decisions
    } set aside
loading-decisions-ended = { $count ->
        [one] 1 decision ended, because its row now names
       *[other] { $count } decisions ended, because their rows now name
    } another business
loading-decisions-removed = { $count ->
        [one] 1 decision left with its row, and resumes if that comes back
       *[other] { $count } decisions left with their rows, and resume if those come back
    }
loading-like-other-list = { $count } decided rows of the list { $other } ask the same as rows of this one, but their other cells differ, so those decisions are not used here. If this is a newer edition of that list, run it with --name "{ $other }"
    .page = { $count } decided rows of another list ask the same as rows of this one, but differ in other cells, so their decisions are not used here. If this is a newer edition of that list, open it and press “Update this list”
loading-decisions-lost = edits of the list { $name } ended { $ended } of its decisions and set { $set_aside } aside. `enrich review` shows the rows to decide again, and `enrich history` what was chosen
    .page = The edits ended { $ended } of the decisions and set { $set_aside } aside. Those rows are under “To decide” if they need a person, with their history
loading-decisions-resting = { $count ->
        [one] 1 decision was made for another source of places, and resumes
       *[other] { $count } decisions were made for another source of places, and resume
    } with it
loading-decisions-resumed = { $count ->
        [one] 1 decision came back with its row
       *[other] { $count } decisions came back with their rows
    }
loading-decisions-borrowed = { $count ->
        [one] 1 row uses a decision that was
       *[other] { $count } rows use decisions that were
    } made earlier for the same shop
loading-matches-followed = { $count } edited rows keep their matches
loading-other-table = the list { $name } was loaded from { $other }, and this table of { $origin } has mostly other rows. Nothing was changed. Give it a name of its own with --name. If it is the same table, run `enrich forget { $name }` first: its rows and decisions then resume
loading-unknown-origin = another source
run-load = The list has { $load }.
places-name-in-use = the name { $name } stands for the places of { $other }, and { $path } lacks most of them. Nothing was changed. Give this file a name of its own with --places-name. If it is a newer edition of the same file, run once with --redo
places-cut-short = { $path } has { $places } places, and had { $before }. It may have been cut short, so nothing was changed. If it is right, run once with --redo
places-earlier-file = an earlier file
loading-list-shrank = { $name } dropped from { $before } rows to { $rows }, which is less than half. If the list was cut off, run again with all of it: the answers are kept
    .page = The list dropped from { $before } rows to { $rows }. If the file was cut off, press “Update this list” and give all of it: the answers are kept
