## The services

service-amap-search = Amap search
service-amap-other = Amap geocoding
service-model = the model
service-web-search = web search

## What to do about each kind of failure

remedy-network = The next run tries again.
    .page = Press “Retry failed rows”, or wait for the next run.
remedy-timeout = The next run tries again.
    .page = Press “Retry failed rows”, or wait for the next run.
remedy-server = The next run tries again.
    .page = Press “Retry failed rows”, or wait for the next run.
remedy-bad-reply = The next run tries again.
    .page = Press “Retry failed rows”, or wait for the next run.
remedy-blocked = The next run tries again. If it lasts, enable other engines in SearXNG.
remedy-invalid-row = Correct that line of the list and run again.
    .page = Correct that line of the file, and press “Update this list”.
remedy-unknown-city = Write the city as Amap does (杭州, 杭州市 or 330100) and run again.
    .page = Write the city as 杭州 or 杭州市, in the file or under “Run again”.
remedy-city-needed = Give the row a city, or use --city, and run again.
    .page = Press “Run again” and fill in “City”.
remedy-rejected = Reword the row, or fix the cause and run with --retry-failed.
    .page = Reword the row and press “Update this list”, or press “Decide” beside it in the results.
remedy-moderation = Settle the row with `enrich review`, or use another provider with --retry-failed.
    .page = Press “Decide” beside the row in the results, or “Retry failed rows”.
remedy-too-large = Check the base URL and the model's context size, then use --retry-failed.
    .page = Press “Decide” beside the row in the results, or “Retry failed rows”.
remedy-invalid-answer = Try a stronger model with --retry-failed, or use `enrich review`.
    .page = Press “Decide” beside the row in the results, or “Retry failed rows”.
remedy-cut-reply = Raise max_tokens under [llm_extra] in enrich.toml, or turn the model's thinking off, then use --retry-failed.
    .page = Press “Decide” beside the row in the results, or “Retry failed rows”.
remedy-cap-reached = Raise the agent's caps and use --retry-failed, or use `enrich review`.
    .page = Press “Decide” beside the row in the results, or “Retry failed rows”.
remedy-truncated = The source cuts off this many places at one spot. Count them with narrower --types, or by --brand.
    .page = The source lists only some of the places at this spot.
remedy-panic = This is a bug in enrich. Please report it with the keyword.
remedy-quota = Run the same command again when there is quota or credit.
    .page = The rest has to wait until there is quota again.
remedy-abroad-quota = Only rows outside the mainland wait. Run the same command again when there is quota for them.
    .page = Only rows outside the mainland wait, until there is quota for them.
remedy-budget = Run the same command again, or raise --max-tokens or --max-cost.
    .page = The next run has a new budget.
remedy-refresh-share = This work goes on when they leave some, next month, or with a higher --amap-monthly-calls.
    .page = This work goes on when they leave some, or next month.
remedy-outage = Run the same command again later; `enrich doctor` can check.
    .page = Wait a few minutes before trying again.
remedy-database = Run the same command again later; `enrich doctor` can check.
    .page = Wait a few minutes before trying again.
remedy-setup = Fix the setting; `enrich doctor` checks it.
    .page = Nothing more can be looked up until that is fixed.

## Any call

call-problem = { $service }: { $problem }
call-failed = failed: { $problem }
call-not-cached = the reply is not in the cache
call-check-key = check the key and any proxy
call-check-url = check the base URL
call-reply-cut = the reply is blank or cut short ({ $bytes } bytes)
call-reply-not-json = the reply is not the JSON that was expected ({ $bytes } bytes)
call-reply-too-large = the reply is larger than { $megabytes } MB
call-timed-out = no whole reply in { $deadline }
call-blocked-alone = HTTP { $status } for this request alone
call-refuses-all = { $problem }. It refuses every request, even a harmless one
call-then-retry = once that is fixed, run with --retry-failed
    .page = once that is fixed, press “Retry failed rows”
call-outage = no answer for { $seconds } seconds; the last error was: { $problem }
call-monthly-cap = { $service }: { $used } of this month's quota of { $cap } calls ({ $flag }) are used or reserved
    .page = { $service }: { $used } of this month's { $cap } calls are used
call-refresh-share = the rest is kept for the shares of other work: new rows, refreshes or censuses
call-other-databases = { $count } of them were made with the same key outside this database
network-no-connection = cannot connect ({ $cause })
network-broke = the connection broke ({ $cause })
network-bad-request = the request cannot be made ({ $cause }); check the key and the base URL for stray characters
network-untrusted = its HTTPS certificate is not trusted ({ $cause }). If your company's network inspects HTTPS, add its CA to the system's certificates, or set SSL_CERT_FILE to that CA's PEM file. Otherwise check the address and this machine's clock
network-proxy-login = the proxy refused the login ({ $cause }); write it as in http://USER:PASSWORD@HOST:PORT
network-bad-proxy = { $name } is not a proxy's address. Write it as in http://127.0.0.1:7890 or socks5h://127.0.0.1:1080
network-bad-certificates = cannot read the certificates in { $path }. Set SSL_CERT_FILE to a PEM file, or unset it

## Amap

