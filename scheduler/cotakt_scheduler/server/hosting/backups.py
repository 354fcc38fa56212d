"""One file that holds every site of a store, whichever kind it is."""

import contextlib
import gzip
import zlib
from pathlib import Path

from cotakt.v1.storage_pb2 import StoredBackup
from cotakt_scheduler.formats.files import read_bytes, refusal, write_bytes
from cotakt_scheduler.server.hosting import NoSuchSiteError
from cotakt_scheduler.server.hosting.replica import Replica
from cotakt_scheduler.server.stores import Store
from cotakt_scheduler.sites import snapshots


def back_up(store: Store, path: Path) -> int:
    """Each site is as it was at one moment, even while it is served. Returns their number."""
    backup = StoredBackup(format=snapshots.FORMAT)
    for name in sorted(store.heads()):
        with contextlib.suppress(NoSuchSiteError):
            backup.sites.append(snapshots.dump(Replica(store, name).state))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(mode=0o600, exist_ok=False)  # It holds people's paces, and never replaces an earlier backup.
    try:
        write_bytes(path, gzip.compress(backup.SerializeToString(), compresslevel=3))
    except BaseException:
        path.unlink()
        raise
    return len(backup.sites)


def restore(store: Store, path: Path, *, replace: bool = False) -> int:
    """Nothing is written unless all of the file can be read. Returns the number of sites."""
    try:
        content = gzip.decompress(read_bytes(path))
    except (OSError, EOFError, zlib.error):
        raise refusal(f"{path} is damaged, or was not written by `cotakt backup`") from None
    sites = {
        snapshots.load(data).config.site.id: data for data in snapshots.parse(StoredBackup, content).sites
    }
    heads = store.heads()
    if not replace and (taken := sorted(sites.keys() & heads.keys())):
        raise refusal(f"the store already has {', '.join(taken)}; give --replace to overwrite")
    for name, data in sites.items():
        if store.replace(name, heads.get(name), data) is None:
            raise refusal(f"{name} changed while it was being restored; stop the servers and try again")
    return len(sites)
