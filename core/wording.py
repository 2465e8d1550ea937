"""Small turns of phrase that messages share."""


def counted(number: int, noun: str = "label") -> str:
    """Write `1 label` or `1,200 labels`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
