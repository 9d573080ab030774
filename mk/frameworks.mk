NEEDS_CUDA += tests/dry/libraries/%
