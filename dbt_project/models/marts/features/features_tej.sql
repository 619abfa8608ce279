{{ config(post_hook="{{ comment_features(ref('feature_catalog'), 'tej') }}") }}

{{ features_of('tej') }}
