help-usage = Usage:
help-commands = Commands
help-arguments = Arguments
help-options = Options
help-help = Print help
help-version = Print version
help-default = {"["}default: { $default }]
help-choices = {"["}possible values: { $choices }]
help-examples =
    Examples:
      enrich --input keywords.csv --city 杭州          Look a list up on Amap (needs AMAP_API_KEY)
      enrich --input keywords.csv --places places.csv  The same in a local file, with no key
      enrich --input keywords.xlsx --dry-run           See what it would cost
      enrich lookup 离故宫最近的四季民福烤鸭店
      enrich export --output results.xlsx

    Settings come from flags, then ENRICH_* variables and .env, then enrich.toml.
    So --amap-qps is also ENRICH_AMAP_QPS and amap_qps. Keys come only from the environment or .env.
    A switch is turned off as --no-reviews or --reviews=false.

    Exit codes: 0 done; 1 some rows failed; 2 a person must act; 75 stopped early, run again later; 130, 143 interrupted.

## Commands and their own arguments

command-enrich = Looks up a list of restaurant keywords on Amap, picks the right branch, and stores the records
command-init = Write the sample list and places, enrich.toml and .env into this folder. Nothing is overwritten
command-lookup = Resolve and store one keyword, and print it as JSON
arg-lookup-keyword = A name, a name and branch, or a sentence such as 离故宫最近的四季民福烤鸭店
arg-lookup-format = `full` prints the typed record, with its verdict and candidates
command-census = List every branch of a chain, or every restaurant of an area. Check your Amap licence first
command-status = Show recent runs, row counts, open failures and the quota used
arg-status-max-age = Only check that a run began within this period, such as 26h, and exit 1 if none did
arg-status-notify = Also tell the group when runs stop coming, and when they come again
command-changes = Show what has closed, opened or changed, newest first
command-explain = Show how a keyword came to its answer
arg-explain-keyword = A keyword as it stands in the list, or the start of a lookup_id
arg-explain-format = `mermaid` draws it as a sequence diagram
command-review = Settle doubtful rows, correct a match or undo a decision, in the terminal or through a sheet
arg-review-keyword = Only this keyword, as it stands in the list, or the start of a lookup_id
arg-review-status = Rows with these statuses, joined by commas [default: what is ambiguous, not found or guessed, and undecided]
arg-review-decided = Rows that a person has decided
arg-review-export = Write a sheet with an empty `choice` column: .xlsx or .csv. `-` is stdout
arg-review-import = Read a filled sheet back
arg-review-choose = Settle the rows of the keyword, or of --id: a candidate's number, a place id, or `none`
arg-review-undo = Remove their decision, whoever made it
command-history = Show each change of a row's answer, with who made it and how
arg-history-keyword = A keyword as it stands in the list, or the start of a lookup_id
arg-history-id = One row: its cell in --id-column, or its row_key
arg-review-id = Only this row: its cell in --id-column, or its row_key
arg-review-overwrite = With --import, also replace decisions that are newer than the sheet
command-export = Write a list's rows, with the results beside them, as CSV, XLSX, JSON Lines or GeoJSON
arg-export-output = The file to write: .csv, .xlsx, .jsonl or .geojson. `-` is stdout
arg-export-format = The kind of file [default: by its extension; csv for stdout]
arg-export-status = Only rows with these statuses, joined by commas
command-report = Write one page with a map, charts and tables, which works offline
arg-report-output = The page to write. `-` is stdout
command-serve = Serve a page on which lists are loaded, run, reviewed and downloaded
command-forget = Remove a list's rows or a census; restaurants, answers and decisions stay
arg-forget-list = Its name or path, as `enrich status` shows it
arg-forget-erase = Also delete for good all that was typed or decided for it: cells, decisions, history, traces, uploads
arg-forget-id = Erase only this row: its cell in --id-column, or its row_key
command-copy = Make a whole copy of the database: a backup, or a move between SQLite and Postgres
arg-copy-to = A new SQLite file, or a postgres:// URL whose schema is new or empty
command-doctor = Check the settings, the database and each service
command-completions = Print a completion script for a shell
arg-completions-shell = The shell

## Settings

group-list = The list
group-main = What most runs need
flag-input = The list of keywords: CSV, plain text or a workbook. `-` is stdin, and needs --name
flag-input-table = Read the list from this table or view instead
flag-input-query = Read the list from this query instead; needs --name
flag-input-db = The database of that table or query: a SQLite file, or a postgres:// or mysql:// URL [default: as --db]
flag-name = What the list or census is called in the database [default: a file's absolute path and sheet, a table's name, or what a census counts]
flag-city = The city to search in, where a row names none
flag-list-brand = The chain, for a list of branch names alone. `none` says that the names are whole
flag-sheet = The sheet to read from a workbook
flag-encoding = The text encoding, such as big5 [default: detected]
flag-delimiter = The separator: one character, or `tab` [default: detected]
flag-no-header = The first row is data
flag-input-datum = The coordinate system of the list [default: gcj02, unless a header or the matches show another]

group-columns = Columns, by header, by number from 1, or `none` [default: recognised from the header]
flag-keyword-column = The restaurant's name or description
flag-branch-column = Its branch, where that is kept apart from the brand
flag-city-column = Its city
flag-district-column = Its district or county
flag-address-column = Its address
flag-near-column = A landmark that it is near
flag-phone-column = Its phone numbers
flag-lng-column = Its longitude
flag-lat-column = Its latitude
flag-notes-column = Notes for the model
flag-id-column = The list's own key, which fills results.row_id. It is used only when named here
flag-priority-column = Numbers, such as sales. Larger ones are looked up and refreshed first, and a blank last

