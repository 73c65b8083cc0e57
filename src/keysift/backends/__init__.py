"""CPU, CUDA and OpenCL behind one protocol: describe, compile, load, allocate, launch."""
