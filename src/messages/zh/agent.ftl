## Reasons, when the model had a part in the verdict

reason-model-agrees = 模型与规则的判断一致：{ $reason }
reason-model-objects = 模型认为没有相符的店，与规则的判断（{ $reason }）相反
reason-model-chose = 模型选择了{ $name }
reason-model-confirmed = 模型选择了{ $name }，且与这一行的地址、电话或坐标相符
reason-model-guess = 模型选择了{ $name }，但这一行没有任何能区分门店的信息
reason-model-unconfirmed = 模型选择了{ $name }，但{ $objection }
reason-model-none = 模型认为没有相符的店（{ $reason }）
agent-objection-no-chance = 按规则判断，它几乎不可能
agent-objection-unproven = 该模型尚未通过测试
agent-objection-unmeasured = 没有实测距离能说明它是最近的
agent-cannot-overrule = 模型选择了{ $name }，但不能推翻实测距离
agent-measured = 距{ $landmark } { $metres } 米，该处被视为这一行所说的地标
agent-words = 模型的说明：“{ $words }”

## Traces

agent-skipped = 未询问模型：{ $reason }。
agent-skipped-settled = 规则已经得出结论
agent-skipped-distances = 距离已经测出
agent-skipped-chain = 这一行没有能区分门店的信息
agent-skipped-no-landmark = 这一行没有给出地标
agent-skipped-no-lead = 找到的店都没有可能，店名也不是描述或译名
agent-skipped-failed = 它没有通过测试
agent-failed = 沿用规则的判断：{ $failure }。
agent-formatter-takes-over = 因为{ $objection }，改由格式化模型作答。

## What is wrong with a reply. The model is sent the English too, so a change here changes its cache key.

agent-reply-cut = 回复被截断
agent-reply-not-json = 回复不是含有 `place_id` 的 JSON 对象
agent-reply-several = 回复给出了几个不同的答案
agent-reply-unknown-id = `{ $id }` 不是候选地点的 ID

## Failures

agent-no-valid-answer = 模型没有给出有效答案：{ $objection }
agent-cap-model-calls = 调用模型 { $cap } 次后仍没有答案（--agent-max-calls）
    .page = 模型在单条上限内没有给出回答
agent-cap-tool-calls = 调用工具 { $cap } 次后模型仍没有答案（--agent-max-tool-calls）
    .page = 模型在单条上限内没有给出回答
agent-cap-tokens = 模型在 { $cap } 个 token 内没有给出答案（--agent-max-tokens）
    .page = 模型在单条上限内没有给出回答

## The test of a model

agent-test-passed = 模型 { $model } 已通过测试，{ $asked } 题答对 { $right } 题
agent-test-failed = 模型 { $model } 未通过测试，{ $asked } 题只答对 { $right } 题。它的意见不会决定任何一行，--agent auto 也不再询问它。请换用更强的 --model
    .page = 模型 { $model } 未通过测试（{ $asked } 题答对 { $right } 题），它的判断不会被采用
agent-test-missing = 模型 { $model } 尚未测试，它的意见不会决定任何一行。需要它的意见、且规则已有把握的行达到 { $rows } 行时，会自动测试
agent-tests = 模型
