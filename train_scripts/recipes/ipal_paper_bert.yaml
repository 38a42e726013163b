# IPAL over BERT as Ruan et al. (2020) set it. They give no optimiser, number of epochs or class weights.
encoder: google-bert/bert-base-uncased
encoding: separate
attention: ipal_multihead
self_attention_size: 80
max_argument_length: 80
evidence_scale: 0.0125  # 1 / 80
initializer_range: 0.1
dropout: 0.1
per_device_train_batch_size: 32
learning_rate: 5.0e-5
