# SDE as Zhou et al. (2020) set it. Their "dropout 0.9" is read as the probability of keeping.
encoder: google-bert/bert-base-uncased
num_filters: 290
kernel_width: 200
dropout: 0.1
optim: adagrad
lr_scheduler_type: constant
learning_rate: 0.001
num_train_epochs: 31  # One before the first of 30 episodes.
class_weight_power: 0
selector: paper
