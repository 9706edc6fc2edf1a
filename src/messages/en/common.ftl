separator-list = ,{" "}
separator-phrases = ,{" "}
separator-clauses = ;{" "}
separator-sentences = {" "}
worded = { $en }
by-audience = { $terminal }
    .page = { $page }

## The fixed vocabularies of a result

status-matched = matched
status-ambiguous = ambiguous
status-not-found = not found
status-failed = failed
status-pending = pending

decided-by-rules = rules
decided-by-agent = agent
decided-by-person = person
decided-by-guess = guess
decided-by-assistant = assistant

business-status-open = open
business-status-suspended = suspended
business-status-closed = closed
business-status-missing = missing
separator-or = {" or "}
nothing = none
file-line = { $path }, line { $line }
## Errors of the operating system

io-not-found = no such file or folder
io-denied = permission denied
io-is-folder = it is a folder
io-full = the disk is full
io-refused = connection refused
io-address-in-use = the address is in use
