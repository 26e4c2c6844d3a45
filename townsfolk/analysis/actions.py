"""An action, for a reader."""


def in_words(value: object, *, named: bool = True) -> str:
    """An action's fields, but for those that are empty. The items of a list have a line each."""
    if isinstance(value, dict):
        parts = ((name.replace("_", " "), text) for name, each in value.items() if (text := in_words(each)))
        shown = [
            name if text == "yes" else f"{name}: {text}" if (named or text[-1].isdigit()) and name != "words" else text
            for name, text in parts
        ]
        return ("\n" if named else " · ").join(shown)
    if isinstance(value, list):
        return "".join(f"\n– {in_words(each, named=False)}" for each in value)
    return "" if value is None or value is False else "yes" if value is True else str(value)
