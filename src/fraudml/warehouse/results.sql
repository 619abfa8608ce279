create schema if not exists results;

create table results.runs (
    run_id varchar not null, kind varchar not null, study varchar,
    started_at timestamp not null, finished_at timestamp, as_of date not null,
    settings varchar, input_hashes varchar, fingerprint varchar, versions varchar,
    seed bigint, is_invented boolean
);

create table results.fits (
    model_id varchar not null, run_id varchar not null, dataset varchar not null,
    target varchar not null, name varchar not null, kind varchar not null, part_of varchar,
    as_of date, specification varchar, parameters varchar, lag integer, validation varchar,
    first_train_year integer, last_train_year integer, n_train integer, n_fraud integer,
    file varchar, sha256 varchar
);

create table results.promotions (
    dataset varchar not null, model_id varchar not null, run_id varchar,
    decided_at timestamp not null, decision varchar not null, reason varchar
);

create table results.predictions (
    run_id varchar not null, model_id varchar not null, dataset varchar not null,
    target varchar not null, kind varchar not null, firm_id varchar not null,
    feature_year integer, target_year integer, as_of date, probability double, rank integer,
    score double, low double, high double, is_fraud boolean, scored_by varchar,
    firm_name varchar, industry varchar, already_sanctioned boolean,
    previous_rank integer, previous_probability double,
    top_reasons varchar, top_reasons_zh varchar
);

create table results.metrics (
    run_id varchar not null, model_id varchar not null, dataset varchar not null,
    target varchar not null, name varchar, target_year integer, slice varchar not null,
    metric varchar not null, value double, low double, high double, n integer, n_fraud integer,
    is_immature boolean
);

create table results.contributions (
    run_id varchar not null, model_id varchar not null, dataset varchar not null,
    firm_id varchar not null,
    feature varchar not null, category varchar, contribution double, value double,
    peer_percentile double, reason varchar, reason_zh varchar
);

create table results.segments (
    run_id varchar not null, model_id varchar not null, dataset varchar not null,
    segment_kind varchar, segment varchar, n_fraud integer, has_own_model boolean,
    auroc_gain double, standard_error double
);

create table results.drift (
    run_id varchar not null, dataset varchar not null, feature varchar not null,
    psi double, missing_before double, missing_now double
);

create table results.live_outcomes (
    run_id varchar not null, dataset varchar not null, scored_run_id varchar not null,
    as_of date, target_year integer, n integer, n_fraud integer, n_top integer,
    n_top_fraud integer, auroc double, is_immature boolean
);

create table results.movers (
    run_id varchar not null, dataset varchar not null, firm_id varchar not null,
    firm_name varchar, movement varchar, rank integer, previous_rank integer
);

create table results.notes (
    run_id varchar not null, dataset varchar, note varchar not null, note_zh varchar
);

create view results.champions as
select
    dataset,
    arg_max(model_id, decided_at) as model_id,
    arg_max(decision, decided_at) = 'pinned' as is_pinned
from results.promotions
where decision in ('promoted', 'pinned', 'released')
group by dataset;

create view results.models as
select
    fits.*,
    champions.model_id is not null as is_champion,
    coalesce(champions.is_pinned, false) as is_pinned
from results.fits as fits
left join results.champions as champions on fits.model_id = champions.model_id;

create view results.reasons as
select
    live.run_id, live.model_id, live.dataset, live.target, live.firm_id, live.target_year,
    parts.* exclude (run_id, model_id, dataset, firm_id)
from results.predictions as live
inner join results.contributions as parts
    on
        live.run_id = parts.run_id and live.scored_by = parts.model_id
        and live.firm_id = parts.firm_id
where live.kind = 'live';

create view results.watchlist_history as
select
    dataset, target, rank, firm_id, firm_name, industry, feature_year, target_year, probability,
    already_sanctioned,
    previous_rank - rank as rank_change,
    probability - previous_probability as probability_change,
    top_reasons, top_reasons_zh, run_id, model_id, as_of
from results.predictions
where kind = 'live';

create view results.watchlist_runs as
select live.dataset, runs.run_id
from results.runs as runs
inner join (select distinct dataset, run_id from results.watchlist_history) as live
    on runs.run_id = live.run_id
qualify
    row_number() over (partition by live.dataset order by runs.as_of desc, runs.started_at desc)
    = 1;

create view results.watchlist as
select * exclude (target)
from results.watchlist_history
semi join results.watchlist_runs using (dataset, run_id)
where target = 'fraud'
order by dataset, rank, firm_id;

create view results.watchlist_by_type as
select *
from results.watchlist_history
semi join results.watchlist_runs using (dataset, run_id)
where target != 'fraud'
order by dataset, target, rank, firm_id;
