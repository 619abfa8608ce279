{{ config(
    materialized='view',
    post_hook="{{ comment_features(ref('feature_catalog'), 'csmar') }}"
) }}

{{ samples_of('csmar') }}
