# The model that ships in the package. A run's `adapter` folder is what idrr/pretrained holds.
extends: ipal_best
data: gdtb
encoder: FacebookAI/roberta-base
encoder_revision: e2da8e2f811d1448a5b465c236feacd80ffbac7b
detect_no_relation: true
card_license: cc-by-nc-sa-4.0
