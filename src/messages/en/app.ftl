## Settings

dotenv-unreadable = { $place }: write NAME=value, with single quotes around spaces or backslashes
settings-unreadable = { $place }: { $problem }. Write key = "text" or key = 3
setting-in-file = `{ $key }` in { $file }
setting-source-unnamed = the settings
setting-invalid = { $place }: { $advice }
setting-invalid-value = invalid value '{ $value }' for { $place }: { $advice }
setting-not-one-value = { $place } takes one value, not a list or a section
setting-bad-section = {"["}{ $name }] in { $file }: { $problem }
setting-unknown-key = { $file }: unknown key `{ $key }`. { $advice }
setting-unknown-flag = there is no flag --{ $flag }. { $advice }
setting-misspelt-variable = { $variable } is not a setting. Did you mean ENRICH_{ $nearest }?
setting-is-a-secret = Keys come only from the environment: move it to .env
setting-holds-password = { $place } holds a connection with a password. A database goes in --db or --input-db
setting-did-you-mean = Did you mean `{ $nearest }`?
setting-see-help = The keys are the flags of `enrich --help`, with underscores

## How to write a value

value-blank = it cannot be empty
value-not-unicode = write it in UTF-8
value-switch = write true or false
value-whole-number = write a whole number from 0 to { $most }
value-at-least-one = write a whole number, 1 or more
value-concurrency = write a whole number from 1 to 4096
value-rate = write a number above 0, such as 3 or 0.5
value-amount = write a number such as 2 or 0.35
value-probability = write a number from 0 to 1, such as 0.95
value-time = write a time such as 30s or 2m, up to 24h
value-period = write a period such as 30d, 12h, 0s or never
value-shard = write I/N with I from 0 to N-1, such as 0/4
value-character = write one character, or `tab`
value-url = write a URL that starts with http:// or https://
value-choice = write one of { $choices }

## Services that the settings ask for

wiring-no-https = cannot set up HTTPS; install ca-certificates
wiring-no-source = there is nowhere to look places up. Set AMAP_API_KEY to an Amap "Web服务" key (in the environment or in .env), or give a file of places with --places FILE
    .page = There is no Amap key yet. Press “All lists”, and enter one there
wiring-agent-needs-model = --agent always needs a model. Name one with --model, such as deepseek:deepseek-flash
wiring-model-needs-key = --model { $name } needs a key. Set { $variables } in the environment or in .env
wiring-cost-needs-prices = --max-cost needs the model's prices. Set price_input and price_output (per million tokens) in enrich.toml
wiring-search-needs-url = { $provider } needs its address: set --search-base-url
wiring-search-needs-key = web search with { $provider } needs a key. Set { $variable }, or choose another --search-provider

## The database and its lists

database-was-created = created a new database: { $location }
database-is-absent = there is no database at { $location }. Check --db and --schema, or fill one with `enrich --input FILE`
list-not-given = there is no list to work on. Give one with --input FILE or --input-table TABLE, or see `enrich --help`
lists-none-yet = the database holds no list yet. Load one with `enrich --input FILE`
lists-several = the database holds several lists. Choose one with --name: { $names }
lists-several-fit = { $wanted } fits several lists. Give the whole name: { $names }
lists-no-such = the database holds no list called { $wanted }. Its lists are: { $names }
forgot-list = Removed the { $rows } rows of { $name } from the results. They resume with their decisions if the list is run again.
dry-run-not-embedded = dry-run is for the command line: a job that is run from Rust would not honour it
forgot-census = Removed the census { $name }. Its events are kept.
erase-done = Erased from { $name }: { $rows } rows, { $decisions } decisions, { $history } entries of history, { $lookups } lookups, { $traces } traces, { $cached_replies } cached replies, { $uploads } uploads and { $alerts } alerts. Places, and what other lists need, are kept. So are your own file or table, exports and backups.
erase-no-such-row = { $name } has no row with the id { $id }. Give its cell in --id-column, or its row_key
erase-cannot-remove = cannot remove the upload { $path }
erase-log-in-use = another program is reading the database, so erased text may still be in its log. Close that program, and run the same command again
copy-done = Copied { $rows } rows in { $tables } tables to { $database }, and checked their counts.
copy-target-in-use = it is not empty. Copy to a new file, or to a new or empty schema (--schema, or ?currentSchema= in the URL)
copy-counts-differ = { $name } has { $expected } rows and its copy { $found }, so no copy was made
copy-unknown-type = { $table }.{ $name } has the type { $kind }, which cannot be copied. Drop that column, or use the database's own tools
