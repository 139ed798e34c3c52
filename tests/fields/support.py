def heard(kind, text, *, asked=True):
    reading = kind.parse(text, asked=asked)
    return reading and reading.value
