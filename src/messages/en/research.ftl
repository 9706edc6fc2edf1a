question-form = write NAME=QUESTION or NAME:TYPE=QUESTION, where TYPE is yes_no, number or text
