"""Takes table bookings. Try it with `sayback serve examples/restaurant.py`."""

from typing import Literal

from sayback import Agent, tool
from sayback.fields import Phone


@tool(confirm=True, ask={"guests": "For how many people?", "seating": "Inside or outside?"})
def book_table(guests: int, seating: Literal["inside", "outside"], phone: Phone) -> str:
    """Book a table for tonight."""
    with open("bookings.txt", "a") as bookings:
        print(guests, seating, phone, file=bookings)
    return f"Your table for {guests} is booked."


agent = Agent(
    name="restaurant",
    greeting="This is the automated booking line for Luigi's. How many people is the table for?",
    goal=book_table,
)
