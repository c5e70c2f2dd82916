"""Users' text, such as a file's name, on its way to a terminal or a table."""


def printable(message: object) -> str:
    """`message` as one line that cannot steer a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(message))
