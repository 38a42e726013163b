# Our best recipe, for any corpus. Its gain needs a masked language model, such as RoBERTa.
readout: mask
normalise_spelling: true
lora_rank: 16
learning_rate: 5.0e-4
num_train_epochs: 3
encoder_dropout: 0  # A step is faster without it.
class_weight_power: 0
logit_adjustment: 0.5
calibrate: true
