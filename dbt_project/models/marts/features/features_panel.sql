{{ config(post_hook="{{ comment_features(ref('feature_catalog'), 'panel') }}") }}

{{ features_of('panel') }}
