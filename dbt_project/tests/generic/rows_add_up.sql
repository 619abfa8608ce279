{# The files with rows that were neither used nor set aside, or were set aside twice. #}
{% test rows_add_up(model) %}
    select file
    from {{ model }}
    where raw_table is not null and (rows_used < 0 or rows_used + rows_set_aside != rows_read)
{% endtest %}
