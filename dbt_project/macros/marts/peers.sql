{# Below this many firms, a detailed industry gives way to its section. #}
{% macro enough_peers() %}{{ return(10) }}{% endmacro %}


{#
    The share of a firm's industry peers that are below it, for each of the catalogue's `rows`.
    Peers are the firms that had filed by the due date, or by the firm's own filing if later.
#}
{% macro peer_positions(relation, rows) -%}
    select
        firm_id,
        fiscal_year
        {%- for row in rows %},
            {%- set value = quoted(row.base_feature) %}
            case
                when {{ value }} is null then null
                when industry_detail is not null
                    and count({{ value }}) over detail >= {{ enough_peers() }}
                    then {{ share_below(value, 'detail') }}
                else {{ share_below(value, 'section') }}
            end::float as "{{ row.feature }}"
        {%- endfor %}
    from (select *, greatest(known_on, {{ due_date('fiscal_year') }}) as cutoff from {{ relation }})
    window
        detail as (partition by fiscal_year, industry_detail order by cutoff),
        section as (partition by fiscal_year, industry order by cutoff)
{%- endmacro %}


{# Not percent_rank, which would count the peers that lack the figure. #}
{% macro share_below(value, peers) -%}
    (rank(order by {{ value }}) over {{ peers }} - 1)
        / nullif(count({{ value }}) over {{ peers }} - 1, 0)
{%- endmacro %}
