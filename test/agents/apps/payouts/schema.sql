create table sellers (
  id text primary key,
  email text not null,
  stripe_account text not null,
  stripe_customer text not null
);
create table sales (
  id serial primary key,
  seller_id text not null references sellers,
  net_cents int not null,
  paid_out boolean not null default false
);
create table ledger (
  id serial primary key,
  seller_id text not null references sellers,
  kind text not null,
  cents int not null
);
