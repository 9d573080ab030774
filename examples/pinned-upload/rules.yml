version: 1
rules:
  - match: pinned-upload/baseline
    min: {pageable_copies: 1}
  - match: pinned-upload/optimized
    max: {pageable_copies: 0}
  - match: pinned-upload/optimized
    device: cuda
    max_ratio: {latency_ns: 0.9}
