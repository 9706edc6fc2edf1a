## Differences

command-diff = Show the names, addresses, phones and positions of yours that are blank or disagree with their places
arg-diff-output = Write them as a sheet with an empty `accept` column: .xlsx or .csv. `-` is stdout
difference-field-name = name
difference-field-address = address
difference-field-phone = phone
difference-field-coordinates = coordinates
difference-kind-blank = blank
difference-kind-differs = differs
differences-column-accept = accept
differences-column-keyword = keyword
differences-column-field = field
differences-column-kind = kind
differences-column-yours = yours
differences-column-found = found
differences-column-metres = metres
differences-column-note = note
differences-column-amap-url = amap_url
differences-column-row-id = row_id
differences-column-line = line
differences-column-input = input
differences-column-row-key = row_key
differences-column-place-source = place_source
differences-yes = yes
differences-no = no
differences-hint = yes: write what was found into your table. no: leave the cell, even if it is blank.
differences-blank = (blank)
differences-counts = { $blank } blank, { $differs } different
differences-title = { $name }: { $counts }
differences-line = line { $line }, { $keyword }, { $field }: { $yours } → { $found }
differences-none = No matched row has a cell that is blank or disagrees with its place.
differences-in-summary = Your cells against their places: { $counts }. See them with `enrich diff`.
differences-run-first = { $name } was last read by an older version, which did not note what its columns hold. Run enrich on it once more
    .page = This list must be run once more before its differences can be found
differences-no-format = cannot tell the format of { $path }. End its name with .xlsx or .csv
differences-has-marks = { $path } has accepted differences that were not written back, and they would be lost. Run `enrich write-back --accept` on it, or choose another file to write
differences-no-column = { $path } has no column `{ $name }`. Give a sheet that `enrich diff --output` wrote
differences-bad-mark = { $path }, line { $line }: `accept` holds { $text }. Write yes or no, or leave it empty. Nothing was written
differences-bad-line = { $path }, line { $line }: its `field` or `row_key` was changed. Put it back, or write a new sheet with `enrich diff`. Nothing was written

## Writing back

command-write-back = Fill the blank addresses, phones and positions of your table from the results
arg-write-back-accept = Also apply the differences that are accepted on this sheet from `enrich diff`
arg-write-back-set = Also keep a column of yours equal to a fact, as in `stars=rating`. Can be repeated
arg-write-back-undo = Restore what the last write-back changed, except cells that were edited since
write-back-wrote = Wrote to { $table }. Cells: { $cells }, rows: { $rows }.
write-back-would-write = Nothing was written. It would change { $table }. Cells: { $cells }, rows: { $rows }.
write-back-restored = Restored in { $table }. Cells: { $cells }, rows: { $rows }.
write-back-hint-undo = `enrich write-back --undo` takes it back.
write-back-change = id { $id }, { $column }: { $old } → { $new }
write-back-skipped-row = Skipped id { $id }: { $reason }
write-back-skipped-cell = Skipped id { $id }, { $column }: { $reason }
write-back-skip-edited = it was edited meanwhile
write-back-skip-deleted = it is no longer in the table
write-back-skip-guess = its match is only a guess
write-back-skip-not-trading = the shop no longer trades, so only its business_status may be written
write-back-skip-outdated = the sheet no longer shows its difference as it is
write-back-skip-unread = it holds a value that no run has read
write-back-datum = Your coordinates fit { $datum }, so new ones are in { $datum } too. Say so with --input-datum { $datum }.
write-back-nothing-to-undo = There is no write-back to undo.
write-back-left-nothing = The last write-back or undo was cut short, and nothing of that write-back is in the table.
write-back-not-recorded = the table was changed, but enrich could not note that. The next write-back or --undo will
write-back-file = { $name } was read from a file, and write-back writes only to a table. Use `enrich export` and `enrich diff`
write-back-query = { $name } is read by a query, which cannot be written to. Run enrich with --input-table and --id-column first
write-back-view = { $name } is a view, which write-back does not write to. Run enrich with its table as --input-table first. Nothing was written
write-back-needs-id = { $name } was read without --id-column, so its rows cannot be found in the table. Run enrich with --id-column first
write-back-other-database = { $name } is in { $origin }, not in { $given }. Give that database with --input-db
write-back-other-table = { $name } was read from the table { $read }, not from { $given }. Run enrich on { $given } first
write-back-table-gone = there is no table { $name }. Check --input-db
write-back-table-refused = cannot write to { $name }: { $cause }. This user needs the rights to read and to update it. Nothing was written
write-back-value-refused = the table refuses { $cells } for id { $id }: { $cause }. Widen the column or change its type, or say no to this cell on a sheet from `enrich diff`. Nothing was written
write-back-misfit = { $value } does not fit the column { $column }, which would hold { $kept } for id { $id }. Widen the column or change its type. Nothing was written
write-back-no-column = the table has no column { $column }. It has: { $columns }. Nothing was written
write-back-id-not-unique = the id { $id } does not single out one row of the table. Use a unique key as --id-column. Nothing was written
write-back-unknown-rows = this database does not know { $count } of the sheet's rows. Check --db, or write a new sheet with `enrich diff`. Nothing was written
write-back-bad-set = --set { $text }: write a column of yours, = and a fact, as in --set stars=rating
write-back-no-fact = --set: there is no fact "{ $fact }". There are: { $facts }
write-back-set-id = --set: { $column } is the id column, which is never written
write-back-set-twice = --set names the column { $column } twice. Keep one

## MySQL and MariaDB

mysql-bad-url = { $flag } is not a valid mysql:// URL; percent-encode any @ / : # ? in the password, and check ssl-mode
mysql-only-for-lists = enrich keeps its own tables in SQLite or Postgres. Give the MySQL database with --input-db, and a file or a postgres:// URL with --db
mysql-no-table = there is no table or view { $name } that this user may read. Check its name, the database in the URL, and the user's rights
mysql-not-a-select = --input-query must be one SELECT
mysql-no-transactions = { $name } has no transactions, so a write-back could be left half done. Convert it with ALTER TABLE … ENGINE = InnoDB. Nothing was written
mysql-tls-failed = TLS to MySQL failed. Check the server's TLS settings and the URL's ssl-ca, or set ssl-mode=disabled to connect without encryption ({ $cause })
