{{ config(
    materialized='view',
    post_hook="{{ comment_features(ref('feature_catalog'), 'panel') }}"
) }}

{{ samples_of('panel') }}
