tables-in-file = { $path }: { $cause }
tables-in-file-at-line = { $path }, line { $line }: { $cause }

## Files that are refused

tables-missing = no such file. Check the path
tables-unreadable = cannot read it: { $cause }
tables-not-a-file = this is a folder or a pipe, not a file. Name a file, or pipe a list to `--input -`
tables-empty = the file is empty
tables-no-rows = the file has a header and no rows, so it is as good as empty. If that line is a keyword, pass --no-header
    .page = the file has a header and no rows. Choose another “Sheet”, or if that line is a shop, set “Header” to “There is none”
tables-no-records = there are no rows, so the list is empty. Check the table or the query
tables-binary = this is binary data, not text or a workbook. Save the file as CSV UTF-8 or .xlsx. For UTF-16 with no byte-order mark, pass --encoding utf-16le
    .page = this is not text or a workbook. Save the file as .xlsx or CSV UTF-8, and press “Choose another file”
tables-nul = this line has a NUL byte, which belongs to binary data. Remove it; for UTF-16 pass --encoding utf-16le; save UTF-32 again as UTF-8
    .page = this line holds binary data. Choose the “Encoding”, or save the file as .xlsx
tables-other-format = this is { $format }, not a table. Save it from a spreadsheet program as CSV or .xlsx
tables-format-web-page = a web page or XML
tables-format-document = a formatted document
tables-format-archive = a zip archive or a document
tables-format-xlsb = a binary .xlsb workbook
tables-unknown-encoding = --encoding { $label } is not a known encoding. Try utf-8, gbk, big5, utf-16le, shift_jis or windows-1252
tables-undecodable = this line is not valid { $encoding }. Retype it, save the file as UTF-8, or name its encoding, such as --encoding gbk, --encoding big5 or --encoding windows-1252
    .page = this line is not valid { $encoding }. Choose another “Encoding”, or save the file as .xlsx
