## Measuring matches on a sample

command-audit = Measure how many of a list's automatic matches are right, on a random sample that you check
arg-audit-sample = Draw a new sample of this many matched rows, in place of the last
arg-audit-export = Write the sample's unchecked rows to this decision sheet, .xlsx or .csv
audit-next-step = Under `choice`, write yes for a match that is right. Otherwise write the right candidate's number, or none. Then run `enrich review --import` on the sheet, and `enrich audit`
audit-none = No sample has been drawn. Draw one with `enrich audit --sample 100 --export audit.xlsx`.
    .page = No sample has been drawn.
audit-no-matches = { $name } has no automatic match to check. Run the list first
    .page = This list has no automatic match to check
audit-unchecked = A sample of { $sampled } matches was drawn on { $date }, and none has been checked yet.
    .page = A sample of { $sampled } matches was drawn, and none has been checked yet.
audit-result = Of { $checked } matches that were picked at random and checked, { $right } were right ({ $share }). So we can be 95% sure that between { $low } and { $high } of the { $matches } automatic matches of { $date } were right.
    .page = Of { $checked } matches that were picked at random and checked, { $right } were right ({ $share }). So we can be 95% sure that between { $low } and { $high } of all { $matches } automatic matches were right.
audit-part = Decided by { $by }: { $right } of { $checked } were right, so between { $low } and { $high }.
audit-left = { $count } of the sample are unchecked, and do not count.
