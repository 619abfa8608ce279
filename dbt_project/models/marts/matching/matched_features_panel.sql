{{ config(
    materialized='view',
    post_hook="{{ comment_features(ref('feature_catalog'), 'panel') }}"
) }}

{{ matched_features_of('panel') }}
