# Two machines with four GPUs each, which share the folder of --output_dir.
# On each, add --machine_rank N and --main_process_ip with the address of machine 0.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
use_cpu: false
gpu_ids: all
mixed_precision: "no"  # IPAL's training steps use bf16 by themselves where the GPU has it.
num_machines: 2
num_processes: 8
rdzv_backend: static
same_network: true
main_process_port: 29500
