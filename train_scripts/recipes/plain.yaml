# Plain fine-tuning: both arguments in one sequence, and a classifier on its first token.
# The rate suits a base-size encoder; MiniLM wants 1e-4.
readout: first
learning_rate: 2.0e-5
num_train_epochs: 3
per_device_train_batch_size: 16
class_weight_power: 0
