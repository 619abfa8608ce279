{{ config(
    materialized='view',
    post_hook="{{ comment_features(ref('feature_catalog'), 'csmar') }}"
) }}

{{ matched_features_of('csmar') }}
