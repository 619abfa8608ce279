{{ config(post_hook="{{ comment_features(ref('feature_catalog'), 'csmar') }}") }}

{{ features_of('csmar') }}
