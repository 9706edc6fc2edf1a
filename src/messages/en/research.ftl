question-form = write NAME=QUESTION or NAME:TYPE=QUESTION, where TYPE is yes_no, number or text
question-too-many = there are more than { $most } questions. Ask the rest in another run, which reads the same stored pages
question-bad-name = "{ $name }" cannot name a question. Use 1 to { $most } visible characters, as in --ask 'room=有包间吗'
question-reserved-name = the question { $name } needs another name: an export uses the endings _quote and _source itself
question-repeated = two questions are named { $name }. Give each its own name
question-bad-length = the question { $name } must have 1 to { $most } characters, as in --ask 'room=有包间吗'
question-needs-model = --ask needs a model to read the pages. Name one with --model, such as deepseek:deepseek-flash

research-no-summary = the model gave no valid summary, even when asked again
research-no-answers = the model gave no valid list of answers, even when asked again

answer-yes = yes
answer-no = no
answer-mixed = pages disagree
