"""A team on one computer: a shared repository, and machines that have nothing in common but Postgres."""

from dataclasses import replace

import pytest

from conftest import Repository
from stilltrue import settings
from stilltrue.team import stores
from stilltrue.team.mirror import Mirror


class Machines:
    def __init__(self, database, folder):
        self.database, self._folder = database, folder

    def register(self, url, path=".claude/memory", name="shop", tenant="acme"):
        return stores.register(self.database, stores.Registered.new(tenant, name, str(url), path, local=True))

    def settings(self, machine, **changes):
        return replace(settings.load(self._folder), home=self._folder / machine, graph=self.database, **changes)

    def mirror(self, machine, store, **changes):
        return Mirror(store, self.settings(machine, **changes))


@pytest.fixture
def machines(postgres, tmp_path):
    return Machines(postgres, tmp_path)


@pytest.fixture
def origin(moved, tmp_path):
    """A bare repository, which `moved` pushes to."""
    moved.git("clone", "-q", "--bare", ".", tmp_path / "shop.git")
    moved.git("remote", "add", "origin", tmp_path / "shop.git")
    return Repository(tmp_path / "shop.git")
