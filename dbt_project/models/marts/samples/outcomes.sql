{{ pair_with_labels(ref('labels')) }}
