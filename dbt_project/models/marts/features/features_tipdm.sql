{{ config(post_hook="{{ comment_features(ref('feature_catalog'), 'tipdm') }}") }}

{{ features_of('tipdm') }}
