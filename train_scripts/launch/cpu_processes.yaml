# Several processes on a machine without a GPU, over gloo.
# accelerate's MULTI_CPU needs MPI, and without it starts one process. MULTI_GPU starts them all, GPU or not.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
use_cpu: false
mixed_precision: "no"
num_machines: 1
num_processes: 2
