create table inbox (event_id text primary key);
create table payments (event_id text not null);
