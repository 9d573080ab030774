-- Version 1 of the store. Released stores were made by this file, so it never changes: a new
-- version is a new file, listed in schema.c.

CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    uuid TEXT NOT NULL UNIQUE,
    created_ms INTEGER NOT NULL,
    source TEXT NOT NULL,
    label TEXT,
    git_commit TEXT,
    branch TEXT,
    dirty INTEGER NOT NULL DEFAULT 0,
    group_key TEXT,
    shard INTEGER,
    shard_count INTEGER,
    device_kind TEXT NOT NULL,
    device_name TEXT,
    size TEXT,
    complete INTEGER NOT NULL,
    traced INTEGER NOT NULL
);

CREATE TABLE properties (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (run_id, kind, key)
) WITHOUT ROWID;

CREATE TABLE warnings (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position INTEGER NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (run_id, position)
) WITHOUT ROWID;

CREATE TABLE subjects (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    summary TEXT,
    published_source TEXT,
    published_hardware TEXT,
    published_result TEXT,
    published_speedup REAL,
    PRIMARY KEY (run_id, position)
) WITHOUT ROWID;

CREATE TABLE names (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE
);

CREATE TABLE benchmarks (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    subject TEXT NOT NULL,
    variant TEXT,
    range_name TEXT,
    params TEXT NOT NULL,
    rank INTEGER
);
CREATE INDEX benchmarks_by_name ON benchmarks (name, rank);

CREATE TABLE results (
    id INTEGER PRIMARY KEY,
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    benchmark_id INTEGER NOT NULL REFERENCES benchmarks,
    custom_params INTEGER NOT NULL DEFAULT 0,
    state TEXT NOT NULL,
    message TEXT,
    instances INTEGER NOT NULL,
    whole_instances INTEGER NOT NULL,
    pairs INTEGER,
    verdict TEXT,
    ratio REAL,
    ratio_low REAL,
    ratio_high REAL,
    alpha REAL
);
CREATE INDEX results_by_run ON results (run_id);

CREATE TABLE result_metrics (
    result_id INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
    name_id INTEGER NOT NULL REFERENCES names,
    value NUMERIC,
    min NUMERIC,
    median NUMERIC,
    max NUMERIC,
    higher_is_better INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (result_id, name_id)
) WITHOUT ROWID;

CREATE TABLE result_kernels (
    result_id INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
    position INTEGER NOT NULL,
    name_id INTEGER NOT NULL REFERENCES names,
    launches INTEGER NOT NULL,
    time_ns INTEGER NOT NULL,
    per_instance TEXT,
    PRIMARY KEY (result_id, position)
) WITHOUT ROWID;

CREATE TABLE samples (
    result_id INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
    round INTEGER NOT NULL,
    wall_ns NUMERIC,
    device_ns NUMERIC,
    PRIMARY KEY (result_id, round)
) WITHOUT ROWID;

CREATE TABLE spans (
    result_id INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
    position INTEGER NOT NULL,
    kind TEXT NOT NULL,
    name_id INTEGER REFERENCES names,
    start_ns INTEGER NOT NULL,
    end_ns INTEGER NOT NULL,
    events INTEGER NOT NULL,
    PRIMARY KEY (result_id, position)
) WITHOUT ROWID;

CREATE TABLE findings (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position INTEGER NOT NULL,
    result_id INTEGER,
    rule TEXT NOT NULL,
    op TEXT,
    source TEXT,
    evidence TEXT,
    remedy TEXT,
    suite TEXT,
    events INTEGER NOT NULL,
    cost_ns NUMERIC,
    blind INTEGER NOT NULL,
    PRIMARY KEY (run_id, position)
) WITHOUT ROWID;

CREATE VIEW run_results AS
SELECT runs.id AS run_id, datetime(created_ms / 1000, 'unixepoch') AS created, label, git_commit,
       branch, group_key, device_kind, device_name, size, complete, traced,
       results.id AS result_id, name, subject, variant, range_name, params, rank, state, instances,
       verdict, ratio, ratio_low, ratio_high
FROM runs
JOIN results ON results.run_id = runs.id
JOIN benchmarks ON benchmarks.id = results.benchmark_id;

CREATE VIEW metrics AS
SELECT run_results.*, names.name AS metric, value, min, median, max, higher_is_better
FROM run_results
JOIN result_metrics USING (result_id)
JOIN names ON names.id = name_id;

CREATE VIEW kernels AS
SELECT run_results.*, names.name AS kernel, launches, time_ns
FROM run_results
JOIN result_kernels USING (result_id)
JOIN names ON names.id = name_id;
