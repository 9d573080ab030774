self-hosted-runner:
  labels: [h100, l40s]
