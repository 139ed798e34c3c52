"""The words that descriptions of places are made of, and those that end one."""

from sayback.fields.words import vocabulary

STREET_TYPES = vocabulary("""
    street avenue road boulevard drive lane way court place circle terrace trail pike parkway highway
    freeway expressway turnpike thruway tollway beltway bypass causeway alley loop crescent row square
    broadway st ave rd blvd dr ln ct pkwy hwy fwy
""")
ABBREVIATIONS = {
    "st": "Street",
    "ave": "Avenue",
    "rd": "Road",
    "blvd": "Boulevard",
    "dr": "Drive",
    "ln": "Lane",
    "ct": "Court",
    "pkwy": "Parkway",
    "hwy": "Highway",
    "fwy": "Freeway",
}
BRANDS = vocabulary("""
    walmart target costco kroger safeway publix aldi walgreens cvs ikea lowe's lowes depot mcdonald's
    mcdonalds wendy's wendys denny's arby's starbucks dunkin subway ihop kfc chipotle shell exxon chevron
    bp mobil texaco sunoco citgo valero speedway wawa sheetz arco autozone firestone goodyear midas
    meineke marriott hilton tesco
""")
LANDMARKS = BRANDS | vocabulary("""
    station lot garage mall plaza center centre store supermarket market restaurant diner cafe hotel motel
    inn school college university campus church hospital clinic library bank airport terminal stadium
    arena park bridge tunnel overpass underpass dealer dealership shop mechanic mechanic's auto motors
    repair tires building office apartments complex factory plant warehouse farm lake river creek beach
    marina tower museum theater theatre cinema gym pharmacy campground trailhead cemetery courthouse hall
    barn booth toll junction interchange roundabout crossing tracks area stop services wash downtown zoo
    casino pub bar pier mart foods
""")
HOMES = vocabulary("home house driveway apartment work")
ROADSIDE = vocabulary("""
    shoulder side median ramp exit offramp onramp ditch curb intersection corner interstate motorway route
    mile miles marker milepost light lights sign block blocks town city county hill level floor entrance
""")
"""Parts of any road, which do not say which one."""
PLACE_NOUNS = STREET_TYPES | LANDMARKS | HOMES | ROADSIDE | {"parking", "gas"}
PREPOSITIONS = vocabulary("""
    on at in near by outside inside behind beside opposite across past passed before after between under
    along off around toward towards next approaching onto over up down close front about just right
""")
TRAVEL = vocabulary("heading headed going traveling travelling driving facing coming bound")
COMPASS = vocabulary("north south east west northeast northwest southeast southwest")
DIRECTIONS = COMPASS | {point + "bound" for point in COMPASS} | vocabulary("inbound outbound")
LINKS = PREPOSITIONS | TRAVEL | vocabulary("the a an of and or to from my our somewhere like maybe")
"""Words that join the names in a description, and cannot end one."""
NOT_A_PLACE = vocabulary("""
    i i'm im i've i'd i'll we we're we've it it's its he she he's she's they they're you you're your me us
    them is am are was were be been being have has had having got get gets need needs want can can't
    cannot cant could couldn't will won't wont would wouldn't should do does did don't dont doesn't didn't
    isn't wasn't think guess believe know see saw said say says tell told mean meant that that's this
    there there's here what what's where where's when why how who which with without because cause but so
    if then since while for as not no nope yes yeah yep okay ok sure well oh hi hello hey thanks thank
    please sorry actually wait bye car car's truck vehicle van engine motor tire tyre wheel battery flat
    dead died dying broke broken stalled stuck stranded locked keys key ran fuel smoke smoking fire start
    starts started stopped parked pulled blew overheated crashed hit quit safe safely fine hurt injured
    alone help tow towed send sent take bring come plate license licence tag phone call callback cell name
    now today tonight currently still again already anyway also too really very minute minutes hour hours
    ago moment nothing something someone somebody everyone anyone idea let let's hold hang make instead
    rather location address located sitting lost weather
""")
