-- A store as schema version 1 wrote it: a short CPU run and a made-up trace. version-1.json is
-- what `show --json --samples --kernels` gave for each run. Neither file ever changes.
PRAGMA application_id = 1801937268;
PRAGMA user_version = 1;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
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
INSERT INTO runs VALUES(1,'ee3f403f-9352-4443-968b-5270e2988929',1700086400000,'run','v1','1111111','main',0,'night',NULL,NULL,'cpu','Test CPU','smoke',1,0);
INSERT INTO runs VALUES(2,'fa3604ee-ffda-46c2-9193-5e19718468ad',1700172800000,'import',NULL,NULL,NULL,0,NULL,NULL,NULL,'cuda','Made-up GPU',NULL,1,1);
CREATE TABLE properties (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (run_id, kind, key)
) WITHOUT ROWID;
INSERT INTO properties VALUES(1,'environment','ceiling_copy_bytes_per_s','8740843222');
INSERT INTO properties VALUES(1,'environment','ceiling_gemm_flops','29217799576');
INSERT INTO properties VALUES(1,'environment','ceiling_launch_ns','60');
INSERT INTO properties VALUES(1,'environment','cpu_threads','2');
INSERT INTO properties VALUES(1,'environment','cpus','2');
INSERT INTO properties VALUES(1,'environment','host','builder');
INSERT INTO properties VALUES(1,'environment','kgate','0.1.0');
INSERT INTO properties VALUES(1,'environment','os','Linux');
INSERT INTO properties VALUES(1,'setting','rounds','3');
INSERT INTO properties VALUES(1,'setting','variant','baseline,fused');
INSERT INTO properties VALUES(1,'tag','purpose','fixture');
INSERT INTO properties VALUES(2,'environment','cpus','2');
INSERT INTO properties VALUES(2,'environment','host','builder');
INSERT INTO properties VALUES(2,'environment','kgate','0.1.0');
INSERT INTO properties VALUES(2,'environment','os','Linux');
CREATE TABLE warnings (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position INTEGER NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (run_id, position)
) WITHOUT ROWID;
INSERT INTO warnings VALUES(2,0,'a made-up warning');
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
INSERT INTO subjects VALUES(1,0,'position-ids','sharing one row-index subgraph among Qwen3.5''s rotations','https://github.com/microsoft/onnxruntime-genai/pull/2102','WebGPU, on a GPU that is not named','whole model: 16 to 5 uploads, prefill 2415.4 to 2452.8 tokens/s, decode 56.5 to 58.4 tokens/s',NULL);
INSERT INTO subjects VALUES(2,0,'made-up',NULL,NULL,NULL,NULL,NULL);
CREATE TABLE names (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE
);
INSERT INTO names VALUES(1,'host_time_ns');
INSERT INTO names VALUES(2,'kernel_time_ns');
INSERT INTO names VALUES(3,'kernels');
INSERT INTO names VALUES(4,'device_ops');
INSERT INTO names VALUES(5,'launch_calls');
INSERT INTO names VALUES(6,'graph_launches');
INSERT INTO names VALUES(7,'d2h_copies');
INSERT INTO names VALUES(8,'d2h_bytes');
INSERT INTO names VALUES(9,'h2d_copies');
INSERT INTO names VALUES(10,'h2d_bytes');
INSERT INTO names VALUES(11,'d2d_copies');
INSERT INTO names VALUES(12,'pageable_copies');
INSERT INTO names VALUES(13,'memsets');
INSERT INTO names VALUES(14,'host_syncs');
INSERT INTO names VALUES(15,'slow_conv_fallbacks');
INSERT INTO names VALUES(16,'layout_transposes');
INSERT INTO names VALUES(17,'allocations');
INSERT INTO names VALUES(18,'module_loads');
INSERT INTO names VALUES(19,'model_nodes');
INSERT INTO names VALUES(20,'cpu_fallback_nodes');
INSERT INTO names VALUES(21,'peak_memory_bytes');
INSERT INTO names VALUES(22,'rel_l2');
INSERT INTO names VALUES(23,'roofline_share');
INSERT INTO names VALUES(24,'latency_ns');
INSERT INTO names VALUES(25,'cast_floats');
INSERT INTO names VALUES(26,'swap_middle_axes');
INSERT INTO names VALUES(27,'rotate_heads');
INSERT INTO names VALUES(28,'gather_rows');
INSERT INTO names VALUES(29,'select_columns');
INSERT INTO names VALUES(30,'Gather');
INSERT INTO names VALUES(31,'cpuLaunchKernel');
INSERT INTO names VALUES(32,'Memcpy HtoD');
INSERT INTO names VALUES(33,'cpuMemcpyAsync');
INSERT INTO names VALUES(34,'Where');
INSERT INTO names VALUES(35,'Transpose');
INSERT INTO names VALUES(36,'Cast');
INSERT INTO names VALUES(37,'position_ids_fused');
INSERT INTO names VALUES(38,'FusedRotary');
INSERT INTO names VALUES(39,'_Z5saxpyifPfS_');
INSERT INTO names VALUES(40,'step');
INSERT INTO names VALUES(41,'cudaLaunchKernel');
INSERT INTO names VALUES(42,'cudaMemcpyAsync');
INSERT INTO names VALUES(43,'Memcpy DtoH (Device -> Pageable)');
INSERT INTO names VALUES(44,'cudaStreamSynchronize');
CREATE TABLE benchmarks (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    subject TEXT NOT NULL,
    variant TEXT,
    range_name TEXT,
    params TEXT NOT NULL,
    rank INTEGER
);
INSERT INTO benchmarks VALUES(1,'position-ids/baseline','position-ids','baseline',NULL,'{"batch":2,"dtype":"fp16","head_dim":32,"kv_heads":2,"layers":6,"max_pos":128,"q_heads":4,"rotary_dim":16,"sections":"3,3,2","seq":8,"theta":10000}',NULL);
INSERT INTO benchmarks VALUES(2,'position-ids/fused','position-ids','fused',NULL,'{"batch":2,"dtype":"fp16","head_dim":32,"kv_heads":2,"layers":6,"max_pos":128,"q_heads":4,"rotary_dim":16,"sections":"3,3,2","seq":8,"theta":10000}',NULL);
INSERT INTO benchmarks VALUES(3,'made-up','made-up',NULL,NULL,'{}',NULL);
INSERT INTO benchmarks VALUES(4,'made-up/step','made-up',NULL,'step','{}',NULL);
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
INSERT INTO results VALUES(1,1,1,0,'ok',NULL,1,1,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO results VALUES(2,1,2,0,'ok',NULL,1,1,3,'inconclusive',0.63307035770755892833,0.0,1e999,0.0062500000000000003469);
INSERT INTO results VALUES(3,2,3,0,'ok',NULL,1,1,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO results VALUES(4,2,4,0,'ok',NULL,3,3,NULL,NULL,NULL,NULL,NULL,NULL);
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
INSERT INTO result_metrics VALUES(1,1,243497,243497,243497,243497,0);
INSERT INTO result_metrics VALUES(1,2,119029,119029,119029,119029,0);
INSERT INTO result_metrics VALUES(1,3,70,70,70,70,0);
INSERT INTO result_metrics VALUES(1,4,70,70,70,70,0);
INSERT INTO result_metrics VALUES(1,5,70,70,70,70,0);
INSERT INTO result_metrics VALUES(1,6,0,0,0,0,0);
INSERT INTO result_metrics VALUES(1,7,0,0,0,0,0);
INSERT INTO result_metrics VALUES(1,8,0,0,0,0,0);
INSERT INTO result_metrics VALUES(1,9,15,15,15,15,0);
INSERT INTO result_metrics VALUES(1,10,1920,1920,1920,1920,0);
INSERT INTO result_metrics VALUES(1,11,0,0,0,0,0);
INSERT INTO result_metrics VALUES(1,12,15,15,15,15,0);
INSERT INTO result_metrics VALUES(1,13,0,0,0,0,0);
INSERT INTO result_metrics VALUES(1,14,0,0,0,0,0);
INSERT INTO result_metrics VALUES(1,15,0,0,0,0,0);
INSERT INTO result_metrics VALUES(1,16,0,0,0,0,0);
INSERT INTO result_metrics VALUES(1,17,0,0,0,0,0);
INSERT INTO result_metrics VALUES(1,18,0,0,0,0,0);
INSERT INTO result_metrics VALUES(1,19,186,186,186,186,0);
INSERT INTO result_metrics VALUES(1,20,90,90,90,90,0);
INSERT INTO result_metrics VALUES(1,21,93328,93328,93328,93328,0);
INSERT INTO result_metrics VALUES(1,22,0.00015161308063072978123,NULL,NULL,NULL,0);
INSERT INTO result_metrics VALUES(1,23,0.072217417708334896708,NULL,NULL,NULL,1);
INSERT INTO result_metrics VALUES(1,24,121278,NULL,NULL,NULL,0);
INSERT INTO result_metrics VALUES(2,1,93115,93115,93115,93115,0);
INSERT INTO result_metrics VALUES(2,2,82625,82625,82625,82625,0);
INSERT INTO result_metrics VALUES(2,3,6,6,6,6,0);
INSERT INTO result_metrics VALUES(2,4,6,6,6,6,0);
INSERT INTO result_metrics VALUES(2,5,6,6,6,6,0);
INSERT INTO result_metrics VALUES(2,6,0,0,0,0,0);
INSERT INTO result_metrics VALUES(2,7,0,0,0,0,0);
INSERT INTO result_metrics VALUES(2,8,0,0,0,0,0);
INSERT INTO result_metrics VALUES(2,9,1,1,1,1,0);
INSERT INTO result_metrics VALUES(2,10,384,384,384,384,0);
INSERT INTO result_metrics VALUES(2,11,0,0,0,0,0);
INSERT INTO result_metrics VALUES(2,12,1,1,1,1,0);
INSERT INTO result_metrics VALUES(2,13,0,0,0,0,0);
INSERT INTO result_metrics VALUES(2,14,0,0,0,0,0);
INSERT INTO result_metrics VALUES(2,15,0,0,0,0,0);
INSERT INTO result_metrics VALUES(2,16,0,0,0,0,0);
INSERT INTO result_metrics VALUES(2,17,0,0,0,0,0);
INSERT INTO result_metrics VALUES(2,18,0,0,0,0,0);
INSERT INTO result_metrics VALUES(2,19,6,6,6,6,0);
INSERT INTO result_metrics VALUES(2,20,0,0,0,0,0);
INSERT INTO result_metrics VALUES(2,21,82320,82320,82320,82320,0);
INSERT INTO result_metrics VALUES(2,22,0.00015161308063072978123,NULL,NULL,NULL,0);
INSERT INTO result_metrics VALUES(2,23,0.10403590937858267495,NULL,NULL,NULL,1);
INSERT INTO result_metrics VALUES(2,24,76473,NULL,NULL,NULL,0);
INSERT INTO result_metrics VALUES(3,1,2500000,2500000,2500000,2500000,0);
INSERT INTO result_metrics VALUES(3,2,40000,40000,40000,40000,0);
INSERT INTO result_metrics VALUES(3,3,4,4,4,4,0);
INSERT INTO result_metrics VALUES(3,5,4,4,4,4,0);
INSERT INTO result_metrics VALUES(3,6,0,0,0,0,0);
INSERT INTO result_metrics VALUES(3,7,3,3,3,3,0);
INSERT INTO result_metrics VALUES(3,8,12,12,12,12,0);
INSERT INTO result_metrics VALUES(3,9,0,0,0,0,0);
INSERT INTO result_metrics VALUES(3,10,0,0,0,0,0);
INSERT INTO result_metrics VALUES(3,11,0,0,0,0,0);
INSERT INTO result_metrics VALUES(3,12,3,3,3,3,0);
INSERT INTO result_metrics VALUES(3,13,0,0,0,0,0);
INSERT INTO result_metrics VALUES(3,14,3,3,3,3,0);
INSERT INTO result_metrics VALUES(3,15,0,0,0,0,0);
INSERT INTO result_metrics VALUES(3,16,0,0,0,0,0);
INSERT INTO result_metrics VALUES(3,17,0,0,0,0,0);
INSERT INTO result_metrics VALUES(3,18,0,0,0,0,0);
INSERT INTO result_metrics VALUES(3,24,2500000,2500000,2500000,2500000,0);
INSERT INTO result_metrics VALUES(4,1,1500000,500000,500000,500000,0);
INSERT INTO result_metrics VALUES(4,2,40000,10000,10000,20000,0);
INSERT INTO result_metrics VALUES(4,3,4,1,1,2,0);
INSERT INTO result_metrics VALUES(4,5,4,1,1,2,0);
INSERT INTO result_metrics VALUES(4,6,0,0,0,0,0);
INSERT INTO result_metrics VALUES(4,7,3,1,1,1,0);
INSERT INTO result_metrics VALUES(4,8,12,4,4,4,0);
INSERT INTO result_metrics VALUES(4,9,0,0,0,0,0);
INSERT INTO result_metrics VALUES(4,10,0,0,0,0,0);
INSERT INTO result_metrics VALUES(4,11,0,0,0,0,0);
INSERT INTO result_metrics VALUES(4,12,3,1,1,1,0);
INSERT INTO result_metrics VALUES(4,13,0,0,0,0,0);
INSERT INTO result_metrics VALUES(4,14,3,1,1,1,0);
INSERT INTO result_metrics VALUES(4,15,0,0,0,0,0);
INSERT INTO result_metrics VALUES(4,16,0,0,0,0,0);
INSERT INTO result_metrics VALUES(4,17,0,0,0,0,0);
INSERT INTO result_metrics VALUES(4,18,0,0,0,0,0);
INSERT INTO result_metrics VALUES(4,24,500000,500000,500000,500000,0);
CREATE TABLE result_kernels (
    result_id INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
    position INTEGER NOT NULL,
    name_id INTEGER NOT NULL REFERENCES names,
    launches INTEGER NOT NULL,
    time_ns INTEGER NOT NULL,
    per_instance TEXT,
    PRIMARY KEY (result_id, position)
) WITHOUT ROWID;
INSERT INTO result_kernels VALUES(1,0,25,24,76825,'[[24,1]]');
INSERT INTO result_kernels VALUES(1,1,26,24,19318,'[[24,1]]');
INSERT INTO result_kernels VALUES(1,2,27,12,16481,'[[12,1]]');
INSERT INTO result_kernels VALUES(1,3,28,6,4520,'[[6,1]]');
INSERT INTO result_kernels VALUES(1,4,29,4,1885,'[[4,1]]');
INSERT INTO result_kernels VALUES(2,0,37,6,82625,'[[6,1]]');
INSERT INTO result_kernels VALUES(3,0,39,4,40000,'[[4,1]]');
INSERT INTO result_kernels VALUES(4,0,39,4,40000,'[[1,1],[2,1],[1,1]]');
CREATE TABLE samples (
    result_id INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
    round INTEGER NOT NULL,
    wall_ns NUMERIC,
    device_ns NUMERIC,
    PRIMARY KEY (result_id, round)
) WITHOUT ROWID;
INSERT INTO samples VALUES(1,0,121278,NULL);
INSERT INTO samples VALUES(1,1,132469,NULL);
INSERT INTO samples VALUES(1,2,120797,NULL);
INSERT INTO samples VALUES(2,0,77004,NULL);
INSERT INTO samples VALUES(2,1,76313,NULL);
INSERT INTO samples VALUES(2,2,76473,NULL);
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
INSERT INTO spans VALUES(1,0,'host_op',30,3086,6102,2);
INSERT INTO spans VALUES(1,1,'launch',31,8476,12604,2);
INSERT INTO spans VALUES(1,2,'h2d',32,8476,8907,1);
INSERT INTO spans VALUES(1,3,'host_op',30,9097,15259,3);
INSERT INTO spans VALUES(1,4,'kernel',28,11151,12604,1);
INSERT INTO spans VALUES(1,5,'launch',31,15920,17283,2);
INSERT INTO spans VALUES(2,0,'launch',33,3086,3808,1);
INSERT INTO spans VALUES(2,1,'h2d',32,3086,3808,1);
INSERT INTO spans VALUES(2,2,'host_op',38,4449,24266,1);
INSERT INTO spans VALUES(2,3,'launch',31,6042,23735,1);
INSERT INTO spans VALUES(2,4,'kernel',37,6042,23735,1);
INSERT INTO spans VALUES(2,5,'host_op',38,24477,38613,1);
INSERT INTO spans VALUES(3,0,'range',40,0,500000,1);
INSERT INTO spans VALUES(3,1,'launch',41,10000,15000,1);
INSERT INTO spans VALUES(3,2,'kernel',39,20000,30000,1);
INSERT INTO spans VALUES(3,3,'launch',42,100000,105000,1);
INSERT INTO spans VALUES(3,4,'d2h',43,102000,104000,1);
INSERT INTO spans VALUES(3,5,'sync',44,110000,115000,1);
INSERT INTO spans VALUES(4,0,'launch',41,10000,15000,1);
INSERT INTO spans VALUES(4,1,'kernel',39,20000,30000,1);
INSERT INTO spans VALUES(4,2,'launch',41,30000,35000,1);
INSERT INTO spans VALUES(4,3,'kernel',39,40000,50000,1);
INSERT INTO spans VALUES(4,4,'launch',42,100000,105000,1);
INSERT INTO spans VALUES(4,5,'d2h',43,102000,104000,1);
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
INSERT INTO findings VALUES(2,0,4,'hidden-sync','aten::item','model.py:3','a download and a wait','keep it on the device','mask-index',3,15000,0);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('runs',2);
CREATE INDEX benchmarks_by_name ON benchmarks (name, rank);
CREATE INDEX results_by_run ON results (run_id);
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
COMMIT;
