alter table results.predictions add column known_frauds integer;

create table results.changes (
    run_id varchar not null, dataset varchar not null, previous_run_id varchar not null,
    previous_as_of date, is_new_model boolean, n_added integer, n_dropped integer
);
