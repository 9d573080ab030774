-- A store as schema version 1 wrote it: made-up traces and figures, and an `ab`. version-1-imports.json
-- is what `show --json --samples --kernels` gave for each run. Neither file ever changes.
PRAGMA application_id = 1801937268;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE benchmarks (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    subject TEXT NOT NULL,
    variant TEXT,
    range_name TEXT,
    params TEXT NOT NULL,
    rank INTEGER
);
INSERT INTO "benchmarks" VALUES(1,'train','train',NULL,NULL,'{}',NULL);
INSERT INTO "benchmarks" VALUES(2,'train/ProfilerStep','train',NULL,'ProfilerStep','{}',NULL);
INSERT INTO "benchmarks" VALUES(3,'train/logging','train',NULL,'logging','{}',NULL);
INSERT INTO "benchmarks" VALUES(4,'train/checkpoint','train',NULL,'checkpoint','{}',NULL);
INSERT INTO "benchmarks" VALUES(5,'job','job',NULL,NULL,'{}',NULL);
INSERT INTO "benchmarks" VALUES(6,'job/ProfilerStep','job',NULL,'ProfilerStep','{}',NULL);
INSERT INTO "benchmarks" VALUES(7,'job','job',NULL,NULL,'{}',0);
INSERT INTO "benchmarks" VALUES(8,'job/ProfilerStep','job',NULL,'ProfilerStep','{}',0);
INSERT INTO "benchmarks" VALUES(9,'job','job',NULL,NULL,'{}',1);
INSERT INTO "benchmarks" VALUES(10,'job/ProfilerStep','job',NULL,'ProfilerStep','{}',1);
INSERT INTO "benchmarks" VALUES(11,'serve','serve',NULL,NULL,'{}',NULL);
INSERT INTO "benchmarks" VALUES(12,'serve/step[DECODE bs=24]','serve',NULL,'step[DECODE bs=24]','{}',NULL);
INSERT INTO "benchmarks" VALUES(13,'bench/ProfilerStep','bench',NULL,'ProfilerStep','{}',NULL);
INSERT INTO "benchmarks" VALUES(14,'bench/load','bench',NULL,'load','{}',NULL);
INSERT INTO "benchmarks" VALUES(15,'ab','ab',NULL,NULL,'{}',NULL);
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
INSERT INTO "findings" VALUES(1,0,2,'hidden-sync',NULL,NULL,'1 small download with a wait','Keep the value on the device: index with row numbers instead of a boolean mask, use torch.where instead of a Python branch, and fetch scalars once, after the step.','mask-index',1,0,0);
INSERT INTO "findings" VALUES(2,0,8,'hidden-sync',NULL,NULL,'1 small download with a wait','Keep the value on the device: index with row numbers instead of a boolean mask, use torch.where instead of a Python branch, and fetch scalars once, after the step.','mask-index',1,0,0);
INSERT INTO "findings" VALUES(2,1,10,'hidden-sync',NULL,NULL,'1 small download with a wait','Keep the value on the device: index with row numbers instead of a boolean mask, use torch.where instead of a Python branch, and fetch scalars once, after the step.','mask-index',1,0,0);
CREATE TABLE names (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE
);
INSERT INTO "names" VALUES(1,'latency_ns');
INSERT INTO "names" VALUES(2,'host_time_ns');
INSERT INTO "names" VALUES(3,'kernel_time_ns');
INSERT INTO "names" VALUES(4,'kernels');
INSERT INTO "names" VALUES(5,'launch_calls');
INSERT INTO "names" VALUES(6,'graph_launches');
INSERT INTO "names" VALUES(7,'d2h_copies');
INSERT INTO "names" VALUES(8,'d2h_bytes');
INSERT INTO "names" VALUES(9,'h2d_copies');
INSERT INTO "names" VALUES(10,'h2d_bytes');
INSERT INTO "names" VALUES(11,'d2d_copies');
INSERT INTO "names" VALUES(12,'pageable_copies');
INSERT INTO "names" VALUES(13,'memsets');
INSERT INTO "names" VALUES(14,'host_syncs');
INSERT INTO "names" VALUES(15,'slow_conv_fallbacks');
INSERT INTO "names" VALUES(16,'layout_transposes');
INSERT INTO "names" VALUES(17,'allocations');
INSERT INTO "names" VALUES(18,'module_loads');
INSERT INTO "names" VALUES(19,'kernel_0');
INSERT INTO "names" VALUES(20,'ProfilerStep');
INSERT INTO "names" VALUES(21,'cudaLaunchKernel');
INSERT INTO "names" VALUES(22,'cudaMemcpyAsync');
INSERT INTO "names" VALUES(23,'Memcpy DtoH (Device -> Pageable)');
INSERT INTO "names" VALUES(24,'cudaStreamSynchronize');
INSERT INTO "names" VALUES(25,'logging');
INSERT INTO "names" VALUES(26,'checkpoint');
INSERT INTO "names" VALUES(27,'attend');
INSERT INTO "names" VALUES(28,'step[DECODE bs=24]');
INSERT INTO "names" VALUES(29,'throughput');
CREATE TABLE properties (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (run_id, kind, key)
) WITHOUT ROWID;
INSERT INTO "properties" VALUES(1,'environment','cpus','2');
INSERT INTO "properties" VALUES(1,'environment','host','builder');
INSERT INTO "properties" VALUES(1,'environment','kgate','0.1.0');
INSERT INTO "properties" VALUES(1,'environment','os','Linux');
INSERT INTO "properties" VALUES(1,'setting','ignore','logging checkpoint');
INSERT INTO "properties" VALUES(1,'setting','skip','ProfilerStep:1');
INSERT INTO "properties" VALUES(1,'setting','threads','same');
INSERT INTO "properties" VALUES(2,'environment','cpus','2');
INSERT INTO "properties" VALUES(2,'environment','host','builder');
INSERT INTO "properties" VALUES(2,'environment','kgate','0.1.0');
INSERT INTO "properties" VALUES(2,'environment','os','Linux');
INSERT INTO "properties" VALUES(3,'environment','cpus','2');
INSERT INTO "properties" VALUES(3,'environment','host','builder');
INSERT INTO "properties" VALUES(3,'environment','kgate','0.1.0');
INSERT INTO "properties" VALUES(3,'environment','os','Linux');
INSERT INTO "properties" VALUES(4,'environment','cpus','2');
INSERT INTO "properties" VALUES(4,'environment','host','builder');
INSERT INTO "properties" VALUES(4,'environment','kgate','0.1.0');
INSERT INTO "properties" VALUES(4,'environment','os','Linux');
INSERT INTO "properties" VALUES(5,'environment','cpus','2');
INSERT INTO "properties" VALUES(5,'environment','host','builder');
INSERT INTO "properties" VALUES(5,'environment','kgate','0.1.0');
INSERT INTO "properties" VALUES(5,'environment','os','Linux');
INSERT INTO "properties" VALUES(5,'setting','ab.command','true');
INSERT INTO "properties" VALUES(5,'setting','ab.other','0eab5259-ba03-4846-924b-f4430b5d67cf');
INSERT INTO "properties" VALUES(5,'setting','ab.side','a');
INSERT INTO "properties" VALUES(6,'environment','cpus','2');
INSERT INTO "properties" VALUES(6,'environment','host','builder');
INSERT INTO "properties" VALUES(6,'environment','kgate','0.1.0');
INSERT INTO "properties" VALUES(6,'environment','os','Linux');
INSERT INTO "properties" VALUES(6,'setting','ab.command','true');
INSERT INTO "properties" VALUES(6,'setting','ab.other','e5e8af4e-8dc1-4bf9-b55a-bfafe9d3b333');
INSERT INTO "properties" VALUES(6,'setting','ab.side','b');
CREATE TABLE result_kernels (
    result_id INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
    position INTEGER NOT NULL,
    name_id INTEGER NOT NULL REFERENCES names,
    launches INTEGER NOT NULL,
    time_ns INTEGER NOT NULL,
    per_instance TEXT,
    PRIMARY KEY (result_id, position)
) WITHOUT ROWID;
INSERT INTO "result_kernels" VALUES(1,0,19,1,2000,'[[1,1]]');
INSERT INTO "result_kernels" VALUES(2,0,19,1,2000,'[[1,1]]');
INSERT INTO "result_kernels" VALUES(5,0,19,2,4000,'[[2,1]]');
INSERT INTO "result_kernels" VALUES(6,0,19,2,4000,'[[1,2]]');
INSERT INTO "result_kernels" VALUES(7,0,19,1,2000,'[[1,1]]');
INSERT INTO "result_kernels" VALUES(8,0,19,1,2000,'[[1,1]]');
INSERT INTO "result_kernels" VALUES(9,0,19,1,2000,'[[1,1]]');
INSERT INTO "result_kernels" VALUES(10,0,19,1,2000,'[[1,1]]');
INSERT INTO "result_kernels" VALUES(11,0,27,1,2000,'[[1,1]]');
INSERT INTO "result_kernels" VALUES(12,0,27,1,2000,'[[1,1]]');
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
INSERT INTO "result_metrics" VALUES(1,1,100000,100000,100000,100000,0);
INSERT INTO "result_metrics" VALUES(1,2,100000,100000,100000,100000,0);
INSERT INTO "result_metrics" VALUES(1,3,2000,2000,2000,2000,0);
INSERT INTO "result_metrics" VALUES(1,4,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(1,5,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(1,6,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(1,7,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(1,8,4,4,4,4,0);
INSERT INTO "result_metrics" VALUES(1,9,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(1,10,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(1,11,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(1,12,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(1,13,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(1,14,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(1,15,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(1,16,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(1,17,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(1,18,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(2,1,90000,90000,90000,90000,0);
INSERT INTO "result_metrics" VALUES(2,2,90000,90000,90000,90000,0);
INSERT INTO "result_metrics" VALUES(2,3,2000,2000,2000,2000,0);
INSERT INTO "result_metrics" VALUES(2,4,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(2,5,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(2,6,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(2,7,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(2,8,4,4,4,4,0);
INSERT INTO "result_metrics" VALUES(2,9,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(2,10,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(2,11,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(2,12,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(2,13,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(2,14,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(2,15,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(2,16,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(2,17,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(2,18,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(3,1,8000,8000,8000,8000,0);
INSERT INTO "result_metrics" VALUES(3,2,8000,8000,8000,8000,0);
INSERT INTO "result_metrics" VALUES(3,3,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(3,4,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(3,5,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(3,6,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(3,7,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(3,8,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(3,9,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(3,10,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(3,11,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(3,12,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(3,13,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(3,14,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(3,15,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(3,16,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(3,17,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(3,18,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(4,1,1000,1000,1000,1000,0);
INSERT INTO "result_metrics" VALUES(4,2,1000,1000,1000,1000,0);
INSERT INTO "result_metrics" VALUES(4,3,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(4,4,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(4,5,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(4,6,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(4,7,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(4,8,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(4,9,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(4,10,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(4,11,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(4,12,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(4,13,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(4,14,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(4,15,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(4,16,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(4,17,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(4,18,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(5,1,90000,90000,90000,90000,0);
INSERT INTO "result_metrics" VALUES(5,2,90000,90000,90000,90000,0);
INSERT INTO "result_metrics" VALUES(5,3,4000,4000,4000,4000,0);
INSERT INTO "result_metrics" VALUES(5,4,2,2,2,2,0);
INSERT INTO "result_metrics" VALUES(5,5,2,2,2,2,0);
INSERT INTO "result_metrics" VALUES(5,6,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(5,7,2,2,2,2,0);
INSERT INTO "result_metrics" VALUES(5,8,8,8,8,8,0);
INSERT INTO "result_metrics" VALUES(5,9,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(5,10,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(5,11,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(5,12,2,2,2,2,0);
INSERT INTO "result_metrics" VALUES(5,13,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(5,14,2,2,2,2,0);
INSERT INTO "result_metrics" VALUES(5,15,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(5,16,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(5,17,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(5,18,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(6,1,90000,90000,90000,90000,0);
INSERT INTO "result_metrics" VALUES(6,2,180000,90000,90000,90000,0);
INSERT INTO "result_metrics" VALUES(6,3,4000,2000,2000,2000,0);
INSERT INTO "result_metrics" VALUES(6,4,2,1,1,1,0);
INSERT INTO "result_metrics" VALUES(6,5,2,1,1,1,0);
INSERT INTO "result_metrics" VALUES(6,6,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(6,7,2,1,1,1,0);
INSERT INTO "result_metrics" VALUES(6,8,8,4,4,4,0);
INSERT INTO "result_metrics" VALUES(6,9,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(6,10,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(6,11,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(6,12,2,1,1,1,0);
INSERT INTO "result_metrics" VALUES(6,13,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(6,14,2,1,1,1,0);
INSERT INTO "result_metrics" VALUES(6,15,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(6,16,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(6,17,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(6,18,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(7,1,90000,90000,90000,90000,0);
INSERT INTO "result_metrics" VALUES(7,2,90000,90000,90000,90000,0);
INSERT INTO "result_metrics" VALUES(7,3,2000,2000,2000,2000,0);
INSERT INTO "result_metrics" VALUES(7,4,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(7,5,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(7,6,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(7,7,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(7,8,4,4,4,4,0);
INSERT INTO "result_metrics" VALUES(7,9,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(7,10,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(7,11,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(7,12,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(7,13,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(7,14,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(7,15,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(7,16,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(7,17,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(7,18,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(8,1,90000,90000,90000,90000,0);
INSERT INTO "result_metrics" VALUES(8,2,90000,90000,90000,90000,0);
INSERT INTO "result_metrics" VALUES(8,3,2000,2000,2000,2000,0);
INSERT INTO "result_metrics" VALUES(8,4,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(8,5,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(8,6,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(8,7,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(8,8,4,4,4,4,0);
INSERT INTO "result_metrics" VALUES(8,9,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(8,10,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(8,11,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(8,12,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(8,13,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(8,14,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(8,15,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(8,16,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(8,17,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(8,18,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(9,1,90000,90000,90000,90000,0);
INSERT INTO "result_metrics" VALUES(9,2,90000,90000,90000,90000,0);
INSERT INTO "result_metrics" VALUES(9,3,2000,2000,2000,2000,0);
INSERT INTO "result_metrics" VALUES(9,4,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(9,5,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(9,6,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(9,7,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(9,8,4,4,4,4,0);
INSERT INTO "result_metrics" VALUES(9,9,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(9,10,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(9,11,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(9,12,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(9,13,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(9,14,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(9,15,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(9,16,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(9,17,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(9,18,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(10,1,90000,90000,90000,90000,0);
INSERT INTO "result_metrics" VALUES(10,2,90000,90000,90000,90000,0);
INSERT INTO "result_metrics" VALUES(10,3,2000,2000,2000,2000,0);
INSERT INTO "result_metrics" VALUES(10,4,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(10,5,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(10,6,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(10,7,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(10,8,4,4,4,4,0);
INSERT INTO "result_metrics" VALUES(10,9,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(10,10,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(10,11,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(10,12,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(10,13,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(10,14,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(10,15,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(10,16,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(10,17,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(10,18,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(11,1,20000,20000,20000,20000,0);
INSERT INTO "result_metrics" VALUES(11,2,20000,20000,20000,20000,0);
INSERT INTO "result_metrics" VALUES(11,3,2000,2000,2000,2000,0);
INSERT INTO "result_metrics" VALUES(11,4,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(11,5,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(11,6,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(11,7,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(11,8,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(11,9,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(11,10,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(11,11,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(11,12,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(11,13,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(11,14,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(11,15,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(11,16,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(11,17,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(11,18,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(12,1,20000,20000,20000,20000,0);
INSERT INTO "result_metrics" VALUES(12,2,20000,20000,20000,20000,0);
INSERT INTO "result_metrics" VALUES(12,3,2000,2000,2000,2000,0);
INSERT INTO "result_metrics" VALUES(12,4,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(12,5,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(12,6,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(12,7,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(12,8,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(12,9,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(12,10,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(12,11,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(12,12,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(12,13,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(12,14,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(12,15,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(12,16,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(12,17,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(12,18,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(13,29,9,NULL,NULL,NULL,1);
INSERT INTO "result_metrics" VALUES(14,1,5,NULL,NULL,NULL,0);
INSERT INTO "result_metrics" VALUES(15,1,680927,NULL,NULL,NULL,0);
INSERT INTO "result_metrics" VALUES(16,1,682991,NULL,NULL,NULL,0);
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
INSERT INTO "results" VALUES(1,1,1,0,'ok',NULL,1,1,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES(2,1,2,0,'ok',NULL,1,1,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES(3,1,3,0,'ok',NULL,1,1,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES(4,1,4,0,'ok',NULL,1,1,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES(5,2,5,0,'ok',NULL,1,1,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES(6,2,6,0,'ok',NULL,2,2,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES(7,2,7,0,'ok',NULL,1,1,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES(8,2,8,0,'ok',NULL,1,1,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES(9,2,9,0,'ok',NULL,1,1,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES(10,2,10,0,'ok',NULL,1,1,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES(11,3,11,0,'ok',NULL,1,1,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES(12,3,12,0,'ok',NULL,1,1,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES(13,4,13,0,'ok',NULL,1,1,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES(14,4,14,0,'ok',NULL,1,1,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES(15,5,15,0,'ok',NULL,1,1,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES(16,6,15,0,'ok',NULL,1,1,141,'inconclusive',1.00131502907216729525e+00,9.89887651430430337562e-01,1.01045973160385549327e+00,0.0125);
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
INSERT INTO "runs" VALUES(1,'defc0b2e-da76-4841-abe8-dd9d8be26b04',1700000001000,'import',NULL,NULL,NULL,0,NULL,NULL,NULL,'cuda','Made-up GPU',NULL,1,1);
INSERT INTO "runs" VALUES(2,'b9e0c371-9150-465a-81a7-f77f89314bda',1700000002000,'import',NULL,NULL,NULL,0,NULL,NULL,NULL,'cuda','Made-up GPU',NULL,1,1);
INSERT INTO "runs" VALUES(3,'1b0604d3-27fc-4ee8-93e6-c339db4bf73b',1700000003000,'import',NULL,NULL,NULL,0,NULL,NULL,NULL,'cuda','Made-up GPU',NULL,1,1);
INSERT INTO "runs" VALUES(4,'08936ff3-f541-43b3-8684-39f0b15625fa',1700000004000,'import',NULL,NULL,NULL,0,NULL,NULL,NULL,'unknown',NULL,NULL,1,0);
INSERT INTO "runs" VALUES(5,'e5e8af4e-8dc1-4bf9-b55a-bfafe9d3b333',1700000005000,'ab',NULL,NULL,NULL,0,NULL,NULL,NULL,'unknown',NULL,NULL,1,0);
INSERT INTO "runs" VALUES(6,'0eab5259-ba03-4846-924b-f4430b5d67cf',1700000006000,'ab',NULL,NULL,NULL,0,NULL,NULL,NULL,'unknown',NULL,NULL,1,0);
CREATE TABLE samples (
    result_id INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
    round INTEGER NOT NULL,
    wall_ns NUMERIC,
    device_ns NUMERIC,
    PRIMARY KEY (result_id, round)
) WITHOUT ROWID;
INSERT INTO "samples" VALUES(15,0,736892,NULL);
INSERT INTO "samples" VALUES(15,1,716253,NULL);
INSERT INTO "samples" VALUES(15,2,695574,NULL);
INSERT INTO "samples" VALUES(16,0,725500,NULL);
INSERT INTO "samples" VALUES(16,1,709010,NULL);
INSERT INTO "samples" VALUES(16,2,699051,NULL);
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
INSERT INTO "spans" VALUES(1,0,'range',20,0,90000,1);
INSERT INTO "spans" VALUES(1,1,'launch',21,1000,2000,1);
INSERT INTO "spans" VALUES(1,2,'kernel',19,4000,6000,1);
INSERT INTO "spans" VALUES(1,3,'launch',22,70000,71000,1);
INSERT INTO "spans" VALUES(1,4,'d2h',23,72000,73000,1);
INSERT INTO "spans" VALUES(1,5,'sync',24,80000,81000,1);
INSERT INTO "spans" VALUES(1,6,'range',25,90000,98000,1);
INSERT INTO "spans" VALUES(1,7,'range',26,99000,100000,1);
INSERT INTO "spans" VALUES(2,0,'launch',21,1000,2000,1);
INSERT INTO "spans" VALUES(2,1,'kernel',19,4000,6000,1);
INSERT INTO "spans" VALUES(2,2,'launch',22,70000,71000,1);
INSERT INTO "spans" VALUES(2,3,'d2h',23,72000,73000,1);
INSERT INTO "spans" VALUES(2,4,'sync',24,80000,81000,1);
INSERT INTO "spans" VALUES(5,0,'range',20,0,90000,1);
INSERT INTO "spans" VALUES(5,1,'launch',21,1000,2000,1);
INSERT INTO "spans" VALUES(5,2,'kernel',19,4000,6000,1);
INSERT INTO "spans" VALUES(5,3,'launch',22,70000,71000,1);
INSERT INTO "spans" VALUES(5,4,'d2h',23,72000,73000,1);
INSERT INTO "spans" VALUES(5,5,'sync',24,80000,81000,1);
INSERT INTO "spans" VALUES(6,0,'launch',21,1000,2000,1);
INSERT INTO "spans" VALUES(6,1,'kernel',19,4000,6000,1);
INSERT INTO "spans" VALUES(6,2,'launch',22,70000,71000,1);
INSERT INTO "spans" VALUES(6,3,'d2h',23,72000,73000,1);
INSERT INTO "spans" VALUES(6,4,'sync',24,80000,81000,1);
INSERT INTO "spans" VALUES(11,0,'range',28,0,20000,1);
INSERT INTO "spans" VALUES(11,1,'launch',21,1000,2000,1);
INSERT INTO "spans" VALUES(11,2,'kernel',27,4000,6000,1);
INSERT INTO "spans" VALUES(12,0,'launch',21,1000,2000,1);
INSERT INTO "spans" VALUES(12,1,'kernel',27,4000,6000,1);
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
INSERT INTO "subjects" VALUES(1,0,'train',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "subjects" VALUES(2,0,'job',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "subjects" VALUES(3,0,'serve',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "subjects" VALUES(4,0,'bench',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "subjects" VALUES(5,0,'ab',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "subjects" VALUES(6,0,'ab',NULL,NULL,NULL,NULL,NULL);
CREATE TABLE warnings (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position INTEGER NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (run_id, position)
) WITHOUT ROWID;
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
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('runs',6);
COMMIT;
