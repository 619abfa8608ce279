{{ config(
    materialized='view',
    post_hook="{{ comment_features(ref('feature_catalog'), 'tej') }}"
) }}

{{ samples_of('tej') }}