tables-bad-delimiter = --delimiter { $mark } cannot separate cells. Give a comma, a semicolon, a tab or another mark
tables-unclosed-quote = a quote (") opens here and never closes. Close it or remove it
tables-backslash = a quote is escaped with a backslash (\") in a cell of several lines, which cannot be read safely. Export the file again with doubled quotes (""), or as .xlsx
tables-record-too-long = the record that starts here is over the limit of { $megabytes } MB. Shorten it, or look for a quote that never closes
tables-too-many-columns = there are more columns than the limit of { $limit }. Delete some, or check --delimiter
    .page = there are more columns than the limit of { $limit }. Delete some, and press “Choose another file”
tables-rows-too-large = the rows, each stored with its columns' names, come to more than the limit of { $megabytes } MB for a file of this size. Delete empty columns, or shorten the headers
tables-damaged-workbook = the workbook cannot be read: { $cause }. Open it in a spreadsheet program and save it again
tables-invalid-structure = its structure is invalid
tables-encrypted = the workbook is encrypted. Save a copy without its password
tables-too-large = the workbook expands to more than its limit of { $megabytes } MB. Delete stray cells, save the sheet as CSV, or split it
tables-no-temporary-file = cannot unpack the sheet to a temporary file: { $cause }. Free some space, or set TMPDIR
tables-no-reader = cannot start { $program } to read the workbook: { $cause }. Start enrich again, or save the sheet as CSV
tables-several-sheets = several sheets have data: { $found }. Name one with --sheet
    .page = several sheets have data: { $found }. Choose one under “Sheet”
tables-only-hidden-sheets = only hidden sheets have data: { $found }. Name one with --sheet
    .page = only hidden sheets have data: { $found }. Choose one under “Sheet”
tables-no-such-sheet = --sheet { $wanted } matches no sheet. The sheets are: { $found }
    .page = there is no sheet { $wanted }. Choose one under “Sheet”
tables-no-keyword-column = no column is recognisable as the keyword. The columns found are: { $found }. Name one with --keyword-column. If this line is data, add --no-header; if each whole line is one keyword, pass --delimiter tab; if it is garbled, name the encoding, such as --encoding big5
    .page = no column is known to hold the names. Choose “Name (keyword)” beside the one that does
tables-no-such-column = --{ $role }-column { $choice } matches no column. The columns found are: { $found }
    .page = there is no column { $choice }. Choose each column's role again

## Rows that fail

tables-empty-keyword = the keyword is empty
tables-no-keyword = the row has other cells but no keyword. Fill it in or delete the row
tables-keyword-too-long = the keyword has { $length } characters, over the limit of { $limit }. Shorten it
tables-keyword-is-error = the keyword is the spreadsheet error { $keyword }. Fix the formula
tables-keyword-garbled = the keyword is garbled. Save the original again as CSV UTF-8 or .xlsx, or give the file's --encoding
    .page = the keyword is garbled. Save the original again as CSV UTF-8 or .xlsx
tables-cell-garbled = the { $role } { $text } is not readable text. Retype it or clear it, or export the original again as UTF-8
tables-bad-coordinates = the coordinates { $text } are not a longitude and a latitude. Write them like 120.15 and 30.25, or clear them

## Warnings

tables-counted = line { $line }: { $cause }{ $rows ->
    [1] {""}
   *[other] {" "}({ $rows } rows like this)
    }
tables-backslash-at-end = a cell ends in a backslash; if that escapes a separator or a line break, the row was cut there, so export the file again with quoted cells
tables-swallowed-rows = a quote (") makes one row of everything up to line { $last }, though those lines look like rows of their own; if they are, remove the quote
tables-lost-digits = the number { $text } has lost digits, so it is not used; format the column as text, or give the workbook itself
tables-half-a-point = one coordinate lacks the other, so it is not used; fill in both
tables-unknown-datum = the coordinate system { $name } is none of GCJ-02, WGS-84 and BD-09, so no position is compared or written back for this row
tables-placeholder-point = the coordinates { $text } are nowhere near the row's country, so they count as blank
tables-unread-rating = the rating { $text } is not a number, so it is not used
tables-unread-price = the price { $text } is not one number, so it is not used
tables-unread-typecode = the typecode { $text } is not a code like 050100, so it is not used
tables-cell-without-header = line { $line } has a cell with no header above it, which is kept; if a separator cut a cell in two, quote that cell
tables-guessed-header = line { $line } is read as the header; if it is data, pass --no-header
    .page = line { $line } is read as the header. If it is a shop, set “Header” to “There is none”
tables-guessed-keyword = the keyword is read from column { $number }; --keyword-column changes that
    .page = the names are read from column { $number }. If that is wrong, choose “Name (keyword)” beside another
tables-keyword-runner-up = the keyword is read from { $best }, not { $next }; --keyword-column changes that, and --branch-column adds a column as the branch
    .page = the names are read from { $best }, not { $next }. Beside that column you can choose “Name (keyword)” or “Branch”
tables-title-is-searched = the list has no header, so { $text } is searched too; delete it if it is a title
tables-skipped-titles = skipped { $rows } row(s) above the header, from line { $line }: { $text }
tables-lone-coordinate = column { $number } does not give both a longitude and a latitude, so it is not used
tables-name-both = name the two with --lng-column and --lat-column
    .page = choose “Longitude” and “Latitude” beside the two columns
tables-datum-overruled = { $name } is read as { $used }, as the datum setting says, though its header says { $named }
tables-unused-brand = { $name } is searched without the brand in column { $brand }; if it holds only branches, pass --keyword-column { $brand } --branch-column { $branch }
    .page = { $name } is searched without the brand in column { $brand }. If it holds only branches, choose “Branch” beside it, and “Name (keyword)” beside the brand
tables-unused-hint = { $name } looks like a hint but is not used; to search with it, pass --{ $flag }-column { $number }
    .page = { $name } may help to find the shops, but is not used. To use it, choose its role beside it

## How a list is read

tables-layout-text = encoding { $encoding }, separator { $separator }
tables-layout-workbook = { $kind } workbook, sheet { $sheet }
tables-layout-database = from a database
tables-layout-header = { $format }, header on line { $line }
tables-layout-no-header = { $format }, no header
tables-layout-roles = columns: { $roles }
tables-layout-ignored = kept but not searched: { $names }
tables-separator-none = none (one cell a line)
tables-separator-comma = comma
tables-separator-semicolon = semicolon
tables-separator-tab = tab
tables-role-keyword = keyword
tables-role-branch = branch
tables-role-city = city
tables-role-district = district
tables-role-coordinates = coordinates
tables-role-address = address
tables-role-housenumber = housenumber
tables-role-near = near
tables-role-phone = phone
tables-role-lng = lng
tables-role-lat = lat
tables-role-notes = notes
tables-role-id = id
tables-role-priority = priority

## Files of places

tables-places-need-name = { $path } needs a column called name (名称); its columns are: { $found }
tables-places-unused = { $path }: these columns are not used: { $names }
tables-not-geojson = { $path } is neither a GeoJSON collection of features nor Overpass's JSON
tables-left-out = line { $line }: left out, because { $cause }
tables-kept-without-point = line { $line }: kept without coordinates, because { $cause }
tables-not-a-feature = it is not a GeoJSON feature
tables-no-name = it has no name
tables-bad-geometry = its geometry is no place on Earth
