## The services

service-amap-search = Amap search
service-amap-other = Amap geocoding
service-model = the model
service-web-search = web search

## What to do about each kind of failure

remedy-network = The next run tries again.
remedy-timeout = The next run tries again.
remedy-server = The next run tries again.
remedy-bad-reply = The next run tries again.
remedy-blocked = The next run tries again. If it lasts, enable other engines in SearXNG.
remedy-invalid-row = Correct that line of the list and run again.
remedy-unknown-city = Write the city as Amap does (杭州, 杭州市 or 330100) and run again.
remedy-city-needed = Give the row a city, or use --city, and run again.
remedy-rejected = Reword the row, or fix the cause and run with --retry-failed.
remedy-moderation = Settle the row with `enrich review`, or use another provider with --retry-failed.
remedy-too-large = Check the base URL and the model's context size, then use --retry-failed.
remedy-invalid-answer = Try a stronger model with --retry-failed, or use `enrich review`.
remedy-cut-reply = Raise max_tokens under [llm_extra] in enrich.toml, or turn the model's thinking off, then use --retry-failed.
remedy-cap-reached = Raise the agent's caps and use --retry-failed, or use `enrich review`.
remedy-truncated = The source cuts off this many places at one spot. Count them with narrower --types, or by --brand.
remedy-panic = This is a bug in enrich. Please report it with the keyword.
remedy-quota = Run the same command again when there is quota or credit.
remedy-abroad-quota = Only rows outside the mainland wait. Run the same command again when there is quota for them.
remedy-budget = Run the same command again, or raise --max-tokens or --max-cost.
remedy-refresh-share = Refreshes go on next month, or with a higher --amap-monthly-calls.
remedy-outage = Run the same command again later; `enrich doctor` can check.
remedy-database = Run the same command again later; `enrich doctor` can check.
remedy-setup = Fix the setting; `enrich doctor` checks it.

## Any call

call-problem = { $service }: { $problem }
call-failed = failed: { $problem }
call-not-cached = the reply is not in the cache

## Amap

amap-areas = { $count } areas
amap-ip-unknown = unknown

## The model

model-reply-cut = the model's reply was cut by its token limit (max_tokens)

## Web search

web-pages = pages: { $count }
web-no-result-list = the reply holds no result list
web-engines-blocked = no useful results, and these engines did not answer: { $engines }
web-all-blocked = one search after another is blocked: { $problem }
web-set-bocha-key = set BOCHA_API_KEY
web-enable-json = add `json` to `search.formats` in its settings.yml
