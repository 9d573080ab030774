"""The `gpu_gate` fixture: a snapshot test of what a block asks of the GPU."""

# mypy: allow-untyped-decorators

from __future__ import annotations

import contextlib
import os
import re
import sys
import time
from collections import Counter
from collections.abc import Generator, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from ._count import Counted
    from ._snapshot import Snapshot

_TEST_BEGAN = pytest.StashKey["Mark"]()
_EARLIER = pytest.StashKey["dict[str, set[tuple[str, str]]]"]()
_BEFORE = pytest.StashKey["tuple[int, int, int]"]()  # the time, the reads and the blocks
_COLLECTION = ""  # the name of no fixture
_NOT_MODELLED = re.compile("cuFFT|cuSOLVER|cuSPARSE|cuRAND", re.IGNORECASE)
_PROPERTY = "kgate"
_SUMMED_UP = {"kernels": "kernels", "d2h_copies": "downloads", "h2d_copies": "uploads"}
_SUMMED_UP |= {"host_syncs": "waits"}


def pytest_addoption(parser: pytest.Parser) -> None:
    option = parser.getgroup("kgate", "GPU counts").addoption
    option(
        "--kgate-device",
        metavar="DEVICE",
        help="where gpu_gate counts: dry, dry:GPU or cuda (default: KGATE_DEVICE)",
    )
    option("--kgate-accept", action="store_true", help="write each block's counts to baselines/")
    option(
        "--kgate-values",
        choices=("none", "small", "all"),
        default="small",
        help="which tensors a dry run computes, on the CPU (default: small)",
    )
    option(
        "--kgate-harmless",
        action="append",
        default=[],
        metavar="FILE:LINE",
        help="with --kgate-accept: this line may use a value that was never computed",
    )


def _start(options: Any, root: Path) -> None:
    inherited = os.environ.get("KGATE_DEVICE", "")
    device = options.kgate_device or (inherited.lower().startswith(("dry", "cuda")) and inherited)
    if device:
        from . import _session

        try:
            _session.begin(device, 1, options.kgate_values, str(root), children=False)
        except _session.Error as error:
            raise pytest.UsageError(f"kgate: {error}") from None


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """A conftest.py may import PyTorch."""
    _start(early_config.known_args_namespace, early_config.rootpath)


def pytest_configure(config: pytest.Config) -> None:
    _start(config.option, config.rootpath)
    if config.option.kgate_harmless and not config.option.kgate_accept:
        raise pytest.UsageError("--kgate-harmless goes with --kgate-accept")


def _is_running() -> bool:
    return bool(getattr(sys.modules.get(f"{__package__}._observer"), "started", False))


def _guesses(since_ns: int) -> set[tuple[str, str]]:
    reads = sys.modules.get(f"{__package__}._observer.reads")
    return {guess for guess, at in [*getattr(reads, "guessed", {}).items()] if at >= since_ns}


def _keep_guesses(config: pytest.Config, name: str, since_ns: int) -> None:
    config.stash.setdefault(_EARLIER, {})[name] = _guesses(since_ns)


def pytest_collection_finish(session: pytest.Session) -> None:
    """What a module guesses as it is imported, any test may depend on."""
    _keep_guesses(session.config, _COLLECTION, 0)


@pytest.hookimpl(hookwrapper=True)
def pytest_fixture_setup(
    fixturedef: pytest.FixtureDef[Any], request: pytest.FixtureRequest
) -> Generator[None, Any, None]:
    """A fixture of a wider scope guesses once, for all the tests that use it."""
    began_ns = time.monotonic_ns()
    yield
    if fixturedef.scope != "function":
        name = fixturedef.argname
        _keep_guesses(request.config, name, began_ns)
        fixturedef.addfinalizer(lambda: request.config.stash[_EARLIER].pop(name, None))


def _repeat_earlier_guesses(request: pytest.FixtureRequest) -> None:
    earlier = request.config.stash.get(_EARLIER, {})
    for name in (_COLLECTION, *request.fixturenames):
        for guess in sorted(earlier.get(name, ())):
            sys.modules[f"{__package__}._observer.reads"].write_guess(*guess)


def _tally(module: str, name: str) -> int:
    return int(getattr(sys.modules.get(f"{__package__}.{module}"), name, 0))


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    """A guess in a fixture, or in the warm-up, can change what the block does."""
    if _is_running() and _tally("_observer.spool", "DRY"):
        from . import _count

        item.stash[_TEST_BEGAN] = _count.mark()
        item.stash[_BEFORE] = time.monotonic_ns(), _tally("_observer.reads", "noted"), _count.blocks


def _why_it_needs_a_gpu(item: pytest.Item, error: BaseException | None) -> str | None:
    began_ns, _, blocks = item.stash[_BEFORE]
    fixtures = getattr(item, "fixturenames", ())
    if _tally("_count", "blocks") > blocks or "gpu_gate" in fixtures:
        return None
    if _guesses(began_ns) or any(map(item.config.stash.get(_EARLIER, {}).get, fixtures)):
        return "it depends on values that the dry run does not compute"
    library = isinstance(error, RuntimeError) and _NOT_MODELLED.search(str(error))
    return f"the dry run does not model {library[0]}" if library else None


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, Any, None]:
    """A test of numerical results also finds the dry run's GPU, and must not be judged on it."""
    report = (yield).get_result()
    if _BEFORE not in item.stash or not (call.when == "call" or report.failed):
        return
    error = call.excinfo.value if call.excinfo else None
    _, reads, _ = item.stash[_BEFORE]
    if reason := _why_it_needs_a_gpu(item, error):
        file, line, _ = item.reportinfo()
        report.outcome = "skipped"
        report.longrepr = (str(file), (line or 0) + 1, f"Skipped: needs a real GPU: {reason}")
        vars(report).pop("wasxfail", None)
    elif isinstance(error, Exception) and _tally("_observer.reads", "noted") > reads:
        advice = "this test read values that the dry run does not compute; try --kgate-values all"
        report.sections.append(("kgate", advice))


