question-form = 请写成 名称=问题 或 名称:类型=问题，类型为 yes_no、number 或 text
