"""Writes made-up runs straight into a store, for tests and benchmarks that need a long history.

with Store(kgate.db) as store:
    for night in range(30):
        store.add_run({"conv/optimized": {"latency_ns": 1e6, "kernels": 2}}, branch="main")
"""

import json
import random
import sqlite3
import uuid
from dataclasses import dataclass, field
from pathlib import Path

SCHEMA = Path(__file__).resolve().parents[2] / "harness" / "store" / "schema-1.sql"
APPLICATION_ID = 0x6B676174
FIRST_NIGHT_MS = 1_600_000_000_000
DAY_MS = 86_400_000
HIGHER_IS_BETTER = {"psnr_db", "ssim", "roofline_share"}


@dataclass
class Result:
    """A metric is a number, or (total, min, median, max) over the instances."""

    name: str
    metrics: dict
    params: dict = field(default_factory=dict)
    rank: int | None = None
    state: str = "ok"
    message: str | None = None
    instances: int = 1
    kernels: dict = field(default_factory=dict)  # name: (launches, time_ns)
    samples: list = field(default_factory=list)  # wall times
    against_baseline: tuple | None = None  # (verdict, ratio, low, high)
    higher_is_better: tuple = ()  # names of imported metrics


class Store:
    """Creates the file, or adds to it. Leaving the `with` block commits."""

    def __init__(self, path):
        self.db = sqlite3.connect(path)
        self.db.execute("PRAGMA synchronous = OFF")
        self.ids = {}
        if self.db.execute("PRAGMA user_version").fetchone()[0] == 0:
            self.db.executescript(SCHEMA.read_text())
            self.db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            self.db.execute("PRAGMA user_version = 1")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.db.commit()
        self.db.close()

    def add_run(self, results, source="run", commit=None, group=None, shard=(None, None), **more):
        """Stores a run a day after the newest, and gives its id.

        `results` is a list of Result, or {name: metrics}. Names are SUITE/VARIANT[/RANGE] when
        `source` is "run", else WORKLOAD[/RANGE]. `more` sets other columns of the table runs.
        """
        if isinstance(results, dict):
            results = [Result(name, metrics) for name, metrics in results.items()]
        newest = self.db.execute("SELECT max(created_ms) FROM runs").fetchone()[0]
        columns = {
            "uuid": str(uuid.uuid4()),
            "created_ms": newest + DAY_MS if newest else FIRST_NIGHT_MS,
            "source": source,
            "git_commit": commit,
            "group_key": group,
            "shard": shard[0],
            "shard_count": shard[1],
            "device_kind": "cpu",
            "device_name": "Test CPU",
            "size": "smoke" if source == "run" else None,
            "complete": True,
            "traced": source in ("record", "import"),
        }
        run = self._insert("runs", **{**columns, **more})
        subjects = dict.fromkeys(result.name.split("/")[0] for result in results)
        for position, name in enumerate(subjects):
            self._insert("subjects", run_id=run, position=position, name=name)
        for result in results:
            self._add_result(run, result, is_suite=source == "run")
        if self.db.execute("PRAGMA user_version").fetchone()[0] > 1:
            untraced_import = source == "import" and not more.get("traced", True)
            kind = "suite" if source == "run" else "benchmark" if untraced_import else "workload"
            self._describe(run, kind)
        return run

    def add_ab(self, timed, **more):
        """Stores side B of an `ab --suite`, whose one result is `timed`."""
        run = self.add_run([timed], **more)
        self.db.execute("UPDATE runs SET source = 'ab' WHERE id = ?", (run,))
        self._insert("properties", run_id=run, kind="setting", key="ab.side", value="b")
        return run

    def _describe(self, run, kind):
        """Fills in what the migration would, in a store that kgate has migrated already."""
        self.db.execute("UPDATE subjects SET kind = ? WHERE run_id = ?", (kind, run))
        ranges = self.db.execute(
            "SELECT result_id, subject, subject || coalesce('/' || variant, ''), range_name"
            " FROM run_results WHERE run_id = ? AND range_name IS NOT NULL AND ? != 'benchmark'",
            (run, kind),
        )
        for result, subject, whole, name in ranges.fetchall():
            parent = self._find_or_insert("names", name=whole)
            self.db.execute("UPDATE results SET parent_id = ? WHERE id = ?", (parent, result))
            if (kind, name) == ("workload", "ProfilerStep"):
                step = "UPDATE subjects SET step = ? WHERE run_id = ? AND name = ?"
                self.db.execute(step, (name, run, subject))

    def _insert(self, table, **columns):
        marks = ", ".join("?" * len(columns))
        sql = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({marks})"
        return self.db.execute(sql, list(columns.values())).lastrowid

    def _find_or_insert(self, table, **columns):
        key = (table, *columns.values())
        if key not in self.ids:
            where = " AND ".join(f"{column} IS ?" for column in columns)
            row = self.db.execute(f"SELECT id FROM {table} WHERE {where}", key[1:]).fetchone()
            self.ids[key] = row[0] if row else self._insert(table, **columns)
        return self.ids[key]

    def _add_result(self, run, result, is_suite):
        subject, *rest = result.name.split("/")
        benchmark = self._find_or_insert(
            "benchmarks",
            name=result.name,
            subject=subject,
            variant=rest.pop(0) if is_suite and rest else None,
            range_name="/".join(rest) or None,
            params=json.dumps(result.params, sort_keys=True, separators=(",", ":")),
            rank=result.rank,
        )
        paired = (40, *result.against_baseline, 0.0125) if result.against_baseline else [None] * 6
        row = self.db.execute(
            "INSERT INTO results (run_id, benchmark_id, state, message, instances, whole_instances,"
            " pairs, verdict, ratio, ratio_low, ratio_high, alpha)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (run, benchmark, result.state, result.message, *[result.instances] * 2, *paired),
        ).lastrowid
        self.db.executemany(
            "INSERT INTO result_metrics VALUES (?, ?, ?, ?, ?, ?, ?)",
            [
                (
                    row,
                    self._find_or_insert("names", name=name),
                    *(value if isinstance(value, tuple) else [value] * 4),
                    name in HIGHER_IS_BETTER or name in result.higher_is_better,
                )
                for name, value in result.metrics.items()
            ],
        )
        for position, (name, (launches, time_ns)) in enumerate(result.kernels.items()):
            stretches = f"[[{launches // result.instances},{result.instances}]]"
            self.db.execute(
                "INSERT INTO result_kernels VALUES (?, ?, ?, ?, ?, ?)",
                (
                    row,
                    position,
                    self._find_or_insert("names", name=name),
                    launches,
                    time_ns,
                    stretches,
                ),
            )
        for number, wall_ns in enumerate(result.samples):
            self._insert("samples", result_id=row, round=number, wall_ns=wall_ns)


