question-form = 请写成 名称=问题 或 名称:类型=问题，类型为 yes_no、number 或 text
question-too-many = 问题不能超过 { $most } 个。其余的请另运行一次，仍会使用已保存的网页
question-bad-name = “{ $name }”不能用作问题的名称。名称应为 1 到 { $most } 个可见字符，例如 --ask 'room=有包间吗'
question-reserved-name = 请给问题 { $name } 换个名称：导出时会用到 _quote 和 _source 这两个后缀
question-repeated = 有两个问题都叫 { $name }，请分别命名
question-bad-length = 问题 { $name } 的内容应为 1 到 { $most } 个字，例如 --ask 'room=有包间吗'
question-needs-model = --ask 需要由模型阅读网页。请用 --model 指定，例如 deepseek:deepseek-flash

research-no-summary = 重试之后，模型仍未给出有效的点评摘要
research-no-answers = 重试之后，模型仍未给出有效的回答

answer-yes = 是
answer-no = 否
answer-mixed = 说法不一
