create table members (
  id text primary key,
  phone text not null,
  customer_ref text not null,
  wallet_cents int not null default 0
);
create table access_tokens (
  token text primary key,
  member_id text not null references members,
  client_id text not null,
  expires_at timestamptz not null default now() + interval '1 day'
);
create table classes (
  id serial primary key,
  title text not null,
  price_cents int not null,
  capacity int not null
);
create table bookings (
  id serial primary key,
  class_id int not null references classes,
  member_id text not null references members,
  charge_id text not null,
  status text not null default 'confirmed'
);