STEADY_COUNTS = [
    "device_ops",
    "launch_calls",
    "d2h_copies",
    "d2h_bytes",
    "h2d_copies",
    "h2d_bytes",
    "d2d_copies",
    "memsets",
    "host_syncs",
    "slow_conv_fallbacks",
    "layout_transposes",
    "peak_memory_bytes",
]


def write_nights(path, nights=1000, results=200, seed=1):
    """A history of branch main, with two noisy times and 13 counts a result.

    Results are named suite0/baseline, suite0/optimized, suite1/baseline and so on. Half-way
    through, every tenth result gains a kernel and gets 20% slower.
    """
    noise = random.Random(seed)
    with Store(path) as store:
        for night in range(nights):
            tonight = {}
            for index in range(results):
                stepped = index % 10 == 0 and night >= nights // 2
                latency = 1e6 * (1 + index) * (1.2 if stepped else 1)
                tonight[f"suite{index // 2}/{('baseline', 'optimized')[index % 2]}"] = {
                    "latency_ns": round(latency * noise.lognormvariate(0, 0.02)),
                    "kernel_time_ns": round(0.8 * latency * noise.lognormvariate(0, 0.02)),
                    "kernels": 10 + index + stepped,
                    **dict.fromkeys(STEADY_COUNTS, index % 3),
                }
            store.add_run(tonight, commit=f"{noise.getrandbits(160):040x}", branch="main")
