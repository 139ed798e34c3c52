"""How likely a caller is to add to a value, by the parts that it has."""

import re

from rapidfuzz import fuzz

from sayback.fields import Choice, Field, Location, Plate, Vehicle
from sayback.heard import Heard
from sayback.turns.endpoint import Progress
from sayback.words import plain

USUAL_PLATE = 6
"""Few plates are shorter than this, and many are a character longer."""
HALTING_S = 0.5
"""A caller who has paused this long inside a plate may do so again before its last character."""
_PAUSED = re.compile(r" u[hm]+ \w+(?: \w+){0,2}$")
"""A caller who has just had to think may think of more."""


def wholeness(value: Field, heard: Heard) -> Progress:
    match value:
        case _ if not value.enough:
            return Progress.UNFINISHED
        case Plate() if len(value) <= USUAL_PLATE:
            return _of_short_plate(value, heard)
        case Choice() if value.may_become_another(heard.text):
            return Progress.LIKELY
        case Vehicle():
            return _of_vehicle(value, heard.text)
        case Location():
            return _of_place(value)
    return Progress.WEIGHTY if value.free else Progress.COMPLETE


def _of_short_plate(plate: Plate, heard: Heard) -> Progress:
    if len(plate) < USUAL_PLATE:
        return Progress.UNFINISHED
    if heard.longest_pause_s < HALTING_S:
        return Progress.LIKELY
    return Progress.WEIGHTY if plate.has_known_format else Progress.UNFINISHED


def _of_vehicle(vehicle: Vehicle, said: str) -> Progress:
    if vehicle.body or (vehicle.make and vehicle.model):
        return Progress.OPEN if _PAUSED.search(plain(said)) else Progress.COMPLETE
    if vehicle.model:
        return Progress.UNSURE
    last = plain(said).rpartition(" ")[2]
    misheard_model = len(last) > 3 and fuzz.partial_ratio(last, plain(vehicle)) < 60
    return Progress.OPEN if misheard_model else Progress.UNFINISHED


def _of_place(place: Location) -> Progress:
    if place.road and place.parts().keys() <= {"road", "direction"}:
        return Progress.UNFINISHED
    is_pinned = place.road and (place.exit or place.mile_marker or place.cross_street)
    return Progress.LIKELY if is_pinned and place.landmark else Progress.WEIGHTY
