-- A store as schema version 2 wrote it: made-up traces and figures, and an `ab`. version-2.json
-- is what `show --json --samples --kernels` gave for each run. Neither file ever changes.
PRAGMA application_id = 1801937268;
PRAGMA user_version = 2;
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
INSERT INTO "benchmarks" VALUES(12,'serve/step[DECODE bs=N]','serve',NULL,'step[DECODE bs=N]','{}',NULL);
INSERT INTO "benchmarks" VALUES(13,'bench/ProfilerStep','bench',NULL,'ProfilerStep','{}',NULL);
INSERT INTO "benchmarks" VALUES(14,'bench/load','bench',NULL,'load','{}',NULL);
INSERT INTO "benchmarks" VALUES(15,'ab','ab',NULL,NULL,'{}',NULL);
CREATE TABLE counts (
    id INTEGER PRIMARY KEY,
    counts TEXT NOT NULL UNIQUE
);
INSERT INTO "counts" VALUES(1,'{"kernels":1,"launch_calls":1,"d2h_copies":1,"d2h_bytes":4,"pageable_copies":1,"host_syncs":1}');
INSERT INTO "counts" VALUES(2,'{}');
INSERT INTO "counts" VALUES(3,'{"kernels":2,"launch_calls":2,"d2h_copies":2,"d2h_bytes":8,"pageable_copies":2,"host_syncs":2}');
INSERT INTO "counts" VALUES(4,'{"kernels":1,"launch_calls":1}');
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
CREATE TABLE guesses (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position INTEGER NOT NULL,
    subject TEXT,
    source TEXT,
    code TEXT,
    reads INTEGER NOT NULL,
    PRIMARY KEY (run_id, position)
) WITHOUT ROWID;
CREATE TABLE names (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE
);
INSERT INTO "names" VALUES(1,'latency_ns');
INSERT INTO "names" VALUES(2,'host_time_ns');
INSERT INTO "names" VALUES(3,'kernel_time_ns');
INSERT INTO "names" VALUES(4,'gpu_busy_ns');
INSERT INTO "names" VALUES(5,'gpu_idle_ns');
INSERT INTO "names" VALUES(6,'comm_time_ns');
INSERT INTO "names" VALUES(7,'comm_exposed_ns');
INSERT INTO "names" VALUES(8,'kernels');
INSERT INTO "names" VALUES(9,'launch_calls');
INSERT INTO "names" VALUES(10,'graph_launches');
INSERT INTO "names" VALUES(11,'d2h_copies');
INSERT INTO "names" VALUES(12,'d2h_bytes');
INSERT INTO "names" VALUES(13,'h2d_copies');
INSERT INTO "names" VALUES(14,'h2d_bytes');
INSERT INTO "names" VALUES(15,'d2d_copies');
INSERT INTO "names" VALUES(16,'d2d_bytes');
INSERT INTO "names" VALUES(17,'pageable_copies');
INSERT INTO "names" VALUES(18,'memsets');
INSERT INTO "names" VALUES(19,'host_syncs');
INSERT INTO "names" VALUES(20,'slow_conv_fallbacks');
INSERT INTO "names" VALUES(21,'layout_transposes');
INSERT INTO "names" VALUES(22,'allocations');
INSERT INTO "names" VALUES(23,'module_loads');
INSERT INTO "names" VALUES(24,'kernel_0');
INSERT INTO "names" VALUES(25,'ProfilerStep');
INSERT INTO "names" VALUES(26,'cudaLaunchKernel');
INSERT INTO "names" VALUES(27,'cudaMemcpyAsync');
INSERT INTO "names" VALUES(28,'Memcpy DtoH (Device -> Pageable)');
INSERT INTO "names" VALUES(29,'cudaStreamSynchronize');
INSERT INTO "names" VALUES(30,'logging');
INSERT INTO "names" VALUES(31,'checkpoint');
INSERT INTO "names" VALUES(32,'train');
INSERT INTO "names" VALUES(33,'net_latency_ns');
INSERT INTO "names" VALUES(34,'rank_skew_ns');
INSERT INTO "names" VALUES(35,'job');
INSERT INTO "names" VALUES(36,'attend');
INSERT INTO "names" VALUES(37,'step[DECODE bs=N]');
INSERT INTO "names" VALUES(38,'serve');
INSERT INTO "names" VALUES(39,'throughput');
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
INSERT INTO "properties" VALUES(5,'setting','ab.other','b0a12497-52be-45fd-baf9-fae1ee5de50c');
INSERT INTO "properties" VALUES(5,'setting','ab.side','a');
INSERT INTO "properties" VALUES(6,'environment','cpus','2');
INSERT INTO "properties" VALUES(6,'environment','host','builder');
INSERT INTO "properties" VALUES(6,'environment','kgate','0.1.0');
INSERT INTO "properties" VALUES(6,'environment','os','Linux');
INSERT INTO "properties" VALUES(6,'setting','ab.command','true');
INSERT INTO "properties" VALUES(6,'setting','ab.other','be2f9808-075d-4e4d-ae21-22c5978b5dd3');
INSERT INTO "properties" VALUES(6,'setting','ab.side','b');
CREATE TABLE result_accounts (
    result_id INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
    position INTEGER NOT NULL,
    device INTEGER NOT NULL,
    times TEXT NOT NULL,
    PRIMARY KEY (result_id, position)
) WITHOUT ROWID;
INSERT INTO "result_accounts" VALUES(1,0,0,'{"compute":2000,"copies":1000,"launch":66000}');
INSERT INTO "result_accounts" VALUES(2,0,0,'{"compute":2000,"copies":1000,"launch":66000}');
INSERT INTO "result_accounts" VALUES(5,0,0,'{"compute":4000,"copies":2000,"launch":132000}');
INSERT INTO "result_accounts" VALUES(6,0,0,'{"compute":4000,"copies":2000,"launch":132000}');
INSERT INTO "result_accounts" VALUES(7,0,0,'{"compute":2000,"copies":1000,"launch":66000}');
INSERT INTO "result_accounts" VALUES(8,0,0,'{"compute":2000,"copies":1000,"launch":66000}');
INSERT INTO "result_accounts" VALUES(9,0,0,'{"compute":2000,"copies":1000,"launch":66000}');
INSERT INTO "result_accounts" VALUES(10,0,0,'{"compute":2000,"copies":1000,"launch":66000}');
INSERT INTO "result_accounts" VALUES(11,0,0,'{"compute":2000}');
INSERT INTO "result_accounts" VALUES(12,0,0,'{"compute":2000}');
CREATE TABLE result_kernels (
    result_id INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
    position INTEGER NOT NULL,
    name_id INTEGER NOT NULL REFERENCES names,
    launches INTEGER NOT NULL,
    time_ns INTEGER NOT NULL,
    per_instance TEXT,
    PRIMARY KEY (result_id, position)
) WITHOUT ROWID;
INSERT INTO "result_kernels" VALUES(1,0,24,1,2000,'[[1,1]]');
INSERT INTO "result_kernels" VALUES(2,0,24,1,2000,'[[1,1]]');
INSERT INTO "result_kernels" VALUES(5,0,24,2,4000,'[[2,1]]');
INSERT INTO "result_kernels" VALUES(6,0,24,2,4000,'[[1,2]]');
INSERT INTO "result_kernels" VALUES(7,0,24,1,2000,'[[1,1]]');
INSERT INTO "result_kernels" VALUES(8,0,24,1,2000,'[[1,1]]');
INSERT INTO "result_kernels" VALUES(9,0,24,1,2000,'[[1,1]]');
INSERT INTO "result_kernels" VALUES(10,0,24,1,2000,'[[1,1]]');
INSERT INTO "result_kernels" VALUES(11,0,36,1,2000,'[[1,1]]');
INSERT INTO "result_kernels" VALUES(12,0,36,1,2000,'[[1,1]]');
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
INSERT INTO "result_metrics" VALUES(1,4,3000,3000,3000,3000,0);
INSERT INTO "result_metrics" VALUES(1,5,66000,66000,66000,66000,0);
INSERT INTO "result_metrics" VALUES(1,6,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(1,7,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(1,8,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(1,9,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(1,10,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(1,11,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(1,12,4,4,4,4,0);
INSERT INTO "result_metrics" VALUES(1,13,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(1,14,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(1,15,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(1,16,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(1,17,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(1,18,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(1,19,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(1,20,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(1,21,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(1,22,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(1,23,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(2,1,90000,90000,90000,90000,0);
INSERT INTO "result_metrics" VALUES(2,2,90000,90000,90000,90000,0);
INSERT INTO "result_metrics" VALUES(2,3,2000,2000,2000,2000,0);
INSERT INTO "result_metrics" VALUES(2,4,3000,3000,3000,3000,0);
INSERT INTO "result_metrics" VALUES(2,5,66000,66000,66000,66000,0);
INSERT INTO "result_metrics" VALUES(2,6,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(2,7,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(2,8,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(2,9,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(2,10,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(2,11,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(2,12,4,4,4,4,0);
INSERT INTO "result_metrics" VALUES(2,13,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(2,14,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(2,15,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(2,16,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(2,17,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(2,18,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(2,19,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(2,20,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(2,21,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(2,22,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(2,23,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(2,33,90000,90000,90000,90000,0);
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
INSERT INTO "result_metrics" VALUES(3,19,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(3,20,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(3,21,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(3,22,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(3,23,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(3,33,8000,8000,8000,8000,0);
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
INSERT INTO "result_metrics" VALUES(4,19,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(4,20,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(4,21,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(4,22,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(4,23,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(4,33,1000,1000,1000,1000,0);
INSERT INTO "result_metrics" VALUES(5,1,90000,90000,90000,90000,0);
INSERT INTO "result_metrics" VALUES(5,2,90000,90000,90000,90000,0);
INSERT INTO "result_metrics" VALUES(5,3,4000,4000,4000,4000,0);
INSERT INTO "result_metrics" VALUES(5,4,6000,6000,6000,6000,0);
INSERT INTO "result_metrics" VALUES(5,5,132000,132000,132000,132000,0);
INSERT INTO "result_metrics" VALUES(5,6,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(5,7,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(5,8,2,2,2,2,0);
INSERT INTO "result_metrics" VALUES(5,9,2,2,2,2,0);
INSERT INTO "result_metrics" VALUES(5,10,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(5,11,2,2,2,2,0);
INSERT INTO "result_metrics" VALUES(5,12,8,8,8,8,0);
INSERT INTO "result_metrics" VALUES(5,13,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(5,14,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(5,15,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(5,16,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(5,17,2,2,2,2,0);
INSERT INTO "result_metrics" VALUES(5,18,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(5,19,2,2,2,2,0);
INSERT INTO "result_metrics" VALUES(5,20,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(5,21,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(5,22,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(5,23,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(5,34,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(6,1,90000,90000,90000,90000,0);
INSERT INTO "result_metrics" VALUES(6,2,180000,90000,90000,90000,0);
INSERT INTO "result_metrics" VALUES(6,3,4000,2000,2000,2000,0);
INSERT INTO "result_metrics" VALUES(6,4,6000,3000,3000,3000,0);
INSERT INTO "result_metrics" VALUES(6,5,132000,66000,66000,66000,0);
INSERT INTO "result_metrics" VALUES(6,6,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(6,7,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(6,8,2,1,1,1,0);
INSERT INTO "result_metrics" VALUES(6,9,2,1,1,1,0);
INSERT INTO "result_metrics" VALUES(6,10,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(6,11,2,1,1,1,0);
INSERT INTO "result_metrics" VALUES(6,12,8,4,4,4,0);
INSERT INTO "result_metrics" VALUES(6,13,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(6,14,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(6,15,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(6,16,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(6,17,2,1,1,1,0);
INSERT INTO "result_metrics" VALUES(6,18,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(6,19,2,1,1,1,0);
INSERT INTO "result_metrics" VALUES(6,20,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(6,21,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(6,22,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(6,23,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(6,33,90000,90000,90000,90000,0);
INSERT INTO "result_metrics" VALUES(6,34,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(7,1,90000,90000,90000,90000,0);
INSERT INTO "result_metrics" VALUES(7,2,90000,90000,90000,90000,0);
INSERT INTO "result_metrics" VALUES(7,3,2000,2000,2000,2000,0);
INSERT INTO "result_metrics" VALUES(7,4,3000,3000,3000,3000,0);
INSERT INTO "result_metrics" VALUES(7,5,66000,66000,66000,66000,0);
INSERT INTO "result_metrics" VALUES(7,6,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(7,7,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(7,8,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(7,9,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(7,10,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(7,11,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(7,12,4,4,4,4,0);
INSERT INTO "result_metrics" VALUES(7,13,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(7,14,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(7,15,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(7,16,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(7,17,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(7,18,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(7,19,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(7,20,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(7,21,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(7,22,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(7,23,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(8,1,90000,90000,90000,90000,0);
INSERT INTO "result_metrics" VALUES(8,2,90000,90000,90000,90000,0);
INSERT INTO "result_metrics" VALUES(8,3,2000,2000,2000,2000,0);
INSERT INTO "result_metrics" VALUES(8,4,3000,3000,3000,3000,0);
INSERT INTO "result_metrics" VALUES(8,5,66000,66000,66000,66000,0);
INSERT INTO "result_metrics" VALUES(8,6,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(8,7,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(8,8,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(8,9,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(8,10,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(8,11,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(8,12,4,4,4,4,0);
INSERT INTO "result_metrics" VALUES(8,13,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(8,14,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(8,15,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(8,16,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(8,17,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(8,18,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(8,19,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(8,20,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(8,21,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(8,22,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(8,23,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(8,33,90000,90000,90000,90000,0);
INSERT INTO "result_metrics" VALUES(9,1,90000,90000,90000,90000,0);
INSERT INTO "result_metrics" VALUES(9,2,90000,90000,90000,90000,0);
INSERT INTO "result_metrics" VALUES(9,3,2000,2000,2000,2000,0);
INSERT INTO "result_metrics" VALUES(9,4,3000,3000,3000,3000,0);
INSERT INTO "result_metrics" VALUES(9,5,66000,66000,66000,66000,0);
INSERT INTO "result_metrics" VALUES(9,6,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(9,7,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(9,8,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(9,9,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(9,10,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(9,11,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(9,12,4,4,4,4,0);
INSERT INTO "result_metrics" VALUES(9,13,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(9,14,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(9,15,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(9,16,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(9,17,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(9,18,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(9,19,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(9,20,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(9,21,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(9,22,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(9,23,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(10,1,90000,90000,90000,90000,0);
INSERT INTO "result_metrics" VALUES(10,2,90000,90000,90000,90000,0);
INSERT INTO "result_metrics" VALUES(10,3,2000,2000,2000,2000,0);
INSERT INTO "result_metrics" VALUES(10,4,3000,3000,3000,3000,0);
INSERT INTO "result_metrics" VALUES(10,5,66000,66000,66000,66000,0);
INSERT INTO "result_metrics" VALUES(10,6,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(10,7,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(10,8,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(10,9,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(10,10,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(10,11,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(10,12,4,4,4,4,0);
INSERT INTO "result_metrics" VALUES(10,13,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(10,14,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(10,15,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(10,16,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(10,17,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(10,18,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(10,19,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(10,20,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(10,21,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(10,22,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(10,23,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(10,33,90000,90000,90000,90000,0);
INSERT INTO "result_metrics" VALUES(11,1,20000,20000,20000,20000,0);
INSERT INTO "result_metrics" VALUES(11,2,20000,20000,20000,20000,0);
INSERT INTO "result_metrics" VALUES(11,3,2000,2000,2000,2000,0);
INSERT INTO "result_metrics" VALUES(11,4,2000,2000,2000,2000,0);
INSERT INTO "result_metrics" VALUES(11,5,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(11,6,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(11,7,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(11,8,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(11,9,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(11,10,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(11,11,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(11,12,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(11,13,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(11,14,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(11,15,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(11,16,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(11,17,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(11,18,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(11,19,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(11,20,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(11,21,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(11,22,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(11,23,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(12,1,20000,20000,20000,20000,0);
INSERT INTO "result_metrics" VALUES(12,2,20000,20000,20000,20000,0);
INSERT INTO "result_metrics" VALUES(12,3,2000,2000,2000,2000,0);
INSERT INTO "result_metrics" VALUES(12,4,2000,2000,2000,2000,0);
INSERT INTO "result_metrics" VALUES(12,5,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(12,6,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(12,7,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(12,8,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(12,9,1,1,1,1,0);
INSERT INTO "result_metrics" VALUES(12,10,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(12,11,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(12,12,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(12,13,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(12,14,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(12,15,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(12,16,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(12,17,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(12,18,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(12,19,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(12,20,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(12,21,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(12,22,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(12,23,0,0,0,0,0);
INSERT INTO "result_metrics" VALUES(12,33,20000,20000,20000,20000,0);
INSERT INTO "result_metrics" VALUES(13,39,9,NULL,NULL,NULL,1);
INSERT INTO "result_metrics" VALUES(14,1,5,NULL,NULL,NULL,0);
INSERT INTO "result_metrics" VALUES(15,1,699296,NULL,NULL,NULL,0);
INSERT INTO "result_metrics" VALUES(16,1,1273924,NULL,NULL,NULL,0);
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
INSERT INTO "result_work" VALUES(1,0,'shape',1,NULL,1,0,0);
INSERT INTO "result_work" VALUES(2,0,'shape',1,NULL,1,0,0);
INSERT INTO "result_work" VALUES(2,1,'own',1,'{"kernel_time_ns":2000}',NULL,NULL,NULL);
INSERT INTO "result_work" VALUES(2,2,'before',2,NULL,NULL,NULL,NULL);
INSERT INTO "result_work" VALUES(2,3,'after',2,NULL,NULL,NULL,NULL);
INSERT INTO "result_work" VALUES(3,0,'shape',2,NULL,1,0,0);
INSERT INTO "result_work" VALUES(3,1,'before',1,NULL,NULL,NULL,NULL);
INSERT INTO "result_work" VALUES(3,2,'after',2,NULL,NULL,NULL,NULL);
INSERT INTO "result_work" VALUES(4,0,'shape',2,NULL,1,0,0);
INSERT INTO "result_work" VALUES(4,1,'before',1,NULL,NULL,NULL,NULL);
INSERT INTO "result_work" VALUES(4,2,'after',2,NULL,NULL,NULL,NULL);
INSERT INTO "result_work" VALUES(5,0,'shape',3,NULL,1,0,0);
INSERT INTO "result_work" VALUES(6,0,'shape',1,NULL,2,0,0);
INSERT INTO "result_work" VALUES(6,1,'own',3,'{"kernel_time_ns":4000}',NULL,NULL,NULL);
INSERT INTO "result_work" VALUES(6,2,'before',2,NULL,NULL,NULL,NULL);
INSERT INTO "result_work" VALUES(6,3,'after',2,NULL,NULL,NULL,NULL);
INSERT INTO "result_work" VALUES(7,0,'shape',1,NULL,1,0,0);
INSERT INTO "result_work" VALUES(8,0,'shape',1,NULL,1,0,0);
INSERT INTO "result_work" VALUES(8,1,'own',1,'{"kernel_time_ns":2000}',NULL,NULL,NULL);
INSERT INTO "result_work" VALUES(8,2,'before',2,NULL,NULL,NULL,NULL);
INSERT INTO "result_work" VALUES(8,3,'after',2,NULL,NULL,NULL,NULL);
INSERT INTO "result_work" VALUES(9,0,'shape',1,NULL,1,0,0);
INSERT INTO "result_work" VALUES(10,0,'shape',1,NULL,1,0,0);
INSERT INTO "result_work" VALUES(10,1,'own',1,'{"kernel_time_ns":2000}',NULL,NULL,NULL);
INSERT INTO "result_work" VALUES(10,2,'before',2,NULL,NULL,NULL,NULL);
INSERT INTO "result_work" VALUES(10,3,'after',2,NULL,NULL,NULL,NULL);
INSERT INTO "result_work" VALUES(11,0,'shape',4,NULL,1,0,0);
INSERT INTO "result_work" VALUES(12,0,'shape',4,NULL,1,0,0);
INSERT INTO "result_work" VALUES(12,1,'own',4,'{"kernel_time_ns":2000}',NULL,NULL,NULL);
INSERT INTO "result_work" VALUES(12,2,'before',2,NULL,NULL,NULL,NULL);
INSERT INTO "result_work" VALUES(12,3,'after',2,NULL,NULL,NULL,NULL);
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
, parent_id INTEGER REFERENCES names, awaited_rank INTEGER);
INSERT INTO "results" VALUES(1,1,1,0,'ok',NULL,1,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES(2,1,2,0,'ok',NULL,1,1,NULL,NULL,NULL,NULL,NULL,NULL,32,NULL);
INSERT INTO "results" VALUES(3,1,3,0,'ok',NULL,1,1,NULL,NULL,NULL,NULL,NULL,NULL,32,NULL);
INSERT INTO "results" VALUES(4,1,4,0,'ok',NULL,1,1,NULL,NULL,NULL,NULL,NULL,NULL,32,NULL);
INSERT INTO "results" VALUES(5,2,5,0,'ok',NULL,1,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES(6,2,6,0,'ok',NULL,2,2,NULL,NULL,NULL,NULL,NULL,NULL,35,NULL);
INSERT INTO "results" VALUES(7,2,7,0,'ok',NULL,1,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES(8,2,8,0,'ok',NULL,1,1,NULL,NULL,NULL,NULL,NULL,NULL,35,NULL);
INSERT INTO "results" VALUES(9,2,9,0,'ok',NULL,1,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES(10,2,10,0,'ok',NULL,1,1,NULL,NULL,NULL,NULL,NULL,NULL,35,NULL);
INSERT INTO "results" VALUES(11,3,11,0,'ok',NULL,1,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES(12,3,12,0,'ok',NULL,1,1,NULL,NULL,NULL,NULL,NULL,NULL,38,NULL);
INSERT INTO "results" VALUES(13,4,13,0,'ok',NULL,1,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES(14,4,14,0,'ok',NULL,1,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES(15,5,15,0,'ok',NULL,1,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "results" VALUES(16,6,15,0,'ok',NULL,1,1,56,'inconclusive',1.03244080495473578018e+00,5.56722916809637924373e-01,3.91628470714487209036e+00,0.0125,NULL,NULL);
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
INSERT INTO "runs" VALUES(1,'c5e95cfa-aaf7-4378-8b12-9305b236837d',1700000001000,'import',NULL,NULL,NULL,0,NULL,NULL,NULL,'cuda','Made-up GPU',NULL,1,1);
INSERT INTO "runs" VALUES(2,'0d50f71a-ccb1-4d5c-87dd-7ed1b1fd6c8b',1700000002000,'import',NULL,NULL,NULL,0,NULL,NULL,NULL,'cuda','Made-up GPU',NULL,1,1);
INSERT INTO "runs" VALUES(3,'84051066-0ddf-416b-9649-657b8959c0ae',1700000003000,'import',NULL,NULL,NULL,0,NULL,NULL,NULL,'cuda','Made-up GPU',NULL,1,1);
INSERT INTO "runs" VALUES(4,'615db401-aa38-4a65-971b-7f6d5d8229b6',1700000004000,'import',NULL,NULL,NULL,0,NULL,NULL,NULL,'unknown',NULL,NULL,1,0);
INSERT INTO "runs" VALUES(5,'be2f9808-075d-4e4d-ae21-22c5978b5dd3',1700000005000,'ab',NULL,NULL,NULL,0,NULL,NULL,NULL,'unknown',NULL,NULL,1,0);
INSERT INTO "runs" VALUES(6,'b0a12497-52be-45fd-baf9-fae1ee5de50c',1700000006000,'ab',NULL,NULL,NULL,0,NULL,NULL,NULL,'unknown',NULL,NULL,1,0);
CREATE TABLE samples (
    result_id INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
    round INTEGER NOT NULL,
    wall_ns NUMERIC,
    device_ns NUMERIC,
    PRIMARY KEY (result_id, round)
) WITHOUT ROWID;
INSERT INTO "samples" VALUES(15,0,3652029,NULL);
INSERT INTO "samples" VALUES(15,1,712997,NULL);
INSERT INTO "samples" VALUES(15,2,3696271,NULL);
INSERT INTO "samples" VALUES(16,0,670127,NULL);
INSERT INTO "samples" VALUES(16,1,2848692,NULL);
INSERT INTO "samples" VALUES(16,2,661761,NULL);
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
INSERT INTO "spans" VALUES(1,0,'range',25,0,90000,1);
INSERT INTO "spans" VALUES(1,1,'launch',26,1000,2000,1);
INSERT INTO "spans" VALUES(1,2,'kernel',24,4000,6000,1);
INSERT INTO "spans" VALUES(1,3,'launch',27,70000,71000,1);
INSERT INTO "spans" VALUES(1,4,'d2h',28,72000,73000,1);
INSERT INTO "spans" VALUES(1,5,'sync',29,80000,81000,1);
INSERT INTO "spans" VALUES(1,6,'range',30,90000,98000,1);
INSERT INTO "spans" VALUES(1,7,'range',31,99000,100000,1);
INSERT INTO "spans" VALUES(2,0,'launch',26,1000,2000,1);
INSERT INTO "spans" VALUES(2,1,'kernel',24,4000,6000,1);
INSERT INTO "spans" VALUES(2,2,'launch',27,70000,71000,1);
INSERT INTO "spans" VALUES(2,3,'d2h',28,72000,73000,1);
INSERT INTO "spans" VALUES(2,4,'sync',29,80000,81000,1);
INSERT INTO "spans" VALUES(5,0,'range',25,0,90000,1);
INSERT INTO "spans" VALUES(5,1,'launch',26,1000,2000,1);
INSERT INTO "spans" VALUES(5,2,'kernel',24,4000,6000,1);
INSERT INTO "spans" VALUES(5,3,'launch',27,70000,71000,1);
INSERT INTO "spans" VALUES(5,4,'d2h',28,72000,73000,1);
INSERT INTO "spans" VALUES(5,5,'sync',29,80000,81000,1);
INSERT INTO "spans" VALUES(6,0,'launch',26,1000,2000,1);
INSERT INTO "spans" VALUES(6,1,'kernel',24,4000,6000,1);
INSERT INTO "spans" VALUES(6,2,'launch',27,70000,71000,1);
INSERT INTO "spans" VALUES(6,3,'d2h',28,72000,73000,1);
INSERT INTO "spans" VALUES(6,4,'sync',29,80000,81000,1);
INSERT INTO "spans" VALUES(11,0,'range',37,0,20000,1);
INSERT INTO "spans" VALUES(11,1,'launch',26,1000,2000,1);
INSERT INTO "spans" VALUES(11,2,'kernel',36,4000,6000,1);
INSERT INTO "spans" VALUES(12,0,'launch',26,1000,2000,1);
INSERT INTO "spans" VALUES(12,1,'kernel',36,4000,6000,1);
CREATE TABLE subjects (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    summary TEXT,
    published_source TEXT,
    published_hardware TEXT,
    published_result TEXT,
    published_speedup REAL, kind TEXT NOT NULL DEFAULT 'workload', step TEXT, counting TEXT, ranks INTEGER,
    PRIMARY KEY (run_id, position)
) WITHOUT ROWID;
INSERT INTO "subjects" VALUES(1,0,'train',NULL,NULL,NULL,NULL,NULL,'workload','ProfilerStep','--threads same --skip ProfilerStep:1 --ignore checkpoint logging',NULL);
INSERT INTO "subjects" VALUES(2,0,'job',NULL,NULL,NULL,NULL,NULL,'workload','ProfilerStep',NULL,2);
INSERT INTO "subjects" VALUES(3,0,'serve',NULL,NULL,NULL,NULL,NULL,'workload','step[DECODE bs=N]',NULL,NULL);
INSERT INTO "subjects" VALUES(4,0,'bench',NULL,NULL,NULL,NULL,NULL,'benchmark',NULL,NULL,NULL);
INSERT INTO "subjects" VALUES(5,0,'ab',NULL,NULL,NULL,NULL,NULL,'workload',NULL,NULL,NULL);
INSERT INTO "subjects" VALUES(6,0,'ab',NULL,NULL,NULL,NULL,NULL,'workload',NULL,NULL,NULL);
CREATE TABLE warnings (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position INTEGER NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (run_id, position)
) WITHOUT ROWID;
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
CREATE INDEX benchmarks_by_name ON benchmarks (name, rank, params);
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
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('runs',6);
COMMIT;