class GpuGate:
    """`with gpu_gate():` holds a block to its accepted counts, and `max` sets limits of your own.

    `name` tells several blocks of one test apart; without it they are numbered.
    """

    def __init__(self, request: pytest.FixtureRequest, scratch: pytest.TempPathFactory) -> None:
        self._item, self._config, self._scratch = request.node, request.config, scratch
        self._request = request
        self._names: Counter[str] = Counter()
        self.unentered = 0

    def __call__(
        self, name: str | None = None, *, max: Mapping[str, float] | None = None
    ) -> contextlib.AbstractContextManager[Counted]:
        test = self._item.nodeid + (f"-{name}" if name else "")
        self._names[test] += 1
        self.unentered += 1
        return self._block(test + (f"-{n}" if (n := self._names[test]) > 1 else ""), max or {})

    @contextlib.contextmanager
    def _block(self, test: str, limits: Mapping[str, float]) -> Iterator[Counted]:
        __tracebackhide__ = True
        from . import _count, _session, _snapshot

        self.unentered -= 1
        name, root = _snapshot.workload_name(test), self._config.rootpath
        snapshot = _snapshot.Snapshot(name, root, self._scratch.mktemp("kgate"))
        if not _is_running():
            pytest.fail("gpu_gate needs a device: run pytest with --kgate-device dry", False)
        since = self._item.stash.get(_TEST_BEGAN, None)
        _repeat_earlier_guesses(self._request)
        counted = None
        try:
            with _count.counting(name, str(snapshot.trace), since) as counted:
                yield counted
            state, message = self._judge(snapshot, counted, limits)
        except _session.Error as error:
            state, message, counted = "failed", str(error), None
        counts = [f"{w} {counted.metrics.get(m, 0):,}" for m, w in _SUMMED_UP.items() if counted]
        self._item.user_properties.append((_PROPERTY, f"{state:8} {test}  {', '.join(counts)}"))
        if state == "failed":
            pytest.fail(message, pytrace=False)

    def _judge(
        self, snapshot: Snapshot, counted: Counted, limits: Mapping[str, float]
    ) -> tuple[str, str]:
        options = self._config.option
        work = ("kernels", "d2h_copies", "h2d_copies", "d2d_copies", "memsets", "host_syncs")
        if not any(counted.metrics.get(name) for name in work):
            return "failed", "the block asked nothing of the GPU; are its tensors on the CPU?"
        snapshot.store()
        harmless = [line for line in options.kgate_harmless if line in counted.guesses]
        changed = False
        if options.kgate_accept and (harmless or snapshot.exists() or not limits):
            changed = snapshot.accept(counted, harmless)
        if not limits and not snapshot.exists():
            return "failed", f"nothing is accepted for this test; {_HOW_TO_ACCEPT}\n\n{counted!r}"
        outcome = snapshot.judge(limits)
        if outcome["verdict"] == "pass":
            return "accepted" if changed else "passed", ""
        return "failed", _explain(outcome, counted, snapshot)


_HOW_TO_ACCEPT = "if these counts are right, run pytest with --kgate-accept and commit baselines/"


def _explain(outcome: dict[str, Any], counted: Counted, snapshot: Snapshot) -> str:
    faults = [check for check in outcome["checks"] if check["status"] in ("fail", "unknown")]
    lines = [
        f"{check['title'].removeprefix(snapshot.name).lstrip('/') or 'block'}: {check['message']}"
        for check in faults
    ] or ["nothing is accepted for this test on this device"]
    for line in counted.guesses:
        if any(check["kind"] == "guess" and line in check["message"] for check in faults):
            lines.append(
                "under pytest, that is --kgate-values all, or "
                f"--kgate-accept --kgate-harmless {line}"
            )
    if snapshot.exists() and not (faults and all(check["kind"] == "guess" for check in faults)):
        lines.append(f"the accepted counts are in {snapshot.file}; {_HOW_TO_ACCEPT}")
    return "\n".join([*lines, "", repr(counted)])


@pytest.fixture
def gpu_gate(
    request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[GpuGate]:
    """Gates what a block asks of the GPU: `with gpu_gate():` or `with gpu_gate(max={...}):`."""
    gate = GpuGate(request, tmp_path_factory)
    yield gate
    if gate.unentered:
        pytest.fail("gpu_gate() judges nothing unless it is used in a `with` statement", False)


def pytest_terminal_summary(terminalreporter: Any) -> None:
    """Reports carry the verdicts, so they come from xdist's workers too."""
    reports = (report for group in terminalreporter.stats.values() for report in group)
    rows = sorted(
        value
        for report in reports
        if getattr(report, "when", None) == "teardown"
        for name, value in report.user_properties
        if name == _PROPERTY
    )
    if not rows:
        return
    from . import _session

    states = Counter(row.split()[0] for row in rows)
    terminalreporter.section(f"kgate on {_session.running() or 'no device'}")
    for row in rows:
        if terminalreporter.verbosity > 0 or len(rows) <= 20 or not row.startswith("passed"):
            terminalreporter.line(row.rstrip())
    terminalreporter.line("gates: " + ", ".join(f"{n} {state}" for state, n in states.items()))
