"""Django: its own test runner, and a database in memory for the calls of its code."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import Any, Callable

from .framework import Host
from .project import UnavailableError, describe_loading, load
from .with_unittest import WithUnittest, as_test, flatten

_IN_MEMORY = {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}


class WithDjango(WithUnittest):
    def __init__(self, settings: str, arguments: list[str], folder: str) -> None:
        """The tests are named from `folder`, and looked for in the current one."""
        super().__init__([])
        self._folder = folder
        sys.path.insert(0, os.getcwd())
        self._arguments = arguments
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", settings)

    def collect(self, host: Host) -> str:
        for place, word in enumerate(self._arguments):
            if word.startswith("--settings"):
                os.environ["DJANGO_SETTINGS_MODULE"] = word.partition("=")[2] or self._arguments[place + 1]
        load("django").setup()
        command = load("django.core.management.commands.test").Command()
        options = vars(command.create_parser("manage.py", "test").parse_args(self._arguments))
        labels = options.pop("args")
        # A test database that is there already is the user's, and so is never dropped.
        options.update(verbosity=0, interactive=False, keepdb=True, parallel=1, failfast=False, shuffle=False)
        runner = load("django.test.utils").get_runner(load("django.conf").settings, options["testrunner"])(**options)
        runner.setup_test_environment()
        suite = runner.build_suite(labels)
        tests = []
        for case in flatten(suite):
            module = type(case).__module__
            if module == "unittest.loader":
                if error := getattr(case, "_exception", None):
                    lines = str(error).strip().splitlines()
                    host.not_collected(case._testMethodName, ImportError(lines[-1]))
                continue
            file = getattr(sys.modules[module], "__file__", None) or module
            test = as_test(case, os.path.relpath(file, self._folder), module)
            if host.wanted is None or test.group in host.wanted:
                tests.append(test)
        runner.setup_databases(aliases=runner.get_databases(suite))
        # Each fork makes its own connections. A database in memory ignores this, and each fork has a copy of it.
        load("django.db").connections.close_all()
        host.collected(tests)


class _NoMigrations(dict[str, None]):
    """Has the tables made straight from the models."""

    def __contains__(self, app: object) -> bool:
        return True

    def __missing__(self, app: str) -> None:
        return None


def prepare_calls(module: str, root: str) -> Callable[[], Any]:
    """Sets Django up with empty tables in memory. It gives the context that undoes what a call writes there."""
    os.environ["DJANGO_SETTINGS_MODULE"] = module
    sys.path.append(root)
    settings = load("django.conf").settings
    try:
        settings.DATABASES = {alias: dict(_IN_MEMORY) for alias in settings.DATABASES}
        settings.MIGRATION_MODULES = _NoMigrations()
        settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
        load("django").setup()
        load("django.test.utils").setup_test_environment()
    except Exception as error:
        raise UnavailableError(f"setting Django up with {module} raised {describe_loading(error)}") from None
    # Code that needs no table can be called even if some field exists only in another kind of database.
    with contextlib.suppress(Exception):
        load("django.core.management").call_command("migrate", run_syncdb=True, verbosity=0, skip_checks=True)
    transaction = load("django.db.transaction")

    @contextlib.contextmanager
    def undone() -> Iterator[None]:
        with transaction.atomic():
            yield
            transaction.set_rollback(True)

    return undone if settings.DATABASES.get("default", {}).get("NAME") else contextlib.nullcontext
