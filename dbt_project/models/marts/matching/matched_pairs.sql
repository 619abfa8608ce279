{{ match_controls(ref('labels')) }}
