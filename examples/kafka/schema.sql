create table payments (event_id text not null);
create table inbox (event_id text primary key);
