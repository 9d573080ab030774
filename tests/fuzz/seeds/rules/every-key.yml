version: 1
rules:
  - &first
    match: "*/optimized"
    device: cuda
    device_name: "*H100*"
    size: full
    params: {default, seq: 1}
    rank: 0
    max: {d2h_bytes: 4 MiB, latency_ns: 2 ms, kernels: "1,024"}
    max_ratio: {latency_ns: 0.95}
    optional: true
    level: warn
    reason: |
      two
      lines
  - match: a/**
    kernel: "*flash*"
    per: median
    min: {kernels: 36}
    max_increase: {kernels: 5 %}
  - match: b
    accepted: true
    max: {kernels: 2}
    launched: {add: 2}
  - *first
