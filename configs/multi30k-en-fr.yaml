# Multi30k English-French in ten minutes on two cores.
extends: multi30k-en-de.yaml
data: {tgt_lang: fr}
