## Why a row was matched. The id gives `results.reason_code`.

reason-same-name = the name is the same
reason-same-brand = the brand is the same
reason-similar-name = the name is similar
reason-only-place = the only place found with that name
reason-only-similar-place = the only place found with nearly that name
reason-only-place-in-city = the only place found with such a name in { $city }, and other cities were not checked
reason-only-listing = the brand's only place found has no branch name, and may well be { $branch }
reason-nearest = the nearest open branch, { $metres } m from { $landmark }

## Why it was not

reason-close-call = { $first } and { $second } fit about equally
reason-chain-name-alone = { $places } places found go by that name, and the row does not say which
reason-none-singled-out = { $places } places found go by that name, and the row's other cells single out none
reason-landmark-unknown = the landmark { $landmark } could not be located
reason-landmark-too-wide = the landmark { $landmark } is too wide an area to measure from
reason-no-landmark = the row names no landmark to measure from
reason-none-open = no branch found near { $landmark } is open
reason-none-near = none is near { $landmark }: the nearest is { $metres } m away
reason-equally-far = { $first } and { $second } are equally far from { $landmark }
reason-no-place = the search found no place
reason-kind-of-place = the keyword is a kind of place, not a name
reason-no-such-name = no place found has a name like that
reason-unconfirmed = { $name } has a similar name, but nothing confirms it
reason-no-such-branch = the brand was found, but no branch that fits { $branch }
reason-address-unchecked = { $name } has that name, but the row's address could not be located or compared with it
reason-elsewhere = { $name } has that name, but is not where the row says
reason-low-confidence = its probability, { $confidence }, is below --min-confidence { $least }
    .page = its probability, { $confidence }, is below this list's minimum of { $least }
reason-no-longer-holds = it was matched to { $name }, which today's rules do not accept

## Further clauses of a reason

match-and = , and{" "}
match-so-is-branch = so is the branch
match-branch-fits = its branch name or address fits { $place }
match-lies-at = it lies at { $place }
match-cell-address = the address agrees
match-cell-located-address = it lies at the address
match-cell-coordinates = it lies at the coordinates
match-cell-phone = the phone number is its own
match-suspended = it is suspended
match-closed = it has closed
match-next-nearest = the next is { $metres } m away
match-row-coordinates = the row's coordinates
match-ip-city = no city was given, so { $city } was preferred, from the IP location
match-wider-city = "{ $name }" is not in the district list, so all of { $city } was searched
match-unknown-district = the district "{ $name }" is not in the district list, so it was not used
match-district-agrees = it is in the row's district
match-rules-chose = the rules chose { $name }
veto-not-a-restaurant = it is not the restaurant itself
veto-elsewhere = it is not at the location that the row names
veto-other-district = it is in another district
veto-other-floor = it is on another floor
veto-other-branch = it is not the branch that the row names

## Failures and traces

match-unknown-city = the city "{ $name }" is not in the district list, or several areas share that name
match-searching-everywhere = nothing fits in the city of the IP location; searching everywhere
match-geocoder-guessed = the geocoder answered "{ $text }" with { $name }, which is another place
row-part-name = name
row-part-branch = branch
row-part-hotel = hotel
row-part-near = near
row-part-nearest-to = nearest to
row-part-city = city
row-part-district = district
row-part-possible-city = possible city
row-part-address = address
row-part-phone = phone
row-part-coordinates = coordinates

## Place sources

places-search = search "{ $words }"
places-in = {" "}in { $city }
places-preferring = {" "}preferring { $city }
places-within = {" "}within { $metres } m of { $centre }
places-any-type = , of any type
places-page = , page { $page }
places-none = no places
places-found = { $places ->
    [one] 1 place: { $first }
   *[other] { $places } places, first { $first }
}
places-locate = locate "{ $text }"
places-locate-in = locate "{ $text }" in { $city }
places-located = { $name } at { $point }
places-not-located = not found
places-check-key = check the key
places-list-districts = list the districts
places-locate-machine = locate this machine
places-read = read { $ids }
places-control = a control query
places-read-count = read { $ids } ids
places-repeated-id = an earlier row is the same place ({ $id })
places-cause = {" "}({ $problem })
places-no-usable-place = { $path } holds no usable place{ $cause }; each needs at least a name
places-problem = { $path }, { $problem }
places-more-problems = { $path } has { $rows } more rows with a problem
places-loaded = read { $places } places from { $path }

## --aliases

aliases-unreadable = the file of --aliases cannot be used
aliases-no-columns = { $path } needs the columns name and aliases, with several aliases joined by |
