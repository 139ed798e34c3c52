"""How attempts at a value add up. `sayback.verify.belief` is the way in."""
