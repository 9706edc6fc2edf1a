## The user's own workbook

workbook-reader-ended = the process that was reading the workbook was ended ({ $status }). Run this again. If it recurs, check that the machine has memory to spare, or save the sheet as CSV
workbook-not-kept = { $path } cannot be given back as it was, so this is a new workbook with the rows of the last run. The cause: { $cause }
    .page = Your workbook could not be given back as it was, so this is a new one with its rows. The cause: { $cause }
workbook-not-replaced = { $path } cannot be given back as it was, and replacing it would lose what is in it. Choose another file to write. The cause: { $cause }
workbook-gone = it is no longer there. Put it back, or run enrich on it where it is now, with the same --name
    .page = it is no longer on the server. Press “Update this list” to give it again
workbook-not-xlsx = it is not a plain .xlsx. Save it as one, and run enrich on that
    .page = it is not a plain .xlsx. Save it as one, and press “Update this list”
workbook-no-header = its sheet has no header row. Add one, and run enrich again
    .page = its sheet has no header row. Add one, and press “Update this list”
workbook-other-rows = none of its rows is as the last run read it. Run enrich on it again
    .page = its rows have all changed since the last run
workbook-part-missing = it lacks "{ $part }". Save it again in Excel or WPS
workbook-row-missing = its row { $line } is not where it should be. Save it again in Excel or WPS
workbook-no-room-for-columns = its sheet has no room for more columns. Delete stray cells on the far right
workbook-rows-pending = { $count } { $count ->
        [one] row of { $path } was added or edited since the run, and is
       *[other] rows of { $path } were added or edited since the run, and are
    } left pending. Run enrich again, and then export
    .page = Rows that were added or edited since the last run have no results yet: { $count }
workbook-rows-removed = { $count } { $count ->
        [one] row of the last run is
       *[other] rows of the last run are
    } no longer in { $path }, and so not in the export
    .page = Rows of the last run that are no longer in the workbook: { $count }
export-no-such-column = --columns: there is no column "{ $name }". Give `all`, or some of these: { $known }
arg-export-columns = Which of our columns to add, joined by commas, or `all` [default: a dozen in your own workbook; else all]