group-census = What to cover
flag-brand = A chain to list in --city; repeat it for several
flag-around = List the restaurants near each matched row of this list
flag-radius = How far to look around each row of --around, or around --near [default: 500 for census, 2000 for search]

group-places = Places (Amap's key is AMAP_API_KEY; a signature's secret is AMAP_SECRET)
flag-places = Search this CSV or GeoJSON file instead of Amap
flag-places-name = What that file is called in place ids [default: its stem]
flag-places-datum = Its coordinate system [default: gcj02; wgs84 for GeoJSON and OpenStreetMap]
flag-types = Amap type codes to search, joined by `|`; empty for any type
flag-amap-base-url = Where Amap is
flag-amap-version = The version of Amap's place search
flag-amap-qps = Calls a second, for searches and again for everything else
flag-amap-monthly-calls = The key's searches a month, over all of this user's databases; 0 is no cap
flag-amap-timeout = The deadline of one call
flag-amap-concurrency = Calls in flight [default: no limit]

group-matching = Matching
flag-on-ambiguous = `best` takes the top candidate anyway, marked as a guess [default: hold; best for lookup]
flag-min-confidence = A match below this probability is held as ambiguous
flag-aliases = A file of brands' other names, with the columns `name` and `aliases`
flag-known-places = Whether places from earlier replies may settle a row with no search

group-model = Model (its key is the preset's own variable, else LLM_API_KEY)
flag-model = PRESET:NAME, such as deepseek:deepseek-flash, or any name with --llm-base-url
flag-llm-base-url = Where its Chat Completions endpoint is [default: the preset's]
flag-agent = When the model is asked; `auto` is only when the rules cannot settle a row
flag-prefer = What you prefer among branches, in your own words
flag-tool-mode = How tools are offered; `auto` turns to `prompt` if the provider refuses them
flag-llm-rpm = Requests a minute [default: unpaced]
flag-llm-tpm = Tokens a minute [default: unpaced]
flag-llm-timeout = The deadline of one call
flag-llm-concurrency = Calls in flight [default: 1 for ollama, else no limit]
flag-llm-context = Tokens that fit the model's context. A longer conversation is not sent [default: 4096 for ollama, else no limit]
flag-max-tokens = The most tokens that one run may use
flag-max-cost = The most that one run may spend on the model; needs the prices
flag-price-input = The price of a million input tokens
flag-price-cached-input = The price of a million cached input tokens [default: as for input]
flag-price-output = The price of a million output tokens
flag-agent-max-calls = Model calls for one keyword, the formatter's included
flag-agent-max-tool-calls = Tool calls for one keyword
flag-agent-max-tokens = Tokens for one keyword

group-research = Reviews and questions (keys are BOCHA_API_KEY and TAVILY_API_KEY)
flag-reviews = Add what the web says about each matched restaurant
flag-ask = Your own question about each restaurant, such as 'room=有包间吗'. TYPE is yes_no, number or text; repeat it for several
flag-language = The language of summaries
flag-search-provider = The web search service; naming one also lets the agent use it [default: bocha]
flag-search-base-url = Where it is [default: the provider's]
flag-search-qps = Web searches a second [default: the provider's]
flag-search-monthly-calls = Web searches a month, over all runs on this database; 0 is no cap
flag-search-timeout = The deadline of one call
flag-search-concurrency = Calls in flight [default: no limit]
flag-reviews-refresh-after = Search for reviews again after this long

group-run = The run
flag-refresh-after = Read facts again after this long; also 0s and never
flag-cache-for = Keep replies and traces this long; also 0s and never
flag-redo = Judge every lookup again, through the cache
flag-retry-failed = Also try permanent failures again
flag-limit = Do at most N lookups; `search` prints at most N places, by default 10
flag-dry-run = Only show what would be done: no paid call, nothing stored
flag-shard = Take the lookups whose key is I modulo N
flag-concurrency = Lookups in flight [default: two seconds of searches, from 4 to 64]
flag-outage-after = Stop after this long with nothing but faults from a service

group-notify = Notifications (the URL is ENRICH_NOTIFY_URL; a signature's secret is ENRICH_NOTIFY_SECRET)
flag-notify-format = The kind of robot [default: by the URL's host, else json]
flag-notify-on = `news` sends nothing after a quiet run

group-page = The page
flag-listen = The address and port to listen on
flag-map-tiles = A URL of map tiles, with {"{z}, {x} and {y}"}; repeat it for layers, which are drawn in order
flag-map-datum = The coordinate system of the tiles
flag-map-credit = The credit to show on the map

group-results = What to show
flag-translate = Write headers, statuses and reasons in the language of --locale
flag-since = How far to look back; `never` is no limit
flag-by = Who decides, for the history [default: the system's user]

group-general = General
group-decisions = Decisions
flag-db = A SQLite path, or a postgres:// URL
flag-schema = The Postgres schema of enrich's tables
flag-locale = The language of text for people [default: the system's, else en]
flag-json = Print the result as JSON
flag-quiet = Print only warnings and errors
flag-log-format = The form of log lines; RUST_LOG sets their level
flag-config = Read this instead of enrich.toml; .env and relative paths are found beside it
