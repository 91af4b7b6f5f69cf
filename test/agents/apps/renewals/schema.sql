-- Subscription and event ids come from each tenant's own CRM, so they are unique only within a tenant.
create table subscriptions (tenant_id text, id text, name text not null, email text not null,
  stripe_customer text not null, payment_method text not null, last_payment text, seats int not null,
  seat_cents int not null, paid_through text not null, status text not null default 'active',
  primary key (tenant_id, id));
create table contacts (id serial primary key, tenant_id text not null, subscription_id text not null, email text not null);
create table payments (id serial primary key, tenant_id text not null, subscription_id text not null,
  cents int not null, stripe_id text not null);
