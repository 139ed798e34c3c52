import pytest

from sayback.fields import Email
from tests.fields.support import heard


@pytest.mark.parametrize(
    ("said", "address"),
    [
        ("Jo at example dot com", "jo@example.com"),
        ("It's Jo@Example.com.", "jo@example.com"),
        ("j as in john, o, at example dot com", "jo@example.com"),
        ("jo at example dot org, sorry, jo at example dot com", "jo@example.com"),
        ("you can email me at jo at example dot com, all lowercase", "jo@example.com"),
        ("my email is john dot smith forty two at g mail dot com thanks", "john.smith42@gmail.com"),
        ("John, that's J-O-N, at gmail dot com", "jon@gmail.com"),
        ("My email is Mary.jonesatoutlook.com.", "mary.jones@outlook.com"),
        ("victor underscore b at yahoo dot co dot uk", "victor_b@yahoo.co.uk"),
        ("info@acme-corp.com and my phone is 202 555 0123", "info@acme-corp.com"),
        ("me at example dot com", "me@example.com"),
        ("one.two@example.com", "one.two@example.com"),
        ("I'm at home", None),
        ("look at that", None),
        ("I don't have one", None),
    ],
)
def test_an_address_is_read_however_it_is_said(said, address):
    assert heard(Email, said) == address


def test_an_address_with_no_ending_waits_for_it():
    reading = Email.parse("jo at gmail", asked=True)
    assert not reading.complete
    assert reading.value.edit("dot com") == "jo@gmail.com"


@pytest.mark.parametrize(
    ("said", "address"),
    [
        ("no, it's gmail", "jo@gmail.com"),
        ("dot org, not dot com", "jo@example.org"),
        ("it's J O E", "joe@example.com"),
        ("the first letter is B", "bo@example.com"),
    ],
)
def test_a_later_turn_edits_an_address(said, address):
    assert Email("jo@example.com").edit(said) == address