amap-areas = { $count } areas
amap-ip-unknown = unknown
amap-not-an-answer = the reply is JSON, but not an answer of Amap's
amap-page-missing = page { $page } of a listing came back empty, and the next one did not. Nothing from that reply was stored
amap-was-empty = for a while it answered OK with nothing, where it now finds places. Nothing from those replies was stored
amap-is-empty = it answers OK with nothing, also to control queries that it has answered before ({ $way }). Nothing from those replies was stored
amap-contradicts-itself = the reply counts places, and lists none
amap-many-cities = it has places of this name in { $cities }, and lists them only for one city at a time
amap-refusal = { $meaning } (infocode { $code })
amap-bad-key = the key is wrong or has expired; check AMAP_API_KEY
    .page = the key is wrong or no longer valid. Enter another on the first screen, “All lists”
amap-wrong-service = the key may not use this service; check its type, --amap-base-url and --amap-version
    .page = this key may not search for places. Enter one of the type Web服务 on the first screen, “All lists”
amap-not-whitelisted = this machine's address is not on the key's whitelist; add it in Amap's console
amap-domain-key = the key is bound to a domain; set AMAP_API_KEY to a key of type Web服务
    .page = this key may not search for places. Enter one of the type Web服务 on the first screen, “All lists”
amap-bad-signature = the signature is missing or wrong; check AMAP_SECRET
    .page = this key needs a signature. Switch that off in Amap's console, or ask whoever started enrich to give it the secret
amap-wrong-platform = the key is for another platform; set AMAP_API_KEY to a key of type Web服务
    .page = this key may not search for places. Enter one of the type Web服务 on the first screen, “All lists”
amap-address-blocked = this machine's address is blocked; ask Amap's support to lift that
amap-bad-protocol = the protocol was refused; check --amap-base-url and any proxy
amap-no-rights = the key has no right to this service; check it in Amap's console, or try the other --amap-version
    .page = this key may not search for places. Enter one of the type Web服务 on the first screen, “All lists”
amap-key-deleted = the key was deleted; set AMAP_API_KEY to a new one
    .page = the key is wrong or no longer valid. Enter another on the first screen, “All lists”
amap-banned = the account is banned; ask Amap's support
amap-expired = the purchased service has expired; renew it in Amap's console
amap-daily-quota = the daily quota is spent until midnight, Beijing time
amap-account-quota = the account's daily or monthly quota is spent; Amap's console shows when it is renewed
amap-no-balance = the account's balance is spent
amap-abroad-quota = the quota for places abroad is spent
amap-too-fast = too many calls at once
amap-busy = the service is busy
amap-could-not-answer = the service could not answer
amap-engine-failed = the search engine failed
amap-bad-value = a value of the request was refused
amap-no-rights-abroad = the key may not look up places abroad; check the coordinates
amap-forbidden-words = the text holds words that Amap does not allow
amap-refused = the request was refused
amap-terms = this database now holds places from 高德地图 (Amap). Its terms of 2025-12-03 allow storing them only with its written agreement (clauses 3.5, 4.12.3, 7.3), and a company's use only with a licence (3.1, 3.2.1)
amap-credit = places whose id begins with amap: are from 高德地图 (Amap)

## The model

model-reply-cut = the model's reply was cut by its token limit (max_tokens)
model-name-missing = --model `{ $label }` has no model name; write it as in deepseek:deepseek-flash
model-preset-unknown = --model `{ $label }` names no preset. Write PRESET:NAME with one of { $presets }; or add --llm-base-url
model-bad-url = --llm-base-url must be an http or https URL, such as http://localhost:8080/v1
model-field-ignored = `{ $field }` in [llm_extra] is ignored: enrich sets that field itself
model-tools-prompted = the model takes no native tools, so the prompt describes them ({ $problem })
model-try-prompted-tools = try --tool-mode prompt
model-check-key = check the key, and that it belongs to this base URL
model-check-name = check --model and --llm-base-url
model-check-extra = check [llm_extra] in enrich.toml
model-check-fields = check { $fields } under [llm_extra] in enrich.toml, then --model and --llm-base-url
model-no-rights = the account may not use this model; enable it with the provider, or choose another --model
model-not-running = the model's server at { $server } seems not to be running. Start it (for Ollama, with `ollama serve`), or check --llm-base-url
model-no-choice = { $problem } (the reply holds no choice)
model-no-message = the reply holds no message
model-moderated = the provider's moderation withheld the reply
model-context-exceeded = the conversation exceeds the model's context
model-context-too-short = the conversation may take { $tokens } tokens, and the model's context holds { $context }, so it was not sent. Give the model more (for Ollama, start it with OLLAMA_CONTEXT_LENGTH=16384), and run with that number as --llm-context, and --retry-failed
model-ended-badly = the reply ended with `{ $reason }`
model-refused = it refused: { $words }
model-tokens = { $tokens } tokens
model-tokens-and-cost = { $tokens } tokens costing { $cost }
model-budget-too-small = { $limit } is too small for one model call of about { $amount }; raise it
    .page = the model's budget for one run is spent
model-budget-spent = { $limit } leaves no room for another model call after { $amount }
    .page = the model's budget for one run is spent
model-request = { $model }, about { $tokens } tokens
model-was-cut = cut short at { $tokens } tokens
model-said = a message, { $tokens } tokens
model-called-tools = tool calls: { $calls }, { $tokens } tokens
model-tools-refused = native tools refused

## Web search

web-pages = pages: { $count }
web-no-result-list = the reply holds no result list
web-engines-blocked = no useful results, and these engines did not answer: { $engines }
web-all-blocked = one search after another is blocked: { $problem }
web-set-bocha-key = set BOCHA_API_KEY
web-enable-json = add `json` to `search.formats` in its settings.yml
web-not-running = SearXNG seems not to be running. Start it, or check --search-base-url
