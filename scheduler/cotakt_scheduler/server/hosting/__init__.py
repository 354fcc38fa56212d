"""Keeps sites in step with a store, and their plans current. It knows nothing of gRPC."""


class NoSuchSiteError(Exception):
    def __init__(self, site: str) -> None:
        super().__init__(site)

    def __str__(self) -> str:
        return f"There is no site {self.args[0]!r}."


class NoSuchVersionError(Exception):
    """The schedule has no such version, or no longer."""


class SiteExistsError(Exception):
    """The id is taken."""


class TooManySitesError(Exception):
    """Waiting does not help: a site must be deleted, or the limit raised."""


class StaleEtagError(Exception):
    def __init__(self) -> None:
        super().__init__("The site has changed since this etag was read. Get it again, and redo the change.")
