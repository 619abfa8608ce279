{{ config(
    materialized='view',
    post_hook="{{ comment_features(ref('feature_catalog'), 'tipdm') }}"
) }}

{{ samples_of('tipdm') }}
