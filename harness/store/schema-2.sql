-- Version 2: what a subject is, the tree of ranges, and where each result's work came from.

ALTER TABLE subjects ADD COLUMN kind TEXT NOT NULL DEFAULT 'workload';
ALTER TABLE subjects ADD COLUMN step TEXT;
ALTER TABLE subjects ADD COLUMN counting TEXT;
ALTER TABLE subjects ADD COLUMN ranks INTEGER;

ALTER TABLE results ADD COLUMN parent_id INTEGER REFERENCES names;
ALTER TABLE results ADD COLUMN awaited_rank INTEGER;

DROP INDEX benchmarks_by_name;
CREATE INDEX benchmarks_by_name ON benchmarks (name, rank, params);

-- Exact counts repeat from rank to rank and night to night, so each set of them is kept once.
CREATE TABLE counts (
    id INTEGER PRIMARY KEY,
    counts TEXT NOT NULL UNIQUE
);

CREATE TABLE result_work (
    result_id INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
    position INTEGER NOT NULL,
    part TEXT NOT NULL,
    counts_id INTEGER NOT NULL REFERENCES counts,
    times TEXT,
    instances INTEGER,
    first_instance INTEGER,
    merged INTEGER,
    PRIMARY KEY (result_id, position)
) WITHOUT ROWID;

CREATE TABLE result_origins (
    result_id INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
    position INTEGER NOT NULL,
    op_id INTEGER REFERENCES names,
    source_id INTEGER REFERENCES names,
    inputs_id INTEGER REFERENCES names,
    counts_id INTEGER NOT NULL REFERENCES counts,
    times TEXT,
    most_id INTEGER NOT NULL REFERENCES counts,
    PRIMARY KEY (result_id, position)
) WITHOUT ROWID;

CREATE TABLE result_accounts (
    result_id INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
    position INTEGER NOT NULL,
    device INTEGER NOT NULL,
    times TEXT NOT NULL,
    PRIMARY KEY (result_id, position)
) WITHOUT ROWID;

CREATE TABLE guesses (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position INTEGER NOT NULL,
    subject TEXT,
    source TEXT,
    code TEXT,
    reads INTEGER NOT NULL,
    PRIMARY KEY (run_id, position)
) WITHOUT ROWID;

CREATE VIEW ranges AS
SELECT run_results.*, subjects.kind, names.name AS parent,
       coalesce(range_name = step, 0) AS is_step
FROM run_results
JOIN results ON results.id = result_id
JOIN subjects ON subjects.run_id = run_results.run_id AND subjects.name = subject
LEFT JOIN names ON names.id = parent_id;

CREATE VIEW work AS
SELECT run_results.*, part, result_work.instances AS part_instances, counts, times
FROM run_results
JOIN result_work USING (result_id)
JOIN counts ON counts.id = counts_id;

CREATE VIEW origins AS
SELECT run_results.*, op.name AS op, source.name AS source, inputs.name AS inputs, counts, times
FROM run_results
JOIN result_origins USING (result_id)
JOIN counts ON counts.id = counts_id
LEFT JOIN names AS op ON op.id = op_id
LEFT JOIN names AS source ON source.id = source_id
LEFT JOIN names AS inputs ON inputs.id = inputs_id;

CREATE VIEW accounts AS
SELECT run_results.*, device, times
FROM run_results
JOIN result_accounts USING (result_id);

-- What the runs of version 1 imply. There, `run` and `ab` alone had suites, and `import` alone had
-- other tools' figures, which it never called traced.

CREATE TEMP TABLE held AS
SELECT run_id, subject, max(variant IS NOT NULL) AS has_variant,
       max(range_name IS 'ProfilerStep') AS has_step
FROM results JOIN benchmarks ON benchmarks.id = benchmark_id
GROUP BY run_id, subject;

UPDATE subjects SET kind = 'benchmark'
WHERE run_id IN (SELECT id FROM runs WHERE source = 'import' AND NOT traced);

UPDATE subjects SET kind = 'suite'
WHERE run_id IN (SELECT id FROM runs WHERE source = 'run')
   OR (run_id, name) IN (SELECT run_id, subject FROM held WHERE has_variant);

UPDATE subjects SET step = 'ProfilerStep'
WHERE kind = 'workload' AND (run_id, name) IN (SELECT run_id, subject FROM held WHERE has_step);

DROP TABLE held;

UPDATE subjects SET counting = (
    SELECT nullif(substr(coalesce(max(CASE key WHEN 'threads' THEN ' --threads ' || value END), '') ||
                         coalesce(max(CASE key WHEN 'skip' THEN ' --skip ' || value END), '') ||
                         coalesce(max(CASE key WHEN 'fold' THEN ' --fold ' || value END), '') ||
                         coalesce(max(CASE key WHEN 'ignore' THEN ' --ignore ' || value END), ''),
                         2), '')
    FROM properties
    WHERE properties.run_id = subjects.run_id AND properties.kind = 'setting')
WHERE kind != 'benchmark';

-- How ranges nested was not kept, so each stands directly under its whole.
INSERT OR IGNORE INTO names (name)
SELECT DISTINCT subject || coalesce('/' || variant, '') FROM benchmarks WHERE range_name IS NOT NULL;

UPDATE results SET parent_id = (
    SELECT names.id FROM benchmarks JOIN names ON names.name = subject || coalesce('/' || variant, '')
    WHERE benchmarks.id = benchmark_id)
WHERE benchmark_id IN (SELECT id FROM benchmarks WHERE range_name IS NOT NULL)
  AND run_id NOT IN (SELECT run_id FROM subjects WHERE kind = 'benchmark');
