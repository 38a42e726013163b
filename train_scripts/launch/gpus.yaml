# The GPUs of one machine. Set num_processes to their number.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
use_cpu: false
gpu_ids: all
mixed_precision: "no"  # IPAL's training steps use bf16 by themselves where the GPU has it.
num_machines: 1
num_processes: 2
