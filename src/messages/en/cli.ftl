cli-error = error: { $error }
cli-cannot-start = cannot start
cli-no-signals = cannot listen for signals
cli-no-stdout = cannot write to stdout
cli-dry-run-misplaced = --dry-run goes with the main job only: enrich --input FILE --dry-run. census and write-back take it too
cli-wrote-rows = Wrote { $count } { $count ->
    [one] row
    *[other] rows
    } to { $path }
cli-wrote-restaurants = Wrote { $count } { $count ->
    [one] restaurant
    *[other] restaurants
    } to { $path }
init-written = Wrote { $names }.
init-kept = Left as they were: { $names }.
init-next = Next: enrich --input keywords.csv --places places.csv
init-taken = { $name } is not the sample's. To try the sample, run this again in an empty folder.

## Mistakes on the command line

usage-unknown-argument = unexpected argument '{ $name }' found
usage-unknown-command = unrecognized subcommand '{ $name }'
usage-missing = the following required arguments were not provided: { $name }
usage-conflict = the argument '{ $name }' cannot be used with '{ $other }'
usage-invalid-value = invalid value '{ $value }' for '{ $name }'
usage-needs-value = a value is required for '{ $name }' but none was supplied
usage-see-help = For more information, try '--help'.

## One lookup

lookup-not-found = not found: { $reason }
lookup-uncertain = no single branch is certain: { $reason }
lookup-not-trading = { $name } does not trade: it is { $status }
lookup-also-possible = also possible: { $name }, { $address }
