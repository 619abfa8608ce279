{{ config(
    materialized='view',
    post_hook="{{ comment_features(ref('feature_catalog'), 'tipdm') }}"
) }}

{{ matched_features_of('tipdm') }}
