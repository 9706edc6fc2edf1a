## Known places

known-settled = No search was needed: the row singles out one of { $places } known places of this brand.
known-settled-by-census = No search was needed: a complete census covers the area, with { $places } places of this brand.

## A census

census-headline = Census { $name }: { $places } places, { $calls } searches. { $state }
census-complete = It is complete.
census-incomplete = It is not complete.
census-unfinished = It is unfinished, with { $cells ->
        [one] 1 cell
       *[other] { $cells } cells
    } left. What it has so far can be exported.
census-tally = { $name } { $places }
census-brand = { $name } { $places }: { $districts }
census-districts = By district: { $districts }
census-gap-capped = Cut off by the source: { $listing }
census-gap-failed = Failed: { $listing }
census-more-gaps = { $cells } more cells were cut off or failed; --json lists them all.
census-listing-area = "{ $what }" in the whole area
census-listing-rectangle = "{ $what }" within { $corners }
