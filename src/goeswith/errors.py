"""The errors that users are meant to read."""


class GoeswithError(ValueError):
    """Bad input, in one sentence that names the cause and the remedy."""


class UnknownItemError(GoeswithError):
    """An id that the catalogue does not hold."""


class StoreError(GoeswithError):
    """A store or cache that cannot be read or written."""


class PhotoError(GoeswithError):
    """A photo that cannot be fetched or decoded."""


def missing_extra(purpose: str, extra: str) -> GoeswithError:
    return GoeswithError(
        f"{purpose} needs the '{extra}' extra: run pip install '.[{extra}]' in goeswith's folder."
    )
