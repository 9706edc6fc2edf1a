## Reasons, when the model had a part in the verdict

reason-model-agrees = the model agrees with the rules: { $reason }
reason-model-objects = the model found that no place fits, against the rules ({ $reason })
reason-model-chose = the model chose { $name }
reason-model-confirmed = the model chose { $name }, and the row's address, phone or coordinates agree
reason-model-guess = the model chose { $name }, although nothing in the row tells the branches apart
reason-model-unconfirmed = the model chose { $name }, but { $objection }
reason-model-none = the model found that no place fits ({ $reason })
agent-objection-no-chance = the rules give it next to no chance
agent-objection-unproven = the model has not passed its test
agent-objection-unmeasured = no measured distance shows that it is the nearest
agent-cannot-overrule = the model chose { $name }, but cannot overrule a distance
agent-measured = it is { $metres } m from { $landmark }, taken to be the row's landmark
agent-words = the model's words: "{ $words }"

## Traces

agent-skipped = The model was not asked: { $reason }.
agent-skipped-settled = the rules settled the row
agent-skipped-distances = the distances are known
agent-skipped-chain = nothing in the row could tell the branches apart
agent-skipped-no-landmark = the row names no landmark
agent-skipped-no-lead = no place found has a chance, and the name is neither a description nor a translation
agent-skipped-failed = it failed its test
agent-failed = The rules' verdict stands: { $failure }.
agent-formatter-takes-over = The formatter takes over, because { $objection }.

## What is wrong with a reply. The model is sent the English too, so a change here changes its cache key.

agent-reply-cut = the reply was cut short
agent-reply-not-json = the reply is not a JSON object with `place_id`
agent-reply-several = the reply gives several different answers
agent-reply-unknown-id = `{ $id }` is not the id of a candidate

## Failures

agent-no-valid-answer = the model gave no valid answer: { $objection }
agent-cap-model-calls = the model gave no answer within { $cap } model calls (--agent-max-calls)
    .page = the model gave no answer within its limit for one row
agent-cap-tool-calls = the model gave no answer within { $cap } tool calls (--agent-max-tool-calls)
    .page = the model gave no answer within its limit for one row
agent-cap-tokens = the model gave no answer within { $cap } tokens (--agent-max-tokens)
    .page = the model gave no answer within its limit for one row

## The test of a model

agent-test-passed = the model { $model } passed its test, with { $right } of { $asked } right
agent-test-failed = the model { $model } failed its test, with { $right } of { $asked } right. Its word settles no row, and --agent auto does not ask it. Choose a stronger --model
    .page = the model { $model } failed its test, with { $right } of { $asked } right, so its word settles no row
agent-test-missing = the model { $model } is not tested yet, so its word settles no row. It is tested when its word is needed and the rules are sure of { $rows } rows
agent-tests = Models
