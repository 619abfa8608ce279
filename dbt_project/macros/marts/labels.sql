{% macro is_csmar_code(fraud_type) -%}
    regexp_full_match({{ fraud_type }}, 'P25[0-9]{2}')
{%- endmacro %}


{#
    Whether a violation counts under the types in the relation `chosen`. Types are CSMAR codes or a
    case list's own names. A list that has none of a violation's sort leaves it to `otherwise`, so
    one setting serves several datasets.
#}
{% macro counts_as_fraud(chosen, otherwise) -%}
    case
        when {{ is_csmar_code('fraud_type') }} in (
            select {{ is_csmar_code(chosen ~ '.fraud_type') }} from {{ chosen }}
        )
            then is_company_conduct
                and fraud_type in (select {{ chosen }}.fraud_type from {{ chosen }})
        else {{ otherwise }}
    end
{%- endmacro %}


{# The first announcement of each fraud that meets `is_counted`, for the firms in the sample. #}
{% macro first_announcements(is_counted) -%}
    select
        dataset,
        firm_id,
        fiscal_year,
        fraud_type,
        min(revealed_on) as revealed_on
    from {{ ref('violations') }}
    semi join {{ ref('firm_years') }} using (dataset, firm_id)
    where {{ is_counted }}
    group by dataset, firm_id, fiscal_year, fraud_type
    order by dataset, firm_id, fiscal_year, fraud_type
{%- endmacro %}


{# A post-hook. A mistyped name would otherwise drop a case list's labels, or change nothing. #}
{% macro refuse_unknown_types(violations, rules) %}
    {% set query %}
        select
            chosen.fraud_type,
            (
                select string_agg(distinct fraud_type, ', ' order by fraud_type)
                from {{ violations }}
                where not {{ is_csmar_code('fraud_type') }}
            ) as known
        from (
            select unnest(chosen_types::json::text[]) as fraud_type from {{ rules }}
        ) as chosen
        anti join {{ violations }} using (fraud_type)
        where not {{ is_csmar_code('chosen.fraud_type') }}
        order by all
    {% endset %}
    {% for row in rows_of(query) %}
        {% do refuse(
            'labels.fraud_types in fraudml.toml has ' ~ literal(row.fraud_type)
            ~ ', which no case has. Use CSMAR codes such as P2501'
            ~ (' or these names: ' ~ row.known if row.known else '') ~ '.'
        ) %}
    {% endfor %}
{% endmacro %}


{# A table function's argument as a dataset's name. A mistyped one would give no rows. #}
{% macro known_dataset(argument) -%}
    case
        when lower({{ argument }}) in ('csmar', 'tej', 'tipdm', 'panel') then lower({{ argument }})
        else error(concat('There is no dataset ', {{ argument }}, '. Use csmar, tej, tipdm or panel.'))
    end
{%- endmacro %}
