{{ config(
    materialized='view',
    post_hook="{{ comment_features(ref('feature_catalog'), 'tej') }}"
) }}

{{ matched_features_of('tej') }}
