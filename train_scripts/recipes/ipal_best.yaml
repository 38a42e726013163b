# Our best recipe, for any corpus and any encoder with a mask token.
readout: mask
normalise_spelling: true
lora_rank: 16
encoder_dropout: 0
calibrate: true
